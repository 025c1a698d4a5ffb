"""Ties a member's own file to its tender: the lines at its top give the title, and a code for what is asked."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from bidwright.contractor_bfpm.tender.digests import digest
from bidwright.contractor_bfpm.wording import say
from bidwright.schemas.contractors import DEFAULT_FACTORS
from bidwright.schemas.names import as_read
from bidwright.schemas.wording import Worded
from bidwright.tables.cells import text
from bidwright.tables.table import Table

_UNTITLED = "(no title)"
_TITLE = re.compile(r"For the tender: (.+)")
_CODE = re.compile(r"Code of its items: ([0-9a-f]{8})\b")


class Origin(NamedTuple):
    """What a member's file says of the tender that it was made for."""

    title: str
    code: str

    @classmethod
    def of_tender(cls, content: Mapping[str, Any]) -> "Origin":
        """From a tender's fields. Without a title, its budget must tell it from others with the same items."""
        items = [item for item in content.get("tally", {}).get("items", []) if not item.get("formula")]
        factors = {name: [vars(each) for each in usual] for name, usual in DEFAULT_FACTORS.items()}
        factors |= content.get("factors", {})
        asked = [
            sorted(_plain(item, "id", "label", "points", "scale") for item in items),
            [[_plain(factor, "id", "label") for factor in listed] for listed in factors.values()],
            _plain(content, "reference_bidder", *(() if content.get("title") else ("budget",))),
        ]
        return cls(content.get("title") or _UNTITLED, digest([json.dumps(asked)])[:8])

    @classmethod
    def of_table(cls, table: Table) -> "Origin | None":
        """From the nearest lines above a table. None for a file of an earlier release, or one made by hand."""
        above = [text(cell) for row in table.sheet.rows[: table.header_row - 1] for cell in row[:3]][::-1]
        title, code = (next(filter(None, map(line.match, above)), None) for line in (_TITLE, _CODE))
        return cls(title[1], code[1] if code else "") if title else None

    def lines(self) -> list[list[str]]:
        return [
            [f"For the tender: {self.title}"],
            [f"Code of its items: {self.code}. Leave these two lines as they are."],
            [],
        ]

    def is_for(self, title: str | None) -> bool:
        return as_read(self.title) == as_read(title or _UNTITLED)

    def fault_under(self, tender: "Origin") -> Worded | None:
        """Why the file cannot be used for this tender, if it cannot."""
        if not self.is_for(tender.title):
            return say("file_of_other_tender", named=self.title, title=tender.title)
        if self.code not in ("", tender.code):
            return say("file_of_other_items.untitled" if tender.title == _UNTITLED else "file_of_other_items")
        return None

    @property
    def is_telling(self) -> bool:
        """Whether a match shows that the file is this tender's."""
        return bool(self.code) and self.title != _UNTITLED


def _plain(fields: Mapping[str, Any], *names: str) -> list[str]:
    """The values as they are whether they came from JSON or from cells."""
    values = (fields.get(name) or "" for name in names)
    return [as_read(value) if isinstance(value, str) else repr(float(value)) for value in values]
