"""Rewrites a story so that all which it remembers is in variables that a reader can write down."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.bookkeeping import declared, is_count, is_roll, sort_of
from questdeck_runtime.graph.terms import Speech
from questdeck_runtime.graph.walk import rebuilt, walk
from questdeck_site.books.scenes import SCENE
from questdeck_site.box.wording import Wording


def on_paper(story: g.Story, numbers: Mapping[str, str], speech: Speech) -> g.Story:
    """Counts of visits and choices become plain counters, or flags where that is enough.

    A scene becomes a phase that its `stop` leaves. `numbers` has those of the chapters, by label.
    """
    story = _with_one_count_each(rebuilt(story, _with_plain_scenes))
    nodes = list(walk((story.chapters, story.behaviour)))
    uses = Counter(node.id for node in nodes if isinstance(node, g.Variable))
    uses.subtract(key for node in nodes if (key := _counted(node) or _asked_ever(node)))
    _, own = Wording(speech), declared(story)
    taken = {speech.name(field.name) for field in own}
    fields: dict[str, g.Field] = {}  # by what they stand for
    new: dict[str, g.Field] = {}  # by the id that they replace
    options: dict[str, int] = {}
    for field in _added(story, nodes):
        sort, subject = sort_of(field.id), field.id.partition(":")[2]
        if sort == "held":
            # No two chapters are read at once, so they share a scene's values.
            key, name = subject.partition(":")[2], field.name
        else:
            is_flag = not uses[field.id]
            field = replace(field, low=0, high=None)
            if is_flag:
                field = replace(field, type=g.Type("flag"), initial=g.Constant(False), low=None)
            if sort in ("visits", "visited"):
                number = numbers[subject]
                name = _("been to {0}", number) if is_flag else _("visits to {0}", number)
            else:
                # An option's own words would give the story away.
                name = _("choice {0}", options.setdefault(subject, len(options) + 1))
            key = field.id
        if key not in fields:
            while speech.name(name) in taken:
                name += "’"
            taken.add(speech.name(name))
            fields[key] = replace(field, id=f"{story.id}/@{len(fields)}", name=name)
            if sort == "held":
                fields[key] = replace(fields[key], low=None, high=None, initial=None)
        new[field.id] = fields[key]

    chapters = {f"chapter:{each.id}": numbers[each.label] for each in story.chapters}

    def change(node: g.Node) -> g.Node | None:
        field = new.get(_counted(node) or _asked_ever(node))
        if field and field.type.name == "flag":
            flag = g.Variable(field.id)
            if isinstance(node, g.Assign):
                return g.Assign(node.origin, flag, "=", g.Constant(True))
            return g.Unary("not", flag) if _is_negative(node) else flag
        if isinstance(node, g.Named) and node.id in chapters:
            return g.Constant(speech.chapter(chapters[node.id]))
        if isinstance(node, g.Option) and node.once:
            return rebuilt(replace(node, once=False), change)
        if isinstance(node, g.Variable) and node.id in new:
            return g.Variable(new[node.id].id)
        return None

    return replace(rebuilt(story, change), variables=(*own, *fields.values()))


def _with_one_count_each(story: g.Story) -> g.Story:
    """Where an exact count is kept, it serves for the one that only conditions read."""
    known = {field.id for field in story.variables}

    def exact(node: g.Node) -> g.Variable | None:
        key = node.id if isinstance(node, g.Variable) else ""
        twin = key.replace("/#visited:", "/#visits:").replace("/#chosen:", "/#choices:")
        return g.Variable(twin) if twin != key and twin in known else None

    def change(node: g.Node) -> g.Node | None:
        is_twice = isinstance(node, g.Assign) and exact(node.target)
        return g.Phase(story.origin, "", ()) if is_twice else exact(node)

    return rebuilt(story, change)


def _added(story: g.Story, nodes: list[g.Node]) -> Iterator[g.Field]:
    """Those that the compiler added and a reader needs, in the order of their first use."""
    fields = {field.id: field for field in story.variables}
    for node in dict.fromkeys(each for each in nodes if isinstance(each, g.Variable)):
        if sort_of(node.id) not in (None, "showings") and not is_roll(node):
            yield fields[node.id]


def _counted(node: g.Node) -> str:
    """The count that a statement adds to."""
    match node:
        case g.Assign(target=g.Variable(key) as target) if is_count(target):
            return key
    return ""


def _asked_ever(node: g.Node) -> str:
    """The count of which a condition asks only whether it has begun."""
    match node:
        case g.Binary(">=" | "<", g.Variable(key) as count, g.Constant(1)) if is_count(count):
            return key
    return ""


def _is_negative(node: g.Node) -> bool:
    return isinstance(node, g.Binary) and node.operator == "<"


def _with_plain_scenes(node: g.Node) -> g.Node | None:
    match node:
        case g.If(origin, (g.Branch(form="scene" | "rest" as form, body=body),)):
            return g.Phase(origin, SCENE * (form == "scene"), rebuilt(body, _with_plain_scenes))
        case g.Assign(origin, g.Variable(key), _, g.Constant(stops)) if (
            sort_of(key) == "held" and key.endswith(":over") and key.count(":") == 2
        ):
            return g.Leave(origin, SCENE) if stops else g.Phase(origin, "", ())
    return None
