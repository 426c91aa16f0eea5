"""An episode follows one failure until its job gets further."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bhived.failures import Failure

from ._actions import Run
from ._files import Change, Files, difference, holds_settings, runs_file
from ._jobs import does_same_job, headline, is_named, new_words

_PATIENCE = 12
"""An episode is given up after so many steps that did something, but did not try its job again."""
_RESTORES_CODE = re.compile(
    r"git (?:checkout|restore|stash|apply|revert)|(?:apply_)?patch\b|[cm][pv] .*\.(?:bak|orig)\b"
)
_WRITES_FILES = re.compile(r"\.write(?:_text|lines)?\(|writeFile")
_BROKE_THE_SCRIPT = re.compile(r"(?:Syntax|Indentation|Name)Error")


class Passage(NamedTuple):
    """How a job got past its failure."""

    run: Run
    lead: list[Run]
    """What came before it on the same line."""
    between: list[Run]
    changes: list[Change]
    remarks: list[str]
    has_changed_the_code: bool
    """The project's own code was edited meanwhile, which may be all that it took."""


@dataclass(eq=False)
class Episode:
    failure: Failure
    run: Run
    line: list[Run]
    """All the runs on the line that failed."""
    script: str
    output: str
    """The end of what it printed."""
    between: list[Run] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    has_changed_the_code: bool = False
    further: Passage | None = None
    """It led to another failure. That counts as a fix only once the job passes."""
    patience: int = _PATIENCE

    @property
    def is_own_message(self) -> bool:
        """Whether the agent's script printed the error itself."""
        words = self.failure.lines[0].split()
        return any(" ".join(words[start : start + 4]) in self.script for start in range(len(words) - 3))

    def retry_among(self, runs: Sequence[Run], files: Files) -> Run | None:
        for run in reversed(runs):
            for failed in filter(None, [self.run, self.further and self.further.run]):
                if does_same_job(failed, self.failure, run, (self.script, files.script_of(run))):
                    self.patience = _PATIENCE
                    return run
        return None

    def note_run(self, run: Run, files: Files) -> None:
        if _RESTORES_CODE.match(run.text) or _WRITES_FILES.search(files.script_of(run)):
            self.has_changed_the_code = True
        elif not run.only_looks and run not in self.line and run not in self.between:
            self.between.append(run)

    def note_change(self, change: Change) -> None:
        is_about_the_failure = any(is_named(value, " ".join(change.removed)) for value in self.failure.values[:3])
        if runs_file(self.run, change.path):
            self.changes.append(change._replace(is_new_file=False))
        elif holds_settings(change.path) or is_about_the_failure or change.is_new_file:
            self.changes.append(change)
        else:
            self.has_changed_the_code = True

    def start_again(self, run: Run, files: Files) -> None:
        """The failure came back, so all that was tried so far was a wrong try."""
        self.between, self.changes, self.remarks, self.further = [], [], self.remarks[:1], None
        self.script, self.has_changed_the_code = files.script_of(run), False

    def is_wrong_try(self, run: Run, failure: Failure) -> bool:
        """Whether the new failure is the old trouble in other words, or comes from the try itself."""
        said = headline(failure)
        own_values = [value for value in self.failure.values if value in self.failure.lines[0]]
        own_values += re.findall(r"([\w.-]+): (?:command )?not found", self.failure.lines[0])
        novel = [] if run.is_tool else new_words(self.run, run)
        is_suspected = any(is_named(value, said) for value in (*own_values, *set(novel) & set(failure.values)))
        return failure.signature == self.failure.signature or is_suspected or bool(_BROKE_THE_SCRIPT.search(said))

    def passage(self, run: Run, runs: Sequence[Run], files: Files) -> Passage:
        changes = self.changes
        if self.script and (script := files.script_of(run)):  # One difference says more than the edits on the way.
            own = [each for each in changes if runs_file(run, each.path) or runs_file(self.run, each.path)]
            if script != self.script and not (own and all(each.command for each in own)):
                changes = [
                    difference(own[-1].path if own else "", self.script, script),
                    *(each for each in changes if each not in own),
                ]
        lead = [each for each in runs[: runs.index(run)] if not each.only_looks and each not in self.line]
        between = [each for each in self.between if each not in lead]
        return Passage(run, lead, between, [*changes], [*self.remarks], self.has_changed_the_code)
