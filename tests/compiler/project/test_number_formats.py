from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from questdeck_compiler.project.sheets.number_formats import moment_as_shown, number_as_shown

ACCOUNTS = '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1 / 6, "0%", "17%"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (-0.2, "0", "0"),
        (2.5, "0.00", "2.50"),
        (0.5, "#.##", ".5"),
        (7, "000", "007"),
        (1234567, "#,##0", "1,234,567"),
        (12500, '0.0,"k"', "12.5k"),
        (12345, "00-000", "12-345"),
        (2, "+0;-0;0", "+2"),
        (-1, "+0;-0;0", "-1"),
        (0, '+0;-0;"none"', "none"),
        (-5, '0" gp"', "-5 gp"),
        (3, '"1d"0', "1d3"),
        (3, 'General" xp"', "3 xp"),
        (3, "@", "3"),
        (4.5, "#,##0.00\\ [$€-407]", "4.50 €"),
        (-4, ACCOUNTS, "$(4.00)"),
        (0, ACCOUNTS, "$-"),
        (1, '[=1]0" turn";[Red]0" turns"', "1 turn"),
        (2, '[=1]0" turn";[Red]0" turns"', "2 turns"),
        (1.5, "# ?/?", "1 1/2"),
        (1 / 3, "# ??/??", "1/3"),
        (2, "# ?/?", "2"),
        (1.5, "?/6", "9/6"),
        (12345, "0.00E+00", "1.23E+04"),
        (5, ";;;", ""),
    ],
)
def test_a_number(value, code, shown):
    assert number_as_shown(value, code) == shown


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (date(2031, 2, 3), "m/d", "2/3"),
        (date(2031, 2, 3), "d-mmm", "3-Feb"),
        (date(2031, 2, 3), "[$-409]dddd, mmmm d, yy;@", "Monday, February 3, 31"),
        (date(2031, 2, 3), "DD.MM.YYYY", "03.02.2031"),
        (date(2031, 2, 3), "mm-dd-yy", "2031-02-03"),
        (datetime(2031, 2, 3, 13, 5), "m/d h:mm AM/PM", "2/3 1:05 PM"),
        (time(0, 1, 30), "m:ss", "1:30"),
        (time(0, 1, 30, 260000), "mm:ss.0", "01:30.3"),
        (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    ],
)
def test_a_date_or_time(value, code, shown):
    assert moment_as_shown(value, code) == shown


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.floats(-1e300, 1e300), st.text('0#?.,%/ E+-;"\\_*[]<1@hms', max_size=10))
def test_any_code_gives_a_text(value, code):
    assert isinstance(number_as_shown(value, code), str)
    assert isinstance(moment_as_shown(date(2031, 2, 3), code), str)
