"""One streaming pass over a workbook's XML, for what calamine does not tell or tells too late.

calamine allocates a sheet's whole rectangle at once, so a tiny file with one far cell could fill the memory. It also
reads 12% as 0.12, €5 as 5, and a formula that was never calculated as an empty cell or as 0.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from xml.parsers import expat
from zipfile import ZipFile

from bidwright.schemas.errors import TooLarge
from bidwright.schemas.wording import say
from bidwright.tables.cells import UNCALCULATED, column_letters
from bidwright.tables.dates import SERIAL_ZERO
from bidwright.tables.limits import FREE_CELLS, ROW_CELLS, Budget
from bidwright.tables.units import currencies

_MOST_STYLES = 500_000  # elements in a part that holds no cells. Excel itself allows 65,490 styles
_DEEPEST = 100
_SPAN_PER_CELL = 20  # a large sheet that fills fewer than one cell in so many has a stray one

Attributes = dict[str, str]
ByColumnAndRow = defaultdict[int, dict[int, str]]


@dataclass
class Outline:
    """One sheet's size, and what calamine would lose of its cells. Rows and columns count from 0."""

    place: str
    height: int = 0
    width: int = 0
    filled: int = 0
    farthest: str = ""  # the place of the last cell that made the sheet larger
    signs: ByColumnAndRow = field(default_factory=lambda: defaultdict(dict))  # what the format shows: % or a currency
    unsaved: ByColumnAndRow = field(default_factory=lambda: defaultdict(dict))  # what to show if no value is stored
    merges: list[tuple[int, int, int]] = field(default_factory=list)  # top row, bottom row, column

    @property
    def span(self) -> int:
        return self.height * max(self.width, ROW_CELLS)


def scan_workbook(name: str, archive: ZipFile, budget: Budget) -> "Scan":
    """Outline every sheet of an xlsx or ods archive. Raises TooLarge before anything large is built."""
    parts = {part.replace("\\", "/").lower(): part for part in archive.namelist()}
    if len(parts) < len(archive.namelist()) or {"content.xml", "xl/workbook.xml"} <= parts.keys():
        raise ValueError("calamine might read another part than the one that was measured")
    scan = (_Ods if "content.xml" in parts else _Xlsx)(name, archive, parts, budget)
    scan.read()
    for outline in scan.outlines.values():
        if outline.span > FREE_CELLS + _SPAN_PER_CELL * outline.filled:
            raise TooLarge.at(outline.farthest, say("stray_cell"))
    return scan


class Scan:
    """Walks a workbook's XML and fills `outlines`, by the title of each sheet. There is a subclass for each format."""

    serial_zero = SERIAL_ZERO
    is_calculated = True

    def __init__(self, name: str, archive: ZipFile, parts: dict[str, str], budget: Budget) -> None:
        self.name, self.archive, self.parts, self.budget = name, archive, parts, budget
        self.outlines: dict[str, Outline] = {}
        self.outline = Outline(name)
        self.row = self.column = 0

    def read(self) -> None:
        raise NotImplementedError

    def begin(self, title: str) -> None:
        self.budget.spend(self.name, sheets=1)
        self.outline = self.outlines[title] = Outline(f"{self.name}, sheet {title!r}")
        self.row = self.column = -1

    def reach(self, filled: int = 1) -> None:
        """Count the current cell as filled, and charge the budget for as much as it makes the sheet larger."""
        outline, row, column = self.outline, self.row, self.column
        outline.filled += filled
        if row >= outline.height or column >= outline.width:
            before = outline.span
            outline.height, outline.width = max(outline.height, row + 1), max(outline.width, column + 1)
            outline.farthest = f"{outline.place}, row {row + 1}, column {column_letters(column)}"
            self.budget.spend(outline.farthest, cells=outline.span - before)

    def merge(self, top: int, bottom: int, column: int) -> None:
        if bottom > top:
            self.budget.spend(f"{self.outline.place}, its merged cells", cells=bottom - top + ROW_CELLS)
            self.outline.merges.append((top, bottom, column))

    def walk(
        self, part: str, visit: Callable[[str, Attributes], None], read_text: Callable[[str], None] | None = None
    ) -> None:
        """Call `visit` with each element's name, less its prefix, and its attributes."""
        if part.lower() not in self.parts:
            return
        parser, closed, depth = expat.ParserCreate(), list[str](), 0
        parser.buffer_text, parser.CharacterDataHandler, parser.EndElementHandler = True, read_text, closed.append
        parser.StartElementHandler = lambda tag, attributes: visit(tag.rpartition(":")[2], attributes)
        with self.archive.open(self.parts[part.lower()]) as xml:
            while chunk := xml.read(2**20):
                chunk += xml.read(chunk.endswith(b"<"))  # so that no closing tag is cut in two
                opened = chunk.count(b"<") - chunk.count(b"</")
                self.budget.spend(self.name, elements=opened, unpacked=len(chunk))
                parser.Parse(chunk)
                depth += opened - len(closed)
                closed.clear()
                if depth > _DEEPEST or b"<!ENTITY" in chunk:
                    raise ValueError("no spreadsheet writes such XML")

    def walk_short(self, part: str, visit: Callable[[str, Attributes], None]) -> None:
        """Walk a part that holds no cells, such as the styles, under a lower limit on its elements."""
        count = 0

        def counted(tag: str, attributes: Attributes) -> None:
            nonlocal count
            if (count := count + 1) > _MOST_STYLES:
                raise TooLarge.at(self.name, say("file_too_large.styles"))
            visit(tag, attributes)

        self.walk(part, counted)


