"""The shape of `spec/tools.yaml`. Its JSON Schema, which editors use, comes from these classes."""

import keyword
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from .source import SpecError, YamlFile


def _not_a_keyword(name: str) -> str:
    if keyword.iskeyword(name):
        raise ValueError(f"{name!r} is a Python keyword")
    return name


Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$"), AfterValidator(_not_a_keyword)]
Text = Annotated[str, StringConstraints(pattern=r"\S")]
Value = str | int | float | bool


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, use_attribute_docstrings=True)


class Limits(Entry):
    """A default, and a range inside the one that the API allows."""

    default: Value | None = None
    minimum: int | None = None
    maximum: int | None = None


class ArgumentEntry(Limits):
    description: Text
    """What the model reads."""
    label: Text | None = None
    """What a person sees in a form. Made from the name if left out."""
    choice_labels: dict[str, Text] = {}
    """What a person sees for each value of an enum."""
    field: Name | None = None
    """The field in openapi.yaml, if it has another name there."""


class ToolEntry(Entry):
    operation: Literal["query", "write_memory", "read_memory"]
    """The operationId in openapi.yaml."""
    fixed: dict[Name, Value] = {}
    """Fields that the tool always sends, and that the model does not see."""
    label: Text
    """The tool's name for people."""
    summary: Text
    """One sentence for people."""
    description: Text
    """What the model reads."""
    closing: Text | None = None
    """A last paragraph of the description, for text that tools share through a YAML anchor."""
    arguments: dict[Name, ArgumentEntry]


class TargetEntry(Entry):
    title: Text
    """The framework's name."""
    distribution: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9-]*$")]
    """The name of the wheel, and of its folder in generated/."""
    wheel: bool = True
    """Whether the files of templates/wheel are rendered too."""
    python: Text = ">=3.11"
    requires: list[Text] = []
    """Dependencies besides bhived."""
    exports: dict[Name, list[Text]] = {}
    """Names that the package exports, by the module that defines them."""
    user_agent: Text | None = None
    """Added to the User-Agent header. `<distribution>/<version>` if left out."""
    tool_prefix: Annotated[str, StringConstraints(pattern=r"^[a-z_]{0,16}$")] = "bhived_"
    hide: list[Name] = []
    """Arguments that this target's tools lack."""
    settings: list[Name] = []
    """Arguments that a person fills in, not the model."""
    limits: dict[Name, Limits] = {}
    """Defaults and ranges that differ here, by argument."""
    refuse_unknown_arguments: bool = False
    extra_arguments: dict[Name, dict[Name, ArgumentEntry]] = {}
    """Arguments that only this target has, by tool."""
    extra_tools: dict[Name, ToolEntry] = {}
    """Tools that only this target has."""


class ToolsFile(Entry):
    """bhived's tools, and the frameworks that they are generated for."""

    tools: Annotated[dict[Name, ToolEntry], Field(min_length=1)]
    texts: dict[Name, Text]
    """What a model reads besides the tools."""
    targets: dict[Name, TargetEntry]


_CAUSES = {
    "extra_forbidden": "there is no such key; is it misspelt?",
    "missing": "is missing",
    "model_type": "should be a mapping of keys to values",
}


def read_tools(file: YamlFile) -> ToolsFile:
    try:
        return ToolsFile.model_validate(file.data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and its own line is the useful one.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        mistakes = (file.mistake(fault["loc"], _CAUSES.get(fault["type"], fault["msg"])) for fault in faults)
        raise SpecError("\n".join(map(str, mistakes))) from None
