"""What the client, the tools and the hive need to know of `spec/openapi.yaml`."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import reduce
from keyword import iskeyword
from operator import getitem
from typing import Any

from .references import ResolvedDocument
from .source import YamlFile

Schema = dict[str, Any]

_METHODS = ("get", "post", "put", "patch", "delete")
_IDEMPOTENCY_KEY = "Idempotency-Key"
_FIELD_KEYWORDS = ("type", "enum", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "default")
_NULL_IF_UNSET = "x-null-if-unset"
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict[str, Any]"}


@dataclass(frozen=True)
class Operation:
    summary: str
    inputs: Schema
    """The body's fields and the parameters, as one flat object."""
    route: dict[str, Any]
    """The keyword arguments of its `bhived_spec.Route`."""
    descriptions: dict[str, str]
    """Of those inputs that have one."""
    result: Schema | None
    """The schema of the JSON that a success has, if it has any."""


@dataclass(frozen=True)
class Api:
    document: ResolvedDocument
    default_url: str
    hive_key_prefix: str
    team_key_prefix: str
    public_key_prefix: str
    limits: dict[str, int]
    enums: dict[str, list[str]]
    operations: dict[str, Operation]

    def enum_name(self, field: Schema) -> str | None:
        """The name that `bhived_spec` has for this field's choices, if it has one."""
        return next((name for name, values in self.enums.items() if values == field.get("enum")), None)


def read_api(file: YamlFile) -> Api:
    document = ResolvedDocument(file)

    def at(*location: Any) -> Any:
        try:
            return reduce(getitem, location, document.data)
        except (LookupError, TypeError):
            raise file.mistake(location, "is missing") from None

    return Api(
        document=document,
        default_url=at("servers", 0, "url"),
        hive_key_prefix=at("components", "securitySchemes", "ApiKey", "x-hive-key-prefix"),
        team_key_prefix=at("components", "securitySchemes", "ApiKey", "x-team-key-prefix"),
        public_key_prefix=at("components", "securitySchemes", "ApiKey", "x-public-key-prefix"),
        limits={name: value for name, value in at("x-limits").items() if name != "x-origin"},
        enums={name: schema["enum"] for name, schema in at("components", "schemas").items() if "enum" in schema},
        operations={
            at("paths", path, method, "operationId"): _operation(method, path, item[method], item.get("parameters", []))
            for path, item in at("paths").items()
            for method in item
            if method in _METHODS
        },
    )


def python_type(field: Schema) -> str:
    if "enum" in field:
        return f"Literal{field['enum']}"
    if field.get("type") == "array":
        return f"list[{python_type(field['items'])}]"
    return _PYTHON_TYPES.get(field.get("type", ""), "Any")


