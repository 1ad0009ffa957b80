"""The project file, `questdeck.yaml`: its settings, and validating them against its schema.

`schemas/project.schema.json` is generated from `Manifest`. After changing it, run `make docs`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta

from questdeck_compiler.project.manifest_yaml import Malformed, plain_value, setting_nodes, text_of
from questdeck_compiler.project.resources import schemas_folder
from questdeck_compiler.project.silencers import Silencer, in_setting
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_dsl.source import SourceFile
from questdeck_dsl.spelling import did_you_mean

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator

    from questdeck_compiler.project.manifest_yaml import Node

# A project may come from a stranger, so only whoever runs the command can ask for more than this.
MOST_PROJECT_EFFORT = 10
MANIFEST_NAME = "questdeck.yaml"
# Version 2 reads `sources` as `import` does, and adds their columns and the later settings.
MANIFEST_VERSION = 2
SOURCE_ENDINGS = (".csv", ".tsv", ".xlsx", ".yaml", ".yml", ".json")
# A real project file has a dozen lines.
MAX_MANIFEST_BYTES = 64_000

# The message and the fix for a value that the schema refuses. Other settings are plain text.
_WRONG_VALUE = {
    "version": (
        f"`version` is the version of this file's format, not of your game, "
        f"and this questdeck reads up to version {MANIFEST_VERSION}.",
        f"Write `version: {MANIFEST_VERSION}`, or upgrade questdeck if the project is newer.",
    ),
    "allow": (
        "`allow` must be a list of codes, each one alone or with `in` and a pattern of files.",
        'Write it like `allow: ["no-dice", "dead-option in drafts/*.quest"]`.',
    ),
    "sources": (
        "`sources` must be a list of files, each alone or as `file` with `kind`, `sheet` "
        "or the name of a column under `id`, `title`, `kind-column`, `rules` or `flavour`.",
        "Write it like `sources: [items.csv, {file: cards.xlsx, sheet: Foes, kind: enemy}]`.",
    ),
    "off-face": (
        "`off-face` must be a list of the names of fields.",
        "Write it like `off-face: [code, illustrator]`.",
    ),
    "colour-by": (
        "`colour-by` must be the name of a field, or a list of them.",
        "Write it like `colour-by: faction`.",
    ),
    "off-table": (
        "`off-table` must be a list of the names of fields.",
        "Write it like `off-table: [turns-played, being-resolved]`.",
    ),
    "slots": (
        "`slots` must give, for the name of a zone, a list of labels.",
        "Write it like `slots: {gear: [head, hand, hand]}`.",
    ),
    "balance": (
        "`balance` must be a list, each item with a range for `character-wins`, `seat-wins`, "
        "`table-wins`, `finished` or `length`, and perhaps a `mission` or `story` and `players`.",
        "Write it like `balance: [{players: 4, seat-wins: 15% to 35%, length: 20 to 60}]`.",
    ),
    "ruleset": (
        "`ruleset` must be the path of one folder.",
        "Write it like `ruleset: ../my-game`.",
    ),
    "effort": (
        f"`effort` must be a whole number from 1 to {MOST_PROJECT_EFFORT}.",
        "Write it like `effort: 10`. To go further, give `check` the option --effort.",
    ),
    "exclude": (
        "`exclude` must be a list of file or folder patterns, each one a piece of text.",
        'Write it like `exclude: ["drafts", "old-*.quest"]`.',
    ),
}

_Words = Annotated[str, Meta(min_length=1)]
_NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,9})?"
_TO = r" ?(?:to|-|–|\.\.) ?"
_Shares = Annotated[str, Meta(pattern=f"^(?:{_NUMBER} ?%?{_TO})?{_NUMBER} ?%$")]
_Amounts = Annotated[str, Meta(pattern=f"^(?:{_NUMBER}{_TO})?{_NUMBER}$")]
_Count = Annotated[int, Meta(ge=1)] | Annotated[str, Meta(pattern="^[1-9][0-9]{0,3}$")]


class Source(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """A file of cards that is read whenever the project is."""

    file: Annotated[_Words, Meta(description="Its path from the project's folder.")]
    kind: Annotated[
        _Words | None, Meta(description="The kind of the cards that do not name their own.")
    ] = None
    sheet: Annotated[_Words | None, Meta(description="Just this sheet of a workbook.")] = None
    id: Annotated[_Words | None, Meta(description="The column of ids.")] = None
    title: Annotated[_Words | None, Meta(description="The column of titles.")] = None
    kind_column: Annotated[_Words | None, Meta(description="The column of kinds.")] = None
    rules: Annotated[_Words | None, Meta(description="The column of rules text.")] = None
    flavour: Annotated[_Words | None, Meta(description="The column of flavour text.")] = None

    @property
    def columns(self) -> dict[str, str]:
        """The headings that are named, by role."""
        named = {"id": self.id, "title": self.title, "kind": self.kind_column}
        named |= {"text": self.rules, "flavour": self.flavour}
        return {role: heading for role, heading in named.items() if heading}


class Balance(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """Ranges that `simulate` holds its figures to."""

    mission: Annotated[_Words | None, Meta(description="Only for this mission.")] = None
    story: Annotated[_Words | None, Meta(description="For this story, played alone.")] = None
    players: Annotated[_Count | None, Meta(description="Only for so many players.")] = None
    character_wins: Annotated[_Shares | None, Meta(description="For each character.")] = None
    seat_wins: Annotated[_Shares | None, Meta(description="For each seat.")] = None
    table_wins: Annotated[_Shares | None, Meta(description="Games that have a winner.")] = None
    finished: Annotated[_Shares | None, Meta(description="Games that come to an end.")] = None
    length: Annotated[_Amounts | None, Meta(description="The mean number of turns.")] = None

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """By their keys in the file. A share is a fraction of 1."""
        found = {}
        for key, text in msgspec.to_builtins(self).items():
            if text and key not in ("mission", "story", "players"):
                ends = [float(n) / (100 if "%" in text else 1) for n in re.findall(_NUMBER, text)]
                found[key] = round(min(ends), 6), round(max(ends), 6)
        return found


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """The settings of a project. Each is optional."""

    version: Annotated[
        Annotated[int, Meta(ge=1, le=MANIFEST_VERSION)] | None,
        Meta(description="The version of this file's format."),
    ] = None
    name: Annotated[
        _Words | None, Meta(description="The project's name. The default is its folder's.")
    ] = None
    title: Annotated[str | None, Meta(description="The title that players see.")] = None
    description: Annotated[str | None, Meta(description="What the project is about.")] = None
    exclude: Annotated[
        _Words | tuple[_Words, ...] | None,
        Meta(description="Files and folders to leave out, such as drafts or **/old-*.quest."),
    ] = None
    story: Annotated[
        _Words | None, Meta(description="The story that `questdeck play` starts by default.")
    ] = None
    allow: Annotated[
        _Words | tuple[_Words, ...] | None,
        Meta(description="Findings to silence: each is a code, or `CODE in PATTERN`."),
    ] = None
    effort: Annotated[
        Annotated[int, Meta(ge=1, le=MOST_PROJECT_EFFORT)] | None,
        Meta(description="How many times further than usual `check` goes before it gives up."),
    ] = None
    sources: Annotated[
        _Words | tuple[_Words | Source, ...] | None,
        Meta(description="Files of cards: CSV, TSV, xlsx, YAML or JSON."),
    ] = None
    off_face: Annotated[
        _Words | tuple[_Words, ...] | None,
        Meta(description="Fields that the standard face of a card leaves out."),
    ] = None
    colour_by: Annotated[
        _Words | tuple[_Words, ...] | None,
        Meta(description="The field that gives a card or a story its colour."),
    ] = None
    off_table: Annotated[
        _Words | tuple[_Words, ...] | None,
        Meta(description="Zones and variables that need no place, track or token in the box."),
    ] = None
    slots: Annotated[
        dict[str, tuple[_Words, ...]] | None,
        Meta(description="For a zone, the labels of its places on a printed board."),
    ] = None
    balance: Annotated[
        tuple[Balance, ...] | None,
        Meta(description="Ranges for win rates and length, outside which `simulate` fails."),
    ] = None
    ruleset: Annotated[
        _Words | None,
        Meta(description="The folder of the game that this project builds on, such as ../my-game."),
    ] = None

    @property
    def patterns(self) -> tuple[str, ...]:
        return (self.exclude,) if isinstance(self.exclude, str) else self.exclude or ()


class ParsedManifest(msgspec.Struct, frozen=True):
    """The valid settings, the span of each setting's value, and the faults of the others."""

    manifest: Manifest = Manifest()
    spans: dict[str, Span] = {}
    diagnostics: tuple[Diagnostic, ...] = ()
    silencers: tuple[Silencer, ...] = ()
    sources: tuple[tuple[Source, Span], ...] = ()


