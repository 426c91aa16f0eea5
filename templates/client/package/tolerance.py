"""Reads answers that differ from the spec: the hosted service has none of its own, and proxies answer too.

A field's JSON type is written as a Python type, `None` for null, `[item]` for a list, or a tuple of alternatives.
"""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any, TypeGuard, TypeVar, cast

import httpx

from bhived_results.readers import as_float, as_int

from .client import AuthenticatedClient, Client
from .errors import UnexpectedStatus
from .types import UNSET

T = TypeVar("T")


def tolerated(source: Mapping[str, Any], required: Mapping[str, Any], optional: Mapping[str, Any]) -> dict[str, Any]:
    """A copy in which every field has its type. An unusable one is empty if required, and left out otherwise."""
    if not isinstance(source, Mapping):
        raise TypeError("expected a JSON object")
    fields = dict(source)
    for name, json_type in {**required, **optional}.items():
        value = read(fields.pop(name, UNSET), json_type)
        if value is not UNSET:
            fields[name] = value
        elif name in required:
            fields[name] = _empty(json_type)
    return fields


def has_fields(value: object, required: Mapping[str, Any]) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and all(
        read(value.get(name, UNSET), json_type) is not UNSET for name, json_type in required.items()
    )


def read(value: Any, json_type: Any) -> Any:
    """The value as that type, or UNSET. A list keeps those of its items that can be read."""
    if type(value) is json_type or json_type is object or (value is None and json_type is None):
        return value
    if isinstance(json_type, tuple):
        return next((each for choice in json_type if (each := read(value, choice)) is not UNSET), UNSET)
    if isinstance(json_type, list) and isinstance(value, list):
        return [each for item in value if (each := read(item, json_type[0])) is not UNSET]
    number = as_int(value) if json_type is int else as_float(value) if json_type is float else None
    return UNSET if number is None else number


def _empty(json_type: Any) -> Any:
    if isinstance(json_type, list):
        return []
    return json_type() if json_type in (str, int, float, bool, dict) else None


def status_of(response: httpx.Response) -> HTTPStatus:
    """A plain number for a status that Python does not know."""
    try:
        return HTTPStatus(response.status_code)
    except ValueError:
        return cast(HTTPStatus, response.status_code)


def parsed_or_none(parse: Callable[..., T], client: AuthenticatedClient | Client, response: httpx.Response) -> T | None:
    """A body that cannot be read is treated like a status that the spec does not list."""
    try:
        return parse(client=client, response=response)
    except (TypeError, ValueError, RecursionError):
        if client.raise_on_unexpected_status:
            raise UnexpectedStatus(response.status_code, response.content) from None
        return None
