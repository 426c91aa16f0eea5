"""Tells whether what an agent did is what a lesson advises. In doubt it says no, and no outcome is recorded."""

import re
from functools import cached_property

from bhived._steps import Edit
from bhived.failures import Failure
from bhived_results.hits import Lesson

from ._actions import Run, is_setting, shell_actions
from ._files import Change, names_in
from ._jobs import headline, is_named, new_words

_WARNS = re.compile(r"(?i)\b(?:not|\w+n't|never|avoid|no use|nothing|pitfalls?|fail(?:s|ed)|useless|wrong)\b")
_CODE = re.compile(r"(?m)`([^`\n]+)`|^(?:\$ |    |\t)(.+)$")
_FENCED = re.compile(r"(?s)```[^\n]*\n(.*?)```")
_VARIES = re.compile(r"[<{$/.:…]|^[A-Z_]+$|^\d{4,}$")
"""Marks an operand that differs from one project to the next."""


class Advice:
    """A lesson that the conversation was shown."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.outcome: str | None = None

    @cached_property
    def _text(self) -> str:
        """Without the sentences that tell what fails, and without the failed command of a learned lesson."""
        text = self.lesson.passage or self.lesson.text
        if self.lesson.times_seen:
            return "\n".join(line for line in text.splitlines() if line.startswith(("$ ", "+ ")))
        clauses = re.split(r"(?<=[.!?;])\s+|\n|(?=\bPitfalls?:)", _FENCED.sub("\n", text))
        advising = [each for each in clauses if not _WARNS.search(re.sub(r"`[^`]*`", "", each))]
        return "\n".join([*advising, *(f"$ {line}" for block in _FENCED.findall(text) for line in block.splitlines())])

    @cached_property
    def _runs(self) -> list[Run]:
        spans = (span or line for span, line in _CODE.findall(self._text))
        return [each for span in spans for each in shell_actions(span.removeprefix("$ ")) if isinstance(each, Run)]

    def advises_step(self, run: Run) -> bool:
        if run.only_looks:
            return False
        return any(_follows(run, advised) for advised in self._runs) or (
            len(run.words) > 1 and re.search(rf"(?<![\w-]){re.escape(run.text)}(?![\w-]| -)", self._text) is not None
        )

    def advises_retry(self, failed: Run, run: Run) -> bool:
        """Whether the lesson has what is new in this try."""
        novel = new_words(failed, run)
        if run.is_tool:
            telling = [word for word in novel if len(word) > 3 and not word.isdigit()]
            return bool(telling) and 2 * sum(is_named(word, self._text) for word in telling) > len(telling)
        settings = [word.partition("=")[0] for word in novel if is_setting(word)]
        if settings:
            return any(re.search(rf"(?<![\w-]){re.escape(each)}(?![\w-])", self._text) for each in settings)
        return any(_follows(run, advised) and not _follows(failed, advised) for advised in self._runs)

    def advises_change(self, change: Change | Edit, failure: Failure) -> bool:
        added = change.added if isinstance(change, Edit) else "\n".join([*change.added, change.command])
        code = names_in(" ".join(span or line for span, line in _CODE.findall(self._text)))
        code |= names_in(" ".join(line for line in self._text.splitlines() if line.startswith("+ ")))
        new = (names_in(added) if isinstance(change, Edit) else change.new_names) - names_in(
            "\n".join(failure.lines[:8])
        )
        return len(new & code) >= max(min(len(new), 2), 1)

    def was_refused(self, run: Run, failure: Failure) -> bool:
        """Whether the fix itself is what failed, as when its make target or its option is gone."""
        blamed = [word for word in run.words if word in failure.values and word in headline(failure)]
        is_known = any(is_named(word, self.lesson.title) for word in blamed if self.lesson.times_seen)
        return not is_known and any(_follows(run, each) and set(blamed) & set(each.words) for each in self._runs)


def _follows(run: Run, advised: Run) -> bool:
    """It has the advised program, options and subcommands, whatever its files are."""
    wanted = [word.partition("=")[0] for word in advised.words if is_setting(word)]
    wanted += [word for word in advised.operands[:2] if not _VARIES.search(word)]
    has_substance = bool(wanted) or "/" in advised.launch[-1] or bool(advised.operands)
    own = {word.partition("=")[0] for word in run.words}
    adds_its_own = any(word.startswith("--") and word.partition("=")[0] not in wanted for word in run.arguments)
    return run.program == advised.program and has_substance and own.issuperset(wanted) and not adds_its_own
