"""From a story's text to its findings, through the real compiler."""

from pathlib import Path
from textwrap import dedent

from questdeck_compiler.analysis.limits import Limits
from questdeck_compiler.check.findings import check_compilation
from questdeck_compiler.lower.compilation import compile_project
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import SourceFile

# No play of the game, so that a test holds the proofs from above to account on their own.
FROM_ABOVE = Limits(listing=0, play=0)


def compiled(text):
    source = SourceFile("story.quest", "story.quest", dedent(text).lstrip("\n"))
    compilation = compile_project(Project("story", Path(), (source,)))
    assert not compilation.diagnostics
    return compilation


def story_of(text):
    (story,) = compiled(text).graph.stories
    return story


def findings(text, **limits):
    return check_compilation(compiled(text), Limits(**limits))


def places(found):
    return [(diagnostic.code, diagnostic.span.line) for diagnostic in found]
