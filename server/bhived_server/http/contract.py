"""Routes and validation, read from the OpenAPI document so that no path or limit is typed twice."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, unquote

from bhived_server.errors import RequestError, coded
from bhived_server.http.messages import Request
from bhived_server.schemas import Shape, parse_json, storable
from bhived_spec import LIMITS
from bhived_spec.openapi import OPENAPI


@dataclass
class Operation:
    method: str
    path: str
    """As the spec writes it, with each parameter's name in braces."""
    definition: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.definition["operationId"])

    @property
    def needs_key(self) -> bool:
        return self.definition.get("security") != []

    @cached_property
    def success_status(self) -> int:
        return min(int(status) for status in self.definition["responses"] if status.isdigit())

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(re.sub(r"\\\{.*?\\\}", "([^/]+)", re.escape(self.path)))

    def arguments(self, request: Request) -> dict[str, Any]:
        """The checked fields of the body, the query string and the path. A body that is no object is named `body`."""
        return self._from_body(request.body) | self._from_query(request.query) | self._from_path(request.path)

    def idempotency_key(self, request: Request) -> str | None:
        key = request.headers.get("idempotency-key") if self._parameters["header"].properties else None
        if key is not None and (faults := self._parameters["header"].faults({"Idempotency-Key": key}, "header")):
            raise coded(422, "invalid_idempotency_key", f"Idempotency-Key: {faults[0]['msg']}")
        return key

    def _from_body(self, content: bytes) -> dict[str, Any]:
        if len(content) > LIMITS["request_bytes"]:
            raise too_large()
        if self._body is None:
            return {}
        if not content and not self.definition["requestBody"].get("required"):
            return self._body.fields({})
        refuse_too_many_values(content)
        try:
            body = parse_json(content)
        except ValueError as error:
            raise RequestError(400, f"The body cannot be read as JSON: {error}.") from None
        fields = self._body.accept(body, "body")
        return fields if self._body.properties else {"body": body}

    def _from_query(self, query: str) -> dict[str, Any]:
        shape = self._parameters["query"]
        return shape.accept(_typed(parse_qs(query, keep_blank_values=True), shape), "query")

    def _from_path(self, path: str) -> dict[str, Any]:
        shape, (names, values) = self._parameters["path"], map(self._path_parts, (self.path, path))
        given = _typed({name.strip("{}"): [unquote(value)] for name, value in zip(names, values, strict=True)}, shape)
        if shape.faults(given, "path"):
            raise RequestError(404, "There is nothing with this id.")
        return given

    def _path_parts(self, path: str) -> tuple[str, ...]:
        match = self.pattern.fullmatch(path)
        return match.groups() if match else ()

    @cached_property
    def _body(self) -> Shape | None:
        body = self.definition.get("requestBody")
        return Shape(body["content"]["application/json"]["schema"]) if body else None

    @cached_property
    def _parameters(self) -> dict[str, Shape]:
        """By place, the parameters as the properties of one object."""
        shapes = {}
        for place in ("path", "query", "header"):
            here = [each for each in self.definition["parameters"] if each["in"] == place]
            required = [each["name"] for each in here if each.get("required")]
            shapes[place] = Shape({"properties": {each["name"]: each["schema"] for each in here}, "required": required})
        return shapes


def _typed(given: dict[str, list[str]], shape: Shape) -> dict[str, Any]:
    """A URL holds only text, so the schema decides whether `404` is a number. What does not fit stays text."""

    def convert(texts: list[str], schema: dict[str, Any]) -> Any:
        types = _types(schema)
        if "array" in types or len(texts) > 1:
            return [convert([text], schema.get("items", {})) for text in texts]
        if types & {"integer", "number", "boolean", "object"} and "string" not in types:
            with suppress(ValueError):
                if (value := parse_json(texts[0])) is not None:
                    return value
        return storable(texts[0])

    return {name: convert(given[name], schema) for name, schema in shape.properties.items() if name in given}


def _types(schema: dict[str, Any]) -> set[str]:
    named = schema.get("type", [])
    choices = (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ()))
    return set([named] if isinstance(named, str) else named).union(*map(_types, choices))


def too_large(most_bytes: int = LIMITS["request_bytes"]) -> RequestError:
    return RequestError(413, f"The body is larger than {most_bytes:,} bytes.")


def refuse_too_many_values(content: bytes) -> None:
    """Counts without parsing, since the parser holds up every other thread while it builds a million values."""
    most = LIMITS["request_values"]
    if len(content) <= most:
        return
    unescaped = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    # A value has at most four quotes, its name's included, so splitting further could not change the verdict.
    outside_strings = b"".join(unescaped.split(b'"', 4 * most + 2)[::2])
    if sum(map(outside_strings.count, b",[{")) > most:
        raise RequestError(400, f"The body holds more than {most:,} JSON values.")


def read_operations(paths: dict[str, Any]) -> list[Operation]:
    """In the order in which they are tried: `/keys/mine` comes before `/keys/{key_id}`."""
    operations = [
        Operation(method.upper(), path, each | {"parameters": item.get("parameters", []) + each.get("parameters", [])})
        for path, item in paths.items()
        for method, each in item.items()
        if isinstance(each, dict) and "operationId" in each
    ]
    return sorted(operations, key=lambda operation: operation.path.count("{"))


OPERATIONS = read_operations(OPENAPI["paths"])


def route(method: str, path: str) -> Operation:
    """The operation that a request asks for. `path` is still percent-encoded."""
    allowed = []
    for operation in OPERATIONS:
        if operation.pattern.fullmatch(path):
            if operation.method == method:
                return operation
            allowed.append(operation.method)
    if allowed:
        raise RequestError(405, "This method is not allowed here.", {"Allow": ", ".join(allowed)})
    raise RequestError(404, "There is no such route.")
