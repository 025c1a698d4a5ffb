"""Listing, withdrawing and erasing recorded projects, the same for both services that record."""

from typing import Annotated

from fastapi import Depends, Path, Query, Response

from bidwright.schemas.base import MODEL_NAME, NAME
from bidwright.schemas.records import MAX_PAGE, Record, RecordPage
from bidwright.serving.api import Api
from bidwright.store.store import Store

RecordId = Annotated[str, Path(max_length=200, pattern=NAME, description="The id under which it was recorded.")]


def add_record_routes(app: Api, path: str, store: Store, collection: str | None) -> None:
    """With no `collection`, the query parameter `model` names it."""

    def named(model: Annotated[str, Query(pattern=MODEL_NAME, description="Whose records.")]) -> str:
        store.registry.check_known(model, "duration")
        return model

    chosen = Depends(named if collection is None else lambda: collection)

    @app.get(path)
    def list_outcomes(
        after: Annotated[int, Query(ge=0, le=2**53, description="The `next` of the page before.")] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE, description="Projects on a page.")] = 100,
        search: Annotated[str, Query(max_length=200, description="Text in the id or a value, in any case.")] = "",
        withdrawn: Annotated[bool, Query(description="List the withdrawn projects, and only those.")] = False,
        name: str = chosen,
    ) -> RecordPage:
        """The recorded projects, in pages."""
        return store.records.page(name, after, limit, search.strip(), withdrawn=withdrawn)

    @app.get(path + "/{id:path}")
    def outcome_history(id: RecordId, name: str = chosen) -> list[Record]:
        """All that was ever recorded under one id, oldest first."""
        return store.records.history(name, id)

    @app.delete(path + "/{id:path}", status_code=204, response_class=Response)
    def withdraw_outcome(
        id: RecordId,
        erase: Annotated[bool, Query(description="Delete it with its history, for good.")] = False,
        name: str = chosen,
    ) -> None:
        """Leave a project out of lists and of training, even if it is sent again. Its history is kept."""
        (store.records.erase if erase else store.records.withdraw)(name, id)

    @app.post(path + "/{id:path}/reinstate")
    def reinstate_outcome(id: RecordId, name: str = chosen) -> Record:
        """Undo a withdrawal."""
        return store.records.reinstate(name, id)
