"""Puts what mattered in an episode into words that the next model can act on."""

import re
from collections.abc import Container, Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from bhived.failures import Failure
from bhived.guard import mask_credentials
from bhived_results.text import one_line, shorten
from bhived_spec import texts

from ._actions import Run, is_setting
from ._episodes import Episode, Passage
from ._files import Change, holds_settings, names_in
from ._jobs import changed_arguments, headline, is_named, new_words, words_in
from ._risks import risk_of

_MOST_STEPS, _MOST_LINES, _MOST_MARKS = 3, 4, 20
_LONGEST_COMMAND, _LONGEST_LINE, _LONGEST_REASON, _LONGEST_ERROR = 240, 100, 200, 80
_LARGE_EDIT = 40  # lines
_SAYS_NOTHING = re.compile(r"""\W*$|#|//|\*|\"\"\"|(?:print|console\.log|echo|try|except|else|pass|return|assert)\b""")
_ONLY_SAYS_MORE = re.compile(r"-v+|-q+|--(?:verbose|verbosity|quiet|debug|tb)(?:=.*)?")
_EXPLAINS = re.compile(r"(?i)\b(?:because|since|needs?|must|should|requires?|instead|forgot|missing|not|\w+n't)\b")
_QUOTED_RUN = 6
"""So many words in a row from a tool's output make a sentence the tool's, and not the agent's."""


class Fix(NamedTuple):
    """As the API has it."""

    title: str
    text: str
    marks: list[str]
    depends_on_values: bool
    risk: str | None


def fix_of(episode: Episode, passage: Passage, written: Container[str]) -> Fix | None:
    """None if nothing in between explains why it passed, or if the task's own code does."""
    failed, failure, run = episode.run, episode.failure, passage.run
    novel = [word for word in new_words(failed, run) if not (passage.changes and word in written)]
    has_other_fix = bool(passage.changes or passage.between or passage.lead)
    if has_other_fix:  # Then `python3` for `python` is no more than chance.
        novel = [word for word in novel if word.rstrip("0123456789.") != failed.program]
    novel = [word for word in novel if not _ONLY_SAYS_MORE.fullmatch(word)]
    was_reordered = not new_words(failed, run) and run.words != failed.words
    has_changed = bool(novel) or (was_reordered and not passage.changes)
    steps = _steps_that_mattered(passage, failure, novel if has_changed else None)
    is_explained = any(_is_called_for(step, failure) for step in steps)
    changes = [each for each in passage.changes if _matters(each, episode, is_explained)]
    if passage.has_changed_the_code and not has_changed:
        steps, changes = [each for each in steps if _is_called_for(each, failure)], []
    if failure.is_own_bug:
        steps = [each for each in steps if "install" in each.arguments]
        has_changed = has_changed and (any(map(is_setting, novel)) or run.program != failed.program)
    remarks = list(_own_sentences(passage.remarks, failure))
    edits = [shown for change in changes[:2] if (shown := _edit_lines(change, episode, remarks))]
    if not (has_changed or steps or edits):
        return None

    lines = [line for each in edits for line in each.lines] + [_typed(step) for step in steps]
    marks = [mark for each in edits for mark in each.marks] + [_mark(step) for step in steps]
    if has_changed:
        lines.append(_typed(run, failed))
        marks += _marks_of_change(failed, run, novel)
    start = texts.FIX_INSTEAD if has_changed else texts.FIX_AFTER
    reason = _reason(remarks, words_in(*marks), failure)
    text = "\n".join([start.format(command=_shortened(failed.text, 60)), *lines, *reason])
    values = [value for value in failure.values if value in failure.lines[0]]
    about = " ".join([*failed.words, *(lines if steps or not edits else marks)])
    return Fix(
        title=_title(failure),
        text=text,
        marks=[mark[:200] for mark in dict.fromkeys(marks) if mask_credentials(mark) == mark][:_MOST_MARKS] or ["…"],
        depends_on_values=failure.is_own_bug or any(value.lower() in about.lower() for value in values),
        risk=risk_of(steps, _as_a_command(run, novel) if has_changed else [], passage.changes, written),
    )


def _steps_that_mattered(passage: Passage, failure: Failure, novel: Sequence[str] | None) -> list[Run]:
    """If the command itself has changed, that is the fix, with only the steps that it builds on."""
    steps = passage.between
    if novel is not None:
        needed = words_in(*novel, "install")
        steps = [step for step in steps if _is_called_for(step, failure) or needed & words_in(*step.operands)]
    elif called_for := [index for index, step in enumerate(steps) if _is_called_for(step, failure)]:
        steps = steps[called_for[0] :]
    return [*steps, *passage.lead][-_MOST_STEPS:]


def _is_called_for(step: Run, failure: Failure) -> bool:
    """It is about a name in the error, or the output itself suggests it."""
    text = " ".join(step.arguments).lower()
    is_suggested = bool(step.operands) and is_named(f"{step.program} {step.operands[0]}", "\n".join(failure.lines[:20]))
    return is_suggested or any(
        len(value) > 2 and value.lower() in text for value in failure.values if value in headline(failure)
    )


def _matters(change: Change, episode: Episode, is_explained: bool) -> bool:
    """`is_explained` says that a step already answers what the error names."""
    if holds_settings(change.path) or episode.failure.is_own_bug:
        return holds_settings(change.path)
    touched = " ".join([change.path, *change.removed, change.command])
    is_in_the_error = any(is_named(value, touched) for value in episode.failure.values[:3])
    if is_explained:
        return is_in_the_error and bool(change.command)
    return is_in_the_error or not change.is_new_file


class _Shown(NamedTuple):
    lines: list[str]
    marks: list[str]


