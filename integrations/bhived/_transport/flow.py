"""Logic that is written once and runs both blocking and async.

A flow is a generator that yields steps, such as "send this" or "wait this long", and is given each step's
outcome or has its error thrown in. `run` and `arun` carry the steps out. asyncio is imported only
where it is used, because it would add a fifth to the start-up time of a blocking script.
"""

import inspect
import time
from collections.abc import Awaitable, Callable, Generator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from bhived._core import process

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


def on_thread(function: Callable[[], T]) -> "Future[T]":
    from concurrent.futures import Future

    future: Future[T] = Future()

    def job() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)

    process.in_background(job)
    return future


async def off_loop(function: Callable[[], T]) -> T:
    import asyncio

    return await asyncio.wrap_future(on_thread(function))


class Sleep(NamedTuple):
    seconds: float

    def run(self) -> None:
        time.sleep(self.seconds)

    async def arun(self) -> None:
        import asyncio

        await asyncio.sleep(self.seconds)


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
