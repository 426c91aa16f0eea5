"""The access log and the metrics. Both name a request by its route, since a path or a query may hold anything."""

import logging
import time
from http import HTTPStatus

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bhived_server.http.serving.logs import fields
from bhived_server.keys import NOBODY

access_log = logging.getLogger("bhived_server.access")

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10)


class Monitor:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.connections = Gauge("bhived_connections", "Open connections.", registry=registry)
        self.dropped = Counter("bhived_dropped_connections", "Connections cut off.", ["reason"], registry=registry)
        self._requests = Counter("bhived_requests", "Requests.", ["method", "route", "status"], registry=registry)
        self._seconds = Histogram(
            "bhived_request_seconds", "Time to answer.", ["method", "route"], buckets=_SECONDS, registry=registry
        )

    def watching(self, app: ASGIApp) -> ASGIApp:
        """Records each request to `app`, under the `route` and `caller` that it leaves in the scope's state."""

        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            start, status = time.perf_counter(), HTTPStatus.INTERNAL_SERVER_ERROR.value
            scope.setdefault("state", {})

            async def note_status(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, note_status)
            finally:
                self._record(scope, status, time.perf_counter() - start)

        return watched

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method, route = scope["method"], scope["state"].get("route", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        if access_log.isEnabledFor(logging.INFO):
            caller, (client, _) = scope["state"].get("caller", NOBODY), scope.get("client") or (None, 0)
            what = fields(client=client, method=method, route=route, status=status, ms=f"{seconds * 1000:.1f}")
            who = fields(team=caller.team, author=caller.author, key_id=caller.key_id) if caller.key_id else ""
            access_log.info("%s", f"request {what} {who}".rstrip())
