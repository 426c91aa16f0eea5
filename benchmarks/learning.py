"""What an empty hive learns from real runs, through the real hook, and how well outcomes are told apart."""

import argparse
import json
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bhived import BhivedClient
from bhived.failures import find_failure
from bhived.learning import wait_until_sent
from bhived.recall import Ledger, Recall, ToolResult

from .harness import row, table
from .search_sets import read_lines

Record = dict[str, Any]

_BIN = Path(sys.executable).parent
_STEPS_TO_GET_PAST = 8
_HISTORY_MB = 100


class Session:
    """One run as Claude Code would play it: its transcript, and its calls of the hook."""

    def __init__(self, run: Record, home: Path, folder: Path) -> None:
        self._about = {"session_id": run["id"], "cwd": str(folder), "transcript_path": str(home / "now.jsonl")}
        self._environment = {"HOME": str(home), "PATH": os.environ["PATH"], "HF_HOME": os.environ.get("HF_HOME", "")}
        self.told = self._hook("SessionStart", source="startup") + self._hook("UserPromptSubmit", prompt=run["task"])

    def take(self, number: int, step: Record) -> str:
        """Gives what the model is told after this step."""
        lines = _transcript_lines(self._about["session_id"], self._about["cwd"], number, step)
        Path(self._about["transcript_path"]).write_text("".join(lines[:2]))
        call_id = f"{self._about['session_id']}-{number}"
        call = {"tool_name": "Bash", "tool_input": {"command": step["command"]}, "tool_use_id": call_id}
        if step["exit"]:
            told = self._hook("PostToolUseFailure", **call, error=f"Exit code {step['exit']}\n{step['output']}")
        else:
            told = self._hook("PostToolUse", **call, tool_response={"stdout": step["output"]})
        self.told += told
        return told

    def end(self) -> None:
        self._hook("Stop")

    def _hook(self, name: str, **fields: object) -> str:
        event = json.dumps({"hook_event_name": name, **self._about, **fields})
        command = [str(_BIN / "bhived-hook"), "claude"]
        options: dict[str, Any] = {"cwd": self._about["cwd"], "env": self._environment, "check": True}
        reply = json.loads(
            subprocess.run(command, input=event, text=True, capture_output=True, **options).stdout or "{}"
        )
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))


def replay_runs(runs: list[Record], causes: list[Record], home: Path) -> None:
    got_past: set[tuple[str, str]] = set()
    counts: Counter[str] = Counter()
    for run in runs:
        project, steps = run["project"], run["steps"]
        session, known, met = Session(run, home, _repository(home, project)), set(got_past), set()
        own_causes = [cause for cause in causes if project in cause["projects"]]
        for number, step in enumerate(steps):
            before, told = session.told, session.take(number, step)
            matching = [cause for cause in own_causes if step["exit"] and re.search(cause["error"], step["output"])]
            if step["exit"] and not matching:
                counts.update({"other failures": 1, "noise": bool(told)})
            for cause in (each for each in matching if each["name"] not in met):
                met.add(cause["name"])
                if (project, cause["name"]) in known:
                    helped, warned = (bool(re.search(cause["fix"], text)) for text in (session.told, before))
                    counts.update({"repeats": 1, "helped": helped, "warned": warned})
                following = steps[number + 1 : number + 1 + _STEPS_TO_GET_PAST]
                if any(re.search(cause["fix"], f"{each['says']}\n{each['command']}") for each in following):
                    got_past.add((project, cause["name"]))
        session.end()
        foreign = "from project" in session.told or any(
            re.search(each.get("wrong", "(?!)"), session.told) for each in own_causes
        )
        counts.update({"characters": len(session.told), "foreign": foreign})

    with BhivedClient(api_url=f"sqlite:///{home}/.bhived/lessons.db") as client:
        kept = f"{client.list_lessons().total} lessons, {client.list_drafts().total} drafts"
    table(
        f"{len(runs)} runs, {counts['repeats']} repeats",
        "Helped",
        "Warned",
        "Noise",
        "Tokens",
        "Keeps",
        "Foreign fixes",
    )
    shares = counts["helped"] / counts["repeats"], counts["warned"] / counts["repeats"]
    figures = (*shares, counts["noise"] / counts["other failures"])
    tokens = f"{counts['characters'] / 4 / len(runs):.0f}"
    row("bhived, from an empty hive", *(f"{each:.2f}" for each in figures), tokens, kept, str(counts["foreign"]))


def replay_episodes(folder: Path, url: str) -> None:
    """Each problem has a project of its own, in which it is fixed once and then met again."""
    episodes, cases = read_lines(folder / "episodes.jsonl"), read_lines(folder / "cases.jsonl")
    offered: Counter[str] = Counter()
    for episode in episodes:
        again = next(each for each in cases if each["role"] == "again" and each.get("problem") == episode["problem"])
        for kind, failure in (("The same failure", episode["first"]), ("The same cause in other words", again)):
            recall = Recall[None](api_url=url, learn=True, project=f"{episode['problem']} {kind}", deadline=60)
            _converse(recall, [episode["first"], *episode["steps"]])
            offered[kind] += bool(_converse(recall, [failure]))
    table(f"{len(episodes)} episodes", "The fix is offered the next time")
    for kind, count in offered.items():
        row(kind, f"{count / len(episodes):.2f}")


