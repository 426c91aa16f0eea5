"""The HTTP API as one synchronous function. The server and the embedded transport both call it."""

import logging
from typing import Any

from sqlalchemy import select

from bhived_server.errors import RequestError, StorageError, StorageFullError, coded
from bhived_server.hive import Hive
from bhived_server.http import contract
from bhived_server.http.messages import Request, Response
from bhived_server.keys import Caller, authenticate
from bhived_server.lessons import reading, removal
from bhived_server.storage.tables import PUBLIC, state
from bhived_spec import VERSION

log = logging.getLogger(__name__)


def handle(hive: Hive, request: Request, caller: Caller | None = None) -> Response:
    """Answer a request, from `caller` or else from the holder of its key."""
    try:
        return _dispatch(hive, request, caller)
    except RequestError as error:
        return Response.refusing(error)
    except StorageFullError as error:
        log.error("%s", error)
        return Response.refusing(coded(507, "storage_full", "The hive's disk is full. Nothing was stored."))
    except StorageError as error:
        log.error("%s", error)
        return Response.refusing(coded(503, "storage_unavailable", "The hive's database did not answer."))


def _dispatch(hive: Hive, request: Request, caller: Caller | None) -> Response:
    operation, path = contract.route(request)
    if not operation.needs_key:
        return Response.of(200, _health(hive))
    database = hive.database
    caller = caller or authenticate(database, request.headers.get("x-api-key", "").strip())
    arguments = operation.arguments(request)

    match operation.name:
        case "query":
            return Response.of(200, hive.search(caller, arguments))
        case "write_memory":
            key = operation.idempotency_key(request)
            result, replayed = hive.write(caller, arguments, key)
            return Response.of(201, result, {"Idempotency-Replayed": "true"} if replayed else None)
        case "read_subscription":
            return Response.of(200, {"plan": "free" if caller.team == PUBLIC else "team"})
        case "list_memories":
            with database.snapshot() as connection:
                page = reading.list_lessons(connection, hive.retrievals, caller, arguments)
            return Response.of(200, page)
        case "archive_memory" | "restore_memory":
            archived = operation.name == "archive_memory"
            removal.set_archived(database, caller, path["memory_id"], archived=archived)
    with database.read() as connection:
        return Response.of(200, reading.read_lesson(connection, hive.retrievals, caller, path["memory_id"]))


def _health(hive: Hive) -> dict[str, Any]:
    try:
        with hive.database.read() as connection:
            connected = connection.scalar(select(state.c.format_version)) is not None
    except StorageError:
        connected = False
    status = "ok" if connected else "degraded"
    return {"status": status, "version": VERSION, "graph_connected": connected, "redis_connected": connected}
