"""What the migration from format 1 makes of authors, corroborations and disputes."""

import pytest
from governing import edit, ok, standing

from bhived_server.testing import LocalHive
from hive_support import Agent
from storage_support import load_format_1, outsider


@pytest.fixture
def migrated(db_url, stack):
    """Migrates the released hive after these statements. Returns the holders of its keys, and its lessons' ids."""

    def migrate(*statements):
        released = load_format_1(db_url)
        with outsider(db_url) as connection:
            for statement in statements:
                connection.execute(statement.format(**released.lessons))
        url = stack.enter_context(LocalHive(db_url)).url
        return {name: stack.enter_context(Agent(url, key)) for name, key in released.keys.items()}, released.lessons

    return migrate


def test_names_become_authors_and_old_keys_are_writers(migrated):
    agents, ids = migrated()
    ci = agents["ci"]
    assert ok(ci.get("/v1/me"))["role"] == "writer"
    assert ok(edit(ci, ids["by_revoked_key"], title="Locked state"))["author"] == "ci"
    assert ci.read(ids["edited"])["version_history"][0]["edited_by"] == "ci"
    assert ci.archive(ids["replacement"])["author"] == "laptop"
    for key, lesson in [("unnamed", "restored"), ("personal", "public")]:
        assert ci.read(ids[lesson])["author"] == ok(agents[key].get("/v1/me"))["key_id"]


def test_working_keys_that_share_a_name_stay_two_authors(migrated):
    agents, ids = migrated("UPDATE hive_keys SET name = 'ci' WHERE name = 'laptop'")
    assert edit(agents["laptop"], ids["edited"], title="Mine").status_code == 403
    assert ok(edit(agents["ci"], ids["edited"], title="Mine"))["author"].startswith("ci (")


def test_only_what_was_no_guess_counts_as_a_vote(migrated):
    agents, ids = migrated()
    corroborated, opposed, answered = (agents["ci"].read(ids[name]) for name in ("corroborated", "opposed", "answered"))
    assert [standing(each) for each in (corroborated, opposed, answered)] == [
        ("active", 1, 0),
        ("disputed", 0, 1),
        ("active", 0, 0),
    ]
    assert [(vote["mistake_id"], vote["counts"]) for vote in answered["votes"]] == [(ids["linked_mistake"], False)]
    again = agents["laptop"].write(corroborated["text"], title=corroborated["title"])
    assert (again["action_performed"], again["corroborations_created"]) == ("corroborated", 0)


def test_a_lesson_that_came_back_through_a_dispute_is_replaced_again(migrated):
    agents, ids = migrated(
        "UPDATE hive_lessons SET status = 'active' WHERE id = '{superseded}'",
        "UPDATE hive_lessons SET status = 'disputed' WHERE id = '{replacement}'",
    )
    assert agents["ci"].found("certificate errors in requests") == [ids["replacement"]]
