"""What each input did to an estimate."""

import numpy as np
from numpy.typing import ArrayLike

from bidwright.duration.model.stored import Predictor
from bidwright.duration.model.words import SLOTS, STRUCK_OUT, words
from bidwright.schemas.duration import WordEffect

# Bounds on the work for one project: rows of the graph, and pairs of an order and its reverse.
ROWS_A_PROJECT, MAX_PAIRS = 512, 32
MAX_WORDS = 8
# A word mattered if it moved the estimate by this share or more.
LEAST_SHARE = 0.005


def shapley_days(predictor: Predictor, row: list[float], band: int | None) -> tuple[float, dict[int, float]]:
    """The median when nothing is known, and the days that each given input adds to it, by its place in the row.

    The inputs are revealed one at a time, in several orders and their reverses. The effects add up to the estimate.
    """
    values, inputs = np.array(row), len(predictor.encoder.fields)
    given = np.flatnonzero(~np.isnan(values[:inputs]))
    count = len(given)
    pairs = max(min(ROWS_A_PROJECT // (2 * max(count, 1)), MAX_PAIRS), 1)
    turns = np.random.default_rng(0).random((pairs, count)).argsort(axis=1)
    turns = np.concatenate([turns, count - 1 - turns])

    rows = np.tile(values, (len(turns), count + 1, 1))
    rows[:, :, given] = np.where(turns[:, None, :] < np.arange(count + 1)[:, None], values[given], np.nan)
    days = np.reshape(_medians(predictor, rows.reshape(-1, len(values)), band), (len(turns), -1))
    effects = np.take_along_axis(np.diff(days), turns, axis=1).mean(axis=0)
    return float(days[0, 0]), dict(zip(given.tolist(), effects.tolist(), strict=True))


def word_days(predictor: Predictor, row: list[float], place: int, text: str, band: int | None) -> list[WordEffect]:
    """The words of the text at `place` that mattered most: each by how the estimate moves when it is struck out."""
    encoder = predictor.encoder
    first = len(encoder.fields) + SLOTS * list(encoder.vocabularies).index(place)
    codes = [code for code in row[first : first + SLOTS] if code]
    rows = np.tile(row, (len(codes) + 1, 1))
    np.fill_diagonal(rows[1:, first:], STRUCK_OUT)
    whole, *without = _medians(predictor, rows, band)
    typed = {encoder.vocabularies[place].code(word): word for word in reversed(words(text))}
    effects = [
        WordEffect(word=typed[code], days=round(whole - days, 1))
        for code, days in zip(codes, without, strict=True)
        if abs(whole - days) >= LEAST_SHARE * whole
    ]
    return sorted(effects, key=lambda effect: -abs(effect.days))[:MAX_WORDS]


def _medians(predictor: Predictor, rows: ArrayLike, band: int | None) -> list[float]:
    return [predictor.distribution(output, band).days_at(0.5) for output in predictor.run(rows).tolist()]
