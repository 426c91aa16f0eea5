"""A served hive under many concurrent clients, one call in ten a write. Prints a Markdown table.

The baseline is one client alone against the same server.
"""

import argparse
import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from bhived_server.hive import Hive
from bhived_server.keys import LOCAL, create_key
from bhived_server.transfer import import_lessons

from .harness import read_retrieval, row, table

WRITE_SHARE = 0.1
MEMORY_SAMPLES = 4


@dataclass
class Workload:
    lessons: list[dict[str, Any]]
    queries: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Workload":
        lessons, queries = read_retrieval(folder)
        return cls(lessons, [query["query"] for query in queries])

    @classmethod
    def invent(cls) -> "Workload":
        """Lessons of random words, taken from the docstring of a standard module."""
        choose, words = random.Random(0).choices, re.findall(r"[a-z]{3,}", str(argparse.__doc__))
        titles = [" ".join(choose(words, k=6))[:100] for _ in range(1000)]
        lessons = [{"type": "instruction", "title": t, "text": " ".join(choose(words, k=80))} for t in titles]
        return cls(lessons, titles)


@dataclass
class Server:
    port: int
    key: str
    process: psutil.Process


@dataclass
class Calls:
    searches: list[float] = field(default_factory=list)
    writes: list[float] = field(default_factory=list)
    errors: int = 0


def call(connection: http.client.HTTPConnection, server: Server, path: str, body: dict[str, Any]) -> bool:
    """http.client is lean, which leaves the processor to the server."""
    headers = {
        "X-API-Key": server.key,
        "Content-Type": "application/json",
        "Idempotency-Key": uuid.uuid4().hex,
    }
    try:
        connection.request("POST", path, json.dumps(body).encode(), headers)
        response = connection.getresponse()
        response.read()
    except (OSError, http.client.HTTPException):
        connection.close()
        return False
    return response.status < 300


def connect(server: Server) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30))


def run_client(server: Server, workload: Workload, deadline: float, seed: int) -> Calls:
    dice, calls = random.Random(seed), Calls()
    with connect(server) as connection:
        while (start := time.perf_counter()) < deadline:
            if dice.random() < WRITE_SHARE:
                lesson = dice.choice(workload.lessons)
                text = f"{lesson['text']} Seen in build {uuid.uuid4().int}."
                body = {"type": "instruction", "title": lesson["title"] or "Untitled", "text": text}
                path, times = "/v1/memories", calls.writes
            else:
                path, times, body = "/v2/query", calls.searches, {"query": dice.choice(workload.queries)}
            calls.errors += not call(connection, server, path, body)
            times.append(time.perf_counter() - start)
    return calls


def measure(server: Server, workload: Workload, clients: int, seconds: float) -> tuple[float, list[str]]:
    """Calls per second, and the other cells of a row."""
    start, memory = time.perf_counter(), []
    with ThreadPoolExecutor(clients) as threads:
        running = [threads.submit(run_client, server, workload, start + seconds, n) for n in range(clients)]
        for _ in range(MEMORY_SAMPLES):
            time.sleep(seconds / MEMORY_SAMPLES)
            memory.append(f"{server.process.memory_info().rss / 1e6:.0f}")
    results = [client.result() for client in running]
    searches = [duration for calls in results for duration in calls.searches]
    writes = [duration for calls in results for duration in calls.writes]
    rate = (len(searches) + len(writes)) / (time.perf_counter() - start)
    errors = sum(calls.errors for calls in results)
    return rate, [percentiles(searches), percentiles(writes), str(errors), ", ".join(memory)]


def percentiles(durations: list[float]) -> str:
    cuts = statistics.quantiles(durations, n=100, method="inclusive")
    return f"{cuts[49] * 1000:.1f} / {cuts[98] * 1000:.1f}"


@contextmanager
def serving(db_url: str, workload: Workload) -> Iterator[Server]:
    with Hive(db_url) as hive:
        import_lessons(hive, workload.lessons)
        key = create_key(hive.database, LOCAL.team)
    command = [str(Path(sys.executable).with_name("bhived")), "serve", "--db", db_url, "--port", "0"]
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while not (address := re.search(r"http://127.0.0.1:(\d+)\n", Path(log.name).read_text())):
                if process.poll() is not None:
                    sys.exit(Path(log.name).read_text())
                time.sleep(0.1)
            server = Server(int(address[1]), key, psutil.Process(process.pid))
            with connect(server) as connection:
                while process.poll() is None and not call(connection, server, "/v2/query", {"query": "warm"}):
                    time.sleep(0.1)
            yield server
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--retrieval", type=Path, help="folder with lessons.jsonl and queries.jsonl (default: invented)"
    )
    parser.add_argument("--db", metavar="URL", help="an empty database (default: a temporary SQLite file)")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    workload = Workload.read(args.retrieval) if args.retrieval else Workload.invent()

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(args.db or f"sqlite:///{folder}/hive.db", workload) as server,
    ):
        rows = [(1, *measure(server, workload, 1, min(args.seconds, 10)))]
        rows.append((args.clients, *measure(server, workload, args.clients, args.seconds)))

    print(f"\nServed hive, {len(workload.lessons):,} lessons at the start, one call in ten a write")
    table("Clients", "Calls/s", "Ratio", "Search p50 / p99, ms", "Write p50 / p99, ms", "Errors", "MB by quarter")
    for clients, rate, cells in rows:
        row(str(clients), f"{rate:.0f}", f"{rate / rows[0][1]:.2f}x", *cells)


if __name__ == "__main__":
    main()
