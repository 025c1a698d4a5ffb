"""Contractors' track records: all firms, one firm's own report, and merging names that stand for one firm."""

from bidwright.duration.views.track_records import all_firms, one_firm
from bidwright.schemas.errors import InvalidInput
from bidwright.workbench.forms.messages import NEEDED
from bidwright.workbench.models.catalogue import download, with_query
from bidwright.workbench.visit import Download, Visit, buttons, renaming


def show(visit: Visit) -> None:
    firm = visit.shown["firm"] = visit.parameters.get("firm")
    try:
        records = visit.shown["records"] = visit.api.contractors(visit.model, firm)
    except InvalidInput as error:  # The model knows no contractors, or too few of their jobs.
        visit.shown["why_none"] = error.errors[0].worded if error.errors else error.detail
        return
    # The form lists the merges, each with its button.
    unmerged = records.model_copy(update={"merges": [], "proposed_merges": []})
    visit.shown["paper"] = one_firm(records) if firm else all_firms(unmerged)


def _firm(visit: Visit) -> None:
    if not (firm := visit.typed.text("firm")):
        raise InvalidInput.at("firm", "Choose a firm.")
    visit.turn_to(with_query(f"/models/{visit.model}/contractors", firm=firm))


def _download(visit: Visit) -> Download:
    firm = visit.parameters.get("firm")
    view = (one_firm if firm else all_firms)(visit.api.contractors(visit.model, firm))
    return download(view, f"{view.subject} {view.kind.lower()}", visit.posted.value)


def _merge(visit: Visit) -> None:
    """Merge the pair that the button names, or else the pair that is chosen."""
    pair = visit.posted.value if isinstance(visit.posted.value, dict) else visit.typed.content
    name, into = pair.get("name"), pair.get("into")
    if not (name and into):
        raise InvalidInput.at("into" if name else "name", NEEDED)
    with renaming(lambda path: "name" if path.startswith("names") else path):
        visit.api.merge_contractors(visit.model, name, into=into)
    visit.turn_to(visit.address, f"“{name}” now counts as “{into}”.")


def _unmerge(visit: Visit) -> None:
    visit.api.unmerge_contractor(visit.model, visit.posted.value)
    visit.note(f"“{visit.posted.value}” is a firm of its own again.")


ACTIONS = buttons(_firm, _download, _merge, _unmerge)
