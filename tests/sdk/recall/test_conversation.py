import json
import threading
from contextlib import contextmanager

import httpx
import pytest

import bhived
from bhived._transport import flow
from bhived.recall import Conversation, Ledger, Message, MessageFormat, Recall, ToolResult, _memory, _recall
from bhived_server import faults
from bhived_server.testing import LocalHive
from support import QUESTION, TEXT, TITLE, eventually, github_token, searches

FAILURE = ToolResult("botocore.exceptions.NoRegionError: boto3 in Lambda has no region", "python app.py", 1)
UNKNOWN = ToolResult("fatal: zebras are on strike", "git pull", 128)
REPLY = Message("model", "done")


class Chat:
    """A framework whose messages are our own view, and whose side state goes through JSON."""

    def __init__(self, recall, messages=()):
        self.recall, self.messages, self.saved, self.reads = recall, list(messages), "[]", 0

    def send(self, message):
        self.messages.append(message)
        message_format = MessageFormat(self.read, lambda message, block: [message, Message("user", block)])
        conversation = Conversation(self.messages, message_format, json.loads(self.saved))
        sent = self.recall.messages_for(conversation)
        self.saved = json.dumps(conversation.ledger.entries)
        self.messages.append(REPLY)
        return [each.text for each in sent]

    def read(self, message):
        self.reads += 1
        return message


@pytest.fixture(autouse=True)
def _one_lesson(configured):
    configured.add(TITLE, TEXT)


def slow_client(wait):
    def answer(request):
        wait()
        return httpx.Response(200, json={"public_recommendations": [{"id": "1", "title": "late", "text": "but good"}]})

    return bhived.BhivedClient(http_client=httpx.Client(transport=httpx.MockTransport(answer)))


def test_a_ledger_stops_repeats_and_holds_none_of_the_users_text(hive):
    recall, ledger = Recall(context="python 3.12"), Ledger()
    assert TEXT in recall.block_for(results=[FAILURE, UNKNOWN, FAILURE], ledger=ledger)
    ledger = Ledger(json.loads(json.dumps(ledger.entries)))
    assert recall.block_for(QUESTION, results=[FAILURE, UNKNOWN], ledger=ledger) is None
    assert sorted(body["context"] for body in searches(hive)) == [
        "git\npython 3.12",
        "python\npython 3.12",
        "python 3.12",
    ]
    assert "zebra" not in str(ledger.entries)


def test_error_lines_go_through_the_guard(hive):
    Recall().block_for(results=[ToolResult(f"fatal: the token {github_token()} has expired", exit_code=128)])
    assert searches(hive)[0]["query"] == "fatal: the token <redacted> has expired"


def test_a_failure_is_searched_again_if_the_hive_gave_no_answer(hive):
    hive.script(faults.respond(422))
    recall, ledger = Recall(), Ledger()
    assert recall.block_for(results=[FAILURE], ledger=ledger) is None
    assert TEXT in recall.block_for(results=[FAILURE], ledger=ledger)


def test_a_late_answer_goes_after_the_newest_message():
    release = threading.Event()
    chat = Chat(Recall(client=slow_client(release.wait), deadline=0.05))
    assert chat.send(Message("user", QUESTION)) == [QUESTION]
    release.set()
    sent = eventually(lambda: "but good" in (sent := chat.send(Message("tool", "ok")))[-1] and sent)
    assert sent[:3] == [QUESTION, "done", "ok"]


def test_a_server_that_is_always_slow_holds_up_one_turn(monkeypatch, clock):
    waits, release = [], threading.Semaphore(0)
    monkeypatch.setattr(flow.Wait, "run", lambda step: waits.append(step.future))
    chat = Chat(Recall(client=slow_client(release.acquire)))
    for turn in range(6):
        sent = chat.send(Message("user", f"{QUESTION} {turn}"))
        clock.skip(3.3)
        release.release()
        eventually(lambda: all(each.finished() for each in chat.recall._searches._cache._entries.values()))
    assert len(waits) == 1
    assert "".join(sent).count("but good") == 1


