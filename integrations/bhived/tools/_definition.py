"""A tool as the generator describes it, and the clean-up of what models send to it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from bhived._core.arguments import Schema, checked_fields
from bhived._core.errors import InvalidArgumentError
from bhived_results.rendering.fence import inline
from bhived_spec import ROUTES

Arguments = Mapping[str, Any] | str | None
"""A mapping, or the JSON text of one."""

_WAYS_TO_SAY_UNSET = ("", "none", "null")


@dataclass(frozen=True, kw_only=True)
class ToolDefinition:
    """A tool as a model sees it, and the operation that it calls. The generator writes these."""

    name: str
    key: str
    """Its name in `spec/tools.yaml`, which is the same in every framework."""
    description: str
    own_hive_description: str | None = None
    offered: Literal["always", "with_own_hive", "on_request"] = "always"
    schema: dict[str, Any]
    operation: str
    reply: str | None = None
    """What the model reads after a success, in place of the answer."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Fields that are always sent, and that the model does not see."""
    field_names: Mapping[str, str] = field(default_factory=dict)
    """The wire name of each argument that has another. Either name is accepted."""

    @property
    def writes(self) -> bool:
        """Whether it changes anything."""
        return ROUTES[self.operation].writes

    @property
    def saves_lessons(self) -> bool:
        return self.operation == "write_memory"

    @property
    def repeatable(self) -> bool:
        """Whether a second call with the same arguments changes nothing more."""
        return ROUTES[self.operation].repeatable

    def description_for(self, own_hive: bool) -> str:
        """The write tools have another description for a hive whose lessons are private."""
        return (own_hive and self.own_hive_description) or self.description

    def from_bare_text(self, text: str) -> dict[str, Any]:
        """A string given in place of arguments is the first of them."""
        return dict(zip(self.schema["properties"], [text], strict=False))

    def clean(self, arguments: Arguments) -> dict[str, Any]:
        """What the model meant, with defaults filled in. Raises if an argument cannot be used."""
        given = _as_mapping(arguments)
        properties, required = self.schema["properties"], self.schema.get("required", ())
        if self.schema.get("additionalProperties") is False:
            for name in given.keys() - properties.keys() - set(self.field_names.values()):
                raise InvalidArgumentError(f"there is no argument named {inline(name, 64)}")
        meant = {}
        for name, schema in properties.items():
            value = given.get(name)
            if value is None and name in self.field_names:
                value = given.get(self.field_names[name])
            if isinstance(value, str) and name.endswith("_id"):
                value = value.strip("` \n")  # As our reports print it.
            value = _in_its_type(value, schema)
            meant[name] = None if name not in required and _is_unset(value, schema) else value
        return checked_fields(meant, {"properties": properties, "required": required})

    def wire_fields(self, arguments: Arguments) -> dict[str, Any]:
        """The cleaned arguments and the fixed fields, by the API's names."""
        fields = {self.field_names.get(name, name): value for name, value in self.clean(arguments).items()}
        return fields | dict(self.fixed)


def narrowed_scope(configured: str | None, requested: str | None) -> str | None:
    """A caller may narrow the configured scope. It can neither widen it nor swap it for the other tier."""
    return (requested or configured) if configured in (None, "team_plus_global") else configured


def _as_mapping(arguments: Arguments) -> Mapping[str, Any]:
    parsed: object = arguments or {}
    if isinstance(parsed, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(parsed)
    if not isinstance(parsed, Mapping):
        raise InvalidArgumentError("the arguments must be a JSON object")
    return parsed


def _in_its_type(value: Any, schema: Schema) -> Any:
    """Reads "5" and 5.0 as 5, "true" as True, "Team_Only" as "team_only", and one item as a list of one."""
    if schema["type"] == "array":
        return _as_list(value, schema)
    if isinstance(value, str) and schema["type"] != "string":
        with suppress(ValueError, RecursionError):
            value = json.loads(value.lower())
    if isinstance(value, str) and "enum" in schema:
        return next((choice for choice in schema["enum"] if str(choice).lower() == value.strip().lower()), value)
    if isinstance(value, float) and schema["type"] == "integer" and value.is_integer():
        return int(value)
    return value


def _as_list(value: Any, schema: Schema) -> list[Any] | None:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if value is None or _is_unset(value, schema):
        return None
    return [_in_its_type(item, schema["items"]) for item in (value if isinstance(value, list | tuple) else [value])]


def _is_unset(value: object, schema: Schema) -> bool:
    """Models fill in optional arguments with such words, or with a 0 that the argument does not allow."""
    if isinstance(value, str):
        return value.strip().lower() in _WAYS_TO_SAY_UNSET and value not in schema.get("items", schema).get("enum", ())
    return value == 0 and value is not False and (schema["type"] == "string" or schema.get("minimum", 0) > 0)
