"""The manual covers all that the product has: each code, command, option and public name."""

import ast
import re
from pathlib import Path

import click
import pytest

import questdeck
from questdeck.main import cli
from questdeck_compiler.check.codes import explained_codes, explanation, summary

ROOT = Path(__file__).parents[2]


def manual(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def codes_in_source():
    """The literal code given in each call that reports a fault."""
    codes = set()
    for file in (
        file for top in ("dsl", "compiler", "site") for file in ROOT.glob(f"{top}/**/*.py")
    ):
        for call in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(call, ast.Call) and re.search(
                r"(error|_warn|warning|Diagnostic|_Fault|\bfault|\._fault|\.unknown)$",
                ast.unparse(call.func),
            ):
                given = [
                    *call.args[:1],
                    *call.args[5:],
                    *(k.value for k in call.keywords if k.arg == "code"),
                ]
                literals = (each.value for each in given if isinstance(each, ast.Constant))
                codes.update(text for text in literals if re.fullmatch(r"[a-z-]+", str(text)))
    return codes


def test_the_pages_are_exactly_the_codes():
    assert set(explained_codes()) == codes_in_source()


@pytest.mark.parametrize("code", explained_codes())
def test_a_page_shows_the_fault_and_then_its_fix(code):
    page = explanation(code)
    assert page.startswith(f"# {code}\n\n")
    examples = re.findall(r"^```((?:quest|yaml) .*)$", page, flags=re.M)
    is_printed = f"\nwarning[{code}]" in page  # by a command other than `check`
    assert is_printed or any(re.search(f" faults={code}(,|$)", each) for each in examples)
    assert "faults=" not in examples[-1]


@pytest.mark.parametrize("code", explained_codes())
def test_the_table_of_codes_agrees_with_the_page(code):
    link = f"[`{code}`](../compiler/questdeck_compiler/check/explanations/{code}.md)"
    (row,) = (line for line in manual("diagnostics.md").split("\n") if link in line)
    assert summary(code) in row


def test_every_command_and_option_is_described():
    context, page = click.Context(cli), manual("commands.md")
    for name in cli.list_commands(context):
        section = page.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
        assert section, name
        for parameter in cli.get_command(context, name).params:
            if isinstance(parameter, click.Option):
                assert parameter.opts[0] in section, name


def test_every_public_name_is_described():
    page = manual("python.md")
    members = [name for cls in (questdeck.Content, questdeck.Game) for name in vars(cls)]
    for name in [*questdeck.__all__, *members]:
        assert name.startswith("_") or re.search(rf"[`.]{name}\b", page), name
