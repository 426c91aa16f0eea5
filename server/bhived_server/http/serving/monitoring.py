"""The access log and the metrics. Both name a request by its route, since a path or a query may hold anything."""

import logging
import time
from collections.abc import Iterator
from http import HTTPStatus

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bhived_server.http.serving.logs import fields
from bhived_server.keys import NOBODY
from bhived_server.lessons.counts import COUNTED
from bhived_server.storage.database import Database
from bhived_server.storage.tables import project_days

access_log = logging.getLogger("bhived_server.access")

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10)
_TOTALS = {
    "prompts": ("prompts", "Prompts that recall searched for."),
    "prompts_answered": ("prompts_answered", "Prompts that got a lesson."),
    "failures": ("failures", "Failures that recall searched for."),
    "failures_answered": ("failures_answered", "Failures that got a lesson."),
    "worked": ("fixes_worked", "Times that a lesson's fix was used and the failure went away."),
    "failed": ("fixes_failed", "Times that a lesson's fix was used and the failure stayed."),
    "learned": ("lessons_learned", "Drafts that became lessons."),
}


class Totals(Collector):
    """What recall has done in the whole hive. It is read from the database, so every replica gives the same."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[CounterMetricFamily]:
        with self._database.read() as connection:
            sums = connection.execute(select(*(func.sum(project_days.c[name]) for name in COUNTED))).one()
        for name, total in zip(COUNTED, sums, strict=True):
            yield CounterMetricFamily(f"bhived_{_TOTALS[name][0]}", _TOTALS[name][1], int(total or 0))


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
