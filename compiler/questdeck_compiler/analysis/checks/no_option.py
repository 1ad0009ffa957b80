"""`no-option`: play can reach a choice with nothing on offer."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.exploration import Exploration
from questdeck_compiler.analysis.flow import Ask
from questdeck_compiler.analysis.messages import (
    missing_witness,
    when,
)
from questdeck_compiler.analysis.witnesses import Witnesses
from questdeck_dsl.diagnostics import Diagnostic, Span


def empty_choices(seen: Exploration, replayer: Witnesses) -> Iterator[Diagnostic]:
    for fault in seen.empty_choices:
        step = seen.flow.steps[fault.step]
        assert isinstance(step, Ask)
        evidence = replayer.evidence(fault)
        circumstances = when(seen.flow, evidence.values, step.inputs.reads)
        yield Diagnostic.error(
            "no-option",
            Span(*step.choice.origin),
            f"A player can reach this choice with no option on offer{circumstances}."
            + missing_witness(evidence),
            "Add an option without an `if`, or loosen one of the conditions.",
            evidence.witness,
        )
