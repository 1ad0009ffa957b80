"""A project that has each form of markup, with its pictures."""

import io
from pathlib import Path

from PIL import Image

STORY = """\
story skep "The Skep"
  > A {italic: short} tale of {icon: bee}.
  counter jars from 0 to 9 = 2

  chapter 1 "The Orchard"
    art: "art/orchard.png"
    "Keeper" > Stand {bold: very {italic: still}}.{new line}It costs {jars}{icon: coin}, *or* <b>.
    choose "Which {italic: way}?"
    option "Follow the {icon: bee} {bold: home}"
      goto 2
    option "Wait"
      end ended

  chapter 2
    art: "a sketch of hives"
    > Pay one {badge: royal_jelly}.
    end completed
"""

GAME = """\
ruleset hive "Hive"
  players: 2 to 2
  > A game of {bold: bees}.

kind bee
  > It {italic: hums}.

extend kind player
  private zone hand of bee

rule H-1 "Setup"
  > Deal {bold: one} {icon: cards}.
  replace action set up the game
    move drone to (first of players)'s hand
    > Dealt: {italic: {drone}}.
    > {flavour of queen}

rule H-2 "A turn"
  moment you sting
  action gain <n: number> honey
    says "Gain {bold: {n}} {icon: drop}."
  replace action take a turn
    choose "Well?"
    option "Sting"
      announce you sting
    option "Stop"
      end the game

replace action describe the table to <viewer: player>
  > All is {bold: calm}.

bee drone "Drone"

bee queen "Queen"
  when you sting
    gain 2 honey
  > She {italic: never} leaves.{new line}Ask the {icon: bee} {{twice}}.
"""

BEE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20">'
    '<ellipse cx="15" cy="10" rx="14" ry="9" fill="#f0b000"/>'
    '<path d="M9 2h4v16H9zM17 2h4v16h-4z"/></svg>'
)


def write_project(folder: Path, text: str = STORY) -> Path:
    picture = io.BytesIO()
    Image.new("RGB", (480, 240), (40, 160, 90)).save(picture, "PNG")
    files = {"questdeck.yaml": b"", "main.quest": text.encode(), "icons/bee.svg": BEE.encode()}
    for name, content in (files | {"art/orchard.png": picture.getvalue()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
