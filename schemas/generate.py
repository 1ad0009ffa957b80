"""Write the project, graph, save, simulation and cards schemas from the types behind them.

Run `python schemas/generate.py` after changing one of the types; a test fails until you do.
`diagnostics.schema.json` is written by hand.
"""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import get_args

from questdeck_compiler.project.manifest import Manifest
from questdeck_runtime.graph.file import GraphFile
from questdeck_runtime.graph.nodes import FORMAT_VERSION, Expression, Plural, Statement
from questdeck_runtime.schemas import schema_of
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
    make = partial(schema_of, union_names=_UNION_NAMES)
    project = make("questdeck.yaml", Manifest)
    # An empty YAML file is null.
    project["$defs"]["Manifest"]["type"] = ["object", "null"]

    graph = make("questdeck graph", GraphFile)
    graph["$defs"]["GraphFile"]["properties"]["version"] = {"const": FORMAT_VERSION}

    # The graph's definitions are repeated here, so that each schema can be used on its own.
    save = make("questdeck save", SaveFile, GraphFile)
    save["$defs"]["GraphFile"] = graph["$defs"]["GraphFile"]
    save["$defs"]["SaveFile"]["properties"] |= {
        "version": {"const": SAVE_VERSION},
        "graph": {"$ref": "#/$defs/GraphFile"},
    }
    simulation = make("questdeck simulation", Simulation)
    simulation["$defs"]["Simulation"]["properties"]["version"] = {"const": SIMULATION_VERSION}
    named = {"project": project, "graph": graph, "save": save, "simulation": simulation}
    return {
        f"{name}.schema.json": json.dumps(schema, indent=2) + "\n" for name, schema in named.items()
    } | {"cards.schema.json": cards_schema().decode()}


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")
