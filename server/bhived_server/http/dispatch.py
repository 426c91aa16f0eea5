"""From a request to its response, as plain synchronous functions. Both adapters end up here."""

from http import HTTPStatus

from bhived_server.errors import RequestError, StorageError, StorageFullError, coded
from bhived_server.hive import Hive
from bhived_server.http import contract
from bhived_server.http.handlers import Call, carry_out
from bhived_server.http.messages import Reply, Request, Response
from bhived_server.keys import Caller


def handle(hive: Hive, request: Request, caller: Caller) -> Response:
    """Route a request and answer it. Errors become responses."""
    try:
        return answer(hive, contract.route(request.method, request.path), request, caller)
    except (RequestError, StorageError) as error:
        return refusal(error)


def answer(hive: Hive, operation: contract.Operation, request: Request, caller: Caller) -> Response:
    call = Call(hive, caller, operation.arguments(request), operation.idempotency_key(request))
    return response_to(operation, carry_out(operation.name, call))


def response_to(operation: contract.Operation, reply: Reply) -> Response:
    status = reply.status or operation.success_status
    if status == HTTPStatus.NO_CONTENT:
        return Response(status, b"", reply.headers)
    return Response.of(status, reply.value, reply.headers)


def refusal(error: RequestError | StorageError) -> Response:
    if isinstance(error, StorageError):
        status = 507 if isinstance(error, StorageFullError) else 503
        error = coded(status, error.code, str(error))
    return Response.refusing(error)
