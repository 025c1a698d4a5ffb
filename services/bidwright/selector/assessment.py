"""One project's assessment, by one model, against the records as they stood at one moment."""

from typing import Any

import numpy as np

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.learning import TrackRecord
from bidwright.schemas.selector import CRITERIA, AssessRequest, AssessResponse, Criterion, SelectorModel
from bidwright.selector.method import findings
from bidwright.selector.method.advice import Adviser, what_if_rows
from bidwright.selector.method.benchmark import Peers
from bidwright.selector.method.features import encode
from bidwright.selector.method.history import History
from bidwright.selector.method.priorities import weigh
from bidwright.selector.method.scoring import RESOLUTION, on_scale, scores
from bidwright.selector.method.verdict import DESIGN_BID_BUILD, PUBLISHED, decide, score_range
from bidwright.selector.model import NAME, Model
from bidwright.selector.questionnaire import MODEL_INPUTS, faults
from bidwright.serving.drift import track_record

_INPUT_IDS = list(enumerate(question.id for question in MODEL_INPUTS))


class Assessor:
    """Works out beforehand all that does not depend on the project."""

    def __init__(self, model: Model, recorded: History, since_training: History) -> None:
        self.model = model
        self._adviser = Adviser(model)
        self._peers = Peers(recorded.with_outcomes().outcomes)
        self._track_records = _track_records(model, since_training)
        self._model_findings = list(findings.about_model(model, self._track_records))

    def describe(self) -> SelectorModel:
        since = {"since_training": self._track_records, "findings": self._model_findings}
        return SelectorModel.model_validate(
            {"name": NAME, "version": self.model.ref.version, **dict(self.model.card), **since}
        )

    def assess(self, request: AssessRequest) -> AssessResponse:
        answers = request.answers
        if errors := faults(answers):
            raise InvalidInput.of(errors)
        weights, consistency = weigh(request.priorities)
        shares = weights.tolist()
        row = encode(answers)
        blanks = [index for index, question in _INPUT_IDS if answers.get(question) is None]

        estimates, doubts = self.model.run(what_if_rows(row))
        estimate, doubt = estimates[0], doubts[0]
        by_criterion = scores(estimates)
        totals, own_scores = (by_criterion @ weights).tolist(), by_criterion[0]
        bounds = self.model.bounds(estimate, doubt)[:, 0]

        found = findings.about_answers(answers, len(blanks))
        low, high = score_range(totals[0], estimate, doubt, own_scores, weights)
        bar = float(DESIGN_BID_BUILD @ weights)
        verdict, reason = decide(low, high, bar, found[0].code if found else None)
        found += [*findings.about_priorities(consistency), *findings.about_size(row, self.model), *self._model_findings]
        # Plain dictionaries, validated in one call, cost a fraction of building each schema in turn.
        return AssessResponse.model_validate(
            {
                "score": totals[0],
                "verdict": verdict,
                "verdict_basis": {
                    "reason": reason,
                    "score_low": low,
                    "score_high": high,
                    "design_bid_build_score": bar,
                },
                "weights": dict(zip(CRITERIA, shares, strict=True)),
                "consistency": consistency,
                "criteria": dict(
                    zip(CRITERIA, map(_criterion, CRITERIA, own_scores.tolist(), *bounds.tolist()), strict=True)
                ),
                "advice": self._adviser.advise(answers, totals, shares),
                "next_question": self._adviser.next_question(blanks, weights) if blanks else None,
                "benchmark": self._peers.place(bounds[0], own_scores, weights),
                "model": self.model.ref,
                "findings": found,
            }
        )


def _criterion(criterion: Criterion, score: float, estimate: float, low: float, high: float) -> dict[str, Any]:
    interval = {"estimate": estimate, "low": low, "high": high}
    if criterion not in PUBLISHED:
        return {**interval, "score": score}
    stepped = {"estimate": on_scale(estimate), "low": on_scale(low), "high": on_scale(high)}
    return {**stepped, "score": score, "percent": interval, "published": PUBLISHED[criterion]}


def _track_records(model: Model, history: History) -> dict[Criterion, TrackRecord]:
    if not len(history):
        return {}
    table = np.r_[history.outcomes[None], model.intervals(history.answers)]
    return {
        criterion: track_record(*table[:, known, index], resolution=RESOLUTION, checks=len(CRITERIA))
        for index, criterion in enumerate(CRITERIA)
        if (known := ~np.isnan(history.outcomes[:, index])).any()
    }
