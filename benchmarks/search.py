"""Search quality and speed beside mem0 and Chroma: python -m benchmarks.search --retrieval PATH [--large].

Every system is filled in one process and measured in a fresh one. Ours keeps its default cut-off. A peer
gets the lowest cut-off that empties 90% of the `none` queries, chosen on these very queries.

The large hive adds made-up lessons to the real ones. Each joins the first half of one lesson to the second
half of another, and its vector is the mean of theirs, which saves hours of embedding. It is used for time
and memory only, with every fifth query.
"""

import argparse
import math
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any, NamedTuple, TypeVar

import numpy as np

from benchmarks.harness import read_retrieval, row, table
from benchmarks.search_peers import (
    Bhived,
    Chroma,
    Lesson,
    Mem0,
    Results,
    System,
    UnpaddedChroma,
    Vectors,
    our_vectors,
    peer_vectors,
    unit,
)
from bhived_server.search import Embedder, Entry, Query, SearchIndex, load_embedder
from bhived_server.search.vectors import pack

T = TypeVar("T")
Labelled = dict[str, Any]
"""A query, its kind, and the ids of the relevant lessons."""

LARGE = 100_000
KINDS = ("error", "question", "message")
SYSTEMS: dict[str, type[System]] = {
    "bhived": Bhived,
    "mem0": Mem0,
    "Chroma": Chroma,
    "Chroma, queries not padded": UnpaddedChroma,
}


class Run(NamedTuple):
    results: list[Results]
    near_misses: list[Results]
    """For each answerable query, what comes back when its lessons are not there."""
    milliseconds: list[float]
    peak_megabytes: float


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def fill(kind: type[System], folder: Path, lessons: list[Lesson], vectors: Vectors, size: int) -> None:
    parents = np.random.default_rng(0).integers(len(lessons), size=(size - len(lessons), 2))
    made_up = []
    for number, (first, second) in enumerate(parents):
        start, end = lessons[first]["text"], lessons[second]["text"]
        text = f"{start[: len(start) // 2]} {end[len(end) // 2 :]}"
        made_up.append(lessons[first] | {"id": f"made-up-{number}", "text": text})
    kind(folder).add(lessons + made_up, np.vstack([vectors, unit(vectors[parents].mean(axis=1))]))


def measure(kind: type[System], folder: Path, queries: Sequence[Labelled], with_near_misses: bool) -> Run:
    system = kind(folder)
    for _ in range(3):
        system.search("warm up the caches")
    results, milliseconds = [], []
    for query in queries:
        start = time.perf_counter()
        results.append(system.search(query["query"]))
        milliseconds.append((time.perf_counter() - start) * 1e3)
    answerable = [query for query in queries if query["relevant"] and with_near_misses]
    near_misses = [system.search(query["query"], query["relevant"]) for query in answerable]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(results, near_misses, milliseconds, peak / 1e6)


def run_all(
    lessons: list[Lesson], vectors: dict[type[System], Vectors], queries: list[Labelled], size: int
) -> dict[str, Run]:
    with tempfile.TemporaryDirectory() as scratch:
        for kind, embedded in vectors.items():
            print(f"Filling {kind.__name__} with {size:,} lessons", file=sys.stderr)
            in_new_process(fill, kind, Path(scratch), lessons, embedded, size)
        print("Searching", file=sys.stderr)
        return {
            name: in_new_process(measure, kind, Path(scratch), queries, size == len(lessons))
            for name, kind in SYSTEMS.items()
        }


def best_score(results: Results) -> float:
    return results[0][1] if results else 0


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table(*header)
    for cells in rows:
        row(*cells)


def quality(run: Run, queries: Sequence[Labelled], *, find_cut_off: bool) -> list[str]:
    answers = list(zip(queries, run.results, strict=True))
    unwanted = sorted(best_score(results) for query, results in answers if not query["relevant"])
    cut_off = unwanted[math.ceil(0.9 * len(unwanted)) - 1] if find_cut_off else 0

    def hit_rate(*kinds: str) -> float:
        return mean(
            any(lesson in query["relevant"] and score > cut_off for lesson, score in results[:5])
            for query, results in answers
            if query["kind"] in kinds
        )

    shares = [
        *(hit_rate(kind) for kind in KINDS),
        mean(score <= cut_off for score in unwanted),
        mean(best_score(results) > cut_off for results in run.near_misses),
    ]
    return [f"{hit_rate(*KINDS):.3f}", *(f"{share:.2f}" for share in shares)]


