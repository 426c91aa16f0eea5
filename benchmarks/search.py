"""Search quality and speed beside mem0 and Chroma: python -m benchmarks.search --retrieval PATH [--large].

Every system is filled in one process and measured in a fresh one. Ours keeps its defaults. A peer gets the lowest
cut-off that empties 90% of the `none` queries, chosen on the very queries that it is judged by.

Larger hives add made-up lessons to the real ones. Each joins the first half of one lesson to the second half of
another, and its vector is the mean of theirs, which saves hours of embedding. They are used for time and memory only.
"""

import argparse
import asyncio
import math
import multiprocessing
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple, TypeVar

import numpy as np

from benchmarks.harness import QUESTION, row, side_by_side, table
from benchmarks.search_peers import Bhived, Chroma, Mem0, Results, System, UnpaddedChroma, peer_vectors, unit
from benchmarks.search_sets import HELD_OUT, Record, index_of, our_vectors, passages_of, read_lines, search_model
from bhived.recall import Recall
from bhived_results.rendering.recognition import ids_in
from bhived_server.search.query import Query, Trigger
from bhived_server.search.vectors import pack, unpack

T = TypeVar("T")

MEDIUM, LARGE = 27_000, 100_000
KINDS = ("error", "question", "message")
OURS, UNPADDED = "bhived", "Chroma, queries not padded"
SYSTEMS: dict[str, type[System]] = {OURS: Bhived, "mem0": Mem0, UNPADDED: UnpaddedChroma, "Chroma": Chroma}


class Run(NamedTuple):
    results: list[Results]
    milliseconds: list[float]
    peak_megabytes: float


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def fill(kind: type[System], folder: Path, lessons: list[Record], size: int) -> None:
    print(f"Filling {kind.__name__} with {size:,} lessons", file=sys.stderr)
    parents = np.random.default_rng(0).integers(len(lessons), size=(size - len(lessons), 2))
    made_up = []
    for number, (first, second) in enumerate(parents):
        start, end = lessons[first]["text"], lessons[second]["text"]
        text = f"{start[: len(start) // 2]} {end[len(end) // 2 :]}"
        made_up.append(lessons[first] | {"id": f"made-up-{number}", "text": text})
    real = np.array([unpack(each)[0] for each in our_vectors(lessons)]) if kind is Bhived else peer_vectors(lessons)
    vectors = np.vstack([real, unit(real[parents].mean(axis=1))])
    folder.mkdir(exist_ok=True)
    kind(folder).add(lessons + made_up, list(map(pack, vectors)) if kind is Bhived else vectors)


