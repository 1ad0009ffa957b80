import pytest
from search_cases import CARDS, FOUND, REFUSED

from questdeck.publish.catalogue import open_catalogue
from questdeck_runtime.errors import QuestdeckError
from questdeck_site.query import select


@pytest.fixture(scope="module")
def cards(tmp_path_factory):
    file = tmp_path_factory.mktemp("search") / "cards.quest"
    file.write_text(CARDS, encoding="utf-8")
    return open_catalogue([str(file)])


@pytest.fixture(scope="module")
def languages():
    return open_catalogue(["examples"]), open_catalogue(["examples"], "pl")


def short(query):
    return ascii(query[:30])


@pytest.mark.parametrize("query", FOUND, ids=short)
def test_a_query_finds_its_cards(cards, query):
    assert [entry.id for entry in select(cards, query)] == FOUND[query].split()


@pytest.mark.parametrize("query", REFUSED, ids=short)
def test_a_bad_query_says_what_is_wrong_and_where(cards, query):
    part, said = REFUSED[query]
    with pytest.raises(QuestdeckError) as caught:
        select(cards, query)
    assert caught.value.part == part
    assert said in str(caught.value)


def test_a_kind_may_have_a_field_named_like_a_common_one(tmp_path):
    file = tmp_path / "notes.quest"
    file.write_text('kind note\n  text: number\n\nnote a "A"\n  text: 3\n\nnote b "B"\n  text: 1\n')
    assert [entry.id for entry in select(open_catalogue([str(file)]), "text>2")] == ["a"]


def test_a_whole_game_is_searched_by_lineage_rules_text_and_mission():
    game = open_catalogue(["ooo"])

    def value(entry, name):
        return next((each.items[0] for each in entry.values if each.name == name), None)

    expected = [
        entry
        for entry in game.entries
        if "foe" in entry.kinds
        and value(entry, "resistance") >= 3
        and value(entry, "class") != "demon"
        and ("draw" in entry.text.lower() or "discard" in entry.text.lower())
    ]
    assert expected
    assert (
        select(game, "kind:foe resistance>=3 -class:demon (text:draw or text:discard)") == expected
    )
    assert {entry.mission for entry in select(game, "mission:syrup-flood")} == {"syrup-flood"}


@pytest.mark.parametrize(
    ("original", "translated"),
    [
        ("kind:gear", "rodzaj:ekwipunek"),
        ("ground:sand", "ground:piasek"),
        ("shelter:yes", "shelter:tak"),
        ("price>1", "cena>1"),
    ],
)
def test_a_translation_answers_to_both_languages(languages, original, translated):
    english, polish = languages
    expected = [entry.id for entry in select(english, original)]
    assert expected
    for query in (original, translated):
        assert [entry.id for entry in select(polish, query)] == expected
