"""A served hive under many concurrent clients, beside an earlier release. Prints a Markdown table.

The release's code comes from git. Each version imports the same lessons into a SQLite file of its own and serves it
with default settings. They take turns under the same load, in which one call in ten is a write.
"""

import argparse
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from .harness import row, table
from .search_sets import read_lines

ROOT = Path(__file__).parents[1]
SOURCES = ("integrations", "server", "generated")
RELEASE = "cdbba06"
WRITE_SHARE = 0.1
TURNS = 3


@dataclass
class Workload:
    lessons: list[dict[str, Any]]
    queries: list[str]

    @classmethod
    def read(cls, folder: Path) -> "Workload":
        lessons, queries = read_lines(folder / "lessons.jsonl"), read_lines(folder / "queries.jsonl")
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
    """One version's hive, and what has been measured of it."""

    name: str
    port: int
    key: str
    process: psutil.Process
    searches: list[float] = field(default_factory=list)
    writes: list[float] = field(default_factory=list)
    failed_paths: list[str] = field(default_factory=list)
    seconds: float = 0
    processor_seconds: float = 0

    @property
    def calls(self) -> int:
        return len(self.searches) + len(self.writes)

    @property
    def rate(self) -> float:
        return (self.calls - len(self.failed_paths)) / self.seconds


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


def run_client(server: Server, workload: Workload, deadline: float, seed: int) -> None:
    dice = random.Random(seed)
    with connect(server) as connection:
        while (start := time.perf_counter()) < deadline:
            build = dice.randrange(10**6)  # No two calls are the same, so no cache can answer them.
            if dice.random() < WRITE_SHARE:
                lesson = dice.choice(workload.lessons)
                text = f"{lesson['text']} Seen in build {build}."
                body = {"type": "instruction", "title": lesson["title"] or "Untitled", "text": text}
                path, times = "/v1/memories", server.writes
            else:
                path, times, body = "/v2/query", server.searches, {"query": f"{dice.choice(workload.queries)} {build}"}
            if not call(connection, server, path, body):
                server.failed_paths.append(path)
            times.append(time.perf_counter() - start)


def take_turn(server: Server, workload: Workload, seeds: range, seconds: float) -> None:
    """One client for each seed. A server runs only in its turns, so work that it puts off slows no other."""
    server.process.resume()
    start, used = time.perf_counter(), sum(server.process.cpu_times()[:2])
    with ThreadPoolExecutor(len(seeds)) as threads:
        list(threads.map(lambda seed: run_client(server, workload, start + seconds, seed), seeds))
    server.seconds += time.perf_counter() - start
    server.processor_seconds += sum(server.process.cpu_times()[:2]) - used
    server.process.suspend()


def percentiles(durations: list[float]) -> str:
    cuts = statistics.quantiles(durations, n=100, method="inclusive")
    return f"{cuts[49] * 1000:.0f} / {cuts[98] * 1000:.0f}"


def check_out(commit: str, folder: Path) -> bool:
    """False if git or the commit is missing, as in a shallow clone or a source archive."""
    archive = folder.with_suffix(".zip")
    try:
        subprocess.run(["git", "archive", "-o", archive, commit, *SOURCES], cwd=ROOT, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    return True


@contextmanager
def serving(name: str, tree: Path, lessons: Path) -> Iterator[Server]:
    """The code in `tree`, serving these lessons. It is warm, and suspended."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(tree / source) for source in SOURCES)}
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:

        def start(*arguments: str) -> subprocess.Popen[str]:
            command = [sys.executable, "-m", "bhived.cli", *arguments, "--db", f"sqlite:///{folder}/hive.db"]
            return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)

        def run(*arguments: str) -> str:
            output, _ = (process := start(*arguments)).communicate()
            if process.returncode:
                sys.exit(Path(log.name).read_text())
            return output.strip()

        run("import", str(lessons))
        key = run("keys", "create")
        with start("serve", "--port", "0") as process:
            try:
                while not (address := re.search(r"http://127.0.0.1:(\d+)\n", Path(log.name).read_text())):
                    if process.poll() is not None:
                        sys.exit(Path(log.name).read_text())
                    time.sleep(0.1)
                server = Server(name, int(address[1]), key, psutil.Process(process.pid))
                with connect(server) as connection:
                    while process.poll() is None and not call(connection, server, "/v2/query", {"query": "warm"}):
                        time.sleep(0.1)
                server.process.suspend()
                yield server
            finally:
                process.kill()


def print_table(servers: list[Server]) -> None:
    percentile_columns = ("Search p50 / p99, ms", "Write p50 / p99, ms")
    table("Version", "Calls/s", "Ratio", "CPU ms a call", *percentile_columns, "Errors", "MB")
    for server in servers:
        row(
            server.name,
            f"{server.rate:.0f}",
            f"{server.rate / servers[0].rate:.2f}x" if len(servers) > 1 else "not measured",
            f"{server.processor_seconds / server.calls * 1000:.1f}",
            *map(percentiles, (server.searches, server.writes)),
            str(len(server.failed_paths)),
            f"{server.process.memory_info().rss / 1e6:.0f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--retrieval", type=Path, help="folder with lessons.jsonl and queries.jsonl (default: invented)"
    )
    parser.add_argument("--against", default=RELEASE, metavar="COMMIT", help="default: %(default)s")
    parser.add_argument("--lessons", type=int, default=500, help="how many to start with (default: %(default)s)")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=15, help="of load, for each version (default: %(default)s)")
    args = parser.parse_args()
    workload = Workload.read(args.retrieval) if args.retrieval else Workload.invent()
    lessons = random.Random(0).sample(workload.lessons, min(args.lessons, len(workload.lessons)))
    print(f"\nServed hive: {args.clients} clients, {len(lessons):,} lessons at the start, one call in ten a write")

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "lessons.jsonl").write_text("".join(f"{json.dumps(lesson)}\n" for lesson in lessons))
        trees = {args.against: folder / "release", "this checkout": ROOT}
        if not check_out(args.against, trees[args.against]):
            print(f"No comparison: git has no commit {args.against} here. A clone with the full history has it.")
            del trees[args.against]
        servers = [stack.enter_context(serving(*each, folder / "lessons.jsonl")) for each in trees.items()]
        for turn in range(TURNS):
            for server in servers:
                take_turn(server, workload, range(turn * args.clients, (turn + 1) * args.clients), args.seconds / TURNS)
        print_table(servers)


if __name__ == "__main__":
    main()
