"""The embedding model as the hive sees it. Its heavy libraries are imported only when it is loaded."""

from __future__ import annotations

import logging
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from weakref import WeakValueDictionary

from bhived_server.search.model_files import model_folder

if TYPE_CHECKING:
    from bhived_server.search.vectors import Vector

logger = logging.getLogger(__name__)

_loaded: WeakValueDictionary[Path, Embedder] = WeakValueDictionary()
"""By folder. A process may have several hives open, and they share one model."""
_loading = threading.Lock()


class Embedder(Protocol):
    name: str
    """The model, a colon and a revision. Vectors of another revision serve until they have been made again."""

    def embed_lesson(self, title: str, text: str) -> bytes:
        """What to store: a vector for each passage, end to end. Threads that call this run in parallel."""

    def embed_query(self, text: str, context: str, most_tokens: int) -> Vector | None:
        """None when the model cannot read the text."""


def load_embedder() -> Embedder | None:
    """Loads the model, after downloading it if need be. None, with a warning, when it cannot be had."""
    try:
        folder = model_folder()
        from bhived_server.search.minilm import MiniLM

        with _loading:
            embedder = _loaded[folder] = _loaded.get(folder) or MiniLM(folder)
        return embedder
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        logger.warning("Searching by keyword only, because the model could not be loaded: %s", error)
        return None
