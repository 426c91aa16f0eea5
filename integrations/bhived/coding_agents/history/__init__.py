"""Reads the transcripts that coding agents keep, as the events that their hooks would have given."""

from .finding import conversations
from .transcript import Transcript, last_remark

__all__ = ["Transcript", "conversations", "last_remark"]
