"""Ties the requests of the Language Server Protocol to the features."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from questdeck_compiler.gc_pause import collector_paused
from questdeck_dsl.formatting import format_source
from questdeck_dsl.parser import declared_kinds
from questdeck_runtime.errors import QuestdeckError
from questdeck_workbench.lsp import completion, fixes, hover, navigation, outline
from questdeck_workbench.lsp import semantic_tokens as colours
from questdeck_workbench.lsp.scheduler import Scheduler
from questdeck_workbench.lsp.workspace import Needs, View, Workspace

Answer = Callable[[View, Any], Any]
_WATCHED = "**/*.{quest,yaml,yml,json,csv,tsv,xlsx,po,svg,png,jpg,jpeg}"

# Whole texts, because pygls also ends a line at a form feed or U+2028, where editors do not.
server = LanguageServer("questdeck", version("questdeck"), lsp.TextDocumentSyncKind.Full)
workspace = Workspace()
scheduler = Scheduler(
    workspace,
    server.text_document_publish_diagnostics,
    lambda text: server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Error, text)),
)


def serve() -> None:
    # Compiling makes many objects and few cycles; frequent collections would delay answers.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    # pygls closes its stream when it ends, and nothing else may write to it.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as protocol, redirect_stdout(sys.stderr):
        server.start_io(stdout=protocol)


def _request(
    method: str, options: object = None, *, needs: Needs = "its words"
) -> Callable[[Answer], Answer]:
    """A request about an open file."""

    def register(answer: Answer) -> Answer:
        @server.feature(method, options)
        def handle(params: Any) -> Any:
            try:
                with collector_paused():
                    view = workspace.view(params.text_document.uri, needs)
                    return answer(view, params) if view else None
            except QuestdeckError as error:
                raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed.value) from None

        return answer

    return register


def _can(*path: str) -> bool:
    """Whether the editor has a capability."""
    found: object = server.client_capabilities
    for name in path:
        found = getattr(found, name, None)
    return bool(found)


@server.feature(lsp.INITIALIZED)
def _initialized(_: lsp.InitializedParams) -> None:
    if _can("workspace", "did_change_watched_files", "dynamic_registration"):
        files = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        watch = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, files)
        server.client_register_capability(lsp.RegistrationParams([watch]))


@server.feature(lsp.SHUTDOWN)
def _shut_down(_: None) -> None:
    scheduler.stop()


def _edited(uri: str, text: str, number: int) -> None:
    encoding = server.workspace.position_encoding
    workspace.encoding = getattr(encoding, "value", encoding) or "utf-16"
    path = workspace.put(uri, text, number)
    scheduler.changed(workspace.open[path].unit)


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    if document.language_id == "quest" or document.uri.lower().endswith(".quest"):
        _edited(document.uri, document.text, document.version)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: lsp.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    if params.content_changes and workspace.path_of(document.uri):
        _edited(document.uri, params.content_changes[-1].text, document.version)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    workspace.close(params.text_document.uri)
    scheduler.all_changed()


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(_: lsp.DidSaveTextDocumentParams | lsp.DidChangeWatchedFilesParams) -> None:
    workspace.regroup()
    scheduler.all_changed()


@_request(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["{"]))
def _complete(view: View, params: lsp.CompletionParams) -> lsp.CompletionList:
    snippets = _can("text_document", "completion", "completion_item", "snippet_support")
    return lsp.CompletionList(False, completion.complete(view, params.position, snippets))


@_request(lsp.TEXT_DOCUMENT_HOVER, needs="the graph")
def _hover(view: View, params: lsp.HoverParams) -> lsp.Hover | None:
    return hover.hover(view, params.position)


@_request(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(view: View, params: lsp.DefinitionParams) -> list[lsp.Location]:
    return navigation.definitions(workspace, view, params.position)


@_request(lsp.TEXT_DOCUMENT_REFERENCES, needs="every word")
def _references(view: View, params: lsp.ReferenceParams) -> list[lsp.Location]:
    with_declaration = params.context.include_declaration
    return navigation.references(workspace, view, params.position, with_declaration)


@_request(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(view: View, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
    return navigation.highlights(view, params.position)


@_request(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(view: View, params: lsp.PrepareRenameParams) -> lsp.Range:
    return view.document.range(navigation.renamable(view, params.position).span)


@_request(lsp.TEXT_DOCUMENT_RENAME, needs="every word")
def _rename(view: View, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    return navigation.rename(workspace, view, params.position, params.new_name)


@_request(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(view: View, _: object) -> list[lsp.DocumentSymbol]:
    return outline.outline(view.index.modules[view.file].lines, view.document)


@_request(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def _quick_fixes(view: View, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    found = (each for each in scheduler.in_file(view) if each.line in lines)
    return [action for each in found for action in fixes.quick_fixes(view, each)]


@_request(lsp.TEXT_DOCUMENT_FORMATTING)
def _format(view: View, _: object) -> list[lsp.TextEdit]:
    document = view.document
    kinds = {kind for source in view.index.project.files for kind in declared_kinds(source)}
    text = document.raw if document.is_too_large else format_source(document.raw, kinds)
    return [lsp.TextEdit(document.whole(), text)] if text != document.raw else []


@_request(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, colours.LEGEND)
def _colours(view: View, _: object) -> lsp.SemanticTokens:
    return colours.colours(view)
