"""Judges a conversation's new steps, and hands them to its journal."""

import re
from collections.abc import Callable, Iterable

from bhived._steps import Step
from bhived.failures import Failure, ToolResult, find_failure, pasted_failure
from bhived_spec.tools import TOOLS

from ._journal import Finding, Journal

Judge = Callable[[ToolResult], bool | str | None]

# Our tools under any prefix, as in `mcp__bhived__bhived_query` and NeMo's `bhived__query`.
_OWN_TOOL = re.compile(rf"bhived[_-]+(?:{'|'.join(tool['name'].removeprefix('bhived_') for tool in TOOLS)})$")


class Followed:
    """What some steps of one conversation came to."""

    def __init__(self, journal: Journal, learns: bool) -> None:
        self.journal = journal
        self.failures: list[Failure] = []
        self.findings: list[Finding] = []
        self._learns = learns

    def take(self, steps: Iterable[Step], judge: Judge = lambda _: None) -> None:
        for step in steps:
            if isinstance(step, ToolResult) and _OWN_TOOL.search(step.tool):
                self.findings += filter(None, [self.journal.written(step)])
                continue
            verdict = judge(step) if isinstance(step, ToolResult) else False
            failure = _failure_in(step, verdict) if isinstance(step, ToolResult) else None
            self.failures += [failure] if failure and failure.lines else []
            if failure or self._learns or self.journal.is_waiting:
                self.findings += self.journal.follow(step, failure, is_known_to_pass=verdict is False)


def _failure_in(result: ToolResult, verdict: bool | str | None) -> Failure | None:
    if verdict is None:
        return find_failure(result)
    if isinstance(verdict, str):
        failure = pasted_failure(verdict)
        return failure and failure._replace(program=failure.program or result.tool)
    return find_failure(result._replace(failed=True)) if verdict else None
