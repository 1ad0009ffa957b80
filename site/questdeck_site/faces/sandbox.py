"""A Jinja sandbox for designers' templates, with limits on steps and memory."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import wraps
from typing import Any

import jinja2
from jinja2 import StrictUndefined, nodes, pass_context
from jinja2.ext import Extension
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

MAX_STEPS = 100_000
MAX_CHARACTERS = 100_000_000  # in all the values worked out for one card; art is text here
MAX_WIDTH = 1_000  # that a text may be padded to, a list cut into, or a number rounded to
_MAX_BITS = 4_096

# The filters and methods whose result can be far larger than all that they are given.
_PADDING = frozenset(
    {"center", "ljust", "rjust", "zfill", "expandtabs", "indent", "batch", "slice", "round"}
)
_MULTIPLYING = frozenset({"join", "replace", "indent"})
_FORMATTING = frozenset({"format", "%"})
_UNNEEDED_FILTERS = ("random", "pprint", "tojson", "urlize", "wordwrap")
_UNNEEDED_METHODS = frozenset({"format_map", "to_bytes", "translate"})
_WIDE_FORMAT = re.compile(
    r"%(\([^)]{0,99}\))?[-+ #.\d]{0,20}(\*|\d{4})"
    r"|\{[^{}]{0,99}:[^{}]{0,9}(\{|\d{4})"
)
_MAKES_A_VALUE = (nodes.BinExpr, nodes.Concat, nodes.Filter, nodes.Call, nodes.List, nodes.Dict)


class Sandbox(SandboxedEnvironment):
    """Has no loader, so a template cannot read a file. Raises `OverflowError` at a limit."""

    intercepted_binops = frozenset({"*", "**", "%"})

    def __init__(self, extensions: Sequence[type[Extension]] = ()) -> None:
        # The optimiser would work out constants before anything could count them.
        super().__init__(
            autoescape=True, undefined=StrictUndefined, extensions=extensions, optimized=False
        )
        self.restart()
        del self.globals["lipsum"]
        for name in _UNNEEDED_FILTERS:
            del self.filters[name]
        for name in (_PADDING | _MULTIPLYING | _FORMATTING) & self.filters.keys():
            self.filters[name] = _with_size_check(name, self.filters[name])
        self.filters["count_steps"] = pass_context(lambda _, items: self._count_steps(items))
        self.filters["count_size"] = pass_context(lambda _, value: self._count_size(value))

    def restart(self) -> None:
        self._steps = self._characters = 0

    def compile_counted(self, source: str) -> jinja2.Template:
        """Compile the template so that it counts each turn of a loop and each value's size."""
        return self.from_string(_AddCounters().visit(self.parse(source)).set_environment(self))

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return attr not in _UNNEEDED_METHODS and super().is_safe_attribute(obj, attr, value)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._step()
        method = getattr(function, "__wrapped__", function)  # The library wraps `format`.
        if isinstance(owner := getattr(method, "__self__", None), str | bytes):
            args = _materialised(args)
            _check_size(method.__name__, (owner, *args, *kwargs.values()))
        else:
            self._count_size(args)  # A list's own methods can make it grow.
        return super().call(context, function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        for one, other in ((left, right), (right, left)):
            repeats = operator == "*" and isinstance(one, Sized) and isinstance(other, int)
            if repeats and len(one) * other > MAX_STEPS:
                raise OverflowError("it repeats something too often")
        if operator == "**" and abs(right) > 64:
            raise OverflowError("a power is too large")
        _check_size(operator, (left,))
        return super().call_binop(context, operator, left, right)

    def _count_steps(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._step()
            yield item

    def _step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise OverflowError(f"it takes more than {MAX_STEPS:,} steps")

    def _count_size(self, value: Any) -> Any:
        pending = [value]
        for part in pending:
            if isinstance(part, int) and part.bit_length() > _MAX_BITS:
                raise OverflowError("a number is too large")
            if isinstance(part, str | bytes):
                self._characters += len(part)
            elif isinstance(part, list | tuple | dict | range):
                self._characters += 100 * len(part)
                pending += part.items() if isinstance(part, dict) else part
            if self._characters > MAX_CHARACTERS:
                raise OverflowError("its texts and lists grow too long")
        return value


class _AddCounters(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _filtered("count_steps", node.iter)
        elif isinstance(node, nodes.Output):
            node.nodes = [_filtered("count_size", each) for each in node.nodes]
        elif isinstance(node, nodes.CallBlock) and isinstance(node.call, nodes.Filter):
            node.call = node.call.node  # Only a call may stand here.
        is_tuple = isinstance(node, nodes.Tuple) and node.ctx == "load"
        return (
            _filtered("count_size", node) if is_tuple or isinstance(node, _MAKES_A_VALUE) else node
        )


def _filtered(name: str, value: nodes.Node) -> nodes.Filter:
    return nodes.Filter(value, name, [], [], None, None, lineno=value.lineno)


def _materialised(values: Iterable[Any]) -> tuple[Any, ...]:
    """Turn iterators into lists, so that their lengths can be checked."""
    return tuple(list(each) if isinstance(each, Iterator) else each for each in values)


def _with_size_check(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        args = _materialised(args)
        _check_size(name, (*args, *kwargs.values()))
        return function(*args, **kwargs)

    return checked


def _check_size(name: str, given: Sequence[Any]) -> None:
    """Refuse a call whose result would fill the memory before its size could be counted."""
    widths = [abs(each) for each in given[1:] if isinstance(each, int)]
    if (name in _PADDING and max(widths, default=0) > MAX_WIDTH) or (
        name in _FORMATTING and isinstance(given[0], str) and _WIDE_FORMAT.search(given[0])
    ):
        raise OverflowError(f"`{name}` is given a number over {MAX_WIDTH:,}")
    lengths = sorted(len(each) for each in given if isinstance(each, Sized))
    if name in _MULTIPLYING and len(lengths) > 1 and lengths[-1] * lengths[-2] > MAX_CHARACTERS:
        raise OverflowError(f"`{name}` would make too long a text")
