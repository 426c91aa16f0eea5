"""What a search shows: the passage that matched, dates, votes, and copies once."""

import random

import pytest

from bhived_server.search.passages import passages

FILLING = "Our services are deployed every week, and each team looks after its own dashboards and documents. "
CAUSES = ["lease expired", "quota exhausted", "checksum mismatch", "clock skew", "schema drift", "stale token"]
PARTS = ["uploader", "scheduler", "indexer", "gateway"]
PROBLEMS = [f"{part} reports {cause}" for part in PARTS for cause in CAUSES]
NOTE = "When the staging database refuses connections, open the tunnel again and then restart the local workers too."


def hits(agent, query, **fields):
    return agent.search(query, **fields)["team_recommendations"]


def section(number, layout):
    problem, fix = f"The {PROBLEMS[number]}", f"```sh\n# first\n\nrepair --step {number};\n```"
    return {
        "plain": f"## {problem}\n\n{FILLING}\n\n{fix}\n\n",
        "parts": f"## {problem}\n\n### Symptom\n\n{FILLING}\n\n### Solution\n\n{fix}\n\n",
        "underlined": f"{problem}\n---\n\n{FILLING}\n\n{fix}\n\n".replace("\n", "\r\n"),
    }[layout]


@pytest.mark.parametrize("layout", ["plain", "parts", "underlined"])
def test_each_problem_of_a_page_is_shown_with_its_solution_alone(hive_of, embedder, layout):
    page = "".join(section(number, layout) for number in range(len(PROBLEMS)))
    agent = hive_of([{"title": "Troubleshooting", "text": page}])
    for number, problem in list(enumerate(PROBLEMS))[::3]:
        [hit] = hits(agent, f"Our {problem}, what can I do?", trigger="message")
        assert hit["passage"].split() == section(number, layout).split()


def test_the_last_paragraph_is_found_and_shown(hive_of, embedder):
    ending = "If it prints `pg_dump: aborting because of server version mismatch`, install the newer client."
    agent = hive_of([{"title": "Notes from the move", "text": f"{FILLING * 4}\n\n" * 5 + ending}])
    for trigger in {}, {"trigger": "message"}, {"trigger": "failure"}:
        [hit] = hits(agent, "pg_dump: error: aborting because of server version mismatch", **trigger)
        assert hit["passage"].endswith(ending)
        assert len(hit["passage"]) < len(hit["text"])


def test_a_fix_far_below_the_symptom_comes_with_it():
    middle = f"{FILLING * 3}\n\n" * 9
    text = f"# Slow logins\n\nLogins take a minute.\n\n{middle}**Fix:** rebuild it.\n\n    reindex\n"
    excerpt = passages("Notes", text)[0].excerpt
    assert excerpt.startswith("# Slow logins\n\nLogins take a minute.")
    assert excerpt.endswith("…\n\n**Fix:** rebuild it.\n\n    reindex")


def test_a_short_lesson_has_no_passage(hive_of):
    [hit] = hits(hive_of([{"title": "Tunnel", "text": NOTE}]), "staging database")
    assert "passage" not in hit


def test_passages_add_up_to_any_text_and_keep_code_whole():
    code = "```\n# a comment\n\n" + "make all\n" * 90 + "```\n"
    pieces = [
        "# A\n",
        "## Fix\n",
        "\n",
        "\r\n",
        "\r",
        FILLING,
        "字" * 700,
        "- item\n",
        "> quote\n",
        "\x0c",
        f"\n\n{code}",
    ]
    rng = random.Random(0)
    for _ in range(60):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 60)))
        parts = passages("Title", text)
        assert "".join(part.text for part in parts) == text
        assert sum(part.text.count(code) for part in parts) == text.count(code)
        assert all(part.text.strip() in part.excerpt for part in parts)


@pytest.mark.parametrize("unit", ["# {}\n", "{} ", "> " * 30, "- {}\n", "    {}\n\nx\n\n"])
def test_no_text_makes_a_flood_of_passages(unit):
    text = "".join(map(unit.format, range(10_000)))[:20_000]
    assert len(passages("Title", text)) < 350


def test_copies_appear_once_and_leave_room(hive_of, embedder):
    copies = [{"title": "Staging tunnel", "text": text} for text in (NOTE, NOTE, f"\n{NOTE}\r\n")]
    other = {"title": "Staging database is full", "text": "It refuses connections until old dumps are deleted."}
    found = hits(hive_of([*copies, other]), "staging database refuses connections", top_k=2)
    assert sorted(sorted([hit["id"], *hit["collapsed_ids"]]) for hit in found) == [["0", "1", "2"], ["3"]]


