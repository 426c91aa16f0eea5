"""Failures of many languages and tools, beside mem0 and Chroma: python -m benchmarks.failures --replay A --failures B.

Each case goes through a Strands agent, and to the peers, as in `benchmarks.replay`. A young hive holds one lesson for
each of the set's problems, and a full one those of the replay too. These figures are with the weights as they ship.
`benchmarks.fit_search` prints the cross-validated ones.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median

from benchmarks.harness import row, table
from benchmarks.replay import PEERS, Case, Outcome, ours, theirs
from benchmarks.search_sets import MADE_FAILURES, MEASURES, FailureSet, Record, counts, measure_of, read_lines

HIVES = {  # Whether it is full, the style of its lessons, and whether each keeps the failure that it was written for.
    "Young, agents' lessons": (False, "agent", False),
    "Young, human notes": (False, "human", False),
    "Young, human notes with a kept failure": (False, "human", True),
    "Full, agents' lessons": (True, "agent", False),
    "Full, human notes": (True, "human", False),
    "Full, human notes with a kept failure": (True, "human", True),
}


def figures(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> list[str]:
    pairs = list(zip(cases, outcomes, strict=True))
    shares = ([counts(case, each.shown) for case, each in pairs if measure_of(case) == name] for name in MEASURES)
    seconds = median(each.seconds for case, each in pairs if case["role"] != "success")
    return [*(f"{mean(share):.2f}" if share else "" for share in shares), f"{seconds * 1000:.1f} ms"]


def report(title: str, failures: FailureSet, background: list[Record], peers: Sequence[str]) -> None:
    cases = [case | {"kind": "success" if case["role"] == "success" else "failure"} for case in failures.cases()]
    tolerated = {number: case.get("tolerable", ()) for number, case in enumerate(cases) if case["role"] == "no_lesson"}
    table(title, "", *MEASURES, "p50")
    for hive, (is_full, style, keeps) in HIVES.items():
        lessons = [*background * is_full, *failures.lessons(style, keep_failures=keeps)]
        with tempfile.TemporaryDirectory() as scratch:
            row(hive, "bhived", *figures(cases, ours(lessons, cases, Path(scratch))))
            for name in () if keeps else peers:
                row("", name, *figures(cases, theirs(PEERS[name](Path(scratch)), lessons, cases, tolerated)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replay", type=Path, required=True, help="a folder with lessons.jsonl")
    parser.add_argument("--failures", type=Path, help="a folder like benchmarks/made_failures")
    parser.add_argument("--without-peers", action="store_true")
    options = parser.parse_args()
    background, peers = read_lines(options.replay / "lessons.jsonl"), [] if options.without_peers else list(PEERS)
    if options.failures:
        report("Failures that it was fitted on", FailureSet(options.failures), background, peers)
    report("Held-out failures", FailureSet(MADE_FAILURES, held_out=True), background, peers)


if __name__ == "__main__":
    main()
