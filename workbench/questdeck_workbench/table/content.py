"""One version of the project, with its card faces, board, maps and findings."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from questdeck_compiler.analysis.limits import DEFAULT_LIMITS
from questdeck_compiler.analysis.queries.claims import false_claims
from questdeck_compiler.analysis.queries.probes import Setting
from questdeck_compiler.check.findings import story_findings
from questdeck_compiler.diagnostics import ContentError, Diagnostic
from questdeck_compiler.i18n import files
from questdeck_compiler.i18n.languages import language_tag
from questdeck_compiler.i18n.original import Original
from questdeck_compiler.load import Opened
from questdeck_compiler.maps.builder import story_map
from questdeck_compiler.maps.svg import to_svg
from questdeck_compiler.translated import translated
from questdeck_dsl import diagnostics as dsl
from questdeck_runtime.errors import QuestdeckError, RuleError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.session.setup import Premise
from questdeck_runtime.vm.markup import Run
from questdeck_site.catalogue import Catalogue
from questdeck_site.faces import Faces, Picture
from questdeck_site.faces.pictures import Pictures
from questdeck_site.reference.board import board_of, board_svg
from questdeck_workbench.table import messages as m


class Content:
    def __init__(self, opened: Opened, sign: Callable[[str], str] | None = None) -> None:
        """`sign` makes the addresses of pictures unguessable, for a table with invitations."""
        self.opened, self._sign = opened, sign
        self.graph = opened.graph
        self.catalogue = Catalogue(
            opened.graph,
            title=opened.title,
            description=opened.description,
            root=opened.root,
            bases=opened.bases,
            language=opened.graph.translation.language if opened.graph.translation else "en",
        )
        self.art: dict[str, Picture] = {}  # of the faces and texts sent so far
        self._names = {path: name for name, path in opened.files.items()}
        self._translations: dict[str, Content] = {}

    @cached_property
    def languages(self) -> dict[str, Path]:
        root = self.opened.root
        found = files.translation_files(root) if root and not self.opened.errors else {}
        return {language_tag(code): file for code, file in found.items()}

    def in_language(self, language: str) -> Content:
        """Itself, if it has no such translation, or one that `check` has an error for."""
        opened, file = self.opened, self.languages.get(language)
        if file is not None and opened.root is not None and language not in self._translations:
            self._translations[language] = self
            with suppress(QuestdeckError, files.BrokenFile):
                po = files.parse(files.read_in_project(file, opened.root, str(file)), language)
                original = Original(opened.graph, opened.title, opened.description)
                twin = Content(translated(opened, original, po, language), self._sign)
                twin.art, self._translations[language] = self.art, twin
        return self._translations.get(language, self)

    @cached_property
    def origins(self) -> dict[tuple[m.Subject, str, str], g.Origin]:
        """Of all that a note can be about, by its sort, id and file."""
        sorts: dict[type, m.Subject] = {g.Card: "card", g.Chapter: "chapter"}
        nodes = [*walk(self.graph.content)][::-1]  # A card comes before what extends it.
        return {
            (sorts.get(type(node), "moment"), node.id, node.origin[0]): node.origin
            for node in nodes
            if isinstance(node, g.Card | g.Chapter | g.Choice | g.Pick)
        }

    def story_to_play(self, wanted: str | None, *, at_table: bool) -> g.Story | None:
        """As `play` decides, but with several stories and none named, the first without errors."""
        opened = self.opened
        if wanted is None and not (self.graph.has_rules or opened.first_story):
            wanted = next((story.id for story in opened.stories if not story.faulty), None)
        story = opened.story_to_play(wanted or None, at_table=at_table or wanted == "")
        if story is not None and not story.stands_alone:
            opened.refuse_errors(f"The story `{story.id}` cannot be played yet")
        return story

    def mission_of(self, story: g.Story) -> str:
        return self.graph.home_of(story)

    def explain(self, error: QuestdeckError) -> str:
        if isinstance(error, ContentError):
            return error.summary.replace(" above", "").replace("the 1 error", "the error")
        if isinstance(error, RuleError) and error.origin:
            name, line = error.origin[:2]
            return f"{self.opened.files.get(name, name)}:{line}: {error.message}"
        return str(error)

    def faces(
        self, ids: Iterable[str], backs: Iterable[str], mission: str, covered: Container[str] = ()
    ) -> m.Faces:
        cards = {}
        for card in ids:
            if entry := self.catalogue.find(card, mission):
                if card in covered:
                    entry = replace(entry, lines=(), ruling_words=())
                printed = [f"{value.label}: {value.text}" for value in entry.values]
                text = "\n".join(filter(None, [*printed, entry.text, *entry.flavour]))
                cards[card] = m.Face(entry.title, entry.kind, text, self._faces.front(entry).svg)
        edition, wanted = self.catalogue.edition(mission), set(backs)
        drawn = {}
        for entry in self.catalogue.in_mission(mission) if wanted else ():
            lineage = edition.lineage(edition.cards[entry.id].kind)
            kind = next((each for each in reversed(lineage) if each.own_back), lineage[0]).id
            if kind in wanted and kind not in drawn and (face := self._faces.back(entry)):
                drawn[kind] = face.svg
        return m.Faces(cards, drawn)

    def runs(self, runs: Iterable[Run]) -> list[m.Run]:
        return [
            m.Run(run.text, run.styles, self._pictures.icon(run.icon) if run.icon else None)
            for run in runs
        ]

    def picture(self, name: str, story: str) -> str:
        """The address of a chapter's picture, if it can be shown. `story` is a title."""
        chapters = self._pictured.get(name)
        if not chapters:
            return ""
        # A game and its expansion may each have a file of this name.
        return self._pictures.of_chapter(chapters.get(story) or next(iter(chapters.values())))

    def board(self, mission: str) -> m.Picture:
        board = board_of(self.catalogue, mission)
        return m.Picture(board_svg(board, f"The board of {self.catalogue.title}") if board else "")

    def map(self, story_id: str, diagnostics: Iterable[Diagnostic]) -> m.Picture:
        story = next((each for each in self.graph.stories if each.id == story_id), None)
        if story is None:
            raise QuestdeckError(f"There is no story called `{story_id}`.")
        if story.faulty or (self.opened.errors and not story.stands_alone):
            return m.Picture("")
        found = [
            dsl.Diagnostic(each.code, each.severity, self._span(each), each.message)
            for each in diagnostics
        ]
        links = {chapter.label: f"#chapter={chapter.label}" for chapter in story.chapters}
        return m.Picture(to_svg(story_map(story, self.graph, found), links))

    def finding(self, index: int, diagnostic: Diagnostic) -> m.Finding:
        """A line belongs to the last story, and the last chapter, that began before it."""
        span = self._span(diagnostic)
        above = [s for s in self.graph.stories if (span.file, 0) <= s.origin[:2] <= span[:2]]
        story = max(above, key=lambda each: each.origin, default=None)
        if story is None:
            return m.Finding(index, diagnostic, "", "")
        begun = [each.label for each in story.chapters if each.origin[1] <= span.line]
        return m.Finding(index, diagnostic, story.id, begun[-1] if begun else "")

    def premises(self, found: Diagnostic) -> tuple[Premise, ...]:
        """A report has what a witness assumes only in words, so its story is checked again."""
        if found.witness is None or not found.witness.assumes:
            return ()
        story = self.opened.story(found.witness.story)
        limits = DEFAULT_LIMITS.times(self.opened.effort)
        setting = Setting(self.graph, self.mission_of(story) or None, limits)
        for fault in chain(story_findings(story, self.graph, limits), false_claims(story, setting)):
            is_same = (fault.code, fault.span[:2]) == (found.code, self._span(found)[:2])
            if is_same and fault.witness and fault.witness.assumes == found.witness.assumes:
                premises = fault.witness.premises
                return msgspec.convert(premises, tuple[Premise, ...], from_attributes=True)
        raise QuestdeckError("What this finding assumes cannot be brought about at the table.")

    def _span(self, found: Diagnostic) -> dsl.Span:
        name = self._names.get(found.file, found.file)
        return dsl.Span(name, found.line, found.column, found.end_column)

    @cached_property
    def _faces(self) -> Faces:
        return Faces(self.catalogue, art_href=self._publish)

    @cached_property
    def _pictures(self) -> Pictures:
        return Pictures(self.catalogue, self._publish)

    @cached_property
    def _pictured(self) -> dict[str, dict[str, g.Chapter]]:
        """By picture, and then by the title of its story."""
        found: dict[str, dict[str, g.Chapter]] = {}
        for story in self.graph.stories:
            for chapter in (each for each in story.chapters if each.picture):
                found.setdefault(chapter.picture, {})[story.title] = chapter
        return found

    def _publish(self, picture: Picture) -> str:
        name = self._sign(picture.name) if self._sign else picture.name
        self.art[name] = picture
        return f"art/{name}" if self._sign else f"/art/{name}"  # The first stays under the link.
