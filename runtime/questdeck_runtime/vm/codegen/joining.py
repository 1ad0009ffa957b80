"""Copies a routine's small blocks to where they are jumped to, and closes its loops.

A jump between blocks costs two Python calls, and most rules pass through many without waiting.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from questdeck_runtime.vm.codegen.writer import INDENT, Line, Writer

# Lines copied into one function; more would cost more in compiling than they save in play.
_MOST_COPIED = 40
_JUMP = "return "


def joined(w: Writer) -> list[list[Line]]:
    """Blocks that are no longer jumped to are left out."""
    functions = {_name(function): function for function in w.functions}
    movable = {name: functions[name][1:] for name in w.jump_targets - w.kept_apart}
    pending = [name for name in functions if name not in movable or name in w.entered]
    done: dict[str, list[Line]] = {}
    while pending:
        name = pending.pop()
        if name not in done:
            header, *body = functions[name]
            done[name] = [header, *_Joiner(movable, w.loops).block(name, body, "", (), "")]
            pending += (target for code, _ in done[name] if (target := _target(code)) in movable)
    return list(done.values())


def _name(function: list[Line]) -> str:
    return function[0][0].removeprefix("def ").partition("(")[0]


def _target(code: str) -> str:
    return code.lstrip().removeprefix(_JUMP)


class _Joiner:
    def __init__(self, movable: dict[str, list[Line]], loops: Collection[str]) -> None:
        self._movable, self._loops = movable, loops
        self._room = _MOST_COPIED

    def block(
        self, name: str, body: list[Line], indent: str, above: tuple[str, ...], loop: str
    ) -> Iterator[Line]:
        """`above` has the blocks being copied, and `loop` the one that `continue` would rerun."""
        if name in self._loops:
            yield f"{indent}{INDENT}while True:", body[0][1]
            indent, loop = indent + INDENT, name
        above = (*above, name)
        native = 0  # the indentation of a Python loop that this line is in, if any
        for code, origin in body:
            target, depth = _target(code), len(code) - len(code.lstrip())
            if depth <= native or not native:
                native = depth if target.startswith(("for ", "while ")) else 0
            if native:
                yield indent + code, origin
            elif target == loop:
                yield f"{indent}{code[:depth]}continue", origin
            elif target in self._movable and target not in above and self._fits(target, above):
                inner = indent + code[len(INDENT) : depth]
                yield from self.block(target, self._movable[target], inner, above, loop)
            else:
                yield indent + code, origin

    def _fits(self, name: str, above: tuple[str, ...]) -> bool:
        size = len(self._movable[name]) - 1
        # Python allows only twenty loops, and a hundred indents, inside one another.
        if size > self._room or len(above) > 8:
            return False
        self._room -= size
        return True
