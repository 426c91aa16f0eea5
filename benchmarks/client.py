"""The client beside bare httpx, which is the floor for anything built on it."""

import argparse
import asyncio
import logging
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import httpx

from bhived import AsyncBhivedClient, BhivedClient, QueryResult
from bhived.recall import Recall

from .harness import LESSON_TEXT, QUESTION, TRACEBACK, answer, row, server, side_by_side, table

KEY = "bhv_benchmark"  # Like a hosted key, so that the whole guard runs.
SIZES = [("100 characters, 3 lessons", QUESTION, 3), ("2,000-character traceback, 10 lessons", TRACEBACK, 10)]
SIZES += [("100 characters, 100 lessons", QUESTION, 100), ("2,000-character traceback, 100 lessons", TRACEBACK, 100)]
BARE_SCRIPT = "import httpx, sys; httpx.post(sys.argv[1] + '/v2/query', json={'query': sys.argv[2]}).json()"
OUR_SCRIPT = f"import bhived, sys; bhived.BhivedClient({KEY!r}, api_url=sys.argv[1]).query(sys.argv[2])"


def compare(label: str, ours: float, bare: float) -> None:
    row(label, f"{ours:.3g} ms", f"{bare:.3g} ms", f"{ours / bare:.2f}x")


async def cpu_per_query(label: str, query: str, url: str) -> None:
    async def bare_async() -> object:
        return (await http_async.post("/v2/query", json={"query": query})).json()

    with httpx.Client(base_url=url, headers={"X-API-Key": KEY}) as http:
        async with httpx.AsyncClient(base_url=url, headers={"X-API-Key": KEY}) as http_async:
            calls: list[Callable[[], object]] = [
                partial(BhivedClient(KEY, api_url=url).query, query),
                lambda: http.post("/v2/query", json={"query": query}).json(),
                partial(AsyncBhivedClient(KEY, api_url=url).query, query),
                bare_async,
            ]
            times = await side_by_side(calls, time.process_time)
    compare(f"CPU a query, sync: {label}", *times[:2])
    compare(f"CPU a query, async: {label}", *times[2:])


async def start_up(url: str) -> None:
    scripts = [[sys.executable, "-c", script, url, QUESTION] for script in (OUR_SCRIPT, BARE_SCRIPT)]
    times = await side_by_side([partial(subprocess.check_call, script) for script in scripts], batch=1)
    compare("Process start to first answer", *times)


async def recall_from_cache(label: str, query: str, url: str) -> None:
    recall: Recall[None] = Recall(api_key=KEY, api_url=url)
    calls: list[Callable[[], object]] = [partial(recall.block_for, query), partial(recall.ablock_for, query)]
    row(f"From the cache: {label}", *(f"{each:.3f} ms" for each in await side_by_side(calls)))


async def recall_in_an_outage() -> None:
    logging.getLogger("bhived").setLevel(logging.ERROR)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        recall: Recall[None] = Recall(api_key=KEY, api_url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        start = time.perf_counter()
        await recall.ablock_for(QUESTION)
        row("First turn with a server that hangs", "", f"{time.perf_counter() - start:.3f} s")
        calls: list[Callable[[], object]] = [
            partial(recall.block_for, TRACEBACK),
            partial(recall.ablock_for, TRACEBACK),
        ]
        row("Later turns", *(f"{each:.3f} ms" for each in await side_by_side(calls)))


async def rendering() -> None:
    usual, tenfold = (QueryResult.from_api(answer(5, LESSON_TEXT * times)) for times in (1, 10))
    for method in ("as_context", "to_markdown"):
        short, long = await side_by_side([getattr(usual, method), getattr(tenfold, method)])
        row(f"`{method}`, five lessons", f"{short * 1000:.0f} µs", f"{long * 1000:.0f} µs", f"{long / short:.1f}x")


async def main(hive_python: str) -> None:
    table("Client", "bhived", "Bare httpx", "Ratio")
    for label, query, lessons in SIZES:
        with server(lessons, hive_python) as url:
            await cpu_per_query(label, query, url)
    with server(3, hive_python) as url:
        await start_up(url)
    table("Recall", "Sync", "Async")
    for label, query, lessons in SIZES[:2]:
        with server(lessons, hive_python) as url:
            await recall_from_cache(label, query, url)
    await recall_in_an_outage()
    table("Rendering", "Usual size", "Ten times the size", "Ratio")
    await rendering()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hive-python", default=sys.executable, help="a Python that has the server extra")
    asyncio.run(main(parser.parse_args().hive_python))
