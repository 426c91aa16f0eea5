"""The reference of the Python API. It is read from the source, where the docstrings of fields are."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

_ROOT = Path(__file__).parents[2]
_MODULES = (
    *("bhived", "bhived.recall", "bhived.tools", "bhived.function_calling", "bhived.guard"),
    *("bhived.mcp.server", "bhived.coding_agents.claude_code"),
)
_WITH_CHOICES = ("bhived_spec", "bhived_results.hits", "bhived_results.lessons")
_PACKAGES = ("bhived", "bhived_methods", "bhived_results", "bhived_spec")
_START = """\
<!-- Written by `make reference` from the docstrings. Do not edit. -->
# Reference: Python

This page has the public names of `bhived`.
[The client](client.md) and [Integrations](integrations.md) show them in use.
"""


def page() -> str:
    loader = griffe.GriffeLoader(search_paths=[_ROOT / "integrations", _ROOT / "generated"], allow_inspection=False)
    for package in _PACKAGES:
        loader.load(package)
    loader.resolve_aliases(implicit=True)
    paragraphs = [_START.strip()]
    exported = {name: _exported_by(loader.modules_collection, name) for name in _MODULES}
    public = {each.canonical_path for members in exported.values() for each in members}
    for name, members in exported.items():
        paragraphs += [f"## `{name}`", _text(loader.modules_collection[name])]
        paragraphs += ["\n".join(_item(each) for each in members if not each.is_class)]
        paragraphs += [text for each in members if each.is_class for text in _class(each, public)]
    names = [each for module in _WITH_CHOICES for each in loader.modules_collection[module].members.values()]
    choices = [
        each for each in names if not each.is_alias and each.is_attribute and str(each.value).startswith("Literal[")
    ]
    paragraphs += ["## The choices that signatures name", "\n".join(map(_item, choices))]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _exported_by(modules: Any, name: str) -> list[Any]:
    """`bhived` loads its names lazily, from two other modules."""
    sources = [
        modules[each] for each in (("bhived._public", "bhived_methods.results") if name == "bhived" else (name,))
    ]
    members = {each: module[each] for module in sources for each in map(str, module.exports) if each != "__all__"}
    return [members[each] for each in sorted(members)]


def _class(cls: Any, public: set[str]) -> Iterator[str]:
    """What it inherits from a public class is listed there. The async client's methods are the blocking one's."""
    bases = [each for each in cls.mro() if each.canonical_path in public]
    inherited = {name for base in bases for name in base.all_members}
    owners = [] if cls.name == "AsyncBhivedClient" else [each for each in reversed(cls.mro()) if each not in bases]
    members = {name: each for owner in [*owners, cls] for name, each in owner.members.items() if _is_listed(each)}
    nearest = [f"`{each.name}`" for each in bases if not any(each in other.mro() for other in bases)]
    yield f"### `{cls.name}`"
    yield (_text(cls) + (f" It extends {' and '.join(nearest)}." if nearest else "")).strip()
    constructor = [_item(members.pop("__init__"), cls.name)] if "__init__" in members else []
    yield "\n".join([*constructor, *(_item(each) for name, each in members.items() if name not in inherited)])


def _is_listed(member: Any) -> bool:
    """Methods, fields and properties, and any other attribute that has a docstring."""
    if member.name == "__init__":
        return bool(member.lineno)  # That of a dataclass has no line, and would only repeat the fields.
    is_field = member.is_attribute and member.annotation and member.labels != {"class-attribute"}
    return not member.name.startswith("_") and bool(member.is_function or is_field or member.docstring)


def _item(member: Any, name: str = "") -> str:
    declaration = name or member.name
    if member.is_function:
        returns = f" -> {member.returns}" if member.returns and member.name != "__init__" else ""
        declaration = f"{'async ' if 'async' in member.labels else ''}{declaration}({_parameters(member)}){returns}"
    else:
        is_set_in_a_method = member.labels == {"instance-attribute"} and "dataclass" not in member.parent.labels
        declaration += _typed(member.annotation, None if is_set_in_a_method else member.value)
    text, _, arguments = _text(member).partition(" Args: ")
    listed = re.findall(r"(?m)^    (\w+): (.*)", member.docstring.value.partition("Args:")[2]) if arguments else []
    return "\n".join(
        [
            f"- `{declaration}`" + (f"\\\n  {text}" if text else ""),
            *(f"  - `{name}`: {about}" for name, about in listed),
        ]
    )


def _parameters(function: Any) -> str:
    parts: list[str] = []
    for each in function.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not any(part.startswith("*") for part in parts):
            parts.append("*")
        if each.name not in ("self", "cls"):
            parts.append(stars + each.name + _typed(each.annotation, None if stars else each.default))
    return ", ".join(parts)


def _typed(annotation: object, value: object) -> str:
    """Such as `: int = 3`. Of a dataclass's `field(...)`, only the default is shown."""
    if "field(" in (default := "" if value is None else str(value)):
        default = found[1] if (found := re.search(r"default=(\(\)|[^,)]+)", default)) else ""
    return (f": {annotation}" if annotation else "") + (f" = {default}" if default else "")


def _text(member: Any) -> str:
    return " ".join(member.docstring.value.split()) if member.docstring else ""
