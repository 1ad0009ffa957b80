"""A loop whose seats all choose at once.

Every answer is gathered before anything else happens, so no question depends on another's answer,
and the order of answering changes nothing. The loop then runs as any other, and its opening choice
takes the answer that is held.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Protocol

from questdeck_runtime.vm.routines import Block, ChoiceSite, Frame, Gathering, OptionSite

Offered = list[tuple[OptionSite, Any]]


class Asker(Protocol):
    """The part of a `State` that is used here."""

    machine: Any
    logging: bool
    seat: int

    def ask(self, site: ChoiceSite, seat: int, offered: Offered) -> None: ...

    def log_choice(self, site: ChoiceSite, option: OptionSite, item: object) -> None: ...


def question(s: Asker, f: Frame, gathering: Gathering, place: int) -> tuple[int, Offered]:
    """The seat that answers for the item at this place in the loop's list, and its options."""
    f[gathering.name], f[gathering.place] = f[gathering.items][place], place
    asked: tuple[int, Offered] = s.machine.call(gathering.listing, s, f)
    return asked


def unanswered(s: Asker, f: Frame, gathering: Gathering) -> Iterator[tuple[int, Offered]]:
    """Each question that is still open. While it is the latest, `f` is set to answer it."""
    for place, held in enumerate(f[gathering.answers]):
        if held is None and (asked := question(s, f, gathering, place))[1]:
            yield asked


def gather(s: Asker, f: Frame, gathering: Gathering) -> bool:
    """Ask the first who has not answered. False once all have, and their answers are logged."""
    for seat, offered in unanswered(s, f, gathering):
        s.ask(gathering.site, seat, offered)
        return True
    for place, held in enumerate(f[gathering.answers] if s.logging else ()):
        if held is not None:
            s.seat, _ = question(s, f, gathering, place)
            s.log_choice(gathering.site, gathering.site.options[held[0]], held[1])
    return False


def hold(f: Frame, gathering: Gathering, option: OptionSite, item: object) -> None:
    answers, place = f[gathering.answers], f[gathering.place]
    f[gathering.answers] = (*answers[:place], (option.position, item), *answers[place + 1 :])
    if option.slot:
        f[option.slot] = None


def held_option(s: Asker, f: Frame, gathering: Gathering, offered: Offered) -> Block | None:
    """What this round's answer leads to; None if an earlier round has taken it off offer."""
    held = f[gathering.answers][-1 - len(f[gathering.left])]
    for option, item in offered:
        if held == (option.position, item):
            if option.slot:
                f[option.slot] = item
            block: Block = s.machine.program.names[option.block]
            return block
    return None
