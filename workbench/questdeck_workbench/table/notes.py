"""The notes that players leave for the designer, and the games that others have replaced."""

from __future__ import annotations

from msgspec import Struct

from questdeck_runtime.errors import PlayError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.session.session import Session
from questdeck_runtime.vm.state import State
from questdeck_workbench.table import messages as m
from questdeck_workbench.table.content import Content
from questdeck_workbench.table.store import Store

MOST_NOTES = 500  # Each holds a save.
MOST_PUT_ASIDE = 20


class _Note(Struct, frozen=True):
    author: str
    text: str
    about: m.Subject
    title: str
    id: str  # of the card, chapter or choice, to find its line again after an edit
    origin: g.Origin
    game: str
    step: int


class _PutAside(Struct, frozen=True):
    game: str
    step: int


def leave_note(store: Store, game: Session, read: Session, author: str, sent: m.NewNote) -> None:
    """`read` is the game in the author's language."""
    if not sent.text.strip():
        raise PlayError("Write something in the note.")
    if len(store.labels("note", _Note)) >= MOST_NOTES:
        raise PlayError(f"The table holds {MOST_NOTES} notes at most. Ask for some to be removed.")
    step = game.position if sent.step is None else sent.step
    if not game.earliest <= step <= game.position:
        raise PlayError(f"This game has no step {step}.")
    then = game.at(step)
    about, title, key, origin = _subject(then.state, read.state, sent)
    note = _Note(author, sent.text.strip(), about, title, key, origin, _name(game), step)
    store.shelve("note", note, then)


def put_aside(store: Store, game: Session) -> None:
    store.shelve("game", _PutAside(_name(game), game.position), game)
    for number in list(store.labels("game", _PutAside))[:-MOST_PUT_ASIDE]:
        store.discard(number)


def listed(store: Store, content: Content) -> m.Notes:
    notes = []
    for number, note in store.labels("note", _Note).items():
        name, line = content.origins.get((note.about, note.id, note.origin[0]), note.origin)[:2]
        file = content.opened.files.get(name, name)
        said = note.author, note.text, note.about, note.title
        notes.append(m.Note(number, *said, file, line, note.game, note.step))
    games = [m.PutAside(n, x.game, x.step) for n, x in store.labels("game", _PutAside).items()]
    return m.Notes(notes, games[::-1])


def _name(game: Session) -> str:
    return f"{game.state.machine.edition.heading(game.state.story)}, seed {game.setup.seed}"


def _subject(state: State, read: State, sent: m.NewNote) -> tuple[m.Subject, str, str, g.Origin]:
    edition = state.machine.edition
    if sent.card:
        if sent.card not in edition.cards:
            raise PlayError("This game has no such card.")
        card = edition.cards[sent.card]
        return "card", card.title, card.id, card.origin
    if chapter := _chapter(state, read, sent):
        return "chapter", chapter.title or chapter.label, chapter.id, chapter.origin
    if state.site is not None:
        title = state.chapter.title if state.chapter else state.prompt
        return "moment", title, state.site.node.id, state.site.origin
    story = state.chapter or state.story
    origin = state.stuck_at or (story or edition.procedures["take a turn"][-1]).origin
    return "moment", "The end", "", origin


def _chapter(state: State, read: State, sent: m.NewNote) -> g.Chapter | None:
    """The page knows a chapter only as its reader does: by its heading and its story's title."""
    words = read.machine.edition
    ids = {
        chapter.id: story.title == sent.story
        for story in words.stories.values()
        for chapter in story.chapters
        if sent.chapter == (chapter.title or words.speech.chapter(chapter.label))
    }
    if state.chapter and state.chapter.id in ids:
        return state.chapter
    stories = state.machine.edition.stories.values()
    found = [chapter for story in stories for chapter in story.chapters if chapter.id in ids]
    return max(found, key=lambda chapter: ids[chapter.id], default=None)
