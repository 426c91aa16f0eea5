"""Routes and validation, read from the OpenAPI document so that no path or limit is typed twice."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, unquote

import jsonschema_rs

from bhived_server.errors import RequestError, coded
from bhived_server.http.messages import Request
from bhived_spec import LIMITS
from bhived_spec.openapi import OPENAPI

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def resolve(node: Any) -> Any:
    """A part of the document, with each $ref replaced by what it points to."""
    if isinstance(node, list):
        return [resolve(item) for item in node]
    if not isinstance(node, dict):
        return node
    resolved = {name: resolve(value) for name, value in node.items() if name != "$ref"}
    if "$ref" in node:
        *_, kind, name = node["$ref"].split("/")
        return resolve(OPENAPI["components"][kind][name]) | resolved
    return resolved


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
    """The JSON Schema of an object."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self._properties: dict[str, Any] = schema["properties"]
        self._validator = jsonschema_rs.Draft202012Validator(schema, mask="the value")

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
        """The known fields, with defaults filled in and nulls left out."""
        if faults := self.faults(value, place):
            raise RequestError(422, faults)
        fields = {name: value.get(name, schema.get("default")) for name, schema in self._properties.items()}
        return {name: field for name, field in fields.items() if field is not None}


@dataclass
class Operation:
    definition: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.definition["operationId"])

    @property
    def needs_key(self) -> bool:
        return self.definition.get("security") != []

    def arguments(self, request: Request) -> dict[str, Any]:
        """The checked fields of the body or, without one, of the query string."""
        if self._body is None:
            given = parse_qs(request.query, keep_blank_values=True)
            return self._query.accept({name: _scalar(values) for name, values in given.items()}, "query")
        if len(request.body) > LIMITS["request_bytes"]:
            raise too_large()
        try:
            body = parse_json(request.body)
        except ValueError as error:
            raise RequestError(400, f"The body cannot be read as JSON: {error}.") from None
        return self._body.accept(body, "body")

    def idempotency_key(self, request: Request) -> str | None:
        key = request.headers.get("idempotency-key")
        if key is not None and (faults := self._headers.faults({"Idempotency-Key": key}, "header")):
            raise coded(422, "invalid_idempotency_key", f"Idempotency-Key: {faults[0]['msg']}")
        return key

    @cached_property
    def _body(self) -> Shape | None:
        body = self.definition.get("requestBody")
        return Shape(resolve(body["content"]["application/json"]["schema"])) if body else None

    @cached_property
    def _query(self) -> Shape:
        return self._parameters("query")

    @cached_property
    def _headers(self) -> Shape:
        return self._parameters("header")

    def _parameters(self, place: str) -> Shape:
        parameters = resolve(self.definition.get("parameters", []))
        return Shape({"properties": {each["name"]: each["schema"] for each in parameters if each["in"] == place}})


def _scalar(values: list[str]) -> object:
    if len(values) > 1:
        return values
    return int(values[0]) if re.fullmatch(r"-?[0-9]{1,18}", values[0]) else values[0]


def too_large() -> RequestError:
    return RequestError(413, f"The body is larger than {LIMITS['request_bytes']:,} bytes.")


_ROUTES = [
    (
        re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path)),
        {method.upper(): Operation(definition) for method, definition in methods.items()},
    )
    for path, methods in OPENAPI["paths"].items()
]


def route(request: Request) -> tuple[Operation, dict[str, str]]:
    """The operation that a request asks for, and its path parameters."""
    for pattern, operations in _ROUTES:
        if match := pattern.fullmatch(request.path):
            if request.method not in operations:
                raise RequestError(405, "This method is not allowed here.", {"Allow": ", ".join(operations)})
            parameters = {name: storable(unquote(value)) for name, value in match.groupdict().items()}
            return operations[request.method], parameters
    raise RequestError(404, "There is no such route.")
