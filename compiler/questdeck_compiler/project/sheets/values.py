"""The type that a column's cells have in common, and how a cell is written as that type."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from questdeck_compiler import types
from questdeck_compiler.project.sheets.markup import escaped, with_braces
from questdeck_compiler.project.sheets.tables import Cell
from questdeck_dsl.grammar import RESERVED
from questdeck_dsl.tokens import MOST_DIGITS
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import slug

_MOST_WORDS = 12
_NUMBERS_PER_SLIP = 3
_TRUTHS = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
# Accepted in a column declared as yes or no, but too ambiguous to infer that type from.
_TICKS = {"y": "yes", "x": "yes", "1": "yes", "✓": "yes", "n": "no", "0": "no", "-": "no"}
_MARK = re.compile(r"[A-Z]|x|[^\w\s]{1,3}|(?i:n/a)|[0-9]+[+*X]|[X*][-+][0-9]+|[0-9]+\+[X*]")
_NUMBER = re.compile(
    r"(?P<sign>[-+−]?)(?P<whole>[0-9]+|[1-9][0-9]{0,2}(?P<group>[,.'’ \xa0\u202f])[0-9]{3}"
    r"(?:(?P=group)[0-9]{3})*)(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?"
)
# `1,000` and `1.000` mean a thousand or one, depending on the country.
_AMBIGUOUS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")


def is_ambiguous(cell: Cell) -> bool:
    return not cell.is_number and bool(_AMBIGUOUS.fullmatch(cell.text))


def decimal_sign(cells: Iterable[Cell], otherwise: str) -> str:
    """The decimal sign of the sheet's unambiguous fractions, if they all use the same one."""
    typed = (cell for cell in cells if not cell.is_number and not is_ambiguous(cell))
    matches = (_NUMBER.fullmatch(cell.text) for cell in typed)
    signs = {
        found[0][found.start("fraction") - 1] for found in matches if found and found["fraction"]
    }
    return signs.pop() if len(signs) == 1 else otherwise


def number(cell: Cell, decimal: str) -> str | None:
    """In plain digits, with a point only before a fraction. `decimal` settles `1,000`."""
    text = cell.text.replace(",", "") if cell.is_number else cell.text
    if is_ambiguous(cell):  # A fourth decimal stops it from reading as thousands.
        text = f"{text}0" if (cell.decimal or decimal) in text else re.sub("[.,]", "", text)
    elif cell.is_number and "." in text:
        text += "0000"
    if not (found := _NUMBER.fullmatch(text)):
        return None
    whole = re.sub(r"\D", "", found["whole"]).lstrip("0") or "0"
    digits = f"{whole}.{found['fraction'] or ''}".rstrip("0").rstrip(".")
    sign = "-" if found["sign"] in ("-", "−") and digits != "0" else ""
    return sign + digits if len(whole) <= MOST_DIGITS else None


def plain_number(cell: Cell, decimal: str) -> str | None:
    """Like `number`, but None for `007` and `+1`, whose spelling would be lost."""
    return None if cell.is_quoted or re.match(r"0[0-9]|\+", cell.text) else number(cell, decimal)


def is_name(text: str) -> bool:
    return bool(text) and slug(text.replace("_", "x")) == text.replace("_", "x").lower()


def is_word(text: str) -> bool:
    return is_name(text) and text not in RESERVED and not re.match(r"[0-9]|d[0-9]", text)


