"""The classes that the clients' methods return, worked out from the schemas of the answers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .api import Api, Schema, allows_null, identifier, python_type, without_null
from .references import Referenced

_MOMENTS = {"date-time": "datetime", "date": "date"}
# What every result has, and the names that its class's body uses.
_TAKEN_NAMES = (
    *("raw", "from_api", "to_dict", "field", "raw_field"),
    *("bool", "date", "datetime", "dict", "float", "int", "str", "tuple"),
)


@dataclass
class ResultClass:
    summary: str
    fields: list[tuple[str, str]] = field(default_factory=list)
    """The declaration and the description of each."""


class Results:
    def __init__(self, api: Api, written_by_hand: Mapping[str, str]) -> None:
        self._api, self._written_by_hand = api, written_by_hand
        self.classes: dict[str, ResultClass] = {}
        """By name, each after the classes of its fields."""

    def annotation(self, schema: Schema, name: str) -> str:
        """The type of a value, for which a class is added if need be. `name` is for an object that has none."""
        schema = without_null(schema)
        if "$ref" in schema:  # A schema inside itself, whose class does not exist yet.
            return repr(class_name(schema["$ref"].rpartition("/")[2]))
        if schema.get("type") == "array":
            return f"tuple[{self.annotation(schema.get('items', {}), name)}, ...]"
        if "properties" not in schema:
            return _MOMENTS.get(schema.get("format", "")) or self._api.enum_name(schema) or python_type(schema)
        name = schema.name if isinstance(schema, Referenced) else name
        return self._written_by_hand.get(name) or self._add(class_name(name), schema)

    def _add(self, name: str, schema: Schema) -> str:
        fields = [
            (self._declaration(name, key, each, key in schema.get("required", ())), each.get("description", ""))
            for key, each in schema["properties"].items()
        ]
        self.classes.setdefault(name, ResultClass(schema.get("description", "Part of an answer."), fields))
        return name

    def _declaration(self, owner: str, key: str, schema: Schema, is_required: bool) -> str:
        name, kind = identifier(key, _TAKEN_NAMES), self.annotation(schema, f"{owner}_{key}")
        options = [f"metadata={{'key': {key!r}}}"] if name != key else []
        if name == "secret":
            options.append("repr=False")
        if is_required and not allows_null(schema):
            return f"{name}: {kind} = field({', '.join(options)})" if options else f"{name}: {kind}"
        kind = repr(f"{kind[1:-1]} | None") if kind.startswith("'") else f"{kind} | None"
        return f"{name}: {kind} = field(default=None, {', '.join(options)})" if options else f"{name}: {kind} = None"


def class_name(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]", name))
