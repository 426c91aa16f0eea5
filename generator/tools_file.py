"""The shape of `spec/tools.yaml`. Its JSON Schema, which editors use, comes from these classes."""

import keyword
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints


def _not_a_keyword(name: str) -> str:
    if keyword.iskeyword(name):
        raise ValueError(f"{name!r} is a Python keyword; choose another name")
    return name


Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$"), AfterValidator(_not_a_keyword)]
Text = Annotated[str, StringConstraints(pattern=r"\S")]
Value = str | int | float | bool
Offered = Literal["always", "with_own_hive", "on_request"]


class Entry(BaseModel):
    """A mapping in a spec file."""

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
    field: Text | None = None
    """The field in openapi.yaml, if it has another name there."""


class ToolEntry(Entry):
    operation: Text
    """The operationId in openapi.yaml."""
    fixed: dict[str, Value | list[Value]] = {}
    """Fields that the tool always sends, and that the model does not see."""
    label: Text
    """The tool's name for people."""
    summary: Text
    """One sentence for people."""
    description: Text
    """What the model reads."""
    closing: Text | None = None
    """A last paragraph of the description, for text that tools share through a YAML anchor."""
    own_hive_closing: Text | None = None
    """Takes the place of `closing` when the tool is connected to a hive of one's own."""
    reply: Text | None = None
    """What the model reads after a success. Without it, the model is shown the answer."""
    offered: Offered = "always"
    """When a model gets the tool: `always`, only with a hive of one's own, or only if `extra_tools=` names it."""
    arguments: dict[Name, ArgumentEntry] = {}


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
    offered: dict[Name, Offered] = {}
    """When a model gets a tool, where that differs here."""


class CodingAgentTexts(Entry):
    skill_description: Text
    """Tells a coding agent when to load the skill."""
    skill: Text


class ToolsFile(Entry):
    """bhived's tools, and the frameworks that they are generated for."""

    tools: Annotated[dict[Name, ToolEntry], Field(min_length=1)]
    texts: dict[Name, Text]
    """What a model reads besides the tools."""
    coding_agents: CodingAgentTexts
    targets: dict[Name, TargetEntry]
