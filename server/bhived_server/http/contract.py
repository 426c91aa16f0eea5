"""Routes and validation, read from the OpenAPI document so that no path or limit is typed twice."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, unquote

from bhived_server.errors import RequestError, coded
from bhived_server.http.messages import Request
from bhived_server.schemas import Shape, parse_json, resolve, storable
from bhived_spec import LIMITS
from bhived_spec.openapi import OPENAPI


@dataclass
class Operation:
    definition: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.definition["operationId"])

    @property
    def needs_key(self) -> bool:
        return self.definition.get("security") != []

    @property
    def success_status(self) -> int:
        return min(map(int, self.definition["responses"]))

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
