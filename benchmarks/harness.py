"""What the benchmarks share: inputs, a server with a fixed answer, fair timing, and Markdown tables."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

QUESTION = "After upgrading to SQLAlchemy 2.0 my query raises ArgumentError: Textual SQL expression should be text()"
_FRAME = '  File "/home/jdoe/shop/orders/views.py", line 48, in create\n    session.execute(statement, values)\n'
TRACEBACK = f"Traceback (most recent call last):\n{_FRAME * 18}sqlalchemy.exc.ArgumentError: {QUESTION}"
LESSON_TEXT = "SQLAlchemy 2.0 refuses plain strings as SQL. Wrap them:\n    session.execute(text('select 1'))\n" * 7

_SERVER = """
import sys
from bhived_server import faults, testing
with testing.LocalHive() as hive:
    hive.always(faults.respond(200, input(), {"Content-Type": "application/json"}))
    print(hive.url, flush=True)
    sys.stdin.read()
"""


def answer(lessons: int, text: str = LESSON_TEXT) -> dict[str, Any]:
    hit = {"title": "Wrap raw SQL in text()", "text": text, "type": "instruction", "status": "active", "score": 0.8}
    counts = {"corroboration_count": 1, "contradiction_count": 0, "times_retrieved": 9}
    hits = [{"id": f"lesson-{number}", **hit, **counts} for number in range(lessons)]
    return {"query_id": "query-1", "team_recommendations": [], "public_recommendations": hits}


@contextmanager
def server(lessons: int, python: str = sys.executable) -> Iterator[str]:
    """The URL of a hive in another process that always gives the same answer, so that searching adds no noise."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([python, "-c", _SERVER], text=True, **pipes) as process:
        assert process.stdin and process.stdout  # noqa: PT018
        print(json.dumps(answer(lessons)), file=process.stdin, flush=True)
        yield process.stdout.readline().strip()


async def side_by_side(
    calls: Sequence[Callable[[], object]],
    clock: Callable[[], float] = time.perf_counter,
    rounds: int = 15,
    batch: int = 40,
) -> list[float]:
    """Median milliseconds a call. The calls take turns, so that a busy moment of the machine hits all alike."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, own in zip(calls, samples, strict=True):
            start = clock()
            for _ in range(batch):
                if isinstance(outcome := call(), Awaitable):
                    await outcome
            own.append((clock() - start) / batch * 1000)
    return [statistics.median(own[1:]) for own in samples]  # The first round warms up.


def table(*headings: str) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
