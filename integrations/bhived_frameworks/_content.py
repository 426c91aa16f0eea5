"""Message content in the shape that several frameworks borrow from OpenAI: a string, or a list of typed parts."""

from typing import Any


def text_of(content: Any) -> str:
    """Only the text: no image, file or tool result."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) and _is_text(part) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def with_text(content: Any, text: str, part_type: str = "text") -> Any:
    """A copy of the content with a text at its end."""
    return f"{content}\n\n{text}" if isinstance(content, str) else [*content, {"type": part_type, "text": text}]


def _is_text(part: dict[str, Any]) -> bool:
    return part.get("type") in ("text", "input_text", "output_text")
