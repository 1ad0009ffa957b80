"""Tells cards apart when their titles repeat, and follows the cells that name another card."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath

from questdeck_compiler.lower.sheets.drafts import Draft, card_name
from questdeck_compiler.project.sheets.tables import REPRINT_HEADINGS, Cell
from questdeck_dsl.diagnostics import Diagnostic
from questdeck_runtime.text import slug

# `1` or `Rope` in a cell may equal a card's code or title by chance, so the heading must agree.
_REFERRING = re.compile(r".+-(of|to|from|into|with|link|card|cards)|link|back|requires|replaces")
_NOT_INHERITED = ("copies", "number")


class Identities:
    """Settles the ids of `drafts`, and gives each nameless reprint what its original has."""

    def __init__(self, drafts: Sequence[Draft], taken: Collection[str], has_missions: bool) -> None:
        self.faults: list[Diagnostic] = []
        self._by_code: dict[str, list[Draft]] = {}
        self._by_title: dict[str, list[Draft]] = {}
        for draft in drafts:
            for code in dict.fromkeys(cell.text for cell in draft.codes.values()):
                self._by_code.setdefault(code, []).append(draft)
            if draft.has_title:
                self._by_title.setdefault(draft.title, []).append(draft)
        revised = [d for d in drafts if d.table.reading.is_revised and not d.table.is_export]
        self._complete_reprints(revised)
        groups: dict[str, list[Draft]] = {}
        for draft in revised:
            # Each mission's folder has names of its own. An import goes into a single one.
            name = draft.table.source.name
            is_apart = has_missions and not name.startswith("import:")
            groups.setdefault(str(PurePosixPath(name).parent) * is_apart, []).append(draft)
        for group in groups.values():
            self._tell_apart(group, taken)

    def find(self, text: str, near: Draft) -> Draft | None:
        """The one card with this code or title, in the file of `near` if there are several."""
        found = self._by_code.get(text) or self._by_title.get(text, [])
        if len(found) > 1:
            found = [each for each in found if each.table is near.table]
        return found[0] if len(found) == 1 else None

    def targets(self, field: str, members: Sequence[Draft]) -> list[Draft]:
        """The cards that a column names, or none unless every one of its cells names a card."""
        holders = [each for each in members if field in each.fields]
        if not _REFERRING.fullmatch(field) or not all(d.table.reading.is_revised for d in holders):
            return []
        cells = [(item, each) for each in holders for item in items_of(each.fields[field][1])]
        found = [self.find(cell.text, holder) for cell, holder in cells]
        lost = [cell for (cell, _), target in zip(cells, found, strict=True) if target is None]
        if lost and 2 * len(lost) < len(cells):
            message = f"This names no one card, so the whole of `{field}` is kept as it is written."
            fix = "To link the cards, give the code of one that is read with this file."
            self.faults.append(Diagnostic.warning("sheet", lost[0].span, message, fix))
        return [] if lost else [each for each in found if each]

    def _complete_reprints(self, drafts: list[Draft]) -> None:
        waiting = [draft for draft in drafts if not draft.has_title]
        while ready := [(d, o) for d in waiting for o in self._originals(d) if o.has_title]:
            for draft, original in ready:
                draft.title, draft.has_title = original.title, True
                draft.id = draft.id if draft.has_own_id else card_name(slug(draft.title))
                draft.kind = draft.kind if draft.has_own_kind else original.kind
                draft.flavour = draft.flavour or original.flavour
                for name, pair in original.fields.items():
                    if name not in _NOT_INHERITED and pair[1] not in original.codes.values():
                        draft.fields.setdefault(name, pair)
            waiting = [draft for draft in waiting if not draft.has_title]
        firsts = {d.table.source.name: d for d in reversed(waiting) if not d.has_own_id}
        for draft in firsts.values():
            message = "A card with no name, such as this one, is called by its code."
            fix = "Name it. If it is a reprint, import the folder that has its original too."
            self.faults.append(Diagnostic.warning("sheet", draft.span, message, fix))

    def _originals(self, draft: Draft) -> Iterator[Draft]:
        cell = next((draft.fields[n][1] for n in REPRINT_HEADINGS if n in draft.fields), None)
        if cell and (original := self.find(cell.text, draft)):
            yield original

    def _tell_apart(self, drafts: list[Draft], taken: Collection[str]) -> None:
        uses = Counter(draft.id for draft in drafts)
        for draft in (each for each in drafts if each.codes and not each.has_own_id):
            if uses[draft.id] > 1 or draft.id in taken:
                code = slug(next(iter(draft.codes.values())).text)
                draft.id = "-".join(dict.fromkeys(filter(None, (draft.id, code))))
        used = {draft.id for draft in drafts}
        firsts: dict[str, Draft] = {}
        numbers: dict[str, Iterator[int]] = {}
        for draft in drafts:
            first = firsts.setdefault(draft.id, draft)
            # Titles that differ, such as `Rope` and `Rope!`, get their ids from the writer.
            is_twin = bool(draft.codes) or first.title.casefold() == draft.title.casefold()
            if first is not draft and is_twin:
                names = (f"{draft.id}-{n}" for n in numbers.setdefault(draft.id, count(2)))
                draft.id = next(name for name in names if name not in used and name not in taken)
                used.add(draft.id)
                message = f"An earlier card is `{first.id}` too, so this one is `{draft.id}`."
                fix = "Remove one, or give each its own `id` or `code`."
                self.faults.append(Diagnostic.warning("sheet", draft.span, message, fix))
            if (own := draft.codes.get("id")) and own.text != draft.id:
                draft.fields.setdefault("original-id", (own, own))


def items_of(cell: Cell) -> tuple[Cell, ...]:
    return cell.items or (cell,)