def identifier(name: str, taken: Container[str]) -> str:
    """A name of the spec, as Python can spell it."""
    name = re.sub(r"\W|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return f"{name}_" if iskeyword(name) or name in taken else name


def without_null(schema: Schema) -> Schema:
    """The one thing that a schema allows besides null, however it says so."""
    parts = [part for keyword in ("anyOf", "oneOf", "allOf") for part in schema.get(keyword, [])]
    choices = [part for part in parts if part.get("type") != "null"]
    if len(choices) == 1:
        schema = choices[0] if schema.keys() <= {"anyOf", "oneOf", "allOf", "description"} else choices[0] | schema
    if isinstance(schema.get("type"), list):
        schema = schema | {"type": next(name for name in schema["type"] if name != "null")}
    if None in schema.get("enum", ()):
        schema = schema | {"enum": [value for value in schema["enum"] if value is not None]}
    return schema


def _operation(method: str, path: str, operation: Schema, shared_parameters: list[Schema]) -> Operation:
    parameters = {each["name"]: each for each in [*shared_parameters, *operation.get("parameters", [])]}
    takes_idempotency_key = parameters.pop(_IDEMPOTENCY_KEY, None) is not None
    body_fields, required_in_body, takes_whole_body = _body(operation.get("requestBody", {}))
    fields = {name: each | each["schema"] for name, each in parameters.items()} | body_fields
    required = [name for name, each in parameters.items() if each.get("required")] + required_in_body
    answers = {str(status): _json_schema(response) for status, response in operation["responses"].items()}
    successes = [schema for status, schema in answers.items() if status.startswith("2")]
    result = next((schema for schema in successes if schema is not None), None)
    errors = {int(status): schema for status, schema in answers.items() if status.isdigit() and status >= "300"}
    writes = method != "get" and not operation.get("x-read-only")

    def names(among: Schema, key: str, value: object) -> tuple[str, ...]:
        return tuple(name for name, each in among.items() if each.get(key) == value)

    route = {
        "method": method.upper(),
        "path": path,
        **{f"in_{place}": names(parameters, "in", place) for place in ("path", "query", "header")},
        "in_body": () if takes_whole_body else tuple(body_fields),
        "takes_whole_body": takes_whole_body,
        "writes": writes,
        "repeatable": not writes or method in ("put", "delete") or operation.get("x-idempotent", False),
        "takes_idempotency_key": takes_idempotency_key,
        "is_public": operation.get("security") == [],
        "extensions": names(fields, "x-origin", "extension"),
        "verbatim": names(fields, "x-verbatim", True),
        "also_answers_with": tuple(status for status, schema in errors.items() if result and schema == result),
        "answer": result is not None and (result["type"] if result.get("type") in ("object", "array") else "any"),
        "may_answer_nothing": result is not None and None in successes,
    }
    return Operation(
        summary=operation.get("summary", ""),
        inputs={"properties": {name: _field(schema) for name, schema in fields.items()}, "required": required},
        route={keyword: value for keyword, value in route.items() if value},
        descriptions={name: each["description"] for name, each in fields.items() if "description" in each},
        result=result,
    )


def _body(request_body: Schema) -> tuple[Schema, list[str], bool]:
    """Its fields, the required ones, and whether it has none of its own and so is the one field `body`."""
    if (schema := _json_schema(request_body)) is None:
        return {}, [], False
    parts = [schema, *schema.get("allOf", [])]
    fields = {name: field for part in parts for name, field in part.get("properties", {}).items()}
    if not fields:
        return {"body": schema}, ["body"] if request_body.get("required") else [], True
    required = [name for part in parts for name in part.get("required", [])]
    # A field that must be there but may be null is optional for callers, and null unless they set it.
    nullable = {name: fields[name] | {_NULL_IF_UNSET: True} for name in required if allows_null(fields.get(name, {}))}
    return fields | nullable, [name for name in required if name not in nullable], False


def allows_null(schema: Schema) -> bool:
    choices = [*schema.get("anyOf", []), *schema.get("oneOf", [])]
    return "null" in schema.get("type", ()) or any(map(allows_null, choices))


def _json_schema(body_or_response: Schema) -> Schema | None:
    schema: Schema | None = body_or_response.get("content", {}).get("application/json", {}).get("schema")
    is_mere_wrapper = schema and schema.keys() <= {"allOf", "description"} and len(schema.get("allOf", ())) == 1
    return schema["allOf"][0] if schema and is_mere_wrapper else schema


def _field(schema: Schema) -> Schema:
    """Only what the client checks, and one type without null: clients leave a field out, and Gemini takes no more."""
    schema = without_null(schema)
    field: Schema = {keyword: schema[keyword] for keyword in _FIELD_KEYWORDS if schema.get(keyword) is not None}
    if field.get("type") == "string" and "format" in schema:
        field["format"] = schema["format"]
    if field.get("type") == "array":
        field["items"] = _field(schema.get("items", {}))
    if "enum" in field:
        field.setdefault("type", _JSON_TYPES[type(field["enum"][0])])
    if schema.get(_NULL_IF_UNSET):
        field.setdefault("default", None)
    return field
