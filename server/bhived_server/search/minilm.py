"""Turns text into vectors with all-MiniLM-L6-v2, quantised to int8, on ONNX Runtime."""

import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from bhived_server.search.model_files import REPOSITORY, TOKENIZER, WEIGHTS
from bhived_server.search.passages import Passage, passages
from bhived_server.search.vectors import DIMENSIONS, Vector, pack
from bhived_server.turns import out_of_turn

PASSAGE_TOKENS = 126  # With its two markers, the 128 that the model was trained on. More finds no more.
CONTEXT_TOKENS = 30
CONTEXT_WEIGHT = 0.25

# The model knows English. To it, any two texts in another script look alike, so it is not shown those.
_UNREADABLE = re.compile("[^\t\n -\u024f\u2010-\u2027]+")


class MiniLM:
    name = f"{REPOSITORY}:2"

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # On by default, and read at import.
        import onnxruntime  # type: ignore[import-untyped]

        options = onnxruntime.SessionOptions()
        # Parallel work comes from the callers' threads. A pool of its own would not survive a fork.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, providers=["CPUExecutionProvider"])
        settings = json.loads((folder / TOKENIZER).read_bytes()) | {"padding": None, "truncation": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        # Version 1 compiles first. transformers and litellm hold many users at an older one.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._start, self._end = self._tokenizer.encode("").ids
        # An agent sends the same context with every query.
        self._context_direction = lru_cache(64)(self._direction_of_context)
        # A learned lesson is embedded for the index at once, and again when its vector is stored.
        self._vector_of = lru_cache(64)(self._embed_passage)

    def embed_lesson(self, title: str, text: str) -> bytes:
        # One at a time: quantisation is per batch, so a batch would make a vector depend on its neighbours.
        return b"".join(map(self._vector_of, passages(title, text)))

    def embed_query(self, text: str, context: str, most_tokens: int) -> Vector | None:
        if len(_UNREADABLE.sub("", text)) < len(text) / 2 or not (tokens := self._tokens(text)):
            return None
        with out_of_turn():
            states = self._read(_both_ends(tokens, most_tokens))
        return _unit(_direction(states) + CONTEXT_WEIGHT * self._context_direction(context))

    def _embed_passage(self, passage: Passage) -> bytes:
        title = self._tokens(passage.title)[: PASSAGE_TOKENS // 2]
        states = self._read((title + self._tokens(passage.text))[:PASSAGE_TOKENS])
        # The title says what a passage is about, so it counts as much as the whole.
        return pack(_unit(_direction(states[: len(title) + 2]) + _direction(states)))

    def _direction_of_context(self, context: str) -> Vector:
        tokens = self._tokens(context)[:CONTEXT_TOKENS]
        return _direction(self._read(tokens)) if tokens else np.zeros(DIMENSIONS, np.float32)

    def _tokens(self, text: str) -> list[int]:
        readable = _UNREADABLE.sub(" ", text)
        return list(self._tokenizer.encode(readable, add_special_tokens=False).ids)

    def _read(self, tokens: list[int]) -> Vector:
        """The model's state at each token."""
        ids = np.array([[self._start, *tokens, self._end]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vector = self._session.run(None, inputs)[0][0]
        return states


def _both_ends(tokens: list[int], limit: int) -> list[int]:
    return tokens if len(tokens) <= limit else tokens[: limit - limit // 3] + tokens[-(limit // 3) :]


def _direction(states: Vector) -> Vector:
    return _unit(states.mean(axis=0))


def _unit(vector: Vector) -> Vector:
    return vector / np.linalg.norm(vector)
