"""Moved to `bhived_results.rendering.block`."""

from bhived_results.rendering.block import *  # noqa: F403