def read_manifest(source: SourceFile) -> ParsedManifest:
    """Read every setting that can be read, and report all the others."""
    # Without a setting there is no need to import the YAML library and jsonschema.
    if all(line.lstrip()[:1] in ("", "#") for line in source.text.split("\n")):
        return ParsedManifest()
    try:
        settings = setting_nodes(source.text)
    except Malformed as fault:
        span = Span(source.name, fault.line, fault.column, fault.column + 1)
        return ParsedManifest(diagnostics=(_fault(span, fault.message, fault.suggestion),))

    valid: dict[str, Node] = {}
    spans: dict[str, Span] = {}
    faults = []
    for key_node, node in settings:
        key = key_node.value if key_node.id == "scalar" else "…"
        if key in spans:
            message = f"`{key}` is already set on line {spans[key].line}."
            faults.append(_fault(_span(source, key_node), message, "Remove one of the two."))
            continue
        error = next(_validator().iter_errors({key: plain_value(node)}), None)
        if error and not error.path:  # It is about the key, not about anything under it.
            faults.append(_unknown_setting(key, _span(source, key_node)))
            continue
        spans[key] = _span(source, node)
        if error and key == "balance" and (wrong := _wrong_range(node)):
            spans[key] = _span(source, wrong[0])
            faults.append(_fault(spans[key], *wrong[1:]))
        elif error:
            faults.append(_fault(spans[key], *_wrong_value(key, node)))
        else:
            valid[key] = node

    manifest = msgspec.convert({key: plain_value(node) for key, node in valid.items()}, Manifest)
    allowed = _entries(valid["allow"]) if manifest.allow else []
    files = _entries(valid["sources"]) if manifest.sources else []
    silencers = tuple(in_setting(text_of(each), _span(source, each)) for each in allowed)
    sources = tuple((_source(each), _span(source, each)) for each in files)
    newer = [span for each, span in sources if each.columns]
    newer += [spans["off-face"]] if manifest.off_face else []
    newer += [spans[key] for key in ("colour-by", "off-table", "slots", "balance") if key in valid]
    newer += [spans["ruleset"]] if manifest.ruleset else []
    if (manifest.version or 1) < 2:
        message = "This needs version 2 of the project file."
        fix = "Add the line `version: 2`. Files under `sources` are then read as `import` does."
        faults += [_fault(span, message, fix) for span in newer]
    return ParsedManifest(manifest, spans, tuple(faults), silencers, sources)


