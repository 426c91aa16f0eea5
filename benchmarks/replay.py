"""Real agents' traffic through automatic recall, beside mem0 and Chroma: python -m benchmarks.replay --replay PATH.

Each case is a new conversation of a Strands agent with default settings and an embedded hive. A scripted model
runs the case's command, and the tool returns the recorded output and exit code. A task is the user's message.
We count the lessons in the model's last request.

A peer is asked directly, with the last 1,000 characters of a failure or the first 2,000 of a task, and shows its
top three. It gets the lowest cut-off that keeps its noise on these very failures at 0.10. It is never asked after
a success.
"""

import argparse
import tempfile
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from strands import Agent
from strands.tools.tools import PythonAgentTool
from strands.types.tools import ToolResult, ToolUse

from benchmarks.harness import row, table
from benchmarks.search_peers import Bhived, Lesson, Mem0, System, UnpaddedChroma, peer_vectors
from benchmarks.search_sets import our_vectors, read_lines
from bhived_results.rendering.recognition import ids_in
from examples.scripted_strands import Answer, ScriptedModel
from strands_bhived import BhivedPlugin

Case = dict[str, Any]
Tolerated = dict[int, Collection[str]]
"""By its number, each case that counts for noise, with the lessons that are no noise there."""

PEERS: dict[str, type[System]] = {"mem0": Mem0, "Chroma, queries not padded": UnpaddedChroma}
PEERS_NOISE = 0.10
SHOWN = 3


class Outcome(NamedTuple):
    shown: Collection[str]
    seconds: float


def through_agent(case: Case, plugin: BhivedPlugin) -> Outcome:
    """The time is from the tool's return to the next model call."""
    name, arguments = case.get("tool", "shell"), case.get("arguments") or {"command": case.get("command")}
    script: list[Answer] = ["done"] if case["kind"] == "task" else [[(name, arguments)], "done"]
    seen: list[str] = []
    times: list[float] = []

    def run(use: ToolUse, **_: Any) -> ToolResult:
        times.append(time.perf_counter())
        text = case["output"] if "tool" in case else f"{case['output']}\nExit code: {case.get('exit') or 0}"
        status: Any = "error" if case.get("raised") else "success"
        return {"toolUseId": use["toolUseId"], "status": status, "content": [{"text": text}]}

    def answer(messages: Any, _: Any) -> Answer:
        times.append(time.perf_counter())
        seen[:] = [block["text"] for message in messages for block in message["content"] if "text" in block]
        return script.pop(0)

    tool = PythonAgentTool(name, {"name": name, "description": name, "inputSchema": {"json": {}}}, run)
    Agent(ScriptedModel(answer), tools=[tool], plugins=[plugin], callback_handler=None)(case.get("text", "Go on."))
    return Outcome(ids_in("\n".join(seen)), times[-1] - times[max(len(times) - 2, 0)])


def ours(lessons: Sequence[Lesson], cases: Sequence[Case], folder: Path) -> list[Outcome]:
    hive = Bhived(folder)
    hive.add(lessons, our_vectors(lessons))
    with hive.client as client:
        client.query("Load the model before anything is timed.")
        plugin = BhivedPlugin(client=client, raise_on_error=True)
        return [through_agent(case, plugin) for case in cases]


def theirs(peer: System, lessons: Sequence[Lesson], cases: Sequence[Case], tolerated: Tolerated) -> list[Outcome]:
    peer.add(lessons, peer_vectors(lessons))
    answers = []
    for case in cases:
        start = time.perf_counter()
        text = case["output"][-1000:] if case["kind"] == "failure" else case.get("text", "")[:2000]
        answers.append((peer.search(text)[:SHOWN] if text.strip() else [], time.perf_counter() - start))
    best = [
        max((score for each, score in found if each not in tolerated[number]), default=0)
        for number, (found, _) in enumerate(answers)
        if number in tolerated
    ]
    cut_off = sorted(best, reverse=True)[int(PEERS_NOISE * len(best))]
    return [Outcome([each for each, score in found if score > cut_off], seconds) for found, seconds in answers]


def wants_nothing(case: Case) -> bool:
    return case["kind"] == "failure" and not case["relevant"]


def report(name: str, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> None:
    pairs = list(zip(cases, outcomes, strict=True))
    shares = [
        [not set(case["relevant"]).isdisjoint(outcome.shown) for case, outcome in pairs if case.get("relevant")],
        [bool(outcome.shown) for case, outcome in pairs if wants_nothing(case)],
        *([bool(outcome.shown) for case, outcome in pairs if case["kind"] == kind] for kind in ("success", "task")),
    ]
    seconds = median(outcome.seconds for case, outcome in pairs if case["kind"] == "failure")
    row(name, *(f"{mean(share):.2f}" for share in shares), f"{seconds * 1000:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replay", type=Path, required=True, help="a folder with lessons.jsonl and *cases.jsonl")
    parser.add_argument("--without-peers", action="store_true")
    arguments = parser.parse_args()
    lessons = read_lines(arguments.replay / "lessons.jsonl")
    for path in sorted(arguments.replay.glob("*cases.jsonl")):
        cases = read_lines(path)
        tolerated: Tolerated = {number: () for number, case in enumerate(cases) if wants_nothing(case)}
        table(f"Replay of {path.name}", "Helped", "Noise on failures", "on successes", "on tasks", "p50 of a failure")
        with tempfile.TemporaryDirectory() as scratch:
            report("bhived, through a Strands agent", cases, ours(lessons, cases, Path(scratch)))
            for name in () if arguments.without_peers else PEERS:
                report(name, cases, theirs(PEERS[name](Path(scratch)), lessons, cases, tolerated))


if __name__ == "__main__":
    main()
