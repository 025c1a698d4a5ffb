"""The bids' values under committees that might have sat instead."""

from collections.abc import Iterator

import numpy as np

from bidwright.contractor_bfpm.arrays import Codes, Floats
from bidwright.contractor_bfpm.method.panel import Panel, Sheets
from bidwright.contractor_bfpm.method.valuation import Opinion, pool, value_bids
from bidwright.contractor_bfpm.tender.firmness import MOST_RESAMPLES, batches, committees, seeded, uniform
from bidwright.schemas.contractors import TERM_NAMES, VOTE_NAMES

STATED_CHANCE_SPREAD = 0.02  # how far a stated chance is moved, either way
# In cells, not seconds, so that the same tender gets the same resamples on every machine.
WORK_BUDGET = 500_000_000


def resample_count(panel: Panel) -> int:
    return min(MOST_RESAMPLES, WORK_BUDGET // _work(panel))


def resampled_values(panel: Panel, opinion: Opinion) -> Floats:
    """[resample, bid]. Members are drawn with replacement, then every term and stated chance is disturbed.

    A cell that none of the drawn members filled keeps the committee's mean.
    """
    random, values = seeded(panel.case), []
    for batch in batches(resample_count(panel), _work(panel)):
        drawn = panel.sheets.drawn(committees(random, len(batch), len(panel.members)))
        sheets = Sheets(
            _shaken(random, drawn.importance, len(TERM_NAMES)),
            _shaken(random, drawn.ratings, len(TERM_NAMES)),
            _shaken(random, drawn.votes, len(VOTE_NAMES)),
        )
        shifts = STATED_CHANCE_SPREAD * (2 * uniform(random, len(batch), *panel.success.shape) - 1)
        stated = np.clip(panel.success + shifts, 0, 1)
        values.append(value_bids(panel, pool(panel, sheets).filled_from(opinion), stated).value)
    return np.concatenate(values)


def values_without_each_member(panel: Panel) -> Iterator[Floats]:
    """NaN for a bid that has a cell which only that member filled."""
    members = len(panel.members)
    others = np.arange(members - 1)
    for batch in batches(members, _work(panel)):
        remaining = others + (others >= np.array(batch)[:, None])
        yield from value_bids(panel, pool(panel, panel.sheets.drawn(remaining))).value


def moved(codes: Codes, steps: Codes | int, top: int) -> Codes:
    """Terms stay on their scale, and blanks stay blank."""
    result: Codes = np.clip(codes + steps, np.int8(1), np.int8(top)) * (codes > 0)
    return result


def _shaken(random: np.random.PCG64, codes: Codes, top: int) -> Codes:
    """One coin less another: a step down, none or a step up, with chances 1/4, 1/2 and 1/4."""
    words = random.random_raw(codes.size // 32 + 1).astype("<u8")
    coins = np.unpackbits(words.view(np.uint8), count=2 * codes.size).view(np.int8).reshape(2, *codes.shape)
    return moved(codes, coins[0] - coins[1], top)


def _work(panel: Panel) -> int:
    """The cells that one variant reads. Pooling a rating costs about four, and a vote's polygon about forty."""
    bids, voted = len(panel.success), int(panel.voted.sum())
    return sum(sheet.size for sheet in panel.sheets) + 4 * bids * len(panel.factors) + 40 * voted
