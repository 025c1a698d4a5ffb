"""What "Load an example" loads: one made-up station, seen by each of the three decisions."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from bidwright.schemas.duration import EstimateRequest, Project
from bidwright.schemas.selector import AssessRequest

NAME = "Transit station (made up)"
_STATION = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

ASSESSMENT = AssessRequest(answers=_STATION["answers"])
_PROJECT = Project(id=NAME, inputs=_STATION["inputs"], deadlines_days=[1461])
ESTIMATE = EstimateRequest(model="taipei-buildings", projects=[_PROJECT])


def is_the_example(answers: Mapping[str, object]) -> bool:
    """Whether nearly all answers are the example's, as in a blank questionnaire or an earlier release's example."""
    alike = [answers.get(question) == answer for question, answer in ASSESSMENT.answers.items()]
    return sum(alike) > 0.9 * len(alike)
