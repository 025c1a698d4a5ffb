"""Adds to a trained model what its projects' progress reports teach."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import torch

from bidwright.duration.forecast.totals import LEAST_CORRELATION
from bidwright.duration.model.distribution import Distribution, Outputs
from bidwright.duration.model.progress import PROGRESS_GRAPH, ProgressPredictor, distributions, terms
from bidwright.duration.model.stored import DurationModel
from bidwright.duration.training.progress import backtest, network
from bidwright.duration.training.progress.backtest import COVERAGE, LEAST_FINISHED, Backtest
from bidwright.duration.training.progress.history import ReportHistory, Whole
from bidwright.learning.export import export
from bidwright.schemas.base import ModelRef
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.duration_card import Correlations, ProgressCard
from bidwright.store.bundle import Bundle

# The backtest decides nothing on fewer projects than this, and sets no correlation on fewer checks.
LEAST_JUDGED, LEAST_CHECKS = 20, 6
PARITY_ROWS = 500
UNNAMED = ModelRef(name="unnamed", version=1)
TOO_FEW = (
    "That is too little to learn from and to test on later reports, so running projects are forecast from the time "
    "so far alone. Go on recording reports and finishes, and retrain."
)


def with_progress(bundle: Bundle, projects: Sequence[DurationOutcome], held_out: Outputs | None = None) -> Bundle:
    """Add the backtest to the card, and a progress graph to the bundle if it beat the forecast from time alone.

    If the bundle learned from these projects, `held_out` gives the location of each from a model that did not.
    """
    history = ReportHistory.of(DurationModel.open(bundle, UNNAMED), projects, held_out)
    if history is None:
        return bundle
    examples = network.Examples.of(history)
    card = _card(history, _backtest(examples, history))
    graphs, spec = {}, {}
    if card.served:
        sample = examples.terms[:, torch.randperm(len(history.day))[:PARITY_ROWS]].flatten(0, 1).numpy()
        graphs[PROGRESS_GRAPH] = export(network.fit(examples, history), "terms", sample, ["distributions"])
        spec[PROGRESS_GRAPH] = {
            "knows_percent": _knows(history, "done"),
            "knows_expected": _knows(history, "expected"),
            "terms": sample.shape[1],
        }
    described = bundle.card | {"progress": card.model_dump(mode="json")}
    return replace(bundle, card=described, spec=bundle.spec | spec, graphs=bundle.graphs | graphs)


def progress_gain(projects: Sequence[DurationOutcome], live: Bundle, new: Bundle) -> str | None:
    """A sentence on why the new version forecasts running projects better. None if no test shows that it does."""
    if PROGRESS_GRAPH not in new.graphs:
        return None
    model = DurationModel.open(live, UNNAMED)
    if model.progress is None or model.card.progress is None:
        # Its own backtest has shown that reading reports beats the time alone.
        return "Unlike the live version it reads progress reports, and so forecasts running projects better."
    history, learned_until = ReportHistory.of(model, projects), model.card.progress.last_report.toordinal()
    if history is None or history.day.max() <= learned_until:
        return None
    relearned = _backtest(network.Examples.of(history), history, after=learned_until)
    if relearned is None:
        return None
    as_live = replace(relearned, forecasts=_live_forecasts(model.progress, history, relearned.rows))
    ours, theirs, is_better = relearned.compare(as_live)
    if not is_better:
        return None
    return (
        "Learning from the later progress reports forecasts running projects better: from days that the live version "
        f"had not seen, the log score (lower is better) was {ours:.3f} against {theirs:.3f}."
    )


def _backtest(examples: network.Examples, history: ReportHistory, after: int = 0) -> Backtest | None:
    """Forecast from each of some past days, with networks fitted to what was known then.

    None if too few can be judged.
    """
    past = dict(backtest.stands(history, after))
    rows = np.array([row for reports in past.values() for row in reports], np.int64)
    if len(set(history.project[rows])) < LEAST_JUDGED or not history.finished[rows].any():
        return None
    forecasts: list[Distribution] = []
    for day, reports in past.items():
        forecasts += _forecasts(network.fit(examples, history.known_on(day)), history, reports)
    return Backtest(history, np.array([day for day, reports in past.items() for _ in reports]), rows, forecasts)


def _forecasts(fitted: network.ProgressNetwork, history: ReportHistory, rows: Whole) -> Sequence[Distribution]:
    standings = [history.standings[row] for row in rows]
    given = [terms(history.standings[row], history.at_start[row]) for row in rows]
    return distributions(standings, fitted(torch.tensor(given, dtype=torch.float32)).numpy(), history.horizon)


def _live_forecasts(live: ProgressPredictor, history: ReportHistory, rows: Whole) -> Sequence[Distribution]:
    return [
        live.run([used], [history.at_start[row]])[0]
        if (used := live.usable(history.standings[row]))
        else history.time_alone[row]
        for row in rows
    ]


def _knows(history: ReportHistory, part: str) -> bool:
    """Whether enough finished projects reported this part for the model to use it."""
    given = np.array([getattr(each, part) is not None for each in history.standings])
    return history.projects(given & history.finished) >= LEAST_FINISHED / 2


def _card(history: ReportHistory, informed: Backtest | None) -> ProgressCard:
    """Decide whether the progress model is served, and say why."""
    card = ProgressCard(
        served=False,
        verdict=TOO_FEW,
        reports=len(history.day),
        projects=len(set(history.project)),
        first_report=date.fromordinal(history.day.min()),
        last_report=date.fromordinal(history.day.max()),
        backtest_dates=[],
        backtest=[],
    )
    if informed is None:
        return card
    alone = replace(informed, forecasts=[history.time_alone[row] for row in informed.rows])
    ours, theirs, card.served = informed.compare(alone)
    outcome = "So it reads a project's report." if card.served else "That is no clear gain, so it uses the time alone."
    card.verdict = (
        f"On later reports, with the projects that are still running counted, its log score (lower is better) was "
        f"{ours:.3f} against {theirs:.3f} from the time so far alone. {outcome}"
    )
    card.backtest_dates = list(map(date.fromordinal, np.unique(informed.days).tolist()))
    card.backtest = list(backtest.scores(informed, alone))
    needed = np.array(backtest.correlations_needed(informed if card.served else alone))
    if needed.shape[1] >= LEAST_CHECKS:
        enough = np.quantile(needed, COVERAGE, axis=1, method="higher")
        quarter, total = enough.clip(LEAST_CORRELATION).round(4).tolist()
        card.correlations = Correlations(in_a_quarter=quarter, by_a_date=total)
        card.ranges_checked, card.independent_coverage_pct = needed.size, round(100 * float((needed == 0).mean()), 1)
    return card
