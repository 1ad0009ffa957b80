"""Makes a game tell what happens in it, by lines that change nothing and that an observer hears.

A mark is (what, file, line), or (what, name, 0) for a flag or a mission.
"""

from msgspec.structs import replace

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.observer import Observer
from questdeck_runtime.vm.things import Thing


def at(what, origin):
    return what, origin[0], origin[1]


def _mark(what, origin):
    return g.Expect(origin, g.Constant(True), what)


def _mark_unless(condition, what, origin):
    return g.If(origin, (g.Branch(origin, g.Unary("not", condition), (_mark(what, origin),)),))


def is_written_branch(node):
    return isinstance(node, g.Branch) and not node.is_implied


def marked(graph):
    """The same game, with a mark in each block, and each claim tested where it applies."""
    layers = graph.content
    fields = [node for node in walk(layers) if isinstance(node, g.Field) and node.role == "state"]
    return replace(graph, layers=_Marker(fields).rebuilt(layers))


def _among(body, claims):
    """A statement that keeps count has the line of what it counts, and must stay before that."""
    lines = list(body)
    for claim in claims:
        later = (n for n, line in enumerate(lines) if line.origin[1] > claim.origin[1])
        places = (n for n in later if "/#" not in getattr(getattr(lines[n], "target", 0), "id", ""))
        lines.insert(next(places, len(lines)), claim)
    return lines


class _Marker:
    def __init__(self, fields):
        self.fields = {field.id: field for field in fields}

    def rebuilt(self, node, claims=()):
        if type(node) is tuple:
            return tuple(self.rebuilt(each, claims) for each in node)
        if not isinstance(node, g.Node) or isinstance(node, g.Expression | g.Field):
            return node
        if isinstance(node, g.Story):
            own = tuple(each for each in node.claims if isinstance(each, g.Claim))
            chapters, behaviour = self.rebuilt(node.chapters, own), self.rebuilt(node.behaviour)
            return replace(node, chapters=chapters, behaviour=behaviour)
        if isinstance(node, g.As):
            claims = tuple(c for c in claims if c.within or g.Local(g.YOU) not in walk(c.condition))
        names = [name for name in node.__struct_fields__ if name not in ("origin", "body")]
        node = replace(node, **{name: self.rebuilt(getattr(node, name), claims) for name in names})
        return replace(node, body=self.block(node, claims)) if hasattr(node, "body") else node

    def block(self, owner, claims):
        def tests(claims):
            return [_mark_unless(each.condition, "false-claim", each.origin) for each in claims]

        throughout = tests(each for each in claims if not each.within)
        here = [each for each in claims if each.within == owner.origin[1]]
        lines = [_mark("branch", owner.origin)] if is_written_branch(owner) else []
        lines += throughout
        for line in _among(owner.body, here):
            if isinstance(line, g.Claim):
                lines += tests([line])
            else:
                lines += [*self.statement(self.rebuilt(line, claims)), *throughout]
        return tuple(lines)

    def statement(self, node):
        """`passed` says that a fork's conditions were worked out, and none of its blocks ran."""
        passed = g.Branch(node.origin, None, (_mark("passed", node.origin),))
        match node:
            case g.If() if not any(map(is_written_branch, node.branches)):
                return [node]
            case g.If() if node.branches[-1].condition is not None:
                node = replace(node, branches=(*node.branches, passed))
                return [_mark("met", node.origin), node]
            case g.If():
                return [_mark("met", node.origin), node]
            case g.Check():
                node = replace(node, success=node.success or passed, failure=node.failure or passed)
                return [_mark("met", node.origin), node]
            case g.Choice():
                return [_mark("met", node.origin), node, _mark("passed", node.origin)]
            case g.End():
                return [_mark("ending", node.origin), node]
            case g.Do(action=g.Builtin(name="read")):
                return [_mark("read", node.origin), node]
            case g.Goto() if any(isinstance(each, g.Deferred) for each in walk(node)):
                return [_mark("waits", node.origin), node]
            case g.Phase(name="turn"):
                return [_mark("turn", node.origin), node]
            case g.Leave():
                return [_mark(f"leave {node.name}", node.origin), node]
            case g.Assign(target=g.Variable(id=name) | g.Member(field=name)) if name in self.fields:
                return [node, *self.stored(node, self.fields[name])]
        return [node]

    def stored(self, node, field):
        if field.type.name == "flag":
            return [_mark_unless(g.Unary("not", node.target), f"set {field.id}", node.origin)]
        if (
            field.type.name == "thing"
        ):  # Every game sets `active-player`, so this sees settings too.
            return [_mark("holding", node.origin)]
        if field.type.name != "word":
            return []
        words = g.Items(tuple(g.Constant(word) for word in (*field.type.words, None)))
        return [_mark_unless(g.Builtin("contains", (node.target, words)), "misfit", node.origin)]


class Recorder(Observer):
    """Adds to `marks`, in the order of play."""

    def __init__(self):
        self.marks = []

    def expectation_reached(self, s, node):
        what, _, name = node.wording.partition(" ")
        if what == "leave":
            self._leaving(s, name)
        elif what == "waits":
            self.marks.append(at(what, s.chapter.origin))
        elif what == "holding":
            self._holding(s)
        elif what == "read":
            self.marks += [] if s.chapter else [("outside", "", 0)]
        else:
            self.marks.append((what, name, 0) if name else at(what, node.origin))

    def _leaving(self, s, phase):
        depths = [depth for name, depth, _ in s.phases if name == phase]
        for frame in s.frames[depths[-1] :] if depths and phase != "game" else ():
            if chapter := frame[0].routine.chapter if frame[0] else None:
                # One that waits in its `end`, while an epilogue is read, has had its say.
                ways_on = {n.origin for n in walk(chapter) if isinstance(n, g.Goto | g.End)}
                waits_at = s.machine.program.callers([None, frame, None])
                if frame is s.frames[-1] or ways_on.isdisjoint(waits_at):
                    self.marks.append(at("abandoned", chapter.origin))

    def chapter_opened(self, s, chapter, you):
        self.marks.append(at("chapter", chapter.origin))

    def trigger_fired(self, s, trigger, card, you):
        self.marks.append(at("trigger", trigger.origin))

    def cards_moving(self, s, things, zone):
        for thing in () if None in things else things:  # With nothing among them, it fails.
            is_used = zone.in_play or zone.owner or s.v[thing.at] not in (None, zone)
            self.marks.append(at("card" if is_used else "laid out", thing.origin))

    def cards_turning_up(self, s, things):
        self.marks += [at("card", thing.origin) for thing in things]

    def _holding(self, s):
        held = (s.v[slot] for slot in s.machine.world.card_slots)
        self.marks += [at("card", each.origin) for each in held if isinstance(each, Thing)]
