"""What recall adds to a model call that needs no search, and the memory that it holds.

The conversation has a block every 50 messages, and ends with a tool that succeeded and printed 2,000 characters.
Each hook is timed as it comes, and with `learn=True`.
"""

import asyncio
import gc
import itertools
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

import httpx

from bhived import BhivedClient
from bhived_spec import TEAM_KEY_PREFIX

from .apart import run_each
from .harness import QUESTION, answer, row, side_by_side, table
from .recall_hooks import FRAMEWORKS, Framework, Options

SIZES = (10, 1000)
BLOCK_EVERY = 50


def client_of_endless_hive() -> BhivedClient:
    """Each search finds a lesson that no search found before."""
    numbers = itertools.count()

    def respond(_: httpx.Request) -> httpx.Response:
        found = answer(1)
        found["public_recommendations"][0]["id"] = f"lesson-{next(numbers)}"
        return httpx.Response(200, json=found)

    http_client = httpx.Client(transport=httpx.MockTransport(respond))
    return BhivedClient(f"{TEAM_KEY_PREFIX}benchmark", api_url="http://127.0.0.1:9", http_client=http_client)


async def model_call(build: Callable[[Options], Framework], options: Options, size: int) -> Callable[[], object]:
    shown: list[object] = []
    framework = build({"client": client_of_endless_hive(), "on_recall": shown.append, **options})
    messages: list[Any] = []
    for start in range(0, size, BLOCK_EVERY):
        messages.append(framework.question(f"{QUESTION} {uuid4()}"))
        await framework.run_hook(messages)
        while len(messages) < min(start + BLOCK_EVERY, size):
            messages += framework.tool_step(uuid4().hex)
            await framework.run_hook(messages)
    assert len(shown) == len(range(0, size, BLOCK_EVERY)), "not every question got a block"
    return partial(framework.run_hook, messages)


def memory_held(conversations: tuple[int, ...]) -> list[float]:
    """Megabytes after so many conversations, which each get a block, through one LangChain middleware."""
    from langchain.agents.middleware import ModelRequest
    from langchain_core.messages import HumanMessage

    from langchain_bhived import BhivedMiddleware

    middleware: Any = BhivedMiddleware(client=client_of_endless_hive())
    held = []
    tracemalloc.start()
    for number in range(1, max(conversations) + 1):
        messages = [HumanMessage(f"{QUESTION} {number}", id=uuid4().hex)]
        middleware.wrap_model_call(ModelRequest(model=None, messages=messages), lambda _: None)  # type: ignore[arg-type]
        if number in conversations:
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0] / 1e6)
    tracemalloc.stop()
    return held


async def measure(name: str) -> None:
    (build,) = (each for each in FRAMEWORKS if each.__name__ == name)
    calls = [
        await model_call(build, options, size) for options in ({}, {"learn": True, "project": "shop"}) for size in SIZES
    ]
    row(name, *(f"{each:.2f} ms" for each in await side_by_side(calls, time.process_time, batch=10)))


def main() -> None:
    headings = [f"{size:,} messages{learning}" for learning in ("", ", learning") for size in SIZES]
    table("Recall, in a model call with no search", *headings)
    run_each(__spec__.name, FRAMEWORKS)

    counts = (2_500, 5_000, 10_000)
    table("Memory held after", *(f"{count:,} conversations" for count in counts))
    row("langchain", *(f"{each:.1f} MB" for each in memory_held(counts)))


if __name__ == "__main__":
    asyncio.run(measure(sys.argv[1])) if sys.argv[1:] else main()
