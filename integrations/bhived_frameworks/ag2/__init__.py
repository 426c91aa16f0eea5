"""AG2, whose tools return typed results and whose options may be a conversation's variables."""

from .recall import RecallHook
from .results import BhivedFailedApproach, BhivedLesson, BhivedQueryResponse, BhivedWarning, BhivedWriteResult
from .toolkit import BaseToolkit

__all__ = [
    "BaseToolkit",
    "BhivedFailedApproach",
    "BhivedLesson",
    "BhivedQueryResponse",
    "BhivedWarning",
    "BhivedWriteResult",
    "RecallHook",
]
