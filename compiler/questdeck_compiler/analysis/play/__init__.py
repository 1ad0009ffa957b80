"""The side from below: plays the real interpreter, choosing options and luck.

A small game is listed whole (`listing`), which decides everything about it. A large one gets a
fixed amount of directed play (`search`), which can show that something happens, and no more.

| Job | Files |
|---|---|
| what one check plays, and what `--coverage` adds | `survey`; `campaign`, `jobs` |
| a play as data, and playing it | `scripts`, `tables`, `watcher`, `replay`, `evidence` |
| fitting a play to an edit | `realigning` |
| listing | `listing`, `luck`, `positions`, `order`, `seeds`, `loops` |
| directed play | `search`, `stretches`, `pursuit`, `guide`, `archive`, `frontier`, `contests` |
| choosing options in it | `policy`, `courier`, `habits` |
| choosing cards in it | `card_routes`, `stacking` |
| reporting | `findings`, `culprits`, `shortening` |

Invariants: every play starts from the real setup and assumes nothing. A play is a `Script`, and is
played again by `replay`, as `questdeck play` would play it, before it is reported.
"""
