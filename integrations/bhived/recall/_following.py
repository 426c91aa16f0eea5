"""Judges a conversation's new steps, and hands them to its journal."""

from collections.abc import Callable, Hashable, Iterable

from bhived._core.recent import Recent
from bhived.failures import Failure, ToolResult, find_failure, pasted_failure
from bhived.learning import Finding, Journal, Step

from ._subjects import is_own_tool

Judge = Callable[[ToolResult], bool | str | None]

# In memory alone, since a journal holds commands and code. Process-wide, since an agent may last one request.
_journals: Recent[Hashable, Journal] = Recent(512)


class Followed:
    """What some steps of one conversation came to."""

    def __init__(self, conversation: Hashable | None, learns: bool) -> None:
        self.failures: list[Failure] = []
        self.findings: list[Finding] = []
        self._conversation = conversation
        self._learns = learns

    @property
    def journal(self) -> Journal:
        if self._conversation is None:
            return Journal()
        return _journals.get(self._conversation) or _journals.put(self._conversation, Journal())

    def take(self, steps: Iterable[Step], judge: Judge) -> None:
        for step in steps:
            if isinstance(step, ToolResult) and is_own_tool(step):
                self.findings += filter(None, [self.journal.written(step)])
                continue
            verdict = judge(step) if isinstance(step, ToolResult) else False
            failure = _failure_in(step, verdict) if isinstance(step, ToolResult) else None
            self.failures += filter(None, [failure])
            # Unless it learns, a conversation needs no journal before its first failure.
            if failure or self._learns or _journals.get(self._conversation):
                self.findings += self.journal.follow(step, failure, is_known_to_pass=verdict is False)


def _failure_in(result: ToolResult, verdict: bool | str | None) -> Failure | None:
    if verdict is None:
        return find_failure(result)
    if isinstance(verdict, str):
        failure = pasted_failure(verdict)
        return failure and failure._replace(program=failure.program or result.tool)
    return find_failure(result._replace(failed=True)) if verdict else None
