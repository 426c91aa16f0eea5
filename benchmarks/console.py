"""How long each page of the console takes in a large hive: python -m benchmarks.console [--lessons N] [--outcomes N].

The lessons are made up of words from the standard library's documentation, and have random vectors, which saves hours
of embedding. They all belong to one team, and each has an entry in the record of changes. The outcomes are spread
over a year, 50 projects and a twentieth of the lessons, with the daily counts that they would have left, and a
failure for each of those lessons that is met every ninth day. The pages are fetched by an admin over loopback from
`bhived serve`, with the search model loaded.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pydoc_data.topics import topics
from statistics import median
from typing import Any

import httpx
import numpy as np
from sqlalchemy import Connection

from benchmarks.harness import LESSON_TEXT, QUESTION, TRACEBACK, row, table
from bhived_server.console.forms import form_token
from bhived_server.hive import Hive
from bhived_server.keys import create_key
from bhived_server.lessons.counts import COUNTED
from bhived_server.lessons.store import Store, blank_lesson
from bhived_server.lessons.track_record import track_record
from bhived_server.search.vectors import pack, unpack
from bhived_server.storage import tables

TARGET_MILLISECONDS = 200
_ROUNDS = 9
_TEAM = "shop"
_WORDS = " ".join(topics.values()).split()


def made_up_lessons(hive: Hive, count: int) -> Iterator[dict[str, Any]]:
    """One in 200 waits for review, and one in 200 is flagged."""
    rng, noise = random.Random(0), np.random.default_rng(0)
    embedded = hive.vector_columns("A title", LESSON_TEXT)
    for number in range(count):
        start, moment = rng.randrange(len(_WORDS) - 80), tables.now(hours_ago=rng.uniform(0, 20_000))
        lesson = blank_lesson() | embedded | {"id": f"lesson-{number}", "created_at": moment, "updated_at": moment}
        lesson |= {"title": " ".join(_WORDS[start : start + 7])[:100], "text": " ".join(_WORDS[start : start + 80])}
        lesson |= {"type": rng.choice(["instruction", "mistake"]), "author": f"Agent {number % 20}"}
        lesson |= {"times_retrieved": rng.randrange(5), "contradiction_count": int(number % 200 == 1)}
        if number % 200 == 2:
            lesson |= {"status": "waiting", "unapproved": True}
        if embedded["vector"]:
            vector = noise.standard_normal(unpack(embedded["vector"]).shape[-1], np.float32)
            lesson["vector"] = pack(vector / np.linalg.norm(vector))
        yield lesson


def add_learning(connection: Connection, lessons: int, outcomes: int) -> None:
    rng, used = random.Random(0), range(1, lessons + 1, 20)
    days = [tables.now(hours_ago=24 * ago) for ago in range(365)]
    own, projects = {"team": _TEAM}, [{"project": f"p{n}", "project_name": f"acme/app-{n}"} for n in range(50)]
    for number in used:
        told = {"lesson": number, "project": f"p{number % 50}", "set_aside": False}
        rows = [
            told
            | {
                "author": f"Agent {n % 20}",
                "conversation": str(n),
                "has_worked": rng.random() < 0.8,
                "created_at": rng.choice(days),
            }
            for n in range(max(1, outcomes // len(used)))
        ]
        connection.execute(tables.outcomes.insert(), rows)
        record = track_record(connection, number) | projects[number % 50] | {"times_seen": rng.randrange(9)}
        connection.execute(tables.lessons.update().filter_by(number=number).values(source="learned", **record))
        met = own | {"failure": str(number), "lesson": number, "times": 3}
        connection.execute(tables.failure_days.insert(), [met | {"day": day[:10]} for day in days[::9]])
    counts = dict.fromkeys(COUNTED, outcomes // len(days) // len(projects))
    connection.execute(
        tables.project_days.insert(), [own | each | counts | {"day": day[:10]} for each in projects for day in days]
    )


def fill(url: str, count: int, outcomes: int) -> str:
    """Returns an admin's key."""
    with Hive(url) as hive:
        lessons = list(made_up_lessons(hive, count))
        change = {"team": _TEAM, "author": "Agent 0", "action": "lesson.written", "created_at": tables.now()}
        with hive.database.write() as transaction:
            Store(transaction, _TEAM).insert(lessons)
            transaction.connection.execute(tables.changes.insert(), [change | {"subject": x["id"]} for x in lessons])
            add_learning(transaction.connection, count, outcomes)
        return create_key(hive.database, _TEAM, role="admin", name="Platform lead")


