"""Ties a member's own file to its tender: the lines at its top give the title, and codes for its items and budget."""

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
_CODE = re.compile(r"Code of its items and budget: ([0-9a-f]{8})-([0-9a-f]{4})\b")


class Origin(NamedTuple):
    """What a member's file says of the tender that it was made for."""

    title: str
    items_code: str = ""
    budget_code: str = ""  # it tells a tender from a copy whose title was never changed

    @classmethod
    def of_tender(cls, content: Mapping[str, Any]) -> "Origin":
        """From a tender's fields, whether they were read from JSON or from cells."""
        items = [item for item in content.get("tally", {}).get("items", []) if not item.get("formula")]
        factors = {name: [vars(each) for each in usual] for name, usual in DEFAULT_FACTORS.items()}
        factors |= content.get("factors", {})
        asked = [
            sorted(_plain(item, "id", "label", "points", "scale") for item in items),
            [[_plain(factor, "id", "label") for factor in listed] for listed in factors.values()],
            _plain(content, "reference_bidder"),
        ]
        items_code, budget_code = digest([json.dumps(asked)])[:8], digest(_plain(content, "budget"))[:4]
        return cls(content.get("title") or _UNTITLED, items_code, budget_code)

    @classmethod
    def of_table(cls, table: Table) -> "Origin | None":
        """Read the title and codes above a table. None for a file of an earlier release, or one made by hand."""
        above = [text(cell) for row in table.sheet.rows[: table.header_row - 1] for cell in row[:3]][::-1]
        title, code = (next(filter(None, map(line.match, above)), None) for line in (_TITLE, _CODE))
        return cls(title[1], *(code.groups() if code else ())) if title else None

    def lines(self) -> list[list[str]]:
        return [
            [f"For the tender: {self.title}"],
            [f"Code of its items and budget: {self.items_code}-{self.budget_code}. Leave these two lines as they are."],
            [],
        ]

    def is_for(self, title: str | None) -> bool:
        return as_read(self.title) == as_read(title or _UNTITLED)

    def fault_under(self, tender: "Origin") -> Worded | None:
        """Why the file cannot be used for this tender, if it cannot."""
        if not self.is_for(tender.title):
            return say("file_of_other_tender", named=self.title, title=tender.title)
        if self.items_code not in ("", tender.items_code):
            return say("file_of_other_items")
        if self.budget_code not in ("", tender.budget_code):
            return say("file_of_other_budget", code=tender.budget_code)
        return None

    @property
    def proves_match(self) -> bool:
        """Whether the file says enough to be matched to one tender: a title and the codes."""
        return bool(self.items_code) and self.title != _UNTITLED


def _plain(fields: Mapping[str, Any], *names: str) -> list[str]:
    """The named values as text, so that 24 and 24.0, or two ways to type a label, give one code."""
    values = (fields.get(name) or "" for name in names)
    return [as_read(value) if isinstance(value, str) else repr(float(value)) for value in values]
