"""What a tender remembers of its own course: the rules as they were published, and the proceedings."""

import json

from tests.support.processes import EXAMPLES

ROOFS = json.loads((EXAMPLES / "school-roofs-made-up.json").read_text(encoding="utf-8"))
PROCEEDINGS = ["2027-01-04 10:00 UTC, ann: Closed the scoring.", "Reopened it, because Birch's page 3, 4; was missing."]


def saved(tmp_path, tender):
    (tmp_path / "tender.json").write_text(json.dumps(tender), encoding="utf-8")
    return tmp_path / "tender.json"


def test_rules_that_differ_from_the_published_ones_are_flagged_beside_the_winner(cli, tmp_path):
    digest = json.loads(cli("contractors", "rules", saved(tmp_path, ROOFS), "--json").stdout)["rules_digest"]
    for change, flagged in (({"title": "Roofs"}, False), ({"pass_mark": 1}, True)):
        shown = cli("contractors", "rank", saved(tmp_path, ROOFS | {"published_digest": digest} | change)).stdout
        assert ("The winner is" in shown, "the published rules were changed" in " ".join(shown.split())) == (
            True,
            flagged,
        )


def test_the_proceedings_pass_through_a_workbook_into_the_record_alone(cli, tmp_path):
    tender = saved(tmp_path, ROOFS | {"proceedings": PROCEEDINGS, "published_digest": "1" * 64})
    assert cli("contractors", "template", tmp_path / "tender.xlsx", "--from", tender).exit_code == 0
    record = json.loads(cli("contractors", "documents", "record", tmp_path / "tender.xlsx", "--json").stdout)["record"]
    assert (record["tender"]["proceedings"], record["tender"]["published_digest"]) == (PROCEEDINGS, "1" * 64)
    assert "was missing" in cli("contractors", "documents", "record", tender).stdout
    assert "was missing" not in cli("contractors", "documents", "summary", tender, "--json").stdout
