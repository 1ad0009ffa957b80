"""A small game with two missions, for projects to build on."""

from pathlib import Path
from textwrap import dedent

CAVES = {
    "questdeck.yaml": "title: Caves\n",
    "rules.quest": """
        ruleset caves "Caves"
          players: 1 to 2
          default-mission: grotto

        kind find
          worth: number = 1

        value pace = 1
        zone haul of find in play
        counter trail from 0 to 99999

        find pebble "Pebble"

        action dig
          trail = 1

        replace action take a turn
          option "Dig"
            dig
          move every find to haul
          winners = players
          end the game
        """,
    "fixtures.quest": """
        for tests only

        find plain-stone
          worth: 5

        action dig twice
          dig
          dig
        """,
    "mine/mission.quest": """
        mission mine "The Mine"
          pace: 2

        kind beast is a find
          guards: optional find

        zone lair of beast

        find ruby "Ruby"
        find coal "Coal"
        find lamp "Lamp"

        beast mole "Mole"
          guards: ruby

        moment a beast wakes

        replace action dig
          do as usual
          trail = trail * 10 + 2
          announce a beast wakes to every beast
          light the way

        action growl
          says "Growl."
          trail = trail * 10 + 9

        rule M-1 "Light"
          action light the way
            move lamp to haul
        """,
    "mine/tests.quest": """
        for tests only

        beast plain-bat

        action fill the lair
          move plain-bat to lair

        test "not the expansion's to run"
          expect false
        """,
    "grotto/mission.quest": 'mission grotto "The Grotto"\n',
}
SETTINGS = "version: 2\nruleset: ../caves\n"
TROLL = """
    use caves
    extend mission mine

    beast troll "Troll"
      worth: 4
      when a beast wakes
        growl
    """
SHORT = """
    use caves

    mission short "A Short Shift" based on mine
      pace: 3

    remove card coal

    extend card troll
      worth: 2
    """


def write_files(folder, files):
    for name, text in files.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, bytes):
            file.write_bytes(text)
        else:
            file.write_text(dedent(text).lstrip("\n"), encoding="utf-8")


def expansion(folder, files, game=None):
    """Writes the game, with the files in `game` over its own, and an expansion beside it."""
    write_files(Path(folder, "caves"), CAVES | (game or {}))
    write_files(Path(folder, "more"), {"questdeck.yaml": SETTINGS} | files)
    return Path(folder, "more")
