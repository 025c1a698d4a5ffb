"""Faults, findings and notes as codes with values, and the catalogues that put them into words.

Each decision has one catalogue, `wording.toml` in its package, and so has the shared code. A sentence there names a
remedy by what it does, never by a command's option or a page's control: the terminal and the pages add those by code.
"""

import tomllib
from collections.abc import Mapping
from functools import cached_property
from importlib.resources import files
from typing import Any, Self


class Worded(str):
    """A sentence that still knows its code and the values that went into it."""

    code: str
    values: Mapping[str, Any]

    @classmethod
    def of(cls, sentence: str, code: str, values: Mapping[str, Any]) -> Self:
        worded = cls(sentence)
        worded.code, worded.values = code, values
        return worded


class Catalogue:
    """The sentences of one package. Call it with a key and the values that its sentence needs.

    A key is a code, such as `outside_range`. Where one code is worded in several ways, the key is the code, a dot and
    the case, as in `outside_range.start`.
    """

    def __init__(self, package: str) -> None:
        self.package = package

    def __call__(self, key: str, /, **values: Any) -> Worded:
        return Worded.of(self.sentences[key].format_map(values), key.partition(".")[0], values)

    @cached_property
    def sentences(self) -> dict[str, str]:
        """Read on first use, since most runs have nothing to say."""
        return tomllib.loads(files(self.package).joinpath("wording.toml").read_text(encoding="utf-8"))


say = Catalogue("bidwright.schemas")
