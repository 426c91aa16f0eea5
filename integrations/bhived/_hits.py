"""Moved to `bhived_results.hits`."""

from bhived_results.hits import *  # noqa: F403
