"""One streaming pass over a workbook's XML, for what calamine does not tell or tells too late.

calamine allocates a sheet's whole rectangle at once, so a tiny file with one far cell could fill the memory. It also
reads 12% as 0.12, and a formula that was never calculated as an empty cell.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from xml.parsers import expat
from zipfile import ZipFile

from bidwright.schemas.errors import TooLarge
from bidwright.tables.cells import column_letters
from bidwright.tables.sheet import MAX_CELLS, MAX_UNPACKED_BYTES

UNCALCULATED = "#UNCALCULATED formula: open the workbook and save it again"

Attributes = dict[str, str]


@dataclass
class Outline:
    """Of one sheet. Rows and columns count from 0."""

    height: int = 0
    width: int = 0
    percents: list[tuple[int, int]] = field(default_factory=list)
    unsaved: dict[tuple[int, int], str] = field(default_factory=dict)  # what to show where no value is stored
    merges: list[tuple[int, int, int]] = field(default_factory=list)  # top row, bottom row, column


def outline_workbook(name: str, archive: ZipFile) -> dict[str, Outline]:
    """Each sheet's outline, by its name. Raises TooLarge as soon as the sheets span too many cells."""
    if "content.xml" in archive.namelist():
        return _Ods(name, archive).read()
    return _Xlsx(name, archive).read()


class _Scan:
    def __init__(self, name: str, archive: ZipFile) -> None:
        self.name, self.archive = name, archive
        self.outlines: dict[str, Outline] = {}
        self.outline = Outline()
        self.earlier_cells = self.row = self.column = self.characters = 0

    def begin(self, title: str) -> None:
        self.earlier_cells += self.outline.height * self.outline.width
        self.outline = self.outlines[title] = Outline()
        self.row = self.column = -1

    def reach(self, row: int, column: int) -> None:
        outline = self.outline
        if row >= outline.height or column >= outline.width:
            outline.height, outline.width = max(outline.height, row + 1), max(outline.width, column + 1)
            if self.earlier_cells + outline.height * outline.width > MAX_CELLS:
                raise TooLarge.at(
                    f"{self.name}, sheet {list(self.outlines)[-1]!r}, row {row + 1}, column {column_letters(column)}",
                    f"The workbook spans more than the limit of {MAX_CELLS:,} cells. Delete any stray far cell.",
                )

    def count_text(self, characters: int) -> None:
        """A text is stored once, and copied for every cell that repeats it."""
        self.characters += characters
        if self.characters > MAX_UNPACKED_BYTES:
            raise TooLarge.at(self.name, f"The workbook's text unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB.")

    def walk(
        self, part: str, visit: Callable[[str, Attributes], None], read_text: Callable[[str], None] | None = None
    ) -> None:
        """Call `visit` with each element's name, less its prefix, and its attributes."""
        parser = expat.ParserCreate()
        parser.buffer_text, parser.CharacterDataHandler = True, read_text
        parser.StartElementHandler = lambda tag, attributes: visit(tag.rpartition(":")[2], attributes)
        spellings = {each.replace("\\", "/").lower(): each for each in self.archive.namelist()}
        if part.lower() in spellings:
            with self.archive.open(spellings[part.lower()]) as xml:
                while chunk := xml.read(2**20):
                    parser.Parse(chunk)

    def elements(self, part: str) -> list[tuple[str, Attributes]]:
        found: list[tuple[str, Attributes]] = []
        self.walk(part, lambda tag, attributes: found.append((tag, attributes)))
        return found


class _Xlsx(_Scan):
    def read(self) -> dict[str, Outline]:
        self.percent_styles = self._percent_styles()
        self.text_lengths = self._text_lengths()
        self.cell: Attributes = {}
        links = {link.get("Id"): link.get("Target", "") for _, link in self.elements("xl/_rels/workbook.xml.rels")}
        for tag, sheet in self.elements("xl/workbook.xml"):
            if tag == "sheet":
                target = links[{name.rpartition(":")[2]: value for name, value in sheet.items()}["id"]]
                self.begin(sheet["name"])
                self.walk("xl/" + target.removeprefix("/").removeprefix("xl/"), self._visit, self._read_text)
        return self.outlines

    def _text_lengths(self) -> list[int]:
        lengths = [0]

        def lengthen(text: str) -> None:
            lengths[-1] += len(text)

        self.walk("xl/sharedStrings.xml", lambda tag, _: lengths.append(0) if tag == "si" else None, lengthen)
        return lengths[1:]

    def _read_text(self, text: str) -> None:
        if self.cell.get("t") == "s" and text.strip().isdigit() and int(text) < len(self.text_lengths):
            self.count_text(self.text_lengths[int(text)])

    def _percent_styles(self) -> set[str]:
        percent_formats, formats = {"9", "10"}, list[str]()
        for tag, attributes in self.elements("xl/styles.xml"):
            if tag == "numFmt" and "%" in re.sub(r'"[^"]*"|[\\_*].', "", attributes["formatCode"]):
                percent_formats.add(attributes["numFmtId"])
            elif tag == "cellXfs":
                formats.clear()  # those before it belong to named styles, which cells do not point at
            elif tag == "xf":
                formats.append(attributes.get("numFmtId", "0"))
        return {str(style) for style, number_format in enumerate(formats) if number_format in percent_formats}

    def _visit(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self.cell = attributes
            self.row, self.column = _position(attributes["r"]) if "r" in attributes else (self.row, self.column + 1)
        elif tag in ("v", "is"):
            self.reach(self.row, self.column)
            if self.cell.get("s") in self.percent_styles:
                self.outline.percents.append((self.row, self.column))
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
        elif tag == "f" and self.cell and self.cell.get("t") != "str":  # one that gives text may rightly give none
            self.reach(self.row, self.column)
            self.outline.unsaved[self.row, self.column] = UNCALCULATED
        elif tag == "mergeCell":
            corners = [_position(corner) for corner in attributes["ref"].split(":")]
            self.outline.merges.append((corners[0][0], corners[-1][0], corners[0][1]))


class _Ods(_Scan):
    def read(self) -> dict[str, Outline]:
        self.rows_repeated = self.copies = 1
        self.walk("content.xml", self._visit, lambda text: self.count_text(len(text) * self.copies))
        return self.outlines

    def _visit(self, tag: str, attributes: Attributes) -> None:
        if tag == "table":
            self.begin(attributes["table:name"])
        elif tag == "table-row":
            self.rows_repeated = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column, self.copies = self.row + self.rows_repeated, -1, 1
        elif tag in ("table-cell", "covered-table-cell"):
            top, left = self.row + 1 - self.rows_repeated, self.column + 1
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            self.copies = self.rows_repeated * (self.column + 1 - left)
            if any(name.endswith(("value", "value-type", "formula")) for name in attributes):
                self.reach(self.row, self.column)
                self.count_text(len(attributes.get("office:string-value", "")) * self.copies)
                if attributes.get("office:value-type") == "percentage":
                    rows, columns = range(top, self.row + 1), range(left, self.column + 1)
                    self.outline.percents += [(row, column) for row in rows for column in columns]
                elif attributes.get("calcext:value-type") == "error":
                    self.outline.unsaved[top, left] = "#ERROR"
                if spanned := attributes.get("table:number-rows-spanned"):
                    self.outline.merges.append((top, top + int(spanned) - 1, left))
        elif tag == "s":  # a run of spaces
            self.count_text(int(attributes.get("text:c", 1)) * self.copies)


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[:8].upper()[::-1])) - 1
