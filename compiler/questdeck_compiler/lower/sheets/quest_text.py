"""Tables as `.quest` lines, with a kind for those cards that have none."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from questdeck_compiler import types
from questdeck_compiler.lower.sheets.columns import unknown_columns
from questdeck_compiler.lower.sheets.drafts import Draft, Drafter, Kinds
from questdeck_compiler.lower.sheets.identities import Identities, items_of
from questdeck_compiler.project.sheets import values
from questdeck_compiler.project.sheets.markup import escaped, with_braces
from questdeck_compiler.project.sheets.tables import Table
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.text import digest, slug

_COMMON_TYPES = {
    "copies": types.NUMBER,
    "number": types.UNKNOWN,
    "art": types.TEXT,
    "source": types.TEXT,
    "ruling": types.list_of(types.TEXT),
}
_WITHOUT_MARKUP = ("art", "number", "source")


class Written(NamedTuple):
    """A line, the cell that it stands for, and that cell's heading."""

    text: str
    span: Span
    heading: Span | None = None


class Writer:
    """The tables are taken together, because several may hold cards of one kind."""

    def __init__(
        self, tables: Sequence[Table], kinds: Kinds, cards: Collection[str], has_rules: bool
    ) -> None:
        self.faults = [fault for table in tables for fault in table.faults]
        self.lines: dict[str, list[Written]] = {table.source.name: [] for table in tables}
        self._types = {k: {n: f.type for n, f in fields.items()} for k, fields in kinds.items()}
        self._doubted: set[Span] = set()
        if unknown := list(unknown_columns(tables)):
            self.faults += unknown
            return
        drafters = (Drafter(table, kinds, self.faults, has_rules) for table in tables)
        drafts = [each for drafter in drafters for each in drafter.drafts()]
        self._identities = Identities(drafts, cards, has_rules)
        self._ids = {card: card for card in cards} | self._named(drafts)
        for table in tables:
            start = Span(table.source.name, 1, 1, 1)
            notes = [line for note in table.notes for line in note.split("\n")]
            if notes:
                comments = [Written(f"# {note}".rstrip(), start) for note in notes]
                self.lines[start.file] += [*comments, Written("", start)]
        by_kind: dict[str, list[Draft]] = {}
        for draft in drafts:
            by_kind.setdefault(draft.kind, []).append(draft)
        self._parents: dict[str, str] = {}
        self._links: dict[tuple[str, str], g.Type] = {}
        if not has_rules:
            self._link({kind: members for kind, members in by_kind.items() if kind not in kinds})
        self.faults += self._identities.faults
        for kind, members in by_kind.items():
            if kind not in kinds:
                # In a ruleset, new words could change what a line of the rules means.
                self.lines[members[0].span.file] += self._kind(kind, members, not has_rules)
        for draft in drafts:
            self.lines[draft.span.file] += self._card(draft)

    def _named(self, drafts: list[Draft]) -> dict[str, str]:
        """Tell apart the cards whose ids only happen to be alike. Gives the ids by title and id."""
        first: dict[str, Draft] = {}
        for draft in drafts:
            if draft.table.is_export and draft.id in first and "mission" in draft.fields:
                draft.id = f"{slug(draft.fields['mission'][1].text)}-{draft.id}"
            twin = first.setdefault(draft.id, draft)
            if not draft.has_own_id and twin.title.casefold() != draft.title.casefold():
                draft.id += f"-{digest(draft.title, 6)}"
        by_title = {name: each.id for each in drafts for name in (slug(each.title), each.title)}
        return by_title | {each.id: each.id for each in drafts}

    def _link(self, by_kind: dict[str, list[Draft]]) -> None:
        """Find the columns that name other cards. Those of several kinds need a kind in common."""
        taken = {*by_kind, *self._types}
        common = next(name for n in count() if (name := "any-" * n + "card") not in taken)
        for kind, members in by_kind.items():
            for name in dict.fromkeys(name for each in members for name in each.fields):
                targets = {each.kind for each in self._identities.targets(name, members)}
                if not targets or (len(targets) > 1 and not targets <= by_kind.keys()):
                    continue
                if len(targets) > 1 and not self._parents:
                    self._parents = dict.fromkeys(by_kind, common)
                    span = members[0].span
                    self.lines[span.file] += Written(f"kind {common}", span), Written("", span)
                of = types.thing(common if len(targets) > 1 else min(targets))
                is_list = any(d.fields[name][1].items for d in members if name in d.fields)
                self._links[kind, name] = types.list_of(of) if is_list else of

    def _kind(self, kind: str, members: list[Draft], with_words: bool) -> Iterator[Written]:
        parent = f" is a {self._parents[kind]}" if kind in self._parents else ""
        yield Written(f"kind {kind}{parent}", members[0].span)
        headings = sorted((pair[0].span, n) for each in members for n, pair in each.fields.items())
        inferred = self._types[kind] = {}
        for heading, name in headings:
            if name in inferred or name in _COMMON_TYPES:
                continue
            cells = [(d.fields[name][1], d.table.decimal) for d in members if name in d.fields]
            sound = [each for each in cells if not each[0].fault]
            of = inferred[name] = self._links.get((kind, name)) or values.infer(sound, with_words)
            is_plainly_text = members[0].table.reading.is_revised and all(
                cell.is_quoted for cell, _ in sound
            )
            if of == values.FRACTIONS:
                message = f"`{name}` has fractions, so it is kept as text: numbers are whole."
                fix = "To sort or search it as a number, use a smaller unit."
                self.faults.append(Diagnostic.warning("sheet", heading, message, fix))
            elif of == types.TEXT and not is_plainly_text and (odd := values.odd_one_out(sound)):
                message = f"This is not a number, so the whole of `{name}` is kept as text."
                fix = "Correct it. If the column is text, declare the kind to say so."
                self.faults.append(Diagnostic.warning("sheet", odd.span, message, fix))
            optional = "optional " * (len(cells) < len(members) and of.item is None)
            yield Written(f"  {name}: {optional}{values.type_text(of)}", heading)
        yield Written("", members[0].span)

    def _card(self, draft: Draft) -> Iterator[Written]:
        yield Written(f"{draft.kind} {draft.id} {values.quoted(draft.title)}", draft.span)
        fields, decimal = self._types[draft.kind], draft.table.decimal
        # An export has plain values, so a tag in one is text.
        has_markup, tags = draft.table.reading.is_revised, not draft.table.is_export
        for name, (heading, cell) in draft.fields.items():
            want = fields.get(name) or _COMMON_TYPES.get(name, types.UNKNOWN)
            ids: Mapping[str, str] = self._ids
            if (want.item or want).name == "thing" and draft.table.reading.is_revised:
                found = ((c.text, self._identities.find(c.text, draft)) for c in items_of(cell))
                ids = ChainMap({text: card.id for text, card in found if card}, self._ids)
            text = _dummy_value(want) if cell.fault else values.written(cell, want, decimal, ids)
            if has_markup and not cell.fault and name not in _WITHOUT_MARKUP:
                text = values.formatted(cell, want, tags) or text
            is_numeric = want.name == "number" or want == values.FRACTIONS
            is_open = not cell.decimal and heading.span not in self._doubted
            if is_numeric and is_open and values.is_ambiguous(cell):
                if draft.table.reading.is_revised:  # One warning serves the column.
                    self._doubted.add(heading.span)
                taken = values.number(cell, decimal)
                message = f"`{cell.text}` can be read in two ways, and is taken as {taken}."
                fix = "Write the number in plain digits."
                self.faults.append(Diagnostic.warning("sheet", cell.span, message, fix))
            if (name, text) != ("copies", "1") or name in fields:
                yield Written(f"  {name}: {text}", cell.span, heading.span)
        if draft.flavour:
            prose = draft.flavour.text
            lines = (has_markup and with_braces(prose, tags=tags)) or escaped(prose).split("\n")
            for index, paragraph in enumerate(filter(None, lines)):
                yield from [Written("  >", draft.flavour.span)] * bool(index)
                yield Written(f"  > {paragraph}", draft.flavour.span)
        yield Written("", draft.span)


def _dummy_value(want: g.Type) -> str:
    """A valid value for a cell whose fault is reported already, to avoid a second fault."""
    return {"number": "0", "flag": "no", "word": "".join(want.words[:1])}.get(want.name, '""')
