"""The box: that it holds what play uses, at sizes that fit, on pages that join up.

With QUESTDECK_WHOLE=1 every bundled mission is held to many bot games, in place of a sample.
"""

import json
import os
import re
import subprocess
from collections import Counter
from itertools import combinations
from pathlib import Path

import pypdfium2
import pytest
from card_reader import titles_in
from click.testing import CliRunner
from PIL import Image, ImageChops, ImageStat

from questdeck.main import cli
from questdeck.publish.catalogue import open_catalogue
from questdeck_runtime.bots import BOTS
from questdeck_runtime.bots.autoplay import play_unattended
from questdeck_runtime.vm.machine import Machine
from questdeck_runtime.vm.seats import played_by
from questdeck_runtime.vm.things import Thing
from questdeck_site.box.canvas import Studio
from questdeck_site.box.kit import Kit
from questdeck_site.box.map_layout import laid_out
from questdeck_site.box.tokens import BASE, FIGURE
from questdeck_site.faces import SIZES, Faces
from questdeck_site.faces.icons import icon
from questdeck_site.preferences import preferences_of
from questdeck_site.reference.board import board_of

IS_WHOLE = bool(os.environ.get("QUESTDECK_WHOLE"))
POKER = SIZES["poker"]
RULES = """\
ruleset farms "Farms"
  players: 2 to 3
  > Claim fields.

kind field is a piece
  soil: one of clay, chalk
  x: number
  y: number
  variable owner: player
  counter sheep from 0 to 30
  flag flooded

kind tool
  colour: optional one of red, green
  counter wear from 0 to 3

tool spade "Spade"
  colour: red
  copies: 4
tool hoe "Hoe"
  colour: green
tool stick "Stick"

hidden zone shed of tool
counter season from 1 to 40 = 1
variable wolf: field

extend kind player
  variable place: field
  counter bread from 0 to 9 = 2
  counter score from 0 to 50
  zone cart of tool

replace action set up the game
  teach setup "Fill the shed"
    > Shuffle the {count of every tool} tools.
  shuffle every tool into shed
  for each someone in players
    someone's place = f0-0

replace action take a turn
  teach turn "Work"
    > Walk, graze or fetch a tool.
  teach term "Graze"
    > Add sheep.
  season += 1
  option "Walk to {next}" for each next in exits of your place
    your place = next
    next's owner = you
    wolf = next
  option "Graze"
    your place's sheep += d6
    your bread += 1
    your score += 2
    set your place's flooded
  option "Fetch" if any shed
    (top of shed)'s wear += 2
    move top of shed to your cart
  if season == 40
    end the game
"""
STORY = 'story tale "Tale"\n  chapter 1\n    > Once.\n    goto 2\n  chapter 2\n    end ended\n'


def fields(across, down):
    cells = [(x, y) for x in range(across) for y in range(down)]
    text = "use farms\n" + "".join(
        f'field f{x}-{y} "Field {x}-{y}"\n  soil: {("clay", "chalk")[x % 2]}\n  x: {x}\n  y: {y}\n'
        for x, y in cells
    )
    borders = [
        (a, b) for a, b in combinations(cells, 2) if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1
    ]
    kinds = ["", "", "one-way ", "blocked "] + [""] * len(borders)
    lines = (
        "  {}f{}-{} to f{}-{}\n".format(k, *a, *b)
        for k, (a, b) in zip(kinds, borders, strict=False)
    )
    return text + "board of field\n" + "".join(lines)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "farms").mkdir()
    monkeypatch.chdir(tmp_path / "farms")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    write("questdeck.yaml", "version: 2\ntitle: Farms\ncolour-by: colour\n")
    write("rules.quest", RULES)
    write("map.quest", fields(5, 4))
    write("story.quest", STORY)


