"""The one score by which promotion, the progress model and drift are judged."""

from datetime import date
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated_projects import simulate
from bidwright.duration.forecast.scores import log_scores, news_since
from bidwright.duration.ledger.outcomes import hindcast, last_seen
from bidwright.duration.model.distribution import survival
from tests.duration.support import opened, outcomes

TRAINED_ON = date(2015, 1, 1)
RIVALS = {
    "never": lambda outputs: np.add(outputs, [20, 0, 0, 0]),
    "stalled": lambda outputs: outputs * [1, 1, 1, 0] + [0, 0, 0, 0.99],
    "tomorrow": lambda outputs: outputs * [0, 1, 1, 1],
    "stretched": lambda outputs: np.add(outputs, [np.log(1.3), 0, 0, 0]),
    "shrunk": lambda outputs: outputs - [np.log(1.3), 0, 0, 0],
    "vague": lambda outputs: outputs * [1, 4, 1, 1],
}


def started(day, count):
    return [row for row in simulate(count, seed=3) if row["start_date"] < day]


@pytest.mark.parametrize("day", [date(2015, 2, 1), date(2016, 1, 1)], ids=["a month on", "a year on"])
def test_no_rival_beats_a_true_model_on_what_has_happened_since_its_training(bundle, day):
    news = [each for each in outcomes(started(day, 6000), day) if last_seen(each) > TRAINED_ON]
    outputs, seen = hindcast(opened(bundle), news), news_since(news, TRAINED_ON, None)
    own = np.nanmean(log_scores(partial(survival, outputs), seen))
    rivals = {name: np.nanmean(log_scores(partial(survival, change(outputs)), seen)) for name, change in RIVALS.items()}
    assert [name for name, score in rivals.items() if score <= own] == []


@settings(max_examples=30)
@given(st.floats(4, 7), st.floats(0.05, 1), st.floats(-0.6, 0.6), st.floats(0, 0.9))
def test_time_that_was_known_to_have_passed_is_no_news(location, scale, skew, stall):
    running = [each for each in outcomes(started(TRAINED_ON, 60), TRAINED_ON) if each.running_on]
    later = [each.model_copy(update={"running_on": date(2015, 1, 2)}) for each in running]
    outputs = np.tile([location, scale, skew, stall], (len(later), 1))
    # A single day has been seen since, and no forecast is sure of a finish on one day.
    assert np.nanmedian(log_scores(partial(survival, outputs), news_since(later, TRAINED_ON, None))) < 0.2
