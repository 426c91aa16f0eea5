"""For a framework that runs Claude Code, and is handed the JSON of its hooks."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from bhived._core.arguments import map_texts
from bhived.recall import Entry, Step
from bhived_results.rendering.recognition import ids_in
from bhived_spec.hosts import HOSTS

from .events import read_event, reply

__all__ = ["news_in", "reply_with", "shown_before"]


def news_in(event: Mapping[str, Any]) -> tuple[str | None, list[Step]]:
    """The user's prompt and the agent's steps in a hook's input, as `Recall.block_for` takes them."""
    known = read_event(HOSTS["claude"], event["hook_event_name"], dict(event))
    return (known.prompt, known.steps) if known else (None, [])


def reply_with(block: str | None, event: Mapping[str, Any]) -> dict[str, Any]:
    """The hook's output that puts the block before the model."""
    return reply(HOSTS["claude"], event["hook_event_name"], block)


def shown_before(transcript: str) -> list[Entry]:
    """The ledger of a resumed session. Its blocks since the last compaction still reach the model."""
    texts: list[str] = []
    with suppress(OSError, ValueError), Path(transcript).open("rb") as lines:
        for line in lines:
            if b'"subtype":"compact_boundary"' in line:
                texts.clear()
            elif b"bhived-notes" in line:
                map_texts(texts.append, json.loads(line))
    return [Entry(block="\n".join(filter(ids_in, texts)), anchor="", position=0, searched={}, late={})]