@contextmanager
def signed_in(url: str, key: str) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "bhived.cli", "serve", "--db", url, "--port", "0", "--no-access-log"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stderr or () if (found := re.match(r"Serving .* at (.*)", line)))
            with httpx.Client(
                base_url=f"{address}/console/", follow_redirects=True, trust_env=False, timeout=90
            ) as web:
                while web.get(f"{address}/health").is_error:
                    time.sleep(0.5)
                web.get("sign-in")
                send(web, "sign-in", key=key).raise_for_status()
                yield web
        finally:
            server.terminate()


def send(web: httpx.Client, action: str, **fields: str) -> httpx.Response:
    (cookie,) = (str(each.value) for each in web.cookies.jar if not each.name.endswith("notice"))
    return web.post(action, data={"form_token": form_token(cookie), **fields})


def pages(web: httpx.Client) -> dict[str, Callable[[], httpx.Response]]:
    """A form's time includes the page that it leads to."""
    addresses = {
        "Overview, 90 days": "?days=90",
        "Overview of one project": "?days=90&project=acme/app-1",
        "Lessons": "lessons",
        "Lessons, page 2,000": "lessons?page=2000",
        "Lessons, most helpful first": "lessons?sort=helpful",
        "Lessons, filtered by author, type and use": "lessons?author=Agent+3&type_filter=mistake&only=unused",
        "Lessons, searched": "lessons?search=exception+raised+in+a+generator",
        "Lessons, searched for a common word": "lessons?search=the",
        "A lesson": "lesson?id=lesson-7",
        "Versions": "versions?id=lesson-7",
        "Edit": "edit?id=lesson-7",
        **{name.title(): name for name in ("write", "drafts", "review", "unanswered", "keys", "activity", "settings")},
    }
    return {name: partial(web.get, address) for name, address in addresses.items()} | {
        "Agent's view of a traceback": partial(send, web, "preview", text=TRACEBACK),
        "Agent's view of a question": partial(send, web, "preview", kind="message", text=QUESTION),
        "Saving a lesson": lambda: send(web, "write", type="instruction", title=str(time.time()), text=LESSON_TEXT),
        "Voting": partial(send, web, "vote", id="lesson-7", verdict="worked"),
    }


def milliseconds(fetch: Callable[[], httpx.Response]) -> float:
    start = time.perf_counter()
    fetch().raise_for_status()
    return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--lessons", type=int, default=100_000)
    parser.add_argument("--outcomes", type=int, default=1_000_000)
    count, outcomes = (args := parser.parse_args()).lessons, args.outcomes
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/hive.db"
        with signed_in(url, fill(url, count, outcomes)) as web:
            send(web, "settings", log_unanswered="on")
            table(
                f"Console at {count:,} lessons and {outcomes:,} outcomes",
                "Median",
                "Slowest",
                "First",
                f"Median under {TARGET_MILLISECONDS} ms",
            )
            for name, fetch in pages(web).items():
                first, *later = (milliseconds(fetch) for _ in range(_ROUNDS + 1))
                times = (f"{each:,.0f} ms" for each in (median(later), max(later), first))
                row(name, *times, "yes" if median(later) < TARGET_MILLISECONDS else "NO")


if __name__ == "__main__":
    main()
