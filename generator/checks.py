"""Rules that `spec/tools.yaml` must meet beyond its shape. Each fault is a location and a cause."""

import re
from collections.abc import Collection, Iterator, Mapping

from jsonschema import Draft202012Validator
from pydantic import BaseModel

from .api import Api, Schema
from .model import build_tools, limits_of
from .source import Location
from .tools_file import ArgumentEntry, Limits, TargetEntry, ToolEntry, ToolsFile

Faults = Iterator[tuple[Location, str]]

# Providers and gateways refuse longer descriptions, and every character is paid for on every model call.
DESCRIPTION_LIMIT = 1024
TOTAL_LIMIT = 4600
_SCALAR_TYPES = ("string", "integer", "number", "boolean")


def find_faults(file: ToolsFile, api: Api, template_folders: Collection[str]) -> list[tuple[Location, str]]:
    faults = [fault for key, tool in file.tools.items() for fault in _tool(("tools", key), tool, file, api)]
    if faults:  # The rest builds on sound tools.
        return faults
    for key, target in file.targets.items():
        if key not in template_folders:
            faults.append((("targets", key), f"there is no folder templates/targets/{key}"))
        faults += _target(("targets", key), target, file, api)
    return [*faults, *_total_length(file, api)]


def _tool(at: Location, tool: ToolEntry, file: ToolsFile, api: Api) -> Faults:
    if tool.operation not in api.operations:
        yield (*at, "operation"), _no_such("operation in openapi.yaml", tool.operation, api.operations)
        return
    inputs = api.operations[tool.operation].inputs
    closing = max(tool.closing or "", tool.own_hive_closing or "", key=len)
    length = len(tool.description) + (len(closing) + 2 if closing else 0)
    if length > DESCRIPTION_LIMIT:
        cause = f"has {length:,} characters with its closing; the limit is {DESCRIPTION_LIMIT:,}"
        yield (*at, "description"), cause
    for key in ("description", "closing", "own_hive_closing"):
        yield from _text((*at, key), getattr(tool, key) or "", file)
    yield from _arguments((*at, "arguments"), tool.arguments, inputs, file)
    for name, value in tool.fixed.items():
        if name not in inputs["properties"]:
            yield (*at, "fixed", name), _no_such("field", name, inputs["properties"])
        else:
            yield from _value((*at, "fixed", name), value, inputs["properties"][name])
    supplied = {argument.field or name for name, argument in tool.arguments.items()} | set(tool.fixed)
    for name in inputs["required"]:
        if name not in supplied:
            yield (*at, "arguments"), f"the API requires {name!r}, which is neither an argument nor fixed"


def _arguments(at: Location, arguments: Mapping[str, ArgumentEntry], inputs: Schema, file: ToolsFile) -> Faults:
    for name, argument in arguments.items():
        field = inputs["properties"].get(argument.field or name)
        if field is None:
            yield (*at, name), _no_such("field in openapi.yaml", argument.field or name, inputs["properties"])
            continue
        if field.get("items", field).get("type") not in _SCALAR_TYPES:
            yield (*at, name), f"its type in openapi.yaml must be one of {', '.join(_SCALAR_TYPES)}, or a list of these"
        if name in ("self", "definition") or hasattr(BaseModel, name):
            yield (*at, name), f"input models use this name themselves; choose another, and add `field: {name}`"
        if len(argument.description) >= DESCRIPTION_LIMIT:
            yield (*at, name, "description"), f"must be shorter than {DESCRIPTION_LIMIT:,} characters"
        for choice in argument.choice_labels.keys() - set(field.get("enum", [])):
            yield (*at, name, "choice_labels", choice), _no_such("value", choice, field.get("enum", []))
        yield from _text((*at, name, "description"), argument.description, file)
        yield from _limits((*at, name), argument, field)


def _target(at: Location, target: TargetEntry, file: ToolsFile, api: Api) -> Faults:
    # Where tools share a name, the first tool's argument stands for it.
    arguments = {each.name: each for tool in reversed(build_tools(file, api)) for each in tool.arguments}
    for key in ("hide", "settings", "limits"):
        for name in getattr(target, key):
            if name not in arguments:
                yield (*at, key, name), _no_such("argument", name, arguments)
            elif key == "hide" and arguments[name].required:
                yield (*at, key), f"{name!r} is required, so it cannot be hidden"
            elif key == "limits":
                yield from _limits((*at, key, name), target.limits[name], arguments[name].schema)
    for key, extras in target.extra_arguments.items():
        if key not in file.tools:
            yield (*at, "extra_arguments", key), _no_such("tool", key, file.tools)
        else:
            inputs = api.operations[file.tools[key].operation].inputs
            yield from _arguments((*at, "extra_arguments", key), extras, inputs, file)
    for key in target.offered.keys() - file.tools.keys():
        yield (*at, "offered", key), _no_such("tool", key, file.tools)


def _limits(at: Location, limits: Limits, field: Schema) -> Faults:
    own = limits_of(limits)
    for keyword in own.keys() - {"default"}:
        yield from _value((*at, keyword), own[keyword], field)
    narrowed = field | own
    if narrowed.get("default") is not None:
        yield from _value((*at, "default"), narrowed["default"], narrowed)


def _value(at: Location, value: object, field: Schema) -> Faults:
    for error in Draft202012Validator(field).iter_errors(value):
        yield at, error.message


def _text(at: Location, text: str, file: ToolsFile) -> Faults:
    if named := re.search(rf"bhived_+({'|'.join(file.tools)})\b", text):
        yield at, f"names the tool {named[0]}, which users may rename or leave out"


def _total_length(file: ToolsFile, api: Api) -> Faults:
    total = sum(
        len(tool.description) + sum(len(argument.description) for argument in tool.arguments)
        for tool in build_tools(file, api)
        if tool.offered == "always"
    )
    if total > TOTAL_LIMIT:
        yield ("tools",), f"all descriptions together have {total:,} characters; the limit is {TOTAL_LIMIT:,}"


def _no_such(kind: str, name: str, known: Collection[str]) -> str:
    return f"there is no {kind} named {name!r}; there are: {', '.join(map(str, known))}"
