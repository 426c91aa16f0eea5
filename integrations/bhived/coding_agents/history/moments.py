"""Finds what a transcript has to teach. It needs no hive, so each core can read a transcript of its own."""

import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

from bhived.failures import Failure
from bhived.learning import Fixed, Followed, Journal

from .records import Warn
from .transcript import Transcript

_MOST_PROCESSES = 8


class Moment(NamedTuple):
    """An event at which a failure was first met, or was got past."""

    folder: str
    call_id: str
    time: float
    failures: list[Failure]
    fixes: list[Fixed]


def moments_of_each(transcripts: Sequence[Transcript], warn: Warn) -> Iterator[list[Moment]]:
    """In the order of the transcripts."""
    count = min(os.cpu_count() or 1, _MOST_PROCESSES)
    ignoring_ctrl_c = signal.SIGINT, signal.SIG_IGN  # It is for the parent to act on.
    with ProcessPoolExecutor(count, get_context("spawn"), signal.signal, ignoring_ctrl_c) as processes:
        for moments, warnings in processes.map(_read, transcripts):
            for warning in warnings:
                warn(warning)
            yield moments


def _read(transcript: Transcript) -> tuple[list[Moment], list[str]]:
    journal, met, moments, warnings = Journal(), set[tuple[str, str]](), list[Moment](), list[str]()
    for event in transcript.events(warnings.append):
        followed = Followed(journal, learns=True)
        followed.take(event.steps)
        failures = [each for each in followed.failures if (event.folder, each.signature) not in met]
        met.update((event.folder, each.signature) for each in failures)
        fixes = [finding for finding in followed.findings if isinstance(finding, Fixed)]
        if failures or fixes:
            moments.append(Moment(event.folder, event.call_id, event.time, failures, fixes))
    return moments, warnings
