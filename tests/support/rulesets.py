"""Compiles files given as text, alone or beside the small market game."""

from pathlib import Path
from textwrap import dedent

from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import SourceFile
from questdeck_runtime.vm.machine import Machine

MARKET = (Path(__file__).parents[1] / "runtime/market.quest").read_text(encoding="utf-8")


def compile_files(files):
    sources = (SourceFile(name, name, dedent(text).lstrip("\n")) for name, text in files.items())
    return compile_project(Project("game", Path(), tuple(sorted(sources, key=lambda s: s.name))))


def with_market(text):
    """The text's first line is line 2 of its file."""
    extra = "use market\n" + dedent(text).lstrip("\n")
    return compile_files({"market.quest": MARKET, "more.quest": extra})


def market(text="", players=2, **options):
    compilation = with_market(text)
    assert not compilation.diagnostics
    return Machine(compilation.graph, players=players, **options)


def choose(state, *texts):
    for text in texts:
        state.apply([offer.text for offer in state.choices()].index(text))
    return state
