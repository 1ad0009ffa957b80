"""Serialises Lark's parser for `quest.lark` as `parser.json`: `python dsl/generate.py`.

Building the parser takes Lark longer than a small story takes to check, so it is built here.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

PACKAGE = Path(__file__).with_name("questdeck_dsl")
STARTS = ["declaration", "kind_member", "story_member", "statement"]
STARTS += ["border", "change", "weight", "expression"]
_SHIFT = 0  # in a serialised action; the other is to reduce


def build_parser() -> Lark:
    grammar = (PACKAGE / "quest.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", start=STARTS, propagate_positions=True)


def serialise(parser: Lark) -> str:
    """What `Lark.save` would pickle, as JSON that is the same on every run."""
    data, memo = parser.memo_serialize([TerminalDef, Rule])
    data["parser"]["parser"] = _renumbered(data["parser"]["parser"])
    text = json.dumps({"data": data, "memo": memo}, separators=(",", ":"), sort_keys=True)
    return re.sub(r"(?<=[]}]}),", ",\n", text) + "\n"  # a state or rule to a line, for diffs


def _renumbered(table: dict[str, Any]) -> dict[str, Any]:
    """Lark's numbering follows Python's hash seed. Sort the symbols, and number states as met."""
    symbols = sorted(table["tokens"].values())
    order = [table["start_states"][start] for start in STARTS]
    states = {}
    for number, state in enumerate(order):  # `order` grows during the loop
        actions = {table["tokens"][key]: action for key, action in table["states"][state].items()}
        row = states[number] = {}
        for symbol, (action, target) in sorted(actions.items()):
            if action == _SHIFT:
                if target not in order:
                    order.append(target)
                target = order.index(target)
            row[symbols.index(symbol)] = action, target
    return {
        "tokens": dict(enumerate(symbols)),
        "states": states,
        "start_states": {start: order.index(table["start_states"][start]) for start in STARTS},
        "end_states": {start: order.index(table["end_states"][start]) for start in STARTS},
    }


if __name__ == "__main__":
    (PACKAGE / "parser.json").write_text(serialise(build_parser()), "utf-8", newline="\n")
