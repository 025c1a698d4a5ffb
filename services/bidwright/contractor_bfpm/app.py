"""The contractor service's routes. Bids are never stored or logged."""

from bidwright.contractor_bfpm import service
from bidwright.contractor_bfpm.tender.checks import parsed
from bidwright.schemas.contractors import RankAnswer, RankRequest
from bidwright.serving.api import Api
from bidwright.serving.settings import Settings

_QUICK_ROWS = 200  # bids times members. Larger tenders are worked in a thread
_OWN_ROWS = 4  # a bid itself takes about as long as four members' rows on it


def create_app(settings: Settings) -> Api:
    app = Api("contractor-bfpm", settings)
    app.json_post("/v1/contractors/rank", rank, slow=_is_long, parse=parsed)
    app.json_post("/v1/contractors/tally", service.tally, slow=_is_long, parse=parsed)
    app.json_post("/v1/contractors/documents", service.documents, slow=lambda _: True)
    app.json_post("/v1/contractors/rules", service.publish)
    app.json_post("/v1/contractors/lots", service.lots, slow=lambda _: True)
    app.json_post("/v1/contractors/lots/documents", service.lot_documents, slow=lambda _: True)
    return app


def rank(request: RankRequest) -> RankAnswer:
    """Name the winner of any tender, under its `award_method`. One that has no ratings is answered as by `/tally`."""
    return RankAnswer.model_construct(service.rank(request))


def _is_long(request: RankRequest) -> bool:
    return request.robustness or len(request.bids) * (len(request.members) + _OWN_ROWS) > _QUICK_ROWS
