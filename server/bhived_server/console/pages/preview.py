"""What an agent would be shown. It is not counted as a search, and its text is not stored."""

from typing import Any

from starlette.responses import Response

from bhived_server.console.visit import REFUSALS, Visit


def form(visit: Visit) -> Response:
    return visit.show("preview", preview=None)


def run(visit: Visit) -> Response:
    def search(request: dict[str, Any]) -> dict[str, Any]:
        return dict(visit.call("query", **request, preview=True))

    is_output, command = visit.field("kind") != "message", visit.field("command")
    try:
        preview = visit.client_side.preview(search, visit.field("text"), is_output=is_output, command=command)
    except REFUSALS as error:
        return visit.show("preview", error, preview=None)
    return visit.show("preview", preview=preview)
