"""What a tool call ended in, and the text that the model reads about it."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bhived.guard import mask_credentials
from bhived_results.lessons import StoredLesson, WriteResult
from bhived_results.rendering.fence import fenced, quoted
from bhived_results.rendering.report import REPORT_CHARS
from bhived_results.search import QueryResult
from bhived_results.text import shorten
from bhived_spec import texts

from ._definition import ToolDefinition
from ._failures import failure_text


@dataclass(frozen=True)
class JsonAnswer:
    """The answer of an operation that has no report of its own. Any part of it may be a stranger's text."""

    data: Any

    def to_markdown(self) -> str:
        if self.data is None:
            return texts.DONE
        text = json.dumps(self.data, ensure_ascii=False, indent=1)
        # Masked because an answer may hold a new key, and far from the final cut so that no key is split first.
        shown = quoted("\n".join([texts.ANSWER_HEADING, mask_credentials(text[: 2 * REPORT_CHARS])]))
        return fenced(shorten(shown, REPORT_CHARS))


Outcome = QueryResult | WriteResult | StoredLesson | JsonAnswer


@dataclass(frozen=True)
class ToolReply:
    """What a tool call ended in."""

    definition: ToolDefinition
    outcome: Outcome | Exception

    @property
    def failed(self) -> bool:
        return isinstance(self.outcome, Exception)

    @cached_property
    def text(self) -> str:
        """What the model reads, also after a failure."""
        if isinstance(self.outcome, Exception):
            return failure_text(self.definition, self.outcome)
        return self.definition.reply or self.outcome.to_markdown()
