"""The tenders that the tests of the pages open, and where a project shows them."""

import re
from pathlib import Path

from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from tests.contractors.tenders import scored

SAVED = Path(__file__).with_name("saved")
RESULT, DOCUMENTS = "tender/result", "tender/documents"
NORTH = scored({"A": [(50, 30)], "B": [(45, 30)]}) | {"title": "North"}


def digests(project):
    return re.findall(r"[0-9a-f]{64}", project.get(RESULT).text)[:2]


def by_rule(name):
    return NAMED_RULES[name].tender().model_dump(mode="json", exclude_unset=True)
