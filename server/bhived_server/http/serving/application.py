"""The routes of a served hive: the spec's operations, `/metrics`, and those that `bhived serve` hands in."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from typing import TypeAlias

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, Router, request_response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bhived_server.errors import RequestError, StorageError
from bhived_server.http import access, contract, dispatch, messages
from bhived_server.http.handlers import HANDLERS
from bhived_server.http.serving.gate import Gate, key_of
from bhived_server.http.serving.monitoring import Monitor, Totals
from bhived_server.keys import NOBODY

log = logging.getLogger(__name__)

_STORAGE_FAILURES = {
    "storage_full": "The hive's disk is full. Nothing was stored.",
    "storage_busy": "Another write has kept the hive's database locked for too long. Nothing was stored.",
    "storage_read_only": "The hive's database is read-only. Nothing was stored.",
    "not_saved": "The hive cannot use its database, and its log says why. Nothing was stored.",
}
_CLIENT_LEFT = 499
"""The status that nginx logs when a client did not stay for its answer."""

ExtraRoute: TypeAlias = Callable[["Application"], BaseRoute]


class Application:
    def __init__(self, gate: Gate, extra_routes: Sequence[ExtraRoute] = (), path_prefix: str = "") -> None:
        self.gate = gate
        self.monitor = Monitor()
        self._path_prefix = path_prefix
        # Starlette matches decoded paths, in which a slash inside an id looks like any other. So the contract routes.
        operations = request_response(self._operation)
        self.api = self.monitor.watching(_refusing(operations))
        """The spec's operations alone and without the prefix, for routes that call them as a client would."""
        routes = [Route("/metrics", self._metrics), *(make(self) for make in extra_routes)]
        self._routes = self.monitor.watching(_refusing(Router(routes, redirect_slashes=False, default=operations)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if prefix := self._path_prefix:
            # Some proxies pass the prefix on, and others cut it off.
            if not f"{scope['path']}/".startswith(f"{prefix}/"):
                scope = {**scope, "path": prefix + scope["path"], "raw_path": prefix.encode() + scope["raw_path"]}
            scope = {**scope, "root_path": prefix}
        await self._routes(scope, receive, send)

    async def _operation(self, request: Request) -> Response:
        gate, method = self.gate, "GET" if request.method == "HEAD" else request.method
        operation = contract.route(method, _encoded_path(request.scope))
        request.state.route = operation.path
        if operation.name == "read_health":
            return starlette_response(dispatch.response_to(operation, await gate.health()))
        caller = await gate.admit(request) if operation.needs_key else NOBODY
        message = core_request(request.scope, await gate.read_body(request, caller))
        work = partial(dispatch.answer, gate.hive, operation, message, caller)
        return starlette_response(await gate.run(caller, work, writes=HANDLERS[operation.name].writes))

    async def _metrics(self, request: Request) -> Response:
        request.state.route = "/metrics"
        access.require(caller := await self.gate.admit(request), "admin")
        totals = await self.gate.run(caller, partial(generate_latest, Totals(self.gate.hive.database)))
        return Response(generate_latest(self.monitor.registry) + totals, media_type=CONTENT_TYPE_LATEST)


def keyed_route(path: str, make: Callable[[ASGIApp], ASGIApp]) -> ExtraRoute:
    """A route to `make(api)` for the holders of a key, with the limits that the API has.

    The scope's state tells it the `key`, and whether that key `writes`.
    """

    def build(application: Application) -> BaseRoute:
        return Route(path, _Keyed(path, application.gate, make(application.api)))

    return build


class _Keyed:
    def __init__(self, path: str, gate: Gate, app: ASGIApp) -> None:
        self._path, self._gate, self._app = path, gate, app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.route = self._path
        caller = await self._gate.admit(request)
        request.state.key, request.state.writes = key_of(request), access.has_role(caller, "writer")
        body = await self._gate.read_body(request, caller)
        contract.refuse_too_many_values(body)
        await self._app(scope, replaying(body, receive), send)


def _refusing(app: ASGIApp) -> ASGIApp:
    """Turns the hive's errors into responses, and tells a key that ends soon when it does."""

    async def answer(scope: Scope, receive: Receive, send_as_is: Send) -> None:
        async def send(message: Message) -> None:
            if "status" in message and (caller := scope["state"].get("caller", NOBODY)).expires_soon:
                MutableHeaders(scope=message)["Bhived-Key-Expires"] = caller.expires_at
            await send_as_is(message)

        try:
            return await app(scope, receive, send)
        except ClientDisconnect:
            response = Response(status_code=_CLIENT_LEFT)
        except RequestError as error:
            response = starlette_response(dispatch.refusal(error))
        except StorageError as error:
            response = starlette_response(dispatch.refusal(told(error)))
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            response.headers["WWW-Authenticate"] = "Bearer"
        return await response(scope, receive, send)

    return answer


def told(error: StorageError) -> StorageError:
    """Logs a failure, and returns it in words for a caller, who need not learn the database's file or host."""
    log.error("%s", error)
    return type(error)(_STORAGE_FAILURES.get(error.code, "The hive's database did not answer."))


def replaying(body: bytes, receive: Receive) -> Receive:
    """Lets another application read a body that has been read already."""
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again


def core_request(scope: Scope, body: bytes) -> messages.Request:
    _, port = scope.get("client") or ("", 0)
    query, headers = scope["query_string"].decode("latin-1"), dict(Headers(scope=scope).items())
    return messages.Request(scope["method"], _encoded_path(scope), query, headers, body, port)


def starlette_response(response: messages.Response) -> Response:
    return Response(response.body, response.status, response.headers)


def _encoded_path(scope: Scope) -> str:
    return str(scope["raw_path"].decode("latin-1").removeprefix(scope.get("root_path", "")))
