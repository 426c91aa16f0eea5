"""Module-level shortcuts, on one client for the whole process."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from bhived._client.clients import BhivedClient
from bhived._core import process

P = ParamSpec("P")
T = TypeVar("T")

_client: BhivedClient | None = None


def get_default_client() -> BhivedClient:
    global _client
    with process.lock:
        _client = _client or BhivedClient()
        return _client


def _shortcut(method: Callable[Concatenate[BhivedClient, P], T]) -> Callable[P, T]:
    @wraps(method.__get__(BhivedClient), updated=())  # Bound, so that the signature shows no `self`.
    def function(*args: P.args, **kwargs: P.kwargs) -> T:
        return method(get_default_client(), *args, **kwargs)

    return function


query = _shortcut(BhivedClient.query)
write_instruction = _shortcut(BhivedClient.write_instruction)
write_mistake = _shortcut(BhivedClient.write_mistake)
write_update = _shortcut(BhivedClient.write_update)
