from fractions import Fraction

import pytest

from questdeck_runtime import markdown, text


@pytest.mark.parametrize(
    ("items", "whole", "cut"),
    [
        ("", "", ""),
        ("a", "a", "a"),
        ("ab", "a and b", "a, b"),
        ("abc", "a, b and c", "a, b, c"),
        ("abcd", "a, b and 2 more", "a, b, c and 1 more"),
    ],
)
def test_lists(items, whole, cut):
    assert text.listed(list(items), 3) == whole
    assert text.abridged(list(items), 3) == cut


def test_only_certainty_is_shown_as_certain():
    shares = [0, Fraction(1, 10**400), 0.0005, 0.25, 0.9996, 1]
    shown = ["0.0%", "<0.1%", "0.1%", "25.0%", ">99.9%", "100.0%"]
    assert [text.percent(share) for share in shares] == shown


def test_columns_line_up():
    rows = [("name", "n", ""), ("a", "100", "high")]
    assert text.aligned(rows, right=[1]) == ["  name    n", "  a     100  high"]


def test_slugs_and_digests_stay_as_users_stored_them():
    assert text.slug("Cafe\u0301 Map, the Pirate’s!") == "café-map-the-pirates"
    assert text.digest("abc", 8) == text.digest(b"abc", 8) == "ba7816bf"


def test_code_holds_any_backticks():
    assert markdown.code_span("a `b`") == "`` a `b` ``"
    assert markdown.code_block(["```"], "diff") == ["````diff", "```", "````"]
