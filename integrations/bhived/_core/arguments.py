"""Checks a call's fields against the spec's limits, before anything is sent."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any

from bhived._core.errors import InvalidArgumentError
from bhived._core.text import sendable
from bhived_results.base import Result
from bhived_spec import INPUTS

Schema = Mapping[str, Any]

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "text"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
    "boolean": ((bool,), "true or false"),
    "array": ((list,), "a list"),
    "object": ((dict,), "a mapping"),
}


def checked_fields(fields: Mapping[str, Any], inputs: Schema) -> dict[str, Any]:
    """The fields with defaults filled in, and without the optional ones that are None or blank."""
    checked = {}
    for name, schema in inputs["properties"].items():
        value = fields.get(name)
        if value is not None:
            value = _as_json(value)
        if isinstance(value, str) and not value.strip() and "enum" not in schema:
            if "minLength" in schema and name not in inputs["required"]:
                raise InvalidArgumentError(f"{name} must not be empty")
            value = None
        if value is not None:
            check(name, value, schema)
            checked[name] = value
        elif name in inputs["required"]:
            raise InvalidArgumentError(f"{name} is required and must not be empty")
        elif "default" in schema:
            checked[name] = schema["default"]
    return checked


def _as_json(value: Any) -> Any:
    """Dates become text, and results and the models of `bhived_api` become mappings, at any depth."""
    if isinstance(value, str):
        return sendable(value)
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, dict):
        return {_as_json(name): _as_json(item) for name, item in value.items()}
    if isinstance(value, date):
        return value.isoformat()
    is_model = isinstance(value, Result) or type(value).__module__.startswith("bhived_api.models.")
    return _as_json(value.to_dict()) if is_model else value


def map_texts(change: Callable[[str], Any], value: Any) -> Any:
    """The JSON value with every string in it changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list | tuple):
        return [map_texts(change, item) for item in value]
    if isinstance(value, dict):
        return {map_texts(change, name): map_texts(change, item) for name, item in value.items()}
    return value


def check_search_options(**options: Any) -> None:
    """For options such as `top_k` and `scope`, which are set long before there is a query."""
    checked_fields(options, {"properties": INPUTS["query"]["properties"], "required": ()})


def check(name: str, value: Any, schema: Schema) -> None:
    """Messages never repeat the value, which could be a secret."""
    if "type" not in schema:
        return
    types, in_words = _TYPES[schema["type"]]
    has_right_type = isinstance(value, types) and isinstance(value, bool) == (bool in types)
    if not has_right_type:
        raise InvalidArgumentError(f"{name} must be {in_words}, not {type(value).__name__}")
    if "enum" in schema and value not in schema["enum"]:
        raise InvalidArgumentError(f"{name} must be one of {', '.join(map(str, schema['enum']))}")
    if "format" in schema:
        _check_format(name, value, schema["format"])
    if "maxLength" in schema and len(value) > schema["maxLength"]:
        raise InvalidArgumentError(f"{name} must be at most {schema['maxLength']} characters, not {len(value)}")
    if "minimum" in schema and value < schema["minimum"]:
        raise InvalidArgumentError(f"{name} must be at least {schema['minimum']}")
    if "maximum" in schema and value > schema["maximum"]:
        raise InvalidArgumentError(f"{name} must be at most {schema['maximum']}")
    if "minItems" in schema and len(value) < schema["minItems"]:
        raise InvalidArgumentError(f"{name} must have at least {schema['minItems']} items")
    if "maxItems" in schema and len(value) > schema["maxItems"]:
        raise InvalidArgumentError(f"{name} must have at most {schema['maxItems']} items")
    for item in value if "items" in schema else ():
        check(f"each item of {name}", item, schema["items"])


def _check_format(name: str, text: str, format_name: str) -> None:
    try:
        if format_name == "date":
            date.fromisoformat(text)
        elif format_name == "date-time" and datetime.fromisoformat(text).tzinfo is None:
            raise ValueError
    except ValueError:
        example = "2027-01-31" if format_name == "date" else "2027-01-31T09:00:00Z, with its time zone"
        raise InvalidArgumentError(f"{name} must be a {format_name} such as {example}") from None
