"""The search language. static/query.js implements it for browsers, and tests compare the two."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from questdeck_runtime.errors import QuestdeckError
from questdeck_site.catalogue import Catalogue, Entry
from questdeck_site.search_index import Field, Item, aliases_of, field_name, fold, index_fields

LONGEST = 2000  # characters: about what an address can hold
DEEPEST = 30  # brackets within brackets

# Python and the browser both take their messages from this table.
FAULTS = {
    "long": f"A search may have at most {LONGEST} characters.",
    "deep": f"Brackets may be at most {DEEPEST} deep.",
    "quote": 'A quotation mark is never closed. Add " after the last word.',
    "open": "A bracket is never closed. Add ) where the group ends.",
    "close": "This ) closes nothing. Remove it, or add ( where the group starts.",
    "after": "`{0}` needs something to search for after it.",
    "before": "`{0}` needs something to search for before it. To find the word, put it in quotes.",
    "no-field": "`{0}` needs a field just before it, with no space, as in `copies{0}2`.",
    "no-value": "`{0}` needs a value just after it, with no space.",
    "sign": "`{0}` is not a comparison. Use one of : = != < <= > >=",
    "field": "No card has a field called `{0}`.",
    "number": "`{0}` is compared with a whole number or a number field, and `{1}` is neither.",
    "order": "`{0}` is not a number, so `{1}` cannot compare it. Use `{0}:` instead.",
    "word": "`{0}` is never `{1}`.",
    "near": " Did you mean `{0}`?",
    "choices": " Choose from: {0}.",
}

_TOKEN = re.compile(
    r"""[()-]
    | (?: (?P<exact>!)(?!=) | (?P<field>[^\x00-\x20()"“”„:<>=!]*) (?P<sign>[:<>=]+|!=) )?
      (?: ["“”„] (?P<quoted>(?:\\"|[^"“”„])*(?=["“”„])|[^"“”„]*) (?P<closed>["“”„])?
        | (?P<bare>[^\x00-\x20()"“”„]*) )""",
    re.VERBOSE,
)
_WHOLE = re.compile(r"[-+]?[0-9]+")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIGNS = {":": operator.eq, "=": operator.eq, "!=": operator.ne, **_ORDERS}


class QueryError(QuestdeckError):
    """`problem` is what is wrong, and `part` is the piece of the query that it is wrong with."""

    def __init__(self, problem: str, part: str) -> None:
        super().__init__(f"The search cannot be read{part and f' at `{part}`'}: {problem}")
        self.problem = problem
        self.part = part


class _Token(NamedTuple):
    text: str
    mark: str  # a bracket, `not`, `and` or `or`; empty for a term
    field: str
    sign: str
    value: str


def select(catalogue: Catalogue, query: str) -> list[Entry]:
    """The cards that match, in the catalogue's order. An empty query matches them all."""
    rows = _Search(index_fields(catalogue), len(catalogue.entries), _tokens(query)).run()
    return [catalogue.entries[row] for row in sorted(rows)]


def _fault(code: str, part: str, *words: str, hint: str = "") -> QueryError:
    return QueryError(FAULTS[code].format(*words) + hint, part)


def _tokens(query: str) -> list[_Token]:
    if len(query) > LONGEST:
        raise _fault("long", "")
    tokens = []
    query = re.sub("[\xa0\u3000]", " ", query)
    for found in _TOKEN.finditer(query):
        if not (text := found[0]):
            continue
        if found["quoted"] is not None and not found["closed"]:
            raise _fault("quote", text)
        if text == "-" and query.startswith(" ", found.end()):
            raise _fault("no-value", text, text)  # A lone `-` may be a dash from a title.
        word = "not" if text == "-" else text.lower()
        mark = word if word in ("(", ")", "not", "and", "or") else ""
        field, sign = ("name", "=") if found["exact"] else (found["field"], found["sign"])
        value = (found["quoted"] or "").replace('\\"', '"') or found["bare"]
        tokens.append(_Token(text, mark, field or "", sign or "", value or ""))
    return tokens


def _hint(wanted: str, known: Iterable[str]) -> str:
    from rapidfuzz.distance import Levenshtein

    names = sorted(known)
    begun = [name for name in names if name.startswith(wanted)]
    near = min(names, key=lambda name: Levenshtein.distance(wanted, name), default="")
    if near and not begun and Levenshtein.distance(wanted, near) <= min(2, len(wanted) // 2):
        return FAULTS["near"].format(near)
    listed = begun or names
    more = ", …" if len(listed) > 40 else ""
    return FAULTS["choices"].format(", ".join(listed[:40]) + more) if listed else ""


def _complete_prefix(wanted: str, known: list[str]) -> str | None:
    """The known name that equals `wanted`, or the only one that starts with it."""
    begun = [name for name in known if name.startswith(wanted)]
    return wanted if wanted in known else begun[0] if len(begun) == 1 else None


class _Search:
    """Reads the tokens by recursive descent; each part gives the rows that it matches."""

    def __init__(self, fields: dict[str, Field], count: int, tokens: list[_Token]) -> None:
        self.fields = fields
        self.aliases = aliases_of(fields)
        self.everything = set(range(count))
        self.tokens = tokens
        self.at = 0

    def run(self) -> set[int]:
        rows = self.disjunction(0) if self.tokens else self.everything
        if self.take(")"):
            raise _fault("close", ")")
        return rows

    def peek(self) -> str:
        return self.tokens[self.at].mark if self.at < len(self.tokens) else "end"

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def disjunction(self, depth: int) -> set[int]:
        rows = self.conjunction(depth)
        while self.take("or"):
            rows = rows | self.conjunction(depth)
        return rows

    def conjunction(self, depth: int) -> set[int]:
        rows = self.operand(depth)
        while self.peek() not in ("or", ")", "end"):
            self.take("and")
            rows = rows & self.operand(depth)
        return rows

    def operand(self, depth: int) -> set[int]:
        negated = False
        while self.take("not"):
            negated = not negated
        if self.take("("):
            if depth == DEEPEST:
                raise _fault("deep", "(")
            rows = self.disjunction(depth + 1)
            if not self.take(")"):
                raise _fault("open", "(")
        elif self.take(""):
            rows = self.term(self.tokens[self.at - 1])
        else:
            text = self.tokens[max(self.at - 1, 0)].text
            raise _fault("after" if self.at else "close" if text == ")" else "before", text, text)
        return self.everything - rows if negated else rows

    def term(self, token: _Token) -> set[int]:
        text, _, name, sign, value = token
        if not sign:
            return self.containing(["name", "id"], fold(value))
        if sign not in _SIGNS:
            raise _fault("sign", text, sign)
        if not name:
            raise _fault("no-field", text, sign)
        if not fold(value):
            raise _fault("no-value", text, text)
        name = field_name(name)
        if name == "has" and sign == ":" and name not in self.fields:
            return set(self.field(value, token).cells)
        if name == "any" and sign == ":" and name not in self.fields:
            return self.containing(self.fields, fold(value))
        field = self.field(name, token)
        if sign in _ORDERS or (field.sort == "number" and fold(value) not in field.words):
            return self.compared(field, token)
        return self.matched(field, token)

    def field(self, written: str, token: _Token) -> Field:
        name = field_name(written)
        name = self.aliases.get(name, name)
        if not (found := _complete_prefix(name, list(self.fields))):
            raise _fault("field", token.text, written, hint=_hint(name, self.fields))
        return self.fields[found]

    def containing(self, names: Iterable[str], wanted: str) -> set[int]:
        found = (_where(self.fields[name], lambda i: wanted in fold(str(i))) for name in names)
        return set().union(*found)

    def compared(self, field: Field, token: _Token) -> set[int]:
        if not field.has_numbers:
            raise _fault("order", token.text, field.name, token.sign)
        other = self.fields.get(field_name(token.value))
        if _WHOLE.fullmatch(token.value):
            against: dict[int, list[Item]] = {row: [int(token.value)] for row in field.cells}
        elif other and other.has_numbers:
            against = other.cells
        else:
            raise _fault("number", token.text, field.name, token.value)
        holds, enough = _SIGNS[token.sign], all if token.sign == "!=" else any
        return {
            row
            for row, cell in field.cells.items()
            if row in against
            and enough(
                isinstance(left, int) and isinstance(right, int) and holds(left, right)
                for left in cell
                for right in against[row]
            )
        }

    def matched(self, field: Field, token: _Token) -> set[int]:
        wanted, whole = fold(token.value), token.sign != ":"
        if field.sort in ("word", "flag", "number"):
            wanted = field.synonyms.get(wanted, wanted)
            if not (word := _complete_prefix(wanted, field.words)):
                hint = _hint(wanted, field.words)
                raise _fault("word", token.text, field.name, token.value, hint=hint)
            wanted, whole = word, True
        number = int(token.value) if _WHOLE.fullmatch(token.value) else None

        def fits(item: Item) -> bool:
            if isinstance(item, int):
                return item == number
            return fold(item) == wanted if whole else wanted in fold(item)

        rows = _where(field, fits)
        return field.cells.keys() - rows if token.sign == "!=" else rows


def _where(field: Field, fits: Callable[[Item], bool]) -> set[int]:
    return {row for row, cell in field.cells.items() if any(map(fits, cell))}
