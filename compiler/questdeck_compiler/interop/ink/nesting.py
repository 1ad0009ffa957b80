"""Puts each piece that has one way in where that way is. The rest will be chapters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.draft import Draft
from questdeck_compiler.interop.ink.values import Out

_DEEPEST = 12  # A block below this starts a chapter, so that scenes have room to nest too.


def nest(draft: Draft) -> None:
    _Nester(draft.pieces).run()


class _Nester:
    def __init__(self, pieces: dict[str, s.Piece]) -> None:
        self._pieces = pieces
        self._ways = Counter(key for x in pieces.values() for key in s.pieces_named(x.body))
        self._done: set[str] = set()

    def run(self) -> None:
        for key in sorted(self._pieces, key=self._can_move):
            if key in self._pieces:
                self._done.add(key)
                self._tidy(self._pieces[key].body, 0, frozenset())
        self._skip_bare_parts()

    def _skip_bare_parts(self) -> None:
        """A part that only jumps on, or ends the story, is not worth a chapter."""
        bare: dict[str, s.Step] = {}
        for key, piece in self._pieces.items():
            steps = [x for x in piece.body if not s.is_mark(x)]
            is_bare = len(steps) == 1 and isinstance(steps[0], s.Goto | s.End | s.Return)
            if is_bare and piece.sort == "part" and not piece.name:
                bare[key] = steps[0]
        bare = {key: x for key, x in bare.items() if getattr(x, "piece", "") not in bare}
        for piece in self._pieces.values():
            for block in s.every_block(piece.body):
                last = block[-1] if block else None
                if isinstance(last, s.Goto) and not last.leaves_tunnel and last.piece in bare:
                    block[-1] = replace(bare[last.piece])
        named = {key for piece in self._pieces.values() for key in s.pieces_named(piece.body)}
        for key in bare.keys() - named:
            del self._pieces[key]

    def _can_move(self, key: str) -> bool:
        return self._pieces[key].sort == "part" and self._ways[key] == 1 and key not in self._done

    def _tidy(self, block: Out, depth: int, gathers: frozenset[str]) -> None:
        """`gathers` belong below the choices that are around this block."""
        for step in block:  # grows as it goes, at its end
            gather = _gather_of(step)
            for inner in s.blocks_under(step):
                self._tidy(inner, depth + 1, gathers | {gather})
            if step is not block[-1]:
                continue
            if gather in self._pieces:
                self._gather(block, gather)
            elif isinstance(step, s.Goto) and self._can_move(step.piece):
                is_in_place = step.piece not in gathers and not step.leaves_tunnel
                if is_in_place and depth < _DEEPEST:
                    block[-1:] = (s.Gap(step.at, "mark"), *self._pieces.pop(step.piece).body)

    def _gather(self, block: Out, gather: str) -> None:
        """One jump below a choice stands in for one at the end of each of its options."""
        ends = list(_ends(block, gather))
        if ends and (len(ends) > 1 or self._ways[gather] == 1):
            block.append(ends[0][-1])
            for each in ends:
                each.pop()
            self._ways[gather] -= len(ends) - 1


def _gather_of(step: s.Step) -> str:
    options = step.options if isinstance(step, s.Choice) else ()
    return next((x.gather for x in reversed(options) if isinstance(x, s.Option) and x.gather), "")


def _ends(block: Out, piece: str) -> Iterator[Out]:
    """The blocks whose last jump, to that piece, can be moved to below this block."""
    for inner in s.blocks_under(block[-1]) if block else ():
        if inner and isinstance(last := inner[-1], s.Goto) and last.piece == piece:
            yield from () if last.leaves_tunnel else (inner,)
        else:
            yield from _ends(inner, piece)
