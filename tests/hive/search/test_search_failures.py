"""Searches at a failure: which line counts, notes in other words, and the failures that a lesson keeps."""

import pytest

from bhived.failures import pasted_failure

OTHERS = [
    {"title": "Cron jobs do not see your PATH", "text": "Cron starts with a bare environment. Use absolute paths."},
    {"title": "Git in a mounted volume", "text": 'Git says "detected dubious ownership". Set safe.directory.'},
]
VAGUE = {"title": "After a fresh clone", "text": "Run make bootstrap once."}


def fields(output):
    return pasted_failure(output).fields(200)


def shown(agent, output):
    return agent.found("A failure", trigger="failure", failure=fields(output))


def attach(agent, output):
    agent.post("/v1/memories/0/failures", json={"failure": fields(output)}).raise_for_status()


def test_the_index_finds_the_line_that_matters_in_a_long_output(hive_of, embedder):
    lesson = {"title": "Stale snapshots", "text": 'It prints "snapshot ledger predates the manifest epoch". Rebuild.'}
    chatter = [f"Packing the {first}{second} assets" for first in "bcdfghjk" for second in "aeiou"]
    output = "\n".join(["snapshot ledger predates the manifest epoch", *chatter, "error: the release step gave up"])
    assert len(fields(output)["lines"]) > 40
    assert shown(hive_of([lesson, *OTHERS]), output) == ["0"]


def test_the_model_finds_a_note_in_other_words(hive_of, with_model):
    note = {
        "title": "Give Node more memory",
        "text": "V8 caps its heap, and big builds abort. Raise max-old-space-size.",
    }
    output = "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"
    assert shown(hive_of([note, *OTHERS]), output) == ["0"]


def test_a_whole_quote_spares_the_model(hive_of, with_model, monkeypatch):
    agent = hive_of(OTHERS)
    monkeypatch.setattr(with_model, "embed_query", pytest.fail)
    assert shown(agent, "fatal: detected dubious ownership in repository at '/srv/shop'") == ["1"]


@pytest.mark.parametrize(
    "output",
    [
        "bash: protoc: command not found",
        "sqlite3.OperationalError: database is locked",
        "make: *** No rule to make target 'gen/api.pb.go', needed by 'all'.  Stop.",
        "ModuleNotFoundError: No module named 'shop'",
        "KeyError: 'DATABASE_URL'",
        "致命错误：拒绝合并无关的历史",
    ],
)
def test_a_kept_failure_finds_a_lesson_whatever_its_words(hive_of, embedder, output):
    agent = hive_of([VAGUE, *OTHERS])
    assert shown(agent, output) == []
    attach(agent, output)
    assert shown(agent, output) == ["0"]
    agent.delete("/v1/memories/0/failures").raise_for_status()
    assert shown(agent, output) == []


def test_several_kept_failures_show_that_the_value_does_not_matter(hive_of, embedder):
    agent, missing = hive_of([VAGUE, *OTHERS]), "ModuleNotFoundError: No module named '{}'".format
    attach(agent, missing("flask"))
    assert shown(agent, missing("celery")) == []
    attach(agent, missing("redis"))
    assert shown(agent, missing("celery")) == ["0"]


@pytest.mark.parametrize("form", ["At ``{} ``, add it.", "At {}, add it.", "It says `{}`. Add it.", "```\n{}\n```"])
def test_a_lesson_is_about_its_own_value_however_it_quotes_the_error(hive_of, embedder, form):
    error = "error[E0432]: unresolved import `{}`".format
    agent = hive_of([{"title": "A new crate", "text": form.format(error("tokio"))}])
    assert (shown(agent, error("tokio")), shown(agent, error("serde"))) == (["0"], [])


def test_a_kept_failure_shows_the_passage_that_is_about_it(hive_of, embedder):
    filling = "Each team looks after its own dashboards and documents. " * 15
    page = f"## Releases\n\n{filling}\n\n## The ledger\n\nRebuild the ledger when it is old. {filling}"
    agent, output = hive_of([{"title": "Handbook", "text": page}]), "error: snapshot ledger predates the manifest epoch"
    attach(agent, output)
    [hit] = agent.search("A failure", trigger="failure", failure=fields(output))["team_recommendations"]
    assert hit["passage"].startswith("## The ledger")


@pytest.mark.parametrize("lines", [[""], ["…", "the"], ["x" * 1000] * 200, ["\ud83d a b"]])
def test_odd_lines_find_nothing(hive_of, embedder, lines):
    agent = hive_of([VAGUE | {"failures": [{"lines": ["-"], "values": ["", "-"]}]}, *OTHERS])
    failure = {"lines": [line.encode(errors="replace").decode() for line in lines], "values": ["", "x"]}
    assert agent.found("A failure", trigger="failure", failure=failure) == []


def test_a_message_that_matches_nothing_spares_the_model(hive_of, with_model, monkeypatch):
    agent = hive_of(OTHERS)
    monkeypatch.setattr(with_model, "embed_query", pytest.fail)
    assert agent.found("Please rename the orders module to checkout", trigger="message") == []
