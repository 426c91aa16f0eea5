"""Tools and targets with everything worked out, so that templates only have to print them."""

from dataclasses import dataclass
from typing import Any

from .api import Api, Schema, python_type
from .tools_file import ArgumentEntry, Limits, Offered, TargetEntry, ToolEntry, ToolsFile

_PYDANTIC_NAMES = {"minimum": "ge", "maximum": "le", "minLength": "min_length", "maxLength": "max_length"}
# A longer `maxLength` is left out of a tool's schema to save tokens. The client still enforces it.
_LONGEST_ADVERTISED = 100

PLAIN = TargetEntry(title="plain function calling", distribution="bhived")


@dataclass(frozen=True)
class Argument:
    name: str
    field: str
    label: str
    description: str
    required: bool
    is_setting: bool
    choices: dict[Any, str]
    schema: Schema

    @property
    def default(self) -> Any:
        return self.schema.get("default")

    @property
    def base_annotation(self) -> str:
        return python_type(self.schema)

    @property
    def annotation(self) -> str:
        return self.base_annotation + ("" if self.required or self.default is not None else " | None")

    @property
    def declaration(self) -> str:
        return f"{self.name}: {self.annotation}" + ("" if self.required else f" = {self.default!r}")

    @property
    def pydantic_field(self) -> str:
        """An optional field's schema shows one type, which is all that Gemini takes."""
        keywords = {
            "default": ... if self.required else self.default,
            "description": self.description,
            **{_PYDANTIC_NAMES[name]: value for name, value in self.schema.items() if name in _PYDANTIC_NAMES},
        }
        listed = ", ".join(f"{name}={value!r}" for name, value in keywords.items() if value is not ...)
        return f"{self.name}: {self.annotation.replace('| None', '| SkipJsonSchema[None]')} = Field({listed})"

    @property
    def dify_fields(self) -> dict[str, Any]:
        fields = {
            "type": "select" if self.choices else self.schema["type"].replace("integer", "number"),
            "form": "form" if self.is_setting else "llm",
            "required": self.required,
            "label": {"en_US": self.label},
            "human_description": {"en_US": self.description},
            "llm_description": self.description,
            "default": self.default,
            "min": self.schema.get("minimum"),
            "max": self.schema.get("maximum"),
            "options": [{"value": str(value), "label": {"en_US": label}} for value, label in self.choices.items()]
            or None,
            "input_schema": self.schema if self.schema["type"] == "array" else None,
        }
        return {key: value for key, value in fields.items() if value is not None}

    @property
    def values_in_words(self) -> str:
        if self.choices:
            return ", ".join(f"`{choice}`" for choice in self.choices)
        if "minimum" in self.schema and "maximum" in self.schema:
            return f"{self.schema['minimum']} to {self.schema['maximum']}"
        return f"list of {self.schema['items']['type']}s" if "items" in self.schema else str(self.schema["type"])

    @property
    def default_in_words(self) -> str:
        return "required" if self.required else "" if self.default is None else f"`{self.default}`"


@dataclass(frozen=True)
class Tool:
    key: str
    name: str
    entry: ToolEntry
    arguments: list[Argument]
    settings: list[Argument]
    """What a person sets. Those that the target also hides are not among `arguments`."""
    refuses_unknown_arguments: bool
    offered: Offered

    @property
    def constant(self) -> str:
        return self.key.upper()

    @property
    def result_kind(self) -> str:
        """For frameworks that declare what a tool returns."""
        return {"query": "search", "write_memory": "write"}.get(self.entry.operation, "text")

    @property
    def class_name(self) -> str:
        return "Bhived" + self.key.title().replace("_", "")

    @property
    def description(self) -> str:
        return "\n\n".join(filter(None, [self.entry.description, self.entry.closing]))

    @property
    def own_hive_description(self) -> str | None:
        return self.entry.own_hive_closing and f"{self.entry.description}\n\n{self.entry.own_hive_closing}"

    @property
    def definition(self) -> dict[str, Any]:
        """The keyword arguments of this tool's `bhived.tools.ToolDefinition`."""
        schema: Schema = {
            "type": "object",
            "properties": {argument.name: argument.schema for argument in self.arguments},
            "required": [argument.name for argument in self.arguments if argument.required],
        }
        if self.refuses_unknown_arguments:
            schema["additionalProperties"] = False
        keywords = {
            "name": self.name,
            "key": self.key,
            "description": self.description,
            "own_hive_description": self.own_hive_description,
            "offered": self.offered != "always" and self.offered,
            "schema": schema,
            "operation": self.entry.operation,
            "reply": self.entry.reply,
            "fixed": self.entry.fixed,
            "field_names": {each.name: each.field for each in self.arguments if each.field != each.name},
        }
        return {keyword: value for keyword, value in keywords.items() if value}


@dataclass(frozen=True)
class Target:
    key: str
    title: str
    distribution: str
    package: str
    wheel: bool
    python: str
    requires: list[str]
    exports: dict[str, list[str]]
    user_agent: str
    tools: list[Tool]

    @property
    def exported_names(self) -> list[str]:
        return [name for names in self.exports.values() for name in names]


def build_target(key: str, file: ToolsFile, api: Api, version: str) -> Target:
    entry = file.targets[key]
    return Target(
        key=key,
        title=entry.title,
        distribution=entry.distribution,
        package=entry.distribution.replace("-", "_"),
        wheel=entry.wheel,
        python=entry.python,
        requires=entry.requires,
        exports=entry.exports,
        user_agent=entry.user_agent or f"{entry.distribution}/{version}",
        tools=build_tools(file, api, entry),
    )


def build_tools(file: ToolsFile, api: Api, target: TargetEntry = PLAIN) -> list[Tool]:
    tools = []
    for key, entry in file.tools.items():
        operation = api.operations[entry.operation]
        arguments = [
            _argument(name, argument, operation.inputs, target)
            for name, argument in (entry.arguments | target.extra_arguments.get(key, {})).items()
        ]
        shown = [each for each in arguments if each.required or each.name not in target.hide]
        tools.append(
            Tool(
                key=key,
                name=target.tool_prefix + key,
                entry=entry,
                arguments=sorted(shown, key=lambda each: not each.required),
                settings=[each for each in arguments if each.is_setting],
                refuses_unknown_arguments=target.refuse_unknown_arguments,
                offered=target.offered.get(key, entry.offered),
            )
        )
    return tools


def _argument(name: str, entry: ArgumentEntry, inputs: Schema, target: TargetEntry) -> Argument:
    field = entry.field or name
    schema = inputs["properties"][field] | limits_of(entry) | limits_of(target.limits.get(name, Limits()))
    if schema.get("maxLength", 0) > _LONGEST_ADVERTISED:
        del schema["maxLength"]
    if schema.get("default") is None:  # The client sends that null itself.
        schema.pop("default", None)
    return Argument(
        name=name,
        field=field,
        label=entry.label or _label(name),
        description=entry.description,
        required=field in inputs["required"],
        is_setting=name in target.settings and field not in inputs["required"],
        choices={value: entry.choice_labels.get(value, _label(str(value))) for value in schema.get("enum", [])},
        schema=schema | {"description": entry.description},
    )


def limits_of(entry: Limits) -> Schema:
    return entry.model_dump(include=set(Limits.model_fields), exclude_none=True)


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()
