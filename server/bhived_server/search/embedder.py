"""Turns text into vectors with all-MiniLM-L6-v2, quantised to int8, on ONNX Runtime."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bhived_server.search.words import well_formed

if TYPE_CHECKING:
    from bhived_server.search.vectors import Vector

logger = logging.getLogger(__name__)

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


class Embedder:
    name = f"{REPOSITORY}:draft"

    def __init__(self, tokenizer: Path, model: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._truncation = Truncation(256)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def embed_lessons(self, lessons: Sequence[tuple[str, str]]) -> list[bytes]:
        return [self.embed(f"{title}\n{text}").tobytes() for title, text in lessons]

    def embed(self, text: str) -> Vector:
        import numpy as np

        encoding = self._tokenizer.encode(well_formed(text), padding=None, truncation=self._truncation)
        ids = np.array([encoding.ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)


def load_embedder() -> Embedder | None:
    try:
        if folder := os.environ.get("BHIVED_MODEL_DIR"):
            return Embedder(*(Path(folder, name) for name in FILES))
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        paths = (try_to_load_from_cache(REPOSITORY, f) or hf_hub_download(REPOSITORY, f) for f in FILES)
        return Embedder(*(Path(str(path)) for path in paths))
    except Exception as error:
        logger.warning("Searching by keyword only, because the model could not be loaded: %s", error)
        return None
