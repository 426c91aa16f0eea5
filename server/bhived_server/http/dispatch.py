"""The HTTP API as one synchronous function. The server and the embedded transport both call it."""

import logging

from bhived_server.errors import RequestError, StorageError, StorageFullError, coded
from bhived_server.hive import Hive
from bhived_server.http import contract
from bhived_server.http.handlers import Call, carry_out
from bhived_server.http.messages import Request, Response
from bhived_server.keys import NOBODY, Caller, authenticate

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
    if caller is None:
        key = request.headers.get("x-api-key", "").strip()
        caller = authenticate(hive.database, key) if operation.needs_key else NOBODY
    call = Call(hive, caller, operation.arguments(request) | path, operation.idempotency_key(request))
    reply = carry_out(operation.name, call)
    return Response.of(operation.success_status, reply.value, reply.headers)