def infer(cells: Sequence[tuple[Cell, str]], with_words: bool) -> g.Type:
    """Each cell comes with the decimal sign of its table."""
    if any(cell.items for cell, _ in cells):
        items = [(item, decimal) for cell, decimal in cells for item in cell.items or (cell,)]
        item = infer(items, with_words=False)
        return types.list_of(types.TEXT if item.words else item)
    numbers = [plain_number(*each) for each in cells]
    others = sorted({cell.text for (cell, _), n in zip(cells, numbers, strict=True) if n is None})
    if any(numbers) and all(map(_MARK.fullmatch, others)):
        whole = not any("." in each for each in numbers if each)
        return g.Type("number", words=tuple(others)) if whole else FRACTIONS
    if any(numbers):
        return types.TEXT
    folded = {text.lower() for text in others}
    is_bare = not any(cell.is_quoted for cell, _ in cells)
    if is_bare and folded <= _TRUTHS.keys() and folded != {"no"}:
        return types.FLAG
    repeats = 1 < len(folded) == len(others) <= min(_MOST_WORDS, len(cells) // 3)
    if with_words and repeats and all(map(is_word, others)):
        return g.Type("word", words=tuple(dict.fromkeys(cell.text for cell, _ in cells)))
    return types.TEXT


def odd_one_out(cells: Sequence[tuple[Cell, str]]) -> Cell | None:
    """The first cell that is no number, in a column that is nearly all numbers."""
    odd = [
        cell for cell, decimal in cells if not (number(cell, decimal) or _MARK.fullmatch(cell.text))
    ]
    return odd[0] if odd and _NUMBERS_PER_SLIP * len(odd) < len(cells) else None


# The language's numbers are whole, so these are declared as text.
FRACTIONS = g.Type("text", kind="fractions")


def type_text(of: g.Type) -> str:
    if of.item is not None:
        return f"list of {type_text(of.item)}"
    words = ", ".join(word if is_word(word) else quoted(word) for word in of.words)
    if of.name == "number" and words:
        return f"number or {words}"
    return {"flag": "yes or no", "word": f"one of {words}", "thing": of.kind}.get(of.name, of.name)


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ") + '"'


def _items(cell: Cell, of: g.Type) -> list[Cell]:
    parts = (part.strip() for part in re.split("\n" if of.name == "text" else "[\n;,]", cell.text))
    items = cell.items or [Cell(part, cell.span) for part in parts if part]
    return [replace(item, text=item.text.replace("\n", " ")) for item in items]


def formatted(cell: Cell, want: g.Type, tags: bool) -> str | None:
    """The cell as `.quest` text, if it is a text with markup."""
    if (want.item or want).name != "text":
        return None
    items = _items(cell, want.item) if want.item else [cell]
    read = [None if each.is_nested else with_braces(each.text, tags=tags) for each in items]
    if not any(read):
        return None
    lines = (own or [escaped(item.text)] for item, own in zip(items, read, strict=True))
    return "formatted " + ", ".join(quoted(line) for each in lines for line in each)


def written(cell: Cell, want: g.Type, decimal: str, cards: Mapping[str, str]) -> str:
    """The cell as `.quest` text. `cards` maps titles and ids to ids.

    A value of the wrong type is quoted, so that the compiler reports it.
    """
    text = cell.text
    if want.item is not None:
        items = _items(cell, want.item)
        return ", ".join(written(item, want.item, decimal, cards) for item in items)
    if want == FRACTIONS:
        return quoted(number(cell, decimal) or text)
    if want.name == "text":
        return (
            f"lines {', '.join(map(quoted, text.split(chr(10))))}" if "\n" in text else quoted(text)
        )
    if want.name == "number" and (digits := number(cell, decimal)) and "." not in digits:
        return digits
    if want.name == "number" and cell.amount and text not in want.words:
        return cell.amount
    if want.name == "flag":
        return (_TRUTHS | _TICKS).get(text.lower()) or quoted(text)
    if want.name == "thing":
        return cards.get(text) or cards.get(slug(text)) or slug(text) or quoted(text)
    if want.name == "any":
        digits = plain_number(cell, decimal)
        return digits if digits and "." not in digits else quoted(text)
    alike = (word for word in want.words if (slug(word) or word) == (slug(text) or text))
    word = text if text in want.words else next(alike, text)
    return word if is_word(word) or (want.name == "word" and word in want.words) else quoted(word)