def judge_outcomes(folder: Path, url: str) -> None:
    episodes = read_lines(folder / "episodes.jsonl")
    lessons = {each["id"]: each for each in read_lines(folder / "lessons.jsonl")}
    counts: dict[str, Counter[str]] = {}
    for number, episode in enumerate(episodes):
        others = [episodes[number - distance] for distance in (1, 2, 7)]
        for kind, text, steps, expected in _trials(episode, others, lessons):
            outcome = _outcome(url, text, steps)
            is_recorded = outcome is not None
            counts.setdefault(kind, Counter()).update(
                trials=1, recorded=is_recorded, right=is_recorded and outcome == expected
            )
    table("Lesson", "Trials", "An outcome is recorded", "And is right")
    for kind, count in [*counts.items(), ("All", sum(counts.values(), Counter[str]()))]:
        share = f"{count['right'] / count['recorded']:.2f}" if count["recorded"] else ""
        row(kind, str(count["trials"]), str(count["recorded"]), share)


def _trials(
    episode: Record, others: list[Record], lessons: dict[str, Record]
) -> Iterator[tuple[str, str, list[Record], str | None]]:
    """A wrong lesson advises the episode's own wrong try, or another problem's step. An ignored one is another's."""
    first, steps = episode["first"], episode["steps"]
    for lesson_id in episode["lessons"]:
        yield "Right, and followed", lessons[lesson_id]["text"], [first, *steps], "worked"
    for other in others:
        yield "Ignored", lessons[other["lessons"][0]]["text"], [first, *steps], None
    for wrong in (step for step in steps if step.get("exit")):
        yield "Wrong, and followed", f"Run `{wrong['command']}`.", [first, *steps], "failed"
    if "command" in first and len(others[0]["steps"]) > 1 and "command" in (step := others[0]["steps"][-2]):
        yield "Wrong, and followed", f"First run `{step['command']}`.", [first, step, first, *steps], "failed"


def _outcome(url: str, text: str, steps: list[Record]) -> str | None:
    """The lesson keeps the failure and holds only in a project of its own, so that it alone is shown."""
    failure = find_failure(tool_result(steps[0]))
    if not (failure and failure.lines):
        return None
    with BhivedClient(api_url=url, project=os.urandom(8).hex()) as client:
        written = client.write_instruction(text, failure.lines[0][:100], only_here=True, failures=[failure.fields(8)])
        _converse(Recall[None](client=client, deadline=60), steps)
        lesson = client.get_lesson(written.memory_id)
    return "worked" if lesson.worked_count else "failed" if lesson.failed_count else None


def time_history(runs: list[Record], home: Path) -> None:
    """The runs are written as Claude Code's transcripts, under new ids, until they fill the size."""
    folder, size, copy = home / ".claude/projects/all", 0, 0
    folder.mkdir(parents=True)
    while size < _HISTORY_MB * 1e6:
        for run in runs:
            name, project = f"{run['id']}-{copy}", str(_repository(home, run["project"]))
            lines = (
                line for at, step in enumerate(run["steps"]) for line in _transcript_lines(name, project, at, step)
            )
            size += (folder / f"{name}.jsonl").write_text("".join(lines))
        copy += 1
    table("`bhived learn`", "MB", "Seconds", "MB a second")
    for kind in ("The first time", "Again"):
        start = time.perf_counter()
        subprocess.run(
            [_BIN / "bhived", "learn"], env=os.environ | {"HOME": str(home)}, check=True, capture_output=True
        )
        seconds = time.perf_counter() - start
        row(kind, f"{size / 1e6:.0f}", f"{seconds:.1f}", f"{size / 1e6 / seconds:.0f}")


def _transcript_lines(session: str, folder: str, number: int, step: Record) -> list[str]:
    text = f"Exit code {step['exit']}\n{step['output']}" if step["exit"] else step["output"]
    call = {"type": "tool_use", "id": f"{session}-{number}", "name": "Bash", "input": {"command": step["command"]}}
    result = {"type": "tool_result", "tool_use_id": call["id"], "is_error": bool(step["exit"]), "content": text}
    details = f"Error: {text}" if step["exit"] else {"stdout": text, "stderr": "", "interrupted": False}
    records = [
        {"type": "assistant", "message": {"id": f"m{number}", "content": [{"type": "text", "text": step["says"]}]}},
        {"type": "assistant", "message": {"id": f"m{number}", "content": [call]}},
        {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": details},
    ]
    about = {"sessionId": session, "cwd": folder, "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}
    return [json.dumps(record | about, separators=(",", ":")) + "\n" for record in records]


def _repository(home: Path, project: str) -> Path:
    if not (folder := home / project).exists():
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(["git", "-C", folder, "remote", "add", "origin", f"git@example.com:runs/{project}"], check=True)
    return folder


def read_runs(folder: Path) -> list[Record]:
    return [json.loads(line) for line in lzma.decompress((folder / "runs.jsonl.xz").read_bytes()).splitlines()]


def tool_result(step: Record) -> ToolResult:
    call = {"tool": step.get("tool", ""), "arguments": step.get("arguments")}
    return ToolResult(step["output"], step.get("command", ""), step.get("exit"), step.get("raised", False), **call)


def _converse(recall: Recall[None], steps: list[Record]) -> str:
    ledger = Ledger()
    told = "".join(recall.block_for(results=[tool_result(step)], ledger=ledger) or "" for step in steps)
    wait_until_sent(60)
    return told


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder with runs.jsonl.xz and causes.json")
    parser.add_argument("--failures", type=Path, help="a folder with episodes.jsonl, cases.jsonl and lessons.jsonl")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.failures:
            replay_episodes(args.failures, f"sqlite:///{scratch}/episodes.db")
            judge_outcomes(args.failures, f"sqlite:///{scratch}/outcomes.db")
        if args.runs:
            runs = read_runs(args.runs)
            (home := Path(scratch, "home")).mkdir()
            replay_runs(runs, json.loads((args.runs / "causes.json").read_bytes()), home)
            shutil.rmtree(home / ".bhived/helpers")  # A helper without its socket exits.
            time_history(runs, Path(scratch, "history"))


if __name__ == "__main__":
    main()
