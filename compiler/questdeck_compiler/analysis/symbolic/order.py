"""The order of the variables in a diagram, which decides its size.

Counters come first: nearly every step changes one, and that then leaves the flags below untouched.
Counters that meet in a sum or a comparison have their bits interleaved. Flags follow, latest set
first, except that a flag set on the strength of one other flag sits beside it.
"""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.flow import Ask, Flow, Fork, Step, Update, inputs_of
from questdeck_compiler.analysis.liveness import Liveness
from questdeck_runtime.graph import nodes as g


def variable_groups(flow: Flow, liveness: Liveness) -> list[list[str]]:
    """From the top of the diagram down. The bits of each group are to be interleaved."""
    kept = {*liveness.live, *liveness.everywhere}
    updates = [
        (index, step)
        for index in sorted(liveness.needed, key=lambda index: (flow.depth[index], index))
        if isinstance(step := flow.steps[index], Update)
    ]
    names = [*(step.variable for _, step in updates), *sorted(kept)]
    groups = {name: [name] for name in reversed(dict.fromkeys(names))}

    def join(related: list[str]) -> None:
        for name in related[1:]:
            first, other = groups[related[0]], groups[name]
            if first is not other:
                first += other
                groups.update(dict.fromkeys(other, first))

    def only(flags: bool, reads: tuple[str, ...]) -> list[str]:
        return [name for name in reads if flow.variables[name].is_flag == flags]

    for index in flow.depth:
        for condition in conditions_of(flow.steps[index]):
            for comparison in _comparisons(condition):
                join(only(False, inputs_of([comparison]).reads))
    for index, step in updates:
        if not flow.variables[step.variable].is_flag:
            join([step.variable, *only(False, step.inputs.reads)])
            continue
        causes = only(True, step.inputs.reads or _guard_reads(flow, liveness, index))
        if len(causes) == 1 and len(groups[step.variable]) == 1:
            join([*causes, step.variable])
    distinct = {id(group): group for group in groups.values()}
    return sorted(distinct.values(), key=lambda group: flow.variables[group[0]].is_flag)


def conditions_of(step: Step) -> list[g.Expression | None]:
    if isinstance(step, Ask):
        return [option.condition for option in step.choice.options]
    return list(step.conditions) if isinstance(step, Fork) else []


def _comparisons(node: g.Expression | None) -> Iterator[g.Expression]:
    if isinstance(node, g.Unary):
        yield from _comparisons(node.operand)
    elif isinstance(node, g.Binary) and node.operator in ("and", "or"):
        yield from _comparisons(node.left)
        yield from _comparisons(node.right)
    elif isinstance(node, g.Binary):
        yield node


def _guard_reads(flow: Flow, liveness: Liveness, index: int) -> tuple[str, ...]:
    """What is read by the condition whose block begins with this update."""
    if len(liveness.before[index]) != 1:
        return ()
    step = flow.steps[liveness.before[index][0]]
    if isinstance(step, Ask):
        return inputs_of([step.choice.options[step.exits.index(index)].condition]).reads
    return step.inputs.reads if isinstance(step, Fork) else ()
