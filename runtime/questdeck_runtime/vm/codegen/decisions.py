"""Python for the statements that ask a player.

Each begins a block that only lists what is on offer, so a loaded game can simply run it again.
"""

from __future__ import annotations

from collections.abc import Callable

from questdeck_runtime.graph import nodes as g
from questdeck_runtime.vm.codegen.expressions import expression, text_parts
from questdeck_runtime.vm.codegen.writer import Writer
from questdeck_runtime.vm.routines import ChoiceSite, OptionSite


def write_choice(w: Writer, node: g.Choice, write_block: Callable[[g.Block], None]) -> None:
    site, here = _open(w, node)
    w.line("offered = []")
    for position, option in enumerate(node.options):
        w.origin = option.origin
        made = OptionSite(option.id, position, w.slot(option.name) if option.source else 0)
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
    site, here = _open(w, node)
    site.fixed = False
    made = OptionSite(node.id, 0, w.slot(node.name))
    made.describe = _describer(w, g.Text("", (g.Builtin("in-words", (g.Local(node.name),)),)))
    made.block = w.block()
    w.entered.add(made.block)
    site.options.append(made)
    w.line(f"items = {expression(w, node.source)}")
    with w.indented("if len(items) < 2:"):
        w.line(f"{w.local(node.name)} = first(items)")
        w.jump(made.block)
    w.line(f"offered = [({w.program.constant(made)}, item) for item in items]")
    _ask(w, node, site, here)
    w.begin(made.block)


def _open(w: Writer, node: g.Choice | g.Pick) -> tuple[ChoiceSite, str]:
    site, here = ChoiceSite(node), w.block(node.id)
    w.routine.choices.append(site)
    w.kept_apart.add(here)
    if node.prompt is not None:
        site.describe = _describer(w, node.prompt)
    w.continue_at(here)
    return site, here


def _ask(w: Writer, node: g.Choice | g.Pick, site: ChoiceSite, here: str) -> None:
    w.origin = node.origin
    w.line(f"f[0] = {here}")
    seat = f"{expression(w, node.by)}.seat + 0" if node.by else "0"
    w.line(f"return s.ask({w.program.constant(site)}, {seat}, offered)")


def _describer(w: Writer, text: g.Text) -> str:
    """Words are worked out only when someone reads them; bots never do."""
    name = w.block()
    with w.aside():
        w.begin(name)
        w.line(f"return {text_parts(w, text)}")
    return name
