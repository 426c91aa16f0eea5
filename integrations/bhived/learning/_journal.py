"""One conversation as learning sees it: steps go in, and findings come out. It is kept in memory alone."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bhived._steps import Edit, Step
from bhived.failures import Failure, ToolResult, has_passed
from bhived_results.hits import Lesson, Note, is_mistake

from ._actions import Run, actions_of
from ._advice import Advice
from ._episodes import Episode, Passage
from ._files import Files
from ._fixes import Fix, fix_of
from ._jobs import failed_run, headline, words_in

_MOST_EPISODES = _MOST_FAILURES = 8
_MOST_REMARKS, _LONGEST_REMARK = 6, 2000
_MOST_LESSONS = 50
_END_OF_OUTPUT = 8000
_WRITTEN = re.compile(r"Lesson (?:created|updated|superseded|corroborated)\.\W+- type: \w+\W+- bhived_id: `([^`]+)`")
_MAY_WRITE = re.compile(r"<<|(?<![\d&])>(?!&| ?/dev/null)")
_GUESSED_A_PATH = re.compile(r"(?i)no such file|can't open file|not a directory")
_IS_A_TEST_FAILING = re.compile(r"(?i)assert|expect")


class Fixed(NamedTuple):
    failure: Failure
    fix: Fix


class Outcome(NamedTuple):
    lesson: Lesson
    has_worked: bool
    failure: Failure


class Written(NamedTuple):
    """The model wrote a lesson after this failure."""

    lesson_id: str
    failure: Failure


Finding = Fixed | Outcome | Written


class Journal:
    def __init__(self) -> None:
        self._files = Files()
        self._episodes: list[Episode] = []
        self._failures: deque[tuple[Failure, Run | None]] = deque(maxlen=_MOST_FAILURES)
        self._advice: dict[str, Advice] = {}
        self._shown_for: dict[str, list[Advice]] = {}
        self._tools_that_raise: set[str] = set()

    @property
    def is_waiting(self) -> bool:
        """Whether a failure has yet to be got past."""
        return bool(self._episodes)

    def note_shown(self, notes: Iterable[Note], failure: Failure | None = None) -> None:
        """The model has these lessons, and they matched this failure."""
        for lesson in notes:
            if isinstance(lesson, Lesson) and not is_mistake(lesson) and len(self._advice) < _MOST_LESSONS:
                advice = self._advice.setdefault(lesson.id, Advice(lesson))
                if failure and advice not in self._shown_for.setdefault(failure.signature, []):
                    self._shown_for[failure.signature].append(advice)

    def follow(self, step: Step, failure: Failure | None = None, is_known_to_pass: bool = False) -> list[Finding]:
        """`failure` is the step's, as the caller has judged it."""
        if isinstance(step, ToolResult):
            passed = is_known_to_pass or (not failure and bool(self._episodes) and self._has_passed(step))
            if step.tool and (step.failed or isinstance(step.output, BaseException)):
                self._tools_that_raise.add(step.tool)
            return list(self._result(step, failure if failure and failure.lines else None, passed))
        if isinstance(step, Edit):
            self._edit(step)
        elif step.text.strip():
            for episode in self._episodes:
                episode.remarks.append(step.text[:_LONGEST_REMARK])
                del episode.remarks[1 : 1 - _MOST_REMARKS]
        return []

    def written(self, result: ToolResult) -> Written | None:
        """For a result of our own write tools. Of several failures, the one that the lesson is most about."""
        saved = _WRITTEN.search(str(result.output).replace("\\n", "\n").replace("\\", ""))
        if not (saved and self._failures):
            return None
        words = {word for word in words_in(str(result.arguments)) if len(word) > 3}

        def closeness(met: tuple[Failure, Run | None]) -> tuple[int, bool]:
            failure, run = met
            return len(words & words_in(headline(failure), run.text if run else "")), not failure.is_own_bug

        return Written(saved[1], max(reversed(self._failures), key=closeness)[0])

    def _has_passed(self, result: ToolResult) -> bool:
        """A tool that has raised for a failure says by its silence what an exit code of 0 would."""
        is_silent = result.exit_code is None and result.tool in self._tools_that_raise
        return has_passed(result._replace(exit_code=0) if is_silent else result)

    def _edit(self, edit: Edit) -> None:
        change = self._files.apply(edit)
        for episode in self._episodes:
            episode.note_change(change)

    def _result(self, result: ToolResult, failure: Failure | None, passed: bool) -> Iterator[Finding]:
        if not (failure or self._episodes or result.arguments or _MAY_WRITE.search(result.command)):
            return  # Most steps, and the reason why a long history is quick to read.
        actions = actions_of(result)
        runs = [each for each in actions if isinstance(each, Run)]
        for edit in (each for each in actions if isinstance(each, Edit) and (runs or not failure)):
            self._edit(edit)
        failed = failed_run(actions, failure) if failure else None
        if failure and failed:
            yield from self._refusals(failed, failure)
        for episode in [*self._episodes]:
            yield from self._advance(episode, runs, passed, failed, failure)
        if failure:
            self._failures.append((failure, failed))
        if failure and failed and not any(each.failure.signature == failure.signature for each in self._episodes):
            script, output = self._files.script_of(failed), str(result.output)[-_END_OF_OUTPUT:]
            self._episodes.append(Episode(failure, failed, runs, script, output))
            del self._episodes[:-_MOST_EPISODES]

    def _advance(
        self, episode: Episode, runs: Sequence[Run], passed: bool, failed: Run | None, failure: Failure | None
    ) -> Iterator[Finding]:
        reached = runs[: runs.index(failed) + 1] if failed else runs
        retry = episode.retry_among(reached, self._files)
        if retry is None:
            for run in reached[: -1 if failed else None]:
                episode.note_run(run, self._files)
            episode.patience -= not all(run.only_looks for run in runs)
            if not episode.patience:
                self._episodes.remove(episode)
            return
        passage = episode.passage(retry, runs, self._files)
        if failure and retry is failed and episode.is_wrong_try(retry, failure):
            if failure.signature == episode.failure.signature:
                yield from self._outcomes(episode, passage, has_worked=False)
                episode.start_again(retry, self._files)
        elif passed or (failure and retry is failed and failure.is_own_bug):
            self._episodes.remove(episode)
            yield from self._close(episode, episode.further or passage)
        elif failure and retry is failed:
            episode.further = episode.further or passage

    def _close(self, episode: Episode, passage: Passage) -> Iterator[Finding]:
        followed = self._followed(episode, passage)
        yield from self._outcomes(episode, passage, has_worked=True)
        is_written_down = any(not advice.lesson.times_seen for advice in followed)
        is_news = not is_written_down and is_worth_learning(episode.failure, episode.run) and not episode.is_own_message
        if is_news and (fix := fix_of(episode, passage, self._files)):
            yield Fixed(episode.failure, fix)

    def _followed(self, episode: Episode, passage: Passage) -> list[Advice]:
        return [
            advice
            for advice in self._shown_for.get(episode.failure.signature, ())
            if advice.advises_retry(episode.run, passage.run)
            or any(map(advice.advises_step, [*passage.between, *passage.lead]))
            or any(advice.advises_change(change, episode.failure) for change in passage.changes)
        ]

    def _outcomes(self, episode: Episode, passage: Passage, *, has_worked: bool) -> Iterator[Outcome]:
        for advice in self._followed(episode, passage):
            yield from _once(advice, has_worked, episode.failure)

    def _refusals(self, run: Run, failure: Failure) -> Iterator[Outcome]:
        """This also catches a lesson from the briefing, whose fix is used before any failure."""
        for advice in self._advice.values():
            if not failure.is_own_bug and advice.was_refused(run, failure):
                yield from _once(advice, False, failure)


def is_worth_learning(failure: Failure, run: Run | None = None) -> bool:
    """Not a failing test, and not a path that the agent guessed."""
    is_about_an_operand = run is None or run.only_looks or run.handles_files or run.program == "python"
    line = failure.lines[0]
    if is_about_an_operand and _GUESSED_A_PATH.search(line) and line.startswith(failure.program):
        return False
    return not (failure.is_own_bug and _IS_A_TEST_FAILING.search(headline(failure)))


def _once(advice: Advice, has_worked: bool, failure: Failure) -> Iterator[Outcome]:
    outcome = "worked" if has_worked else "failed"
    if advice.outcome not in ("worked", outcome):
        advice.outcome = outcome
        yield Outcome(advice.lesson, has_worked, failure)
