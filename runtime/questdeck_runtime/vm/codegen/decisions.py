"""Python for the statements that ask a player.

Each begins a block that only lists what is on offer, so a loaded game can simply run it again.
"""

from __future__ import annotations

from collections.abc import Callable

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.graph.walk import opening_of
from questdeck_runtime.vm import together
from questdeck_runtime.vm.blind_order import in_blind_order, may_tell
from questdeck_runtime.vm.codegen.expressions import expression, text_parts
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.routines import ChoiceSite, Gathering, OptionSite


def write_choice(w: Writer, node: g.Choice, write_block: Callable[[g.Block], None]) -> None:
    site, here = _open(w, node, node.id)
    w.continue_at(here)
    _glance(w, node, site, here)
    _list_options(w, node, site)
    after = w.block()
    if w.routine.id.startswith("trigger:"):  # A card does what it can, and that may be nothing.
        w.jump(after, "not offered")
    _ask(w, node, site, here)
    for option, made in zip(node.options, site.options, strict=True):
        has_code = option.body or id(option) in w.program.watched
        made.block = w.block() if has_code else after
        w.entered.add(made.block)
        if has_code:
            w.begin(made.block)
            w.report_reaching(option)
            write_block(option.body)
            w.jump(after)
    w.begin(after)


def _glance(w: Writer, node: g.Choice, site: ChoiceSite, here: str) -> None:
    """A bot that only wants to know where play has got to is spared a long list of options."""
    single = [option.condition for option in node.options if option.source is None]
    if not single or len(single) == len(node.options) or node.id in w.routine.gatherings:
        return
    # The shortest condition is the quickest way to know that something is on offer.
    tests = [] if None in single else sorted((expression(w, c) for c in single if c), key=len)
    with w.indented(f"if s.is_glancing and ({' or '.join(tests) or True}):"):
        w.line(f"f[0] = {here}")
        w.line(f"s.site, s.seat = {w.program.constant(site)}, {_seat(w, node)}")
        w.line("return None")


def _list_options(w: Writer, node: g.Choice, site: ChoiceSite) -> None:
    w.line("offered = []")
    for position, option in enumerate(node.options):
        w.origin = option.origin
        made = OptionSite(option, position, w.slot(option.name) if option.source else 0)
        if all(isinstance(part, str) for part in option.text.parts):
            made.text = "".join(map(str, option.text.parts))
        else:
            made.describe = _describer(w, option.text)
        site.options.append(made)
        handle = w.program.constant(made)
        if option.source is None:
            test = f"if {expression(w, option.condition)}: " if option.condition else ""
            w.line(f"{test}offered.append(({handle}, None))")
            continue
        site.fixed = False
        _offer_each(w, option, option.source, handle)


def _offer_each(w: Writer, option: g.Option, source: g.Expression, handle: str) -> None:
    gate = option.condition
    while isinstance(gate, g.Binary) and gate.operator == "and":
        gate = gate.left
    # A flag that rules out every item spares working out what the items are.
    is_flag = isinstance(gate, g.Local) and gate.name != option.name
    with w.indented(f"if {expression(w, gate) if gate and is_flag else True}:"):
        item = w.scratch()
        with w.indented(f"for {item} in {expression(w, source)}:"), w.aliased(option.name, item):
            test = f"if {expression(w, option.condition)}: " if option.condition else ""
            w.line(f"{test}offered.append(({handle}, {item}))")


def write_pick(w: Writer, node: g.Pick) -> None:
    site, here = _open(w, node, node.id)
    w.continue_at(here)
    made = _pick_option(w, node, site)
    made.block = w.block()
    w.entered.add(made.block)
    w.line(f"items = {expression(w, node.source)}")
    # Passing a seat over would tell the others that it had only one.
    fewest = 1 if node.secret or node.id in w.routine.gatherings else 2
    with w.indented(f"if len(items) < {fewest}:"):
        w.line(f"{w.local(node.name)} = first(items)")
        w.jump(made.block)
    w.line(f"offered = offers({w.program.constant(made)}, items)")
    _ask(w, node, site, here)
    w.begin(made.block)


def _pick_option(w: Writer, node: g.Pick, site: ChoiceSite) -> OptionSite:
    made = OptionSite(node, 0, w.slot(node.name))
    made.describe = _describer(w, g.Text("", (g.Builtin("in-words", (g.Local(node.name),)),)))
    site.options.append(made)
    site.fixed = False
    return made


def write_gathering(w: Writer, loop: g.ForEach) -> None:
    """Ask for every round's answer, once the loop has its list."""
    node, left, constant = opening_of(loop), w.routine.held[id(loop)], w.program.constant
    assert node is not None
    site, here = _open(w, node, f"{node.id}/at-once")
    own = (w.slot(f"#{w.numbered(purpose)}") for purpose in ("items", "answers", "place"))
    gathering = Gathering(site, w.block(), w.slot(loop.name), w.slot(left), *own)
    site.gathering = w.routine.gatherings[node.id] = gathering
    w.line(f"f[{gathering.items}] = {w.local(left)}")
    w.line(f"f[{gathering.answers}] = (None,) * len({w.local(left)})")
    w.jump(here)
    w.origin = node.origin
    w.begin(gathering.listing)
    if isinstance(node, g.Choice):
        _list_options(w, node, site)
    else:
        made = constant(_pick_option(w, node, site))
        w.line(f"offered = offers({made}, {expression(w, node.source)})")
    w.origin = node.origin
    w.line("if not offered: return 0, offered")
    w.line(f"return ({_question(w, node, site)},)")
    for option in site.options:
        option.block = w.block()
        w.begin(option.block)
        item = f"f[{option.slot}]" if option.slot else "None"
        w.line(f"{constant(together.hold)}(f, {constant(gathering)}, {constant(option)}, {item})")
        w.jump(here)
    w.begin(here)
    w.line(f"f[0] = {here}")
    w.line(f"if {constant(together.gather)}(s, f, {constant(gathering)}): return None")
    w.origin = loop.origin


def _open(w: Writer, node: g.Choice | g.Pick, point: str) -> tuple[ChoiceSite, str]:
    site, here = ChoiceSite(node, point), w.block(point)
    w.routine.choices.append(site)
    w.routine.rests[point] = node
    w.kept_apart.add(here)
    if node.prompt is not None:
        site.describe = _describer(w, node.prompt)
    return site, here


def _ask(w: Writer, node: g.Choice | g.Pick, site: ChoiceSite, here: str) -> None:
    w.origin, constant = node.origin, w.program.constant
    if gathering := w.routine.gatherings.get(node.id):
        w.line(f"block = {constant(together.held_option)}(s, f, {constant(gathering)}, offered)")
        w.line("if block: return block")
    w.line(f"f[0] = {here}")
    w.line(f"return s.ask({constant(site)}, {_question(w, node, site)})")


def _question(w: Writer, node: g.Choice | g.Pick, site: ChoiceSite) -> str:
    """The seat, and its options in an order that says nothing of a face-down card."""
    seat = _seat(w, node)
    if options := frozenset(each for each in site.options if may_tell(w.program.world, each.node)):
        constant = w.program.constant
        return f"*{constant(in_blind_order)}(s, {seat}, offered, {constant(options)})"
    return f"{seat}, offered"


def _seat(w: Writer, node: g.Choice | g.Pick) -> str:
    return f"{expression(w, node.by)}.seat + 0" if node.by else "0"


def _describer(w: Writer, text: g.Text) -> str:
    """Words are worked out only when someone reads them; bots never do."""
    name = w.block()
    with w.aside():
        w.begin(name)
        w.line(f"return {text_parts(w, text)}")
    return name
