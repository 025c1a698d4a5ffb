"""The one reader: the bytes of a CSV, TSV, xlsx or ods file, or of a JSON list, become sheets."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, count, islice
from pathlib import Path

from bidwright.schemas.errors import InvalidInput, TooLarge, Unsupported
from bidwright.schemas.wording import say
from bidwright.tables.cells import Cell, text
from bidwright.tables.limits import FILE_LIMITS, MAX_FILE_BYTES, ROW_CELLS, UPLOAD_LIMITS, Budget, Limits
from bidwright.tables.options import ReadOptions
from bidwright.tables.packed import PackedRows
from bidwright.tables.sheet import Sheet
from bidwright.tables.writer import FORMULA_STARTS

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = re.compile(rb"%PDF|\x89PNG|\xff\xd8\xff|\x1f\x8b|(\xef\xbb\xbf)?\s*(<[?!a-z]|\{\s*\")", re.IGNORECASE)
_JSON_LIST = re.compile(r"\s*\[\s*\{")
_SEPARATORS = "\t;,|"
_SAMPLE_LINES, _SAMPLE_WIDTH = 200, 20_000  # how much of a file shows its separator
_DEFAULTS = ReadOptions()


def read_file(path: Path, options: ReadOptions = _DEFAULTS) -> list[Sheet]:
    with path.open("rb") as file:
        return read_sheets(path.name, file.read(MAX_FILE_BYTES + 1), options)


def read_sheets(name: str, data: bytes, options: ReadOptions = _DEFAULTS) -> list[Sheet]:
    """The visible sheets, or the one that `options` names. The content gives the format; `name` is for messages."""
    return read_uploads([(name, data)], options, FILE_LIMITS)


def read_uploads(
    files: Iterable[tuple[str, bytes]], options: ReadOptions = _DEFAULTS, limits: Limits = UPLOAD_LIMITS
) -> list[Sheet]:
    """The sheets of all the files of one request, which share its limits."""
    budget = Budget(limits)
    return [sheet for name, data in files for sheet in _read(text(name), data, options, budget)]


def _read(name: str, data: bytes, options: ReadOptions, budget: Budget) -> list[Sheet]:
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge.at(name, say("file_too_large.bytes", most=MAX_FILE_BYTES >> 20))
    if not data or data.isspace():
        raise InvalidInput.at(name, say("empty_file"))
    if data.startswith(_WORKBOOK_STARTS):
        from bidwright.tables.workbook import read_workbook

        return read_workbook(name, data, options, budget)
    if _is_json_list(data):
        return [_read_json(name, data, options, budget)]
    if _OTHER_FORMATS.match(data):
        raise Unsupported.at(name, say("not_a_spreadsheet"))
    return [_read_text(name, data, options, budget)]


def _is_json_list(data: bytes) -> bool:
    """Whether a file begins as a JSON list of objects does."""
    return bool(_JSON_LIST.match(data[:400].decode(json.detect_encoding(data), errors="ignore")))


def _read_json(name: str, data: bytes, options: ReadOptions, budget: Budget) -> Sheet:
    """A list of flat objects as a sheet, with their keys as its header."""
    budget.spend(name, sheets=1, unpacked=len(data), cells=data.count(b",") // 2)
    try:
        objects = json.loads(data, parse_int=str, parse_constant=lambda _: None)  # a long id keeps all its digits
    except (ValueError, RecursionError) as error:
        raise InvalidInput.at(name, say("not_a_flat_list", reason=f": {error}")) from None
    for number, each in enumerate(objects, 1):
        if not isinstance(each, dict) or any(isinstance(value, dict | list) for value in each.values()):
            raise InvalidInput.at(name, say("not_a_flat_list", reason=f", and item {number} is not"))
    header = tuple(dict.fromkeys(chain.from_iterable(objects)))
    budget.spend(name, cells=max(len(header), ROW_CELLS) * len(objects) - data.count(b",") // 2)
    rows = [tuple(_json_cell(each.get(key)) for key in header) for each in objects]
    return Sheet(name, "", [header, *rows], options)


def _json_cell(value: str | float | bool | None) -> Cell:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else value


def _read_text(name: str, data: bytes, options: ReadOptions, budget: Budget) -> Sheet:
    import chardet

    budget.spend(name, sheets=1, unpacked=len(data))
    # No spreadsheet saves in these two, and plain text such as "A+AOk-B" would pass for them and be altered.
    detect = partial(chardet.detect, max_bytes=len(data), prefer_superset=True, exclude_encodings=["utf-7", "hz"])
    encoding = options.encoding or detect(data)["encoding"]
    if encoding is None:
        raise InvalidInput.at(name, say("not_text.any"))
    sheet, numbers = Sheet(name, "", [], options), count(1)
    if not options.encoding and not data.isascii() and not encoding.lower().startswith("utf"):
        sheet.notes.append(say("encoding_guessed", file=name, encoding=encoding))
    try:
        lines = io.TextIOWrapper(io.BytesIO(data), encoding=encoding, newline="")
        head = [line.removeprefix("\ufeff") for line in islice(lines, _SAMPLE_LINES)]
        sheet.separator = _separator([line[:_SAMPLE_WIDTH] for line in head])
        counted = chain.from_iterable(_charged(chain([head], iter(lambda: lines.readlines(2**16), [])), sheet, budget))
        reader = csv.reader(counted, delimiter=sheet.separator, skipinitialspace=True, strict=True)
        rows: Iterable[Sequence[str]] = compress(reader, numbers)  # every row, counted
        if b"'" in data and any(f"'{start}".encode() in data for start in FORMULA_STARTS):
            rows = (list(map(_unguarded, row)) for row in rows)
        # Equal cells share one string, and rows are tuples, which the garbage collector soon stops visiting.
        shared = dict[str, str]().setdefault
        sheet.rows = PackedRows(rows) if options.is_packed else [tuple(map(shared, row, row)) for row in rows]
    except LookupError:
        raise InvalidInput.at("encoding", say("unknown_encoding", encoding=encoding)) from None
    except UnicodeError:
        raise InvalidInput.at(name, say("not_text.named", encoding=encoding)) from None
    except csv.Error as error:
        raise InvalidInput.at(sheet.place(next(numbers)), say("stray_quote", reason=error)) from None
    return sheet


def _charged(chunks: Iterable[list[str]], sheet: Sheet, budget: Budget) -> Iterator[list[str]]:
    """Count each chunk's cells against the budget before it is split. A line of bare separators could fill memory."""
    for lines in chunks:
        budget.spend(sheet.file, cells=max("".join(lines).count(sheet.separator) + len(lines), ROW_CELLS * len(lines)))
        yield lines


def _separator(lines: list[str]) -> str:
    """The separator that splits the most lines, and splits them alike. `csv.Sniffer` fails on a title line."""

    def fit(separator: str) -> int:
        # Lines are counted, not rows: the right separator joins the lines of a quoted cell into one row.
        lines_by_width, rows = Counter[int](), csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row in rows:
            lines_by_width[len(row)] += rows.line_num - lines_by_width.total()
        split = [count for width, count in lines_by_width.items() if width > 1]
        return sum(split) + max(split, default=0)

    best = max(_SEPARATORS, key=fit)
    return best if fit(best) else ";"


def _unguarded(cell: str) -> str:
    """Text without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell[:1] == "'" and cell.startswith(FORMULA_STARTS, 1) else cell
