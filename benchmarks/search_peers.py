"""The systems that `benchmarks.search` compares, behind one interface. Each imports its own libraries."""

import os
import uuid
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from benchmarks.search_sets import cached_vectors
from bhived_server.search.model_files import REPOSITORY, REVISION, TOKENIZER
from bhived_server.search.words import FILLER

os.environ |= {
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
}

Lesson = dict[str, str]
Vectors = NDArray[np.float32]
Results = list[tuple[str, float]]
"""Ids with their scores, best first."""

TOP_K = 10
TOKENS = 256


class System(Protocol):
    def __init__(self, folder: Path) -> None: ...

    def add(self, lessons: Sequence[Lesson], vectors: Any) -> None: ...

    def search(self, text: str) -> Results: ...


class Bhived:
    """The public client on an embedded hive, with default settings."""

    def __init__(self, folder: Path) -> None:
        from bhived import BhivedClient

        self.url = f"sqlite:///{folder}/hive.db"
        self.client = BhivedClient(api_url=self.url)

    def add(self, lessons: Sequence[Lesson], vectors: Sequence[bytes]) -> None:
        """`vectors` are from `search_sets.our_vectors`."""
        from bhived_server.hive import Hive
        from bhived_server.transfer import import_lessons

        ready = {(each["title"].strip(), each["text"].strip()): v for each, v in zip(lessons, vectors, strict=True)}
        with Hive(self.url) as hive:
            embedder: Any = hive.model.load()
            embed = embedder.embed_lesson
            embedder.embed_lesson = lambda title, text: ready.get((title.strip(), text.strip())) or embed(title, text)
            import_lessons(hive, lessons)

    def search(self, text: str) -> Results:
        answer = self.client.query(text)
        results = [(lesson.id, lesson.score) for lesson in answer.lessons]
        results += [(warning.id, warning.confidence) for warning in answer.warnings]
        return sorted(results, key=lambda result: -result[1])


class Chroma:
    """As it comes: its default embedder pads every text to 256 tokens."""

    padded = True

    def __init__(self, folder: Path) -> None:
        chromadb = import_module("chromadb")
        client = chromadb.PersistentClient(folder / "chroma", chromadb.Settings(anonymized_telemetry=False))
        self.collection = client.get_or_create_collection(
            "lessons", embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )
        self.model = PeerModel(padded=self.padded)

    def add(self, lessons: Sequence[Lesson], vectors: Vectors) -> None:
        for batch in _batches(len(lessons)):
            ids = [lesson["id"] for lesson in lessons[batch]]
            self.collection.add(ids, vectors[batch], documents=list(map(_document, lessons[batch])))

    def search(self, text: str) -> Results:
        found = self.collection.query([self.model.embed(text)], n_results=TOP_K)
        results = zip(found["ids"][0], found["distances"][0], strict=True)
        return [(lesson_id, 1 - distance) for lesson_id, distance in results]


class UnpaddedChroma(Chroma):
    """What Chroma does for a user who brings a faster embedder."""

    padded = False


class Mem0:
    """On its default store, a local Qdrant, with BM25 and without spaCy."""

    def __init__(self, folder: Path) -> None:
        os.environ["MEM0_DIR"] = str(folder / "mem0")
        never_called = {"config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
        store = {"config": {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}}
        self.memory = import_module("mem0").Memory.from_config(
            {"llm": never_called, "embedder": never_called, "vector_store": store, "history_db_path": ":memory:"}
        )
        model = PeerModel(padded=False)
        self.memory.embedding_model = SimpleNamespace(embed=lambda text, _: model.embed(text).tolist())
        # Its BM25 "model" is a list of stop words. Given ours, it has nothing to download.
        self.memory.vector_store._bm25_encoder = import_module("fastembed").SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(folder), stopwords=set(FILLER)
        )

    def add(self, lessons: Sequence[Lesson], vectors: Vectors) -> None:
        """Stores what `add(infer=False)` would search, in batches."""
        for batch in _batches(len(lessons)):
            payloads = [{"data": _document(each), "user_id": "team", "lesson": each["id"]} for each in lessons[batch]]
            ids = [str(uuid.uuid4()) for _ in payloads]
            self.memory.vector_store.insert(vectors=vectors[batch].tolist(), payloads=payloads, ids=ids)

    def search(self, text: str) -> Results:
        found = self.memory.search(text, filters={"user_id": "team"}, top_k=TOP_K)["results"]
        return [(memory["metadata"]["lesson"], memory["score"]) for memory in found]


class PeerModel:
    """all-MiniLM-L6-v2 at full precision on all cores, the way Chroma runs it."""

    def __init__(self, *, padded: bool, threads: int = 0) -> None:
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer, Truncation

        tokenizer, weights = (
            hf_hub_download(REPOSITORY, name, revision=REVISION) for name in (TOKENIZER, "onnx/model.onnx")
        )
        self.tokenizer = Tokenizer.from_file(tokenizer).compile()
        self.truncation = Truncation(TOKENS)
        onnxruntime = import_module("onnxruntime")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self.padded = padded

    def embed(self, text: str) -> Vectors:
        tokens = self.tokenizer.encode(text, padding=None, truncation=self.truncation).ids
        ids = np.array([tokens + [0] * (TOKENS - len(tokens) if self.padded else 0)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": np.zeros_like(ids)}
        return unit(self.session.run(None, inputs)[0][0, : len(tokens)].mean(axis=0))


def peer_vectors(lessons: Sequence[Lesson]) -> Vectors:
    model = cache(lambda: PeerModel(padded=False, threads=1))
    made = cached_vectors("MiniLM at full precision", lessons, lambda each: model().embed(_document(each)).tobytes())
    return np.array([np.frombuffer(vector, np.float32) for vector in made])


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def _document(lesson: Lesson) -> str:
    return f"{lesson['title']}\n{lesson['text']}"


def _batches(count: int) -> Iterator[slice]:
    return (slice(start, start + 5000) for start in range(0, count, 5000))
