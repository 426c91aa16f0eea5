"""Tells whether a run does the same job as one that failed, and what is new in it."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from bhived.failures import Failure

from ._actions import Action, Run, is_setting

_WORD = re.compile(r"[^\W_]+")
# With one of these, a run does only a part of the job.
_PICKS_TESTS = re.compile(r"(?:-k|-run|-Dtest|--(?:grep|filter|tests|testNamePattern|test-name-pattern|lf|co))(?:=.*)?")


def words_in(*texts: str) -> set[str]:
    return {word for text in texts for word in _WORD.findall(text.lower())}


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def is_named(word: str, text: str) -> bool:
    return bool(word) and re.search(rf"(?i)(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None


def headline(failure: Failure) -> str:
    return failure.query or failure.lines[0]


def failed_run(actions: Sequence[Action], failure: Failure) -> Run | None:
    """Of a chain, the run that the failure comes from."""
    runs = [action for action in actions if isinstance(action, Run)]
    program = failure.program.rstrip("0123456789.")
    working = [run for run in runs if run.program == program] or [run for run in runs if not run.only_looks] or runs
    return working[-1] if working else None


def does_same_job(failed: Run, failure: Failure, run: Run, scripts: tuple[str, str]) -> bool:
    """`scripts` are the two runs' own code, where it is known."""
    if failed.is_tool or run.is_tool:
        return failed.launch == run.launch and not run.only_looks and _is_same_call(failed, failure, run)
    if run.only_looks > failed.only_looks or run.handles_files > failed.handles_files:
        return False
    if run.program == failed.program and all(scripts) and (failed.operands != run.operands or not run.operands):
        return overlap(words_in(scripts[0]), words_in(scripts[1])) >= 0.5
    picks_tests = re.search("test|jest|spec|mocha", _job_of(run)) and any(
        map(_PICKS_TESTS.fullmatch, new_words(failed, run))
    )
    if failed.script != run.script or picks_tests:
        return False
    if run.program == failed.program:
        return _has_same_object(failed, failure, run)
    return _stands_in_for(failed, failure, run)


def new_words(failed: Run, run: Run) -> list[str]:
    """What a run has that the failed one lacked. Of a tool, the words that are new in its arguments."""
    if run.is_tool:
        known = words_in(*failed.arguments)
        return [
            word for each in changed_arguments(failed, run) for word in _WORD.findall(each) if word.lower() not in known
        ]
    return [word for word in run.words if word not in failed.words]


def changed_arguments(failed: Run, run: Run) -> list[str]:
    return [each for each in run.arguments if each not in failed.arguments]


def _has_same_object(failed: Run, failure: Failure, run: Run) -> bool:
    """`make test` with an option is the same job, and `make clean` is not."""
    dropped = [word for word in failed.operands if word not in run.operands]
    added = [word for word in run.operands if word not in failed.operands]
    if not dropped:  # What follows a new option is its value.
        options = [index for index, word in enumerate(run.arguments) if is_setting(word) and word not in failed.words]
        return not added or bool(options and options[0] < run.arguments.index(added[0]))
    if not added:
        return bool(run.operands) and all(_is_value_of_option(word, failed) for word in dropped)
    if all(_is_value_of_option(word, failed) for word in dropped) and set(run.operands) - set(added):
        return True
    # It got a name wrong, and the error says so or all else is the same.
    is_blamed = words_in(*dropped) - words_in(*added) <= words_in(headline(failure))
    shares_a_file = any(_is_file(word) for word in set(failed.operands) - set(dropped))
    is_like = SequenceMatcher(None, " ".join(dropped)[:300], " ".join(added)[:300]).ratio() >= 0.6
    return is_like and (is_blamed or shares_a_file or " " in dropped[0])


def _stands_in_for(failed: Run, failure: Failure, run: Run) -> bool:
    """Another program for the same job: `bin/test` for `pytest`, `pnpm` for `npm`, `clang` for `gcc`."""
    old, new = _job_of(failed), _job_of(run)
    is_blamed = any(is_named(failed.program, value) for value in failure.values) or (
        re.search(rf"(?:named|found:?) '?{re.escape(failed.program)}\b", headline(failure)) is not None
    )
    shared = set(failed.operands) & set(run.operands)
    if "test" in old and "test" in new:
        return is_blamed or bool(shared)
    if failed.program in run.operands:  # It is being installed.
        return False
    common = SequenceMatcher(None, failed.program, run.program).find_longest_match()
    is_kin = common.size >= 3 or (common.size == 2 and common.a == common.b == 0)
    has_same_operands = bool(shared) and set(failed.operands) <= set(run.operands)
    has_same_subcommand = has_same_operands and failed.operands[0].isalpha() and not failed.handles_files
    return has_same_operands and (is_blamed or is_kin or len(shared) > 1 or has_same_subcommand)


def _is_same_call(failed: Run, failure: Failure, run: Run) -> bool:
    """The same request put right, and no request about something else."""
    before = dict(each.split("=", 1) for each in failed.arguments)
    after = dict(each.split("=", 1) for each in run.arguments)
    for name in before.keys() & after.keys():
        old, new = (words_in(each[name].partition("?")[0]) for each in (before, after))
        is_address = re.match(r"/|\w+://", before[name]) is not None
        if is_address and old != new and (_are_numbers(old ^ new) or not _is_about_the_address(failure, old - new)):
            return False
    old, new = words_in(*failed.arguments), words_in(*run.arguments)
    return len(old & new) >= 0.6 * len(old)


def _is_about_the_address(failure: Failure, dropped: set[str]) -> bool:
    return re.search(r"\b(?:30[178]|404|410)\b", headline(failure)) is not None and len(dropped) <= 1


def _are_numbers(words: Iterable[str]) -> bool:
    return all(re.search(r"\d", word) and not re.fullmatch(r"v\d", word) for word in words)


def _job_of(run: Run) -> str:
    """Its program, with the script or the subcommand that it runs."""
    is_interpreter = re.match(r"python|node|ruby|perl|(?:ba)?sh$", run.program)
    named = [each.rpartition("/")[2] for each in run.operands[:2] if not _is_file(each)]
    runner = run.operands[0].rpartition("/")[2] if is_interpreter and run.operands else ""
    if re.match(r"test_|.*_test\.", runner):  # A script of the agent's own.
        return run.program
    return " ".join([run.program, runner, *named[:1]]) if "install" not in named else run.program


def _is_file(word: str) -> bool:
    return re.fullmatch(r"\S*(?:/\S+|\.\w{1,5})", word) is not None


def _is_value_of_option(word: str, run: Run) -> bool:
    index = run.arguments.index(word)
    return index > 0 and re.fullmatch(r"--?[\w-]+", run.arguments[index - 1]) is not None and not _is_file(word)
