"""Python for a list that is worked out item by item.

Each is a function with a loop. Before Python 3.12 a comprehension is a call too, and it slows every
variable that it reads.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.codegen.shortcuts import is_zone
from questdeck_runtime.vm.codegen.writer import Writer

Expression = Callable[[Writer, g.Expression], str]

_VARIABLE = re.compile(r"\b(?:[xy]\d+|f)\b")
_BOUND = re.compile(r"\b(y\d+) :=")


def each(w: Writer, node: g.Each, expression: Expression, *, summed: bool = False) -> str:
    """The list, or its sum."""
    _leave_joins_unchecked(w, node.source)
    source, item, name = expression(w, node.source), w.scratch(), w.block()
    with w.aliased(node.name, item):
        test = f"if {expression(w, node.condition)}: " if node.condition else ""
        value = expression(w, node.value)
    outer = {*_VARIABLE.findall(test + value)} - {item, *_BOUND.findall(test + value)}
    passed = "".join(f", {variable}" for variable in sorted(outer))
    nothing = "0" if summed else "()"
    with w.aside():
        w.begin(name, f"s, v, items{passed}")
        w.spend("len(items)")
        w.line(f"found = {'0' if summed else '[]'}")
        with w.indented(f"for {item} in items:"):
            w.line(f"{test}found += {value}" if summed else f"{test}found.append({value})")
        w.line(f"return {'found' if summed else 'tuple(found)'}")
    call = f"{name}(s, v, {source}{passed})"
    # A zone is often empty, and is quick to look at twice.
    return f"({call} if {source} else {nothing})" if is_zone(source) else call


def _leave_joins_unchecked(w: Writer, items: g.Expression) -> None:
    """The list is charged for by the item, so joining its parts need not be."""
    if isinstance(items, g.Builtin) and items.name == "joined":
        w.checked_later.add(id(items))
        for part in items.arguments:
            _leave_joins_unchecked(w, part)
