"""Looking up a card, a rule or the table in the middle of a game."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from questdeck_dsl.spelling import did_you_mean
from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.edition import Edition
from questdeck_runtime.text import counted
from questdeck_runtime.vm.narration import as_variable, put_in_words, read
from questdeck_runtime.vm.operations import in_play
from questdeck_runtime.vm.seat_view import hidden_from, view
from questdeck_runtime.vm.seats import is_covered, moment, standing, table_paragraphs
from questdeck_runtime.vm.state import State
from questdeck_runtime.vm.things import Thing
from questdeck_workbench.console.screen import Screen
from questdeck_workbench.presentation import seat_name

_MOST_LISTED = 12


def show_card(screen: Screen, state: State, seat: int, name: str) -> None:
    from questdeck_compiler.english import printed_lines
    from questdeck_compiler.english.descriptions import printed
    from questdeck_compiler.english.pieces import joined, plain, runs_of

    machine = state.machine
    cards = machine.edition.cards
    found = _find(screen, "card", name, {card.id: card.title for card in cards.values()})
    if found is None:
        return
    card, world = cards[found], machine.world
    screen.paragraph(f"{card.title} ({card.kind.replace('-', ' ')})", "strong")
    stated = {each.name: each.value for each in card.properties}
    marked = {each.name: each.formatted for each in card.properties}
    for field in machine.edition.fields_of(card.kind).values():
        if field.role == "printed" and field.id != "source":
            value = world.constant(stated.get(field.id, field.initial), field.type)
            if value or field.id in stated:
                shown = runs_of(
                    joined([printed(t, machine.edition) for t in marked.get(field.id, ())])
                )
                screen.paragraph(
                    shown or as_variable(value), label=f"  {field.name.replace('-', ' ')}: "
                )
    copies = world.things[found].copies if found in world.things else ()
    lines = printed_lines(machine.graph, found, mission=machine.mission)
    if any(is_covered(state, copy) for copy in set(copies) - set(hidden_from(state, seat))):
        screen.paragraph("Its outcomes stay covered for now.", "faint", label="  ")
        lines = []
    for line in lines:
        screen.paragraph(runs_of(line.words) or plain(line.words), label="  " * (1 + line.depth))
    _show_prose(screen, card.flavour, machine.edition)
    for copy in copies:
        if in_play(state.v, copy) and (now := _changes(state, seat, copy)):
            screen.paragraph("; ".join(now), label="  now: ")


def show_rule(screen: Screen, edition: Edition, name: str) -> None:
    found = _find(screen, "rule", name, {rule.id: rule.title for rule in edition.rules.values()})
    if found is not None:
        rule = edition.rules[found]
        screen.paragraph(f"{rule.id} {rule.title}", "strong")
        _show_prose(screen, rule.description, edition)


def show_table(screen: Screen, state: State, seat: int) -> None:
    told = [each.runs or each.text for each in table_paragraphs(state, seat)]
    told = told or [*at_a_glance(state, seat), *_piles_and_counters(state, seat)]
    for paragraph in told or ["There is nothing to tell."]:
        screen.paragraph(paragraph)


def at_a_glance(state: State, seat: int) -> list[str]:
    """A line for each seat's standing, and one for what this seat is to keep in sight."""
    lines = []
    for each in range(len(state.machine.world.players)):
        if facts := standing(state, each, seat):
            lines.append(f"{seat_name(state, each)}: {'; '.join(fact.text for fact in facts)}")
    now = moment(state, seat) if state.status == "waiting" else []
    return [*lines, "; ".join(fact.text for fact in now)] if now else lines


def _piles_and_counters(state: State, seat: int) -> list[str]:
    """For a ruleset that does not describe its table: what the seat sees of it and the players."""
    machine, told = state.machine, []
    world = machine.world
    turn_loop = {field.id for layer in machine.edition.layers[:1] for field in layer.fields}
    for key, seen in view(state, seat)["fields"].items():
        slot = world.slots[key]
        field, owner, value = world.slot_fields[slot], world.slot_owners.get(slot), state.v[slot]
        if field.id in turn_loop or not (owner is None or owner in world.players):
            continue
        if field.role == "zone" and seen and all(isinstance(card, dict) for card in seen):
            words = f"{counted(len(seen), 'card')}, face down"
        elif isinstance(value, bool):
            words = as_variable(value)
        else:
            words = read(put_in_words(state, (value,)), seat)
        name = field.name.replace("-", " ")
        told.append(
            f"{owner.title}'s {name}: {words}" if owner else f"{name.capitalize()}: {words}"
        )
    return told


def _find(screen: Screen, sort: str, name: str, titles: Mapping[str, str]) -> str | None:
    """The id that a name or a part of one means. Otherwise, says why there is none."""
    wanted = name.strip("\"'[]").casefold()
    if not wanted:
        example = f", as in `{sort} {next(iter(titles))}`" if titles else ""
        screen.paragraph(f"Say which {sort}{example}.")
        return None
    found = (
        [key for key in titles if wanted == key.casefold()]
        or [key for key, title in titles.items() if wanted == title.casefold()]
        or [key for key, title in titles.items() if wanted in f"{key} {title}".casefold()]
    )
    if len(found) == 1:
        return found[0]
    if found:
        listed = ", ".join(f"{titles[key]} ({key})" for key in found[:_MOST_LISTED])
        screen.paragraph(f"Which {sort}? {listed}{', ...' if len(found) > _MOST_LISTED else ''}")
    else:
        screen.paragraph(
            f"There is no {sort} called `{name}`. {did_you_mean(wanted, titles) or ''}"
        )
    return None


def _changes(state: State, seat: int, thing: Thing) -> list[str]:
    """What the seat can see of a card that is no longer as it began."""
    world, told = state.machine.world, []
    for key in view(state, seat)["fields"]:
        slot = world.slots[key]
        if world.slot_owners[slot] is thing and state.v[slot] != world.initial[slot]:
            name, value = world.slot_fields[slot].name.replace("-", " "), state.v[slot]
            words = read(put_in_words(state, (value,)), seat)
            told.append(name if value is True else f"{name} {words}")
    return told


def _show_prose(screen: Screen, paragraphs: Iterable[g.Prose], edition: Edition) -> None:
    from questdeck_compiler.english.descriptions import described
    from questdeck_compiler.english.pieces import plain, runs_of

    for words in described(paragraphs, edition):
        screen.paragraph(runs_of(words) or plain(words), label="  ")
