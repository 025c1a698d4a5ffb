"""No name or id, in any schema, can hide a character."""

import pytest
from pydantic import ValidationError

from bidwright.contractor_bfpm import rank
from bidwright.schemas.duration import DurationOutcome
from bidwright.schemas.names import as_stored
from tests.contractors.tenders import faults, rated


@pytest.mark.parametrize("hidden", "\u200b\u200d\u202e\u2066\xad\x9b\ufe0f\u3164\U000e0041")
def test_a_character_that_cannot_be_seen_is_refused_and_named(hidden):
    tender = rated({"Alder": (90, 22, "H"), f"Alder{hidden}": (95, 22, "H")})
    assert f"U+{ord(hidden):04X}" in faults(tender)["bids[1].bidder"]


def test_scripts_keep_their_joiners_but_these_make_no_second_bidder():
    persian = "راه\u200cسازان"
    assert rank(rated({persian: (90, 22, "H")})).winner == persian
    twins = rated({persian: (90, 22, "H"), persian.replace("\u200c", ""): (95, 22, "H")})
    assert "Duplicate" in faults(twins)["bids[1].bidder"]


def test_an_id_that_was_stored_before_the_rule_still_opens():
    project = {"id": "P\u200b1", "inputs": {}, "duration_days": 10}
    with pytest.raises(ValidationError, match="200B"):
        DurationOutcome.model_validate(project)
    with as_stored():
        assert DurationOutcome.model_validate(project).id == project["id"]
