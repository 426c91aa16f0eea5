"""The way from the event loop to the hive, for every route: the key, the rate limit, the body and the threads."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from starlette.requests import Request

from bhived_server.errors import RequestError
from bhived_server.hive import Hive
from bhived_server.http import health
from bhived_server.http.contract import too_large
from bhived_server.http.messages import Reply
from bhived_server.http.serving.rate_limit import BYTES_PER_CALL, CALLS_PER_SECOND, RateLimit
from bhived_server.keys import NOBODY, Caller, authenticate
from bhived_server.storage.waiting import LOCK_WAIT_SECONDS, waiting_at_most
from bhived_server.turns import Turns
from bhived_spec import LIMITS

T = TypeVar("T")

HEALTH_SECONDS = 3.0
_REFUSAL_DELAY_SECONDS = 0.2


class Gate:
    """Its methods raise `RequestError` and `StorageError`, which the application answers in JSON."""

    def __init__(self, hive: Hive, calls_per_second: int = CALLS_PER_SECOND) -> None:
        self.hive = hive
        self._rate_limit = RateLimit(calls_per_second)
        # Separate pools: writes that wait for the lock leave threads for searches, and neither holds up a key's check.
        self._checkers = ThreadPoolExecutor(2, "hive-check")
        self._prober = ThreadPoolExecutor(1, "hive-health")
        self._readers = _Workers(4, "hive-read")
        self._writers = _Workers(2, "hive-write")
        self._entrance = _Workers(8, "hive-entrance")  # A sign-in may wait for a provider that hangs.
        self._turns = Turns()

    async def admit(self, request: Request) -> Caller:
        """The holder of the key in the headers."""
        return await self.admit_by(request, partial(authenticate, self.hive.database, key_of(request)))

    async def admit_by(self, request: Request, identify: Callable[[], Caller]) -> Caller:
        """Whoever `identify` finds in the database. It counts as one call of that key."""
        caller = await asyncio.get_running_loop().run_in_executor(self._checkers, identify)
        request.state.caller = caller  # For the access log.
        await self._charge(caller, 1)
        return caller

    async def read_body(self, request: Request, caller: Caller, most_bytes: int = LIMITS["request_bytes"]) -> bytes:
        """Counts against the caller's limit. Where there is no key yet, as at a sign-in, keep `most_bytes` small."""
        announced = int(request.headers.get("content-length", 0))
        body, paid = bytearray(), BYTES_PER_CALL

        async def pay_for(size: int) -> None:
            nonlocal paid
            if size > most_bytes:
                raise too_large(most_bytes)
            if size > paid:
                await self._charge(caller, (size - paid) / BYTES_PER_CALL)
                paid = size

        await pay_for(announced)
        async for chunk in request.stream():
            await pay_for(len(body) + len(chunk))
            body += chunk
        return bytes(body)

    async def run(self, caller: Caller, work: Callable[[], T], *, writes: bool = False) -> T:
        """Do blocking work for a caller, on a worker thread."""
        if caller == NOBODY:
            return await self._entrance.run(caller, work)
        return await (self._writers if writes else self._readers).run(caller, partial(self._turns.run, work))

    async def health(self) -> Reply:
        """Answers soon, even if all workers are busy or the database hangs."""
        try:
            async with asyncio.timeout(HEALTH_SECONDS):
                return await asyncio.get_running_loop().run_in_executor(self._prober, health.read_health, self.hive)
        except TimeoutError:
            return health.report(self.hive, connected=False)

    def close(self) -> None:
        workers = (self._readers, self._writers, self._entrance)
        for threads in (self._checkers, self._prober, *(each.threads for each in workers)):
            threads.shutdown(cancel_futures=True)

    async def _charge(self, caller: Caller, calls: float) -> None:
        try:
            if caller.key_id:
                self._rate_limit.charge(caller.key_id, calls)
        except RequestError:
            # A client that ignores Retry-After would otherwise keep the processor busy with refusals.
            await asyncio.sleep(_REFUSAL_DELAY_SECONDS)
            raise


class _Workers:
    """Threads that keys share fairly. A key queues no more calls than there are threads, and the rest wait outside."""

    def __init__(self, count: int, name: str) -> None:
        self.threads = ThreadPoolExecutor(count, name)
        self._places: dict[str | None, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(count))

    async def run(self, caller: Caller, work: Callable[[], T]) -> T:
        with waiting_at_most(LOCK_WAIT_SECONDS):  # From now, so that waits in a queue do not add up.
            async with self._places[caller.key_id]:
                return await asyncio.get_running_loop().run_in_executor(self.threads, copy_context().run, work)


def key_of(request: Request) -> str:
    """From `X-API-Key`, or else `Authorization: Bearer`. Empty if there is none."""
    if key := request.headers.get("x-api-key", "").strip():
        return key
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
