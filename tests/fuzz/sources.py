"""`.quest` files, through check, fmt, build, card text and play."""

from __future__ import annotations

import re
from pathlib import Path

from tests.fuzz.judging import Reader, chance_of, compiled, files, play_on, require, shown

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.check.findings import check_compilation
from questdeck_dsl.formatting import format_file
from questdeck_dsl.source import SourceFile, UnreadableSource, decode
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph.file import dump_graph, load_graph
from questdeck_runtime.graph.nodes import Graph, Node
from questdeck_runtime.session.session import Session
from questdeck_runtime.session.setup import Setup
from questdeck_runtime.vm.failures import UNSOUND
from questdeck_site.catalogue import Catalogue

# Small, so that time goes on many inputs and not on one vast story.
_LIMITS = Limits(2_000, 30_000, 10_000, 20_000, 50_000, 50_000, 50_000, search=50_000)
_PLACES = ("origin", "within")
_ERRAND = b"""
story errand
  flag asked
  counter tries from 0 to 2
  never asked and tries == 0
  chapter 1
    option "Ask" if your coins < 3 and not asked
      tries += 1
      set asked
      goto 1 later
    option "Fight"
      check might against 4
        success
          goto 2 once you carry rope
        failure
          lose 1 health
          end failed
  chapter 2
    end completed
"""


def _stories() -> list[bytes]:
    pages = b"\n".join(files("docs/*.md"))
    examples = re.findall(rb"(?ms)^```quest[^\n]*\n(.*?)^```", pages)
    seeds = files("tests/cases/*.quest", "content/examples/cards.quest") + examples
    # Compiling a bundled game takes as long as hundreds of other inputs.
    return [each for each in seeds if not re.search(rb"(?m)^(use|ruleset) ", each)]


def rulesets() -> list[bytes]:
    (heath,) = files("tests/**/heath.quest")
    games = files("tests/fuzz/seeds/*.quest", "tests/**/market.quest", "tests/**/duel.quest")
    return [*games, heath + _ERRAND]


def _judge(data: bytes, folder: Path) -> str:
    try:
        text = decode(data, "a.quest", "a.quest").text
    except UnreadableSource as error:
        return str(error)
    compilation = compiled(text)
    graph, found = compilation.graph, check_compilation(compilation, _LIMITS)
    said = shown(found, compilation.sources)
    _judge_formatting(text, graph)
    healthy = [story for story in graph.stories if not story.faulty]
    if compilation.failed and not healthy:
        return said
    try:
        stored = load_graph(dump_graph(graph), "it", in_save=compilation.failed)
        require(stored == graph, "A graph is stored whole")
    except QuestdeckError as error:
        require(False, "A compiled graph loads", str(error))
    for entry in () if compilation.failed else Catalogue(graph).entries:
        require(all(map(str, entry.lines)), "Card text has no empty line", entry.text)
    rng = chance_of(data)
    for story in [*healthy, *[None] * (graph.has_rules and not compilation.failed)]:
        try:
            game = Session(graph, Setup(story=story and story.id, seed=rng.randrange(100)))
            play_on(game, rng)
            if story and story.stands_alone and game.state.stuck:
                codes = {each.code for each in found}
                warned = codes & {"dead-end", "no-option", "trap", "unknown"} or "allow" in text
                require(warned, "Check foresees that play gets stuck", game.state.stuck)
        except QuestdeckError as error:
            require(UNSOUND not in str(error), "What compiles can be run", error.__cause__)
    return said if compilation.failed else ""


def _judge_formatting(text: str, graph: Graph) -> None:
    result = format_file(SourceFile("a.quest", "a.quest", text))
    require(result.safe, "Formatting can lay out what parses")
    if result.text != text:
        again = format_file(SourceFile("a.quest", "a.quest", result.text))
        require(again.text == result.text, "Formatting twice changes nothing")
        after = compiled(result.text).graph
        require(_meaning(after) == _meaning(graph), "Formatting keeps the graph")


def _meaning(part: object) -> object:
    if isinstance(part, tuple):
        return [_meaning(each) for each in part]
    if not isinstance(part, Node):
        return part
    names = (name for name in part.__struct_fields__ if name not in _PLACES)
    return type(part), [_meaning(getattr(part, name)) for name in names]


READERS = {"story": Reader(_stories, _judge), "ruleset": Reader(rulesets, _judge)}
