"""Scenes. Each `play` or `offer` gets a copy of its scene, so the graph has no calls in a story."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from questdeck_compiler import types
from questdeck_compiler.lower import expressions, fields, lone_values, matching, texts
from questdeck_compiler.lower.context import FAULTY, Context, Typed
from questdeck_dsl import syntax
from questdeck_dsl.diagnostics import Span
from questdeck_dsl.layout import DEEPEST
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import variable_id
from questdeck_runtime.graph.walk import rebuilt

# Scenes that play scenes multiply, so this bounds the lines that one story may grow by.
MOST_COPIED = 200_000
_Made = TypeVar("_Made")


class Call(NamedTuple):
    verb: str  # `play` or `offer`
    line: syntax.Command
    name: syntax.Name


def call_of(context: Context, line: syntax.Line) -> Call | None:
    """A ruleset may have a phrase in the same words. A scene's name shadows it."""
    if not (context.story and context.story.scenes and type(line) is syntax.Command):
        return None
    match line.terms:
        case (syntax.Name(text="play" | "offer" as verb), syntax.Name() as name, *_):
            is_phrase = matching.has_wording(context, "statement", line.terms)
            if name.text in context.story.scenes or not is_phrase:
                return Call(verb, line, name)
    return None


def copied(
    context: Context, call: Call, lower: Callable[[syntax.Scene], _Made]
) -> tuple[list[g.Statement], _Made] | None:
    """The statements that hand over its values, and what `lower` makes of the scene."""
    scene = _scene(context, call)
    if scene is None:
        return None
    name, holes = scene.name.text, scene.holes or ()
    arguments = _arguments(context, call, scene)
    if arguments is None:
        return None
    chapter, _, _ = context.owner.partition("/scene:")
    site = context.numbered(f"{chapter}/scene:{name}@").rpartition("-")[2]
    steps: list[g.Statement] = []
    given = {}
    for hole, node in zip(holes, arguments, strict=True):
        wanted = type_of(context, hole)
        value = expressions.checked(context, node, wanted, chance=True, single=True).value
        if not isinstance(value, g.Constant | g.Named):
            key = f"{chapter.rpartition('/')[2]}:{name}:{site}:{hole.name.text}"
            place = held(context, hole.name.text, wanted, value, call.line.span, key)
            steps.append(g.Assign(call.line.span, _renamed(place, name), "=", value))
            value = place
        given[hole.name.text] = Typed(value, wanted)
    with _inside(context, scene, f"{chapter}/scene:{name}@{site}", given):
        return steps, _renamed(lower(scene), name)


def look_for_faults(context: Context, scene: syntax.Scene, lower: Callable[[], object]) -> None:
    """In a scene that nothing plays."""
    given = {hole.name.text: FAULTY for hole in scene.holes or ()}
    with _inside(context, scene, f"{context.owner}/scene:{scene.name.text}@0", given):
        lower()


def type_of(context: Context, hole: syntax.Hole) -> g.Type:
    return fields.story_type(context.scope, hole.type, context.core_only)


def held(
    context: Context, name: str, of: g.Type, value: g.Expression, origin: g.Origin, key: str
) -> g.Variable | g.Local:
    """A place to keep a value for a while. A story that stands alone has no locals."""
    if context.story is None or not context.core_only:
        return g.Local(name)
    low, high = lone_values.bounds(context, value) if of == types.NUMBER else (None, None)
    start = {"flag": False, "number": low, "word": next(iter(of.words), "")}.get(of.name, "")
    key = variable_id(context.story.id, "held", key)
    context.story.added[key] = g.Field(origin, key, name, "state", of, g.Constant(start), low, high)
    return g.Variable(key)


def stopped(context: Context, origin: g.Origin) -> g.Variable:
    """The flag that `stop` sets in the innermost scene."""
    story, name = context.story, context.scenes[-1]
    assert story is not None
    key = variable_id(story.id, "held", f"{name}:over")
    flag = g.Field(origin, key, f"{name}-is-over", "state", types.FLAG, g.Constant(False))
    story.added.setdefault(key, flag)
    return g.Variable(key)


