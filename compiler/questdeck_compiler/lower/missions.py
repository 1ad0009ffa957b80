"""Which mission each file of a project belongs to, and the order in which they are lowered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from questdeck_compiler.lower.report import Report
from questdeck_dsl import syntax
from questdeck_runtime.graph import nodes as g

LONGEST_CHAIN = 20  # a mission, and those that it is based on
EXTEND = "extend mission"


class File(NamedTuple):
    name: str
    lines: list[syntax.Line]

    def headers(self, sign: str) -> list[syntax.Header]:
        return [x for x in self.lines if isinstance(x, syntax.Header) and x.sign == sign]


class Mission(NamedTuple):
    """One that the project declares or, without a `header`, one that it extends."""

    name: str
    header: syntax.Header | None = None

    @property
    def base(self) -> str:
        return self.header.base.text if self.header and self.header.base else ""


class Missions:
    """`beneath` has the layers that the project builds on.

    `in_order` has each mission after those that it builds on. It lacks any whose heading has a
    fault, because every line that relies on the missing mission would be a fault too.
    """

    def __init__(self, files: Sequence[File], beneath: g.Graph, report: Report) -> None:
        self._beneath, self._report = beneath, report
        self._inherited = [layer.id for layer in beneath.missions]
        self._declared: dict[str, Mission] = {}
        self._by_file: dict[str, str] = {}
        self._by_folder: dict[PurePosixPath, str] = {}
        self._declare(files)
        extended = set(self._extend(files))
        self.in_order = [Mission(name) for name in self._inherited if name in extended]
        chains = {name: self._chain(name) for name in sorted(self._declared)}
        ordered = (each for chain in chains.values() for each in reversed(chain))
        self.in_order += [self._declared[name] for name in dict.fromkeys(ordered)]

    def home(self, file: str) -> str:
        """The mission that a file belongs to, or ""."""
        folder = _folder(file)
        owned = (self._by_folder[x] for x in (folder, *folder.parents) if x in self._by_folder)
        return self._by_file.get(file) or next(owned, "")

    def inherited_by(self, name: str) -> str:
        """The mission of the ruleset that this one is, or is in the end based on; or ""."""
        for _ in range(LONGEST_CHAIN):
            name = self._declared[name].base if name in self._declared else name
        return name if name in self._inherited else ""

    def _declare(self, files: Sequence[File]) -> None:
        """A mission owns its folder, unless the ruleset or another mission is declared there."""
        layers = {layer.id for layer in self._beneath.layers}
        for file in files:
            headers, is_ruleset = file.headers("mission"), bool(file.headers("ruleset"))
            for header in headers:
                name, fix = header.name.text, "Rename it, or move it."
                if first := self._declared.get(name):
                    assert first.header is not None
                    self._report.duplicate(header.span, f"The mission `{name}`", first.header.span)
                elif name in layers or header is not headers[0] or is_ruleset:
                    if name in self._inherited:
                        fix = f"Rename it, or add to the game's own with `{EXTEND} {name}`."
                    message = "A mission needs a name and a file of its own."
                    self._report.error("duplicate", header.span, message, fix)
                else:
                    self._declared[name] = Mission(name, header)
                    self._by_file[file.name] = name
            if headers or is_ruleset:
                folder = _folder(file.name)
                is_shared = folder in self._by_folder
                self._by_folder[folder] = "" if is_shared else self._by_file.get(file.name, "")

    def _extend(self, files: Sequence[File]) -> Iterator[str]:
        """`extend mission` takes its own file, and its folder if that has the mission's name."""
        for file in files:
            for header in file.headers(EXTEND):
                name, home = header.name.text, self._by_file.get(file.name)
                if file.headers("ruleset") or home not in (None, name):
                    other = f"the mission `{home}`" if home else "the ruleset"
                    message = f"This file belongs to {other}, so it cannot add to `{name}`."
                    fix = "Move this line, and all that goes with it, to a file of its own."
                    self._report.error("duplicate", header.span, message, fix)
                    continue
                self._by_file[file.name] = name
                if _folder(file.name).name == name:
                    self._by_folder.setdefault(_folder(file.name), name)
                if self._is_known(header.name):
                    yield name

    def _is_known(self, name: syntax.Label) -> bool:
        known = [*self._inherited, *self._declared]
        if name.text in known:
            return True
        fix = f"The missions are {', '.join(known)}." if known else "The game has no missions."
        if any((x.role, x.id) == ("ruleset", name.text) for x in self._beneath.layers):
            known, fix = [], "That is the ruleset, which `use` brings in. " + fix
        self._report.unknown(
            name.span, name.text, f"No mission is called `{name.text}`.", known, fix
        )
        return False

    def _chain(self, name: str) -> list[str]:
        """The mission, then those of the project that it is based on; none if that fails."""
        chain, header = [name], self._declared[name].header
        if header is None or header.base is None:
            return chain
        if not self._is_known(header.base):
            return []
        while (base := self._declared[chain[-1]].base) in self._declared:
            if base in chain:
                if base == name == min(chain):
                    way = "".join(f", which is based on `{each}`" for each in (*chain, name)[2:])
                    message = f"The mission `{name}` is based on `{header.base.text}`{way}."
                    fix = "No mission can be based on itself. Remove one `based on …`."
                    self._report.error("type", header.base.span, message, fix)
                return []
            if len(chain) == LONGEST_CHAIN:
                message = f"Missions may be based on one another {LONGEST_CHAIN} deep at most."
                self._report.error("limit", header.base.span, message, "Base it on an earlier one.")
                return []
            chain.append(base)
        return chain if not base or base in self._inherited else []


def check_headings(files: Sequence[File], report: Report) -> None:
    """The three headings share one form, and only a new mission may use all of it."""
    for file in files:
        for header in (*file.headers("ruleset"), *file.headers(EXTEND)):
            if header.base is not None:
                fix = f"Write `use {header.base.text}` on a line of its own."
                if header.sign == EXTEND:
                    fix = f"For a new mission, write `mission NAME based on {header.base.text}`."
                report.error("syntax", header.base.span, "Only a new mission has a base.", fix)
            if header.sign == EXTEND and header.title is not None:
                name = header.name.text
                fix = f'Remove it, or write `mission NAME "Title" based on {name}` for a new one.'
                report.error("syntax", header.title.span, f"`{name}` has a title already.", fix)


def _folder(file: str) -> PurePosixPath:
    return PurePosixPath(file.rpartition(":")[2]).parent
