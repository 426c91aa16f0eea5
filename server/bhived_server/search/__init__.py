"""Finds the lessons that answer a query, by meaning and by keyword, or nothing when none applies."""

from bhived_server.search.embedder import Embedder, load_embedder
from bhived_server.search.index import Entry, Match, SearchIndex
from bhived_server.search.query import Query
from bhived_server.search.words import terms

__all__ = ["Embedder", "Entry", "Match", "Query", "SearchIndex", "load_embedder", "terms"]
