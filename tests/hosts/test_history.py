"""Transcripts that the real hosts write, read back beside what their hooks were given. Then damaged and older ones."""

import json
import os
import pickle
import pty
import shlex
import subprocess
import sys
import tracemalloc

import host_programs
import pytest
import zstandard
from host_files import put
from host_formats import COMMAND, ERROR, ran
from model_mock import ModelMock, Step

from bhived.coding_agents.events import read_event
from bhived.coding_agents.history import conversations, last_remark, records
from bhived.recall import Edit
from bhived_spec.hosts import HOSTS
from support import BIN

PATCH = "apply_patch <<'EOF'\n*** Begin Patch\n{}\n*** End Patch\nEOF"
# As the hook does, it reads each event while the host waits.
RECORDER = """import json, pickle, sys
from bhived.coding_agents.events import read_event
from bhived_spec.hosts import HOSTS
payload = json.load(sys.stdin)
event = read_event(HOSTS[sys.argv[1]], sys.argv[2] if sys.argv[2:] else payload["hook_event_name"], payload)
pickle.dump(event, open(sys.argv[0] + ".events", "ab"))
"""


def edits_in(host, path):
    text, change = "import frob\n", {"file_path": path, "old_string": "frob", "new_string": "os"}
    match host:
        case "claude":
            return Step("", "Write", {"file_path": path, "content": text}), Step("It is os.", "Edit", change)
        case "codex":
            add, update = "*** Add File: a.py\n+import frob", "*** Update File: a.py\n@@\n-import frob\n+import os"
            return PATCH.format(add), Step("It is os.", command=PATCH.format(update))
        case "gemini":
            write = Step("", "write_file", {"file_path": path, "content": text})
            return write, Step("It is os.", "replace", change | {"instruction": "Rename it"})
        case "copilot":
            write = Step("", "create", {"path": path, "file_text": text})
            return write, Step("It is os.", "edit", {"path": path, "old_str": "frob", "new_str": "os"})


def delegating(host):
    work, task = Step("I will check.", command="echo checked"), {"description": "Check", "prompt": "Check the rest."}
    match host:
        case "claude":
            return [Step("", "Agent", task | {"run_in_background": False}), work, Step("Checked.")]
        case "gemini":
            start = Step("", "invoke_agent", {"agent_name": "generalist", "prompt": task["prompt"]})
            return [start, work, Step("", "complete_task", {"result": {"response": "Checked."}})]
        case "copilot":
            return [Step("", "task", task | {"agent_type": "task", "name": "check"}), work, Step("Checked.")]
    return []  # Codex's runs beside its parent, which one script cannot play.


def facts(event):
    result = event.result and (event.result.command, event.result.exit_code, event.result.output)
    return event.conversation, event.kind, event.is_subagent, event.folder, result, event.edits


@pytest.mark.parametrize(
    "host", ["claude", *(pytest.param(each, marks=pytest.mark.npm_hosts) for each in ("codex", "gemini", "copilot"))]
)
def test_a_real_transcript_gives_the_events_that_the_hooks_gave(user, host):
    recorder, path = put(user.home / "record.py", RECORDER), str(user.project / "a.py")
    steps = [
        Step("I will run it.", command=COMMAND),
        *edits_in(host, path),
        *delegating(host),
        "python3 a.py",
        Step("Fixed."),
    ]
    user.run("git", "init", "-q")
    with ModelMock(steps) as model:
        command, variables = getattr(host_programs, host)(user.home, model.url)
        user.bhived("setup", host, "--off")
        [hooks] = [file for file in user.home.glob(".*/**/*.json") if "bhived-hook" in file.read_text()]
        hooks.write_text(
            hooks.read_text().replace(f"exec {BIN}/bhived-hook", shlex.join(["exec", sys.executable, str(recorder)]))
        )
        may_edit = {"claude": ["--permission-mode", "acceptEdits"], "codex": ["-s", "danger-full-access"]}.get(host, [])
        done = user.run(*command, "Fix the import.", *may_edit, **variables)
    assert done.returncode == 0, done.stderr
    with recorder.with_suffix(".py.events").open("rb") as file:
        live = [event for event in iter(lambda: pickle.load(file) if file.peek(1) else 0, 0) if event]

    warnings = []
    found = sorted(conversations(warn=warnings.append), key=lambda each: each.is_subagent)
    read = [event for each in found for event in each.events(pytest.fail)]
    assert (warnings, len(found)) == ([], 1 + bool(delegating(host)))
    acts = [[facts(event) for event in events if event.kind in ("command", "edit")] for events in (read, live)]
    assert acts[0] == sorted(acts[1], key=lambda each: each[2])

    own = list(found[0].events(pytest.fail))
    assert [(event.kind, event.prompt or event.words) for event in own] == [
        *[("start", ""), ("prompt", "Fix the import."), ("remark", "I will run it."), ("command", ""), ("edit", "")],
        *[("remark", "It is os."), ("edit", ""), ("command", ""), ("end", "Fixed.")],
    ]
    assert (own[3].result.exit_code, own[3].result.output.endswith(ERROR), own[7].result.exit_code) == (1, True, 0)
    assert own[4].edits == (Edit(path, added="import frob\n", removed=None),)
    assert 0 < own[-1].time - own[0].time < 120
    assert (live[0].kind, live[0].conversation) == ("start", found[0].id)
    remarks = [last_remark(event) for event in live if event.kind in ("command", "edit") or event is live[-1]]
    assert remarks == ["I will run it.", "", "It is os.", *["I will check."] * bool(delegating(host)), "", "Fixed."]
    assert "bhived learn" in user.bhived("setup", host, "--no-off")


