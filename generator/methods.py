"""The clients' methods, worked out from `spec/client.yaml` and the operations of `spec/openapi.yaml`."""

import keyword
import re
from dataclasses import dataclass

from pydantic import Field

from .api import Api, Operation, Schema, python_type
from .references import Referenced
from .source import YamlFile
from .tools_file import Entry, Name, Text, Value

# What the clients have besides their generated methods, and the types that those methods' annotations name.
_TAKEN_NAMES = (
    *("aclose", "around", "base_url", "close", "config", "key_expires_at", "last_query_id", "operations", "with_key"),
    *("bool", "date", "datetime", "dict", "float", "int", "list", "str"),
)
_MOMENTS = {"date-time": "datetime | str", "date": "date | str"}


class FlowEntry(Entry):
    name: Name
    """A method of `bhived._client.operations.Operations`, which is given the fields."""
    returns: Text


class MethodEntry(Entry):
    operation: str
    flow: FlowEntry | None = None
    """For a method that does more than call its operation."""
    summary: Text | None = None
    """The docstring, if it differs from the operation's summary."""
    fixed: dict[str, Value] = Field(default_factory=dict)
    """Fields that the method always sends."""
    hide: list[str] = Field(default_factory=list)
    """Fields that the method has no argument for."""
    declare: dict[str, Text] = Field(default_factory=dict)
    """An argument's type and default in Python, where the spec cannot say it."""
    shortcut: bool = False
    """Whether `bhived` also has it as a function, on the default client."""


class ClientFile(Entry):
    argument_names: dict[str, Name]
    result_classes: dict[str, Text]
    methods: dict[Name, MethodEntry]


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    parameters: list[str]
    arguments: list[str]
    """The names of the parameters."""
    flow: str
    """The call that makes its flow, on an `Operations`."""
    returns: str
    is_shortcut: bool


def read_methods(source: YamlFile, api: Api) -> list[Method]:
    file = source.parsed_as(ClientFile)
    for name, entry in file.methods.items():
        if entry.operation not in api.operations:
            raise source.mistake(("methods", name, "operation"), f"openapi.yaml has no operation {entry.operation!r}")
    listed = {entry.operation for entry in file.methods.values()}
    others = {_identifier(name): MethodEntry(operation=name) for name in api.operations if name not in listed}
    for name, entry in others.items():
        if name in file.methods or name in _TAKEN_NAMES:
            cause = f"the clients cannot have a method {name!r}; give the operation {entry.operation!r} another here"
            raise source.mistake(("methods",), cause)
    return [_method(name, entry, file, api) for name, entry in (file.methods | others).items()]


def _method(name: str, entry: MethodEntry, file: ClientFile, api: Api) -> Method:
    operation = api.operations[entry.operation]
    schemas, required = operation.inputs["properties"], operation.inputs["required"]
    shown = [field for field in schemas if field not in entry.fixed and field not in entry.hide]
    names = {field: file.argument_names.get(field) or _identifier(field) for field in shown}
    positional = [f"{names[field]}: {_annotation(schemas[field], api)}" for field in shown if field in required]
    keywords = [
        f"{names[field]}: {entry.declare.get(field) or _optional(schemas[field], api)}"
        for field in shown
        if field not in required
    ]
    values = names | {field: repr(value) for field, value in entry.fixed.items()}
    fields = "{" + ", ".join(f"{field!r}: {value}" for field, value in values.items()) + "}"
    if entry.flow:
        flow, returns = f"{entry.flow.name}({fields if schemas else ''})", entry.flow.returns
    else:
        returns, read = _result(operation, file)
        flow = f"call({entry.operation!r}, {fields}, {read})"
    return Method(
        name=name,
        summary=entry.summary or operation.summary,
        parameters=[*positional, "*", *keywords] if keywords else positional,
        arguments=list(names.values()),
        flow=flow,
        returns=returns,
        is_shortcut=entry.shortcut,
    )


def _result(operation: Operation, file: ClientFile) -> tuple[str, str]:
    """The return annotation, and the function that makes such a value from JSON."""
    if (schema := operation.result) is None:
        return "None", "lambda _: None"
    is_list = schema.get("type") == "array"
    item = schema["items"] if is_list else schema
    if not (isinstance(item, Referenced) and item.get("type") == "object"):
        return "Any", "lambda answer: answer"
    if own_class := file.result_classes.get(item.name):
        name, read = own_class, f"{own_class}.from_api"
    else:
        name = "models." + "".join(
            word[:1].upper() + word[1:] for word in re.split(r"[\W_]", item.get("title", item.name))
        )
        read = f"{name}.from_dict"
    if is_list:
        name, read = f"list[{name}]", f"lambda items: [{read}(item) for item in items]"
    if operation.route.get("may_answer_nothing"):
        name, read = f"{name} | None", f"lambda answer: None if answer is None else ({read})(answer)"
    return name if own_class else repr(name), read  # In quotes, a model is not loaded until it is used.


def _annotation(field: Schema, api: Api) -> str:
    unnamed = _MOMENTS.get(field.get("format", "")) or python_type(field)
    return next((name for name, values in api.enums.items() if values == field.get("enum")), unnamed)


def _optional(field: Schema, api: Api) -> str:
    if isinstance(field.get("default"), Value):
        return f"{_annotation(field, api)} = {field['default']!r}"
    return f"{_annotation(field, api)} | None = None"


def _identifier(name: str) -> str:
    name = re.sub(r"\W|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return f"{name}_" if keyword.iskeyword(name) or name in ("self", "models") else name