def print_quality(runs: dict[str, Run], queries: Sequence[Labelled]) -> None:
    rows = [
        [name, *quality(runs[name], queries, find_cut_off=name != "bhived")] for name in ("bhived", "mem0", "Chroma")
    ]
    target = ["Target", "0.90", *[""] * len(KINDS), "at least 0.90", "at most 0.60"]
    print_table(["Search quality", "hit@5", *KINDS, "`none` empty", "Near misses answered"], [*rows, target])


def print_speed(runs: dict[str, Run], size: int, targets: dict[str, str]) -> None:
    ours = median(runs["bhived"].milliseconds)
    rows = [
        [
            name,
            f"{median(run.milliseconds):,.1f} ms",
            f"{quantiles(run.milliseconds, n=20)[-1]:,.1f} ms",
            f"{run.peak_megabytes:,.0f} MB",
            f"{ours / median(run.milliseconds):.3f}",
            targets.get(name, ""),
        ]
        for name, run in runs.items()
    ]
    print_table([f"Query at {size:,} lessons", "p50", "p95", "Peak memory", "Our p50 over this", "Target"], rows)


def random_hives(entries: list[Entry], queries: list[Labelled], embedder: Embedder | None, size: int) -> list[str]:
    """Asks each query of random other lessons, then with one of them swapped for its own."""
    hits, empty, near_misses = [], [], []
    rng, index = random.Random(0), SearchIndex(embedder)
    for labelled in queries:
        query, relevant = Query(labelled["query"], None, embedder), labelled["numbers"]
        others = rng.sample([entry for entry in entries if entry.number not in relevant], size)
        index.update(others)
        if relevant:
            near_misses.append(bool(index.search(query, 5)))
            index.update([entries[relevant[0]]], [others[0].number])
            hits.append(any(match.number in relevant for match in index.search(query, 5)[:5]))
        else:
            empty.append(not index.search(query, 5))
        index.update(remove=[*relevant, *(entry.number for entry in others)])
    return [f"{mean(outcomes):.2f}" for outcomes in (hits, empty, near_misses)]


def small_hives(lessons: list[Lesson], vectors: Vectors, queries: list[Labelled]) -> list[list[str]]:
    """These go to the index directly, since each query has a hive of its own."""
    entries = [
        Entry(number, lesson["title"], lesson["text"], lesson["type"] == "mistake", pack(vectors[number]))
        for number, lesson in enumerate(lessons)
    ]
    numbers = {lesson["id"]: number for number, lesson in enumerate(lessons)}
    queries = [query | {"numbers": [numbers[each] for each in query["relevant"]]} for query in queries]
    return [
        [f"{size}, {mode}", *random_hives(entries, queries, embedder, size)]
        for mode, embedder in (("with the model", load_embedder()), ("keywords only", None))
        for size in (1, 10, 100)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--retrieval", type=Path, required=True, help="folder of lessons.jsonl and queries.jsonl")
    parser.add_argument("--large", action="store_true", help=f"also time a hive of {LARGE:,} lessons")
    options = parser.parse_args()
    lessons, queries = read_retrieval(options.retrieval)

    print(f"Embedding {len(lessons):,} lessons", file=sys.stderr)
    ours, theirs = in_new_process(our_vectors, lessons), in_new_process(peer_vectors, lessons)
    vectors: dict[type[System], Vectors] = {Bhived: ours, Mem0: theirs, Chroma: theirs}

    runs = run_all(lessons, vectors, queries, len(lessons))
    print_quality(runs, queries)
    header = ["Lessons in a young hive", "hit@5", "`none` empty", "Near misses answered"]
    print_table(header, in_new_process(small_hives, lessons, ours, queries))
    print_speed(runs, len(lessons), {"mem0": "at most 0.2", "Chroma": "at most 0.5"})
    if options.large:
        runs = run_all(lessons, vectors, queries[::5], LARGE)
        print_speed(runs, LARGE, {"bhived": "under 1,000 MB", "Chroma": "at most 0.5"})


if __name__ == "__main__":
    main()
