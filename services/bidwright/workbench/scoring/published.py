"""Remembers a tender's rules as they were published, and lists whatever has been changed since."""

from pydantic_core import from_json, to_json

from bidwright.schemas.contractors import Rules
from bidwright.schemas.errors import InvalidInput
from bidwright.store.projects import Fields, differences
from bidwright.workbench.forms.document import path_of
from bidwright.workbench.projects.shape import SCORING
from bidwright.workbench.scoring.stages import in_a_line, minute, taking_step, tender_fields
from bidwright.workbench.tender.request import SECTION, says_no
from bidwright.workbench.tender.rules import stated
from bidwright.workbench.visit import Visit
from bidwright.workbench.wording import say


def _rules(visit: Visit) -> Fields:
    return tender_fields(visit, lambda path: path[1] in Rules.model_fields)


def list_changes(visit: Visit) -> None:
    kept = visit.document.text(SCORING, "published")
    changes = differences(from_json(kept), _rules(visit)) if kept else {}
    visit.shown["rule_changes"] = [(visit.project.label(path_of(name)), *pair) for name, pair in changes.items()]


def publish(visit: Visit) -> None:
    digest, reason = stated(visit).rules_digest, in_a_line(visit.typed.text("reason"))
    earlier = visit.document.text(SECTION, "published_digest")
    if earlier not in ("", digest) and says_no(reason):
        raise InvalidInput.at("reason", say("reason_needed"))
    with taking_step(visit, "Published the rules") as document:
        document.put(SCORING, "published", value=to_json(_rules(visit)).decode())
        document.put(SECTION, "published_digest", value=digest)
        if earlier != digest:
            again = f" They replace those published before. The reason: {reason}" if earlier else ""
            minute(visit, document, f"Published the rules, with the digest {digest}.{again}")
    visit.typed.put("reason", value=None)
