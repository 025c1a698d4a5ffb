"""What a user may say to settle how a file is read. Commands import this at start, so it stays light."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An option that is None is worked out from the file, which is refused if it leaves doubt."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    sheet: str | None = None
    is_packed: bool = False  # keeps a text file in little memory, for a reader that takes each column once