@pytest.mark.parametrize(
    "change",
    [
        ("the tunnel", "the tunnel on port 6432"),
        ("open", "do not open"),
        ("again", "again with `--force`"),
        ("local workers", "LocalWorkers"),
        ("local", "remote"),
        ("and then", "before you"),
        ("restart", "stop"),
        ("too.", "too?"),
    ],
)
def test_lessons_that_differ_at_all_are_not_folded(hive_of, change):
    agent = hive_of([{"title": "Tunnel", "text": text} for text in (NOTE, NOTE.replace(*change))])
    agent.post("/v1/memories/0/feedback", json={"verdict": "worked"}).raise_for_status()
    for trigger in {}, {"trigger": "message"}:
        assert sorted(agent.found("the staging database refuses connections", **trigger)) == ["0", "1"]


def test_an_old_and_a_new_lesson_both_show_their_dates(hive_of):
    old, new = (
        {"title": "Database port", "text": f"Use port {port}.", "updated_at": f"{year}-03-01T00:00:00Z"}
        for port, year in [(5432, 2023), (6432, 2026)]
    )
    found = hits(hive_of([new, old | {"type": "update"}]), "database port")
    assert [hit["updated_at"][:4] for hit in found] == ["2026", "2023"]


@pytest.mark.parametrize("texts", [[NOTE, f"{NOTE} Thanks!"], [f"{NOTE} Port 1.", f"{NOTE} Port 2."]])
@pytest.mark.parametrize("liked", ["0", "1"])
def test_votes_choose_among_copies_and_break_ties(hive_of, texts, liked):
    agent = hive_of([{"title": "Tunnel", "text": text, "author": "ana"} for text in texts])
    agent.post(f"/v1/memories/{liked}/feedback", json={"verdict": "worked"}).raise_for_status()
    assert agent.found("staging database", top_k=1) == [liked]


OLD = {
    "title": "Connect to the staging database on port 5432",
    "text": "Use port 5432 for the staging database.",
    "updated_at": "2023-03-01T00:00:00Z",
}
UPDATE = {
    "type": "update",
    "title": "Staging database connections go to port 6432",
    "text": "Since the move behind PgBouncer, direct connections are refused.",
    "updated_at": "2026-03-01T00:00:00Z",
}


@pytest.mark.parametrize("fields", [{}, {"trigger": "message"}, {"trigger": "message", "top_k": 1}])
def test_an_update_comes_before_the_older_lesson_on_its_subject(hive_of, embedder, fields):
    unrelated = UPDATE | {"title": "The staging site needs a sign-in", "text": "Ask for an account."}
    agent = hive_of([OLD | {"author": "ana"}, UPDATE, unrelated])
    agent.post("/v1/memories/0/feedback", json={"verdict": "worked"}).raise_for_status()
    found = agent.found("Which port do I use for the staging database?", **fields)
    assert found[:2] == ["1", "0"][: fields.get("top_k")]


def test_updates_that_mention_a_subject_in_passing_do_not_crowd_out_its_lesson(hive_of, embedder):
    aside = f"{FILLING} It can connect to the staging database."
    updates = [UPDATE | {"title": f"The {tool} has a new release", "text": aside} for tool in ("shell", "editor")]
    assert hive_of([OLD, *updates]).found("Which port do I use for the staging database?")[0] == "0"


def test_a_newer_update_from_another_folder_does_not_hide_this_folders_own(hive_of, embedder):
    api, web = ({"project": "shop", "folder": folder} for folder in ("api", "web"))
    theirs = UPDATE | web | {"text": "The web's pooler has moved too.", "updated_at": "2026-12-01T00:00:00Z"}
    agent = hive_of([OLD | api, UPDATE | api, theirs])
    here = {"id": "shop", "name": "shop", "folder": "api"}
    assert agent.found("Which port do I use for the staging database?", trigger="message", project=here)[0] == "1"


def test_an_update_does_not_come_before_a_newer_lesson(hive_of, embedder):
    agent = hive_of([OLD | {"updated_at": "2026-09-01T00:00:00Z"}, UPDATE])
    assert agent.found("Which port do I use for the staging database?", trigger="message")[0] == "0"


@pytest.mark.parametrize("variants", [3, 60])
def test_variants_do_not_crowd_out_a_confirmed_lesson(hive_of, embedder, variants):
    title, question = "The staging database refuses connections", "Why does the staging database refuse connections?"
    bad = [{"title": title, "text": f"{question} {question} Drop it, way {number}."} for number in range(variants)]
    agent = hive_of([{"title": title, "text": f"{FILLING * 3} Open the tunnel.", "author": "ana"}, *bad])
    agent.post("/v1/memories/0/feedback", json={"verdict": "worked"}).raise_for_status()
    assert "0" in agent.found(question, trigger="message", top_k=3)
