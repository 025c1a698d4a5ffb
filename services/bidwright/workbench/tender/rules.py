"""A tender's rules on the page: start from a common one, see what follows, publish them, and list later changes."""

from contextlib import suppress

from pydantic_core import from_json, to_json

from bidwright.contractor_bfpm import views
from bidwright.contractor_bfpm.named_rules import NAMED_RULES
from bidwright.schemas.contractors import CRITERIA, TALLY_METHODS, PublishedRules, Rules
from bidwright.schemas.errors import BidwrightError, InvalidInput
from bidwright.store.projects import Fields, differences
from bidwright.workbench.forms.document import Document, Json, path_of
from bidwright.workbench.projects.shape import SCORING, flattened, is_row, new_key
from bidwright.workbench.scoring.stages import in_a_line, minute, taking_step, tender_fields
from bidwright.workbench.tender import request
from bidwright.workbench.tender.request import FACTORS, ITEMS, MEMBERS, SECTION, filled, name_of, request_of, says_no
from bidwright.workbench.visit import Download, Visit, as_json, buttons, within
from bidwright.workbench.wording import say

_OF_A_RULE = (("award_method",), ("pass_mark",), ("tally", "scale_to_best"))
# These are sums of money or judgements of the owner's, so an example's must not slip into a real tender.
_THE_OWNERS = (("tally", "value_per_day"), ("tally", "value_per_point"), ("weights",), ("fuzzy_weights",))


def _use_rule(visit: Visit) -> None:
    """Set a common rule. If that would replace or remove any entry, the page first lists them and asks."""
    if not (rule := NAMED_RULES.get(str(visit.posted.value or visit.typed.text("rule")))):
        raise InvalidInput.at("rule", say("no_rule_chosen"))
    project, example = visit.project, Document(as_json(rule.tender()))
    document = project.document.copy()
    for path in _OF_A_RULE:
        document.put(SECTION, *path, value=example.get(*path))
    for path in _THE_OWNERS:
        if ".".join(path).replace("fuzzy_", "") not in rule.fields:
            document.put(SECTION, *path, value=None)
    _fit_items(document, example)
    edits = differences(project.stored.fields, flattened(document, project.stored.fields))
    lost = [(name, *pair) for name, pair in edits.items() if pair[0] is not None and not is_row(name)]
    lost.sort(key=lambda each: str(each[0]).count("/"))  # The rules come before the items, and those before the scores.
    if lost and not visit.posted.value:
        visit.shown["replaced"] = [(project.label(path_of(name)), *pair) for name, *pair in lost]
    else:
        project.apply(f"Changed the rule to “{rule.title}”", edits)
        visit.form.focus = (SECTION, "award_method")


def _fit_items(document: Document, example: Document) -> None:
    """Add the rule's items to the tender. Its own items and their scores stay if the rule has items of that sort."""
    for computed in (False, True):
        wanted = [item | {"key": new_key()} for item in example.rows(*ITEMS) if bool(item.get("formula")) == computed]
        own = [item for item in request.filled(document, ITEMS) if bool(item.get("formula")) == computed]
        for item in own if not wanted else ():
            request.remove(document, ITEMS, document.rows(SECTION, *ITEMS).index(item))
        if not own:
            document.put(SECTION, *ITEMS, value=[*document.rows(SECTION, *ITEMS), *wanted] or None)
        for item in (own or wanted) if computed and wanted else ():
            if item.get("kind") == wanted[0]["kind"]:
                item["formula"] = {"rule": Document(wanted[0]).get("formula", "rule")}


def _stated(visit: Visit) -> PublishedRules:
    """The rules in full, with their digest and their consequences."""
    tender = request_of(visit.document)
    asked = {name: tender[name] for name in (*Rules.model_fields, "title", "estimate") if name in tender}
    asked["step_worth_pct"] = visit.typed.get("step_worth_pct")
    with within(SECTION, apart_from="step_worth_pct"):
        return visit.api.rules(asked)


def _show_rules(visit: Visit) -> None:
    visit.shown["rules_view"] = views.rules(_stated(visit))
    visit.typed.put("rules_shown", value=True)
    visit.form.focus = ("rules",)


def _rules_report(visit: Visit) -> Download:
    return visit.project.report("rules", views.rules(_stated(visit)), visit.document.text(SECTION, "title"))


