"""The routes over a ledger, which the selector and the duration service share."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Response

from bidwright.schemas.base import NAME
from bidwright.schemas.records import MAX_PAGE, ImportList, Record, RecordPage, Undone
from bidwright.serving.api import Api
from bidwright.store.ledger import Ledger
from bidwright.store.store import Store

RecordId = Annotated[str, Path(max_length=200, pattern=NAME, description="The id under which it was recorded.")]
ImportNumber = Annotated[int, Path(ge=1, lt=2**31, description="The import's `number`.")]


def add_record_routes(app: Api, store: Store, choose: Callable[..., Ledger[Any]]) -> None:
    """Add the routes on recorded projects and their imports. `choose` is the dependency that gives the ledger."""
    outcomes, imports, chosen = f"/v1/{app.service}/outcomes", f"/v1/{app.service}/imports", Depends(choose)

    @app.get(outcomes)
    def list_outcomes(
        after: Annotated[int, Query(ge=0, le=2**53, description="The `next` of the page before.")] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE, description="Projects on a page.")] = 100,
        search: Annotated[str, Query(max_length=200, description="Text in the id or a value, in any case.")] = "",
        withdrawn: Annotated[bool, Query(description="List the withdrawn projects, and only those.")] = False,
        ledger: Ledger[Any] = chosen,
    ) -> RecordPage:
        """The recorded projects, in pages."""
        return store.records.page(ledger.collection, after, limit, search.strip(), withdrawn=withdrawn)

    @app.get(outcomes + "/{id:path}")
    def outcome_history(id: RecordId, ledger: Ledger[Any] = chosen) -> list[Record]:
        """A project's record after each change, oldest first, with the changed fields and who changed them."""
        return ledger.history(id)

    @app.delete(outcomes + "/{id:path}", status_code=204, response_class=Response)
    def withdraw_outcome(
        id: RecordId,
        erase: Annotated[bool, Query(description="Delete it with its history, for good.")] = False,
        ledger: Ledger[Any] = chosen,
    ) -> None:
        """Leave a project out of lists and of training, even if it is sent again. Its history is kept."""
        (ledger.erase if erase else ledger.withdraw)(id)

    @app.post(outcomes + "/{id:path}/reinstate")
    def reinstate_outcome(id: RecordId, ledger: Ledger[Any] = chosen) -> Record:
        """Undo a withdrawal."""
        return ledger.reinstate(id)

    @app.get(imports)
    def list_imports(ledger: Ledger[Any] = chosen) -> ImportList:
        """Every file and batch that was recorded, with its day and who sent it."""
        return ImportList(imports=ledger.imports())

    @app.delete(imports + "/{number}")
    def undo_import(number: ImportNumber, ledger: Ledger[Any] = chosen) -> Undone:
        """Undo an import as a whole. Every project is then what it would be had that import never come."""
        return ledger.undo(number)
