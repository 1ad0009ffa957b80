"""A comparison as Markdown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher

from questdeck_compiler.analysis.odds.figures import (
    Bounds,
    Figure,
    Odds,
    describe_figure,
    highest,
    lowest,
)
from questdeck_runtime.graph.nodes import ENDINGS, Ending
from questdeck_runtime.markdown import code_block, code_span, table
from questdeck_runtime.text import counted
from questdeck_site.diff.changes import Change, Comparison, StoryPair
from questdeck_site.diff.odds import AllOdds, OddsChange

_MOST_SHOWN = 40  # lines of one change; the files have the rest
_MOST_COMPARED = 2_000  # lines of one part, since the work grows with their square
_CONTEXT = 2
_VERBS = ("added", "changed", "renamed", "removed")
_PLAYERS = ("best", "worst", "random")

Block = list[str]  # lines with no empty one between them


def report(names: tuple[str, str], found: Comparison, odds: AllOdds, old_errors: int) -> list[str]:
    blocks = [[f"# Changes from {code_span(names[0])} to {code_span(names[1])}"]]
    if old_errors:
        errors = counted(old_errors, "error")
        blocks.append([f"The old version has {errors}, so its faulty lines are left out."])
    stories = [block for pair in found.stories for block in _story(pair, odds)]
    if odds.left_out:
        others = counted(odds.left_out, "other story", "other stories")
        stories.append([f"The odds of {others} may have changed too: `--odds all` compares them."])
    sections = {
        "Cards": [*_each(found.cards)],
        "Stories": stories,
        "Rules": [*_each(found.rules)],
        "Project": [*_each(found.project)],
    }
    blocks.append([*_summary(found, odds)] or ["No card, story or rule has changed."])
    for heading, section in sections.items():
        blocks += [[f"## {heading}"], *section] if section else []
    return [line for block in blocks for line in ("", *block)][1:]


def _summary(found: Comparison, odds: AllOdds) -> Iterator[str]:
    edited = [pair for pair in found.stories if pair.changes]
    chapters = (c for pair in edited for c in pair.changes if c.part.sort == "chapter")
    topics = {
        "Cards": Counter(change.verb for change in found.cards),
        "Stories": Counter(map(_story_verb, edited)),
        "Chapters": Counter(change.verb for change in chapters),
        "Endings": Counter(verb for pair in edited for verb, _, _ in pair.endings()),
        "Rules": Counter(change.verb for change in found.rules),
    }
    for topic, verbs in topics.items():
        if verbs:
            yield f"- {topic}: " + ", ".join(f"{verbs[v]:,} {v}" for v in _VERBS if verbs[v])
    if moved := sum(o.has_changed for o in odds.by_story.values()):
        yield f"- Odds: changed in {counted(moved, 'story', 'stories')}"
    if found.project:
        yield "- The project file has changed."


def _story_verb(pair: StoryPair) -> str:
    return "changed" if pair.old and pair.new else "added" if pair.new else "removed"


def _story(pair: StoryPair, odds: AllOdds) -> Iterator[Block]:
    story = pair.story
    chances = odds.by_story.get((pair.mission, story.id))
    if not pair.changes and not (chances and (chances.problem or chances.before != chances.after)):
        return
    yield [f"### {_name(story.id, story.title, pair.mission)}"]
    if pair.old and pair.new:
        yield from _each(pair.changes)
    else:
        chapters = counted(len(story.chapters), "chapter")
        yield [f"**{_story_verb(pair).capitalize()}**, with {chapters}."]
    if pair.new and (endings := [*pair.endings()]):
        yield [
            f"- Ending {verb}: {ending}, in chapter {code_span(label)}"
            for verb, ending, label in endings
        ]
    if chances:
        yield from _odds(chances)


def _each(changes: Iterable[Change]) -> Iterator[Block]:
    for change in changes:
        old, new, part = change.old, change.new, change.part
        name = _name(part.id, part.title, part.mission) if part.id else ""
        heading = f"**{change.verb.capitalize()}** {part.sort} {name}".rstrip()
        heading += f", which was {code_span(old.id)}" if old and change.verb == "renamed" else ""
        if new and new.origin:
            heading += f", at {code_span(f'{new.origin[0]}:{new.origin[1]}')}"
        lines = _marked(old.lines if old else [], new.lines) if new else []
        if change.verb == "changed" and not lines:
            heading += ". It reads the same, but something in how it is written or works does not"
        yield [f"{heading}."]
        if lines:
            yield code_block(lines, "diff")


def _marked(old: list[str], new: list[str]) -> list[str]:
    if old != new and max(len(old), len(new)) > _MOST_COMPARED:
        return ["  (too long to compare line by line)"]
    lines: list[str] = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        lines += ["  ..."] if lines else []
        for tag, start, end, new_start, new_end in group:
            if tag == "equal":
                lines += (f"  {line}" for line in old[start:end])
            else:
                lines += (f"- {line}" for line in old[start:end])
                lines += (f"+ {line}" for line in new[new_start:new_end])
    if len(lines) > _MOST_SHOWN:
        lines[_MOST_SHOWN:] = [f"  ... and {counted(len(lines) - _MOST_SHOWN, 'more line')}"]
    return lines


def _odds(chances: OddsChange) -> Iterator[Block]:
    if chances.problem:
        yield [f"The odds were not compared. {code_span(chances.problem)}"]
    if chances.after and chances.before == chances.after and chances.is_exact:
        yield ["The odds are the same."]
        return
    has_players = {*chances.before, *chances.after} != {("", 0)}
    rows: list[list[str]] = []
    for who, level in dict.fromkeys([*chances.after, *chances.before]):
        old, new = chances.before.get((who, level)), chances.after.get((who, level))
        # Even in code, `|` ends a cell.
        name = code_span(who.replace("|", "/")) if who else "anyone"
        player = [name + (f" at level {level}" if level else "")] if has_players else []
        rows += ([*player, ending, *cells] for ending, cells in _rows(old, new))
    if rows:
        heads = [*(["Character"] if has_players else []), "Ending", *map(str.capitalize, _PLAYERS)]
        yield table(heads, rows, rule=" --- ")


def _rows(
    old: Mapping[Ending, Odds] | None, new: Mapping[Ending, Odds] | None
) -> Iterator[tuple[str, list[str]]]:
    if new is None:
        yield "can no longer play", [""] * len(_PLAYERS)
        return
    for ending in ENDINGS:
        was, now = (old or new)[ending], new[ending]
        is_loose = any(isinstance(figure, Bounds) for figure in now.by_player().values())
        if was != now or is_loose or (old is None and now.best):
            is_lost = lowest(was.best) and not highest(now.best)
            lost = " (**can no longer be reached**)" if is_lost else ""
            yield ending + lost, [_shift(getattr(was, p), getattr(now, p)) for p in _PLAYERS]


def _shift(old: Figure, new: Figure) -> str:
    was, now = describe_figure(old), describe_figure(new)
    if old == new:
        return now
    if isinstance(old, Bounds) or isinstance(new, Bounds):
        return f"{now} (was {was})"
    if was == now:
        return f"{now}, **slightly {'up' if new > old else 'down'}**"
    return f"{was} to **{now}**"


def _name(name: str, title: str, mission: str) -> str:
    said = f"{code_span(title)} ({code_span(name)})" if title not in ("", name) else code_span(name)
    return f"{said} of the mission {code_span(mission)}" if mission not in ("", name) else said
