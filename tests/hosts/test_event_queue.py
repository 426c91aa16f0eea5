"""What reaches the advice, in which order, and how its text and notices get back to each host."""

import json
import threading

import pytest
from host_files import put
from host_formats import COMMAND, FIX, HOSTS, LESSON, TRACEBACK, compacted, edited, ended, prompt, ran, started, text_in

from bhived import BhivedClient
from bhived.coding_agents import conversations
from bhived.coding_agents.answers import Answers
from bhived.coding_agents.event_queue import EventQueue
from bhived.coding_agents.notices import Advice, Notice
from bhived.recall import Edit
from bhived_server import faults

every_host = pytest.mark.parametrize("host", HOSTS)


class Adviser:
    def __init__(self, host, advise=lambda event: Advice()):
        self.host, self.events = host, []
        self._queue = EventQueue(lambda event, _: self.events.append(event) or advise(event))

    def send(self, event, always_waits=True, **settings):
        message = {"host": self.host, "name": event[0], "payload": event[1], "settings": settings}
        return self._queue.put(message, always_waits)()


@every_host
def test_every_kind_of_event_arrives_as_plain_data(host):
    adviser = Adviser(host)
    passing, change = ran(host, "make", "Built", 0), edited(host, "a.py", "frob", "os")
    for event in (
        started(host),
        started(host, "resume"),
        ran(host),
        change,
        passing,
        ended(host, "Fixed."),
        compacted(host),
    ):
        adviser.send(event)
    assert [event.kind for event in adviser.events] == ["start", "command", "edit", "command", "end", "restart"]
    assert len({event.conversation for event in adviser.events}) == 1
    _, failed, edit, passed, end, _ = adviser.events
    assert (failed.result.command, failed.result.output) == (COMMAND, TRACEBACK)
    assert (failed.result.exit_code, passed.result.exit_code) == {"codex": (None, None), "cursor": (None, 0)}.get(
        host, (1, 0)
    )
    assert (edit.edits, edit.folder) == ((Edit("/app/a.py", added="os", removed="frob"),), "/app")
    assert end.words == ("" if host in ("cursor", "copilot") else "Fixed.")


@pytest.mark.parametrize(
    ("host", "response"),
    [
        ("claude", {"stdout": "", "returnCodeInterpretation": "No matches found"}),
        ("gemini", {"llmContent": "Output: (empty)\nSignal: 9\nProcess Group PGID: 4"}),
    ],
)
def test_no_exit_code_is_made_up(host, response):
    adviser = Adviser(host)
    adviser.send(ran(host, code=0, tool_response=response))
    assert adviser.events[0].result.exit_code is None


def test_a_patch_may_add_change_and_delete_files():
    patch = "*** Begin Patch\n*** Add File: a\n+1\n+2\n*** Delete File: b\n*** Update File: /c\n@@\n-3\n*** End Patch"
    adviser = Adviser("copilot")
    adviser.send(ran("copilot", toolName="apply_patch", toolArgs=patch, cwd="/app"))
    assert adviser.events[0].edits == (
        Edit("/app/a", added="1\n2\n", removed=None),
        Edit("/app/b", added="", removed=None),
        Edit("/c", added="", removed="3"),
    )


def test_a_passing_command_does_not_wait_and_its_advice_comes_with_the_next_event():
    is_released = threading.Event()

    def advise(event):
        assert is_released.wait(10)
        return Advice(event.result.command, [Notice(f"After {event.result.command}")])

    adviser = Adviser("claude", advise)
    for command in ("make a", "make b"):
        assert adviser.send(ran("claude", command, "Built", 0), always_waits=False) is None
    is_released.set()
    reply = adviser.send(ran("claude", "make c"), always_waits=False)
    assert text_in("claude", reply) == "make a\n\nmake b\n\nmake c"
    assert reply["systemMessage"].splitlines() == [f"bhived: After make {each}" for each in "abc"]


@every_host
def test_text_waits_for_an_event_that_can_take_it(host):
    adviser = Adviser(host, lambda event: Advice(event.kind))
    assert text_in(host, adviser.send(started(host))) == "start"
    assert not text_in(host, adviser.send(ended(host, "Done.")))
    texts = [text_in(host, adviser.send(event)) for event in (compacted(host), prompt(host, "Go on with the task"))]
    assert " ".join(texts).split() == ["end", "restart", "prompt"]


def test_cursor_is_told_to_continue_beside_the_text():
    reply = Adviser("cursor", lambda _: Advice("text")).send(prompt("cursor", "Fix the build"))
    assert reply == {"additional_context": "text", "continue": True}


def test_a_notice_is_one_short_plain_line_and_can_be_switched_off():
    adviser = Adviser("copilot", lambda _: Advice(None, [Notice("\x1b[2Ja\n\u202etitle" + "!" * 500)]))
    [line] = adviser.send(ran("copilot"))["progress"]
    assert (line[:16], len(line)) == ("bhived: a title!", 200)
    assert adviser.send(ran("copilot"), BHIVED_NOTICES="0") is None


def test_an_event_that_two_hooks_send_is_handled_once():
    adviser = Adviser("codex")
    for call in ("call_1", "call_1", "call_2"):
        adviser.send(ran("codex", tool_use_id=call))
    assert [event.call_id for event in adviser.events] == ["call_1", "call_2"]


def answer(host, event, answers=None):
    return (answers or Answers()).to({"event": {"host": host, "name": event[0], "payload": event[1]}}) or {}


def test_the_person_is_told_once_of_a_key_that_is_refused(configured):
    configured.always(faults.respond(401, "{}"))
    assert not answer("cursor", ran("cursor")), "it has no way to tell"
    assert "no longer accepts your key" in answer("claude", ran("claude"))["systemMessage"]
    assert not answer("gemini", ran("gemini", session="two"))


def test_no_lessons_text_is_kept_with_a_conversation(configured, home):
    lesson = BhivedClient().write_instruction(**LESSON).memory_id
    assert FIX in text_in("claude", answer("claude", ran("claude")))
    assert not text_in("claude", answer("claude", prompt("claude", LESSON["title"]))), "yet it is known to be shown"
    [kept] = home.glob(".bhived/conversations/*")
    assert "frob" not in kept.read_text()
    earlier = put(kept.with_name("earlier.json"), json.dumps({"ledger": [{"block": f"{FIX} (bhived_id `{lesson}`)"}]}))
    other = put(kept.with_name("other.json"), "{}")
    conversations.forget_lesson(lesson)
    assert (earlier.exists(), other.exists()) == (False, True)


@pytest.mark.parametrize("name", ["1-copilot-tool-output-2.txt", "secrets.txt"])
def test_copilots_long_output_is_read_only_from_its_own_file(tmp_path, name):
    path = put(tmp_path / name, "1\n" * 100_000 + TRACEBACK)
    adviser = Adviser("copilot")
    adviser.send(ran("copilot", output=f"Output too large to read at once (223.7 KB). Saved to: {path}\nPreview:\n1"))
    result = adviser.events[0].result
    assert (result.output.endswith(TRACEBACK), result.exit_code) == ("copilot" in name, 1)
