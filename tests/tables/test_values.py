"""Numbers and dates are read as people type them, and never guessed."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables.projects import column, projects
from tests.tables.support import the_fault, xlsx


@pytest.mark.parametrize(
    ("typed", "value"),
    {
        "1 234,5": 1234.5,
        "1\u202f234": 1234,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "NT$ 1,234,567": 1234567,
        "EUR 12,5": 12.5,
        "€ 1.200,-": 1200,
        "1.200,- €": 1200,
        "Fr. 1'200.–": 1200,
        "1 200 kr.": 1200,
        "Rs. 1,200.50": 1200.5,
        "Rs.50": 50,
        "3 400 Kč": 3400,
        "$1,200.50 USD": 1200.5,
        "NT$1,200,000元": 1200000,
        "US $5": 5,
        "1 200 Ft": 1200,
        "HUF 1200": 1200,
        "₦1,200.5": 1200.5,
        "COP $ 1.200.000": 1200000,
        "1200 CLP": 1200,
        "-0": 0,
        "None": None,
        "USD $5": 5,
        "5 US $": 5,
        "RMB¥500": 500,
        "TWD$500": 500,
        "新臺幣1,200,000元": 1200000,
        " $ -   ": 0,
        "NT$-": 0,
        "-   €": 0,
        "$ (40)": -40,
        "(40)": -40,
        "−40": -40,
        "40-": -40,
        "-$5": -5,
        "1.5E+3": 1500,
        "0,125": 0.125,
        ".5": 0.5,
        "１２": 12,
        "١٢٫٥": 12.5,
        "12 %": 12,
        "n/a": None,
        "#N/A": None,
        "Unknown": None,
        "Not known": None,
        "don't know": None,
    }.items(),
)
def test_numbers_are_read_as_typed(typed, value):
    assert column("cost", typed) == [value]


@pytest.mark.parametrize(
    "typed",
    ["1.2M", "about 3", "3-4", "1,23,4", "1_000", "inf", "1e999", "10²", "#DIV/0!", "12 34", "€5 USD", "$5 EUR"],
)
def test_what_is_not_quite_a_number_is_never_guessed(typed):
    assert "row 3, column B (cost)" in the_fault(column, "cost", "5", typed)


@pytest.mark.parametrize(
    "typed", ["1.2 M€", "5 k€", "5k$", "M$5", "3 bn£", "5萬元", "max $5", "EUR $5", "12 ft", "D263845"]
)
def test_a_multiple_is_never_taken_for_part_of_a_currency_sign(typed):
    assert "not a number" in the_fault(column, "cost", typed)


def test_a_sign_must_be_able_to_mean_the_currency_of_its_column():
    def costs(typed):
        return projects(f"id;cost (USD)\nA;{typed}\n")[0]["inputs"]["cost"]

    assert [costs(typed) for typed in ("$5", "US $5", "5 usd")] == [5, 5, 5]
    for typed in ("¥5", "5元", "HK$5", "CA $5", "₩5", "5 kr", "£5", "€ -"):
        assert "another currency" in the_fault(costs, typed)


@pytest.mark.parametrize("cells", [("$5", "€6"), ("12%", "0.15")])
def test_a_column_may_not_mix_units(cells):
    assert "not in one unit" in the_fault(column, "cost", *cells)


@given(st.integers(-(10**13), 10**13), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]))
def test_any_amount_survives_any_way_of_writing_it(cents, marks):
    typed = f"{cents / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert column("cost", typed) == [cents / 100]


def test_an_ambiguous_number_names_the_option_that_settles_it():
    assert "--decimal" in the_fault(column, "cost", "1.234", "2.500")
    assert column("cost", "1.234", decimal="comma") == [1234]
    assert column("cost", "1.234", decimal="point") == [1.234]
    assert column("cost", "1.234", "7,5") == [1234, 7.5]
    assert "--decimal" in the_fault(column, "cost", "7.5", decimal="comma")


@pytest.mark.parametrize(
    "typed",
    [
        "2024/1/31",
        "31 Jan 2024",
        "January 31, 2024",
        "31-Jan-24",
        "2024年1月31日",
        "20240131",
        "2024-01-31+08:00",
        "2024-01-31Z",
        "2024-01-31-05:00",
        "2024-01-31T23:00:00-05:00",
        "31JAN2024",
        "Wednesday, January 31st, 2024 3:00 PM",
        "31-ene-24",
        "miércoles, 31 de enero de 2024",
        "31. Januar 2024",
        "31 janv. 2024",
        "31 gennaio 2024",
        "٣١/٠١/٢٠٢٤",
        "31 يناير 2024",
        "45322",
        "1/31/2024 0:00",
        "Wed 1/31/24",
        "2024/1/31 下午 03:00",
        "113/01/31",
        "113.1.31",
        "1130131",
        "113年1月31日",
        "民國113年1月31日",
        "中華民國 113 年 1 月 31 日",
    ],
)
def test_dates_are_read_as_typed(typed):
    assert column("start_date", typed) == ["2024-01-31"]


def test_a_short_year_is_of_taiwans_calendar_only_where_that_is_shown():
    assert column("start_date", "民國99年3月4日") == column("start_date", "099/03/04") == ["2010-03-04"]
    for typed in ("99/03/04", "99年3月4日", "990304"):
        assert "in 1999 or, by Taiwan's calendar, in 2010" in the_fault(column, "start_date", typed)
        assert column("start_date", typed, "112/03/04") == ["2010-03-04", "2023-03-04"]
    assert "99 for 1999" in the_fault(projects, xlsx(Data=[["start_date"], [date(1999, 3, 4)], ["112/03/04"]]))


def test_a_two_digit_year_has_one_century_however_the_month_is_written():
    typed = ("15-Mar-69", "15/03/69", "15-Mar-68", "15/03/68", "15 March 2070")
    assert [day[:4] for day in column("start_date", *typed)] == ["1969", "1969", "2068", "2068", "2070"]


@pytest.mark.parametrize(
    "typed",
    ["2024", "March 2024", "4 March", "31/02/2024", "soon", "5 Mar 202", "0202-03-05", "202/03/05", "112/13/01"],
)
def test_part_of_a_date_is_never_completed(typed):
    assert "not a date" in the_fault(column, "start_date", typed)


def test_an_ambiguous_date_names_the_option_that_settles_it():
    assert "--date-order" in the_fault(column, "start_date", "03/04/2020", "05/06/2020")
    assert column("start_date", "03/04/2020", date_order="mdy") == ["2020-03-04"]
    assert column("start_date", "03/04/2020", "13/04/2020") == ["2020-04-03", "2020-04-13"]
    assert "--date-order" in the_fault(column, "start_date", "03/04/2020", "13/04/2020", "04/13/2020")


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    cells = [date(2020, 3, 4), date(2020, 5, 6), date(2020, 1, 9), "13/04/2020", "25/04/2020", "30/01/2021"]
    assert "swapped" in the_fault(projects, xlsx(Data=[["start_date"], *([cell] for cell in cells)]))
