"""Finds the passages of lessons that answer a query, by keyword and by meaning, or nothing when none applies.

A `query` meets a team's `index`, whose `segment`s put candidates forward. `evidence` measures each, `scoring` weighs
the measures, and `results` folds near copies. `team_index` keeps the index up to date with the database.
"""

from bhived_server.search.embedder import load_embedder

__all__ = ["load_embedder"]
