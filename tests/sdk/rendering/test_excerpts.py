import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bhived import QueryResult
from bhived_results.rendering.excerpt import Excerpter
from bhived_results.rendering.fence import cleaned, guttered_length
from bhived_results.rendering.report import fitted

FILLER = "This paragraph explains the background of the service at some length. " * 12
PAGE = "\n\n".join(
    f"## Problem {number}\n\nThe job stops with `E{number}Stalled`.\n\n{FILLER}\n\n"
    f"**Solution:**\n\n```sh\n# Restart it. Then wait.\nrestart --worker {number}\n\nwait {number}\n```"
    for number in range(10, 26)
)


def found(query, *hits):
    return QueryResult.from_api({"query_id": "q", "public_recommendations": list(hits)}, query=query)


def every_view(result):
    (typed,) = fitted([result.lessons], result.query)
    return [result.as_context(), result.to_markdown(), typed[0].text]


def test_the_servers_passage_stands_in_for_the_opening():
    result = found("x", {"id": "a", "title": "Page", "text": PAGE, "passage": "The part that matched."})
    assert all("The part that matched." in view and "Problem 10" not in view for view in every_view(result))
    assert all("excerpt" in view and "bhived show" in view for view in every_view(result)[:2])


@pytest.mark.parametrize("number", [10, 17, 25])
def test_without_a_passage_the_query_chooses_the_problem_and_its_fix(number):
    result = found(f"why does the job fail with E{number}Stalled?", {"id": "a", "title": "Page", "text": PAGE})
    for view in [*every_view(result), result.as_context(max_tokens=170)]:
        assert f"## Problem {number}" in view
        assert f"restart --worker {number}" in view
        assert (view.count("```"), view.count("Solution")) == (2, 1)


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("ENOSPC watchers", "ENOSPC means too few watchers. Raise the limit."),
        ("连接超时怎么办", "连接超时。请增加等待时间。"),
    ],
)
def test_a_last_paragraph_is_found(query, ending):
    block = found(query, {"id": "a", "title": "Long", "text": f"{FILLER * 6}\n\n{ending}"}).as_context()
    assert ending in block


@pytest.mark.parametrize("log", ["```\n{}```", "~~~~text\n{}~~~~", "{}"])
def test_code_that_does_not_fit_is_left_out_whole_and_the_fix_is_kept(log):
    log = log.format("    at Pool.connect (ECONNRESET)\n" * 200)
    block = found("ECONNRESET", {"id": "a", "title": "T", "text": f"You see:\n\n{log}\n\nSet keepAlive."}).as_context()
    assert "Set keepAlive." in block
    assert "left out" in block
    assert "Pool.connect" not in block


def test_the_best_lesson_keeps_its_code_among_long_rivals():
    script = "```\n" + "configure --step\n" * 55 + "```"
    rivals = [{"id": str(number), "title": f"Rival {number}", "text": FILLER * 3} for number in range(2)]
    block = found("x", {"id": "a", "title": "Best", "text": f"Run:\n{script}"}, *rivals).as_context()
    assert block.count("configure --step") == 55
    assert "Rival 1" in block


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["\n", "\n\n    ", "\n```\n", "\n# ", "Fix: ", "word. ", "x" * 250]) | st.text()),
    st.integers(20, 600),
)
def test_an_excerpt_keeps_its_limit_and_is_never_empty(parts, limit):
    text = cleaned("".join(parts))
    excerpt = Excerpter("word").cut(text, limit)
    assert guttered_length(excerpt) <= limit
    assert bool(excerpt) == bool(text)


def test_a_problem_is_shown_under_its_own_heading_and_never_with_the_next_ones_fix():
    page = (
        f"## Disk full\n\n### Symptom\n\nENOSPC.\n\n{FILLER * 3}\n\n"
        "## Locked out\n\n### Solution\n\nDelete the lock file."
    )
    block = found("ENOSPC", {"id": "a", "title": "Page", "text": page}).as_context()
    assert "## Disk full" in block
    assert "Delete the lock file." not in block
