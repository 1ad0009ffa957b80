"""Plays a game for one check: all of a small one, and a fixed amount of a large one."""

from __future__ import annotations

from collections.abc import Container, Sequence

from questdeck_compiler.analysis.game.ruled_out import is_never_read
from questdeck_compiler.analysis.limits import DEFAULT_LIMITS, Budget, Limits
from questdeck_compiler.analysis.parts import Game, Part, Variant, is_only_a_name
from questdeck_compiler.analysis.play.evidence import Evidence, Sighting, mark_of
from questdeck_compiler.analysis.play.listing import Listing
from questdeck_compiler.analysis.play.scripts import Table
from questdeck_compiler.analysis.play.search import Search
from questdeck_compiler.analysis.play.stretches import Style
from questdeck_compiler.analysis.play.tables import seat_counts
from questdeck_compiler.analysis.play.watcher import ALONE
from questdeck_runtime.errors import QuestdeckError
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.graph.walk import walk
from questdeck_runtime.vm.world import World

# Cards and pieces, copies included. With more, a listing is not begun, as it would only waste time.
_MOST_THINGS = 100
# With more targets than this, following their conditions would leave no work for reaching them.
_FEW_TARGETS = 150
_OPENING = 3  # times the usual work, to open the stories that have a finding


class Survey:
    """Directed play makes for `targets`, or else for every part; and first for those `accused`.

    Those are the lines about to be reported as never reached. One that `is_hopeful` does not ask
    the side from above whether the game reads a story.
    """

    def __init__(
        self,
        game: Game,
        limits: Limits,
        accused: Container[g.Origin] = (),
        targets: Sequence[Part] = (),
        *,
        is_hopeful: bool = False,
    ) -> None:
        self.game, self._limits, self._is_hopeful = game, limits, is_hopeful
        self.evidence = Evidence(game)
        self._budget = Budget(limits.listing, "")
        self._sizes = {variant: self._size(variant) for variant in game.variants}
        self.playable = [variant for variant, size in self._sizes.items() if size is not None]
        self.listings = {v: each for v in self.playable if (each := self._listing(v, ""))}
        # By `id`, the stories that no game reads, with their listings if they are small.
        self.unread: dict[int, list[Listing | None]] = {}
        for story in filter(self._is_unread, game.stories):
            self.unread[id(story)] = [self._listing(v, story.id) for v in game.variants_of(story)]
        targets = [p for p in targets or game.parts if p.variants and not self.is_listed(p)]
        if limits.play and (targets or len(self.listings) < len(self.playable)):
            self._search(targets, accused)

    def _size(self, variant: Variant) -> int | None:
        """None if it cannot be laid out, which other checks report."""
        try:
            edition = Edition(self.game.graph, variant)
            things = World(edition, edition.players[0], {}).things.values()
        except QuestdeckError:
            return None
        return sum(thing.kind != "chapter" for thing in things)

    def _listing(self, variant: Variant, story: str) -> Listing | None:
        most = _MOST_THINGS * max(self._limits.listing // DEFAULT_LIMITS.listing, 1)
        if self._budget.left <= 0 or (self._sizes.get(variant) or most + 1) > most:
            return None
        listing = Listing(self.game, variant, story, self._budget)
        self.evidence.add(listing.evidence)
        return listing if listing.complete else None

    def is_read(self, story: g.Story) -> bool:
        """Whether some play of the whole game has opened it."""
        return any(id(chapter) in self.evidence.in_game for chapter in story.chapters)

    def _is_unread(self, story: g.Story) -> bool:
        return not self.is_read(story) and all(
            (variant in self.listings and self.listings[variant].exhaustive)
            or (not self._is_hopeful and is_never_read(self.game.graph, variant, story))
            for variant in self.game.variants_of(story)
        )

    def _listings_of(self, part: Part) -> list[Listing | None]:
        in_game = [self.listings.get(variant) for variant in part.variants] or [None]
        if id(part.story) not in self.unread:
            return in_game
        # The triggers of a story can fire in a game that never opens it.
        is_trigger = isinstance(part.holder or part.node, g.Trigger)
        return [*self.unread[id(part.story)], *(in_game if is_trigger else ())] or [None]

    @property
    def every_listing(self) -> list[Listing]:
        alone = (each for listings in self.unread.values() for each in listings if each)
        return [*self.listings.values(), *alone]

    def is_listed(self, part: Part) -> bool:
        """Whether every fault that play can meet there is known."""
        return all(self._listings_of(part))

    def is_exhausted(self, part: Part) -> bool:
        """Whether no play can show the part, unless one has."""
        return all(each and each.exhaustive for each in self._listings_of(part))

    def sighting(self, part: Part, mark: int | None = None) -> Sighting | None:
        """A play that shows the part, or else a mark that goes with it."""
        mark = mark_of(part) if mark is None else mark
        alone = self.evidence.alone.get(mark) if id(part.story) in self.unread else None
        return self.evidence.in_game.get(mark) or alone

    def _search(self, targets: list[Part], accused: Container[g.Origin]) -> None:
        game, work = self.game, self._limits.play
        suspects = [part for part in targets if part.node.origin in accused]
        is_few = len(targets) <= _FEW_TARGETS
        work = work if is_few else work // 2  # Its moves are slower, as much new code is written.
        search = Search(game, game.parts, 0, Style(1, 0, horizon=3 if is_few or suspects else 0))
        search.watch_conditions(targets if is_few else suspects[:_FEW_TARGETS])
        alone = self._to_play_alone(search)
        for story in alone:
            table = Table(
                home := game.home(story), seat_counts(game.graph, home)[0], story=story.id
            )
            end = search.play.spent + work // 2 // len(alone)
            search.pursue([part for part in targets if part.story is story], [table], end)
            search.wander([table], min(end, search.play.spent + work // 10))
        if tables := self._tables(is_few, set(map(game.home, alone))):
            search.pursue(suspects, tables, search.play.spent + work // 4)
            targets = [part for part in targets if id(part.story) not in self.unread]
            search.pursue(targets, tables, work)
            search.wander(tables, min(work, search.play.spent + work // 4))
            search.pursue(self._openings(suspects), tables, search.play.spent + _OPENING * work)
        self.evidence.add(search.play.evidence)

    def _openings(self, suspects: list[Part]) -> list[Part]:
        """What is proved of a story may hold only if the game reads it."""
        stories = (part.story for part in suspects if id(part.story) not in self.unread)
        firsts = {id(story.chapters[0]) for story in stories if story and story.chapters}
        return [part for part in self.game.parts if id(part.node) in firsts]

    def _to_play_alone(self, search: Search) -> list[g.Story]:
        """Those that no game reads; and the rest, if the ruleset says how to play one alone."""
        game = self.game
        has_way = any(p.id == ALONE for layer in game.graph.content[1:] for p in layer.procedures)
        stories = []
        for story in (each for each in game.stories if game.home(each) in self.playable):
            if id(story) in self.unread:
                stories += [] if all(self.unread[id(story)]) else [story]
            elif has_way and game.home(story) not in self.listings:
                stories.append(story)
                # Alone, a story is let past a goal that nobody has met, which no real game does.
                jumps = (node for node in walk(story.chapters) if isinstance(node, g.Goto | g.End))
                search.play.avoid(
                    j for j in jumps if any(type(n) is g.Deferred for n in walk(j.gate))
                )
        return stories

    def _tables(self, has_time: bool, homes: set[Variant]) -> list[Table]:
        """Each table needs code of its own, so a check with much to show keeps to one a variant.

        The smallest tables of the `homes` have theirs already, from stories played alone.
        """
        graph, tables = self.game.graph, []
        variants = [each for each in self.playable if each not in self.listings]
        if not has_time and None in variants:
            variants = [each for each in variants if not is_only_a_name(graph, each)]
        has_rivals_elsewhere = any(seat_counts(graph, v)[-1] > 1 for v in set(variants) - homes)
        for variant in variants:
            counts = seat_counts(graph, variant)
            two = min(max(2, counts[0]), counts[-1])
            one = counts[0] if variant in homes and has_rivals_elsewhere else two
            # The smallest is tried most, since its plays are the shortest.
            chosen = [counts[0], counts[0], two] if has_time else [one]
            tables += [Table(variant, players) for players in chosen]
        return tables
