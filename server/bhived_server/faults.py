"""Ways for a `LocalHive` to misbehave. Pass them to its `script` or `always`."""

from dataclasses import dataclass
from typing import Literal

from bhived_server.errors import RequestError, coded
from bhived_server.http.messages import Response


@dataclass(frozen=True)
class Fault:
    reply: Response | Literal["drop", "hang", "drip"]
    commit: bool = False
    """Whether the hive does the work first."""


def respond(status: int, body: bytes | str = b"", headers: dict[str, str] | None = None, commit: bool = False) -> Fault:
    """Any response at all."""
    return Fault(Response(status, body.encode() if isinstance(body, str) else body, headers or {}), commit)


def warming() -> Fault:
    """503 `models_warming`."""
    return Fault(Response.refusing(coded(503, "models_warming", "The search model is loading.")))


def in_progress(retry_after: float = 1) -> Fault:
    """409 `write_in_progress`."""
    detail = {"error": "write_in_progress", "retry_after_seconds": retry_after}
    return Fault(Response.refusing(RequestError(409, detail, {"Retry-After": f"{retry_after:g}"})))


def rate_limited(retry_after: float = 1) -> Fault:
    """429, in plain text."""
    headers = {"Content-Type": "text/plain", "Retry-After": f"{retry_after:g}"}
    return respond(429, "Too many requests.", headers)


def lost_reply() -> Fault:
    """The work is committed, and then the connection drops."""
    return Fault("drop", commit=True)


def hang(commit: bool = False) -> Fault:
    """No answer. The connection drops when the hive recovers or stops, or after three minutes."""
    return Fault("hang", commit)


def drip() -> Fault:
    """200, and then a byte of body now and then, until the hive recovers or stops."""
    return Fault("drip")
