from rulesets import compile_files

from questdeck_compiler.check.findings import check_compilation

RULES = """
ruleset shop
kind ware
  price: number = 1
  require price > 0
    says "{this} costs {price}."
kind charm is a ware
ware apple "Apple"
  copies: 3
"""


def breaches(text, **others):
    files = {"shop.quest": RULES, "more.quest": f"use shop\n{text}\n"}
    files |= {f"{name}/m.quest": f"use shop\nmission {name}\n{t}\n" for name, t in others.items()}
    found = check_compilation(compile_files(files))
    return [(f.span.file, f.span.line, f.message) for f in found if f.code == "requirement"]


def test_sound_content():
    assert breaches("") == []


def test_a_breach_is_reported_once_for_all_copies_and_missions():
    found = breaches('charm clover "Clover"\n  price: 0\n  copies: 2', fair="", sale="")
    assert found == [("more.quest", 2, "Clover costs 0.")]


def test_a_mission_is_blamed_for_its_change():
    found = breaches("", sale="extend card apple\n  price: 0")
    assert found == [("sale/m.quest", 3, "In the mission `sale`: Apple costs 0.")]


def test_a_demand_on_the_whole_content():
    found = breaches("require count of every ware > 3")
    assert found == [("more.quest", 2, "The rules require that count of every ware > 3.")]


def test_a_story_is_judged():
    kind = 'extend kind story\n  length: number = 0\n  require length > 0\n    says "Too short."'
    found = breaches(f"{kind}\nstory tale\n  chapter 1\n    end completed")
    assert found == [("more.quest", 6, "Too short.")]


def test_a_requirement_that_cannot_run_is_reported_once():
    ((_, line, message),) = breaches("charm clover\nextend kind ware\n  require your seat > 0")
    assert line == 4
    assert "cannot be worked out for Apple" in message


def test_nothing_is_judged_while_the_writing_has_errors():
    assert breaches("charm clover\n  price: 0\n  prize: 1") == []
