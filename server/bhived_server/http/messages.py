"""Requests and responses as the core sees them, free of any web framework."""

import json
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Self

from bhived_server.errors import RequestError


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    """Still percent-encoded, because an id may hold a slash."""
    query: str
    headers: dict[str, str] = field(repr=False)
    """By lower-case name."""
    body: bytes
    client_port: int = 0

    @property
    def json(self) -> Any:
        """The parsed body, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


@dataclass(frozen=True)
class Reply:
    """What a handler answers."""

    value: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    status: int | None = None
    """In place of the operation's first status in the spec."""


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    headers: dict[str, str]

    @classmethod
    def of(cls, status: int, value: object, headers: dict[str, str] | None = None) -> Self:
        body = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
        return cls(status, body, {"Content-Type": "application/json", **(headers or {})})

    @classmethod
    def refusing(cls, error: RequestError) -> Self:
        if error.status == HTTPStatus.TOO_MANY_REQUESTS:  # The one refusal that the spec has in plain text.
            return cls(error.status, str(error.detail).encode(), {"Content-Type": "text/plain", **error.headers})
        return cls.of(error.status, {"detail": error.detail}, error.headers)
