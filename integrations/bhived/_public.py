"""The names that `bhived` exports."""

from typing import get_args

from bhived_spec import DEFAULT_API_URL, VERSION, LessonType, Scope

from ._client import AsyncBhivedClient, BhivedClient
from ._clients import BhivedClients
from ._config import BhivedConfig, stored_config_path, user_key
from ._default import get_default_client, query, write_instruction, write_mistake, write_update
from ._errors import (
    APIConnectionError,
    APIError,
    APITimeoutError,
    AuthenticationError,
    BhivedError,
    ConfigurationError,
    DuplicateLessonError,
    InvalidArgumentError,
    RateLimitError,
    WriteOutcomeUnknownError,
    WriteRefusedError,
)
from ._operations import LAST_QUERY, Approver
from ._records import LessonPage, OutgoingLesson, StoredLesson, WriteResult
from ._results import DisputedPair, FailedApproach, Lesson, LessonWarning, QueryResult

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
    "LessonWarning",
    "OutgoingLesson",
    "QueryResult",
    "RateLimitError",
    "Scope",
    "StoredLesson",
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