def _plain_weights(visit: Visit) -> None:
    with visit.project.changing("Dropped the comparisons of the weights") as document:
        document.put(SECTION, "fuzzy_weights", value=None)
    visit.form.focus = (SECTION, "weights", "duration")


def _fields_of_rules(visit: Visit) -> Fields:
    return tender_fields(visit, lambda path: path[1] in Rules.model_fields)


def list_changes(visit: Visit) -> None:
    kept = visit.document.text(SCORING, "published")
    changes = differences(from_json(kept), _fields_of_rules(visit)) if kept else {}
    visit.shown["rule_changes"] = [(visit.project.label(path_of(name)), *pair) for name, pair in changes.items()]


def _publish(visit: Visit) -> None:
    digest, reason = _stated(visit).rules_digest, in_a_line(visit.typed.text("reason"))
    earlier = visit.document.text(SECTION, "published_digest")
    if earlier not in ("", digest) and says_no(reason):
        raise InvalidInput.at("reason", say("reason_needed"))
    with taking_step(visit, "Published the rules") as document:
        document.put(SCORING, "published", value=to_json(_fields_of_rules(visit)).decode())
        document.put(SECTION, "published_digest", value=digest)
        if earlier != digest:
            again = f" They replace those published before. The reason: {reason}" if earlier else ""
            minute(visit, document, f"Published the rules, with the digest {digest}.{again}")
    visit.typed.put("reason", value=None)


def prepare(visit: Visit) -> None:
    visit.shown["named_rules"] = NAMED_RULES
    if visit.typed.get("rules_shown") and "rules_view" not in visit.shown:
        with suppress(BidwrightError):  # It is back once the rules are mended. Asking again says what is wrong.
            visit.shown["rules_view"] = views.rules(_stated(visit))


ACTIONS = buttons(_use_rule, _show_rules, _rules_report, _plain_weights, _publish)


class Needs:
    """Which parts of the form a tender's rules have a use for. A field that holds a value is always shown."""

    def __init__(self, document: Document) -> None:
        tender, items = Document(document.table(SECTION)), filled(document, ITEMS)
        self.method = tender.text("award_method") or "bfpm"
        has_weights = bool(tender.get("weights") or tender.get("fuzzy_weights"))
        self.ratings = has_weights or self.method not in (*TALLY_METHODS, "lowest_bid")
        self.points = self.method in TALLY_METHODS or bool(items or (tender.get("pass_mark") and not self.ratings))
        has_time_item = any(item.get("kind") == "time" for item in items)
        has_limit = bool(tender.get("max_months") or tender.get("max_days"))
        self.time = self.ratings or self.method in ("adjusted_score", "adjusted_price") or has_time_item or has_limit
        self._items = [item for item in items if name_of(item, ITEMS)]
        self.judged_items = [item for item in self._items if not item.get("formula")]
        has_votes = bool(self.ratings and tender.get("reference_bidder"))
        self.judges_price = has_votes or any(item.get("kind") == "price" for item in self.judged_items)
        self.committee = self.ratings or bool(self.judged_items or filled(document, MEMBERS))
        subjects = [*items, *(factor for rows in FACTORS for factor in filled(document, rows))]
        self._labels = {each["key"]: str(each.get("label") or each.get("id")) for each in subjects}
        self.item_options = [(item["key"], self._labels[item["key"]]) for item in self.judged_items]

    def items_on(self, scores: Json, own: list[object]) -> list[Json]:
        """The rows of a point sheet: what its member judges, and any item on which the sheet has points nonetheless."""
        scored = {item for row in scores.values() if isinstance(row, dict) for item in row}
        asked = [item for item in self.judged_items if not own or item["key"] in own]
        return [item for item in self._items if item in asked or item["key"] in scored]

    def reasons_on(self, given: Json, own: list[object], is_consensus: bool) -> dict[str, str]:
        """The label of each thing that a sheet can give a reason for, by its key. `own` are a specialist's items."""
        asked = [*(CRITERIA if self.ratings else ()), *(item["key"] for item in self.items_on({}, own))]
        labels = self._labels | {"overall": "the bid as a whole"}
        return {key: labels.get(key, key) for key in [*asked, *given, *(["overall"] if is_consensus else [])]}
