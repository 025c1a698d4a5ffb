"""Train a new version on all the records, and make it live only if it is better."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from bidwright.operations.wording import say
from bidwright.schemas.records import Comparison, Promotion, Record
from bidwright.store.bundle import Bundle
from bidwright.store.registry import StoredModel, VersionInfo
from bidwright.store.store import Store

MIN_RECORDS = 10
SIGNIFICANCE = 0.05
FOLDS = 5

Losses = NDArray[np.float64]


class Learner(Protocol):
    """What `challenge` needs of a kind of model. There is one loss for each record, and NaN if it cannot be judged."""

    @property
    def loss(self) -> str:
        """The loss, named for a person."""

    def fit(self, records: Sequence[Record]) -> Bundle:
        """Train on all the records. It is called first, then `live_losses`, then `held_out_losses` for each fold."""

    def live_losses(self, live: StoredModel, test: Sequence[Record]) -> Losses: ...

    def held_out_losses(self, train: Sequence[Record], test: Sequence[Record]) -> Losses: ...


def challenge(
    store: Store,
    name: str,
    learner: Learner,
    *,
    promote: bool = True,
    new_design: bool = False,
    unfit: str | None = None,
    other_gain: Callable[[Bundle, Bundle], str | None] | None = None,
) -> Promotion:
    """Register a version trained on the collection `name`, and promote it if it beats the live one.

    With `new_design` the learner differs from the one that made the live version, so old records are worth a fit too.
    `unfit` is a reason why the live version must go, however well it scores.
    `other_gain` says what a new bundle does better than the live one, beyond the loss. Not being worse is then enough.
    """
    live = store.registry.load(name)
    was = live.info.version
    # Read first: a record that arrives meanwhile must not be marked as learned.
    through = store.records.last_sequence(name)
    records = [record for record in store.records.current(name) if record.sequence <= through]
    reason = say("promotion.nothing_new", live=was)
    nothing_new = Promotion(name=name, version=None, live_version=was, promoted=False, reason=reason)
    if not records or (not (new_design or unfit) and _has_learned(live, records, through)):
        return nothing_new

    bundle = learner.fit(records)
    fresh = [record for record in records if record.sequence > live.info.trained_through]
    live_losses = learner.live_losses(live, fresh) if fresh else np.empty(0)
    judged = [record for record, loss in zip(fresh, live_losses, strict=True) if not math.isnan(loss)]
    comparison = None
    if len(judged) >= MIN_RECORDS:
        new_losses = _cross_validate(learner, records, judged)
        comparison = compare(live_losses[~np.isnan(live_losses)], new_losses, learner.loss)

    new = _register(store, name, bundle, through)
    version = new.version
    if version == was:
        return nothing_new
    wins = comparison is not None and comparison.p_value < SIGNIFICANCE
    reasons = [_evidence(comparison, len(judged), was, version)]
    if unfit and not wins:
        wins, reasons = True, [unfit]
    if not wins and other_gain and (gain := other_gain(live.bundle, bundle)):
        wins = comparison is None or comparison.p_value < 1 - SIGNIFICANCE
        reasons += [gain] if wins else [gain, say("promotion.worse")]
    if new.has_served:
        reasons.append(say("promotion.rolled_back"))
    promoted = wins and promote and not new.has_served
    if promoted:
        store.registry.promote(name, version)
    reasons.append(say("promotion.promoted" if promoted else "promotion.not_promoted", live=was, new=version))
    return Promotion(
        name=name,
        version=version,
        live_version=version if promoted else was,
        promoted=promoted,
        reason=" ".join(reasons),
        comparison=comparison,
    )


def compare(live: Losses, new: Losses, loss: str) -> Comparison:
    """Test whether the new losses are lower than the live ones, by a one-sided paired t-test."""
    gains = live - new
    # The floor keeps the ratio finite when every record gains the same.
    standard_error = max(float(gains.std(ddof=1)) / math.sqrt(len(gains)), 1e-9)
    p_value = float(stdtr(len(gains) - 1, -gains.mean() / standard_error))
    return Comparison(
        loss=loss, records=len(gains), live_loss=float(live.mean()), new_loss=float(new.mean()), p_value=p_value
    )


def _has_learned(live: StoredModel, records: Sequence[Record], through: int) -> bool:
    """Whether the live version was trained on exactly these records.

    A model that was imported, or trained on one table of several, may not have seen the records before it.
    """
    unchanged = through <= live.info.trained_through
    return unchanged and live.info.origin != "imported" and live.bundle.card["projects"] == len(records)


def _cross_validate(learner: Learner, records: Sequence[Record], judged: Sequence[Record]) -> Losses:
    """Each new record's loss under a model that learned from every record but those of its fold."""
    losses = np.empty(len(judged))
    for fold in np.array_split(np.random.default_rng(0).permutation(len(judged)), FOLDS):
        test = [judged[index] for index in fold]
        hidden = {record.id for record in test}
        losses[fold] = learner.held_out_losses([record for record in records if record.id not in hidden], test)
    return losses


def _register(store: Store, name: str, bundle: Bundle, through: int) -> VersionInfo:
    """Add the bundle as a version, unless the same one was already made from the same records."""
    for known in store.registry.versions(name):
        if (known.checksum, known.trained_through) == (bundle.checksum, through):
            return known
    return store.registry.add(name, bundle, trained_through=through)


def _evidence(comparison: Comparison | None, judged: int, live: int, new: int) -> str:
    """The result of the comparison in words, or why there was none."""
    if comparison is None:
        return say("promotion.too_few_records", new=new, live=live, needed=MIN_RECORDS, records=judged)
    p_value = "p < 0.001" if comparison.p_value < 0.001 else f"p = {comparison.p_value:.3f}"
    figures = comparison.model_dump(exclude={"p_value"})
    evidence = say("promotion.evidence", live=live, p_value=p_value, significance=SIGNIFICANCE, **figures)
    is_better = comparison.p_value < SIGNIFICANCE
    return say("promotion.better" if is_better else "promotion.not_better", new=new, evidence=evidence)
