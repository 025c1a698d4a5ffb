"""Simulated requests: varied, and the same on every run."""

import json
import random
from datetime import date, timedelta
from importlib.resources import files

from bidwright.duration.model.stored import DurationModel
from bidwright.schemas.base import ModelRef
from bidwright.selector.questionnaire import QUESTIONNAIRE
from bidwright.store.bundle import Bundle
from tests.support.processes import EXAMPLES

NAME = "taipei-buildings"
DURATION = Bundle.unpack((files("bidwright.duration") / f"starters/{NAME}.bwmodel").read_bytes())
SELECTOR = Bundle.unpack((files("bidwright.selector") / "starters/selector.bwmodel").read_bytes())
MODEL = DurationModel.open(DURATION, ModelRef(name=NAME, version=1))


def values(fields, count, seed=0):
    """Every field filled in, for each of `count` projects."""
    draw = random.Random(seed)

    def value(field):
        if field.kind == "choice":
            return draw.choice(field.choices)
        if field.kind == "date":
            return str(date(2008, 1, 1) + timedelta(draw.randrange(5500)))
        return round(field.min + 1 + (field.max - field.min - 1) * draw.random() ** 4)

    return [{field.id: value(field) for field in fields} for _ in range(count)]


def projects(count, seed=0):
    return values(MODEL.card.inputs, count, seed)


def estimate_request(inputs):
    listed = [{"id": f"P{place}", "inputs": each, "deadlines_days": [900]} for place, each in enumerate(inputs)]
    return {"model": NAME, "projects": listed}


def infer_request(inputs):
    kinds = {field.id: "FP64" if field.kind == "number" else "BYTES" for field in MODEL.card.inputs}
    return {
        "inputs": [
            {"name": name, "shape": [len(inputs)], "datatype": kind, "data": [each[name] for each in inputs]}
            for name, kind in kinds.items()
        ]
    }


def duration_tensor(inputs):
    """What a peer gets: the rows already encoded."""
    return [MODEL.predictor().encoder.row(each)[0] for each in inputs]


def answers(count, seed=0):
    return values(QUESTIONNAIRE.questions, count, seed)


def appraisals(count):
    example = json.loads((EXAMPLES / "appraisal.json").read_bytes())
    varied = zip(answers(count), projects(count), strict=True)
    return [example | {"selector": {"answers": given}, "duration": estimate_request([one])} for given, one in varied]


def duration_outcomes(count, seed=0):
    listed = [
        {"id": f"{seed}-{n}", "start_date": each.pop("start_date"), "inputs": each, "duration_days": 400 + n % 900}
        for n, each in enumerate(projects(count, seed))
    ]
    return {"model": NAME, "projects": listed}


def selector_outcomes(count, seed=0):
    finished = {"completed_on": "2025-06-30"}
    return {
        "projects": [
            finished | {"id": f"{seed}-{n}", "answers": each, "outcomes": {"schedule_growth_pct": n % 40 - 10}}
            for n, each in enumerate(answers(count, seed))
        ]
    }
