"""With `learn=True`, a fix is noticed without anyone asking, and lessons are known by what follows them."""

import pytest

from bhived import BhivedClient
from bhived.learning import wait_until_sent
from bhived_spec import texts
from drivers.base import OUTPUTS
from support import writes

pytestmark = pytest.mark.needs("recall")

TASK = "Run the tests of the shop."
LEARN = {"learn": True, "project": "shop"}
OLD_FIX = "If `make test` says no such table: orders, run `make db-migrate` first."


@pytest.fixture(autouse=True)
def _commands(monkeypatch):
    for command, output in {
        "make test": "sqlite3.OperationalError: no such table: orders\nExit code 2",
        "make  test": "3 passed\nExit code 0",  # The same command, once it has what it needs.
        "make db-migrate": "Exit code 0",
        "make  db-migrate": "make: *** No rule to make target 'db-migrate'.  Stop.\nExit code 2",
        "make migrate": "Exit code 0",
    }.items():
        monkeypatch.setitem(OUTPUTS, command, output)


def converse(agent, *commands, **options):
    seen = agent(recall=LEARN | options).turn(TASK, *([command] for command in commands))
    wait_until_sent(20)
    return [each.text() for each in seen]


@pytest.mark.every_mode
def test_a_fix_in_one_conversation_is_shown_in_the_next(agent, hive):
    assert "bhived-notes" not in converse(agent, "make test", "make migrate", "make  test")[-1]
    assert "bhived-notes" not in converse(agent, "make test", api_key=hive.create_key())[-1]
    before, after = converse(agent, "make test")
    assert "$ make migrate" not in before
    assert "$ make migrate" in after
    assert writes(hive) == []


@pytest.mark.needs("hook")
def test_a_conversation_begins_with_the_briefing_and_keeps_it(agent):
    for _ in range(2):
        converse(agent, "make test", "make migrate", "make  test")
    calls = converse(agent, "ls", "make test")
    assert [(each.count(texts.BRIEFING_WORKED), each.count("$ make migrate")) for each in calls] == [(1, 1)] * 3


@pytest.mark.needs("hook")
def test_approve_can_stop_a_draft(agent):
    seen = []
    converse(agent, "make test", "make migrate", "make  test", approve=seen.append)
    assert [each.type for each in seen] == ["draft"]
    assert BhivedClient().list_drafts().total == 0


def test_a_lesson_that_stops_working_gives_way_to_the_new_fix(agent, hive):
    old_id = hive.add("no such table: orders", OLD_FIX)
    keys = [hive.key, hive.create_key(), hive.key]
    for key in keys:
        converse(agent, "make test", "make db-migrate", "make  test", api_key=key)
    for key in keys:
        converse(agent, "make test", "make  db-migrate", "make migrate", "make  test", api_key=key)

    worked, _, doubted = converse(agent, "make test")[-1].partition(texts.BLOCK_DISPUTED)
    assert "$ make migrate" in worked
    assert OLD_FIX not in worked
    assert "worked 3 of 6 times" in doubted
    (review,) = BhivedClient(hive.create_key(role="admin")).list_reviews().reviews
    assert review.memory.id == old_id