@cache
def _validator() -> Draft202012Validator:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads((schemas_folder() / "project.schema.json").read_bytes()))


def _entries(node: Node) -> list[Node]:
    """The items of a list. A single value stands for a list of one."""
    return list(node.value) if node.id == "sequence" else [node]


def _source(node: Node) -> Source:
    entry = plain_value(node, inside_list=True)
    return Source(entry) if isinstance(entry, str) else msgspec.convert(entry, Source)


def unknown_story(story: str, span: Span, stories: Iterable[str]) -> Diagnostic:
    """The fault of a `story` setting that names none of `stories`."""
    return _fault(
        span,
        f"This project has no story called `{story}`.",
        did_you_mean(story, stories) or "Give the name that follows `story` in a .quest file.",
    )


def _wrong_range(node: Node) -> tuple[Node, str, str] | None:
    """The first line of `balance` that is wrong in itself, and why."""
    known = Balance.__struct_encode_fields__
    for item in (each for each in _entries(node) if each.id == "mapping"):
        for key, value in (pair for pair in item.value if pair[0].id == pair[1].id == "scalar"):
            name, text = text_of(key), text_of(value)
            if name not in known:
                fix = did_you_mean(name, known) or f"It takes {', '.join(known)}."
                return key, f"`balance` has nothing called `{name}`.", fix
            if not _validator().is_valid({"balance": [{name: text}]}):
                form = {"length": "20 to 60", "players": "4"}.get(name, "15% to 35%")
                form = "its-id" if name in ("mission", "story") else form
                return value, f"`{name}` cannot be `{text}`.", f"Write it like `{name}: {form}`."
    return None


def _wrong_value(key: str, node: Node) -> tuple[str, str]:
    if key in _WRONG_VALUE:
        return _WRONG_VALUE[key]
    if node.id == "scalar" and not node.value:
        return f"`{key}` is empty.", "Fill it in, or remove the line."
    return f"`{key}` must be one piece of text.", "Put double quotes round it."


def _unknown_setting(key: str, span: Span) -> Diagnostic:
    known = Manifest.__struct_encode_fields__
    return _fault(
        span,
        f"The project file has no setting called `{key}`.",
        did_you_mean(key, known) or f"The settings are {', '.join(known)}.",
    )


def _span(source: SourceFile, node: Node) -> Span:
    start, end = node.start_mark, node.end_mark
    last = end.column if end.line == start.line else 0
    return Span(source.name, start.line + 1, start.column + 1, max(last, start.column + 1) + 1)


def _fault(span: Span, message: str, suggestion: str) -> Diagnostic:
    return Diagnostic.error("project", span, message, suggestion)
