"""Decides what the model is told at a host's event: lessons, a reminder to write one, or nothing."""

from typing import Any

from bhived.recall import Ledger, Recall

from .conversations import Memory
from .events import Event


def text_for(event: Event, recall: Recall[Any], memory: Memory) -> str | None:
    """`memory` is that of the event's conversation, and is updated."""
    if event.is_reset:
        memory.ledger = []
        return None
    ledger = Ledger(memory.ledger)
    block = recall.block_for(event.prompt, results=[event.result] if event.result else [], ledger=ledger)
    memory.ledger = ledger.entries
    return block