def test_lessons_come_back_once_their_block_is_trimmed_away():
    chat = Chat(Recall())
    chat.send(Message("user", "Hello"))
    block = chat.send(Message("user", QUESTION))[-1]
    assert chat.send(Message("tool", results=[FAILURE])) == ["Hello", "done", QUESTION, block, "done", ""]
    del chat.messages[:2]
    assert chat.send(Message("user", "Yes"))[:2] == [QUESTION, block]
    del chat.messages[:2]
    assert TEXT in chat.send(Message("tool", results=[FAILURE]))[-1]


def test_a_lost_block_does_not_come_back_with_its_words():
    """As in a framework that only ever adds to the saved ledger."""
    chat = Chat(Recall())
    chat.send(Message("user", QUESTION))
    lost = json.loads(chat.saved)
    chat.messages.clear()
    chat.send(Message("user", f"{QUESTION} Again."))
    chat.saved = json.dumps(lost + json.loads(chat.saved))
    assert "".join(chat.send(Message("user", QUESTION))).count(TEXT) == 1


def test_a_call_without_a_search_reads_a_few_messages_however_many_there_are():
    reads = []
    for turns in (5, 500):
        chat = Chat(Recall())
        chat.send(Message("user", QUESTION))
        chat.messages += [Message("user", "Go on"), REPLY] * turns
        chat.reads = 0
        assert TEXT in chat.send(Message("tool", results=[ToolResult("ok")]))[1]
        reads.append(chat.reads)
    assert reads[0] == reads[1] < 12


def test_a_ledger_and_the_memory_of_ledgers_are_bounded():
    entry = {"block": "", "anchor": "", "position": 0, "searched": {"a": False}, "late": {}}
    ledger = Ledger([entry | {"block": "shown"}])
    for number in range(5000):
        ledger.add(entry)
        conversation = Conversation([Message("user", id=str(number))], MessageFormat(lambda each: each, None), [entry])
        _memory.keep(conversation, "owner")
    assert (len(ledger.entries), ledger.entries[0]["block"]) == (101, "shown")
    assert len(_memory._ledgers._entries) == 4096


@pytest.fixture
def upstream():
    with LocalHive() as upstream:
        upstream.add("NoRegionError from boto3 in Lambda", "boto3 raises NoRegionError in Lambda: set AWS_REGION.")
        upstream.config = bhived.BhivedConfig(upstream.create_key(hosted=True), upstream.url)
        yield upstream


def test_each_hive_has_its_own_masking_and_its_own_rule_for_failures(hive, upstream):
    told = []
    recall = Recall(upstream=upstream.config, on_recall=told.append, show_query_id=True)
    block = recall.block_for(f"{QUESTION} ann@acme-corp.io {hive.key}", results=[FAILURE])
    assert block.index(TEXT) < block.index("[upstream] NoRegionError")
    assert [lesson.origin for lesson in told[0].lessons] == ["own", "upstream"]
    assert sorted(body["trigger"] for body in searches(hive)) == ["failure", "message"]
    assert "ann@acme" in str(searches(hive))
    assert [body["query"] for body in searches(upstream)] == [f"{QUESTION} <email> <api-key>"]


def test_an_upstream_that_hangs_costs_only_its_own_lessons(upstream):
    upstream.always(faults.hang())
    recall = Recall(upstream=upstream.config, deadline=0.5, raise_on_error=True)
    assert all(TEXT in recall.block_for(f"{QUESTION} {turn}") for turn in range(3))
    assert len(searches(upstream)) == 1


def test_a_change_by_this_process_ends_the_reuse_of_answers(hive):
    recall = Recall()
    assert TEXT in recall.block_for(QUESTION)
    bhived.BhivedClient().archive(hive.lessons()[0]["id"])
    assert recall.block_for(QUESTION) is None


def test_a_span_counts_the_lessons_and_holds_no_text(monkeypatch):
    spans = []

    @contextmanager
    def span(name, attributes):
        spans.append({"name": name, **attributes})
        yield spans[-1].__setitem__

    monkeypatch.setattr(_recall, "span", span)
    Recall().block_for(results=[FAILURE])
    Recall().block_for(results=[ToolResult("ok")])
    assert spans == [{"name": "recall", "bhived.trigger": "failure", "gen_ai.memory.record.count": 1}]
