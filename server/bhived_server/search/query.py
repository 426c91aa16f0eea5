"""Prepares a query once, for every index that it will search."""

from bhived_server.search.embedder import Embedder
from bhived_server.search.words import terms


class Query:
    def __init__(self, text: str, context: str | None, embedder: Embedder | None) -> None:
        self.terms = set(terms(text))
        self.vector = embedder.embed(f"{text}\n{context or ''}") if embedder else None