def measure(kind: type[System], folder: Path, queries: Sequence[Record]) -> Run:
    system = kind(folder)
    for _ in range(3):
        system.search("warm up the caches")
    results, milliseconds = [], []
    for query in queries:
        start = time.perf_counter()
        results.append(system.search(query["query"]))
        milliseconds.append((time.perf_counter() - start) * 1e3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(results, milliseconds, peak / 1e6)


def recalled(folder: Path, queries: Sequence[Record]) -> list[Results]:
    """The lessons in the block that recall makes of each query."""
    recall: Recall[None] = Recall(api_url=Bhived(folder).url, deadline=60)
    return [[(each, 1) for each in ids_in(recall.block_for(query["query"]) or "")] for query in queries]


def quality(results: Sequence[Results], queries: Sequence[Record], *, find_cut_off: bool) -> list[str]:
    answers = list(zip(queries, results, strict=True))
    unwanted = sorted(found[0][1] if found else 0 for query, found in answers if not query["relevant"])
    cut_off = unwanted[math.ceil(0.9 * len(unwanted)) - 1] if find_cut_off else 0

    def hit_rate(*kinds: str) -> float:
        return mean(
            any(lesson in query["relevant"] and score > cut_off for lesson, score in found[:5])
            for query, found in answers
            if query["kind"] in kinds
        )

    shares = [*map(hit_rate, KINDS), mean(score <= cut_off for score in unwanted)]
    return [f"{hit_rate(*KINDS):.3f}", *(f"{share:.2f}" for share in shares)]


def print_quality(title: str, folder: Path, queries: Sequence[Record], runs: dict[str, Run]) -> None:
    table(title, "hit@5", *KINDS, "`none` empty")
    for name, run in runs.items():
        row(name, *quality(run.results, queries, find_cut_off=name != OURS))
    row("bhived, in recall's block", *quality(in_new_process(recalled, folder, queries), queries, find_cut_off=False))


def print_speed(runs: dict[str, Run], size: int) -> None:
    table(f"Query at {size:,} lessons", "p50", "p95", "Peak memory", "Our p50 over this")
    for name, (_, times, megabytes) in runs.items():
        p50, p95 = median(times), quantiles(times, n=20)[-1]
        ratio = median(runs[OURS].milliseconds) / p50
        row(name, f"{p50:,.1f} ms", f"{p95:,.1f} ms", f"{megabytes:,.0f} MB", f"{ratio:.2f}")


def print_first_answers(folders: dict[int, Path]) -> None:
    command = [sys.executable, "-m", "bhived.cli", "query", QUESTION, "--db"]
    run = partial(subprocess.run, check=True, capture_output=True)
    calls = [partial(run, [*command, Bhived(folder).url]) for folder in folders.values()]
    times = asyncio.run(side_by_side(calls, rounds=5, batch=1))
    table("Lessons", "First answer of a new process", "Over the smallest hive's")
    for size, milliseconds in zip(folders, times, strict=True):
        row(f"{size:,}", f"{milliseconds / 1000:.2f} s", f"{milliseconds / times[0]:.2f}x")


def print_young_hives(lessons: list[Record], queries: Sequence[Record]) -> None:
    """Each query gets an index of its own, made of random lessons and one that answers it."""
    passages, numbers = passages_of(lessons), {lesson["id"]: number for number, lesson in enumerate(lessons)}
    modes: list[tuple[bool, Trigger]] = [(True, None), (True, "message"), (False, None), (False, "message")]
    table("Young hive: hit@5 / `none` empty", "Asked", "Recall", "Asked, keywords only", "Recall, keywords only")
    prepared = [
        [Query(query["query"], search_model() if model else None, trigger=trigger) for model, trigger in modes]
        for query in queries
    ]
    for size in 1, 10, 100:
        dice = random.Random(0)
        hits: list[list[bool]] = []
        empty: list[list[bool]] = []
        for query, searches in zip(queries, prepared, strict=True):
            right = [numbers[each] for each in query["relevant"]]
            others = dice.sample([number for number in numbers.values() if number not in right], size)
            index = index_of(passages, [*right[:1], *others][:size])
            found = [{match.number for match in index.search(search, 5)[0][:5]} for search in searches]
            (hits if right else empty).append([bool(each & set(right)) if right else not each for each in found])
        shares = ([mean(column) for column in zip(*each, strict=True)] for each in (hits, empty))
        row(str(size), *map("{:.2f} / {:.2f}".format, *shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--retrieval", type=Path, required=True, help="folder of lessons.jsonl and queries.jsonl")
    parser.add_argument("--large", action="store_true", help=f"also time a hive of {LARGE:,} lessons")
    options = parser.parse_args()
    lessons, queries = (read_lines(options.retrieval / f"{name}.jsonl") for name in ("lessons", "queries"))
    ids = {lesson["id"] for lesson in lessons}
    held_out = [query for query in read_lines(HELD_OUT) if ids.issuperset(query["relevant"])]

    with tempfile.TemporaryDirectory() as scratch:
        sizes = [len(lessons), *(size for size in [MEDIUM, LARGE * options.large] if size > len(lessons))]
        folders = {size: Path(scratch, str(size)) for size in sizes}
        real = folders[len(lessons)]

        def runs(folder: Path, asked: Sequence[Record], *names: str) -> dict[str, Run]:
            return {name: in_new_process(measure, SYSTEMS[name], folder, asked) for name in names}

        for size, folder in folders.items():
            in_new_process(fill, Bhived, folder, lessons, size)
        for peer in Mem0, Chroma:
            in_new_process(fill, peer, real, lessons, len(lessons))

        tuned_on = runs(real, queries, *SYSTEMS)
        print_quality("Queries that it was tuned on", real, queries, tuned_on)
        if any(query["relevant"] for query in held_out):  # They are labelled for one set of lessons.
            print_quality("Held-out queries", real, held_out, runs(real, held_out, OURS, "mem0", UNPADDED))
        in_new_process(print_young_hives, lessons, queries)
        print_speed(tuned_on, len(lessons))
        print_first_answers(folders)
        if LARGE in folders:
            in_new_process(fill, Chroma, folders[LARGE], lessons, LARGE)
            print_speed(runs(folders[LARGE], queries, OURS, UNPADDED), LARGE)


if __name__ == "__main__":
    main()
