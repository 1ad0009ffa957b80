"""ink collects choices as it runs, and shows them when it stops. This finds them for each stop."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from questdeck_compiler.interop.ink import steps as s
from questdeck_compiler.interop.ink.draft import Draft
from questdeck_compiler.interop.ink.refusal import Refusal
from questdeck_compiler.interop.ink.tunnels import onward_targets, returning_pieces
from questdeck_compiler.interop.ink.values import Out
from questdeck_dsl.diagnostics import Span

DEEPEST_THREADS = 30  # threads, diverts and tunnels that are followed with choices on offer
_NO_TURNS = ("if", "random")
_OFFERED = s.Op("offered")


class _Entry(Struct, eq=False):
    """An option that ink has collected, if its `test` holds."""

    option: s.Option
    test: s.Value | None
    block: Out  # Steps can be put in after `mark`, which is where it was collected.
    mark: s.Step
    thread: str
    known: dict[str, s.Value]  # temporary variables with fixed values then
    is_plain: bool = True
    has_flag: bool = False


class _Path(NamedTuple):
    """What is true of the way that has been followed since the last choice."""

    entries: list[_Entry]
    known: dict[str, s.Value]
    followed: tuple[str, ...] = ()
    thread: str = ""
    callers: tuple[tuple[Out, _Path], ...] = ()  # where the tunnels that were followed go back to
    outer_callers: int = 0  # how many of them were entered before the thread

    def fork(self) -> _Path:
        return self._replace(entries=list(self.entries), known=dict(self.known))

    @property
    def is_busy(self) -> bool:
        return bool(self.entries or self.thread or self.callers)


def gather_choices(draft: Draft) -> None:
    """Drops the pieces that are not needed. Words that no play reaches are kept, for `check`."""
    collector, kept = _Collector(draft), dict[str, None]()
    for root, piece in list(draft.pieces.items()):
        has_words = any(isinstance(x, s.Say | s.Option | s.Set) for x in s.every_step(piece.body))
        is_wanted = piece.sort == "knot" or (piece.sort == "part" and has_words)
        pending = [root] if is_wanted and root not in collector.absorbed else []
        while pending:
            if (key := pending.pop()) not in kept:
                kept[key] = None
                collector.rewrite(key)
                pending += s.pieces_named(draft.pieces[key].body)
    draft.pieces = {key: piece for key, piece in draft.pieces.items() if key in kept}
    steps = (step for piece in draft.pieces.values() for step in s.every_step(piece.body))
    parts = s.within(part for step in steps for part in s.parts_of(step))
    turns = Counter(x.at for x in parts if isinstance(x, s.Forms) and x.manner not in _NO_TURNS)
    for at in (at for at, count in turns.items() if count > 1):
        draft.facts.add("copied", at)


class _Collector:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._raw = {key: piece.body for key, piece in draft.pieces.items()}
        steps = [step for body in self._raw.values() for step in s.every_step(body)]
        self._asking = s.leading_to(
            draft.pieces, lambda x: isinstance(x, s.Option | s.Wait), (s.Goto, s.Tunnel, s.Thread)
        )
        self._returning = returning_pieces(draft.pieces) | onward_targets(draft.pieces).keys()
        self._leaking = s.leading_to(
            draft.pieces,
            lambda x: isinstance(x, s.Return | s.Goto) and bool(draft.facts.of("leaks", x.at)),
        )
        self._threaded = Counter(each.piece for each in steps if isinstance(each, s.Thread))
        self._named = Counter(key for body in self._raw.values() for key in s.pieces_named(body))
        self._offers: dict[tuple[Span, ...], str] = {}
        self._opening: Out = []
        self._key = ""
        self.absorbed: set[str] = set()  # the pieces that were copied into others

    def rewrite(self, key: str) -> None:
        piece, self._key, self._opening = self._draft.pieces[key], key, []
        out: Out = []
        try:
            if piece.sort != "offer":
                self._follow(self._raw.setdefault(key, piece.body), _Path([], {}), out)
                piece.body = self._opening + out
        except Refusal as refusal:
            self._draft.refuse(refusal)

    def _follow(self, steps: Out, path: _Path, out: Out) -> None:
        """Copies steps to `out`, until the way leaves, or they or their thread run out."""
        for index, step in enumerate(steps):
            self._draft.spend(step.at)
            step = self._with_counts(step, path)
            if isinstance(step, s.Option):
                self._collect(step, path, out)
            elif isinstance(step, s.If) and self._must_fork(step, path):
                return self._branches(step, steps[index + 1 :], path, out)
            elif isinstance(step, s.If):
                self._branches(step, [], path, out)
            elif isinstance(step, s.Thread):
                inner = path._replace(thread=step.piece, outer_callers=len(path.callers))
                self._enter(step, inner, out)
            elif isinstance(step, s.Wait):
                return None if path.thread else self._stop(step, path, out)
            elif isinstance(step, s.Tunnel) and self._is_followed(step, path.is_busy):
                callers = (*path.callers, (steps[index + 1 :], path))
                return self._enter(step, path._replace(callers=callers), out)
            elif isinstance(step, s.Goto | s.Return) and path.is_busy:
                return self._jump(step, path, out)
            else:
                self._changes(step, path)
                out.append(replace(step))
                if isinstance(step, s.Set) and isinstance(step.value, s.Const | s.Address):
                    path.known[step.key] = step.value
            if s.leaves(out):
                break
        return None

    def _is_followed(self, step: s.Step, is_busy: bool) -> bool:
        piece = step.piece if isinstance(step, s.Tunnel) else ""
        return piece in self._leaking or (is_busy and piece in self._asking)

    def _jump(self, step: s.Goto | s.Return, path: _Path, out: Out) -> None:
        if isinstance(step, s.Goto) and not step.leaves_tunnel:
            self._enter(step, path, out)
        elif len(path.callers) == path.outer_callers:
            self._draft.facts.add("leaks", step.at)
            message = "This leaves a tunnel while a choice is on offer, or inside a thread."
            raise Refusal(step.at, message, "Put the choices after the tunnel.")
        elif isinstance(step, s.Goto):
            self._enter(step, path._replace(callers=path.callers[:-1]), out)
        else:
            rest, caller = path.callers[-1]
            self._follow(rest, caller._replace(entries=path.entries, known=path.known), out)

    def _enter(self, step: s.Goto | s.Thread | s.Tunnel, path: _Path, out: Out) -> None:
        if step.piece in path.followed or len(path.followed) >= DEEPEST_THREADS:
            message = "This loops in a thread, or while a choice is already on offer."
            raise Refusal(step.at, message, "Write the choices out, each with its condition.")
        self.absorbed.add(step.piece)
        body = self._raw.get(step.piece) or self._draft.pieces[step.piece].body
        self._follow(body, path._replace(followed=(*path.followed, step.piece)), out)

    def _must_fork(self, step: s.If, path: _Path) -> bool:
        """Whether the steps below it have to be followed from each of its branches."""
        inner = list(s.every_step([step]))
        is_busy = path.is_busy or any(isinstance(each, s.Option | s.Thread) for each in inner)
        comes_back = (path.thread or path.callers) and any(isinstance(x, s.LEAVING) for x in inner)
        return bool(comes_back or any(self._is_followed(each, is_busy) for each in inner))

    def _branches(self, step: s.If, rest: Out, path: _Path, out: Out) -> None:
        branches = [*step.branches]
        if rest and branches[-1].test is not None:
            branches.append(s.Branch(step.at, None, [], is_added=True))
        made = s.If(step.at, [replace(each, body=[]) for each in branches], step.is_random)
        failed: list[s.Value] = []
        added: list[_Entry] = []
        known = [path.known]
        paths = [path.fork() for _ in branches]
        for branch, own, inner in zip(branches, made.branches, paths, strict=True):
            self._follow(branch.body + rest, inner, own.body)
        ways_on = sum(not s.leaves(each.body) for each in made.branches) + bool(branches[-1].test)
        for branch, own, inner in zip(branches, made.branches, paths, strict=True):
            if not s.leaves(own.body):
                known.append(inner.known)
                for entry in inner.entries[len(path.entries) :]:
                    added.append(entry)
                    if ways_on == 1:
                        continue
                    if step.is_random or s.reads(s.parts_of(step)) & self._draft.writes(own.body):
                        self._flag(entry)
                    if not entry.has_flag:
                        entry.test = s.both(*failed, branch.test, entry.test)
                    entry.is_plain = False
            failed += [s.negated(branch.test)] if branch.test else []
        for key, value in list(path.known.items()):
            if any(each.get(key) != value for each in known):
                del path.known[key]
        path.entries.extend(added)
        out.append(made)

    def _collect(self, option: s.Option, path: _Path, out: Out) -> None:
        out.append(mark := s.Gap(option.at, "mark"))
        entry = _Entry(replace(option), option.test, out, mark, path.thread, dict(path.known))
        for rest, _ in reversed(path.callers):  # It is chosen inside those tunnels.
            inner = self._draft.new_piece(option.at, option.flow, entry.option.body)
            after = self._draft.new_piece(option.at, option.flow, rest)
            entry.option.body = [s.Tunnel(option.at, inner), s.Goto(option.at, after)]
            entry.is_plain = False
        path.entries.append(entry)

    def _on_offer(self, entry: _Entry) -> s.Value:
        option = entry.option
        unused = s.Op("==", (s.Var(option.count), s.ZERO)) if option.once else None
        return s.both(unused, entry.test) or s.TRUE

    def _with_counts(self, step: s.Step, path: _Path) -> s.Step:
        """`CHOICE_COUNT()` is the sum of what has been collected."""
        if _OFFERED not in s.within(s.parts_of(step)):
            return step
        if self._draft.pieces[self._key].sort == "scene":
            message = "`CHOICE_COUNT()` cannot be carried over from inside a function."
            raise Refusal(step.at, message, "Use it where the function is called.")
        for entry in path.entries:
            if not entry.is_plain:
                self._flag(entry)
        terms = [s.Op("either", (self._on_offer(each), s.ONE, s.ZERO)) for each in path.entries]
        total: s.Value = s.ZERO
        for index, term in enumerate(terms):
            total = s.Op("+", (total, term)) if index else term
        return s.with_values(step, lambda value: total if value == _OFFERED else None)

    def _flag(self, entry: _Entry) -> None:
        """Notes whether it was collected, since its test may not tell by the time of the stop."""
        if entry.has_flag:
            return
        at = entry.option.at
        flag = self._draft.added(
            at, "offered", s.FALSE, f"(offered {self._key} {at} {len(self._opening)})"
        )
        self._opening.append(s.Set(at, flag.key, s.FALSE))
        self._put(
            entry, s.Set(at, flag.key, self._on_offer(replace(entry, test=entry.option.test)))
        )
        entry.test, entry.has_flag, entry.is_plain = flag, True, False
        entry.option.once = False

    def _put(self, entry: _Entry, step: s.Step) -> None:
        entry.block.insert(entry.block.index(entry.mark) + 1, step)
        entry.mark = step

    def _changes(self, step: s.Step, path: _Path) -> None:
        """Keeps what has been collected as it was, in spite of this step."""
        if not isinstance(step, s.Set | s.Count | s.Play | s.Tunnel):
            return
        if not path.entries and not path.known:
            return
        written = self._draft.writes([step])
        for key in sorted(written):
            path.known.pop(key, None)
            variable = self._draft.variables[key]
            for entry in path.entries:
                option = entry.option
                is_own = variable.role == "temporary" and variable.flow == option.flow
                is_kept = any(isinstance(x, s.Set) and x.key == key for x in option.body)
                if (is_own and not is_kept) or key in s.reads(option.words or ()):
                    self._keep(entry, key, is_own)
                if key in s.reads([self._on_offer(entry)]):
                    self._flag(entry)

    def _keep(self, entry: _Entry, key: str, is_own: bool) -> None:
        option, value = entry.option, entry.known.get(key)
        if value is None:
            name, mark = (
                self._draft.variables[key].name,
                f"{self._key} {len(self._draft.variables)}",
            )
            value = self._draft.added(option.at, f"{name}-then", key=f"(then {key} {mark})")
            self._draft.holds(value.key, s.Var(key))
            self._put(entry, s.Set(option.at, value.key, s.Var(key)))

        def change(each: s.Value) -> s.Value | None:
            return value if each == s.Var(key) else None

        option.words = option.words and s.changed_parts(option.words, change)
        if entry.test == option.test and option.test:
            entry.test = option.test = s.changed(option.test, change)
        if is_own:  # ink gives each choice its own copy.
            option.body = [s.Set(option.at, key, value), *option.body]
        entry.is_plain = False

    def _stop(self, wait: s.Wait, path: _Path, out: Out) -> None:
        shown = [each for each in path.entries if each.option.words is not None]
        fallbacks = [each for each in path.entries if each.option.words is None]
        for entry in shown:
            for part in s.within(entry.option.words or ()):
                if isinstance(part, s.Forms) and part.manner != "if" and not entry.is_plain:
                    self._draft.facts.add("copied", part.at)
        last: Out = [s.End(wait.at) if wait.done else s.Stuck(wait.at)]
        instead = self._fallbacks(fallbacks, last)
        if not shown:
            out += instead
            return
        choice = s.Choice(shown[0].option.at, list(self._options(shown)))
        is_sure = any(self._on_offer(each) == s.TRUE for each in shown)
        if fallbacks or (wait.done and not is_sure and self._may_run_out(shown)):
            at = fallbacks[0].option.at if fallbacks else wait.at
            choice.otherwise = s.Branch(at, None, instead, is_added=not fallbacks)
        out.append(choice)

    def _may_run_out(self, entries: list[_Entry]) -> bool:
        return all(each.test is not None or self._comes_back(each) for each in entries)

    def _comes_back(self, entry: _Entry) -> bool:
        """Whether it may be offered again after it has been taken."""
        seen = dict.fromkeys(s.pieces_named(entry.option.body))
        first, pending = set(seen), list(seen)
        for key in pending:  # grows as it goes
            body = self._raw.get(key) or self._draft.pieces[key].body
            if key in self._returning and self._draft.pieces[key].sort != "scene":
                return True
            for other in s.pieces_named(body):
                if other in first:
                    return True
                if other not in seen:
                    seen[other] = None
                    pending.append(other)
        return not entry.is_plain or any(self._named[key] > 1 for key in first)

    def _fallbacks(self, entries: list[_Entry], last: Out) -> Out:
        branches = []
        for entry in entries:
            option = entry.option
            test = self._on_offer(entry) if option.once and self._comes_back(entry) else entry.test
            notes = [s.Note(option.at, words) for words in option.notes]
            body = [*notes, *map(replace, option.body)]
            branches.append(s.Branch(option.at, None if test == s.TRUE else test, body))
            if branches[-1].test is None:
                break
        else:
            branches.append(s.Branch(last[0].at, None, last, is_added=True))
        return branches[0].body if len(branches) == 1 else [s.If(branches[0].at, branches)]

    def _options(self, entries: list[_Entry]) -> Iterator[s.Option | s.Offer]:
        """The options of a thread that is used in several places become a scene."""
        for thread, group in groupby(entries, lambda each: each.thread):
            run = list(group)
            options = [
                replace(x.option, test=x.test, body=list(map(replace, x.option.body))) for x in run
            ]
            bodies = (key for each in options for key in s.pieces_named(each.body))
            is_shared = self._threaded[thread] > 1 and all(each.is_plain for each in run)
            if not is_shared or any(key in self._returning for key in bodies):
                yield from options
                continue
            identity = tuple(each.at for each in options)
            if identity not in self._offers:
                options = [replace(each, gather="") for each in options]
                at, source = options[0].at, self._draft.pieces[thread]
                key = self._draft.new_piece(at, source.flow, [s.Choice(at, [*options])])
                self._draft.pieces[key].sort, self._draft.pieces[key].name = "offer", source.name
                self._offers[identity] = key
            yield s.Offer(options[0].at, self._offers[identity])
