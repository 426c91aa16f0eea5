"""A lesson as a file for a repository's `.bhived/lessons/`. This imports nothing of the hive, so it loads quickly."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any


def lesson_file(lesson: Mapping[str, Any]) -> tuple[str, str]:
    """The file's name and its Markdown, for a lesson as the API's `Memory` has it. Neither tells who shared it."""
    title = lesson["title"]
    is_heading = title and title == title.strip() and title.isprintable()
    fields = {"id": lesson["id"], "type": lesson["type"], "date": str(lesson.get("updated_at") or "")[:10]}
    fields["folder"] = lesson.get("folder")
    lines = [f"{name}: {_scalar(value)}" for name, value in fields.items() if value]
    lines += [] if is_heading else [f"title: {_scalar(title)}"]
    for number, failure in enumerate(lesson.get("failures") or ()):
        lines += ["failures:"] * (number == 0) + [f"  - program: {_scalar(failure.get('program', ''))}", "    lines:"]
        lines += [f"      - {_scalar(line)}" for line in failure["lines"]]
        lines.append(f"    values: [{', '.join(map(_scalar, failure.get('values', ())))}]")
    heading = [f"# {title}", ""] if is_heading else []
    words = re.sub(r"[^a-z\d]+", "-", title.lower()).strip("-")[:60].rstrip("-") or "lesson"
    return f"{words}{name_ending(lesson['id'])}", "\n".join(
        ["---", *lines, "---", "", *heading, lesson["text"].rstrip(), ""]
    )


def name_ending(lesson_id: str) -> str:
    """It keeps the files of two lessons apart, and finds a lesson's file after its title has changed."""
    return f"-{hashlib.sha256(lesson_id.encode()).hexdigest()[:10]}.md"


def _scalar(text: str) -> str:
    """As YAML. JSON's strings are YAML's too, once all that cannot be printed is escaped."""
    if re.fullmatch(r"(?!null$)[A-Za-z\d][\w./-]*", text, re.ASCII):
        return text
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(text, ensure_ascii=False)
    )
