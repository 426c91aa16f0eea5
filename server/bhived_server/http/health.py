"""Whether the hive can serve. A load balancer goes by the status, and a person reads the body."""

from http import HTTPStatus

from sqlalchemy import select

from bhived_server.errors import StorageError
from bhived_server.hive import Hive
from bhived_server.http.messages import Reply
from bhived_server.storage.tables import state
from bhived_spec import VERSION

_SEARCH_BY_MODEL_STATE = {"off": "keywords_only", "unavailable": "model_missing"}


def read_health(hive: Hive) -> Reply:
    try:
        with hive.database.read() as connection:
            connected = connection.scalar(select(state.c.format_version)) is not None
    except StorageError:
        connected = False
    return report(hive, connected=connected)


def report(hive: Hive, *, connected: bool) -> Reply:
    """A hive that lacks its model is degraded, but it still serves, so it answers 200."""
    search = "warming" if hive.is_warming else _SEARCH_BY_MODEL_STATE.get(hive.model.state, "model")
    serves = connected and search != "warming"
    health = {
        "status": "ok" if serves and search != "model_missing" else "degraded",
        "version": VERSION,
        "graph_connected": connected,
        "redis_connected": connected,
        "search": search,
        "has_sign_in": hive.has_sign_in,
    }
    return Reply(health, status=HTTPStatus.OK if serves else HTTPStatus.SERVICE_UNAVAILABLE)
