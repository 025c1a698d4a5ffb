"""The selector's routes."""

from typing import Annotated

from fastapi import Query

from bidwright.schemas.base import Version
from bidwright.schemas.selector import Questionnaire, SelectorModel
from bidwright.selector.questionnaire import QUESTIONNAIRE
from bidwright.selector.service import SelectorService
from bidwright.serving.api import Api
from bidwright.serving.record_routes import add_record_routes
from bidwright.serving.settings import Settings
from bidwright.serving.store_routes import add_version_routes
from bidwright.store.store import Store


def create_app(settings: Settings) -> Api:
    """Build the selector's app on the database that the settings name."""
    store = Store.open(settings.database)
    service = SelectorService(store)
    app = Api("selector", settings, refresh=service.refresh, ready=service.models.check_ready)

    @app.get("/v1/selector/questionnaire")
    async def questionnaire() -> Questionnaire:
        """The questions, with what each choice means."""
        return QUESTIONNAIRE

    @app.get("/v1/selector/model")
    def selector_model(
        version: Annotated[Version | None, Query(description="The live one by default.")] = None,
    ) -> SelectorModel:
        """Every effect with its uncertainty and source, and how the model has done since it was trained."""
        return service.model(version)

    app.json_post("/v1/selector/assess", service.assess, slow=service.needs_store, as_reply=service.assess_as_reply)
    app.json_post("/v1/selector/outcomes", service.record, slow=lambda _: True)
    add_record_routes(app, store, lambda: service.ledger)
    add_version_routes(app, store, service.models, service.refresh)
    return app