def _edit_lines(change: Change, episode: Episode, remarks: Sequence[str]) -> _Shown | None:
    """Of a script that was written again, the few lines that bring in what the error or the agent speaks of."""
    if change.command:
        return _Shown(
            [f"$ {_shortened(change.command, _LONGEST_COMMAND)}"], sorted(change.new_names) or [change.command]
        )
    failure = episode.failure
    spoken_of = names_in(" ".join(remarks)) | names_in(headline(failure))
    added = [line for line in mask_credentials("\n".join(change.added)).splitlines() if not _SAYS_NOTHING.match(line)]

    def weight(line: str) -> float:
        new = names_in(line) & change.new_names
        return sum(1 + 2 * (name in spoken_of) + ("_" in name.strip("_")) for name in new) + 0.5 * bool(
            names_in(line) & spoken_of
        )

    best = sorted(dict.fromkeys(added), key=weight, reverse=True)[:_MOST_LINES]
    if len(added) > _MOST_LINES:
        best = [line for line in best if weight(line) >= max(weight(best[0]) / 2, 1)]
    if len(added) > _LARGE_EDIT and not names_in(" ".join(best)) & change.new_names & spoken_of:
        return None
    removed = [
        line for line in mask_credentials("\n".join(change.removed)).splitlines() if not _SAYS_NOTHING.match(line)
    ]
    blamed = [line for line in removed if len(removed) <= 2 or line in episode.output][:2]
    lines = [f"- {line}" for line in blamed] + [f"+ {line}" for line in dict.fromkeys(added) if line in best]
    if not lines:
        return None
    heading = texts.FIX_EDIT.format(file=basename(change.path) or texts.FIX_SCRIPT)
    marks = sorted(names_in(" ".join(best)) & change.new_names) or sorted(names_in(" ".join(lines)))
    return _Shown([heading, *(shorten(one_line(line), _LONGEST_LINE) for line in lines)], marks)


def _typed(run: Run, failed: Run | None = None) -> str:
    """Of a tool's call, only the arguments that changed: the others may be an end user's data."""
    if run.is_tool:
        arguments = changed_arguments(failed, run) if failed else run.arguments
        dropped = {each.partition("=")[0] for each in failed.arguments} if failed else set()
        dropped -= {each.partition("=")[0] for each in run.arguments}
        listed = [*arguments, *(texts.FIX_WITHOUT.format(name=name) for name in sorted(dropped))]
        return f"$ {run.text}({_shortened(', '.join(listed), _LONGEST_COMMAND)})"
    last_line = run.script.strip().rpartition("\n")[2] if not failed else ""
    return f"$ {_shortened(f'{run.text} {last_line}', _LONGEST_COMMAND)}"


def _mark(step: Run) -> str:
    return " ".join([step.program, *step.arguments[:3]])


def _marks_of_change(failed: Run, run: Run, novel: Sequence[str]) -> list[str]:
    if run.program != failed.program:  # Its operands are this task's.
        return [run.operands[0] if run.program == "python" and run.operands else run.launch[-1]]
    return list(novel) or [word for word in failed.words if word not in run.words] or [run.words[-1]]


def _as_a_command(run: Run, novel: Sequence[str]) -> list[str]:
    """Only what is new can make a fix risky, with the program and the subcommand that give it its meaning."""
    if run.is_tool:
        return [each for each in run.arguments if words_in(each) & words_in(*novel)]
    subcommand = [word for word in run.operands[:1] if word.isalpha() and word not in novel and run.program == "git"]
    return [" ".join([run.program, *subcommand, *novel])]


def _title(failure: Failure) -> str:
    """The error's first sentence, in quotes. What a program goes on to advise must not reach a model as our advice."""
    line = re.sub(r"^(?:\S*sh: (?:line )?\d+: |(?:[a-z_]+\.)+(?=[A-Z]))", "", mask_credentials(failure.lines[0]))
    line = re.split(
        r"(?i)(?<=\w\w)[.!;] |\W+(?:please|run|try|use|you (?:must|should|need)|to fix)\b|https?:|\| *\w*sh\b", line
    )[0]
    return texts.FIX_TITLE.format(error=shorten(one_line(line) or failure.program, _LONGEST_ERROR))


def _own_sentences(remarks: Sequence[str], failure: Failure) -> Iterator[str]:
    output = " ".join(re.findall(r"\w+", "\n".join(failure.lines).lower()))
    for remark in remarks:
        prose = re.sub(r"(?s)```.*?(?:```|$)", "\n", mask_credentials(remark))
        for sentence in re.split(r"(?<=[.!?])\s+|\n+", prose):
            words = re.findall(r"\w+", sentence.lower())
            runs = (" ".join(words[start : start + _QUOTED_RUN]) for start in range(len(words) - _QUOTED_RUN + 1))
            if len(words) > 3 and len(sentence) <= _LONGEST_REASON and not any(run in output for run in runs):
                yield re.sub(r"^(?:Ah|Oh|OK|Okay|Hmm|Wait|Right|I see)\W+", "", one_line(sentence))


def _reason(sentences: Sequence[str], fix_words: set[str], failure: Failure) -> list[str]:
    """The one sentence that best ties the error to the fix."""
    error_words = {word for word in words_in(headline(failure)) if len(word) > 3}

    def weight(sentence: str) -> int:
        words = words_in(sentence)
        return (2 * len(words & fix_words) + min(len(words & error_words), 2)) * bool(_EXPLAINS.search(sentence))

    best = max(sentences, key=weight, default="")
    is_safe = not risk_of([], [best], [], ()) and "http" not in best
    return [texts.FIX_REASON.format(reason=best)] if weight(best) >= 2 and is_safe else []


def _shortened(command: str, limit: int) -> str:
    return shorten(one_line(mask_credentials(command)), limit)
