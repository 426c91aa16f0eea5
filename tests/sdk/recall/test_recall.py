import asyncio
import copy
import logging
import subprocess
import sys
import threading

import httpx
import pytest

import bhived
from bhived.recall import Recall, ToolResult
from bhived.recall._pauses import COOL_DOWN_SECONDS
from bhived_server import faults
from support import QUESTION, TEXT, TITLE, eventually, searches


@pytest.fixture(params=["sync", "async"])
def ask(request, configured):
    configured.add(TITLE, TEXT)
    if request.param == "sync":
        return lambda recall, text=QUESTION: recall.block_for(text)
    return lambda recall, text=QUESTION: asyncio.run(recall.ablock_for(text))


@pytest.mark.parametrize("option", [{"top_k": 0}, {"scope": "all"}, {"max_tokens": 99}, {"deadline": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        Recall(**option)


def test_the_default_deadline_is_three_seconds():
    assert Recall().deadline == 3


def test_short_messages_cause_no_search(ask, hive):
    assert [ask(Recall(), text) for text in (None, "", " thanks ")] == [None] * 3
    assert ask(Recall(build_query=lambda _: None)) is None
    assert ask(Recall(build_query=lambda _: 1 / 0)) is None
    assert hive.requests == []


def test_answers_are_cached_until_they_expire(ask, hive, clock):
    recall = Recall(context="python 3.12")
    assert ask(recall) == ask(recall)
    assert ask(recall, "nothing matches this") is ask(recall, "nothing matches this") is None
    assert [body["context"] for body in searches(hive)] == ["python 3.12"] * 2
    clock.skip(601)
    ask(recall)
    assert len(searches(hive)) == 3


def test_the_cache_keeps_keys_and_scopes_apart(ask, hive):
    recall = Recall()
    assert ask(recall)
    other_team, public_only = copy.copy(recall), copy.copy(recall)
    other_team.clients = bhived.BhivedClients(api_key=hive.create_key(team="other"))
    public_only.scope = "global_only"
    assert ask(other_team) is ask(public_only) is None


@pytest.mark.parametrize("fault", [faults.hang(), faults.drip(), faults.warming(), faults.respond(500)])
def test_an_outage_pauses_recall_warns_once_and_ends_by_itself(ask, hive, clock, caplog, fault):
    hive.always(fault)
    assert ask(Recall(deadline=0.2)) is None
    sent = len(hive.requests)
    assert [ask(Recall(), f"{QUESTION} {number}") for number in range(3)] == [None] * 3  # New objects too.
    assert all(body["query"] == QUESTION for body in searches(hive)[sent:])

    hive.script(*[faults.respond(200, '{"query_id": "back"}')])
    clock.skip(COOL_DOWN_SECONDS)
    assert ask(Recall(), "a turn that probes, and does not wait") is None
    eventually(lambda: any("probes" in body["query"] for body in searches(hive)))
    hive.recover()
    assert TEXT in eventually(lambda: clock.skip(1) or ask(Recall()))
    assert [record.levelname for record in caplog.records if record.name == "bhived.recall"] == ["WARNING"]


@pytest.mark.parametrize("fault", [faults.respond(401), faults.respond(403), faults.rate_limited(60)])
def test_a_refused_key_pauses_only_itself(ask, hive, fault):
    hive.script(fault)
    assert ask(Recall()) is ask(Recall()) is None
    assert len(hive.requests) == 1
    assert ask(Recall(api_key=hive.create_key()))


def test_a_rejected_query_pauses_nothing(ask, hive):
    hive.script(faults.respond(422))
    recall = Recall()
    assert ask(recall) is None
    assert ask(recall)


def test_a_late_answer_serves_the_next_call(ask):
    release, asked = threading.Event(), []

    def slow(request):
        asked.append(request)
        release.wait()
        return httpx.Response(200, json={"public_recommendations": [{"title": "late", "text": "but good"}]})

    client = bhived.BhivedClient(http_client=httpx.Client(transport=httpx.MockTransport(slow)))
    recall = Recall(client=client, deadline=0.05)
    assert ask(recall) is None
    release.set()
    assert "late: but good" in eventually(lambda: ask(recall))
    assert len(asked) == 1


def test_a_users_async_http_client_serves_recall(configured):
    configured.add(TITLE, TEXT)

    async def main():
        async with httpx.AsyncClient(headers={"x-mine": "1"}) as http:
            return await Recall(async_client=bhived.AsyncBhivedClient(http_client=http)).ablock_for(QUESTION)

    assert TEXT in asyncio.run(main())
    assert configured.requests[0].headers["x-mine"] == "1"


def test_raise_on_error_raises_during_the_pause_too(ask, hive):
    hive.script(faults.respond(401))
    for _ in range(2):
        with pytest.raises(bhived.AuthenticationError):
            ask(Recall(raise_on_error=True))


def test_cancellation_propagates(configured):
    configured.always(faults.hang())
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(Recall(deadline=60).ablock_for(QUESTION), 0.05))


def test_a_search_that_hangs_does_not_hold_up_exit(configured, monkeypatch):
    configured.always(faults.hang())
    monkeypatch.setenv("BHIVED_TIMEOUT", "3600000")
    program = "import asyncio, bhived.recall as r; asyncio.run(r.Recall(deadline=0.3).ablock_for('a long question'))"
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True)
    assert finished.stderr.count("\n") == 1
    assert "recall skipped" in finished.stderr


def test_on_recall_and_the_log_name_the_lessons_but_not_the_users_text(ask, hive, caplog):
    caplog.set_level(logging.DEBUG, "bhived.recall")
    told = []
    recall = Recall(on_recall=lambda recalled: told.append(recalled) or 1 / 0)
    assert ask(recall)
    hive.script(faults.respond(400, "cannot parse: my private words"))
    ask(recall, "my private words")
    lesson_id = hive.lessons()[0]["id"]
    assert [[lesson.id for lesson in each.lessons] for each in told] == [[lesson_id]]
    assert lesson_id in caplog.text
    assert "private words" not in caplog.text
    assert "How do I fix it" not in caplog.text


def test_a_short_prompt_in_chinese_is_searched(configured):
    configured.add("数据库连接超时", "数据库连接超时的时候，请把连接池调大。")
    assert "连接池" in Recall().block_for("数据库连接超时")


@pytest.mark.parametrize(
    ("verdict", "output", "is_shown"),
    [(True, "state: NoRegionError", True), (TITLE, {"code": 7}, True), (False, f"Error: {TITLE}", False)],
)
def test_a_program_can_say_what_a_failure_is(configured, verdict, output, is_shown):
    configured.add(TITLE, f"state: NoRegionError. {TEXT}")
    recall = Recall(is_failure=lambda result: verdict if result.tool == "deploy" else None)
    assert bool(recall.block_for(results=[ToolResult(output, tool="deploy")])) == is_shown
