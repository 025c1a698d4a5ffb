from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidwright.schemas.errors import InvalidInput, validating
from bidwright.schemas.selector import CRITERIA, Priorities
from bidwright.selector.method.priorities import principal_eigenvector, weigh

PAIRS = list(combinations(range(5), 2))
CHAIN = [(0, 1), (1, 2), (2, 3), (3, 4)]


def comparisons(ratios):
    return {"comparisons": [{"a": CRITERIA[a], "b": CRITERIA[b], "ratio": ratio} for (a, b), ratio in ratios.items()]}


def weights_of(priorities):
    with validating():
        return weigh(Priorities.model_validate(priorities))


def test_the_method_reproduces_saatys_published_drinks_example():
    # Saaty (2008), "Decision making with the analytic hierarchy process", as given in the AHPy manual.
    upper = [9, 5, 2, 1, 1, 1 / 2, 1 / 3, *[1 / 9] * 4, 1 / 3, 1 / 4, 1 / 3, 1 / 9, 1 / 2, 1, 1 / 3, 2, 1 / 2, 1 / 3]
    weights, eigenvalue = principal_eigenvector(dict(zip(combinations(range(7), 2), upper, strict=True)), 7)
    assert weights.round(3).tolist() == [0.177, 0.019, 0.042, 0.116, 0.190, 0.129, 0.327]
    assert round((eigenvalue - 7) / 6 / 1.35, 3) == 0.022


@given(st.lists(st.floats(1, 9), min_size=5, max_size=5), st.sets(st.sampled_from(PAIRS)))
def test_consistent_comparisons_give_back_their_weights_however_many_are_made(truth, extra):
    weights, consistency = weights_of(comparisons({(a, b): truth[a] / truth[b] for a, b in {*CHAIN, *extra}}))
    np.testing.assert_allclose(weights, np.array(truth) / sum(truth))
    assert (consistency.method, consistency.most_at_odds) == ("principal-eigenvector", None)
    assert consistency.ratio == pytest.approx(0, abs=1e-9)


@given(st.dictionaries(st.sampled_from(PAIRS), st.sampled_from([0.01, 1 / 3, 1, 9, 100])))
def test_the_wildest_comparisons_still_give_weights(ratios):
    weights, consistency = weights_of(comparisons(dict.fromkeys(CHAIN, 100) | ratios))
    assert weights.min() > 0
    assert weights.sum() == pytest.approx(1)
    assert consistency.ratio < 1e-6 or consistency.most_at_odds


def test_a_contradiction_is_traced_to_its_pair(assess):
    truth = [5, 4, 3, 2, 1]
    result = assess({}, priorities=comparisons({(a, b): truth[a] / truth[b] for a, b in PAIRS} | {(1, 4): 1 / 4}))
    pair = result.consistency.most_at_odds
    assert (pair.a, pair.b, pair.implied_ratio) == (CRITERIA[1], CRITERIA[4], pytest.approx(4))
    assert result.consistency.ratio > 0.1
    assert "inconsistent_priorities" in [finding.code for finding in result.findings]


@pytest.mark.parametrize(
    ("priorities", "says"),
    [
        ({}, "either weights or comparisons"),
        ({"weights": {"conformance": 1}} | comparisons({}), "either weights or comparisons"),
        ({"weights": {"conformance": 0}}, "above zero"),
        ({"weights": {"conformance": -1}}, "greater than or equal to 0"),
        ({"weights": {"safety": 1}}, "overall_satisfaction"),
        (comparisons({}), "link all five"),
        (comparisons({(0, 1): 2, (1, 2): 2, (3, 4): 2}), "rest: schedule variance, budget variance"),
        (comparisons({(0, 0): 2}), "with itself"),
        (comparisons({(0, 1): 2, (1, 0): 2}), "already compared"),
        (comparisons(dict.fromkeys([*PAIRS, (1, 0)], 1)), "at most 10"),
    ],
)
def test_priorities_that_give_no_weights_are_refused(priorities, says):
    with pytest.raises(InvalidInput, match=says):
        weights_of(priorities)
