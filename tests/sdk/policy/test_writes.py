import asyncio
import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from subprocess import PIPE

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import bhived
from bhived.function_calling import FunctionTools
from bhived_server import faults
from support import LESSON, TEXT, TITLE, eventually

WRITES = "/v1/memories"


def idempotency_keys(hive):
    return [request.headers["idempotency-key"] for request in hive.requests if request.path == WRITES]


def test_a_lost_reply_is_replayed(client, hive):
    hive.script(faults.lost_reply(), path=WRITES)
    assert client.write_instruction(**LESSON).replayed
    assert len(hive.lessons()) == len(set(idempotency_keys(hive))) == 1


def test_a_write_in_progress_is_polled_as_the_server_asks(client, hive, clock):
    in_progress = '{"detail": {"error": "write_in_progress"}}'
    hive.script(
        faults.in_progress(2),
        faults.in_progress(0),
        faults.in_progress(900),
        faults.respond(409, in_progress, {"Retry-After": "nan"}),
        faults.respond(409, in_progress, {"Retry-After": formatdate(0, usegmt=True)}),
        faults.respond(409, '{"error": "write_in_progress", "retry_after_seconds": 1.5}'),
        path=WRITES,
    )
    client.write_instruction(**LESSON)
    assert clock.waits == [2, 0.25, 30, 5, 0.25, 1.5]


def test_polling_stops_at_the_deadline(client, hive, clock):
    hive.always(faults.in_progress(30), path=WRITES)
    with pytest.raises(bhived.WriteOutcomeUnknownError) as raised:
        client.write_instruction(**LESSON)
    assert (raised.value.reason, sum(clock.waits)) == ("in_progress", 120)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (faults.lost_reply(), "network"),
        (faults.respond(502, commit=True), "server_error"),
        (faults.respond(200, "<html>", commit=True), "server_error"),
        (faults.respond(201, "{}", commit=True), "server_error"),
    ],
)
def test_the_key_is_kept_across_clients_until_the_outcome_is_known(connect, hive, fault, reason):
    hive.script(fault, fault, faults.rate_limited(), faults.respond(401), path=WRITES)
    for _ in range(3):  # The 429 and the 401 say nothing about the first attempt.
        with pytest.raises(bhived.WriteOutcomeUnknownError) as raised:
            connect().write_instruction(**LESSON)
        assert raised.value.reason == reason
    assert connect().write_instruction(**LESSON).replayed
    assert len(set(idempotency_keys(hive))) == 1

    with pytest.raises(bhived.DuplicateLessonError) as raised:
        connect().write_instruction(**LESSON)
    assert (raised.value.duplicate_of, raised.value.similarity) == (hive.lessons()[0]["id"], 1)
    assert len(set(idempotency_keys(hive))) == 2


def test_a_failed_plan_check_does_not_deny_an_earlier_attempt(client, hive):
    hive.script(faults.lost_reply(), faults.lost_reply(), path=WRITES)
    for _ in range(2):
        with pytest.raises(bhived.WriteOutcomeUnknownError):
            client.write_instruction(**LESSON)
        hive.always(faults.rate_limited())


def test_a_first_refusal_means_not_saved(client, hive):
    hive.script(faults.rate_limited(), path=WRITES)
    with pytest.raises(bhived.RateLimitError):
        client.write_instruction(**LESSON)


def test_pending_writes_do_not_cross_keys(connect, hive):
    hive.script(faults.respond(500), faults.respond(500), path=WRITES)
    with pytest.raises(bhived.WriteOutcomeUnknownError):
        connect().write_instruction(**LESSON)
    connect(hive.create_key()).write_instruction(**LESSON)
    assert len(set(idempotency_keys(hive))) == 2


def test_a_cancelled_write_keeps_its_key(configured):
    configured.script(faults.hang(commit=True), path=WRITES)

    async def cancel_and_repeat():
        client = bhived.AsyncBhivedClient()
        task = asyncio.create_task(client.write_instruction(**LESSON))
        await asyncio.to_thread(eventually, configured.lessons)
        task.cancel()
        await asyncio.wait([task])
        return await client.write_instruction(**LESSON)

    assert asyncio.run(cancel_and_repeat()).replayed


FAULTS = [
    faults.hang(),
    faults.hang(commit=True),
    faults.lost_reply(),
    faults.respond(500),
    faults.respond(502, commit=True),
    faults.rate_limited(),
    faults.respond(401),
    faults.in_progress(1),
]
NUMBERS = itertools.count()


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(script=st.lists(st.sampled_from(FAULTS), max_size=6), rounds=st.lists(st.integers(1, 3), min_size=1, max_size=3))
def test_what_a_writer_is_told_is_true_under_any_faults(configured, clock, script, rounds):
    """Each round makes some identical calls at once."""
    hive, text = configured, f"{TEXT} Seen in case{next(NUMBERS)}."
    hive.recover()
    hive.script(*script, path=WRITES)

    def write(_):
        try:
            return bhived.BhivedClient(timeout=0.15).write_instruction(text, TITLE)
        except bhived.BhivedError as error:
            return error

    for callers in rounds:
        with ThreadPoolExecutor(callers) as pool:
            outcomes = list(pool.map(write, range(callers)))
        stored = [lesson["id"] for lesson in hive.lessons() if lesson["text"] == text]
        assert len(stored) <= 1
        saved = {outcome.bhived_id for outcome in outcomes if isinstance(outcome, bhived.WriteResult)}
        duplicates = {each.duplicate_of for each in outcomes if isinstance(each, bhived.DuplicateLessonError)}
        assert saved | duplicates <= set(stored)
        if saved or duplicates:
            break
        if not any(isinstance(outcome, bhived.WriteOutcomeUnknownError) for outcome in outcomes):
            assert stored == []


def test_a_refusal_is_not_final_while_an_identical_call_is_under_way(configured):
    approving, approved = threading.Event(), threading.Event()
    slow = bhived.BhivedClient(approve=lambda _: approving.set() or approved.wait())
    configured.script(faults.rate_limited(), path=WRITES)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(slow.write_instruction, **LESSON)
        approving.wait()
        try:
            with pytest.raises(bhived.WriteOutcomeUnknownError):
                bhived.BhivedClient().write_instruction(**LESSON)
        finally:
            approved.set()
    assert first.result().action_performed == "created"


def test_a_passing_fault_in_the_plan_check_may_be_tried_again(configured, clock):
    tools = FunctionTools(private_only=True)
    configured.script(faults.respond(503), faults.respond(503))
    assert "try again later" in tools.run("bhived_write_update", LESSON)
    assert "Lesson created" in tools.run("bhived_write_update", LESSON)


@pytest.mark.parametrize("is_open", [True, False])
def test_a_write_to_a_locked_embedded_hive_is_not_saved(connect, tmp_path, monkeypatch, clock, is_open):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    client = connect(api_url=f"sqlite:///{tmp_path}/lessons.db", timeout=0.2)
    if is_open:
        client.query(TITLE)
    program = "import sqlite3; c = sqlite3.connect('lessons.db'); c.execute('BEGIN EXCLUSIVE'); input('locked\\n')"
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, stdin=PIPE, stdout=PIPE) as other:
        other.stdout.readline()
        with pytest.raises(bhived.APIError, match="locked") as raised:
            client.write_instruction(**LESSON)
        other.communicate(b"\n")
    assert (raised.value.code, clock.waits) == ("storage_busy", [])
    assert client.write_instruction(**LESSON).action_performed == "created"
