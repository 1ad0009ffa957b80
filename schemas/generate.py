"""Write the project, graph, save, simulation and cards schemas from the types behind them.

Run `python schemas/generate.py` after changing one of the types; a test fails until you do.
`diagnostics.schema.json` is written by hand.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, get_args

import msgspec

from questdeck_compiler.project.manifest import Manifest
from questdeck_runtime.graph.file import GraphFile
from questdeck_runtime.graph.nodes import FORMAT_VERSION, Expression, Plural, Statement
from questdeck_runtime.session.saves import SAVE_VERSION, SaveFile
from questdeck_runtime.simulation.results import SIMULATION_VERSION, Simulation
from questdeck_site.exports import cards_schema

_UNIONS = {"Expression": Expression, "Statement": Statement, "TextPart": Expression | Plural}
_UNION_NAMES = {
    frozenset(member.__name__ for member in get_args(union)): name
    for name, union in _UNIONS.items()
}


def schemas() -> dict[str, str]:
    """The text of each generated file, by its name."""
    project = _schema("questdeck.yaml", Manifest)
    # An empty YAML file is null.
    project["$defs"]["Manifest"]["type"] = ["object", "null"]

    graph = _schema("questdeck graph", GraphFile)
    graph["$defs"]["GraphFile"]["properties"]["version"] = {"const": FORMAT_VERSION}

    # The graph's definitions are repeated here, so that each schema can be used on its own.
    save = _schema("questdeck save", SaveFile, GraphFile)
    save["$defs"]["GraphFile"] = graph["$defs"]["GraphFile"]
    save["$defs"]["SaveFile"]["properties"] |= {
        "version": {"const": SAVE_VERSION},
        "graph": {"$ref": "#/$defs/GraphFile"},
    }
    simulation = _schema("questdeck simulation", Simulation)
    simulation["$defs"]["Simulation"]["properties"]["version"] = {"const": SIMULATION_VERSION}
    named = {"project": project, "graph": graph, "save": save, "simulation": simulation}
    return {
        f"{name}.schema.json": json.dumps(schema, indent=2) + "\n" for name, schema in named.items()
    } | {"cards.schema.json": cards_schema().decode()}


def _schema(title: str, *types: type) -> dict[str, Any]:
    (root, *_), structs = msgspec.json.schema_components(types)
    unions: dict[str, Any] = {}
    definitions = {name: _share_unions(struct, unions) for name, struct in structs.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        **root,
        "$defs": dict(sorted((definitions | unions).items())),
    }


def _share_unions(schema: Any, unions: dict[str, Any]) -> Any:
    """Move each union of graph nodes into `unions`, instead of spelling it out at every use."""
    if isinstance(schema, list | tuple):
        return [_share_unions(item, unions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "discriminator" not in schema:
        return {key: _share_unions(value, unions) for key, value in schema.items()}
    members = sorted(schema["discriminator"]["mapping"])
    name = _UNION_NAMES.get(frozenset(members), "Or".join(members))
    # With `anyOf`, a validator tries every member in full: exponential time on nested nodes.
    unions[name] = {
        "type": "object",
        "required": ["node"],
        "properties": {"node": {"enum": members}},
        "allOf": [
            {"if": {"properties": {"node": {"const": tag}}}, "then": {"$ref": f"#/$defs/{tag}"}}
            for tag in members
        ],
    }
    reference = {"$ref": f"#/$defs/{name}"}
    others = [member for member in schema["anyOf"] if "$ref" not in member]
    rest = {key: schema[key] for key in schema if key not in ("anyOf", "discriminator")}
    return rest | ({"anyOf": [*others, reference]} if others else reference)


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")
