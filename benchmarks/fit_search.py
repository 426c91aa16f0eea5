"""Fits the weights in bhived_server/search/scoring.py: python -m benchmarks.fit_search --retrieval A --replay B.

Each search is a choice between its candidates and showing nothing, so the fit is a conditional logit. A formula's
constant is then moved until the share of unwanted answers is what we allow. The figures are cross-validated in five
folds, and failures with one cause share a fold. The held-out queries play no part here.

It prints the weights, and rewrites the list of common words.
"""

import argparse
import json
import math
import textwrap
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.search_sets import TUNING, Record, index_of, passages_of, read_lines, search_model
from bhived.failures import ToolResult, find_failure
from bhived_server.search import scoring
from bhived_server.search.evidence import Evidence, Measures
from bhived_server.search.query import Query
from bhived_server.search.scoring import Weights, points
from bhived_server.search.words import FILLER, names, terms

FOLDS = 5
RIDGE = 0.5
COMMON = 0.003
# The shares of searches without a right answer that may get one. Each is below its target, to leave room for chance.
NONE_NOISE, TASK_NOISE, FAILURE_NOISE = 0.06, 0.1, 0.07


class Search(NamedTuple):
    numbers: NDArray[np.int64]
    evidence: Evidence
    relevant: set[int]
    fold: int

    @property
    def is_right(self) -> NDArray[np.bool_]:
        return np.isin(self.numbers, list(self.relevant))


class Corpus:
    def __init__(self, folder: Path) -> None:
        lessons = read_lines(folder / "lessons.jsonl")
        self._numbers = {lesson["id"]: number for number, lesson in enumerate(lessons)}
        self._index = index_of(passages_of(lessons))

    def search(self, query: Query, relevant: Iterable[str], group: str) -> Search:
        wordings = query.wordings if query.trigger == "failure" else query.wordings[:1]
        if wordings:
            query.embed()
        found = [self._index.candidates(wording, 3).evidence(query.vector) for wording in wordings]
        numbers = np.array([number for rows, _ in found for number in rows["number"]], np.int64)
        evidence = {
            name: np.concatenate([np.broadcast_to(measures[name], len(rows)) for rows, measures in found])
            for name in (found[0][1] if found else [])
        }
        return Search(numbers, evidence, {self._numbers[each] for each in relevant}, zlib.crc32(group.encode()) % FOLDS)


def fit(searches: Sequence[Search], measures: Sequence[str]) -> Weights:
    """By Newton's method. A search whose lesson is no candidate teaches nothing."""
    usable = [each for each in searches if len(each.numbers) and (each.is_right.any() or not each.relevant)]
    values = np.vstack([np.stack([each.evidence[name] for name in measures], axis=1) for each in usable])
    is_right = np.concatenate([each.is_right for each in usable])
    owner = np.repeat(np.arange(len(usable)), [len(each.numbers) for each in usable])
    ridge = RIDGE * values.var(axis=0) + 1e-3
    weights = np.zeros(len(measures))
    for _ in range(100):
        odds = np.exp(values @ weights)
        chosen = odds / (1 + np.bincount(owner, odds))[owner]
        wanted = odds * is_right / (np.bincount(owner, odds * is_right) + 1e-300)[owner]
        expected = np.stack([np.bincount(owner, chosen * column) for column in values.T], axis=1)
        curvature = (values.T * chosen) @ values - expected.T @ expected + np.diag(ridge)
        step = np.linalg.solve(curvature, values.T @ (wanted - chosen) - ridge * weights)
        weights += step * min(1, 5 / np.abs(values @ step).max())
        if np.abs(step).max() < 1e-3:
            break
    return dict(zip(measures, weights.tolist(), strict=True))


def points_of(search: Search, weights: Weights) -> Measures:
    return points(weights, search.evidence) if len(search.numbers) else np.zeros(0)


def calibrated(weights: Weights, unwanted: Sequence[Search], noise: float) -> Weights:
    best = [points_of(each, weights).max(initial=-99) for each in unwanted if not each.relevant]
    return weights | {"constant": weights["constant"] - float(np.quantile(best, 1 - noise))}


