"""Contractors' track records: all firms, one firm's own report, and merging names that stand for one firm."""

from bidwright.duration.views.track_records import all_firms, one_firm
from bidwright.schemas.errors import InvalidInput
from bidwright.schemas.track_records import MergeList, TrackRecordList
from bidwright.serving.exchange import JSON
from bidwright.workbench.forms.messages import NEEDED
from bidwright.workbench.models.catalogue import download, named_in_address, with_query
from bidwright.workbench.visit import Download, Page, Visit, renaming, storing

_ROUTE = "/v1/duration/contractors"


def _records(visit: Visit) -> TrackRecordList:
    route = with_query(_ROUTE, model=named_in_address(visit), contractor=visit.parameters.get("firm"))
    return visit.get(route, TrackRecordList)


def _show(visit: Visit) -> None:
    firm = visit.shown["firm"] = visit.parameters.get("firm")
    try:
        records = visit.shown["records"] = _records(visit)
    except InvalidInput as error:  # The model knows no contractors, or too few of their jobs.
        visit.shown["why_none"] = error.errors[0].worded if error.errors else error.detail
        return
    # The form lists the merges, each with its button.
    unmerged = records.model_copy(update={"merges": [], "proposed_merges": []})
    visit.shown["paper"] = one_firm(records) if firm else all_firms(unmerged)


def _open(visit: Visit) -> None:
    if not (firm := visit.typed.text("firm")):
        raise InvalidInput.at("firm", "Choose a firm.")
    visit.turn_to(with_query(f"/models/{named_in_address(visit)}/contractors", firm=firm))


def _download(visit: Visit) -> Download:
    view = (one_firm if visit.parameters.get("firm") else all_firms)(_records(visit))
    return download(view, f"{view.subject} {view.kind.lower()}", visit.posted.value)


def _merge(visit: Visit) -> None:
    """Merge the pair that the button names, or else the pair that is chosen."""
    pair = visit.posted.value if isinstance(visit.posted.value, dict) else visit.typed.content
    name, into = pair.get("name"), pair.get("into")
    if not (name and into):
        raise InvalidInput.at("into" if name else "name", NEEDED)
    with storing(), renaming(lambda path: "name" if path.startswith("names") else path):
        visit.post(f"{_ROUTE}/merges", {"model": named_in_address(visit), "names": [name], "into": into}, MergeList)
    visit.turn_to(visit.address)
    visit.note(f"“{name}” now counts as “{into}”.")


def _unmerge(visit: Visit) -> None:
    with storing():
        route = with_query(f"{_ROUTE}/merges", model=named_in_address(visit), name=visit.posted.value)
        visit.send("DELETE", route, b"", JSON)
    visit.note(f"“{visit.posted.value}” is a firm of its own again.")


PAGE = Page(
    "/models/{name}/contractors",
    "models/contractors",
    [_show],
    {"firm": _open, "download": _download, "merge": _merge, "unmerge": _unmerge},
)
