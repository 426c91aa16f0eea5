"""Moved to `bhived_results.rendering.recognition`."""

from bhived_results.rendering.recognition import *  # noqa: F403
