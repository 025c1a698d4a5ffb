"""What "Load an example" loads: one made-up station, seen by each of the three decisions."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from bidwright.schemas.duration import EstimateRequest, Project
from bidwright.schemas.selector import AssessRequest

NAME = "Transit station (made up)"
_STATION = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def assessment() -> AssessRequest:
    return AssessRequest(answers=_STATION["answers"])


def is_the_example(answers: Mapping[str, object]) -> bool:
    """Whether nearly all answers are the example's, as in a blank questionnaire or an earlier release's example."""
    example = assessment().answers
    return sum(answers.get(question) == answer for question, answer in example.items()) > 0.9 * len(example)


def estimate() -> EstimateRequest:
    station = Project(id=NAME, inputs=_STATION["inputs"], deadlines_days=[1461])
    return EstimateRequest(model="taipei-buildings", projects=[station])
