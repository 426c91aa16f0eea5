"""The labelled sets that search is fitted and measured on, and their lessons as an index holds them."""

import hashlib
import json
import os
import sqlite3
import sys
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bhived.failures import ToolResult, find_failure
from bhived_server.search.embedder import Embedder, load_embedder
from bhived_server.search.index import SearchIndex
from bhived_server.search.segment import Entry, Passages, Segment
from bhived_spec import LIMITS

Record = dict[str, Any]

TUNING = Path(__file__).with_name("search_queries") / "tuning.jsonl"
HELD_OUT = TUNING.with_name("held_out.jsonl")
MADE_FAILURES = Path(__file__).with_name("made_failures")
_CACHE = Path(__file__).parents[1] / ".envs" / "vectors.db"


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


@cache
def search_model() -> Embedder:
    embedder = load_embedder()
    assert embedder, "the benchmarks need the search model"
    return embedder


def cached_vectors(model: str, lessons: Sequence[Record], embed: Callable[[Record], bytes]) -> list[bytes]:
    """Embedding takes longer than all else, so it is done once for each model and lesson."""
    keys = [hashlib.sha256(json.dumps([model, each["title"], each["text"]]).encode()).digest() for each in lessons]
    _CACHE.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(_CACHE)) as saved, saved:
        saved.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        known = dict(saved.execute("SELECT * FROM vectors"))
        if missing := {key: lesson for key, lesson in zip(keys, lessons, strict=True) if key not in known}:
            print(f"Embedding {len(missing):,} lessons with {model}", file=sys.stderr)
            with ThreadPoolExecutor(os.cpu_count()) as threads:
                known |= zip(missing, threads.map(embed, missing.values()), strict=True)
            saved.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", ((key, known[key]) for key in missing))
    return [known[key] for key in keys]


def our_vectors(lessons: Sequence[Record]) -> list[bytes]:
    embedder = search_model()
    return cached_vectors(embedder.name, lessons, lambda each: embedder.embed_lesson(each["title"], each["text"]))


def passages_of(lessons: Sequence[Record], first_number: int = 0) -> Passages:
    """Each lesson's number is its place in the list."""
    entries = [
        Entry(number, lesson["title"], lesson["text"], lesson["type"], vector, failures=lesson.get("failures", ()))
        for number, (lesson, vector) in enumerate(zip(lessons, our_vectors(lessons), strict=True), first_number)
    ]
    return Passages.of(entries, with_vectors=True)


def index_of(passages: Passages, numbers: Sequence[int] | None = None) -> SearchIndex:
    chosen = passages if numbers is None else passages.only(np.isin(passages.rows["number"], numbers))
    return SearchIndex.of(Segment.of(chosen))


def result_of(case: Record) -> ToolResult:
    """A command with no exit code in its record ended with 0."""
    if "tool" in case:
        return ToolResult(
            case["output"], failed=case.get("raised", False), tool=case["tool"], arguments=case["arguments"]
        )
    return ToolResult(case["output"], case["command"], case.get("exit") or 0)


class FailureSet(NamedTuple):
    """A folder like `made_failures`, whose README has the format."""

    folder: Path
    held_out: bool = False

    def cases(self) -> list[Record]:
        """Without the lookalikes that only a person could tell apart."""
        cases = read_lines(self.folder / "cases.jsonl")
        own = [case for case in cases if case.get("held_out", False) == self.held_out]
        return [case for case in own if case["role"] != "lookalike" or measure_of(case)]

    def lessons(self, style: str, *, keep_failures: bool = False) -> list[Record]:
        """A hive for the held-out cases also has the other lessons."""
        lessons = read_lines(self.folder / "lessons.jsonl")
        own = [each for each in lessons if each["style"] == style and (self.held_out or not each.get("held_out"))]
        first = {
            each["problem"]: find_failure(result_of(each["first"]))
            for each in read_lines(self.folder / "episodes.jsonl")
        }
        for lesson in own:
            if keep_failures and (failure := first[lesson["problem"]]) and failure.lines:
                lesson["failures"] = [failure.fields(LIMITS["served_failure_lines"])]
        return own


MEASURES = ("Helped", "Noise", "Misled", "Misled by a value", "Noise on successes")


def measure_of(case: Record) -> str | None:
    """Which of `MEASURES` a case counts for."""
    if case["role"] == "lookalike":
        return MEASURES[3] if case.get("other_value") else None if case.get("same_words") else MEASURES[2]
    return {"again": MEASURES[0], "no_lesson": MEASURES[1], "success": MEASURES[4]}[case["role"]]


def counts(case: Record, shown: Collection[str]) -> bool:
    """Whether showing these lessons adds to the case's measure."""
    if case["role"] in ("again", "lookalike"):
        wanted = [*case["relevant"], *case.get("background_fixes", ())] if case["role"] == "again" else case["wrong"]
        return not set(wanted).isdisjoint(shown)
    return not set(case.get("tolerable", ())).issuperset(shown)
