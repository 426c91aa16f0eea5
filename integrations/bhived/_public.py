"""The names that `bhived` exports."""

import inspect
import re
from typing import Any, get_args

from bhived._client.clients import AsyncBhivedClient, BhivedClient, default_methods, get_default_client
from bhived._client.operations import Approver
from bhived._client.options import BhivedClients
from bhived._core.errors import (
    APIConnectionError,
    APIError,
    APITimeoutError,
    AuthenticationError,
    BhivedError,
    ChangeFaultError,
    ChangeTimedOutError,
    ChangeUnansweredError,
    ConfigurationError,
    DuplicateLessonError,
    InvalidArgumentError,
    NotAllowedError,
    RateLimitError,
    WriteOutcomeUnknownError,
    WriteRefusedError,
)
from bhived._core.settings import BhivedConfig, stored_config_path, user_key
from bhived_methods import results
from bhived_methods.results import *  # noqa: F403
from bhived_results.base import Result
from bhived_results.hits import DisputedPair, FailedApproach, Lesson, LessonWarning
from bhived_results.lessons import LessonPage, LessonVersion, OutgoingLesson, StoredLesson, Vote, WriteResult
from bhived_results.search import LAST_QUERY, LastQuery, QueryResult
from bhived_spec import DEFAULT_API_URL, VERSION, LessonType, Scope

_PRIVATE_MODULE = re.compile(r"bhived(\.\w+)*\._|bhived_(methods|results)\.")

__version__ = VERSION
SCOPES: tuple[Scope, ...] = get_args(Scope)
"""The values of `Scope`."""

query = default_methods.query
"""`BhivedClient.query`, on the default client."""
write_instruction = default_methods.write_instruction
"""`BhivedClient.write_instruction`, on the default client."""
write_mistake = default_methods.write_mistake
"""`BhivedClient.write_mistake`, on the default client."""
write_update = default_methods.write_update
"""`BhivedClient.write_update`, on the default client."""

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
    "ChangeFaultError",
    "ChangeTimedOutError",
    "ChangeUnansweredError",
    "ConfigurationError",
    "DisputedPair",
    "DuplicateLessonError",
    "FailedApproach",
    "InvalidArgumentError",
    "LastQuery",
    "Lesson",
    "LessonPage",
    "LessonType",
    "LessonVersion",
    "LessonWarning",
    "NotAllowedError",
    "OutgoingLesson",
    "QueryResult",
    "RateLimitError",
    "Result",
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
__all__ += results.__all__


def publish(module: str, names: dict[str, Any]) -> None:
    """Makes a `repr`, `help()`, a traceback and a pickle name this module, and not the one that has the code."""
    exported = [names[name] for name in names["__all__"]]
    classes = [base for each in exported if inspect.isclass(each) for base in each.__mro__]
    methods = [getattr(member, "__func__", member) for each in classes for member in vars(each).values()]
    for each in [*classes, *filter(inspect.isfunction, [*exported, *methods])]:
        if _PRIVATE_MODULE.match(each.__module__ or ""):
            each.__module__ = module


publish("bhived", globals())
