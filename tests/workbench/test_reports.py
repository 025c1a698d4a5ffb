import json
import re
import subprocess
import sys

import pytest

from bidwright.presentation import figures
from bidwright.schemas.appraisal import AppraisalResponse
from bidwright.schemas.selector import AssessResponse
from bidwright.workbench import reports
from bidwright.workbench.appraisal_view import appraisal
from tests.support.processes import EXAMPLES
from tests.support.views import agreed_text, page_text


def example(name):
    return json.loads((EXAMPLES / f"{name}.json").read_bytes())


def asked(stack, route, request, schema):
    return schema.model_validate_json(stack.post(route, json=request).raise_for_status().content)


def test_a_report_needs_no_web_framework():
    check = "import sys, bidwright.workbench.reports; sys.exit(bool({'fastapi', 'starlette'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "headline"),
    [
        ("suitable", "Suitable for design-build"),
        ("unsuitable", "Not suitable"),
        ("cannot-tell", "CM/GC is recommended"),
    ],
)
def test_an_assessment_leads_with_its_verdict(stack, name, headline):
    result = asked(stack, "/v1/selector/assess", example(f"selector-{name}"), AssessResponse)
    text = page_text(reports.assessment(result))
    assert text.index(headline) < text.index(result.verdict_basis.reason) < text.index("The outcomes to expect")
    assert all(each.message in text for each in result.findings)
    assert all(each.action in text for each in result.advice)


def test_an_appraisal_holds_each_promise_against_the_model(stack):
    result = asked(stack, "/v1/appraisals", example("appraisal"), AppraisalResponse)
    text = agreed_text(appraisal(result))
    assert result.schedule_check
    for check in result.schedule_check:
        chance = figures.chance(check.on_time_probability)
        assert re.search(rf"Promised by {check.bidder} {check.months:.1f} months, [\d,]+ days {chance}", text)
