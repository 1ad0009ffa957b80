"""The findings that a game's plays call for, and those that they rule out."""

import re

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from random_games.marks import at, is_written_branch
from random_games.replay import FAILURES, is_endless_wait
from random_games.truth import RUNAWAY, own

ERRORS = ("dead-end", "no-option", "trap", "false-claim", *FAILURES)
# The mark that refutes each.
_REFUTED_BY = {
    "unreachable-chapter": "chapter",
    "dead-option": "option",
    "dead-branch": "branch",
    "dead-trigger": "trigger",
    "unused-card": "card",
}
NEVERS = (*_REFUTED_BY, "no-victory", "locked-key", "unset-flag")


def _branches(fork):
    blocks = fork.branches if isinstance(fork, g.If) else (fork.success, fork.failure)
    return list(filter(is_written_branch, blocks))


class Expected:
    """`required` has a code and the places where it may stand, for each fault to be found."""

    def __init__(self, truth):
        self.truth, self.marks, self.graph = truth, truth.marks, truth.graph
        self.nodes = list(walk(own(self.graph)))
        self.in_reach = set()  # the options and branches whose choice or fork is met
        tellers = tuple(node for node in self.nodes if isinstance(node, g.Story | g.Trigger))
        self.told = set(map(id, walk(tellers)))
        # Beside missions, the game without one may be only their common base.
        self.winnable = [layer.id for layer in self.graph.missions] or [None]
        self.live = truth.marks | truth.aside
        nevers = [*self._dead_code(), *self._dead_triggers(), *self._unused_cards()]
        nevers += self._no_victory()
        self.required = [*self._errors(), *([] if truth.numbers else nevers)]

    def _errors(self):
        for what, *place in self.marks:
            if what in ("dead-end", "no-option", "false-claim"):
                yield what, {tuple(place)}
            elif what in ("failure", "misfit"):
                yield "play-fails", {tuple(place)}
        loops = [loop for loop, is_due in self.truth.loops.items() if is_due]
        yield from (("trap", loop.places) for loop in loops if loop.asks)
        if RUNAWAY in self.marks or not all(loop.asks for loop in loops):
            yield "runaway", None

    def _dead_code(self):
        for node in self.nodes:
            if isinstance(node, g.Chapter) and at("chapter", node.origin) not in self.marks:
                yield "unreachable-chapter", {node.origin[:2]}
            if not isinstance(node, g.Choice | g.If | g.Check):
                continue
            is_choice = isinstance(node, g.Choice)
            what, parts = ("option", node.options) if is_choice else ("branch", _branches(node))
            if at("met", node.origin) in self.live:
                self.in_reach.update(part.origin[:2] for part in parts)
            dead = [part for part in parts if at(what, part.origin) not in self.live]
            # Where the conditions always fail, the failure is the fault.
            ways = [at("passed", node.origin), *(at(what, part.origin) for part in parts)]
            is_judged = at("met", node.origin) in self.marks and not self.marks.isdisjoint(ways)
            if is_judged and (id(node) in self.told or not isinstance(node, g.If)):
                yield from ((f"dead-{what}", {part.origin[:2]}) for part in dead)

    def _dead_triggers(self):
        """A moment that is asked about but never announced only marks cards."""
        asked = {node.moment for node in self.nodes if isinstance(node, g.Responds)}
        for owner in self.nodes:
            for trigger in owner.behaviour.triggers if hasattr(owner, "behaviour") else ():
                if at("trigger", trigger.origin) in self.live or trigger.moment in asked:
                    continue
                cards = [
                    card
                    for card in self.graph.cards
                    if card is owner or (isinstance(owner, g.Kind) and card.kind == owner.id)
                ]
                yield "dead-trigger", {each.origin[:2] for each in (trigger, *cards)}

    def _cards(self):
        pieces = {n.id for n in self.nodes if isinstance(n, g.Kind) and n.parent == "piece"}
        firsts = {card.id: card for card in reversed(self.graph.cards)}
        return [card for card in firsts.values() if card.kind not in pieces]

    def _unused_cards(self):
        """One that lies in a pile, or that a line names, may be looked at; so it is left open."""
        for card in (each for each in self._cards() if g.Named(each.id) not in self.nodes):
            if self.live.isdisjoint((at("card", card.origin), at("laid out", card.origin))):
                yield "unused-card", {card.origin[:2]}

    def _speaks_of(self, mission):
        """Whether its rules name winners, and whether they end the game."""
        nodes = list(walk(tuple(Edition(self.graph, mission).layers[1:])))
        wins = any(isinstance(n, g.Assign) and n.target == g.Variable("winners") for n in nodes)
        return wins, g.Call("end the game", ()) in nodes

    def _lacks_victory(self, mission):
        """A game that says nothing of winning or ending is not meant to have them."""
        wins, ends = self._speaks_of(mission)
        return (wins or ends) and ("victory" if wins else "finish", mission, 0) not in self.marks

    def _no_victory(self):
        """With nothing to win, a game in which every play gets stuck has that as its fault."""
        for mission in filter(self._lacks_victory, self.winnable):
            if self._speaks_of(mission)[0] or mission in self.truth.going_round:
                yield "no-victory", None

    def parts(self):
        """The marks of all that `--coverage` must give a verdict on."""
        kinds = {g.Chapter: "chapter", g.Option: "option", g.Branch: "branch", g.End: "ending"}
        kinds[g.Trigger] = "trigger"
        marks = {at("card", card.origin) for card in self._cards()}
        for node in (each for each in self.nodes if type(each) in kinds):
            mark = at(kinds[type(node)], node.origin)
            if isinstance(node, g.Branch) and not is_written_branch(node):
                continue
            if id(node) in self.told or mark in self.marks:
                marks.add(mark)
        return marks | {("victory", each, 0) for each in self.winnable if self._speaks_of(each)[0]}

    def missed(self, findings):
        stands_for = {
            "play-fails": FAILURES,
            "runaway": (*FAILURES, "trap"),
            "trap": ("trap", "setup-fails"),
            "dead-trigger": ("dead-trigger", "unused-card"),
        }
        return [
            (code, places and sorted(places))
            for code, places in self.required
            if not any(
                each.code in stands_for.get(code, (code,))
                and (places is None or each.span[:2] in places)
                for each in findings
            )
        ]

    def allows(self, error):
        code, place, marks = error.code, error.span[:2], self.marks | self.truth.optional
        if is_endless_wait(error):
            return ("stranded", *place) in marks
        if code == "trap":
            return any(place in loop.places for loop in self.truth.loops)
        if code not in FAILURES:
            return (code, *place) in marks
        if RUNAWAY in marks or not all(loop.asks for loop in self.truth.loops):
            return True  # Its witness says whether this is the line.
        asks_for_ever = code == "setup-fails" and any(self.truth.loops)
        return asks_for_ever or not marks.isdisjoint({("failure", *place), ("misfit", *place)})

    def is_possible(self, mark):
        return mark in self.marks or mark in self.truth.beyond

    def objection_to_never(self, finding, exact):
        code, mark = finding.code, refuting_mark(finding, self.graph)
        if self.is_possible(mark) or (code == "no-victory" and not self._lacks_victory(mark[1])):
            return "false"
        is_buried = code in ("dead-option", "dead-branch") and mark[1:] not in self.in_reach
        return "buried" if exact and is_buried and not self.truth.numbers else ""


def refuting_mark(finding, graph):
    """What a finding among `NEVERS` says that no play does."""
    if finding.code in _REFUTED_BY:
        return at(_REFUTED_BY[finding.code], finding.span)
    if finding.code == "no-victory":
        named = re.search(r"mission `(.+?)`", finding.message)
        return "victory", named and named[1], 0
    if flag := re.match(r"The (?:flag|only way to set) `(.+?)`", finding.message):
        fields = [n for n in walk(graph.content) if isinstance(n, g.Field) and n.name == flag[1]]
        here = [each for each in fields if each.origin[0] == finding.span.file]
        return "set", (here or fields)[0].id, 0
    name = re.match(r"The only way to get (.+?) \(", finding.message)[1]
    return next(at("card", card.origin) for card in graph.cards if name in (card.title, card.id))
