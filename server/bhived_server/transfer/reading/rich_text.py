"""A tracker's field as Markdown, whether it holds plain text, HTML or an editor's tree."""

import html
import re
from contextlib import suppress
from typing import Any

from bhived_server.schemas import parse_json

_TAGS = "p|div|br|pre|code|tt|[uo]l|li|h[1-6]|a|b|i|em|strong|span|table|blockquote|html|body|ac:[a-z-]+"
_STARTS_AS_HTML = re.compile(rf"(?i)<(?:{_TAGS}|!doctype)[\s/>]")
_SIGN_OF_HTML = re.compile(r"(?i)</(?:p|pre|code|li|strong)>|\S<br ?/?>|<br ?/?>$")
_CODE_IN_HTML = re.compile(r"(?is)<(pre|code)\b.*?(?:</\1>|\Z)")
_ESCAPE = re.compile(r"&(?:gt|lt|quot|#39|#x27|amp;&amp);")
# Where the trees of Jira, ProseMirror, Notion, Slack, Lexical, Contentful and Quill keep branches and words.
_BRANCHES = ("content", "children", "elements", "rich_text", "root", "ops")
_WORDS = ("plain_text", "text", "value", "insert", "url", "shortName")
_RUNS_ON = re.compile(r"text|link|hyperlink|mention|emoji|status|date|inlinecard|code-highlight|")


def as_text(value: object, place: str) -> str:
    if _is_tree(value):
        return re.sub(r"\n{3,}", "\n\n", _from_tree(value)).strip()
    if isinstance(value, dict):
        value = [f"{name}: {text}" for name, field in value.items() if (text := as_text(field, place))]
    if isinstance(value, list):
        return "\n".join(filter(None, (as_text(each, place) for each in value)))
    return "" if value is None else as_markdown(str(value).strip(), place)


def as_markdown(text: str, place: str) -> str:
    """Markdown may quote HTML, and then has backticks outside any of HTML's own code blocks."""
    with suppress(ValueError):
        if text.startswith('{"') and _is_tree(tree := parse_json(text)):
            return as_text(tree, place)
    if ("<" not in text and "&" not in text) or "`" in _CODE_IN_HTML.sub("", text):
        return text
    if (
        _STARTS_AS_HTML.match(text)
        or _SIGN_OF_HTML.search(text)
        or (_ESCAPE.search(text) and _STARTS_AS_HTML.search(text))
    ):
        from bhived_server.transfer.reading.markup import from_html

        return from_html(text, place) or text
    return html.unescape(text) if _ESCAPE.search(text) and not re.search(r"[<>]|&(?!#?\w+;)", text) else text


def fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence, code.strip("\n").rstrip(), fence])


def _is_tree(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(
            isinstance(each, dict) and ("plain_text" in each or _is_tree(each)) for each in value
        )
    if not isinstance(value, dict):
        return False
    has_branches = any(isinstance(_fields(value).get(name), list) for name in _BRANCHES)
    return (has_branches and bool(value.keys() & {"type", "nodeType", "ops"})) or _is_tree(value.get("root"))


def _from_tree(node: Any) -> str:
    if not isinstance(node, dict):
        return "".join(map(_from_tree, node)) if isinstance(node, list) else ""
    kind = str(node.get("type") or node.get("nodeType") or "").lower()
    fields = _fields(node)
    branches = [_from_tree(each) for name in _BRANCHES for each in _listed(fields.get(name, []))]
    text = "".join(branches) or next((fields[name] for name in _WORDS if isinstance(fields.get(name), str)), "")
    if "break" in kind:
        return "\n"
    if _RUNS_ON.fullmatch(kind):
        marks = {each.get("type"): each.get("attrs") for each in _listed(node.get("marks")) if isinstance(each, dict)}
        text = f"`{text}`" if "code" in marks else f"~~{text}~~" if "strike" in marks else text
        return f"[{text}]({link.get('href')})" if isinstance(link := marks.get("link"), dict) else text
    if "code" in kind or "preformatted" in kind:
        text = fenced(text)
    elif kind.endswith("list"):
        marks_of_items = (f"{n}. " if re.match("ordered", kind) else "- " for n in range(1, len(branches) + 1))
        text = "\n".join(
            mark + item.strip().replace("\n", "\n" + " " * len(mark))
            for mark, item in zip(marks_of_items, branches, strict=True)
        )
    elif kind.endswith("row"):
        text = " | ".join(" ".join(cell.split()) for cell in branches)
    label = fields.get("panelType") or fields.get("title")
    return f"\n\n**{label}**\n\n{text.strip()}\n\n" if label else f"\n\n{text.strip()}\n\n"


def _fields(node: dict[str, Any]) -> dict[str, Any]:
    """Some stand under `attrs`, or in Notion under the name of the node's type."""
    inner = node.get("attrs") or node.get(str(node.get("type")))
    return inner | node if isinstance(inner, dict) else node


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
