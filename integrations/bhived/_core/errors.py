"""Everything that this package raises.

BhivedError
├── InvalidArgumentError (also a ValueError)
├── ConfigurationError (also a ValueError)
├── APIError
│   ├── AuthenticationError
│   ├── NotAllowedError
│   ├── RateLimitError
│   └── DuplicateLessonError
├── APIConnectionError
│   └── APITimeoutError
├── WriteRefusedError
└── WriteOutcomeUnknownError
    └── ChangeTimedOutError, ChangeUnansweredError, ChangeFaultError (each also the error that caused it)

A write was not saved if it raises an error that is not a WriteOutcomeUnknownError.
"""

import copyreg
import json
from functools import cached_property
from typing import Any, Literal

from bhived_results.readers import as_float, as_str
from bhived_results.text import one_line, shorten

HOW_TO_GET_A_KEY = "Set BHIVED_API_KEY, or run `npx bhived setup` for a key to the hosted service."
_ASK_FOR_A_KEY = "Ask the hive's administrator for a new one."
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
    """The service answered with an error, or with something unreadable. The arguments are its attributes too."""

    def __init__(
        self, message: str, *, status_code: int | None = None, body: str = "", retry_after: str | None = None
    ) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.body = body
        self.retry_after = retry_after

    @staticmethod
    def from_response(
        status_code: int, body: str, reason: str = "", retry_after: str | None = None, self_hosted: bool = False
    ) -> "APIError":
        """The error of the right class for a response."""
        kind, cause, detail = APIError, _in_words(body) or reason or "no details", _detail(body)
        if status_code == 403 and detail.get("error") == "not_allowed":
            kind = NotAllowedError
        elif status_code in (401, 403):
            advice = _ASK_FOR_A_KEY if self_hosted else HOW_TO_GET_A_KEY
            kind, cause = AuthenticationError, f"{cause}. The key was not accepted. {advice}"
        elif status_code == 429:
            kind = RateLimitError
        elif status_code == 409 and detail.get("error") == "duplicate_memory":
            existing = shorten(one_line(as_str(detail.get("duplicate_of")) or "unknown"), 200)
            withdrawn = ", which was withdrawn and stays so" if _is_withdrawn(detail) else ""
            kind, cause = DuplicateLessonError, f"not saved, a duplicate of {existing}{withdrawn}"
        message = f"bhived API error ({status_code}): {cause}"
        return kind(message, status_code=status_code, body=body, retry_after=retry_after)

    @cached_property
    def detail(self) -> dict[str, Any]:
        """The fields of the spec's `ErrorDetail`, as far as the body has them."""
        return _detail(self.body)

    @property
    def code(self) -> str | None:
        """The name that the service gave to the error, such as `not_allowed`."""
        return as_str(self.detail.get("error")) or None


class AuthenticationError(APIError):
    """There is no key (`status_code` is None), or the service rejected it."""


class NotAllowedError(APIError):
    """The key works, but its role may not do this. Nothing was changed."""


class RateLimitError(APIError):
    """The key has made too many calls."""


class DuplicateLessonError(APIError):
    """The lesson exists already, so nothing was saved."""

    @property
    def duplicate_of(self) -> str | None:
        """The id of that lesson."""
        return as_str(self.detail.get("duplicate_of"))

    @property
    def similarity(self) -> float | None:
        """How alike the two are, from 0 to 1."""
        return as_float(self.detail.get("jaccard_similarity"))

    @property
    def is_withdrawn(self) -> bool:
        """Whether that lesson was archived or replaced. Writing it again does not bring it back."""
        return _is_withdrawn(self.detail)


class APIConnectionError(BhivedError):
    """The service could not be reached, or its answer broke off."""

    may_have_arrived = True


class APITimeoutError(APIConnectionError):
    """The service did not answer in time."""


class WriteRefusedError(BhivedError):
    """The lesson was not sent, for this `reason`. `may_retry` is true if the cause may pass, as an outage does."""

    def __init__(
        self, message: str, reason: Literal["credential", "not_approved", "not_private"], *, may_retry: bool = False
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.may_retry = may_retry


class WriteOutcomeUnknownError(BhivedError):
    """The change may have been made. Writing the identical lesson again from this process cannot double it."""

    def __init__(self, message: str, reason: UnknownReason) -> None:
        super().__init__(message)
        self.reason = reason


class ChangeTimedOutError(WriteOutcomeUnknownError, APITimeoutError):
    """A change other than a new lesson was not answered in time."""


class ChangeUnansweredError(WriteOutcomeUnknownError, APIConnectionError):
    """The answer to a change other than a new lesson was lost."""


class ChangeFaultError(WriteOutcomeUnknownError, APIError):
    """The server failed while it made a change other than a new lesson."""


def unknown_change(cause: Exception, reason: UnknownReason) -> WriteOutcomeUnknownError:
    """For a change other than a new lesson. It can also be caught as the kind of error that caused it."""
    kinds = (ChangeTimedOutError, ChangeUnansweredError, ChangeFaultError)
    kind = next((each for each in kinds if isinstance(cause, each.__bases__[1])), WriteOutcomeUnknownError)
    error = kind(f"outcome unknown: the change may or may not have been made ({cause})", reason)
    vars(error).update(vars(cause) if isinstance(cause, APIError) else {})
    return error


# Names that other servers give to the fields of `ErrorDetail`.
_OTHER_NAMES = {
    "duplicateOf": "duplicate_of",
    "existing_id": "duplicate_of",
    "memory_id": "duplicate_of",
    "similarity": "jaccard_similarity",
    "score": "jaccard_similarity",
}


def _document(body: str) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _is_withdrawn(detail: dict[str, Any]) -> bool:
    return detail.get("duplicate_status") in ("archived", "superseded")


def _detail(body: str) -> dict[str, Any]:
    """The code and its fields, which servers put in `detail` or beside it."""
    fields = _document(body)
    match fields.get("detail"):
        case str(code):
            fields["error"] = code
        case dict(inner):
            fields |= inner
    return {_OTHER_NAMES[name]: fields[name] for name in _OTHER_NAMES if name in fields} | fields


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
