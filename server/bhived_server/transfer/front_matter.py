"""The YAML between two lines of `---` at the top of a note."""

import re

import yaml

from bhived_server.errors import HiveError

_BLOCK = re.compile(r"\A---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_OUR_KEY = re.compile(r"^(?:title|type)[ \t]*:", re.MULTILINE | re.IGNORECASE)
# People write `title: Error: no such file`, which YAML refuses, and mean the whole line.
_TITLE_WITH_COLON = re.compile(r"""^(title[ \t]*:[ \t]+)((?:[^\s"'>|#][^\n#]*:[ \t]|[`@]).*)$""", re.M | re.I)


def split_front_matter(note: str, place: str) -> tuple[dict[str, str], str]:
    """The fields as text, by their names in small letters, and the rest of the note."""
    block = _BLOCK.match(note)
    if not block:
        return {}, note
    source = _TITLE_WITH_COLON.sub(r"\1>-\n  \2", block[1] or "")
    try:
        # Nodes keep `3.10` and `no` as they were typed, and aliases are never expanded.
        document = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        if _OUR_KEY.search(source):
            cause = getattr(error, "problem", None) or "it cannot be parsed"
            raise HiveError(f"{place}: the front matter is not valid YAML: {cause}") from None
        return {}, note
    if not source.strip():
        return {}, note[block.end() :]
    if not isinstance(document, yaml.MappingNode):
        return {}, note  # Text between two horizontal rules.
    fields = {_text(key, source).lower(): _text(value, source) for key, value in document.value}
    return fields, note[block.end() :]


def _text(node: yaml.Node, source: str) -> str:
    if isinstance(node, yaml.ScalarNode):
        return "" if node.style is None and node.value in ("~", "null") else str(node.value).strip()
    if isinstance(node, yaml.SequenceNode) and all(isinstance(item, yaml.ScalarNode) for item in node.value):
        return ", ".join(dict.fromkeys(item.value.strip() for item in node.value))
    return source[node.start_mark.index : node.end_mark.index].strip()
