"""What the project files of a game, and of the games that it builds on, say about its looks."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from questdeck_compiler.project import folders
from questdeck_compiler.project.discovery import bundled_names, project_settings
from questdeck_compiler.project.manifest import MANIFEST_NAME
from questdeck_compiler.project.resources import content_folder
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.errors import QuestdeckError
from questdeck_site.catalogue import Catalogue


class Preferences(NamedTuple):
    """Each holds the names of fields."""

    colour_by: tuple[str, ...]
    off_table: frozenset[str]
    slots: dict[str, tuple[str, ...]]


def preferences_of(catalogue: Catalogue) -> Preferences:
    """The nearest project has the last word."""
    rulesets = [layer.id for layer in catalogue.graph.layers if layer.role == "ruleset"]
    bundled = [content_folder() / name for name in rulesets if name in bundled_names()]
    roots = [root for root in (*catalogue.roots, *bundled) if folders.is_project(root)]
    colour_by: tuple[str, ...] = ()
    off_table: set[str] = set()
    slots: dict[str, tuple[str, ...]] = {}
    for root in reversed(roots):
        manifest = project_settings(root)[1].manifest
        if manifest.colour_by is not None:
            colour_by = _listed(manifest.colour_by)
        off_table.update(_listed(manifest.off_table))
        slots |= manifest.slots or {}
    return Preferences(colour_by, frozenset(off_table), slots)


def refuse_unknown_fields(catalogue: Catalogue) -> None:
    """For the project's own file, in which a misspelt name would do nothing."""
    if catalogue.root is None or not folders.is_project(catalogue.root):
        return
    manifest, layers = project_settings(catalogue.root)[1].manifest, catalogue.graph.content
    known = {field.name for layer in layers for field in layer.fields}
    known |= {field.name for layer in layers for kind in layer.kinds for field in kind.fields}
    _refuse("colour-by", _listed(manifest.colour_by), known)
    _refuse("off-table", _listed(manifest.off_table), known)
    _refuse("slots", manifest.slots or (), known)


def _refuse(setting: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, sorted(known)) or "Correct it, or remove it."
            raise QuestdeckError(
                f"`{setting}` in {MANIFEST_NAME} names `{name}`, and there is no such field. {hint}"
            )


def _listed(names: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names or ()
