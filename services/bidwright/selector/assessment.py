"""One project's assessment, by one model, against the records as they stood at one moment."""

from typing import Any

import numpy as np

from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.learning import TrackRecord
from bidwright.schemas.selector import CRITERIA, AssessRequest, AssessResponse, Criterion, SelectorModel, SizeThresholds
from bidwright.selector.method import findings
from bidwright.selector.method.advice import Adviser, what_if_rows
from bidwright.selector.method.benchmark import Peers
from bidwright.selector.method.delivery import make_cases
from bidwright.selector.method.features import encode
from bidwright.selector.method.history import History
from bidwright.selector.method.priorities import weigh
from bidwright.selector.method.published import DESIGN_BID_BUILD, PUBLISHED
from bidwright.selector.method.recommendation import compare
from bidwright.selector.method.score_range import score_range, stand_ins
from bidwright.selector.method.scoring import RESOLUTION, on_scale, scores
from bidwright.selector.method.verdict import decide
from bidwright.selector.model import NAME, Model
from bidwright.selector.questionnaire import MODEL_INPUTS, faults
from bidwright.serving.drift import track_record

_INPUT_IDS = list(enumerate(question.id for question in MODEL_INPUTS))
_DEFAULT_THRESHOLDS = SizeThresholds()


class Assessor:
    """Works out beforehand all that does not depend on the project."""

    def __init__(self, model: Model, recorded: History, since_training: History) -> None:
        self.model = model
        self._adviser = Adviser(model)
        self._stand_ins = stand_ins(model.typical, model.spread)
        # The part of an estimate's variance that is owed to each blank column's unknown answer.
        self._hidden = (model.effects**2 * model.spread).T
        self._peers = Peers(recorded.with_outcomes().outcomes)
        self._track_records = _track_records(model, since_training)
        self._model_findings = list(findings.about_model(model, self._track_records))

    def describe(self) -> SelectorModel:
        since = {"since_training": self._track_records, "findings": self._model_findings}
        return SelectorModel.model_validate(
            {"name": NAME, "version": self.model.ref.version, **dict(self.model.card), **since}
        )

    def assess(self, request: AssessRequest) -> AssessResponse:
        given, assumed = request.answers, request.assumed or {}
        if errors := faults(given) + faults(assumed, "assumed"):
            raise InvalidInput.of(errors)
        answers = given | assumed if assumed else given
        thresholds = request.size_thresholds or _DEFAULT_THRESHOLDS
        weights, consistency = weigh(request.priorities)
        shares = weights.tolist()
        row = encode(answers)
        blanks = [index for index, question in _INPUT_IDS if answers.get(question) is None]

        # One call scores the project, each change that advice might suggest, and each way to fill in the blanks.
        rows = what_if_rows(row)
        what_ifs = len(rows)
        if blanks:
            is_blank = np.isnan(rows[0])
            rows = np.concatenate([rows, np.where(is_blank, self._stand_ins, rows[0])])
        estimates, variances = self.model.run(rows)
        estimate, variance = estimates[0], variances[0]
        by_criterion = scores(estimates)
        totals, own_scores = (by_criterion @ weights).tolist(), by_criterion[0]
        bounds = self.model.bounds(estimate, variance)[:, 0]
        if blanks:
            variance = variance - is_blank @ self._hidden
        low, high = score_range(totals[0], estimate, variance, own_scores, weights, totals[what_ifs:])
        bar = float(DESIGN_BID_BUILD @ weights)

        found = findings.about_answers(answers, len(blanks))
        cases = make_cases(answers, thresholds)
        verdict, reason = decide(cases[-1], answers, low, high, bar, found[0].code if found else None)
        found += [*findings.about_priorities(consistency), *findings.about_size(row, self.model), *self._model_findings]
        # Plain dictionaries, validated in one call, cost a fraction of building each schema in turn.
        return AssessResponse.model_validate(
            {
                "name": request.name,
                "score": totals[0],
                "verdict": verdict,
                "verdict_basis": {
                    "reason": reason,
                    "score_low": low,
                    "score_high": high,
                    "design_bid_build_score": bar,
                },
                "methods": compare(cases, answers, verdict, scores_poorly=high < bar),
                "weights": dict(zip(CRITERIA, shares, strict=True)),
                "consistency": consistency,
                "criteria": dict(
                    zip(CRITERIA, map(_criterion, CRITERIA, own_scores.tolist(), *bounds.tolist()), strict=True)
                ),
                "advice": self._adviser.advise(answers, totals[:what_ifs], shares),
                "next_question": self._adviser.next_question(blanks, weights) if blanks else None,
                "benchmark": self._peers.place(bounds[0], own_scores, weights),
                "model": self.model.ref,
                "findings": found,
                "answers": given,
                "assumed": {name: answer for name, answer in assumed.items() if answer != given.get(name)} or None,
                "size_thresholds": thresholds,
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
