"""A tunnel becomes a scene if it can. One that loops is chapters, with a word for the way back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from questdeck_compiler.analysis.components import components
from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.draft import TOP, Draft
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.values import Out

NOWHERE = "(nowhere)"
# Each use of a scene is a copy, so one that is larger or deeper than this stays in chapters.
_LARGEST, _DEEPEST = 1000, 16


def settle_tunnels(draft: Draft) -> None:
    _Tunnels(draft).run()


def in_order(pieces: dict[str, s.Piece], leads: Callable[[str], list[str]]) -> list[list[str]]:
    """Groups of pieces that lead to one another, each after all that it leads to."""
    keys = list(pieces)
    numbers = {key: number for number, key in enumerate(keys)}
    groups = components(range(len(keys)), lambda n: [numbers[key] for key in leads(keys[n])])
    return [[keys[number] for number in group] for group in groups]


def onward_targets(pieces: dict[str, s.Piece]) -> dict[str, list[str]]:
    """For each piece, the targets of the `->-> target` lines that it leads to."""
    steps = (step for piece in pieces.values() for step in s.every_step(piece.body))
    found: dict[str, list[str]] = {}
    for target in dict.fromkeys(
        x.piece for x in steps if _is_onward(x, None) and isinstance(x, s.Goto)
    ):
        for key in s.leading_to(pieces, partial(_is_onward, target=target), (s.Goto, s.Thread)):
            found.setdefault(key, []).append(target)
    return found


def _is_onward(step: s.Step, target: str | None) -> bool:
    return isinstance(step, s.Goto) and step.leaves_tunnel and target in (None, step.piece)


def returning_pieces(pieces: dict[str, s.Piece]) -> set[str]:
    """Those from which play can come to the `->->` of a tunnel that is already under way."""
    onward, found = onward_targets(pieces), set[str]()

    def returns(step: s.Step) -> bool:
        elsewhere = onward.get(step.piece, ()) if isinstance(step, s.Tunnel) else ()
        return isinstance(step, s.Return) or not found.isdisjoint(elsewhere)

    while more := s.leading_to(pieces, returns, (s.Goto, s.Thread)) - found:
        found |= more
    return found


class _Tunnels:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._pieces = draft, draft.pieces
        self._onward = onward_targets(draft.pieces)
        self._returning = returning_pieces(draft.pieces)
        self._scenes: set[str] = set()
        self._groups: dict[str, str] = {}  # of each chapter in a tunnel, by that group's first

    def _steps(self, key: str) -> list[s.Step]:
        return list(s.every_step(self._pieces[key].body))

    def _inside(self, key: str) -> list[str]:
        """The pieces that are part of the same tunnel, if this one is part of any."""
        gotos = (each for each in self._steps(key) if isinstance(each, s.Goto))
        found = [each.piece for each in gotos if not each.leaves_tunnel]
        return [each for each in found + self._elsewhere(key) if each in self._returning]

    def _elsewhere(self, key: str) -> list[str]:
        """Where the tunnels that it enters may come out, other than here."""
        tunnels = (each for each in self._steps(key) if isinstance(each, s.Tunnel))
        return [target for each in tunnels for target in self._onward.get(each.piece, ())]

    def _region(self, roots: list[str]) -> list[str]:
        found = dict.fromkeys(roots)
        pending = list(found)
        for key in pending:  # grows as it goes
            pending += (
                more := [each for each in dict.fromkeys(self._inside(key)) if each not in found]
            )
            found |= dict.fromkeys(more)
        return pending

    def run(self) -> None:
        steps = [step for key in self._pieces for step in self._steps(key)]
        targets = [x.piece for x in steps if isinstance(x, s.Tunnel) and x.piece in self._returning]
        self._choose_scenes(set(self._region(targets)))
        self._group([each for each in dict.fromkeys(targets) if each not in self._scenes])
        self._sites: dict[str, list[str]] = {group: [] for group in self._groups.values()}
        self._exposed = self._exposed_groups()
        for key in list(self._pieces):
            self._split(key, self._pieces[key].body, None)
        for key, piece in list(self._pieces.items()):
            piece.sort = "scene" if key in self._scenes else piece.sort
            self._rewrite(key, piece.body)

    def _calls(self, key: str) -> list[str]:
        named = (x.piece for x in self._steps(key) if isinstance(x, s.Tunnel | s.Play | s.Offer))
        return [*self._inside(key), *named]

    def _choose_scenes(self, in_tunnels: set[str]) -> None:
        measures: dict[str, tuple[int, int]] = {}
        # A `goto` leaves every scene, so it cannot lead to one.
        in_tunnels -= {target for targets in self._onward.values() for target in targets}
        for key, *others in in_order(self._pieces, self._calls):
            calls, piece = self._calls(key), self._pieces[key]
            if others or not all(each in measures for each in calls):
                continue
            size = len(self._steps(key)) + sum(measures[each][0] for each in calls)
            depth = _depth(piece.body) + 2 + max((measures[each][1] for each in calls), default=0)
            if piece.sort in ("scene", "offer"):
                measures[key] = size, depth
            elif key in in_tunnels and key != TOP and size <= _LARGEST and depth <= _DEEPEST:
                measures[key] = size, depth
                self._scenes.add(key)

    def _group(self, targets: list[str]) -> None:
        """Tunnels that share a chapter share a way back."""
        for target in targets:
            region = [key for key in self._region([target]) if key not in self._scenes]
            met = {self._groups[key] for key in region if key in self._groups}
            region += [key for key, group in self._groups.items() if group in met]
            self._groups |= dict.fromkeys(region, target)
        calls: dict[str, list[s.Tunnel]] = {key: [] for key in self._pieces}
        for key, group in self._groups.items():
            tunnels = (each for each in self._steps(key) if isinstance(each, s.Tunnel))
            calls[group] += (each for each in tunnels if each.piece in self._groups)
        for ring in in_order(self._pieces, lambda x: [self._groups[c.piece] for c in calls[x]]):
            for call in calls[ring[0]]:
                if self._groups[call.piece] in ring:
                    message = "This tunnel may be entered again before it has returned."
                    raise Refusal(call.at, message, "Use a plain divert here.")

    def _exposed_groups(self) -> set[str]:
        """Those that a plain divert leads into. There `->->` may have nowhere to go."""
        outside = (key for key in self._pieces if key not in self._groups)
        entered = [TOP, *(each for key in outside for each in self._inside(key))]
        return {self._groups[key] for key in entered if key in self._groups}

    def _has_jump(self, block: Out) -> bool:
        steps = s.every_step(block)
        return any(isinstance(each, s.Tunnel) and each.piece not in self._scenes for each in steps)

    def _split(self, key: str, block: Out, after: str | None) -> None:
        """What follows a tunnel that is not a scene starts a chapter. `after` follows the block."""
        index = 0
        while index < len(block):
            step, index = block[index], index + 1
            blocks = [each for each in s.blocks_under(step) if self._has_jump(each)]
            if not self._has_jump([step]) or (blocks and all(map(s.leaves, blocks))):
                for inner in blocks:
                    self._split(key, inner, None)
                continue
            rest, onward = [x for x in block[index:] if not s.is_mark(x)], after
            if not s.leaves([step]):
                rest += [s.Goto(step.at, after)] if after and not s.leaves(rest) else []
                onward = self._continuation(key, step, rest)
                block[index:] = [s.Goto(step.at, onward)]
            for inner in s.blocks_under(step):
                self._split(key, inner, onward)
            if isinstance(step, s.Tunnel) and onward:
                block[index - 1 :] = self._call(step, onward)
            if onward is None or s.leaves([step]):
                return
            block, index = (rest if self._pieces[onward].body is rest else []), 0

    def _continuation(self, key: str, step: s.Step, rest: Out) -> str:
        if (
            len(rest) == 1
            and isinstance(only := rest[0], s.Goto)
            and only.piece not in self._scenes
        ):
            return only.piece
        at = next((each.at for each in rest if not isinstance(each, s.Gap)), step.at)
        made = self._draft.new_piece(at, self._pieces[key].flow, rest)
        if key in self._groups:
            self._groups[made] = self._groups[key]
        return made

    def _call(self, step: s.Tunnel, onward: str) -> Out:
        if (group := self._groups.get(step.piece)) is None:  # It never returns.
            return [s.Goto(step.at, step.piece)]
        self._sites[group] += [] if onward in self._sites[group] else [onward]
        return [
            s.Set(step.at, self._way_back(group).key, s.Address(onward)),
            s.Goto(step.at, step.piece),
        ]

    def _way_back(self, group: str) -> s.Var:
        piece = self._pieces[group]
        return self._draft.added(
            piece.at, f"after-{piece.name}", s.Address(NOWHERE), f"(after {group})"
        )

    def _rewrite(self, key: str, block: Out) -> None:
        made: Out = []
        for step in block:
            for inner in s.blocks_under(step):
                self._rewrite(key, inner)
            if isinstance(step, s.Tunnel):
                made.append(s.Play(step.at, step.piece))
            elif isinstance(step, s.Goto) and step.piece in self._scenes:
                made += s.Play(step.at, step.piece), *self._return(key, step)
            else:
                made += self._return(key, step) if isinstance(step, s.Return) else [step]
        block[:] = made

    def _return(self, key: str, step: s.Step) -> Out:
        at, group = step.at, self._groups.get(key)
        if key in self._scenes:
            return [s.Stop(at)]
        if group is None or not self._sites[group]:
            return [s.Stuck(at)]
        word, branches = self._way_back(group), []
        reset = [s.Set(at, word.key, s.Address(NOWHERE))] * (group in self._exposed)
        for site in self._sites[group]:
            test = s.Op("==", (word, s.Address(site)))
            branches.append(s.Branch(at, test, [*reset, s.Goto(at, site)], is_added=True))
        if reset:
            branches.append(s.Branch(at, None, [s.Stuck(at)], is_added=True))
        branches[-1].test = None
        return branches[0].body if len(branches) == 1 else [s.If(at, branches)]


def _depth(block: Out) -> int:
    stops = sum(isinstance(each, s.If) for each in block)  # The lines after a `stop` are deeper.
    inner = (_depth(each) for step in block for each in s.blocks_under(step))
    leaving = any(
        isinstance(each, s.Return | s.Goto) for x in block[:-1] for each in s.every_step([x])
    )
    return 1 + max(inner, default=0) + stops * leaving
