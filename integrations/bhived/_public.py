"""The names that `bhived` exports."""

from typing import get_args

from bhived._client.clients import AsyncBhivedClient, BhivedClient, get_default_client
from bhived._client.operations import LAST_QUERY, Approver
from bhived._client.options import BhivedClients
from bhived._core.errors import (
    APIConnectionError,
    APIError,
    APITimeoutError,
    AuthenticationError,
    BhivedError,
    ConfigurationError,
    DuplicateLessonError,
    InvalidArgumentError,
    NotAllowedError,
    RateLimitError,
    WriteOutcomeUnknownError,
    WriteRefusedError,
)
from bhived._core.settings import BhivedConfig, stored_config_path, user_key
from bhived._hits import DisputedPair, FailedApproach, Lesson, LessonWarning
from bhived._results.lessons import LessonPage, LessonVersion, OutgoingLesson, StoredLesson, Vote, WriteResult
from bhived._results.search import QueryResult
from bhived_methods.shortcuts import query, write_instruction, write_mistake, write_update
from bhived_spec import DEFAULT_API_URL, VERSION, LessonType, Scope

__version__ = VERSION
SCOPES: tuple[Scope, ...] = get_args(Scope)

__all__ = [
    "DEFAULT_API_URL",
    "LAST_QUERY",
    "SCOPES",
    "APIConnectionError",
    "APIError",
    "APITimeoutError",
    "Approver",
    "AsyncBhivedClient",
    "AuthenticationError",
    "BhivedClient",
    "BhivedClients",
    "BhivedConfig",
    "BhivedError",
    "ConfigurationError",
    "DisputedPair",
    "DuplicateLessonError",
    "FailedApproach",
    "InvalidArgumentError",
    "Lesson",
    "LessonPage",
    "LessonType",
    "LessonVersion",
    "LessonWarning",
    "NotAllowedError",
    "OutgoingLesson",
    "QueryResult",
    "RateLimitError",
    "Scope",
    "StoredLesson",
    "Vote",
    "WriteOutcomeUnknownError",
    "WriteRefusedError",
    "WriteResult",
    "__version__",
    "get_default_client",
    "query",
    "stored_config_path",
    "user_key",
    "write_instruction",
    "write_mistake",
    "write_update",
]
