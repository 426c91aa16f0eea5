"""Decides what the model is told at a host's event: lessons, a reminder to write one, or nothing."""

from typing import Any

from bhived.failures import ToolResult, find_failure
from bhived.recall import Ledger, Recall
from bhived_spec.hosts import WRITE_BACK

from .conversations import Memory
from .events import Event
from .write_back import lies_outside_the_task, runs_in

_MOST_UNEXPLAINED = 50


def text_for(event: Event, recall: Recall[Any], memory: Memory) -> str | None:
    """`memory` is that of the event's conversation, and is updated."""
    if event.is_reset:
        memory.ledger = []
        return None
    ledger = Ledger(memory.ledger)
    block = recall.block_for(event.prompt, results=[event.result] if event.result else [], ledger=ledger)
    memory.ledger = ledger.entries
    reminder = _reminder(event.result, ledger, memory) if event.result and not memory.was_reminded else None
    return "\n\n".join(filter(None, [block, reminder])) or None


def _reminder(result: ToolResult, ledger: Ledger, memory: Memory) -> str | None:
    failure = find_failure(result)
    if failure and ledger.matched(failure) is False and lies_outside_the_task(failure):
        failed = [run for run, program in runs_in(result.command).items() if program == failure.program]
        memory.unexplained = [*memory.unexplained, *failed[-1:]][-_MOST_UNEXPLAINED:]
    elif not failure and memory.unexplained and runs_in(result.command).keys() & set(memory.unexplained):
        memory.unexplained, memory.was_reminded = [], True
        return WRITE_BACK
    return None