def cross_validate(searches: Sequence[Search], measures: Sequence[str], noise: float, top: int) -> Weights:
    """Prints how the fit does on searches that it has not seen, and returns the fit to all."""

    def fitted(seen: Sequence[Search]) -> Weights:
        return calibrated(fit(seen, measures), seen, noise)

    by_fold = [fitted([each for each in searches if each.fold != fold]) for fold in range(FOLDS)]
    hits, answered = [], []
    for search in searches:
        earned = points_of(search, by_fold[search.fold])
        shown = list(dict.fromkeys(search.numbers[row] for row in np.argsort(-earned) if earned[row] >= 0))[:top]
        if search.relevant:
            hits.append(not search.relevant.isdisjoint(shown))
        else:
            answered.append(bool(shown))
    print(f"Cross-validated: right lesson in the top {top} {mean(hits):.2f}, noise {mean(answered):.2f}")
    return fitted(searches)


def fit_caution(asked: Sequence[Search], tasks: Sequence[Search]) -> Weights:
    """How the points of an asked search must be corrected once tasks, which want nothing, are among the queries."""
    for search in [*asked, *tasks]:
        if len(search.numbers):
            evidence = search.evidence | {"is_error_line": False}
            search.evidence["points"] = scoring.points_and_margins(evidence, None, scoring.USUAL_SIZE)[0]
    corrected = calibrated(fit([*asked, *tasks], ["points", *scoring.CAUTION]), tasks, TASK_NOISE)
    return {name: -corrected[name] / corrected["points"] for name in scoring.CAUTION}


def failure_query(case: Record) -> Query:
    failure = find_failure(ToolResult(case["output"], case["command"], case.get("exit")))
    return Query(failure.query, context=failure.program, trigger="failure") if failure else Query("")


def write_common_words(lessons: Sequence[Record]) -> None:
    """Names, such as those of errors, are left out: how common they are differs too much between hives."""
    texts = [f"{lesson['title']}\n{lesson['text']}" for lesson in lessons]
    holders = Counter(term for text in texts for term in set(terms(text)) - FILLER - set(names(text)) if term.isascii())
    by_share = defaultdict(list)
    for term, count in sorted(holders.items()):
        if count / len(texts) >= COMMON:
            by_share[2 ** round(math.log2(count / len(texts)))].append(term)
    lines = [
        f"{share:.3f} {line}\n"
        for share in sorted(by_share, reverse=True)
        for line in textwrap.wrap(" ".join(by_share[share]), 112)
    ]
    header = "# A share of lessons, then the terms that about so many hold. Written by benchmarks/fit_search.py.\n"
    Path(scoring.__file__).with_name("common_words.txt").write_text("".join([header, *lines]), "ascii")


def adopt(name: str, current: Weights, fitted: Weights) -> None:
    """Later fits build on earlier ones."""
    current |= {measure: round(weight, 1) for measure, weight in fitted.items()}
    print(f"{name}: {json.dumps(current)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--retrieval", type=Path, required=True, help="folder of lessons.jsonl and queries.jsonl")
    parser.add_argument("--replay", type=Path, required=True, help="folder of lessons.jsonl and cases.jsonl")
    options = parser.parse_args()
    write_common_words(read_lines(options.retrieval / "lessons.jsonl") + read_lines(options.replay / "lessons.jsonl"))
    embedder = search_model()
    retrieval, replay = Corpus(options.retrieval), Corpus(options.replay)
    queries = read_lines(options.retrieval / "queries.jsonl") + read_lines(TUNING)
    cases = read_lines(options.replay / "cases.jsonl")

    for name, formula, model in (
        ("BY_KEYWORDS", scoring.BY_KEYWORDS, None),
        ("BY_MEANING", scoring.BY_MEANING, embedder),
    ):
        asked = [retrieval.search(Query(each["query"], model), each["relevant"], each["query"]) for each in queries]
        adopt(name, formula.weights, cross_validate(asked, list(formula.weights), NONE_NOISE, 5))
    tasks = [replay.search(Query(case["text"], embedder), [], "") for case in cases if case["kind"] == "task"]
    adopt("CAUTION", scoring.CAUTION, fit_caution(asked, tasks))

    failures = [
        replay.search(failure_query(case), case["relevant"], case.get("cause") or case["output"])
        for case in cases
        if case["kind"] == "failure"
    ]
    weights = scoring.BY_ERROR_LINE.weights
    adopt("BY_ERROR_LINE", weights, cross_validate(failures, list(weights), FAILURE_NOISE, 3))


if __name__ == "__main__":
    main()
