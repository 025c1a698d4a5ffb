"""Assesses one project with one version of the model and the agency's records.

The steps give plain dictionaries in the shape of their schemas. The route writes those straight to JSON, since building
and then serialising the schemas would add half again to its CPU time.
"""

from typing import Any

import numpy as np

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.records import TrackRecord
from bidwright.schemas.selector import CRITERIA, AssessRequest, Criterion, SelectorModel, SizeThresholds
from bidwright.selector.method import findings
from bidwright.selector.method.advice import WHAT_IFS, Adviser, what_if_rows
from bidwright.selector.method.delivery import make_cases
from bidwright.selector.method.features import Array, encode
from bidwright.selector.method.history import History, Peers, RecordCache
from bidwright.selector.method.prior import DESIGN_BID_BUILD, PUBLISHED
from bidwright.selector.method.priorities import weigh
from bidwright.selector.method.recommendation import compare, decide
from bidwright.selector.method.score_range import ScoreRange
from bidwright.selector.method.scoring import RESOLUTION, on_scale, scores
from bidwright.selector.model import NAME, Model
from bidwright.selector.questionnaire import MODEL_INPUTS, faults
from bidwright.serving.drift import track_record

Json = dict[str, Any]

_INPUT_IDS = list(enumerate(question.id for question in MODEL_INPUTS))
_DEFAULT_THRESHOLDS = SizeThresholds()


class Assessor:
    """Assesses projects with one model and one state of the records.

    All that does not depend on the project is computed once, here.
    """

    def __init__(self, model: Model, recorded: RecordCache) -> None:
        self.model = model
        self._ref = model.ref.model_dump()
        self._adviser = Adviser(model)
        self._range = ScoreRange(model)
        self._peers = Peers(recorded.history.with_outcomes().outcomes)
        self._track_records = _track_records(model, recorded.since(model.info.trained_through))
        self._model_findings = list(findings.about_model(model, self._track_records))

    def describe(self) -> SelectorModel:
        """The model's card, with its track record on the outcomes recorded since it was trained."""
        since = {"since_training": self._track_records, "findings": self._model_findings}
        return SelectorModel.model_validate(
            {"name": NAME, "version": self.model.ref.version, **dict(self.model.card), **since}
        )

    def assess(self, request: AssessRequest) -> Json:
        """Check the answers, score the project and compare the delivery methods.

        Returns an `AssessResponse` as a dict.
        """
        given = answers = request.answers
        errors, assumed = faults(given), None
        if request.assumed:
            errors += faults(request.assumed, "assumed")
            assumed = {name: answer for name, answer in request.assumed.items() if answer != given.get(name)}
            answers = given | assumed
        if errors:
            raise InvalidInput.of(errors)
        thresholds = request.size_thresholds or _DEFAULT_THRESHOLDS
        weights, consistency = weigh(request.priorities)
        shares = weights.tolist()
        row = encode(answers)
        blanks = [index for index, question in _INPUT_IDS if answers.get(question) is None]

        # One call scores the project, each change that advice might suggest, and each way to fill in the blanks.
        rows = what_if_rows(row)
        estimates, variances = self.model.run(self._range.with_stand_ins(rows) if blanks else rows)
        estimate, variance = estimates[0], variances[0]
        by_criterion = scores(estimates)
        totals, own_scores = by_criterion.dot(weights).tolist(), by_criterion[0]
        bounds = self.model.bounds(estimate, variance)
        low, high = self._range.of(totals[0], rows[0], estimate, variance, shares, totals[WHAT_IFS:])
        bar = float(DESIGN_BID_BUILD.dot(weights))

        found = findings.about_answers(answers, len(blanks))
        cases = make_cases(answers, thresholds)
        doubts = [finding["subject"] for finding in found if finding["code"] == "possible_blocker"]
        verdict, reason = decide(cases[-1], answers, low, high, bar, doubts)
        found += [*findings.about_priorities(consistency), *findings.about_size(row, self.model), *self._model_findings]
        content = {
            "name": request.name,
            "score": totals[0],
            "verdict": verdict,
            "verdict_basis": {"reason": reason, "score_low": low, "score_high": high, "design_bid_build_score": bar},
            "methods": compare(cases, answers, verdict, doubts, scores_poorly=high < bar),
            "weights": dict(zip(CRITERIA, shares, strict=True)),
            "consistency": consistency and consistency.model_dump(),
            "criteria": _criteria(own_scores, bounds),
            "advice": self._adviser.advise(answers, totals[:WHAT_IFS], shares),
            "next_question": self._adviser.next_question(blanks, weights) if blanks else None,
            "benchmark": self._peers.place(bounds, own_scores, weights),
            "model": self._ref,
            "findings": found,
            "answers": given,
            "assumed": assumed or None,
            "size_thresholds": vars(thresholds),
        }
        return {field: value for field, value in content.items() if value is not None}


def _criteria(by_criterion: Array, bounds: Array) -> Json:
    """Each criterion's estimate, 80% interval and score. Growth is given on the paper's scale and in percent."""
    criteria = {}
    for name, score, estimate, low, high in zip(CRITERIA, by_criterion.tolist(), *bounds.tolist(), strict=True):
        interval = {"estimate": estimate, "low": low, "high": high}
        if name in PUBLISHED:
            scaled = {"estimate": on_scale(estimate), "low": on_scale(low), "high": on_scale(high)}
            criteria[name] = {**scaled, "score": score, "percent": interval, "published": PUBLISHED[name]}
        else:
            criteria[name] = {**interval, "score": score}
    return criteria


def _track_records(model: Model, history: History) -> dict[Criterion, TrackRecord]:
    """How the model's estimates compare with these outcomes, for each criterion that has any."""
    if not len(history):
        return {}
    table = np.r_[history.outcomes[None], model.intervals(history.answers)]
    return {
        criterion: track_record(*table[:, known, index], resolution=RESOLUTION, checks=len(CRITERIA))
        for index, criterion in enumerate(CRITERIA)
        if (known := ~np.isnan(history.outcomes[:, index])).any()
    }
