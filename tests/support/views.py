"""Reads the three renderings of a view back as text."""

import io
import os
import re
from contextlib import redirect_stdout
from datetime import date
from decimal import Decimal
from html import unescape
from unittest.mock import patch

from bidwright.presentation import figures, html, terminal, workbook
from bidwright.tables.writer import Formatted


def page_text(page):
    assert not re.search(r"<(script|link rel=\"style|img)|https?://[^<]*\"|\bnan\b|\binf\b|\bNone\b(?! of)", page)
    drawn_only = r'<style>.*</style>|<svg.*?</text></svg>|<p class="legend".*?</p>'
    page = re.sub(r"<svg[^>]*>(<(line|rect|circle|polygon)[^>]*>(</\w+>)?)*</svg>", " ", page)
    return " ".join(unescape(re.sub(f"{drawn_only}|<[^>]*>", " ", page, flags=re.DOTALL)).split())


def terminal_text(view):
    with patch.dict(os.environ, COLUMNS="5000"), redirect_stdout(io.StringIO()) as printed:
        terminal.show(view)
    return " ".join(printed.getvalue().split())


def workbook_text(view):
    sheets = workbook.sheets(view)[len(view.data) :]
    rows = [row for sheet in sheets for row in [[sheet.name, *sheet.header], *sheet.rows]]
    return " ".join(_as_shown(cell) for row in rows for cell in row if cell is not None)


def _as_shown(cell):
    if isinstance(cell, Formatted):
        percent = cell.number_format.endswith("%")
        places = len(cell.number_format.removesuffix("%").partition(".")[2])
        return figures.share(cell.value, places) if percent else figures.number(cell.value, places)
    return figures.day(cell) if isinstance(cell, date) else cell


def _figures_in(text):
    return {Decimal(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", text)}


def agreed_text(view):
    """The text of a view's page, once the terminal and the workbook are seen to give the same figures."""
    page = page_text(html.fragment(view))
    expected = _figures_in(f"{view.title} {page}")
    for text in (terminal_text(view), workbook_text(view)):
        found = _figures_in(f"{view.title} {text}")
        # A numbered list's numbers are not in a page's text.
        assert expected <= found, expected - found
        assert all(extra == int(extra) and extra < 100 for extra in found - expected), found - expected
    return page
