"""The summary of a simulation, for a terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from questdeck_runtime.simulation import results as r
from questdeck_runtime.simulation.summary import table_wins
from questdeck_runtime.text import abridged, aligned, counted, truncated
from questdeck_workbench.console.screen import Screen, Style

_BAR_CELLS = 30
_MOST_ROWS = 8
_MOST_READINGS = 12
_LONGEST_TEXT = 44
_BOUNDS = {"holds": "", "unsure": "may be outside", "fails": "outside"}
_VERDICTS = {"high": "too often", "low": "too seldom", "even": ""}


def show_simulation(screen: Screen, found: r.Simulation) -> None:
    _show_heading(screen, found)
    if found.finished:
        _show_wins(screen, found)
    if found.length is not None:
        _show_length(screen, found.length)
        _show_pace(screen, found)
    if found.ends:
        _show_ends(screen, found)
    if found.measures and found.finished:
        _show_measures(screen, found.measures)
    if found.cards:
        _show_cards(screen, found)
    if found.stories and found.games:
        _show_stories(screen, found)
    _show_untaken(screen, found.options)
    _show_faults(screen, found.faults, "Games that did not finish")
    if found.comparison is not None:
        _show_faults(screen, found.comparison.before.faults, "Games that did not finish before")
        _show_comparison(screen, found.comparison)
    if found.sweep is not None:
        _show_sweep(screen, found.sweep)
    if found.bounds:
        _show_bounds(screen, found.bounds)
    if found.warnings:
        _section(screen, "Reasons for doubt")
    for each in found.warnings:
        _note(screen, each.message, "warning")


def _show_heading(screen: Screen, found: r.Simulation) -> None:
    setup = found.setup
    screen.say(": ".join(filter(None, (setup.title, setup.mission_title))), "accent")
    table = [] if setup.story else [counted(setup.players, "player")]
    bots = " and ".join(dict.fromkeys(setup.bots))
    table += [f"{bots} bot" if setup.story else f"{bots} bots", f"seed {setup.seed}"]
    table += [f"{name}={value}" for name, value in setup.settings.items()]
    table += found.comparison.changes if found.comparison else ()
    screen.paragraph(f"{counted(found.games, 'game')}, {', '.join(table)}.")
    outcomes = {"stalled": found.stalled, "stuck": found.stuck, "failed": found.failed}
    troubles = "".join(f", {games:,} {status}" for status, games in outcomes.items() if games)
    screen.say(f"{found.finished:,} finished{troubles}.", "warning" if troubles else "plain")
    if training := setup.training:
        start = f", starting from one that had played {training.inherited:,} before an edit"
        own = counted(training.games, "game")
        screen.paragraph(f"The learned bot trained on {own}{start * bool(training.inherited)}.")
    if found.interrupted:
        screen.say(f"Interrupted after {found.games:,} of {setup.games:,} games.", "warning")


def _show_wins(screen: Screen, found: r.Simulation) -> None:
    is_solo = len(found.seats) == 1
    if (is_solo or found.cooperative) and (won := table_wins(found)):
        verb = "Completed" if found.setup.story else "Won" if is_solo else "Won together"
        _section(screen, f"{verb} in {won.wins / won.games:.1%} ({won.low:.1%} to {won.high:.1%})")
    else:
        _section(screen, f"Wins: a fair share is {found.fair_share:.1%}")
        odd = {"a shared win": found.shared_wins, "no winner": found.no_winner}
        for what, games in odd.items():
            if games:
                screen.say(f"  {counted(games, 'game')} had {what}.")
    seats = () if is_solo or found.cooperative else found.seats
    groups = {"character": found.characters, "seat": seats, "bot": found.bots}
    rows: list[Sequence[str]] = []
    for heading, rates in groups.items():
        if rates:
            rows += [[""] * 6] * bool(rows)
            rows.append((heading, "games", "wins", "rate", "95% interval", ""))
            rows += [
                (w.name, f"{w.games:,}", f"{w.wins:,}", f"{w.rate:.1%}",
                 f"{w.low:.1%} to {w.high:.1%}", _VERDICTS[w.verdict])
                for w in rates
            ]  # fmt: skip
    _show_table(screen, rows)


def _show_length(screen: Screen, length: r.Length) -> None:
    usual = f"mostly {length.p10:,} to {length.p90:,}"
    spread = f"median {length.median:,}, {usual}" if length.p10 < length.p90 else length.median
    _section(screen, f"Length in {length.unit}: {spread}")
    tallest = max(each.games for each in length.histogram)
    rows = []
    for each in length.histogram:
        span = f"{each.first:,}" + f" to {each.last:,}" * (each.last > each.first)
        rows.append((span, f"{each.games:,}", "#" * -(-each.games * _BAR_CELLS // tallest)))
    _show_table(screen, rows, headed=False)


def _show_pace(screen: Screen, found: r.Simulation) -> None:
    if found.seat_decisions and not found.setup.story:
        screen.say(f"  A seat makes {found.seat_decisions.mean:,.1f} decisions in a game.")
    if found.lead_changes:
        screen.say(f"  The lead, by the score, changes hands {found.lead_changes.mean:,.1f} times.")


def _show_ends(screen: Screen, found: r.Simulation) -> None:
    _section(screen, "Why games ended")
    causes = [
        (end.games, end.text, f"{end.file}:{end.line}" * bool(end.line)) for end in found.ends
    ]
    causes += [(found.stalled, "Cut off at the limit", "")] * bool(found.stalled)
    rows = [
        (truncated(text, _LONGEST_TEXT) or "The game ends", f"{n:,}", f"{n / found.games:.1%}", at)
        for n, text, at in causes
    ]
    _show_table(screen, rows, headed=False)


def _show_measures(screen: Screen, measures: Sequence[r.MeasureSeries]) -> None:
    for measure in measures:
        _section(screen, f"Measure: {measure.name}{', for a seat' * measure.by_seat}")
        step = next(n for n in (1, 2, 5, 10, 20) if len(measure.turns) <= n * _MOST_READINGS)
        shown = [*measure.turns[step - 1 :: step], *filter(None, [measure.end])]
        has_winners = any(each.winners is not None for each in shown)
        rows = [("after turn", "games", "mean", "95% interval", "winners" * has_winners, "")]
        rows += [
            (str(x.turn or "the end"), f"{x.games:,}", f"{x.mean:,.1f}",
             f"{x.low:,.1f} to {x.high:,.1f}", "" if x.winners is None else f"{x.winners:,.1f}", "")
            for x in shown
        ]  # fmt: skip
        _show_table(screen, rows)


def _show_untaken(screen: Screen, options: Sequence[r.OptionUse]) -> None:
    left: list[tuple[r.Offer | r.OptionUse, str, r.OptionUse]]
    left = [(x, x.text, x) for x in options if not x.taken]
    left += [
        (card, f"{x.text}: {card.name}", x)
        for x in options
        for card in x.cards
        if x.taken and not card.taken
    ]
    if left:
        _section(screen, f"On offer and never taken: {len(left):,}")
        left.sort(key=lambda each: -each[0].offered)
        rows = [("option", "offered", "tried in training", "")]
        rows += [
            (truncated(text, _LONGEST_TEXT), f"{use.offered:,}", f"{use.tried or 0:,}",
             f"{option.file}:{option.line}")
            for use, text, option in left[:_MOST_ROWS]
        ]  # fmt: skip
        is_trained = left[0][0].tried is not None
        _show_table(screen, [row if is_trained else (*row[:2], row[3]) for row in rows])
    if len(left) > _MOST_ROWS:
        _note(screen, f"And {len(left) - _MOST_ROWS:,} more, which --report lists.")


def _show_sweep(screen: Screen, sweep: r.Sweep) -> None:
    _section(screen, f"Sweep of {sweep.name}, on the same seeds")
    cells: list[dict[str, str]] = []
    for point in sweep.points:
        rates = (*point.characters, *point.seats, *filter(None, [point.won]))
        means = {"Length": point.length} if point.length else {}
        means |= {f"Final {name}": each for name, each in point.measures.items()}
        cells.append({"Finished": f"{point.finished:,}"})
        cells[-1] |= {each.name: f"{each.rate:.1%}" for each in rates}
        cells[-1] |= {name: f"{each.mean:,.1f}" for name, each in means.items()}
    names = [*dict.fromkeys(name for each in cells for name in each)]
    for start in range(0, len(cells), _MOST_ROWS):
        part = slice(start, start + _MOST_ROWS)
        rows = [("", *(point.value for point in sweep.points[part]), "")]
        rows += [(name, *(each.get(name, "-") for each in cells[part]), "") for name in names]
        _show_table(screen, rows)
    _note(screen, "The JSON has each interval, and --report plots them.")


def _show_bounds(screen: Screen, bounds: Sequence[r.Bound]) -> None:
    failed = sum(each.verdict == "fails" for each in bounds)
    _section(screen, f"The project's bounds: {failed or 'none'} of {len(bounds):,} broken")
    rows: list[Sequence[str]] = [("", "figure", "95% interval", "bounds", "")]
    for each in bounds:
        form = ",.1f" if each.topic == "length" else ".1%"
        spans = (
            f"{a:{form}} to {b:{form}}" for a, b in ((each.low, each.high), (each.least, each.most))
        )
        rows.append((each.name, f"{each.value:{form}}", *spans, _BOUNDS[each.verdict]))
    _show_table(screen, rows)


def _show_cards(screen: Screen, found: r.Simulation) -> None:
    used = sum(1 for card in found.cards if card.games)
    _section(screen, f"Cards: {used:,} of {len(found.cards):,} were drawn or played")
    # Those surest to matter first: by how far the interval keeps from zero.
    shifts = [(card, card.when_drawn) for card in found.cards if card.when_drawn]
    shifts.sort(key=lambda pair: -max(pair[1].low, -pair[1].high))
    rows = [("card", "drawn", "played", "shift", "95% interval", "")]
    rows += [
        (card.name, f"{card.drawn:,}", f"{card.played:,}", _points(shift.shift),
         f"{_points(shift.low)} to {_points(shift.high)}", "more than noise" * shift.significant)
        for card, shift in shifts[:_MOST_ROWS]
    ]  # fmt: skip
    if shifts:
        _show_table(screen, rows)
        _note(
            screen,
            "Shift: the win rate of seats that drew it less that of the others, in points. "
            "It is a correlation: whoever is winning may draw more.",
        )
    _list(screen, "Never drawn", [card.name for card in found.cards if not card.games])


def _show_stories(screen: Screen, found: r.Simulation) -> None:
    chapters = [(story, each) for story in found.stories for each in story.chapters]
    endings = [each for story in found.stories for each in story.endings]
    _section(
        screen,
        f"Stories: {sum(each.games > 0 for _, each in chapters):,} of "
        f"{counted(len(chapters), 'chapter')} and {sum(each.games > 0 for each in endings):,} of "
        f"{counted(len(endings), 'ending')} were seen",
    )
    rows: list[Sequence[str]] = [("story", "games", "completed", "ended", "failed", "")]
    for story in sorted(found.stories, key=lambda story: -story.games)[:_MOST_ROWS]:
        games: Counter[str] = Counter()
        for each in story.endings:
            games[each.ending] += each.games
        counts = (story.games, games["completed"], games["ended"], games["failed"])
        rows.append((story.name, *(f"{n:,}" for n in counts), ""))
    _show_table(screen, rows)
    if len(found.stories) > _MOST_ROWS:
        _note(screen, f"And {len(found.stories) - _MOST_ROWS:,} more, which --report lists.")
    _list(screen, "Never seen", [f"{s.id}/{each.label}" for s, each in chapters if not each.games])


def _show_faults(screen: Screen, faults: Sequence[r.Fault], heading: str) -> None:
    if faults:
        _section(screen, heading)
    for fault in faults:
        place = f" at {fault.file}:{fault.line}" if fault.file else ""
        screen.say(f"  {fault.games:,} {fault.status}{place}: {fault.message}", "warning")
        if fault.replays:
            screen.say(f"    {fault.replays[0].command}")
        if len(fault.replays) > 1:
            screen.say(f"    and {counted(len(fault.replays) - 1, 'more replay')} there", "faint")


def _show_comparison(screen: Screen, comparison: r.Comparison) -> None:
    before = f"`{comparison.ref}`" if comparison.ref else "the content as written"
    before = f"the {comparison.bot} bot" if comparison.bot else before
    real = sum(each.significant for each in comparison.differences)
    _section(screen, f"Compared with {before}, on the same seeds")
    sides = (comparison.bot, "these bots") if comparison.bot else ("before", "after")
    rows = [("", *sides, "change", "95% interval", "")]
    endings = sum(each.topic == "ending" for each in comparison.differences)
    for each in comparison.differences:
        if each.topic == "ending" and endings > _MOST_ROWS and not each.significant:
            continue
        scale, unit = (1, "") if each.topic == "length" else (100, "%")
        old, new = (f"{n * scale:.1f}{unit}" for n in (each.before, each.after))
        change, low, high = (f"{n * scale:+.1f}" for n in (each.change, each.low, each.high))
        verdict = "more than noise" * each.significant
        rows.append((each.name, old, new, change, f"{low} to {high}", verdict))
    _show_table(screen, rows)
    tested = counted(len(comparison.differences), "difference")
    if real:
        screen.say(f"  {real:,} of {tested} {'is' if real == 1 else 'are'} more than noise.")
    else:
        screen.say("  No difference is more than noise. More games would show smaller ones.")


def _points(shift: float) -> str:
    return f"{shift * 100:+.1f}"


def _section(screen: Screen, heading: str) -> None:
    screen.line()
    screen.say(heading, "accent")


def _note(screen: Screen, text: str, style: Style = "faint") -> None:
    screen.paragraph(text, style, label="  ")


def _list(screen: Screen, label: str, names: Sequence[str]) -> None:
    if names:
        _note(screen, f"{label}: {abridged(names, _MOST_ROWS)}.", "plain")


def _show_table(screen: Screen, rows: Sequence[Sequence[str]], headed: bool = True) -> None:
    """Names on the left, then figures, then a remark. A heading follows each empty row."""
    figures = range(1, max(map(len, rows), default=0) - 1)
    for line in aligned(rows, screen.width_of, right=figures):
        screen.say(line, "strong" if headed else "plain")
        headed = not line
