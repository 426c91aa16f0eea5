"""MDX's components and `<details>` as plain Markdown. A question that the reader would unfold becomes a section."""

import html
import re

_FENCE = re.compile(r" *(`{3,}+(?!.*`)|~{3,})")
_TAG = re.compile(
    r" *<(?P<closes>/?)(?P<name>[A-Z][\w.]*|details)(?=[\s/>])"
    r"""(?P<attributes>(?>"[^"]{0,999}"|'[^']{0,999}'|\{(?>[^{}]|\{[^{}]{0,999}\}){0,999}\}|[^<>"'{]){0,999})>"""
    r"(?:\s{0,99}<summary[^>]{0,99}>(?P<summary>(?s:.{0,999}?))</summary>)?"
)
_LABEL = re.compile(r"""(?s)\b(?:title|question|q|summary|label|header|heading|name)=\{?(["'`])(.*?)\1""")
_TEXT = re.compile(r"""(?s)\b(?:answer|a|description|content|text|code)=\{?(["'`])(.*?)\1""")
_UNFOLDS = re.compile(r"(?i)accordion|faq|question|details|collaps|expand|toggle|disclos|dropdown")
_WARNS = re.compile(r"""(?i)(?:^<|\b(?:type|variant)=["'])(warning|danger|caution|important|deprecated|note|tip)\b""")
_CODE_OF_THE_PAGE = re.compile(r"""import [^"';]{0,999}["'].*\n|export (?:const|default) (?:.+\n)+|\{/\*.*\*/\}\n""")


def labelled(label: str, level: int, *, unfolds: bool | None = None) -> str:
    """A heading, unless it only names a part of the text around it, as a tab or "Full log" does."""
    label = " ".join(label.split())
    unfolds = label.count(" ") >= 3 if unfolds is None else unfolds
    return f"{'#' * min(level, 6)} {label}" if unfolds or label.endswith(("?", "？")) else f"**{label}**"


def without_components(markdown: str, *, is_mdx: bool) -> str:
    labels = re.findall(r"<summary[^>]{0,99}>([^<]{0,999}(?:<[^<]{0,999}){0,9}?)</summary>", markdown)
    if not (is_mdx or any(labelled(label, 1).startswith("#") for label in labels)):
        return markdown
    text, position, fence, written = f"{markdown}\n", 0, "", [""]
    closed = set(re.findall(r"</([\w.]+)>", text)) if is_mdx else {"details"}
    opened = [("", 0)]  # The page and its open components, each with the level of its heading.
    margin: int | None = 0  # By which the text since the last tag is indented.
    while position < len(text):
        tag = None if fence else _TAG.match(text, position)
        if tag and (tag["name"] in closed or (is_mdx and tag["attributes"].endswith("/"))):
            opening, level = ("", 0) if tag["closes"] else _opening(tag, opened[-1][1])
            if tag["closes"]:
                del opened[max(len(opened) - 1, 1) :]
            elif not tag["attributes"].endswith("/"):
                opened.append((tag["name"], level))
            while len(written) > 1 and not written[-1].strip():
                written.pop()
            written[-1] = "\n\n".join(filter(None, (written[-1].rstrip(), opening.strip()))) + "\n\n"
            position, margin = tag.end(), None if len(opened) > 1 else 0
        elif is_mdx and not (fence or len(opened) > 1) and (code := _CODE_OF_THE_PAGE.match(text, position)):
            position = code.end()
        else:
            end = text.index("\n", position) + 1
            closing = -1 if fence else text.find(f"</{opened[-1][0]}>", position + 1, end)
            line, position = (text[position:closing], closing) if closing > 0 else (text[position:end], end)
            indented = len(line) - len(line.lstrip(" \t"))
            margin = indented if margin is None and line.strip() else margin
            line = line[min(indented, margin or 0) :]
            written += [line] if line.strip() or not written[-1].endswith("\n\n") else []
            if marks := _FENCE.match(line):
                fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
            elif not fence and (heading := re.match(r"#{1,6}(?= )", line)):
                opened[-1] = opened[-1][0], len(heading[0])
    return "".join(written)


def _opening(tag: re.Match[str], level: int) -> tuple[str, int]:
    """What stands for an opening tag, and the level of the heading that its content is under."""
    given, warns = _LABEL.search(tag["attributes"]), _WARNS.search(tag[0].lstrip())
    label = html.unescape(tag["summary"] or (given[2] if given else ""))
    unfolds = None if tag["name"] == "details" else bool(label and _UNFOLDS.search(tag["name"]))
    label = ": ".join(filter(None, (warns and warns[1].title(), label)))
    opening = label and labelled(label, level + 1, unfolds=unfolds)
    others = [text for _, text in _TEXT.findall(tag["attributes"])]
    return "\n\n".join([opening, *others]), level + opening.startswith("#")
