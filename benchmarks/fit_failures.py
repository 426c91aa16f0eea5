"""The part of `fit_search` for failures: one fit to all sets, in young hives and in full ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from ruamel.yaml import YAML

from benchmarks.fitting import FOLDS, Corpus, Search, fit, points_of
from benchmarks.harness import row, table
from benchmarks.search_sets import MEASURES, FailureSet, Record, counts, measure_of, result_of
from bhived.failures import find_failure
from bhived_server.search import scoring
from bhived_server.search.embedder import Embedder
from bhived_server.search.query import Query
from bhived_server.search.scoring import Match, Weights

TERSE_LESSONS = Path(__file__).parents[1] / "tests/hive/search/quoted_errors.yaml"
# A full hive's bar is set by the replay's noise. A young hive's is set by how often lookalikes mislead, with a weight
# for each kind of lesson. Each share is below its target, to leave room for chance.
REPLAY_NOISE = 0.085
MISLED = {  # With the model, and by keywords alone, which also match more lessons that are no lookalikes.
    "agent": ("young", 0.22, 0.18),
    "human": ("is_a_note*young", 0.15, 0.08),
    "human, kept failure": ("only_kept*young", 0.19, 0.19),
}
SHOWN = 3


class Trial(NamedTuple):
    hive: str
    case: Record
    search: Search
    ids: list[str]
    """By their lessons' numbers."""

    def shown(self, weights: Weights) -> list[str]:
        earned = points_of(self.search, weights | scoring.CHOSEN).tolist()
        matches = (
            Match(number, 0, False, 0, each, each, 0) for number, each in zip(self.search.numbers, earned, strict=True)
        )
        return [self.ids[match.number] for match in scoring.worth_showing(matches, "failure")[0][:SHOWN]]

    @property
    def labelled(self) -> Search:
        """Without the candidates that are neither right nor wrong."""
        search, case = self.search, self.case
        is_unjudged = "full" in self.hive and (case["role"] == "lookalike" or self.hive.startswith("terse"))
        ids = [self.ids[number] for number in search.numbers]
        is_judged = [
            each in case.get("wrong", ()) if is_unjudged else each not in case.get("tolerable", ()) for each in ids
        ]
        return search.only(np.array(is_judged, np.bool_) | search.is_right)


def problem_of(case: Record) -> str:
    return str(case.get("problem") or (case["id"] if "role" in case and "id" in case else case["cause"]))


def trials(
    sets: Sequence[FailureSet], replay: Corpus, failures: Sequence[Record], model: Embedder | None
) -> list[Trial]:
    queries: dict[str, Query] = {}
    found = []
    for name, importance, corpus, cases in _hives(sets, replay, failures):
        ids = list(corpus.numbers)
        for case in cases:
            if (key := repr(result_of(case))) not in queries:
                failure = find_failure(result_of(case))
                queries[key] = Query("", model, trigger="failure", failure=failure and failure.fields(200))
            right = [*case.get("relevant", ()), *case.get("background_fixes", ())] if case["role"] == "again" else []
            search = corpus.search(queries[key], right, problem_of(case))
            if model and "meaning" not in search.evidence:
                search = search._replace(importance=0)  # The model cannot read it, so the other formula serves.
            else:  # In a young hive, lookalikes are the only near misses to learn from.
                search = search._replace(
                    importance=importance * (2 if case["role"] == "lookalike" and "young" in name else 1)
                )
            found.append(Trial(name, case, search, ids))
    return found


def _hives(
    sets: Sequence[FailureSet], replay: Corpus, failures: Sequence[Record]
) -> Iterator[tuple[str, float, Corpus, list[Record]]]:
    """Each with its name, its weight in the fit and its cases. A set counts less for each of its many hives."""
    for each, style, keeps, size in product(sets, ("agent", "human"), (False, True), ("young", "full")):
        corpus = Corpus(each.lessons(style, keep_failures=keeps), replay if size == "full" else None)
        name = f"{each.folder.name}, {size}, {style}{', kept failure' * keeps}"
        cases = [case for case in each.cases() if case["role"] != "success"]
        yield name, (0.6 if size == "young" else 0.4) / (1 + keeps), corpus, cases

    def with_roles(corpus: Corpus) -> list[Record]:
        return [
            case | {"role": "again" if corpus.numbers.keys() & case["relevant"] else "no_lesson"} for case in failures
        ]

    yield "replay, full", 2.5, replay, [case | {"tolerable": []} for case in with_roles(replay)]
    team = Corpus([lesson for lesson in replay.lessons if lesson["id"].startswith("team")])
    yield "replay, young", 0.3, team, with_roles(team)

    terse = [each | {"id": each["title"], "type": "instruction"} for each in YAML(typ="safe").load(TERSE_LESSONS)]
    cases = [
        {"command": command, "output": output, "exit": 1, "problem": lesson["id"], "role": role, label: [lesson["id"]]}
        for lesson in terse
        for key, role, label in (("shown_at", "again", "relevant"), ("not_shown_at", "lookalike", "wrong"))
        for command, output in lesson.get(key, ())
    ]
    yield "terse lessons, young", 2, Corpus(terse), cases
    yield "terse lessons, full", 1, Corpus(terse, replay), cases


def fitted(seen: Sequence[Trial], measures: Sequence[str]) -> Weights:
    usable = [trial for trial in seen if trial.search.importance]
    weights = fit([trial.labelled for trial in usable], measures, scoring.CHOSEN)

    def bar(searches: list[Search], share: float) -> float:
        best = [points_of(each, weights | scoring.CHOSEN).max(initial=-99) for each in searches]
        importance = [each.importance for each in searches]
        return float(np.quantile(best, 1 - share, method="inverted_cdf", weights=importance))

    def lookalikes(style: str) -> list[Search]:
        """With their wrong lessons alone, and so that each set weighs the same."""
        own = [each for each in usable if each.hive.endswith(f"young, {style}") and measure_of(each.case) == "Misled"]
        sizes = Counter(each.hive for each in own)
        return [
            search.only(np.isin(search.numbers, [ids.index(each) for each in case["wrong"] if each in ids]))._replace(
                importance=1 / sizes[hive]
            )
            for hive, case, search, ids in own
        ]

    unwanted = [each.search for each in usable if each.hive == "replay, full" and each.case["role"] == "no_lesson"]
    weights["constant"] -= bar(unwanted, REPLAY_NOISE)
    for style, (name, with_the_model, by_keywords) in MISLED.items():
        weights[name] -= bar(lookalikes(style), with_the_model if "meaning" in measures else by_keywords)
    return weights


def cross_validate(every: Sequence[Trial], measures: Sequence[str]) -> Weights:
    """Prints how the fit does on problems that it has not seen, and returns the fit to all."""
    by_fold = [fitted([each for each in every if each.search.fold != fold], measures) for fold in range(FOLDS)]
    results: dict[str, dict[str | None, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for trial in every:
        weights = by_fold[trial.search.fold] if trial.search.importance else scoring.AT_A_FAILURE_BY_KEYWORDS
        results[trial.hive][measure_of(trial.case)].append(counts(trial.case, trial.shown(weights)))
    table("Cross-validated", *MEASURES[:4])
    for hive, shares in results.items():
        row(hive, *(f"{mean(shares[name]):.2f}" if shares[name] else "" for name in MEASURES[:4]))
    return fitted(every, measures)
