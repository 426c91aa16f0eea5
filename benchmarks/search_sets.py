"""The labelled sets that search is fitted and measured on, and their lessons as an index holds them."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bhived_server.search.embedder import Embedder, load_embedder
from bhived_server.search.index import SearchIndex
from bhived_server.search.segment import Entry, Passages, Segment

Record = dict[str, Any]

TUNING = Path(__file__).with_name("search_queries") / "tuning.jsonl"
HELD_OUT = TUNING.with_name("held_out.jsonl")
_CACHE = Path(__file__).parents[1] / ".envs" / "vectors"


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


@cache
def search_model() -> Embedder:
    embedder = load_embedder()
    assert embedder, "the benchmarks need the search model"
    return embedder


def cached_vectors(model: str, lessons: Sequence[Record], embed: Callable[[Record], bytes]) -> list[bytes]:
    """Embedding takes longer than all else, so it is done once for each model and set of lessons."""
    path = _CACHE / f"{hashlib.sha256(json.dumps([model, lessons]).encode()).hexdigest()[:16]}.npz"
    if not path.exists():
        print(f"Embedding {len(lessons):,} lessons with {model}", file=sys.stderr)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            made = list(threads.map(embed, lessons))
        _CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, joined=np.frombuffer(b"".join(made), np.uint8), ends=np.cumsum(list(map(len, made))))
    with np.load(path) as saved:
        return [each.tobytes() for each in np.split(saved["joined"], saved["ends"][:-1])]


def our_vectors(lessons: Sequence[Record]) -> list[bytes]:
    embedder = search_model()
    return cached_vectors(embedder.name, lessons, lambda each: embedder.embed_lesson(each["title"], each["text"]))


def passages_of(lessons: Sequence[Record]) -> Passages:
    """Each lesson's number is its place in the list."""
    entries = [
        Entry(number, lesson["title"], lesson["text"], lesson["type"] == "mistake", vector)
        for number, (lesson, vector) in enumerate(zip(lessons, our_vectors(lessons), strict=True))
    ]
    return Passages.of(entries, with_vectors=True)


def index_of(passages: Passages, numbers: Sequence[int] | None = None) -> SearchIndex:
    chosen = passages if numbers is None else passages.only(np.isin(passages.rows["number"], numbers))
    return SearchIndex.of(Segment.of(chosen))
