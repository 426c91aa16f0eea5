"""Moved to `bhived_results.lessons`."""

from bhived_results.lessons import *  # noqa: F403
