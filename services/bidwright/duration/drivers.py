"""What each input did to an estimate."""

import numpy as np

from bidwright.duration.model import Predictor

ROWS_A_PROJECT = 512


def shapley_days(predictor: Predictor, row: list[float], band: int | None) -> tuple[float, dict[int, float]]:
    """The median when nothing is known, and the days that each given input adds to it, by its place in the row.

    The inputs are revealed one at a time, in several orders and their reverses. The effects add up to the estimate.
    """
    values = np.array(row)
    given = np.flatnonzero(~np.isnan(values))
    count = len(given)
    pairs = max(ROWS_A_PROJECT // (2 * max(count, 8)), 1)
    turns = np.random.default_rng(0).random((pairs, count)).argsort(axis=1)
    turns = np.concatenate([turns, count - 1 - turns])

    rows = np.full((len(turns), count + 1, len(values)), np.nan)
    rows[:, :, given] = np.where(turns[:, None, :] < np.arange(count + 1)[:, None], values[given], np.nan)
    outputs = predictor.run(rows.reshape(-1, len(values))).tolist()
    days = np.reshape([predictor.distribution(output, band).days_at(0.5) for output in outputs], (len(turns), -1))
    effects = np.take_along_axis(np.diff(days), turns, axis=1).mean(axis=0)
    return float(days[0, 0]), dict(zip(given.tolist(), effects.tolist(), strict=True))
