"""Every way in which the benchmark may break a game's setup, cards, board or triggers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from planting import (
    Fault,
    Planter,
    blocks,
    cards,
    find,
    line_at,
    mission_of,
    place_of,
    spliced,
    swapped,
    texts,
)

DUNGEON, WIZARDS, FLOOD = "missions/dungeon/", "missions/wizard-battle/", "missions/syrup-flood/"
MONSTERS, ROOMS = f"{DUNGEON}cards/monsters.quest", f"{DUNGEON}cards/locations.quest"
DEALING, KEY = f"{DUNGEON}rules/setup.quest", f"{DUNGEON}rules/key.quest"
Edit = tuple[str, str, str]  # in a file, the old words and the new


def _edited(game: str, what: str, codes: str, heading: str, *edits: Edit, on: str = "") -> Fault:
    """The right places are the blocks of the edited game whose first line matches `heading`."""
    changed: dict[str, str] = {}
    for file, old, new in edits:
        changed[file] = swapped(changed.get(file, texts(game)[file]), old, new)
    places = find(texts(game) | changed, f"(?:{heading})")
    return Fault(game, on or mission_of(edits[0][0]), what, changed, codes, places)


def _adding(game: str, file: str, card: re.Match[str], lines: str, codes: str) -> Fault:
    text = spliced(card.string, card.end(), card.end(), lines)
    first = line_at(text, card.end())
    what = f"{card['id']} gains `{' / '.join(map(str.strip, lines.splitlines()))}`"
    place = (file, first, first + lines.count("\n") - 1)
    return Fault(game, mission_of(file), what, {file: text}, codes, [place])


def failing_setups() -> Iterator[Fault]:
    code, seating = "setup-fails", "action seat <"
    yield _edited("neverland", "7 players", code, seating, ("ruleset.quest", "1 to 6", "1 to 7"))
    mode = ("modes/cooperative/mode.quest", "2 to 6", "2 to 8")
    yield _edited("neverland", "8 players together", code, seating, mode)
    for mission in ("dungeon", "wizard-battle", "syrup-flood"):
        edit = (
            f"missions/{mission}/mission.quest",
            "  supply: 2",
            "  supply: 2\n  players: 2 to 6",
        )
        yield _edited("ooo", f"6 players in {mission}", code, seating, edit)
    for counts in ("(12, 5, 6, 5)", "(4, 11, 6, 5)", "(4, 5, 10, 5)", "(4, 5, 6, 8)"):
        edit = (f"{WIZARDS}rules/setup.quest", "(4, 5, 6, 5)", counts)
        yield _edited("ooo", f"{counts} more Wizards", code, "action station <", edit)
    for room in ("ancient-ruins", "flooded-armoury", "fungus-pantry"):
        (card,) = blocks(texts("ooo")[ROOMS], f"room {room} ")
        yield _edited("ooo", f"no {room}", code, "rule DUN-0[15]", (ROOMS, card[0], ""))


def short_decks() -> Iterator[Fault]:
    code, serums = "short-deck", "action take your serums"
    for copies in (5, 11, 14):
        edit = ("characters.quest", "copies: 15", f"copies: {copies}")
        yield _edited("ooo", f"{copies} Serums", code, serums, edit, on="wizard-battle")
    edit = (f"{WIZARDS}cards/characters.quest", "starting-serums: 3", "starting-serums: 4")
    yield _edited("ooo", "a character starts with 4 Serums", code, serums, edit)
    for old, rule in (("top 3 of left-out", "DUN-01"), ("top 4 of left-out", "DUN-0[13]")):
        edit = (DEALING, old, "top 60 of left-out")
        yield _edited("ooo", f"60 in place of the {old}", code, f"rule {rule}", edit)
    edit = (f"{FLOOD}mission.quest", "top crowd of enemies", "top 9 of enemies")
    yield _edited("ooo", "9 enemies to a square", code, "rule SYR-01", edit)
    for file, card in cards("ooo", "citizen"):
        edit = (file, card[0], re.sub(r"copies: \d+", "copies: 1", card[0]))
        yield _edited("ooo", f"one {card['id']}", code, "rule SYR-01", edit)


def locked_keys() -> Iterator[Fault]:
    heading = "key giant-key |room giant-key-door |rule DUN-(49|53|54|55) |monster jelly-cube "
    unwon = (MONSTERS, "    win the giant key\n", "")
    opening = "    plunder giant-key-door\n"
    for phrase in ("win the giant key", "take the key"):
        edit = (KEY, opening, f"{opening}    {phrase}\n")
        yield _edited("ooo", f"only the Door does `{phrase}`", "locked-key", heading, unwon, edit)
    edit = (KEY, "      open the door\n", "      open the door\n      take the key\n")
    yield _edited("ooo", "only a Key's holder gets the Key", "locked-key", heading, unwon, edit)
    guards = "    move top 4 of left-out to spot's pile\n"
    moved = (DEALING, guards, f"{guards}    move jelly-cube to spot's pile\n")
    evicted = (ROOMS, "  resident: jelly-cube\n", "")
    yield _edited(
        "ooo", "the Key's keeper is behind the Door", "locked-key", heading, moved, evicted
    )


def lost_victories() -> Iterator[Fault]:
    for file, mission in ((MONSTERS, "dungeon"), (f"{WIZARDS}rules/finals.quest", "wizard-battle")):
        text = texts("ooo")[file]
        (win,) = re.finditer(r"^( +)win the game\n", text, re.M)
        heading = f"mission {mission} |(if .*\n +)?win the game|monster crystal-eye |rule OOO-03 "
        crown = 'kind crown\n\ncrown lost-crown "Lost Crown"\n  source: original\n'
        needs = {
            "a flag that nothing sets": ("crowned", "flag crowned\n"),
            "a card that is never dealt": ("lost-crown is in play", crown),
        }
        for what, (condition, declared) in needs.items():
            guard = (file, win[0], f"{win[1]}if {condition}\n  {win[0]}")
            added = (file, "use ooo\n", f"use ooo\n\n{declared}")
            yield _edited("ooo", f"{mission} needs {what}", "no-victory", heading, guard, added)
        edit = (file, win[0], f"{win[1]}> Well done.\n")
        yield _edited("ooo", f"nothing wins {mission}", "no-victory", heading, edit)
    edit = (DEALING, "(crystal-eye-chamber, crystal-eye)", "crystal-eye-chamber")
    heading = "mission dungeon |monster crystal-eye |rule OOO-03 "
    yield _edited("ooo", "the last monster is never dealt", "no-victory", heading, edit)


def unbeatable_foes() -> Iterator[Fault]:
    """On printed values, which is what the ruleset requires."""
    for file, card in cards("ooo", "enemy|monster|mage"):
        edit = (file, card[0], re.sub(r"resistance: \d+", "resistance: 70", card[0], count=1))
        what = f"{card['id']} has Resistance 70"
        fault = _edited("ooo", what, "requirement", rf"\w+ {card['id']} \"", edit)
        yield fault._replace(word="No legal hand")


def _rebordered(border: str, code: str) -> Iterator[Fault]:
    for game, file in (("neverland", "map.quest"), ("ooo", "board.quest")):
        text = texts(game)[file]
        (board,) = blocks(text, "board of")
        lines = re.findall(r"^  (one-way |blocked |)([\w-]+) to (.*)$", board[0], re.M)
        borders = [(sort, a, b) for sort, a, ends in lines for b in ends.split(", ")]
        for _, card in cards(game, "area|square|stone|starting-space"):
            here, written = card["id"], []
            for sort, a, b in borders:
                touches = here in (a, b) and sort != "blocked "
                other = b if a == here else a
                written += [border.format(here, other) if touches else f"{sort}{a} to {b}"]
            new = board[0].split("\n")[0] + "".join(f"\n  {line}" for line in written) + "\n"
            edits = {file: spliced(text, *board.span(), new)}
            what = f"every border of {here} is `{border.format(here, '…')}`"
            if card.string is text:
                yield Fault(game, None, what, edits, code, [place_of(file, card)])


def unreachable_places() -> Iterator[Fault]:
    yield from _rebordered("blocked {0} to {1}", "unreachable-place")
    yield from _rebordered("one-way {0} to {1}", "unreachable-place")


def inescapable_places() -> Iterator[Fault]:
    return _rebordered("one-way {1} to {0}", "inescapable-place")


def unused_cards() -> Iterator[Fault]:
    for room in blocks(texts("ooo")[ROOMS], "room "):
        if (line := re.search(r"  resident: (.*)\n", room[0])) and line[1] != "jelly-cube":
            what, heading = f"no Location holds {line[1]}", f"monster {line[1]} "
            yield _edited("ooo", what, "unused-card", heading, (ROOMS, line[0], ""))
    files = texts("neverland")
    for file, card in cards("neverland", "item"):
        gift = rf"(?m)^( +)receive {card['id']}$"
        edits = {
            n: re.sub(gift, r"\1gain 1 point", t) for n, t in files.items() if re.search(gift, t)
        }
        if "  colour: " in card[0] and edits:
            what = f"nothing hands out {card['id']}"
            yield Fault("neverland", None, what, edits, "unused-card", [place_of(file, card)])


def dead_triggers() -> Iterator[Fault]:
    misplaced = (
        ("neverland", "item", "when met\n    gain 1 point"),
        ("ooo", "enemy", "when revealed\n    strike first"),
        ("ooo", "weapon", "when defeated\n    draw 1 objects"),
    )
    for game, kind, trigger in misplaced:
        for file, card in list(cards(game, kind))[::5]:
            yield _adding(game, file, card, f"  {trigger}\n", "dead-trigger")
    for game in ("neverland", "ooo"):
        files = texts(game)
        announced = [
            (n, m) for n, t in files.items() for m in re.finditer(r"(?m)^ +announce (.*)", t)
        ]
        for file, line in announced:
            moment = line[1].partition(" to ")[0]
            alone = sum(other[1].startswith(moment) for _, other in announced) == 1
            heading = rf"when {moment}(?= if |\n)"
            if alone and find(files, heading):
                edit = (file, line[0] + "\n", line[0].partition("announce")[0] + "> Time passes.\n")
                yield _edited(game, f"nothing announces `{moment}`", "dead-trigger", heading, edit)


def trigger_loops() -> Iterator[Fault]:
    loops = (
        "  when you find a quarry\n    find quarry\n",
        "  when you rest\n    announce you search\n  when you search\n    announce you rest\n",
    )
    for index, (file, card) in enumerate(cards("neverland", "ability")):
        yield _adding("neverland", file, card, loops[index % 2], "trigger-loop")
    for file, card in cards("ooo", "object"):
        if "permanent: yes" in card[0]:
            loop = "  when you arrive at a spot\n    announce you arrive at spot\n"
            yield _adding("ooo", file, card, loop, "trigger-loop")


def missing_happenings() -> Iterator[Fault]:
    files = texts("neverland")

    def without(word: str, field: str, folder: str, instead: str) -> Fault:
        pattern = rf"(?m)^(  {field}: .*?)\b{word}\b"
        edits = {n: re.sub(pattern, rf"\1{instead}", t) for n, t in files.items() if folder in n}
        places = find({"ruleset.quest": files["ruleset.quest"]}, "(?:words|require) (terr|fact)")
        what, said = f"no {word} in {folder}", word.split("-")[0]
        return Fault("neverland", None, what, edits, "requirement", places, said)

    terrains = ("forest", "mountain", "swamp", "beach", "sea", "river")
    for index, terrain in enumerate(terrains):
        yield without(terrain, "terrains", "happenings/", terrains[index - 1])
        yield without(terrain, "terrain", "map.quest", terrains[index - 1])
    factions = ("pirates", "lost-boys", "darlings", "braves", "fae", "merfolk")
    for index, faction in enumerate(factions):
        yield without(faction, "faction", "happenings/", factions[index - 1])


def shared_numbers() -> Iterator[Fault]:
    files = texts("ooo")
    numbers = [(n, m) for n, t in files.items() for m in re.finditer(r"(?m)^  number: (\d+)", t)]
    for file, number in numbers:
        for other_file, other in numbers:
            if other is not number and mission_of(other_file) in (None, mission_of(file)):
                edits = {file: spliced(number.string, *number.span(1), other[1])}
                places = [place_of(file, number), place_of(other_file, other)]
                what = f"card {number[1]} is numbered {other[1]}"
                yield Fault("ooo", mission_of(file), what, edits, "duplicate-number", places)


PLANTERS: dict[str, Planter] = {
    "setup fails": failing_setups,
    "short deck": short_decks,
    "locked key": locked_keys,
    "no victory": lost_victories,
    "unbeatable foe": unbeatable_foes,
    "unreachable place": unreachable_places,
    "inescapable place": inescapable_places,
    "unused card": unused_cards,
    "dead trigger": dead_triggers,
    "trigger loop": trigger_loops,
    "terrain or faction": missing_happenings,
    "shared number": shared_numbers,
}
