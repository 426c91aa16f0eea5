"""Prepares a query once, for every index that it will search."""

import re
from itertools import pairwise

from bhived_server.search.embedder import Embedder
from bhived_server.search.noise import gist
from bhived_server.search.words import FILLER, terms

# KeyError, E0277, ECONNREFUSED
_ERROR_NAME = re.compile(r"\b(?:[A-Z][A-Za-z]+(?:Error|Exception|Warning)|[A-Z]+\d{3,}|E(?!RROR)[A-Z]{4,})\b", re.ASCII)


class Query:
    def __init__(self, text: str, context: str | None, embedder: Embedder | None) -> None:
        text = gist(text)
        words = terms(text)
        self.keywords = [word for word in dict.fromkeys(words) if word not in FILLER]
        self.pairs = list(dict.fromkeys(pairwise(words)))
        self.error_names = set(terms(" ".join(_ERROR_NAME.findall(text))))
        self.filler_count = sum(word in FILLER for word in words)
        self.vector = embedder.embed_query(text, context or "") if embedder and self.keywords else None
