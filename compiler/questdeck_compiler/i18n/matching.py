"""Pairs a project's messages with the entries of a translation that may be older than they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from questdeck_compiler.i18n.files import Entry
from questdeck_compiler.i18n.messages import Message

_ALIKE = 60  # per cent, for a text to count as a rewording of another


def is_outdated(message: Message, entry: Entry) -> bool:
    return bool(entry.text) and (entry.fuzzy or entry.source != message.source)


def matched(messages: Sequence[Message], entries: Sequence[Entry]) -> dict[Message, Entry]:
    """A paragraph keeps its translation when its number changes, and so does a renamed card."""
    by_key = {entry[:2]: entry for entry in sorted(entries, key=lambda e: not e.retired)}
    pairs = {m: by_key.pop(m.key) for m in messages if m.key in by_key}
    spare = [entry for entry in by_key.values() if entry.text]
    for key in (_moved, _renamed, _edited):
        waiting: dict[object, list[Entry]] = defaultdict(list)
        for entry in spare:
            waiting[key(entry)].append(entry)
        for message in messages:
            if message not in pairs and (found := waiting.get(key(message))):
                best = _most_alike(message, found)
                if best is not None:
                    found.remove(best)
                    pairs[message] = best
        spare = [entry for found in waiting.values() for entry in found]
    return pairs


def _moved(each: Message | Entry) -> object:
    return _edited(each), each.source


def _renamed(each: Message | Entry) -> object:
    return each.id if "/" not in each.id else "", each.source


def _edited(each: Message | Entry) -> object:
    return each.id.rpartition("/")[0] or each.id


def _most_alike(message: Message, entries: list[Entry]) -> Entry | None:
    if entries[0].source == message.source:
        return entries[0]
    from rapidfuzz import fuzz, process

    if "/" in message.id:
        same_id = next((entry for entry in entries if entry.id == message.id), None)
    elif " " not in message.source or message.id == "fixed":
        return None  # Short terms that look alike seldom mean the same.
    else:
        same_id = None
    sources = [entry.source for entry in entries]
    best = process.extractOne(message.source, sources, scorer=fuzz.ratio, score_cutoff=_ALIKE)
    return entries[best[2]] if best else same_id
