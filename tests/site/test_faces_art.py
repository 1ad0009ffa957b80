"""A designer's art: drawn when it is sound, and otherwise reported alike by `check` and faces."""

import io

import pytest
from drawn import catalogue_of, codes, front, picture, pixels, svg
from PIL import Image

import questdeck
from questdeck_compiler.check import art
from questdeck_site.faces import Faces

RED = '<rect width="99" height="99" fill="red"/>'
EDITORS = 'xmlns:e="urn:editor" e:version="1" width="2cm" height="20mm"'


def project(folder, name, content=None):
    source = f'kind tool\ntool rope "Rope"\n  art: "{name}"\n'
    return catalogue_of(folder, source, {} if content is None else {name: content})


def reported(catalogue):
    (fault,) = questdeck.check(catalogue.root / "cards.quest")
    face = front(catalogue, "rope")
    (problem,) = face.problems
    assert (fault.code, fault.line, fault.message) == ("art", 3, problem.message)
    assert problem.span.line == 3
    assert "<image" not in face.svg
    return f"{problem.message} {problem.suggestion}"


def published(catalogue):
    pictures = []
    face = front(catalogue, "rope", art_href=lambda each: pictures.append(each) or "a&b")
    assert 'href="a&amp;b"' in face.svg
    return pictures[0]


SOUND = {
    "a.png": picture(),
    "palette.png": picture(mode="P"),
    "my art/é.JPG": picture("JPEG"),
    "print.jpeg": picture("JPEG", "CMYK", (0, 255, 255, 0)),
    "a.webp": picture("WEBP"),
    "really-a-jpeg.png": picture("JPEG"),
    "a.svg": svg(RED),
    "utf16.svg": svg(RED).encode("utf-16"),
    "bare.svg": f'<svg viewBox="0,0,9,9">{RED}</svg>',
    "editor.svg": svg(f'<e:view/><metadata/><a href="b.html">{RED}</a>', EDITORS),
    "reused.svg": svg(f'<defs><g id="r">{RED}</g></defs><use href="#r"/>'),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_art_is_drawn(tmp_path, name):
    face = front(project(tmp_path, name, SOUND[name]), "rope")
    assert pixels(face).getpixel((31, 30)) == pytest.approx((255, 0, 0), abs=4)
    assert (codes(face), list(questdeck.check(tmp_path / "cards.quest"))) == ([], [])


BROKEN = {
    "empty.png": (b"", "is not a picture"),
    "a.gif": (picture("GIF"), "is not a picture"),
    "short.jpg": (picture("JPEG", size=(400, 400))[:-900], "cut short"),
    "open.svg": ("<svg><g></svg>", "not well-formed"),
    "page.svg": ("<html/>", "does not start with <svg>"),
    "sizeless.svg": (svg(RED, ""), "does not state its size"),
    "deep.svg": (svg("<g>" * 200 + "</g>" * 200), "more than 100 deep"),
    "entity.svg": ('<!DOCTYPE svg [<!ENTITY a "b">]>' + svg("&a;"), "entities"),
    "script.svg": (svg("<g><script>1</script></g>"), "holds a script"),
    "handler.svg": (svg('<g onclick="1"/>'), "holds a script"),
    "linked.svg": (svg('<image href="other.png"/>'), "another file"),
    "nested.svg": (svg('<image href="data:image/svg+xml;base64,AA"/>'), "another file"),
    "used.svg": (svg('<use href="other.svg#a"/>'), "another file"),
    "paint.svg": (svg('<g fill="URL( other.svg#a)"/>'), "another file"),
    "import.svg": (svg('<style>@import "other.css";</style>'), "another file"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_art_is_reported(tmp_path, name):
    content, reason = BROKEN[name]
    assert reason in reported(project(tmp_path, name, content))


def test_missing_art_gets_the_nearest_name(tmp_path):
    (tmp_path / "Rope.PNG").write_bytes(picture())
    assert "Did you mean `Rope.PNG` for `rope.png`?" in reported(project(tmp_path, "rope.png"))


@pytest.mark.parametrize("name", ["../out.png", "{}/out.png", "C:/out.png", "l.png", "up/out.png"])
def test_art_cannot_be_outside_the_project(tmp_path, name):
    game = tmp_path / "game"
    catalogue = project(game, name.format(tmp_path))
    (tmp_path / "out.png").write_bytes(picture())
    (game / "l.png").symlink_to(tmp_path / "out.png")
    (game / "up").symlink_to(tmp_path)
    assert "outside the project" in reported(catalogue)


def test_a_folder_is_not_art(tmp_path):
    (tmp_path / "pictures").mkdir()
    assert "is not a file" in reported(project(tmp_path, "pictures"))


@pytest.mark.parametrize(("limit", "reason"), [("MAX_BYTES", "larger"), ("MAX_PIXELS", "pixels")])
def test_art_past_a_limit_is_refused(tmp_path, monkeypatch, limit, reason):
    monkeypatch.setattr(art, limit, 50)
    assert reason in reported(project(tmp_path, "a.png", picture()))


def test_a_photograph_is_published_upright_smaller_and_without_its_notes(tmp_path):
    notes = Image.Exif()
    notes[0x0112], notes[0x010F] = 6, "Camera"
    copy = published(project(tmp_path, "a.jpg", picture("JPEG", size=(4000, 40), exif=notes)))
    assert Image.open(io.BytesIO(copy.data)).size == (20, 2000)
    assert b"Camera" not in copy.data
    assert copy.name.endswith(".jpg")


def test_sixteen_bit_grey_keeps_its_shade(tmp_path):
    copy = published(project(tmp_path, "a.png", picture(mode="I;16", colour=100 * 257)))
    assert Image.open(io.BytesIO(copy.data)).getpixel((0, 0)) == (100, 100, 100)


def test_what_does_not_draw_is_left_out_of_an_svg(tmp_path):
    content = svg("<foreignObject><p/></foreignObject><text><title>x</title>Hi<set/>!</text>")
    assert published(project(tmp_path, "a.svg", content)).data.endswith(b"><text>Hi!</text></svg>")


def test_an_svg_asks_to_be_cropped_like_any_other_art(tmp_path):
    copy = published(project(tmp_path, "a.svg", svg(RED)))
    assert b'preserveAspectRatio="xMidYMid slice"' in copy.data


def test_a_built_graph_has_no_art(tmp_path):
    catalogue = project(tmp_path, "a.png", picture())
    catalogue.root = None
    assert "built graph" in Faces(catalogue).front(catalogue.entries[0]).problems[0].message
