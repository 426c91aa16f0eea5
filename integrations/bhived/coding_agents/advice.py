"""Decides what is said at a host's event: lessons for the model, and a line about them for the person."""

from typing import Any

from bhived import BhivedClients, Lesson, LessonWarning, StoredLesson
from bhived._core.recent import Recent
from bhived.learning import wait_until_sent
from bhived.recall import Entry, Ledger, Recall, Recalled, Remark
from bhived_results.text import shorten

from .choice import Choice
from .events import Event, needs_answer
from .notices import Advice, Notice
from .sharing import share_learned
from .sources import has_server_extra, with_every_source

_SECONDS_AT_THE_END = 0.5
_SECONDS_FOR_A_TRANSCRIPT = 0.2
_LONGEST_TITLE = 80

# A lesson may be learned in the background, after its event has been answered.
_untold: Recent[str, list[Notice]] = Recent(512)


def text_for(event: Event, choice: Choice, recall: Recall[Any], entries: list[Entry]) -> Advice:
    """Gets each conversation's events one at a time, in order. `entries` is its ledger, and is updated.

    What the host cannot take at this event, or does not wait for, is handed over at the conversation's next one.
    """
    notices = _untold.setdefault(event.conversation, [])
    learns = choice.learns and has_server_extra()
    client = with_every_source(recall.clients.sync, choice, creates_private_hive=learns)
    learned_ids = set()

    def on_learn(lesson: StoredLesson) -> None:
        learned_ids.add(lesson.id)
        notices.append(Notice(f"learned {_named(lesson)}"))
        if choice.shares_learned:
            share_learned(client, lesson)

    def on_recall(recalled: Recalled) -> None:
        shown: list[Lesson | LessonWarning] = [*recalled.lessons, *recalled.warnings]
        notices.extend(Notice(f"showed the agent {_named(each)}") for each in shown if each.id not in learned_ids)

    block = None
    if event.kind == "end":
        wait_until_sent(_SECONDS_AT_THE_END)
    else:
        ledger = Ledger([] if event.kind == "restart" else entries, event.conversation)
        recall = recall.with_options(
            clients=BhivedClients(client=client), learn=learns, on_learn=on_learn, on_recall=on_recall
        )
        steps = [*(_remark_before(event) if learns and recall.is_following(ledger) else ()), *event.steps]
        block = recall.block_for(event.prompt, results=steps, ledger=ledger)
        entries[:] = ledger.entries
    return Advice(block, [notices.pop(0) for _ in range(len(notices))])


def _remark_before(event: Event) -> list[Remark]:
    """Hooks are not told what the agent says, and some hosts write it to their transcript a moment late."""
    from .history import last_remark  # It needs the server extra, as learning does.

    if not (event.result or event.edits):
        return []
    return [Remark(last_remark(event, wait=0 if needs_answer(event) else _SECONDS_FOR_A_TRANSCRIPT))]


def _named(lesson: Lesson | LessonWarning | StoredLesson) -> str:
    return f"{shorten(lesson.title, _LONGEST_TITLE)} ({lesson.id})"
