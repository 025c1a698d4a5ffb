"""Which parts of the form a tender's rule of award has a use for. A field that holds a value is always shown."""

from bidwright.schemas.contractors import CRITERIA, TALLY_METHODS
from bidwright.workbench.decisions.tender_draft import FACTORS, ITEMS, MEMBERS, SECTION, filled, name_of
from bidwright.workbench.forms.draft import Draft, Json


class Needs:
    def __init__(self, draft: Draft) -> None:
        tender, items = Draft(draft.table(SECTION)), filled(draft, ITEMS)
        self.method = tender.text("award_method") or "bfpm"
        has_weights = bool(tender.get("weights") or tender.get("fuzzy_weights"))
        self.ratings = has_weights or self.method not in (*TALLY_METHODS, "lowest_bid")
        self.points = self.method in TALLY_METHODS or bool(items or (tender.get("pass_mark") and not self.ratings))
        self.time = (
            self.ratings
            or self.method in ("adjusted_score", "adjusted_price")
            or any(item.get("kind") == "time" for item in items)
            or bool(tender.get("max_months") or tender.get("max_days"))
        )
        self._items = [item for item in items if name_of(item, ITEMS)]
        self.judged_items = [item for item in self._items if not item.get("formula")]
        self.committee = self.ratings or bool(self.judged_items or filled(draft, MEMBERS))
        subjects = [*items, *(factor for rows in FACTORS for factor in filled(draft, rows))]
        self._labels = {each["key"]: str(each.get("label") or each.get("id")) for each in subjects}

    def items_on(self, scores: Json) -> list[Json]:
        """The rows of a point sheet: what members judge, and any item on which the sheet has points nonetheless."""
        scored = {item for row in scores.values() if isinstance(row, dict) for item in row}
        return [item for item in self._items if item in self.judged_items or item["key"] in scored]

    def reasons_on(self, given: Json, is_consensus: bool) -> dict[str, str]:
        """What a sheet can give a reason for: its label, by its key."""
        asked = [*(CRITERIA if self.ratings else ()), *(item["key"] for item in self.judged_items)]
        labels = self._labels | {"overall": "the bid as a whole"}
        return {key: labels.get(key, key) for key in [*asked, *given, *(["overall"] if is_consensus else [])]}
