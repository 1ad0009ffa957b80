"""Where each statement of a game stands."""

from __future__ import annotations

from typing import NamedTuple

from questdeck_compiler.analysis.blocks import BlockOwner, block_owners
from questdeck_compiler.analysis.reach.atoms import Atoms
from questdeck_runtime.graph import nodes as g

Holder = g.Procedure | g.Trigger | g.Chapter


class Site(NamedTuple):
    """A statement, the one before it in its block, and the block's guard and statement."""

    statement: g.Statement
    holder: Holder
    before: g.Statement | None
    guard: BlockOwner | None
    outer: Site | None


def sites_of(atoms: Atoms) -> dict[int, Site]:
    """By the identity of the statement. A branch or option has the site of its statement."""
    sites: dict[int, Site] = {}

    def index(holder: Holder, guard: BlockOwner | None, outer: Site | None) -> None:
        before = None
        for statement in (guard or holder).body:
            site = sites[id(statement)] = Site(statement, holder, before, guard, outer)
            before = statement
            for inner in block_owners(statement):
                sites[id(inner)] = site
                index(holder, inner, site)

    edition = atoms.edition
    holders: list[Holder] = [t for each in atoms.triggers.values() for t, _ in each]
    holders += [each for versions in edition.procedures.values() for each in versions]
    holders += [c for s in edition.stories.values() if not s.stands_alone for c in s.chapters]
    for holder in holders:
        index(holder, None, None)
    return sites
