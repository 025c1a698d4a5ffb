"""What must hold for every tender."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tenders import tender as simulated
from bidwright.contractor_bfpm import rank, tally
from bidwright.schemas.contractors import TERM_NAMES, VOTE_NAMES
from bidwright.schemas.errors import InvalidInput
from tests.contractors.tenders import changed, example, ranks, rated, values

TERMS = list(TERM_NAMES)
presets = st.sampled_from(["tender", "paper"])
prices, months = st.floats(11, 999), st.floats(2.5, 239)
offers = st.tuples(prices, months, *[st.sampled_from(TERMS)] * 3)
fields = st.lists(offers, min_size=1, max_size=5).map(lambda bids: dict(zip("ABCDE", bids, strict=False)))


def numbers(content):
    if isinstance(content, dict | list):
        parts = content.values() if isinstance(content, dict) else content
        return [number for part in parts for number in numbers(part)]
    return [content] if isinstance(content, float) else []


def is_finite(result):
    return all(map(math.isfinite, numbers(result.model_dump())))


def shuffled(content, random, key=None):
    if isinstance(content, dict):
        return {name: shuffled(content[name], random, name) for name in random.sample(list(content), len(content))}
    if isinstance(content, list):
        parts = [shuffled(part, random) for part in content]
        return random.sample(parts, len(parts)) if key in ("bids", "members") else parts
    return content


@given(fields, presets, st.sampled_from(["DF3", "CF1", "QF5"]), st.sampled_from(TERMS))
def test_a_better_rating_never_lowers_a_value(bids, preset, factor, term):
    before = rated(bids, members=2, parameters={"preset": preset})
    after = changed(before, f"members/0/ratings/A/{factor}", term)
    if TERMS.index(term) < TERMS.index(before["members"][0]["ratings"]["A"][factor]):
        before, after = after, before
    assert values(rank(after))["A"] >= values(rank(before))["A"] - 1e-9


@given(fields, presets, st.tuples(st.just("price"), prices) | st.tuples(st.just("months"), months))
def test_a_lower_price_or_shorter_time_never_lowers_a_value(bids, preset, change):
    field, figure = change
    one = rated(bids, parameters={"preset": preset})
    better, worse = sorted([one, changed(one, f"bids/0/{field}", figure)], key=lambda each: each["bids"][0][field])
    assert values(rank(better))["A"] >= values(rank(worse))["A"] - 1e-9


@given(fields, offers, presets)
def test_adding_a_bid_changes_no_other_value(bids, newcomer, preset):
    before, after = (
        values(rank(rated(each, parameters={"preset": preset}))) for each in (bids, bids | {"Z": newcomer})
    )
    assert {name: after[name] for name in before} == pytest.approx(before, abs=1e-9)
    assert [name for name in after if name != "Z"] == list(before)


@pytest.mark.parametrize("preset", ["tender", "paper"])
@pytest.mark.parametrize("term", ["VL", "F", "VH"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_lone_bid_identical_bids_one_member_and_extreme_terms_give_finite_values(preset, term, count):
    bids = dict.fromkeys("ABC"[:count], (100, 24, term))
    result = rank(rated(bids, parameters={"preset": preset}, robustness=True))
    assert is_finite(result)
    assert set(ranks(result).values()) == {1}
    assert result.winner == ("A" if count == 1 else None)


def test_values_within_a_millionth_share_a_rank():
    assert ranks(rank(rated({"A": (90, 24, "H"), "B": (90 + 1e-8, 24, "H"), "C": (90.001, 24, "H")}))) == {
        "A": 1,
        "B": 1,
        "C": 3,
    }


@settings(max_examples=12)
@given(st.randoms(use_true_random=True), st.sampled_from(["library-made-up", "transit-station-votes"]))
def test_the_order_of_bids_members_and_keys_changes_nothing(random, name):
    tender = example(name, robustness=True)
    assert rank(shuffled(tender, random)).model_dump_json() == rank(tender).model_dump_json()


@settings(max_examples=10)
@given(st.randoms(use_true_random=True))
def test_the_order_of_point_sheets_changes_nothing(random):
    tender = example("footbridge-points-made-up", robustness=True)
    assert tally(shuffled(tender, random)).model_dump_json() == tally(tender).model_dump_json()


@st.composite
def odd_tenders(draw):
    """Anything that the schema allows, with the extremes likely."""
    tender = simulated(draw(st.integers(1, 3)), draw(st.integers(1, 3)), draw(st.integers(1, 2)))
    tender["weights"] = {name: draw(st.sampled_from([0, 5e-324, 1, 1e6])) for name in tender["weights"]}
    low = draw(st.floats(-10, 5))
    span = draw(st.floats(0.01, 5))
    curve = {"low": low, "high": low + span, "rho": span / draw(st.sampled_from([-49.9, -1, 0.005, 2, 49.9]))}
    alpha, crossing = draw(st.floats(0.01, 0.999)), draw(st.floats(0.21, 0.65))
    tender["parameters"] = {
        "utility": {draw(st.sampled_from(["duration", "cost"])): curve},
        "alpha": alpha,
        "beta": (-math.log(crossing)) ** (1 - alpha),
        "fixed_points": [draw(st.floats(0.01, 0.19)), draw(st.floats(0.67, 0.99))],
    }
    tender["award_method"] = draw(st.sampled_from(["bfpm", "lowest_bid", "mcdm", "mcpm"]))
    tender |= draw(st.fixed_dictionaries({}, optional={"pass_mark": st.floats(0, 1000), "max_price": st.just(9e7)}))
    for bid in tender["bids"]:
        bid["price"] = draw(st.floats(1e7, 1e9))
        if draw(st.booleans()):
            bid["success"] = {name: draw(st.floats(0, 1)) for name in tender["weights"]}
            for member in tender["members"]:
                del member["ratings"][bid["bidder"]]
    if len(tender["bids"]) > 1 and draw(st.booleans()):
        tender["reference_bidder"] = "Bidder 1"
        tender["members"][0]["differences"] = {"Bidder 2": {"cost": draw(st.sampled_from(list(VOTE_NAMES)))}}
    return tender | {"robustness": True}


@pytest.mark.filterwarnings("error")
@settings(max_examples=250)
@given(odd_tenders())
def test_any_tender_is_refused_with_a_path_or_gives_finite_json(tender):
    try:
        result = rank(tender)
    except InvalidInput as refusal:
        assert refusal.errors[0].field.startswith(("weights", "parameters", "members"))
    else:
        assert is_finite(result)
        assert json.loads(result.model_dump_json())["winner"] == result.winner
