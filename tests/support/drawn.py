"""Small projects, and what their faces show."""

import io
from xml.etree import ElementTree

from PIL import Image

from questdeck.publish.catalogue import open_catalogue
from questdeck_site.faces import Faces, to_png


def catalogue_of(folder, source, files=None):
    for name, content in {"cards.quest": source, **(files or {})}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return open_catalogue([str(folder / "cards.quest")])


def front(catalogue, key, **options):
    return Faces(catalogue, **options).front(catalogue.by_key[key])


def lines(face):
    texts = ElementTree.fromstring(face.svg).iterfind(".//{*}text")
    return ["".join(text.itertext()) for text in texts]


def words(face):
    return " ".join(lines(face))


def codes(face):
    return [problem.code for problem in face.problems]


def pixels(face, dpi=25.4):
    """One pixel to the millimetre, unless told otherwise."""
    return Image.open(io.BytesIO(to_png(face, dpi))).convert("RGB")


def picture(form="PNG", mode="RGB", colour=(255, 0, 0), size=(40, 40), **options):
    saved = io.BytesIO()
    Image.new(mode, size, colour).save(saved, form, **options)
    return saved.getvalue()


def svg(content, attributes='viewBox="0 0 63 88"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{content}</svg>'