def run(words, status=0):
    result = CliRunner().invoke(cli, words.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def printed(options):
    assert "warning" not in run(f"print --out out.pdf --what {options}")
    return [" ".join(page.get_textpage().get_text_range().split()) for page in document()]


def document():
    return pypdfium2.PdfDocument(Path("out.pdf").read_bytes())


def picture(page, pixels_per_mm=2):
    return page.render(scale=pixels_per_mm * 25.4 / 72).to_pil().convert("L")


def span_of(part, cover):
    first, last = re.search(rf"{part} (\d+)(?:–(\d+))? \d+ ", cover).groups()
    return range(int(first) - 1, int(last or first))


class Audit:
    """Holds each position of a game to a kit, and notes the cards that have been used."""

    def __init__(self, kit):
        self.found, self.cards, self.stories = kit.components, {}, set()
        self._off = preferences_of(kit.studio.catalogue).off_table | {"turn-number", "game-over"}
        self._map = kit.map

    def __call__(self, state):
        world, v, found = state.machine.world, state.v, self.found
        seats = {played_by(state, n) or each: each for n, each in enumerate(world.players)}
        seats |= {each: played for played, each in seats.items()}
        self._seats = seats
        self.stories |= {state.story.title} if state.story else set()
        standing, loose = Counter(), Counter()
        for slot, field in world.slot_fields.items():
            owner, value = world.slot_owners[slot], v[slot]
            if field.role == "zone":
                self.cards |= {each.key: each.title for each in value if "piece" not in each.kinds}
            is_kept = (
                field.name not in self._off and "/" not in field.id and field.role != "setting"
            )
            if not is_kept or value == world.initial[slot]:
                continue
            name = field.name.replace("-", " ").casefold()
            if isinstance(value, Thing) and world.edition.board_kind in value.kinds:
                assert self._map
                standing[owner.title.casefold() if owner else name] += 1
            elif owner is None or owner in seats:
                titles = {owner.title, seats[owner].title} if owner else ()
                mats = (
                    [m for m in found.player_mats if m.title in titles] if owner else [found.table]
                )
                self._on_mat(mats, field, name, value)
            elif field.role == "state" and owner.kind != "story":
                zone = v[owner.at]
                if not (zone and zone.field.visibility == "hidden"):
                    self._loose(loose, owner, name, value)
        for title, count in standing.items():
            pieces = (t for t in found.tokens if t.form in ("figure", "marker"))
            assert count <= sum(t.copies for t in pieces if t.title.casefold() == title), title
        for sort, count in loose.items():
            assert count <= self._supply(*sort), sort

    def _on_mat(self, mats, field, name, value):
        if field.role == "zone":
            is_list = all("piece" in t.kinds or t in self._seats for t in value)
            if field.visibility != "private" and not is_list:
                assert any(s.title.casefold().startswith(name) for m in mats for s in m.slots), name
        elif isinstance(value, bool | int | str):
            tracks = [t for mat in mats for t in mat.tracks] + self.found.shared_tracks
            (track,) = (each for each in tracks if each.title.casefold() == name)
            assert not track.cells or isinstance(value, bool) or str(value) in track.cells, name

    def _loose(self, loose, owner, name, value):
        if any(t.title.casefold().endswith(f": {name}") for t in self.found.table.tracks):
            return
        if value is True:
            loose["", name] += 1
        elif isinstance(value, Thing) and value.seat is not None and "piece" in owner.kinds:
            loose[name, value.title.casefold()] += 1
        elif isinstance(value, int):
            name = name if self._supply(name, "1") else "counter"
            for unit in (100, 25, 5, 1):
                if unit == 1 or self._supply(name, str(unit)):
                    many, value = divmod(value, unit)
                    loose[name, str(unit)] += many

    def _supply(self, caption, title):
        tokens = (each for each in self.found.tokens if each.form == "token")
        alike = (
            t for t in tokens if (t.caption.casefold(), t.title.casefold()) == (caption, title)
        )
        return sum(each.copies for each in alike)


def audited(path, mission, games):
    catalogue = open_catalogue([path])
    audit = Audit(Kit(Studio(catalogue), mission, POKER))
    fewest, most = catalogue.edition(mission).players
    for players in {fewest, most}:
        machine = Machine(catalogue.graph, mission=mission or None, players=players)
        for seed in range(1000, 1000 + games):
            bot = BOTS["random" if seed % 2 else "greedy"]
            play_unattended(
                machine, bot, seed, max_decisions=3000 if IS_WHOLE else 150, watch=audit
            )
    return audit


BUNDLED = [
    ("examples/rock-pools", ""),
    *[("ooo", "dungeon"), ("ooo", "wizard-battle"), ("ooo", "syrup-flood")] * IS_WHOLE,
    *[("neverland", "competitive"), ("neverland", "cooperative")] * IS_WHOLE,
]


@pytest.mark.parametrize(("path", "mission"), [(".", ""), *BUNDLED])
def test_every_component_that_bots_use_is_in_the_box_in_the_number_used(path, mission):
    audit = audited(path, mission, 10 if IS_WHOLE else 2)
    pages = printed(f"box {path} --ink-saver" + f" --mission {mission}" * bool(mission))
    cards = titles_in(document(), span_of("Cards", pages[0]))
    assert audit.cards
    assert not Counter(audit.cards.values()) - cards
    assert all(any(title in page for page in pages[1:]) for title in audit.stories)
    if audit.found.tokens:
        sheets = "".join(pages[n] for n in span_of("Figures and tokens", pages[0])).replace(" ", "")
        for token in (each for each in audit.found.tokens if each.form != "track marker"):
            assert sheets.count(token.title.replace(" ", "")) >= token.copies


def test_the_audit_notices_a_token_that_is_short(monkeypatch):
    monkeypatch.setattr("questdeck_site.box.components._FEW", 0)
    monkeypatch.setattr("questdeck_site.box.components._SPARE", 0)
    monkeypatch.setattr("questdeck_site.box.survey._MOST_GAMES", 0)
    with pytest.raises(AssertionError):
        audited(".", "", 1)


@pytest.mark.parametrize("duplex", ["", "--duplex"])
def test_the_first_page_gives_the_pages_of_each_part(duplex):
    pages = printed(f"box {duplex}")
    first_words = {
        "Rules": "Rulebook",
        "Player aids": "Player aid",
        "Map": "Row A, sheet 1",
        "Table mats": "Score",
        "Player boards": "Bread",
        "Figures and tokens": "Player 1",
        "Cards": "Spade",
        "Story cards": "Record card",
    }
    spans = [span_of(part, pages[0]) for part in first_words]
    assert [n for each in spans for n in each] == list(range(1 + bool(duplex), len(pages)))
    for span, words in zip(spans, first_words.values(), strict=True):
        assert words in pages[span[0]]
        assert not duplex or span[0] % 2 == 0
    assert "1 × d6" in pages[0]
    if duplex:
        assert not any(pages[n] for span in spans[1:6] for n in span[1::2])


def test_the_rules_have_contents_counts_a_sheet_for_each_mission_and_an_aid_each():
    write("dry/mission.quest", 'use farms\nmission dry "Drought"\n  > No rain.\ntool can "Can"\n')
    write("wet/mission.quest", 'use farms\nmission wet "Deluge"\n  > All rain.\n')
    write("wet/rules.quest", 'use farms\nrule W-1 "Mud"\n  > Nobody runs.\n')
    *book, dry, wet, first, second, third = printed("rules")
    for words in ("Contents", "6 Tool red 4", "Shuffle the 6 tools.", "Work. Walk", "Graze. Add"):
        assert words in " ".join(book)
    assert "Drought" in dry and "Shuffle the 7 tools." in dry and "Deluge" in wet
    assert "Nobody runs." in wet
    assert first == second == third and "Walk, graze" in first
    assert "Deluge" not in " ".join(printed("rules --mission dry"))


def test_an_aid_keeps_to_one_page_however_long_the_turn_is():
    steps = "".join(f'  teach turn "Step {n}"\n    > {"Do it well. " * 20}\n' for n in range(40))
    write("rules.quest", RULES.replace('  teach term "Graze"', steps + '  teach term "Graze"'))
    aid = printed("rules")[-1]
    assert "Player aid" in aid and "Step 39." in aid


def test_the_tiles_join_up_into_the_map_on_one_sheet():
    printed("board --one-sheet")
    whole = picture(document()[0])
    whole = whole.crop((12, 12, whole.width - 12, whole.height - 12))
    pages = printed("board")
    names = [re.search(r"Row (\w), sheet (\d) of (\d)", each) for each in pages]
    tiles = [(ord(m[1]) - ord("A"), int(m[2]) - 1, int(m[3])) for m in names if m]
    rows, columns = tiles[-1][0] + 1, tiles[-1][2]
    assert len(tiles) == rows * columns > 1
    step = (whole.width - 20) / columns, (whole.height - 20) / rows
    joined = Image.new("L", whole.size)
    for (row, column, _), page in zip(tiles, document(), strict=False):
        sheet, size = picture(page), (step[0] + 20, step[1] + 20)
        left, top = (sheet.width - size[0]) / 2, (sheet.height - 10 - size[1]) / 2
        tile = sheet.crop((round(left), round(top), round(left + size[0]), round(top + size[1])))
        joined.paste(tile, (round(column * step[0]), round(row * step[1])))
    assert difference(joined, whole) < difference(ImageChops.offset(joined, 6, 6), whole) / 2


def difference(first, second):
    return ImageStat.Stat(ImageChops.difference(first.reduce(3), second.reduce(3))).mean[0]


@pytest.mark.parametrize("size", [(5, 4), (6, 5), (7, 3)])
def test_the_targets_of_a_join_are_on_both_sheets_and_clear_of_names(size):
    write("map.quest", fields(*size))
    board = Kit(Studio(open_catalogue(["."])), "", POKER).map
    columns, rows, paper = board.grid((210, 297))
    step = complex((board.width - 10) / columns, (board.height - 10) / rows)
    corner = (complex(paper[0], paper[1] - 5) - step - (10 + 10j)) / 2
    targets = []
    for index, tile in enumerate(board.tiles((210, 297))):
        start = complex(index % columns * step.real, index // columns * step.imag)
        found = re.findall(r'<circle cx="([\d.]+)" cy="([\d.]+)" r="1.50"', tile.face.svg)
        targets += [complex(float(x), float(y)) - corner + start for x, y in found]
    assert len(targets) == 4 * (rows * (columns - 1) + columns * (rows - 1)) > 0
    assert all(sum(abs(at - other) < 0.05 for other in targets) == 2 for at in targets)
    whole = board.whole().svg
    # The first move is that of the margin, and the second that of the places.
    shift = complex(*map(float, re.findall(r"translate\(([-\d.]+) ([-\d.]+)\)", whole)[1]))
    names = re.findall(r'<text x="([-\d.]+)" y="([-\d.]+)"[^>]*>Field', whole)
    assert len(names) == size[0] * size[1]
    gaps = [complex(float(x), float(y)) + shift - at for x, y in names for at in targets]
    assert [gap for gap in gaps if abs(gap.real) < 13 and abs(gap.imag) < 6] == []


def test_a_terrain_that_cards_are_coloured_by_looks_the_same_on_the_map():
    write("questdeck.yaml", "version: 2\ncolour-by: soil\n")
    write(
        "seeds.quest", "use farms\nkind seed\n  soil: one of clay, chalk\nseed oat\n  soil: clay\n"
    )
    studio = Studio(open_catalogue(["."]))
    tint = studio.tints.of(studio.catalogue.find("oat", ""))
    drawn = Kit(studio, "", POKER).map.whole().svg
    assert f'fill="{tint.colours.light}"' in drawn
    assert icon(tint.mark, -3, -3, 6, tint.colours.dark) in drawn


def test_tracks_of_the_table_do_not_run_together():
    write("rules.quest", RULES.replace("from 1 to 40", "from 1 to 4"))
    (track,) = (
        c for c in Kit(Studio(open_catalogue(["."])), "", POKER).table if c.name == "Season"
    )
    cells = re.findall(r'<rect x="([\d.]+)" y="6" width="([\d.]+)"', track.face.svg)
    assert len(cells) == 4
    assert track.face.width - max(float(x) + float(width) for x, width in cells) >= 5


@pytest.mark.parametrize(
    ("roll", "dice"),
    [
        ("d6 + d3", "1 × d6"),
        ("d6 + 2d2", "2 × d6"),
        ("d3", "1 × d4"),
        ("d20 + d2", "1 × d4, 1 × d20"),
        ("d5 + d3", "1 × d6"),
    ],
)
def test_an_odd_die_is_rolled_on_one_that_is_needed_anyway(roll, dice):
    check = f"    check {roll} > 2\n      success\n        end completed\n    end ended\n"
    write("../lone.quest", f"story lone\n  chapter 1\n{check}")
    assert f"You also need: {dice}." in printed("box ../lone.quest")[0]


def test_terrains_and_borders_differ_without_colour():
    def grey(*changes):
        text = fields(3, 3)
        for old, new in changes:
            text = text.replace(old, new, 1)
        write("map.quest", text)
        kit = Kit(Studio(open_catalogue(["."])), "", POKER)
        map_only = kit.map.whole().svg.partition(">Farms<")[0]
        return re.sub(r'(fill|stroke)="#\w+"|<text.*?</text>', "", map_only)

    looks = [
        grey(),
        grey(("one-way f0-1 to f0-2", "f0-1 to f0-2")),
        grey(("one-way f0-1 to f0-2", "one-way f0-2 to f0-1")),
        grey(("one-way f0-1", "blocked f0-1")),
        grey(("soil: chalk", "soil: clay")),
    ]
    assert len(set(looks)) == len(looks)


@pytest.mark.parametrize(("path", "mission"), [("neverland", ""), ("ooo", "dungeon")])
def test_figures_and_cards_fit_on_places_that_do_not_overlap(path, mission):
    board = board_of(open_catalogue([path]), mission)
    with_cards = {key for key in board.places if key.startswith("square")}
    layout = laid_out(board, with_cards, POKER, 6)
    assert bool(layout.regions) == (path == "neverland")
    for key, shape in layout.shapes.items():
        if key in with_cards:
            assert shape.half.real > POKER.width / 2 and shape.half.imag > POKER.height / 2
        else:
            assert abs(complex(2 * FIGURE, 3 * BASE)) < 2 * shape.radius
    assert all(a.gap_to(b) > -0.01 for a, b in combinations(layout.shapes.values(), 2))


def test_a_players_board_has_tracks_with_their_starts_and_the_slots_that_are_asked_for():
    write("questdeck.yaml", "version: 2\nslots: {cart: [front, rear]}\noff-table: [season]\n")
    found = Kit(Studio(open_catalogue(["."])), "", POKER).components
    mat = found.player_mats[0]
    assert [(t.title, t.cells[-1], t.start) for t in mat.tracks] == [("Bread", "9", "2")]
    assert [slot.title for slot in mat.slots] == ["Cart: front", "Cart: rear"]
    assert [track.title for track in found.shared_tracks] == ["Score"]
    assert found.table.tracks == []


def test_a_cards_colour_and_mark_follow_its_field_and_its_back_does_not():
    catalogue = open_catalogue(["."])
    faces, cards = Faces(catalogue), [catalogue.find(key) for key in ("spade", "hoe", "stick")]
    red, green, plain = map(faces.tints.of, cards)
    assert bytes.fromhex(red.frame[1:])[0] > 150 > bytes.fromhex(green.frame[1:])[0]
    assert len({red.mark, green.mark, plain.mark}) == 3
    assert all(faces.tints.of(card).frame in faces.front(card).svg for card in cards)
    assert len({faces.back(card).svg for card in cards}) == 1


def test_a_story_has_its_heros_colour():
    catalogue = open_catalogue(["neverland"])
    tints, stories = Studio(catalogue).tints, catalogue.edition().stories
    wendy = tints.of(catalogue.find("wendy"))
    assert tints.of_story(stories["number-fourteen"], "") == wendy
    assert tints.of(catalogue.find("darning-needle")) == wendy
    assert tints.of_story(stories["the-plug"], "").name == "white"


def test_the_ink_saver_uses_a_fraction_of_the_ink():
    write("map.quest", fields(2, 1))

    def ink(options):
        printed(options)
        return sum(255 - ImageStat.Stat(picture(page, 1)).mean[0] for page in document())

    assert ink("box --duplex --ink-saver") < ink("box --duplex") / 3


def test_only_what_changed_is_printed_again():
    for words in ("init -q", "add .", "-c user.name=A -c user.email=a@example.org commit -qm one"):
        subprocess.run(["git", *words.split()], check=True)
    write("rules.quest", "# A comment moves every line.\n" + RULES)
    assert "Nothing needs printing" in run("print --what box --changed-since HEAD")
    write("map.quest", fields(5, 4).replace("Field 0-0", "Home Field"))
    write("story.quest", STORY.replace("Once.", "Twice."))
    said = run("print --what box --changed-since HEAD")
    assert ": the map on 1 sheet and 1 story card on 1 sheet, 3 pages" in said


def test_every_part_follows_a_translation():
    run("export --to po --language fr")
    po = Path("translations/fr.po").read_text(encoding="utf-8")
    for english in ("Record card", "Print and play", "Setup", "one way only", "bread", "Once."):
        assert f'msgid "{english}"\nmsgstr ""' in po
        po = po.replace(f'msgid "{english}"\nmsgstr ""', f'msgid "{english}"\nmsgstr "Été"')
    write("translations/fr.po", po)
    pages = printed("box --language fr")
    for part in ("Rules", "Map", "Player boards", "Story cards"):
        assert any("Été" in pages[n] for n in span_of(part, pages[0]))
    assert "Record card" not in pages[-1]


def test_a_lone_story_has_a_box_that_says_how_to_read_it():
    write("../alone/tale.quest", STORY)
    cover, cards = printed("box ../alone/tale.quest")
    assert "Each story is a deck." in cover and "Once." in cards


def test_users_text_stays_text():
    nasty = "#panic() <b>&amp; ]] $x$"
    write("rules.quest", RULES.replace('"Work"', f'"{nasty}"'))
    write("map.quest", fields(2, 1).replace("Field 0-0", "<g>&"))
    pages = " ".join(printed("box"))
    assert nasty in pages and "<g>&" in pages


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--what board --story tale", "--story does nothing with --what board."),
        ("--what cards --one-sheet", "--one-sheet does nothing with --what cards."),
        ("--what box --only spade", "--only does nothing with --what box."),
        ("--what box --mission nope", "has no mission called `nope`"),
        ("../alone/tale.quest --what board", "has no board, shared pile or track to print."),
        ("../alone/tale.quest --what rules", "has no ruleset to print."),
    ],
)
def test_what_cannot_be_printed_is_refused(words, message):
    write("../alone/tale.quest", STORY)
    assert message in " ".join(run(f"print {words}", 2).split())


def test_a_misspelt_field_in_the_project_file_is_refused():
    write("questdeck.yaml", "version: 2\noff-table: [seasn]\n")
    assert "Did you mean `season`?" in " ".join(run("print --what board", 2).split())


def test_tabletop_simulator_gets_the_map_the_tokens_and_two_sided_story_decks():
    write("map.quest", fields(2, 1))
    run("export --to tts --size mini --out table")
    objects = json.loads(Path("table/farms.json").read_bytes())["ObjectStates"]
    named = {(each["Name"], each["Nickname"]): each for each in objects}
    assert named["Custom_Tile", "Farms"]["Locked"]
    assert ("Figurine_Custom", "Player 3") in named
    assert len(named["Bag", "Flooded"]["ContainedObjects"]) == 2
    deck = named["DeckCustom", "Tale"]
    assert [each["Nickname"] for each in deck["ContainedObjects"]] == ["Tale 2", "Tale 1", "Tale *"]
    (sheet,) = deck["CustomDeck"].values()
    assert sheet["UniqueBack"]
    for name in re.findall(r'/([^/"]+\.jpg)', json.dumps(objects)):
        assert max(Image.open(Path("table", name)).size) <= 4096
