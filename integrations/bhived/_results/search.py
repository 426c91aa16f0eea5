"""Moved to `bhived_results.search`."""

from bhived_results.search import *  # noqa: F403
