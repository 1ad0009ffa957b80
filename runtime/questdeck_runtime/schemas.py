"""Makes the JSON Schema of a stored type, and explains how a document departs from it.

The files in `schemas/` are written by `schema_of`, so they say the same as these explanations.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, ValidationError, validators

from questdeck_runtime.text import abridged, printable, truncated

UnionNames = Mapping[frozenset[str], str]  # by the tags of a union's members

_MOST_FAULTS = 4
_LONGEST_VALUE = 40  # characters that a message quotes
_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "text",
}
_BOUNDS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
}


def schema_of(title: str, *types: type, union_names: UnionNames | None = None) -> dict[str, Any]:
    """The schema of the first type, with definitions for all of them."""
    (root, *_), structs = msgspec.json.schema_components(types)
    unions: dict[str, Any] = {}
    definitions = _share_unions(structs, unions, union_names or {})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        **root,
        "$defs": dict(sorted((definitions | unions).items())),
    }


def _share_unions(schema: Any, unions: dict[str, Any], names: UnionNames) -> Any:
    """Move each tagged union into `unions`, instead of spelling it out at every use."""
    if isinstance(schema, list | tuple):
        return [_share_unions(item, unions, names) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "discriminator" not in schema:
        return {key: _share_unions(value, unions, names) for key, value in schema.items()}
    field = schema["discriminator"]["propertyName"]
    tags = sorted(schema["discriminator"]["mapping"])
    name = names.get(frozenset(tags), "Or".join(tags))
    # With `anyOf`, a validator tries every member in full: exponential time on nested nodes.
    unions[name] = {
        "type": "object",
        "required": [field],
        "properties": {field: {"enum": tags}},
        "allOf": [
            {
                "if": {
                    "type": "object",
                    "required": [field],
                    "properties": {field: {"const": tag}},
                },
                "then": {"$ref": schema["discriminator"]["mapping"][tag]},
            }
            for tag in tags
        ],
    }
    reference = {"$ref": f"#/$defs/{name}"}
    others = [member for member in schema["anyOf"] if "$ref" not in member]
    rest = {key: schema[key] for key in schema if key not in ("anyOf", "discriminator")}
    return rest | ({"anyOf": [*others, reference]} if others else reference)


def explain(data: bytes, shape: type, refusal: msgspec.ValidationError) -> str:
    """Why msgspec refused to decode `data` as a `shape`, in one line."""
    try:
        document = msgspec.json.decode(data)
        validator = _validator_along(document, str(refusal), schema_of("", shape))
        faults = (fault for error in validator.iter_errors(document) for fault in _faults(error))
        found = "; ".join(dict.fromkeys(islice(faults, _MOST_FAULTS)))
    except (msgspec.DecodeError, RecursionError):
        found = ""
    # The schema allows a few things that msgspec does not, such as 1.0 for a whole number.
    return printable(found or str(refusal))


def _validator_along(document: object, refusal: str, schema: dict[str, Any]) -> Any:
    """A validator that enters only the objects and lists on the path that `refusal` ends with.

    jsonschema would take minutes over the whole of a large graph.
    """
    path = re.search(r"`\$([^`]*)`$", refusal)
    parts = [document]
    entered: dict[int, int | None] = {id(document): None}  # for a list, the index to follow
    for key, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", path[1] if path else ""):
        objects = [part for part in parts if isinstance(part, dict)]
        if key:
            parts = [part[key] for part in objects if key in part]
        elif index == "...":  # msgspec does not say which key of a mapping it was.
            parts = [value for part in objects for value in part.values()]
        else:
            at = int(index)
            lists = [part for part in parts if isinstance(part, list) and at < len(part)]
            entered |= dict.fromkeys(map(id, lists), at)
            parts = [part[at] for part in lists]
        entered |= dict.fromkeys(map(id, parts))

    def follow_reference(validator: Any, reference: str, value: Any, outer: Any) -> Any:
        if id(value) in entered or not isinstance(value, dict | list):
            yield from Draft202012Validator.VALIDATORS["$ref"](validator, reference, value, outer)

    def follow_item(validator: Any, inner: Any, value: Any, _outer: Any) -> Any:
        if inner and (at := entered.get(id(value))) is not None:
            yield from validator.descend(value[at], inner, path=at)

    keywords = {"$ref": follow_reference, "items": follow_item}
    return validators.extend(Draft202012Validator, keywords)(schema)  # type: ignore[no-untyped-call]


def _faults(error: ValidationError) -> Iterator[str]:
    """jsonschema's own messages quote the whole value, which may be most of the file."""
    place = f"`{error.json_path}`" if error.absolute_path else "it"
    value: Any = error.instance
    wanted: Any = error.validator_value
    match error.validator:
        case "anyOf":
            # Report from inside the alternative that has the right type, if one has.
            wrong_type = [e for e in error.context if e.validator == "type" and not e.path]
            ruled_out = {each.schema_path[0] for each in wrong_type}
            inside = [each for each in error.context if each.schema_path[0] not in ruled_out]
            for each in inside:
                yield from _faults(each)
            if not inside:
                yield _wrong_type(place, value, [each.validator_value for each in wrong_type])
        case "type":
            yield _wrong_type(place, value, [wanted])
        case "required":
            missing = [f"`{key}`" for key in wanted if key not in value]
            yield f"{place} lacks {abridged(missing, _MOST_FAULTS)}"
        case "additionalProperties":
            schema: Any = error.schema
            known = schema["properties"]
            for key in (key for key in value if key not in known):
                guess = _guess(key, known.keys() - value.keys())
                yield f"{place} has the unknown key {_quoted(key)}{guess}"
        case "enum":
            yield f"{place} cannot be {_quoted(value)}{_guess(value, wanted)}"
        case keyword:
            rule = _BOUNDS.get(str(keyword), "is not allowed by the schema")
            yield f"{place} {rule.format(wanted)}"


def _wrong_type(place: str, value: object, types: Iterable[Any]) -> str:
    return f"{place} must be {' or '.join(_TYPES[name] for name in types)}, not {_quoted(value)}"


def _quoted(value: object) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return truncated(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)


def _guess(word: object, known: Iterable[object]) -> str:
    near = get_close_matches(str(word)[:_LONGEST_VALUE], [str(each) for each in known], 1)
    return f" (did you mean {_quoted(near[0])}?)" if near else ""
