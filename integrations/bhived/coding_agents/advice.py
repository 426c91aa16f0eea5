"""Decides what the model is told at a host's event: lessons, a reminder to write one, or nothing."""

from typing import Any

from bhived.recall import Ledger, Recall

from .choice import Choice
from .conversations import Memory
from .events import Event
from .notices import Advice


def text_for(event: Event, choice: Choice, recall: Recall[Any], memory: Memory) -> Advice:
    """Gets each conversation's events one at a time, in order. `memory` is that conversation's, and is updated.

    What the host cannot take at this event, or does not wait for, is handed over at the conversation's next one.
    """
    if event.kind == "restart":
        memory.ledger = []
    if event.kind not in ("prompt", "command"):
        return Advice()
    ledger = Ledger(memory.ledger)
    block = recall.block_for(event.prompt, results=[event.result] if event.result else [], ledger=ledger)
    memory.ledger = ledger.entries
    return Advice(block)
