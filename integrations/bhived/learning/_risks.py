"""Knows the "fixes" that switch a check off or destroy data. Only a person can make one of these a lesson."""

import re
from collections.abc import Container, Iterable

from bhived_spec import risks

from ._actions import Run
from ._files import Change

_RISKS = {
    "switches a check off": risks.SWITCHES_A_CHECK_OFF,
    "skips a test": risks.SKIPS_A_TEST,
    "can destroy data": risks.CAN_DESTROY_DATA,
    "runs code from the network": risks.RUNS_CODE_FROM_THE_NETWORK,
}
# What a build makes again.
_DERIVED = re.compile(
    r"(?i)(?:^|/)(?:build|dist|out|target|node_modules|\.?venv|\.next|\.tox|\.terraform|\.gradle|[\w.-]*cache[\w.-]*)(?:/|$)"
    r"|(?:\.(?:o|a|so|pyc|class|lock|pid|sock|egg-info|tsbuildinfo)|-lock\.\w+)$"
)
_TEST = re.compile(r"\s*(?:(?:async )?def test|assert|expect\(|self\.assert|(?:it|test)\(|func Test|#\[test|@Test)")


def risk_of(
    runs: Iterable[Run], words: Iterable[str], changes: Iterable[Change], written: Container[str]
) -> str | None:
    """`words` are what is new in the command that passed. `written` has the conversation's own files."""
    texts = [*words]
    for run in runs:
        texts += [" ".join([run.program, *run.arguments]), *run.launch, *run.script.splitlines()]
        removes = run.program in ("rm", "rmdir", "unlink") or run.arguments[:1] == ("rm",) or "-delete" in run.arguments
        if removes and not all(_DERIVED.search(each) or each in written for each in run.operands):
            return "can destroy data"
    for change in changes:
        texts += [*change.added, change.command]
        lost_tests = sum(map(bool, map(_TEST.match, change.removed))) - sum(map(bool, map(_TEST.match, change.added)))
        if lost_tests > 0 and change.path not in written:
            return "skips a test"
    return next((risk for risk, pattern in _RISKS.items() if any(re.search(pattern, each) for each in texts)), None)