class _Xlsx(Scan):
    def read(self) -> None:
        self.targets: dict[str, str] = {}
        self.sheets: list[tuple[str, str]] = []
        self.format_signs, self.style_signs = {"9": "%", "10": "%"}, list[str]()  # Excel's two built-in percentages
        for part in ("xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/styles.xml"):
            self.walk_short(part, self._visit_settings)
        self.signs = {str(style): sign for style, sign in enumerate(self.style_signs) if sign}
        self.text_lengths = [0]
        self.walk("xl/sharedStrings.xml", lambda tag, _: self.text_lengths.extend([0] * (tag == "si")), self._lengthen)
        self.cell: Attributes = {}
        for title, target in self.sheets:
            self.begin(title)
            self.walk("xl/" + target.removeprefix("/").removeprefix("xl/"), self._visit, self._read_text)

    def _visit_settings(self, tag: str, attributes: Attributes) -> None:
        if tag == "Relationship":
            self.targets[attributes["Id"]] = attributes["Target"]
        elif tag == "sheet":
            link = {name.rpartition(":")[2]: value for name, value in attributes.items()}["id"]
            self.sheets.append((attributes["name"], self.targets[link]))
        elif tag == "workbookPr" and attributes.get("date1904") in ("1", "true"):
            self.serial_zero = date(1904, 1, 1)
        elif tag == "calcPr":  # a library that cannot calculate stores 0, and asks the spreadsheet to do it later
            asks = attributes.get("fullCalcOnLoad") in ("1", "true") or attributes.get("calcOnSave") in ("0", "false")
            self.is_calculated = not asks
        elif tag == "numFmt":
            self.format_signs[attributes["numFmtId"]] = _sign_shown(attributes["formatCode"])
        elif tag == "cellXfs":
            self.style_signs.clear()  # those before it belong to named styles, which cells do not point at
        elif tag == "xf":
            self.style_signs.append(self.format_signs.get(attributes.get("numFmtId", "0"), ""))

    def _lengthen(self, text: str) -> None:
        self.text_lengths[-1] += len(text)

    def _read_text(self, text: str) -> None:
        if self.cell.get("t") == "s" and text.strip().isdigit() and int(text) + 1 < len(self.text_lengths):
            self.budget.spend(self.name, text=self.text_lengths[int(text) + 1])

    def _visit(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self.cell = attributes
            self.row, self.column = _position(attributes["r"]) if "r" in attributes else (self.row, self.column + 1)
        elif tag in ("v", "is"):
            self.reach()
            if sign := self.signs.get(self.cell.get("s", "0")):
                self.outline.signs[self.column][self.row] = sign
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
        elif tag == "f" and self.cell and self.cell.get("t") != "str":  # one that gives text may rightly give none
            self.reach()
            self.outline.unsaved[self.column][self.row] = UNCALCULATED
        elif tag == "mergeCell":
            corners = [_position(corner) for corner in attributes["ref"].split(":")]
            self.merge(corners[0][0], corners[-1][0], corners[0][1])


class _Ods(Scan):
    def read(self) -> None:
        self.rows_repeated = self.copies = 1
        self.walk("content.xml", self._visit, lambda text: self._count_text(len(text)))

    def _count_text(self, characters: int) -> None:
        self.budget.spend(self.name, text=max(0, characters * self.copies))

    def _visit(self, tag: str, attributes: Attributes) -> None:
        if tag == "table":
            self.begin(attributes["table:name"])
        elif tag == "null-date":
            self.serial_zero = date.fromisoformat(attributes.get("table:date-value", str(SERIAL_ZERO))[:10])
        elif tag == "table-row":
            self.rows_repeated = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column, self.copies = self.row + self.rows_repeated, -1, 1
        elif tag in ("table-cell", "covered-table-cell"):
            top, left = self.row + 1 - self.rows_repeated, self.column + 1
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            self.copies = self.rows_repeated * (self.column + 1 - left)
            if any(name.endswith(("value", "value-type", "formula")) for name in attributes):
                self.reach(self.copies)
                self._count_text(len(attributes.get("office:string-value", "")))
                self.merge(top, top + int(attributes.get("table:number-rows-spanned", 1)) - 1, left)
                kind = attributes.get("office:value-type")
                if sign := "%" if kind == "percentage" else attributes.get("office:currency"):
                    for column in range(left, self.column + 1):
                        self.outline.signs[column] |= dict.fromkeys(range(top, self.row + 1), sign)
                if attributes.get("calcext:value-type") == "error":
                    self.outline.unsaved[left][top] = "#ERROR"
                elif "table:formula" in attributes and not kind:
                    self.outline.unsaved[left][top] = UNCALCULATED
        elif tag == "s":  # a run of spaces
            self._count_text(int(attributes.get("text:c", 1)))


def _sign_shown(number_format: str) -> str:
    """What a format such as `0.0%`, `[$€-2] #,##0` or `"NT$"#,##0` shows beside the digits."""
    positive = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", number_format[:255]).partition(";")[0]
    if "%" in re.sub(r'"[^"]*"|\\.', "", positive):
        return "%"
    sign = re.sub(r'[#0?,."\\()\s+-]', "", positive)
    return sign if currencies(sign) else ""


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:8].upper()[::-1])) - 1