def _scene(context: Context, call: Call) -> syntax.Scene | None:
    story, name, span = context.story, call.name.text, call.name.span
    assert story is not None
    if name not in story.scenes:
        message = f'The story "{story.title}" has no scene called `{name}`.'
        fix = f"Write `scene {name}` under the `story` line, with its block."
        fix = f"That is a chapter: write `goto {name}`." if name in story.chapters else fix
        context.report.unknown(span, name, message, story.scenes, fix)
        return None
    scene = story.scenes[name]
    story.played.add(name)
    was_within = story.copied <= MOST_COPIED
    story.copied += sum(1 for _ in texts.every_line(scene.body)) if was_within else 0
    if not context.in_chapter:
        fix = "Make it an `action`, which a trigger can use."
        context.fault("syntax", span, "Only a chapter or a scene can play a scene.", fix)
    elif name in context.scenes:
        fix = "A scene cannot repeat. Make it a chapter, and come back to it with `goto`."
        context.fault("type", span, f"The scene `{name}` plays itself, by way of this line.", fix)
    elif story.copied > MOST_COPIED:
        message = f"A story's scenes may come to {MOST_COPIED:,} lines, counted at each use."
        if was_within:
            context.fault("limit", span, message, "Make the longest of them a chapter.")
    elif context.depth + _depth(scene) > DEEPEST:
        message = f"Blocks may be nested {DEEPEST} deep at most, counting those of scenes."
        context.fault("limit", span, message, "Make the scene a chapter.")
    else:
        return scene
    return None


def _depth(line: syntax.Line) -> int:
    return 1 + max(map(_depth, line.body), default=0)


def _arguments(context: Context, call: Call, scene: syntax.Scene) -> list[syntax.Expression] | None:
    line, names = call.line, [hole.name.text for hole in scene.holes or ()]
    match line.terms[2:]:
        case () if not (names or line.more):
            return []
        case (syntax.Name(text="with"), _, *_) if len(names) == 1 + len(line.more or ()):
            return [matching.as_node(line.terms[3:]), *(line.more or ())]
    wanted = f"takes {', '.join(f'`{name}`' for name in names)}" if names else "takes no values"
    values = f" with {', '.join(name.upper() for name in names)}" if names else ""
    fix = f"Write `{call.verb} {call.name.text}{values}`."
    fix += " A value of several words needs brackets." * (len(names) > 1)
    context.fault("type", Span(*line.span), f"The scene `{call.name.text}` {wanted}.", fix)
    return None


@contextmanager
def _inside(
    context: Context, scene: syntax.Scene, owner: str, given: dict[str, Typed]
) -> Iterator[None]:
    c = context
    outer = c.owner, c.locals, c.given, c.scenes, c.stops, c.loops, c.option_names
    c.owner, c.given, c.scenes = owner, given, (*c.scenes, scene.name.text)
    c.locals = {name: of for name, of in c.locals.items() if name in (g.YOU, g.THIS)}
    c.stops, c.loops, c.option_names = 0, 0, texts.duplicate_option_names(scene.body)
    yield
    c.owner, c.locals, c.given, c.scenes, c.stops, c.loops, c.option_names = outer


def _renamed(root: _Made, scene: str) -> _Made:
    """Keeps the scene's locals apart from those of the chapter that it is copied into."""

    def change(node: g.Node) -> g.Node | None:
        if not isinstance(node, g.Local | g.Each | g.ForEach | g.Option | g.Pick):
            return None
        if node.name in ("", g.YOU, g.THIS):
            return None
        inner = {name: rebuilt(getattr(node, name), change) for name in node.__struct_fields__}
        return replace(node, **inner | {"name": f"{node.name}~{scene}"})

    return rebuilt(root, change)
