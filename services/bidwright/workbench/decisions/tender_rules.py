"""A tender's rules on the page: start from a common one, see what follows, and show only the fields that it needs."""

from contextlib import suppress

from bidwright.contractor_bfpm import views
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.contractor_bfpm.wording import say
from bidwright.presentation.blocks import View
from bidwright.presentation.html import report
from bidwright.schemas.contractors import CRITERIA, TALLY_METHODS, PublishedRules, Rules
from bidwright.schemas.errors import BidwrightError, InvalidInput
from bidwright.workbench import project
from bidwright.workbench.decisions import tender_draft
from bidwright.workbench.decisions.tender_draft import FACTORS, ITEMS, MEMBERS, SECTION, filled, name_of, request_of
from bidwright.workbench.forms.draft import Draft, Json
from bidwright.workbench.visit import Action, Download, Visit, as_json, renaming

_OF_A_RULE = (("award_method",), ("pass_mark",), ("tally", "scale_to_best"))
# These are sums of money or judgements of the owner's, so an example's must not slip into a real tender.
_THE_OWNERS = (("tally", "value_per_day"), ("tally", "value_per_point"), ("weights",), ("fuzzy_weights",))


def _use_rule(visit: Visit) -> None:
    if not (rule := NAMED_RULES.get(visit.draft.text("rule"))):
        raise InvalidInput.at("rule", say("no_rule_chosen"))
    draft, example = visit.draft, Draft(as_json(rule.tender()))
    with project.undoable(visit, "changing the rule", SECTION):
        for path in _OF_A_RULE:
            draft.put(SECTION, *path, value=example.get(*path))
        for path in _THE_OWNERS:
            if ".".join(path).replace("fuzzy_", "") not in rule.fields:
                draft.put(SECTION, *path, value=None)
        _fit_items(draft, example)
    visit.form.focus = (SECTION, "award_method")


def _fit_items(draft: Draft, example: Draft) -> None:
    """The tender's own items stay, with their scores, wherever the rule has a use for their kind."""
    tender_draft.complete(draft)
    for computed in (False, True):
        wanted = [item for item in example.rows(*ITEMS) if bool(item.get("formula")) == computed]
        own = [item for item in tender_draft.filled(draft, ITEMS) if bool(item.get("formula")) == computed]
        for item in own if not wanted else ():
            tender_draft.remove(draft, ITEMS, draft.rows(SECTION, *ITEMS).index(item))
        if not own:
            draft.put(SECTION, *ITEMS, value=[*draft.rows(SECTION, *ITEMS), *wanted] or None)
        for item in (own or wanted) if computed and wanted else ():
            if item.get("kind") == wanted[0]["kind"]:
                item["formula"] = {"rule": wanted[0]["formula"]["rule"]}
        tender_draft.complete(draft)


def _published(visit: Visit) -> View:
    tender = request_of(visit.draft)
    request = {name: tender[name] for name in (*Rules.model_fields, "title", "estimate") if name in tender}
    request["step_worth_pct"] = visit.draft.get("step_worth_pct")
    with renaming(lambda path: path if path == "step_worth_pct" else f"{SECTION}.{path}"):
        return views.rules(visit.post("/v1/contractors/rules", request, PublishedRules))


def _show(visit: Visit) -> None:
    visit.shown["rules_view"] = _published(visit)
    visit.draft.put("rules_shown", value=True)
    visit.form.focus = ("rules",)


def prepare(visit: Visit) -> None:
    visit.shown["named_rules"] = NAMED_RULES
    if visit.draft.get("rules_shown") and "rules_view" not in visit.shown:
        with suppress(BidwrightError):  # It is back once the rules are mended. Asking again says what is wrong.
            visit.shown["rules_view"] = _published(visit)


ACTIONS: dict[str, Action] = {
    "use-rule": _use_rule,
    "show-rules": _show,
    "hide-rules": lambda visit: visit.draft.put("rules_shown", value=None),
    "rules-report": lambda visit: Download.report("rules", report(_published(visit))),
}


class Needs:
    """Which parts of the form a tender's rules have a use for. A field that holds a value is always shown."""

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

    def items_on(self, scores: Json, own: list[object]) -> list[Json]:
        """The rows of a point sheet: what its member judges, and any item on which the sheet has points nonetheless."""
        scored = {item for row in scores.values() if isinstance(row, dict) for item in row}
        asked = [item for item in self.judged_items if not own or item["key"] in own]
        return [item for item in self._items if item in asked or item["key"] in scored]

    def reasons_on(self, given: Json, is_consensus: bool) -> dict[str, str]:
        """What a sheet can give a reason for: its label, by its key."""
        asked = [*(CRITERIA if self.ratings else ()), *(item["key"] for item in self.judged_items)]
        labels = self._labels | {"overall": "the bid as a whole"}
        return {key: labels.get(key, key) for key in [*asked, *given, *(["overall"] if is_consensus else [])]}
