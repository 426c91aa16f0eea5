"""Automatic recall, for every framework: from the user's message to a block of lessons, within a deadline."""

from ._recall import WRITE_TOOL_NAMES, Recall, Recalled

__all__ = ["WRITE_TOOL_NAMES", "Recall", "Recalled"]
