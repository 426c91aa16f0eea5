"""The failures that a lesson keeps beside its text, so that it is found whatever words the text has."""

from collections.abc import Sequence
from typing import Any

from bhived_server.keys import Caller, changes
from bhived_server.keys.callers import not_allowed
from bhived_server.lessons.reading import may_edit
from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.tables import PUBLIC
from bhived_spec import LIMITS

Failure = dict[str, Any]
"""As the API has it."""


def joined(kept: Sequence[Failure], new: Sequence[Failure]) -> list[Failure]:
    """Each once. The first stays for good, since the lesson was written for it."""
    failures = list({failure["lines"][0]: failure for failure in map(_to_keep, [*kept, *new])}.values())
    del failures[1 : 1 - LIMITS["kept_failures"]]
    return failures


def attach(store: Store, lesson: Lesson, new: Sequence[Failure]) -> None:
    if store.team != PUBLIC and (failures := joined(lesson.failures, new)) != lesson.failures:
        store.update(lesson.number, failures=failures, failure_vectors=None)


def detach(store: Store, caller: Caller, lesson: Lesson) -> None:
    if not may_edit(caller, lesson):
        raise not_allowed("Only its author or an admin can delete the failures that a lesson keeps.")
    store.update(lesson.number, failures=[], failure_vectors=None)
    changes.record(store.connection, caller, "failures.detached", lesson.id)


def _to_keep(failure: Failure) -> Failure:
    lines = failure["lines"][: LIMITS["served_failure_lines"]]
    values = [value for value in failure.get("values", ()) if any(value in line for line in lines)]
    return {"program": failure.get("program", ""), "lines": lines, "values": values}
