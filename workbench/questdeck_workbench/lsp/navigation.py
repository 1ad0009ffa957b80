"""Definition, references and rename."""

from __future__ import annotations

from collections import defaultdict

from lsprotocol import types as lsp

from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.lsp.symbols import rename as renaming
from questdeck_workbench.lsp.symbols.model import Mention
from questdeck_workbench.lsp.workspace import View, Workspace


def mention_at(view: View, position: lsp.Position) -> Mention | None:
    return view.index.mention_at(view.file, *view.document.place(position))


def definitions(workspace: Workspace, view: View, position: lsp.Position) -> list[lsp.Location]:
    mention = mention_at(view, position)
    spans = [symbol.span for symbol in mention.symbols if symbol.span] if mention else []
    return workspace.locations(view.index, spans)


def references(
    workspace: Workspace, view: View, position: lsp.Position, with_declaration: bool
) -> list[lsp.Location]:
    mention = mention_at(view, position)
    if mention is None:
        return []
    found = (each for each in view.index.mentions_of(mention.symbols) if not each.follows)
    spans = {each.span for each in found if with_declaration or not each.declares}
    if with_declaration:  # It may be in a ruleset, outside the project.
        spans |= {symbol.span for symbol in mention.symbols if symbol.span}
    return workspace.locations(view.index, sorted(spans))


def highlights(view: View, position: lsp.Position) -> list[lsp.DocumentHighlight]:
    mention = mention_at(view, position)
    symbols = set(mention.symbols if mention else ())
    same = (
        m for m in view.index.file_mentions(view.file).mentions if not symbols.isdisjoint(m.symbols)
    )
    return [lsp.DocumentHighlight(view.document.range(each.span)) for each in same]


def renamable(view: View, position: lsp.Position) -> Mention:
    mention = mention_at(view, position)
    if mention is None:
        raise QuestdeckError("There is no name here to rename.")
    renaming.require_own(view.index, mention)
    return mention


def rename(
    workspace: Workspace, view: View, position: lsp.Position, name: str
) -> lsp.WorkspaceEdit:
    places = renaming.places_to_rename(view.index, renamable(view, position), name)
    changes: dict[str, list[lsp.TextEdit]] = defaultdict(list)
    for location in workspace.locations(view.index, places):
        changes[location.uri].append(lsp.TextEdit(location.range, name))
    return lsp.WorkspaceEdit(changes=dict(changes))
