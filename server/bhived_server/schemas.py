"""Reads JSON that comes from outside, and checks it against the schemas of the spec."""

import json
import re
from typing import Any

import jsonschema_rs

from bhived_server.errors import RequestError
from bhived_spec import LIMITS
from bhived_spec.openapi import OPENAPI

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse_json(source: str | bytes) -> Any:
    """Parse JSON into values that any database can store. Raises ValueError."""
    try:
        return storable(json.loads(source, parse_constant=_refuse_constant))
    except RecursionError:
        raise ValueError(f"it nests deeper than {LIMITS['request_depth']} levels") from None


def storable(value: Any, depth: int = 0) -> Any:
    """NUL and halves of surrogate pairs become U+FFFD."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if not isinstance(value, list | dict):
        return value
    if depth >= LIMITS["request_depth"]:
        raise RecursionError
    if isinstance(value, list):
        return [storable(item, depth + 1) for item in value]
    return {storable(name): storable(item, depth + 1) for name, item in value.items()}


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")


class Shape:
    """A JSON Schema, usually that of an object."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self.properties = _properties(schema)
        # A schema that contains itself keeps that one $ref, which points into the components.
        components = {"components": OPENAPI["components"]} if "$ref" in str(schema) else {}
        self._validator = jsonschema_rs.Draft202012Validator(
            schema | components, validate_formats=True, mask="the value"
        )

    def faults(self, value: Any, place: str) -> list[dict[str, Any]]:
        faults = []
        for error in self._validator.iter_errors(value):
            keyword = error.schema_path[-1]
            location = [place, *error.instance_path]
            if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Required):
                location.append(error.kind.property)
            is_blank = keyword == "pattern" and not str(error.instance).strip()
            message = "the value is blank" if is_blank else error.message
            faults.append({"loc": location, "msg": message, "type": keyword})
        return faults

    def accept(self, value: Any, place: str) -> dict[str, Any]:
        """The value's fields, if it has no faults."""
        if faults := self.faults(value, place):
            raise RequestError(422, faults)
        return self.fields(value if isinstance(value, dict) else {})

    def fields(self, value: dict[str, Any]) -> dict[str, Any]:
        """The known fields, with defaults filled in and nulls left out. JSON Schema takes `2.0` for an integer."""
        fields = {name: value.get(name, schema.get("default")) for name, schema in self.properties.items()}
        return {
            name: int(field) if isinstance(field, float) and self.properties[name].get("type") == "integer" else field
            for name, field in fields.items()
            if field is not None
        }


def _properties(schema: dict[str, Any]) -> dict[str, Any]:
    inherited = {name: field for part in schema.get("allOf", ()) for name, field in _properties(part).items()}
    return inherited | dict(schema.get("properties", {}))
