"""Everything that this package raises.

BhivedError
├── InvalidArgumentError (also a ValueError)
├── ConfigurationError (also a ValueError)
├── APIError
│   ├── AuthenticationError
│   ├── RateLimitError
│   └── DuplicateLessonError
├── APIConnectionError
│   └── APITimeoutError
├── WriteRefusedError
└── WriteOutcomeUnknownError

A write that raises anything but the last was not saved.
"""

import copyreg
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from bhived._core.text import one_line, shorten
from bhived_api.errors import UnreadableBodyError
from bhived_api.types import json_object

if TYPE_CHECKING:
    from bhived_api.models.error_detail import ErrorDetail

HOW_TO_GET_A_KEY = "Set BHIVED_API_KEY, or run `npx bhived setup` for a key to the hosted service."
UnknownReason = Literal["timeout", "network", "server_error", "in_progress"]


class BhivedError(Exception):
    """The root of our errors."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickling skips __init__, whose arguments differ from `args`, so that errors can cross processes.
        return copyreg.__newobj__, (type(self), *self.args), self.__dict__  # type: ignore[attr-defined]


class InvalidArgumentError(BhivedError, ValueError):
    """An argument is wrong. Nothing was sent."""


class ConfigurationError(BhivedError, ValueError):
    """A setting is wrong or unsafe. Nothing was sent."""

    @classmethod
    def missing_extra(cls, error: ModuleNotFoundError) -> "ConfigurationError":
        return cls(
            f"a hive of your own needs the server extra, and {error.name} is missing. "
            'In the checkout, run: pip install ".[server]"'
        )


class APIError(BhivedError):
    """The service answered with an error, or with something unreadable."""

    def __init__(
        self, message: str, *, status_code: int | None = None, body: str = "", retry_after: str | None = None
    ) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.body = body
        self.retry_after = retry_after

    @staticmethod
    def from_response(status_code: int, body: str, reason: str = "", retry_after: str | None = None) -> "APIError":
        """The error of the right class for a response."""
        message = f"bhived API error ({status_code}): {_in_words(body) or reason or 'no details'}"
        kind = APIError
        if status_code in (401, 403):
            kind, message = AuthenticationError, f"{message}. The key was not accepted. {HOW_TO_GET_A_KEY}"
        elif status_code == 429:
            kind = RateLimitError
        elif status_code == 409 and (detail := _detail(body)).error == "duplicate_memory":
            existing = shorten(one_line(detail.duplicate_of or "unknown"), 200)
            kind, message = (
                DuplicateLessonError,
                f"bhived API error (409): not saved, a duplicate of {existing}",
            )
        return kind(message, status_code=status_code, body=body, retry_after=retry_after)

    @cached_property
    def detail(self) -> "ErrorDetail":
        return _detail(self.body)

    @property
    def code(self) -> str | None:
        return self.detail.error or None


class AuthenticationError(APIError):
    """There is no key (`status_code` is None), or the service rejected it."""


class RateLimitError(APIError):
    """The key has made too many calls."""


class DuplicateLessonError(APIError):
    """A near-identical lesson exists, so nothing was saved."""

    @property
    def duplicate_of(self) -> str | None:
        return self.detail.duplicate_of

    @property
    def similarity(self) -> float | None:
        return self.detail.jaccard_similarity


class APIConnectionError(BhivedError):
    """The service could not be reached, or its answer broke off."""

    may_have_arrived = True


class APITimeoutError(APIConnectionError):
    """The service did not answer in time."""


class WriteRefusedError(BhivedError):
    """We did not send the lesson."""

    def __init__(self, message: str, reason: Literal["credential", "not_approved", "not_private"]) -> None:
        super().__init__(message)
        self.reason = reason


class WriteOutcomeUnknownError(BhivedError):
    """The lesson may have been saved. The identical call is safe to repeat from this process."""

    def __init__(self, message: str, reason: UnknownReason) -> None:
        super().__init__(message)
        self.reason = reason


_OTHER_NAMES = {
    "duplicateOf": "duplicate_of",
    "existing_id": "duplicate_of",
    "memory_id": "duplicate_of",
    "similarity": "jaccard_similarity",
    "score": "jaccard_similarity",
}


def _document(body: str) -> dict[str, Any]:
    try:
        return json_object(body.encode(errors="replace"))
    except UnreadableBodyError:
        return {}


def _detail(body: str) -> "ErrorDetail":
    """The code and its fields, which servers put in `detail` or beside it."""
    from bhived_api.models.error_detail import ErrorDetail

    fields = _document(body)
    match fields.get("detail"):
        case str(code):
            fields["error"] = code
        case dict(inner):
            fields |= inner
    return ErrorDetail.from_dict({_OTHER_NAMES[name]: fields[name] for name in _OTHER_NAMES if name in fields} | fields)


def _in_words(body: str) -> str:
    match _document(body).get("detail"):
        case str(sentence) | {"message": str(sentence)}:
            body = sentence
        case list(faults):
            body = "; ".join(map(_fault_in_words, faults))
    return shorten(one_line(body[:5000]), 300).rstrip(".")


def _fault_in_words(fault: object) -> str:
    match fault:
        case {"loc": [*_, field], "msg": message}:
            return f"{field}: {message}"
    return str(fault)
