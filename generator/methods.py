"""The clients' methods, worked out from `spec/client.yaml` and the operations of `spec/openapi.yaml`."""

from dataclasses import dataclass

from pydantic import Field

from .api import Api, Operation, Schema, identifier, python_type
from .filters import documented
from .results import ResultClass, Results
from .source import YamlFile
from .tools_file import Entry, Name, Text, Value

# What the clients have besides their generated methods, and the types that those methods' annotations name.
_TAKEN_NAMES = (
    *("aclose", "around", "base_url", "close", "config", "key_expires_at", "last_query_id", "operations", "with_key"),
    *("bool", "date", "datetime", "dict", "float", "int", "list", "str", "tuple"),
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


class ClientFile(Entry):
    argument_names: dict[str, Name]
    result_classes: dict[str, Text]
    """The classes of `bhived_results`, by the schema that each reads. Any other schema gets a generated class."""
    methods: dict[Name, MethodEntry]


@dataclass(frozen=True)
class Method:
    name: str
    documentation: str
    parameters: list[str]
    flow: str
    """The call that makes its flow, on an `Operations`."""
    own_flow: str | None
    """The signature of that call, if the method has a flow of its own."""
    returns: str


def read_methods(source: YamlFile, api: Api) -> tuple[list[Method], dict[str, ResultClass]]:
    """Also gives the classes that have to be generated for their results."""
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
    results = Results(api, file.result_classes)
    methods = [_method(name, entry, file, api, results) for name, entry in (file.methods | others).items()]
    for name in results.classes.keys() & file.result_classes.values():
        raise source.mistake(("result_classes",), f"openapi.yaml has another schema that is named {name}")
    return methods, results.classes


def _method(name: str, entry: MethodEntry, file: ClientFile, api: Api, results: Results) -> Method:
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
        own_flow = f"{entry.flow.name}(self{', fields: Mapping[str, Any]' if schemas else ''}) -> Flow[{returns}]"
    else:
        returns, read = _result(entry.operation, operation, results)
        flow, own_flow = f"call({entry.operation!r}, {fields}, {read})", None
    explained = {names[field]: text for field, text in operation.descriptions.items() if field in names}
    return Method(
        name=name,
        documentation=documented(entry.summary or operation.summary, explained),
        parameters=[*positional, "*", *keywords] if keywords else positional,
        flow=flow,
        own_flow=own_flow,
        returns=returns,
    )


def _result(name: str, operation: Operation, results: Results) -> tuple[str, str]:
    """The return annotation, and the function that makes such a value from JSON."""
    if operation.result is None:
        return "None", "lambda _: None"
    returns = results.annotation(operation.result, f"{name}_result")
    if operation.route.get("may_answer_nothing"):
        returns += " | None"
    is_class = returns.isidentifier() and operation.route["answer"] == "object"
    return returns, f"{returns}.from_api" if is_class else f"reader_for({returns})"


def _annotation(field: Schema, api: Api) -> str:
    return api.enum_name(field) or _MOMENTS.get(field.get("format", "")) or python_type(field)


def _optional(field: Schema, api: Api) -> str:
    if isinstance(field.get("default"), Value):
        return f"{_annotation(field, api)} = {field['default']!r}"
    return f"{_annotation(field, api)} | None = None"


def _identifier(name: str) -> str:
    return identifier(name, taken=("self", "reader_for"))
