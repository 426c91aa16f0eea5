"""Logic that is written once and runs both blocking and async.

A flow is a generator that yields steps, such as "send this" or "wait this long", and is given each step's
outcome or has its error thrown in. `run` and `arun` carry the steps out. asyncio is imported only
where it is used, because it would add a fifth to the start-up time of a blocking script.
"""

import inspect
import time
from collections.abc import Awaitable, Callable, Generator, Hashable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from bhived._transport.threads import in_background

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Step(Protocol):
    def run(self) -> Any: ...
    async def arun(self) -> Any: ...


Flow = Generator[Step, Any, T]


def run(flow: Flow[T]) -> T:
    try:
        step = next(flow)
        while True:
            try:
                outcome = step.run()
            except Exception as error:
                step = flow.throw(error)
            else:
                step = flow.send(outcome)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    finally:
        flow.close()


async def arun(flow: Flow[T]) -> T:
    try:
        step = next(flow)
        while True:
            try:
                outcome = await step.arun()
            except Exception as error:
                step = flow.throw(error)
            else:
                step = flow.send(outcome)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    finally:
        flow.close()


def on_thread(function: Callable[[], T], lane: Hashable = None) -> "Future[T]":
    """A call to a server names that server as its lane."""
    from concurrent.futures import Future

    future: Future[T] = Future()

    def job() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)

    in_background(job, lane)
    return future


async def off_loop(function: Callable[[], T], lane: Hashable = None) -> T:
    import asyncio

    return await asyncio.wrap_future(on_thread(function, lane))


class Sleep(NamedTuple):
    seconds: float

    def run(self) -> None:
        time.sleep(self.seconds)

    async def arun(self) -> None:
        import asyncio

        await asyncio.sleep(self.seconds)


class Start(NamedTuple):
    """Starts another flow beside this one, and gives its future."""

    flow: Flow[Any]
    lane: Hashable
    needs_event_loop: bool = False

    def run(self) -> "Future[Any]":
        return on_thread(partial(run, self.flow), self.lane)

    async def arun(self) -> "Future[Any]":
        import asyncio

        if self.needs_event_loop:
            return asyncio.run_coroutine_threadsafe(arun(self.flow), asyncio.get_running_loop())
        return self.run()


class Wait(NamedTuple):
    """Waits for a future. When the time is up it returns quietly, and leaves the work running."""

    future: "Future[Any]"
    seconds: float

    def run(self) -> None:
        from concurrent.futures import wait

        wait([self.future], self.seconds)

    async def arun(self) -> None:
        import asyncio

        loop, finished = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: object) -> None:
            with suppress(RuntimeError):  # The loop has closed in the meantime.
                loop.call_soon_threadsafe(finished.set)

        self.future.add_done_callback(wake)
        with suppress(TimeoutError):
            async with asyncio.timeout(self.seconds):
                await finished.wait()


class Callback(NamedTuple):
    """Calls a user's function, which may be async, and may block, as one that asks a person does."""

    function: Callable[[Any], Any]
    argument: object
    may_block: bool = False

    def run(self) -> Any:
        outcome = self.function(self.argument)
        return on_thread(partial(_finish, outcome)).result() if inspect.isawaitable(outcome) else outcome

    async def arun(self) -> Any:
        call = partial(self.function, self.argument)
        outcome = await off_loop(call) if self.may_block else call()
        return await outcome if inspect.isawaitable(outcome) else outcome


def _finish(awaitable: Awaitable[T]) -> T:
    import asyncio

    return asyncio.run(asyncio.wait_for(awaitable, None))
