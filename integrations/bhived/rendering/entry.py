"""Moved to `bhived_results.rendering.entry`."""

from bhived_results.rendering.entry import *  # noqa: F403
