from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.presentation import figures, html, terminal, workbook
from bidwright.presentation.blocks import (
    Chapter,
    Decision,
    Facts,
    Note,
    Noted,
    Points,
    Section,
    Suggestion,
    Table,
    Tiles,
    View,
)
from bidwright.presentation.charts import Area, Axis, Chart, Dot, Line, Marker, Plot, Row, Scale, Span, stack
from bidwright.tables.reader import read_file
from bidwright.tables.writer import write_sheets
from tests.support.views import agreed_text, terminal_text, workbook_text


def every_block(text, value=1234.5):
    figure, axis = figures.number(value, 2), Axis(text, Scale(0, 1))
    inner = [
        text,
        Note(text),
        Points([text], numbered=True),
        Facts({text: figures.day(date(2031, 3, 4))}),
        Table([text, text], [[text, Noted(figure, text)], [text, figures.share(value / 7, 1)]]),
        Chart(
            text, text, [Row(text, figures.amount(value / 3), [Span(0, value), Dot(1)], text)], legend={"main": text}
        ),
        Plot(text, axis, axis, [Area([(0, 0), (1, 1)]), Line([(0, 0), (1, 1)]), Marker((0, 0), label=text)]),
        Suggestion(figures.number(value / 11, 1, signed=True), text, text, text),
    ]
    blocks = [Tiles([Decision(text, text, [text])]), Chapter(text, [Section(text, inner, text)])]
    return View(text, blocks, text, text)


@given(st.floats(-1e12, 1e12))
def test_the_three_renderings_give_the_same_figures(value):
    assert figures.number(value, 2) in agreed_text(every_block("Depot", value))


@pytest.mark.parametrize("text", ["<script>x</script>", '"><b>', "[bold]A[/]", "[/x]", "=1+1", ":smile:"])
def test_text_stays_text(text):
    view = every_block(text)
    assert "<script" not in html.report(view) and "<b>" not in html.report(view)
    assert all(text in each for each in (agreed_text(view), terminal_text(view), workbook_text(view)))


@pytest.mark.parametrize("steering", ["\u202e", "\x1b", "\u2066", "\r"])
def test_no_rendering_holds_a_character_that_steers_it(steering):
    view = every_block(f"Al{steering}der")
    assert all(steering not in each for each in (html.report(view), terminal_text(view), workbook_text(view)))


def test_a_figure_is_a_number_in_a_workbook(tmp_path):
    table = Table(["Bidder", "Price"], [["A", Noted(figures.number(1234.567), "late")]])
    file = tmp_path / "result.xlsx"
    file.write_bytes(write_sheets(workbook.sheets(View("Prices", [table])), ".xlsx"))
    assert list(read_file(file)[0].rows[1]) == ["A", 1234.567, "late"]


def test_a_section_with_nothing_to_show_is_left_out():
    empty = Section("Findings", [None, "", Points([]), Table(["Bidder"], []), Section("Inner", [Note("")])], "A lead")
    assert agreed_text(View("Result", [empty, "All is well."])) == "All is well."


def test_a_wide_table_is_split_with_its_names_repeated():
    parts = list(Table(list("N12345"), [list("nabcde")]).split(2))
    assert ["".join(part.rows[0]) for part in parts] == ["nab", "ncd", "ne"]


def test_figures_round_half_up_and_keep_close_bids_apart():
    assert [figures.number(each, 1) for each in (0.25, -0.01, 1234.55)] == ["0.3", "0.0", "1,234.6"]
    assert [figures.amount(100, 0), figures.amount(100), figures.share(0.285)] == ["100", "100", "29%"]
    assert figures.places_apart([528.881, 528.884, None]) == 3


def test_rounding_makes_nothing_look_certain_or_over_a_line():
    assert [figures.chance(each) for each in (0.004, 0.5, 0.996)] == ["under 1%", "50%", "over 99%"]
    assert figures.share_down(0.9499) == "94.9%"


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_a_scale_takes_in_every_value_with_a_few_ticks(values):
    scale = Scale.over(values)
    slack = (scale.high - scale.low) / 1e4
    assert all(scale.low - slack <= value <= scale.high + slack for value in values)
    assert 2 <= len(scale.ticks) <= 8


def test_a_loss_is_stacked_left_of_zero():
    assert [(span.start, span.end) for span in stack([3, -2, 4], ["main"] * 3)] == [(0, 3), (0, -2), (3, 7)]


@pytest.mark.parametrize(("columns", "name"), [(80, ["Alder and Sons  1,000"]), (16, ["Alder and  1,000", "Sons"])])
def test_a_table_in_the_terminal_is_aligned_whether_it_fits_or_is_wrapped(columns, name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    rows = [["Alder and Sons", figures.number(1000)], ["大成", figures.number(5)]]
    terminal.show(View("Prices", [Table(["Bidder", "Price"], rows)]))
    header, rule, *alder, last = (line.rstrip() for line in capsys.readouterr().out.splitlines())
    assert alder == name
    assert len(header) == len(rule) == len(last) + 2 == len(name[0])  # each Chinese character is two columns wide
