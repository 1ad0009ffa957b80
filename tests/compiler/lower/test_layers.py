"""A project on top of a ruleset that it uses."""

from pathlib import Path

import pytest
from rulesets import MARKET, compile_files

from questdeck_compiler.lower import library
from questdeck_compiler.project.discovery import Project
from questdeck_dsl.source import SourceFile
from questdeck_runtime.testing.runner import Runner, cases_of


@pytest.fixture
def bundle(monkeypatch):
    def bundle(**rulesets):
        projects = {
            name: Project(name, Path(), (SourceFile("rules.quest", "rules.quest", text),))
            for name, text in rulesets.items()
        }
        monkeypatch.setattr(library, "bundled", projects.get)

    return bundle


@pytest.mark.parametrize(
    ("own", "steps"),
    [
        ("ware silk\n  worth: 9", ["expect silk's worth == 9 and count of every ware == 12"]),
        ("value hand-limit = 8", ["expect hand-limit == 8"]),
        (
            "extend kind player\n  counter coins from 0 to 99",
            ["your coins = 50", "announce sold to every ware", "expect your coins == 50"],
        ),
        ("kind charm\ncharm amulet", ["expect count of every charm == 1"]),
        (
            "action draw <n: number> wares\n  your coins += n",
            ["set up the game", "draw 5 wares", "expect your coins == 5 and count of deck == 7"],
        ),
    ],
)
def test_own_names_shadow_the_rulesets_and_leave_its_rules_alone(bundle, own, steps):
    bundle(market=MARKET + '\ntest "theirs"\n  expect false\n')
    body = "".join(f"    {step}\n" for step in steps)
    made = compile_files(
        {"a.quest": f'use market\n{own}\ntest "it"\n  as first of players\n{body}'}
    )
    assert not made.diagnostics
    assert [Runner(made.graph).run(case) for case in cases_of(made.own_layers)] == [None]


def test_rulesets_that_use_each_other_are_refused(bundle):
    bundle(hen="ruleset hen\nuse egg\n", egg="ruleset egg\nuse hen\n")
    (fault,) = compile_files({"a.quest": "use hen\n"}).diagnostics
    assert (fault.span.file, fault.span.line) == ("egg:rules.quest", 2)
    assert "uses itself" in fault.message
