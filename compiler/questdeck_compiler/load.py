"""From the paths that a user names to one graph, and to the stories meant by them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from questdeck_compiler.diagnostics import ContentError, Diagnostic, locate
from questdeck_compiler.interop.readers import story_reader
from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.errors import QuestdeckError, RuleError
from questdeck_runtime.graph.nodes import Graph, Story
from questdeck_runtime.text import counted

if TYPE_CHECKING:
    from questdeck_compiler.cache.store import Cache
    from questdeck_compiler.project.discovery import Project


class Opened(Struct, frozen=True):
    """A graph, which may have faulty parts, and the errors of syntax, name and type in it."""

    graph: Graph
    stories: tuple[Story, ...]  # those in the files that the user named
    errors: tuple[Diagnostic, ...] = ()
    first_story: str | None = None  # that the project file names
    files: Mapping[str, str] = {}  # from the names in the graph to the paths that the user knows
    is_part: bool = False  # whether only some of the project's files were named
    effort: int = 1  # what the project multiplies the limits of the analysis by
    root: Path | None = None  # the project's folder; a built graph has none
    title: str = ""
    description: str = ""
    project: Project | None = None  # the sources as they were read; a built graph has none

    @property
    def bases(self) -> dict[str, Path]:
        """The folders of the rulesets that it builds on, by name, the nearest first."""
        return {each.name: each.root for each in self.project.bases} if self.project else {}

    def caveat(self) -> str:
        """What to add to an answer about stories that an import had to guess at; or nothing."""
        from questdeck_compiler.check.guesses import Guesses

        guesses = Guesses(self.project.files if self.project else ())
        names = [f"`{x.id}`" for x in self.stories if guesses.in_story(*x.origin[:2])]
        return f"In {', '.join(names)}, this may rest on what is marked `# a guess`." * bool(names)

    def story_to_play(self, wanted: str | None, *, at_table: bool = False) -> Story | None:
        """None means the whole game. `at_table` says that players or a mission were asked for."""
        apart = self.is_part and self.stories and all(each.stands_alone for each in self.stories)
        if (
            wanted is None
            and self.graph.has_rules
            and (at_table or not (self.first_story or apart))
        ):
            self.refuse_errors("The game cannot be played yet")
            return None
        return self.story(wanted)

    def refuse_errors(self, consequence: str) -> None:
        if self.errors:
            errors = counted(len(self.errors), "error")
            raise ContentError(f"{consequence}: fix the {errors} above.", self.errors)

    def story(self, wanted: str | None) -> Story:
        """The healthy story with this id or, given none, the only one that the user can mean."""
        story = self._only_story() if wanted is None else self._story_called(wanted)
        if story.faulty:
            self.refuse_errors(f"The story `{story.id}` cannot be played yet")
        return story

    def _only_story(self) -> Story:
        if len(self.stories) == 1:
            return self.stories[0]
        for story in self.stories:
            if story.id == self.first_story:
                return story
        if self.stories:
            raise QuestdeckError(
                f"There are {len(self.stories)} stories here. "
                f"Pick one with --story: {_ids(self.stories)}."
            )
        self.refuse_errors("No story could be read")
        raise QuestdeckError(
            "There is no story here. A story starts with a line like `story ferry`."
        )

    def _story_called(self, wanted: str) -> Story:
        from unicodedata import normalize

        stories = self.graph.stories
        for story in stories:
            if story.id == normalize("NFC", wanted):
                return story
        self.refuse_errors(f"No story called `{wanted}` could be read")
        hint = did_you_mean(wanted, (story.id for story in stories))
        known = f"The stories are: {_ids(stories)}." if stories else "There are no stories here."
        raise QuestdeckError(f"There is no story called `{wanted}`. {hint or known}")


@contextmanager
def real_paths(files: Mapping[str, str]) -> Iterator[None]:
    """Have a rule that goes wrong name its file as the user knows it."""
    try:
        yield
    except RuleError as error:
        if error.origin is None or error.origin[0] not in files:
            raise
        origin = (files[error.origin[0]], *error.origin[1:])
        raise RuleError(error.message, origin, error.callers) from None


def names_a_graph(paths: Sequence[str]) -> bool:
    return len(paths) == 1 and paths[0].lower().endswith(".json") and Path(paths[0]).is_file()


def open_paths(paths: Sequence[str], cache: Cache | None = None) -> Opened:
    """Open one project, loose files, a story in ink or Twine, or a graph that `build` wrote."""
    if names_a_graph(paths):
        return _open_built(paths[0])
    return _open_sources(paths, cache)


def _open_built(path: str) -> Opened:
    from questdeck_runtime.formats import read_stored
    from questdeck_runtime.graph.file import load_graph

    return open_graph(load_graph(read_stored(path), path))


def open_graph(graph: Graph) -> Opened:
    """A graph that has no sources: a built one, or the copy in a save."""
    return Opened(
        graph,
        graph.stories,
        first_story=graph.default_story,
        title=graph.title,
        description=graph.description,
    )


def _open_sources(paths: Sequence[str], cache: Cache | None) -> Opened:
    from questdeck_compiler.lower.compilation import compile_project
    from questdeck_compiler.project.discovery import find_projects

    if len(paths) == 1 and story_reader(paths[0]):
        from questdeck_compiler.interop.foreign import ForeignStory

        project, others, cache = ForeignStory(paths[0]).project(), list["Project"](), None
    else:
        project, *others = find_projects(paths)
    if others:
        folders = ", ".join(str(each.root) for each in (project, *others))
        raise QuestdeckError(
            f"There are {len(others) + 1} projects here. Name just one: {folders}."
        )
    if cache is None:
        compilation = compile_project(project, tests=False)
    else:
        from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
        from questdeck_compiler.cache.cached_reuse import CachedReuse

        with cache.results(project) as results:
            reuse = CachedReuse(results, DEFAULT_LIMITS)
            compilation = compile_project(project, tests=False, reuse=reuse)
    errors = compilation.errors
    return Opened(
        compilation.graph,
        tuple(story for story in compilation.graph.stories if story.origin[0] in project.selected),
        tuple(locate(errors, compilation.sources)),
        project.story,
        {name: source.path for name, source in compilation.sources.items()},
        len(project.selected) < len(project.files),
        project.effort,
        project.root,
        project.title,
        project.description,
        project,
    )


def _ids(stories: Sequence[Story]) -> str:
    return ", ".join(story.id for story in stories)
