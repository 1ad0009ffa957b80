"""A number or a date as a spreadsheet shows it under its format code. openpyxl does not do this."""

from __future__ import annotations

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

Moment = datetime | date | time | timedelta

LONGEST_CODE = 255  # as in Excel
# Excel's own short date, with and without a time, which each reader sees in their country's order.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_TOKEN = re.compile(
    r'(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_FRACTION = re.compile(r"(?:(?P<whole>[#0?,]+) +)?[#0?]+/(?P<below>[1-9][0-9]{0,5}|[#0?]{1,6})")
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)
_DAY_ZERO = datetime(1899, 12, 30)
_SECONDS = {"h": 3600, "m": 60, "s": 1}


def number_as_shown(value: float, code: str) -> str:
    amount = Decimal(f"{value:.15g}")  # as many digits as a spreadsheet keeps
    tokens, is_signed = _section(_sections(code), amount)
    size = abs(amount).scaleb(2 * tokens.count("%"))
    # A literal's characters stand as quotes, so that a digit among them is not taken for a place.
    shape = "".join(token if len(token) == 1 else '"' for token in tokens)
    if found := _FRACTION.search(shape):
        tokens[found.start() : found.end()] = [f'"{_fraction(size, found)}"']
    elif any(token in _DIGITS for token in tokens):
        tokens, size = _digits(tokens, size)
    general = f"{abs(value):.15g}"
    text = "".join(general if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    return "-" * (is_signed and amount < 0 < size) + text.strip()


def moment_as_shown(value: Moment, code: str) -> str:
    from babel.dates import format_date

    tokens = _sections(_LOCAL_DATES.get(code, code))[0]
    if isinstance(value, timedelta):
        value = _DAY_ZERO + value
    elif not isinstance(value, datetime):
        day, hour = (_DAY_ZERO, value) if isinstance(value, time) else (value, time())
        value = datetime.combine(day, hour)
    places = tokens.count("0")
    value += timedelta(seconds=0.5 / 10**places)
    decimals = iter(f"{value.microsecond:06}")
    lower = [token.lower() for token in tokens]
    units = {i: t.strip("[")[0] for i, t in enumerate(lower) if re.fullmatch(r"\[?[ymdhs]+\]?", t)}
    order = ["", *units.values(), ""]
    around = {index: (order[at], order[at + 2]) for at, index in enumerate(units)}
    hours = (value.hour - 1) % 12 + 1 if {"am/pm", "a/p"} & {*lower} else value.hour

    def part(index: int, token: str) -> str:
        unit, width = units.get(index), len(token)
        if token in ("am/pm", "a/p"):
            return tokens[index].split("/")[value.hour >= 12]
        if unit is None:
            return next(decimals, "0") if token == "0" else _literal(tokens[index])
        if token[0] == "[" and unit in _SECONDS:
            return str(int((value - _DAY_ZERO).total_seconds() / _SECONDS[unit])).zfill(width - 2)
        is_minutes = unit == "m" and (around[index][0] == "h" or around[index][1] == "s")
        if unit in "hs" or (is_minutes and width <= 2):
            return str({"h": hours, "m": value.minute, "s": value.second}[unit]).zfill(width)
        named = {"y": "yyyy" if width > 2 else "yy", "m": "M" * min(width, 5)}
        pattern = named.get(unit) or ("d" * width if width <= 2 else "E" * min(width, 4))
        return format_date(value, pattern, locale="en")

    return "".join(part(index, token) for index, token in enumerate(lower)).strip()


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:LONGEST_CODE] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section(sections: list[list[str]], amount: Decimal) -> tuple[list[str], bool]:
    """The part of the code for this number, and whether a minus sign is still to be written."""
    tests = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(tests):
        for tokens, test in zip(sections, tests, strict=True):
            if not test or _COMPARISONS[test[1]](amount, Decimal(test[2])):
                return tokens, not (test and test[1] in ("<", "=") and Decimal(test[2]) <= 0)
        return ["General"], True
    index = 1 if amount < 0 else 2 if amount == 0 else 0
    is_own = 0 < index < len(sections) and "@" not in sections[index]
    return sections[index if is_own else 0], not is_own


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # a currency and a country, such as `[$€-407]`
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _fraction(size: Decimal, found: re.Match[str]) -> str:
    if found["below"][0] in _DIGITS:
        near = Fraction(size).limit_denominator(10 ** len(found["below"]) - 1)
        above, below = near.numerator, near.denominator
    else:
        below = int(found["below"])
        above = int(_ROUNDING.to_integral_value(size * below))
    if not found["whole"]:
        return f"{above}/{below}"
    whole, above = divmod(above, below)
    return f"{whole or ''} {above}/{below}".strip() if above else str(whole)


def _digits(tokens: list[str], size: Decimal) -> tuple[list[str], Decimal]:
    """The tokens with digits in their places, and the number as it was rounded."""
    end = next((i for i, t in enumerate(tokens) if t.lower() in ("e+", "e-")), len(tokens))
    point = tokens.index(".") if "." in tokens[:end] else end
    before, after, power = (
        [index for index in range(*limits) if tokens[index] in _DIGITS]
        for limits in ((point,), (point, end), (end, len(tokens)))
    )
    last = max(before + after, default=0)
    is_grouped = bool(before) and "," in tokens[before[0] : before[-1]]
    thousands = next(n for n, token in enumerate([*tokens[last + 1 :], ""]) if token != ",")
    size = size.scaleb(-3 * thousands)
    shown = ["" if t == "," and i <= last + thousands else t for i, t in enumerate(tokens)]
    if end < len(tokens):
        step = max(len(before), 1)
        exponent = size.adjusted() // step * step if size else 0
        size = size.scaleb(-exponent)
        sign = "-" if exponent < 0 else tokens[end][1].strip("-")
        shown[end] = f'"{tokens[end][0]}{sign}{abs(exponent):0{max(len(power), 1)}}"'
    size = _ROUNDING.quantize(size, Decimal(1).scaleb(-len(after)))
    whole, _, decimals = f"{size:f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[index] == "0" for index in before))
    decimals = decimals.rstrip("0").ljust(sum(tokens[index] == "0" for index in after), "0")
    if is_grouped:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    for index in before + after + power:
        shown[index] = ""
    for index in reversed(before[1:]):
        whole, shown[index] = whole[:-1], whole[-1:]
    for index, digit in zip(after, decimals, strict=False):
        shown[index] = digit
    if point < end and not decimals:
        shown[point] = ""
    first = before[0] if before else point
    shown[first] = whole + shown[first]
    return [each for each in shown if each], size
