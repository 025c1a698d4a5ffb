"""The contractor service's routes. Bids are never stored or logged."""

from bidwright.contractor_bfpm import service
from bidwright.schemas.contractors import RankRequest
from bidwright.serving.api import Api
from bidwright.serving.settings import Settings

_QUICK_ROWS = 200  # bids times members


def create_app(settings: Settings) -> Api:
    app = Api("contractor-bfpm", settings)
    app.json_post("/v1/contractors/rank", service.rank, slow=_is_long)
    app.json_post("/v1/contractors/tally", service.tally, slow=_is_long)
    app.json_post("/v1/contractors/documents", service.documents, slow=lambda _: True)
    return app


def _is_long(request: RankRequest) -> bool:
    return request.robustness or len(request.bids) * (len(request.members) + 4) > _QUICK_ROWS
