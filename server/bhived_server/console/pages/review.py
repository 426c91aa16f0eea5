"""Settling waiting and flagged lessons."""

from starlette.responses import Response

from bhived_server.console.pages.paging import paged
from bhived_server.console.visit import REFUSALS, Refusal, Visit


def queue(visit: Visit, refusal: Refusal | None = None) -> Response:
    return visit.show("review", refusal, team=visit.call("read_team"), **paged(visit, "list_reviews", 5))


def settle(visit: Visit) -> Response:
    decision, as_read = visit.field("decision"), visit.field("version_hash")
    try:
        visit.call("review_memory", memory_id=visit.field("id"), decision=decision, version_hash=as_read)
    except REFUSALS as error:
        return queue(visit, error)
    return visit.go_to("review", page=visit.field("page"), done=decision)
