"""A server's threads take turns at running Python."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest

from bhived_server import turns as module
from bhived_server.turns import Turns, end_turn, out_of_turn


@pytest.fixture
def turns(monkeypatch):
    """Those that do not expire within a test."""
    monkeypatch.setattr(module, "_EXPIRY_SECONDS", 3600)
    return Turns()


def test_one_thread_works_at_a_time_also_after_a_wait_or_an_error(turns):
    working, company = [], []

    def step():
        working.append(1)
        time.sleep(0)
        company.append(len(working))
        working.pop()

    def work():
        step()
        with out_of_turn():
            time.sleep(0)
        step()
        raise LookupError

    with ThreadPoolExecutor(6) as threads:
        done = [threads.submit(turns.run, work) for _ in range(200)]
    assert {type(each.exception()) for each in done} == {LookupError}
    assert company == [1] * 400


def test_threads_that_are_out_of_turn_run_side_by_side(turns):
    meeting = threading.Barrier(3, timeout=30)
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(turns.run, [out_of_turn()(meeting.wait)] * 3)) == [0, 1, 2]


def test_a_thread_that_is_stuck_in_its_turn_stalls_no_other():
    meeting = threading.Barrier(3, timeout=30)
    with ThreadPoolExecutor(3) as threads:
        assert sorted(threads.map(Turns().run, [meeting.wait] * 3)) == [0, 1, 2]


def test_a_thread_that_gets_a_copy_of_the_context_does_not_get_the_turn(turns):
    with ThreadPoolExecutor(1) as helper:
        ended = turns.run(lambda: [helper.submit(copy_context().run, end_turn).result(), end_turn()])
    assert ended == [None, turns]
