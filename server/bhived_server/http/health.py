"""Whether the hive can serve. A load balancer goes by the status, and a person reads the body."""

from sqlalchemy import select

from bhived_server.errors import StorageError
from bhived_server.hive import Hive
from bhived_server.http.messages import Reply
from bhived_server.storage.tables import state
from bhived_spec import VERSION


def read_health(hive: Hive) -> Reply:
    try:
        with hive.database.read() as connection:
            connected = connection.scalar(select(state.c.format_version)) is not None
    except StorageError:
        connected = False
    return report(hive, connected=connected)


def report(hive: Hive, *, connected: bool) -> Reply:
    status = "ok" if connected else "degraded"
    return Reply({"status": status, "version": VERSION, "graph_connected": connected, "redis_connected": connected})
