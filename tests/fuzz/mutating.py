"""Ways to damage a file: by its bytes, by its lines and words, or by its tree."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

NUMBERS = (0, 1, -1, 2, 3, 7, 100, 255, 1001, 10**6, 2**31, 2**63, -(2**63) - 1, 10**30)
ODDITIES = (
    *"\"'\\{}[]()<>|:;,.#*&!%$@`~^=+-_/? \t\r\n\0\x0b\x0c\x1b\x1c\x7f\x85\xa0\xad",
    *"“”’„…−²½٣１ßİıǅﬁ\u0301\u0345\u200b\u200d\u202e\u2028\u3000\ufeff\uffff😀",
    *("{{", "}}", "\r\n", "\\n", "\\u0000", "\\ud800", "{0}", "%s", "..", "__", "\n\n", "1e999"),
)
_WORD = re.compile(r"[\w-]+|\s+|.", re.DOTALL)
_BLANKS = (None, True, False, "", "?", [], {}, [[]], [None], 0.5)


def of_bytes(rng: Random, data: bytes) -> bytes:
    at = rng.randint(0, len(data))
    match rng.randrange(5):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + rng.randint(1, 40) :]
        case 2:
            encoding = rng.choice(("utf-16", "utf-16-be", "utf-32", "utf-8-sig", "cp1252"))
            return data.decode(errors="replace").encode(encoding, "replace")
    return data[:at] + rng.randbytes(1) + data[at + 1 :]


def of_text(rng: Random, data: bytes, donors: Sequence[bytes]) -> bytes:
    """One to three edits, which borrow lines and words from the file itself and from `donors`."""
    if rng.random() < 0.05:
        return of_bytes(rng, data)
    lines = data.decode(errors="replace").split("\n")
    for _ in range(rng.choice((1, 1, 1, 1, 1, 2, 3))):
        donor = rng.choice(donors).decode(errors="replace").split("\n")
        edit = _edit_lines if rng.random() < 0.45 else _edit_words
        edit(rng, lines, donor if rng.random() < 0.3 else list(lines))
        lines = lines or [""]
    return "\n".join(lines).encode()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _block(lines: list[str], start: int) -> slice:
    """A line, and those that are indented under it."""
    later = (index for index in range(start + 1, len(lines)) if lines[index])
    ends = (index for index in later if _indent(lines[index]) <= _indent(lines[start]))
    return slice(start, next(ends, len(lines)))


def _edit_lines(rng: Random, lines: list[str], donor: list[str]) -> None:
    at = rng.randrange(len(lines))
    here, margin = _block(lines, at), " " * _indent(lines[at])
    # A line from as deep a place is likelier to make sense here, and so to get past the parser.
    alike = [i for i, line in enumerate(donor) if line and _indent(line) >= len(margin) > 0]
    start = rng.choice(alike) if alike and rng.random() < 0.8 else rng.randrange(len(donor))
    borrowed = donor[_block(donor, start)]
    fitted = [margin + line[_indent(borrowed[0]) :] for line in borrowed]
    match rng.randrange(8):
        case 0:
            del lines[here]
        case 1:
            lines[here] *= 2
        case 2:
            lines[here] = [rng.choice(("  " + line, line[2:])) for line in lines[here]]
        case 3:
            lines[here] = fitted
        case 4:
            lines[here] = [fitted[0], *("  " + line for line in lines[here])]
        case _:
            lines[at:at] = fitted


def _edit_words(rng: Random, lines: list[str], donor: list[str]) -> None:
    index = rng.choice([index for index, line in enumerate(lines) if line] or [0])
    words = _WORD.findall(lines[index]) or [""]
    others = _WORD.findall(rng.choice(donor).strip()) or [""]
    at, start = rng.randrange(len(words)), rng.randrange(len(others))
    match rng.randrange(10):
        case 0:
            del words[at : at + rng.randint(1, 3)]
        case 1 | 2:
            words.insert(at, rng.choice(ODDITIES))
        case 3:
            digits = [place for place, word in enumerate(words) if word.isdigit()]
            words[rng.choice(digits or [at])] = str(rng.choice(NUMBERS))
        case 4:
            run = words[at : at + rng.randint(1, 4)]
            words[at:at] = run * (rng.choice((1, 2, 30, 300, 5000)) if len(words) < 200 else 1)
        case 5:
            words[at:] = others[start:]
        case 6:
            words[at:at] = others[start : start + rng.randint(1, 5)]
        case 7 | 8:  # Go on as another line does after the same word.
            spot = rng.choice([place for place, word in enumerate(words) if word.strip()] or [at])
            tails = [line.partition(f" {words[spot]} ")[2] for line in donor]
            words[spot + 1 :] = [" " + rng.choice([tail for tail in tails if tail] or ["1"])]
        case _:
            names = [place for place, word in enumerate(words) if word[:1].isalnum()]
            words[rng.choice(names or [at])] = rng.choice([w for w in others if w.strip()] or [""])
    lines[index] = "".join(words)


def of_json(rng: Random, data: bytes, spared: str = "") -> bytes:
    """Mostly swaps a value for another from under the same key, so that the shape still fits."""
    try:
        root = [json.loads(data)]
    except (ValueError, RecursionError):
        return of_bytes(rng, data)
    if rng.random() < 0.03:
        return of_bytes(rng, data)
    for _ in range(rng.choice((1, 1, 2))):
        places = list(_places(root, "", spared))
        # A role is drawn first, or else the commonest fields would take nearly every edit.
        role = rng.choice(list(dict.fromkeys(role for _, _, role in places)))
        holder, key, _ = rng.choice([place for place in places if place[2] == role])
        old, name = holder[key], role.partition(".")[2]
        same_key = [h[k] for h, k, other in places if other.partition(".")[2] == name]
        same_type = [h[k] for h, k, _ in places if type(h[k]) is type(old)]
        match rng.randrange(10):
            case 0 | 1 if holder is not root:
                del holder[key]
            case 2 if isinstance(holder, list):
                holder.insert(key, copy.deepcopy(old))
            case 3:
                holder[key] = copy.deepcopy(rng.choice(_BLANKS))
            case 4 | 5 if type(old) is int:
                holder[key] = rng.choice(NUMBERS)
            case 4 if isinstance(old, str):
                holder[key] = old + rng.choice(ODDITIES)
            case 4 | 5 if isinstance(old, dict) and rng.random() < 0.7:
                kin = [each for each in same_type if each.get("node") == old.get("node")]
                holder[key] = copy.deepcopy(rng.choice(kin) | old)
            case 6:
                holder[key] = copy.deepcopy(rng.choice(same_type))
            case _:
                holder[key] = copy.deepcopy(rng.choice(same_key))
    return json.dumps(root[0]).encode()


def _places(holder: Any, role: str, spared: str) -> Iterator[tuple[Any, Any, str]]:
    """Each value's holder, key and role. A role is like `Card.title`."""
    is_list = isinstance(holder, list)
    for key, value in enumerate(holder) if is_list else holder.items():
        own = f"{role}[]" if is_list else f"{holder.get('node')}.{key}"
        if key != spared:
            yield holder, key, own
            if isinstance(value, list | dict) and key != "origin":
                yield from _places(value, own, spared)
