"""What the tools and the run-time checks need to know of `spec/openapi.yaml`."""

from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from .source import Location, YamlFile

Schema = dict[str, Any]
_FIELD_KEYWORDS = ("type", "items", "enum", "minimum", "maximum", "minLength", "maxLength", "default")


@dataclass(frozen=True)
class Api:
    document: dict[str, Any]
    default_url: str
    hive_key_prefix: str
    limits: dict[str, int]
    enums: dict[str, list[str]]
    inputs: dict[str, Schema]


def read_api(file: YamlFile) -> Api:
    def at(*location: str | int) -> Any:
        try:
            return _inline(reduce(getitem, location, file.data), location, file)
        except (LookupError, TypeError):
            raise file.mistake(location, "is missing") from None

    operations = [operation for methods in at("paths").values() for operation in methods.values()]
    return Api(
        document=file.data,
        default_url=at("servers", 0, "url"),
        hive_key_prefix=at("components", "securitySchemes", "ApiKey", "x-hive-key-prefix"),
        limits={name: value for name, value in at("x-limits").items() if name != "x-origin"},
        enums={name: schema["enum"] for name, schema in at("components", "schemas").items() if "enum" in schema},
        inputs={operation["operationId"]: _inputs(operation) for operation in operations},
    )


def _inline(node: Any, location: Location, file: YamlFile) -> Any:
    """The node with every `$ref` replaced by what it points to."""
    if isinstance(node, list):
        return [_inline(item, (*location, index), file) for index, item in enumerate(node)]
    if not isinstance(node, dict):
        return node
    inlined = {key: _inline(value, (*location, key), file) for key, value in node.items()}
    if "$ref" not in inlined:
        return inlined
    path = inlined.pop("$ref").split("/")[1:]
    try:
        target = reduce(getitem, path, file.data)
    except KeyError:
        raise file.mistake((*location, "$ref"), f"{node['$ref']} does not exist") from None
    return _inline(target, path, file) | inlined


def _inputs(operation: dict[str, Any]) -> Schema:
    """The body's fields and the URL's parameters, as one flat object."""
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    parameters = [parameter for parameter in operation.get("parameters", []) if parameter["in"] != "header"]
    fields = body.get("properties", {}) | {each["name"]: each | each["schema"] for each in parameters}
    return {
        "properties": {name: _field(schema) for name, schema in fields.items()},
        "required": body.get("required", []) + [p["name"] for p in parameters if p.get("required")],
        "extensions": [name for name, field in fields.items() if field.get("x-origin") == "extension"],
    }


def _field(schema: Schema) -> Schema:
    field = {keyword: schema[keyword] for keyword in _FIELD_KEYWORDS if keyword in schema}
    # Clients leave a field out instead of sending null, and Gemini takes only one type.
    if isinstance(field.get("type"), list):
        field["type"] = next(name for name in field["type"] if name != "null")
    return field
