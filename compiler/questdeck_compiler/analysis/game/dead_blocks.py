"""`dead-option` and `dead-branch` in rules and triggers. Chapters have their own checks."""

from __future__ import annotations

from collections.abc import Iterator

from questdeck_compiler.analysis.blocks import block_owners, is_implied
from questdeck_compiler.analysis.reach.whole_game import Reach
from questdeck_dsl.diagnostics import Diagnostic, Span
from questdeck_runtime.graph import nodes as g


def dead_blocks(layer: g.Layer, games: list[Reach]) -> Iterator[Diagnostic]:
    """An `if` in an action is left alone, since rules often guard against what never happens."""
    bearers: list[g.Rule | g.Kind | g.Story | g.Card] = [*layer.rules, *layer.kinds]
    bearers += [*layer.stories, *layer.cards]
    blocks = [(t.body, True) for bearer in bearers for t in bearer.behaviour.triggers]
    blocks += [(procedure.body, False) for procedure in layer.procedures]
    for block, in_trigger in blocks:  # grows as it goes
        for statement in block:
            owners = block_owners(statement)
            reaching = [game for game in games if game.runs(statement)] if owners else []
            for owner in owners if reaching else ():
                blocks.append((owner.body, in_trigger))
                if not isinstance(owner, g.Branch | g.Option) or is_implied(owner):
                    continue
                is_judged = in_trigger or not isinstance(statement, g.If)
                if is_judged and not any(game.runs(owner) for game in reaching):
                    yield _finding(owner, reaching[0])


def _finding(owner: g.Branch | g.Option, game: Reach) -> Diagnostic:
    from questdeck_compiler.analysis.reach.reasons import told

    span, reason = Span(*owner.origin), told(game.reasons.of_block(owner))
    if isinstance(owner, g.Option):
        message = f'No player is ever offered "{owner.text.source}". {reason}'
        fix = "Loosen its condition, provide what it needs, or remove the option."
        return Diagnostic.warning("dead-option", span, message, fix)
    fix = "Change the condition, provide what it needs, or remove the block."
    return Diagnostic.warning("dead-branch", span, f"This block never runs. {reason}", fix)