def claude(kind, *content, **more):
    return {"type": kind, "sessionId": "s1", "cwd": "/app", "message": {"content": list(content)}, **more}


def call(name, command):
    return claude("assistant", {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}})


def result(name, text, is_error=True):
    return claude("user", {"type": "tool_result", "tool_use_id": name, "content": text, "is_error": is_error})


def lines(*records):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)


def results_in(*paths):
    warnings = []
    events = [event for each in conversations(paths, warnings.append) for event in each.events(warnings.append)]
    return [(event.result.command, event.result.exit_code) for event in events if event.result], warnings


def test_calls_pair_by_id_and_bad_records_get_a_remark(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "_LONGEST_RECORD", 1000)
    bad = ["x" * 200_000, '{"type": "user", "mess', "[1]", {"type": "hologram"}, claude("assistant", 5)]
    refused = [call("c", "rm -r /app"), result("c", "The user said no.")]
    text = lines(
        call("a", "make a"),
        call("b", "make b"),
        *bad,
        "",
        *refused,
        result("b", "ok", False),
        result("a", "Exit code 2"),
    )
    path = put(tmp_path / "any name.jsonl", "\ufeff" + text.replace("\n", "\r\n") + '{"type": "assis')
    before = path.read_bytes(), path.stat().st_mtime_ns
    results, warnings = results_in(tmp_path)
    assert results == [("make b", 0), ("make a", 2)]
    assert [sum(word in each for each in warnings) for word in ("more than", "torn", "hologram, assistant of")] == [
        1,
        3,
        1,
    ]
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_what_is_no_transcript_is_named(tmp_path):
    paths = [put(tmp_path / "data.jsonl", '{"a": 1}'), put(tmp_path / "torn.jsonl.zst", "no"), tmp_path / "missing"]
    results, warnings = results_in(*paths)
    assert not results
    assert sorted(each.partition(": ")[0] for each in warnings) == sorted(map(str, paths))


def test_codexs_older_transcripts_are_read_archived_and_compressed(home):
    """In the words of Codex 0.104."""

    def exchange(number, tool, arguments, output):
        yield {"type": "function_call", "name": tool, "call_id": number, "arguments": json.dumps(arguments)}
        yield {
            "type": "function_call_output",
            "call_id": number,
            "output": f"Chunk ID: 1a\nWall time: 1 seconds\n{output}",
        }

    bodies = [
        *exchange("1", "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"),
        *exchange(
            "2", "exec_command", {"cmd": "ls"}, "Process exited with code 0\nOutput:\nProcess exited with code 9"
        ),
        *exchange("3", "write_stdin", {"session_id": 7}, f"Process exited with code 2\nOutput:\n{ERROR}"),
    ]
    text = lines(
        {"type": "session_meta", "payload": {"id": "s1", "cwd": "/app"}},
        *({"type": "response_item", "payload": each} for each in bodies),
    )
    packed = put(home / ".codex/archived_sessions/rollout.jsonl.zst", "")
    packed.write_bytes(zstandard.compress(text.encode()))
    assert results_in() == ([("ls", 0), ("make", 2)], [])
    put(packed.with_suffix(""), text)
    assert [each.id for each in conversations()] == [
        read_event(HOSTS["codex"], "Stop", {"session_id": "s1"}).conversation
    ]


def test_memory_does_not_grow_with_a_transcript(tmp_path):
    steps = ([call(f"lost{n}", "x" * 3000), call(str(n), "make"), result(str(n), "Exit code 1")] for n in range(1500))
    [transcript] = conversations([put(tmp_path / "long.jsonl", "".join(lines(*each) for each in steps))])
    tracemalloc.start()
    try:
        assert sum(event.kind == "command" for event in transcript.events(pytest.fail)) == 1500
        assert tracemalloc.get_traced_memory()[1] < transcript.size / 4
    finally:
        tracemalloc.stop()


def test_an_earlier_runs_remark_is_not_taken_while_copilot_lags(home):
    def record(kind, **data):
        return {"type": kind, "data": {"toolCallId": "1", **data}, "timestamp": "2020-01-01T00:00:00Z"}

    run = [
        record("assistant.message", content="Now."),
        record("tool.execution_start", toolName="bash", arguments={"command": COMMAND}),
    ]
    path = put(home / ".copilot/session-state/one/events.jsonl", lines(*run))
    event = read_event(HOSTS["copilot"], *ran("copilot"))
    assert last_remark(event) == "Now."
    put(path, lines(*run, record("tool.execution_complete", success=True)))
    assert last_remark(event) == ""


@pytest.mark.parametrize("answer", ["y", "n"])
def test_setup_asks_on_a_terminal_whether_to_learn_from_history(user, answer):
    put(user.home / ".claude/projects/app/s1.jsonl", lines(call("a", "make")))
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    subprocess.run(
        [BIN / "bhived", "setup", "claude"], stdin=theirs, stdout=theirs, stderr=theirs, env=user.variables, check=True
    )
    shown = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert bool(shown.partition("conversations now? [y/N]")[2].strip()) == (answer == "y")
