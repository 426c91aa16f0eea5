"""Fits the weights in bhived_server/search/scoring.py.

    python -m benchmarks.fit_search --retrieval A --replay B --failures C

Each search is a choice between its candidates and showing nothing, so the fit is a conditional logit. A formula's
constant is then moved until the share of unwanted answers is what we allow. The figures are cross-validated in five
folds, and the failures of one problem share a fold. Held-out queries and failures play no part here.

It prints the weights, and rewrites the list of common words.
"""

import argparse
import builtins
import errno
import json
import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import fit_failures
from benchmarks.fitting import FOLDS, Corpus, Search, fit, points_of
from benchmarks.search_sets import MADE_FAILURES, TUNING, FailureSet, Record, read_lines, result_of, search_model
from bhived.failures import find_failure
from bhived_server.search import scoring
from bhived_server.search.query import Query
from bhived_server.search.scoring import Weights
from bhived_server.search.words import FILLER, names, terms

COMMON_IN_LESSONS, COMMON_IN_FAILURES = 0.003, 0.01
# The shares of searches without a right answer that may get one. Each is below its target, to leave room for chance.
NONE_NOISE, TASK_NOISE = 0.06, 0.1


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
            search.evidence["points"] = scoring.points_and_margins(search.evidence, None, scoring.USUAL_SIZE)[0]
    corrected = calibrated(fit([*asked, *tasks], ["points", *scoring.CAUTION]), tasks, TASK_NOISE)
    return {name: -corrected[name] / corrected["points"] for name in scoring.CAUTION}


def write_common_words(lessons: Sequence[Record], failures: Sequence[Record]) -> None:
    """Lessons do not count for names, such as those of errors: how common they are differs too much between hives."""
    texts = [f"{lesson['title']}\n{lesson['text']}" for lesson in lessons]
    in_lessons = _shares([set(terms(text)) - set(names(text)) for text in texts], COMMON_IN_LESSONS)
    _write_shares("common_words.txt", "lessons", in_lessons)

    by_problem: dict[str, set[str]] = defaultdict(set)
    for case in failures:
        if failure := find_failure(result_of(case)):
            by_problem[fit_failures.problem_of(case)] |= set(terms(" ".join(failure.lines[:2])))
    # Python and the system use these names for any cause.
    generic = [*(name for name in vars(builtins) if name.endswith("Error")), *errno.errorcode.values()]
    in_failures = dict.fromkeys(terms(" ".join(generic)), 2 * COMMON_IN_FAILURES)
    in_failures |= _shares(list(by_problem.values()), COMMON_IN_FAILURES)
    commoner = {term: share for term, share in in_failures.items() if share > in_lessons.get(term, 0)}
    _write_shares("common_in_failures.txt", "failures", commoner)


def _shares(documents: Sequence[set[str]], least: float) -> dict[str, float]:
    holders = Counter(term for words in documents for term in words - FILLER if term.isascii())
    return {term: count / len(documents) for term, count in holders.items() if count / len(documents) >= least}


def _write_shares(name: str, holders: str, shares: dict[str, float]) -> None:
    by_share = defaultdict(list)
    for term, share in sorted(shares.items()):
        by_share[2 ** round(math.log2(share))].append(term)
    lines = [
        f"{share:.3f} {line}\n"
        for share in sorted(by_share, reverse=True)
        for line in textwrap.wrap(" ".join(by_share[share]), 112)
    ]
    header = f"# A share of {holders}, then the terms that about so many hold. Written by benchmarks/fit_search.py.\n"
    Path(scoring.__file__).with_name(name).write_text("".join([header, *lines]), "ascii")


def adopt(name: str, current: Weights, fitted: Weights) -> None:
    """Later fits build on earlier ones."""
    current |= {measure: round(weight, 1) for measure, weight in fitted.items()}
    print(f"{name}: {json.dumps(current)}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--retrieval", type=Path, required=True, help="folder of lessons.jsonl and queries.jsonl")
    parser.add_argument("--replay", type=Path, required=True, help="folder of lessons.jsonl and cases.jsonl")
    parser.add_argument("--failures", type=Path, required=True, help="folder like benchmarks/made_failures")
    options = parser.parse_args()
    how_tos, background = (read_lines(folder / "lessons.jsonl") for folder in (options.retrieval, options.replay))
    cases = [case for path in sorted(options.replay.glob("*cases.jsonl")) for case in read_lines(path)]
    failures = [case for case in cases if case["kind"] == "failure"]
    sets = [FailureSet(options.failures), FailureSet(MADE_FAILURES)]
    write_common_words(how_tos + background, failures + [case for each in sets for case in each.cases()])

    embedder, retrieval, replay = search_model(), Corpus(how_tos), Corpus(background)
    queries = read_lines(options.retrieval / "queries.jsonl") + read_lines(TUNING)
    for name, weights, model in (
        ("BY_KEYWORDS", scoring.BY_KEYWORDS, None),
        ("BY_MEANING", scoring.BY_MEANING, embedder),
    ):
        asked = [retrieval.search(Query(each["query"], model), each["relevant"], each["query"]) for each in queries]
        adopt(name, weights, cross_validate(asked, list(weights), NONE_NOISE, 5))
    tasks = [replay.search(Query(case["text"], embedder), [], "") for case in cases if case["kind"] == "task"]
    adopt("CAUTION", scoring.CAUTION, fit_caution(asked, tasks))

    for name, weights, model in (
        ("AT_A_FAILURE_BY_KEYWORDS", scoring.AT_A_FAILURE_BY_KEYWORDS, None),
        ("AT_A_FAILURE", scoring.AT_A_FAILURE, embedder),
    ):
        trials = fit_failures.trials(sets, replay, failures, model)
        measures = [each for each in weights if model or "meaning" not in each]
        adopt(name, weights, fit_failures.cross_validate(trials, measures))


if __name__ == "__main__":
    main()
