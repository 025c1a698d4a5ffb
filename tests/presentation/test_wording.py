"""The catalogues of faults and findings agree with the code that calls them."""

import ast
import re
import tomllib
from collections import Counter
from string import Formatter
from typing import get_args

import pytest
from pydantic_core.core_schema import ErrorType

from bidwright.schemas.wording import Catalogue
from tests.support.processes import ROOT

CATALOGUES = [f"bidwright.{each.parent.name}" for each in sorted(ROOT.glob("s*/bidwright/*/wording.toml"))]


def callers(package):
    """The syntax tree of each module that words something with this catalogue."""
    texts = (each.read_text(encoding="utf-8") for each in ROOT.glob("s*/bidwright/**/*.py"))
    uses = re.compile(rf"from {package}\.wording import .*\bsay\b")
    return [node for text in texts if uses.search(text) for node in ast.walk(ast.parse(text))]


def texts_in(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


@pytest.mark.parametrize("package", CATALOGUES)
def test_every_call_finds_its_sentence_and_gives_its_values(package):
    sentences = Catalogue(package).sentences
    for call in callers(package):
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "say":
            key, given = call.args[0], {each.arg for each in call.keywords}
            for each in [key.body, key.orelse] if isinstance(key, ast.IfExp) else [key]:
                if isinstance(each, ast.Constant):
                    needed = {
                        re.split(r"\W", name)[0] for _, name, _, _ in Formatter().parse(sentences[each.value]) if name
                    }
                    assert None in given or needed <= given, each.value


@pytest.mark.parametrize("package", CATALOGUES)
def test_every_sentence_is_used_and_names_no_option(package):
    named = texts_in(callers(package))
    for key, sentence in Catalogue(package).sentences.items():
        assert {key, key.partition(".")[0] + "."} & named, key
        assert not re.search(r"(?<!\w)--[a-z]|bidwright [a-z]", sentence), key


def codes_of(package):
    return {key.partition(".")[0] for key in Catalogue(package).sentences}


def test_the_terminal_and_the_pages_word_only_codes_that_have_one_meaning():
    pydantics = set(get_args(ErrorType)) - codes_of("bidwright.schemas") | {"wrong_type"}
    owners = Counter([*pydantics, *(code for package in CATALOGUES for code in codes_of(package))])
    pages = tomllib.loads((ROOT / "services/bidwright/workbench/forms/messages.toml").read_text(encoding="utf-8"))
    remedies = [tomllib.loads(each.read_text(encoding="utf-8")) for each in ROOT.glob("services/*/cli/remedies/*")]
    for table in (pages["sentences"], pages["same_as"], pages["remedied_by"], *remedies):
        assert [code for code in table if owners[code] != 1] == []
