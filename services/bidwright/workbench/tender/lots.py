"""A procurement in lots. Each lot is a project, and each holds the list of them all, in their published order."""

import re
from collections.abc import Callable
from contextlib import suppress

from bidwright.schemas.errors import Conflict, FieldError, InvalidInput, NotFound
from bidwright.workbench.forms.document import Document, Json
from bidwright.workbench.projects import access
from bidwright.workbench.projects.project import Project
from bidwright.workbench.tender.faults import own_faults
from bidwright.workbench.tender.request import SECTION, request_of
from bidwright.workbench.visit import AnySchema, Visit, buttons
from bidwright.workbench.wording import say

LOTS = "lots"


def is_one_of_several(document: Document) -> bool:
    return bool(document.values(LOTS))


def ask(visit: Visit, route: Callable[[Json], AnySchema], more: Json, *, robustness: bool = False) -> AnySchema:
    """Send all the lots to a route, with the extra fields in `more`. Only the open lot is tested for robustness."""
    lots, opened = [], _opened(visit)
    for lot in map(opened.get, ids(visit)):
        if not lot or lot.document.values(LOTS) != ids(visit) or visit.project.id not in opened:
            raise InvalidInput.at(LOTS, say("lots_differ"))
        is_own = lot.id == visit.project.id
        if not is_own and own_faults(lot.document):
            raise InvalidInput.at(LOTS, say("other_lot_unready", lot=lot.name))
        lots.append(request_of(lot.document) | {"title": title(lot), "robustness": robustness and is_own})
    try:
        return route({"lots": lots} | more)
    except InvalidInput as error:
        error.errors = [_as_seen_from(visit.project, list(opened.values()), each) for each in error.errors]
        raise


def _as_seen_from(own: Project, lots: list[Project], fault: FieldError) -> FieldError:
    """Place a fault of all the lots on this lot's page: at its own field, or else under the other lot's name."""
    if not (place := re.fullmatch(r"lots\[(\d+)\]\.?(.*)", fault.field)):
        return fault.moved_to(f"lot_rules.{fault.field}" if fault.field != LOTS else LOTS)
    if (lot := lots[int(place[1])]).id == own.id:
        return fault.moved_to(place[2])
    return FieldError.at(LOTS, say("other_lot_unready.because", lot=lot.name, fault=fault.message))


def title(lot: Project) -> str:
    return lot.document.text(SECTION, "title") or lot.name


def ids(visit: Visit) -> list[str]:
    return [str(each) for each in visit.document.values(LOTS)]


def _opened(visit: Visit) -> dict[str, Project]:
    """The lots that still exist and that the visitor may see, by id."""
    lots = {}
    for lot in ids(visit):
        with suppress(NotFound):
            lots[lot] = access.open_project(visit, lot)
    return lots


def prepare(visit: Visit) -> None:
    opened, taken = _opened(visit), (visit.project.id, *ids(visit))
    visit.shown["lots"] = [(lot, opened.get(lot)) for lot in ids(visit)]
    others = (each for each in access.visible(visit) if each.id not in taken)
    visit.shown["other_projects"] = [(each.id, each.name or "Unnamed project") for each in others]


def _add_lot(visit: Visit) -> None:
    if not visit.typed.text("lot"):
        raise InvalidInput.at("lot", say("no_lot_chosen"))
    lot = access.open_project(visit, visit.typed.text("lot"))
    if is_one_of_several(lot.document) and visit.project.id not in lot.document.values(LOTS):
        raise Conflict(say("lot_of_another", lot=lot.name))
    _list_in_each(visit, list(dict.fromkeys([*(ids(visit) or [visit.project.id]), lot.id])))
    visit.typed.put("lot", value=None)


def _drop_lot(visit: Visit) -> None:
    _list_in_each(visit, [lot for lot in ids(visit) if lot != visit.posted.value])


def _lot_up(visit: Visit) -> None:
    if visit.posted.value in (order := ids(visit))[1:]:
        place = order.index(visit.posted.value)
        order.insert(place - 1, order.pop(place))
    _list_in_each(visit, order)


def _list_in_each(visit: Visit, order: list[str]) -> None:
    """Store the list of lots in each of them. Failing half way is safe: no lot has a result until all lists agree."""
    for lot in dict.fromkeys([visit.project.id, *ids(visit), *order]):
        with suppress(NotFound), access.open_project(visit, lot).changing("Changed the list of lots") as document:
            document.put(LOTS, value=order if lot in order and len(order) > 1 else None)


ACTIONS = buttons(_add_lot, _drop_lot, _lot_up)
