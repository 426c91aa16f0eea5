"""The YAML between two lines of `---` at the top of a note."""

import re
from typing import Any

import yaml

from bhived_server.errors import HiveError

_BLOCK = re.compile(r"\A---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_OUR_KEY = re.compile(r"^(?:title|type|id)[ \t]*:", re.MULTILINE | re.IGNORECASE)
# People write `title: Error: no such file`, which YAML refuses, and mean the whole line.
_TITLE_WITH_COLON = re.compile(r"""^(title[ \t]*:[ \t]+)((?:[^\s"'>|#][^\n#]*:[ \t]|[`@]).*)$""", re.M | re.I)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # These keep `3.10` and `no` as they were typed.
_MOST_ALIASES, _MOST_LEVELS = 10, 20


def split_front_matter(note: str, place: str) -> tuple[dict[str, Any], str]:
    """The fields by their names in small letters, and the rest of the note. Values are texts, lists and dicts."""
    block = _BLOCK.match(note)
    if not block:
        return {}, note
    source = _TITLE_WITH_COLON.sub(r"\1>-\n  \2", block[1] or "")
    try:
        _refuse_if_it_could_explode(source)
        fields = _value(yaml.compose(source, _LOADER)) if source.strip() else {}
    except (yaml.YAMLError, RecursionError) as error:
        if _OUR_KEY.search(source):
            cause = getattr(error, "problem", None) or "it cannot be parsed"
            raise HiveError(f"{place}: the front matter is not valid YAML: {cause}") from None
        return {}, note
    # Anything but a mapping is text between two horizontal rules.
    return (fields, note[block.end() :]) if isinstance(fields, dict) else ({}, note)


def on_one_line(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}: {on_one_line(each)}" for name, each in value.items()]
    return ", ".join(dict.fromkeys(map(on_one_line, value))) if isinstance(value, list) else str(value).strip()


def _refuse_if_it_could_explode(source: str) -> None:
    aliases = levels = 0
    for event in yaml.parse(source, _LOADER):
        aliases += isinstance(event, yaml.AliasEvent)
        levels += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if aliases > _MOST_ALIASES or levels > _MOST_LEVELS:
            raise yaml.MarkedYAMLError(problem=f"it has over {_MOST_ALIASES} aliases or {_MOST_LEVELS} levels")


def _value(node: yaml.Node | None) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {on_one_line(_value(name)).lower(): _value(each) for name, each in node.value}
    if isinstance(node, yaml.SequenceNode):
        return list(map(_value, node.value))
    is_given = isinstance(node, yaml.ScalarNode) and (node.style or node.value not in ("~", "null"))
    return node.value if node and is_given else ""
