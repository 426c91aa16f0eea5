"""A decision or an edit applies to what the person saw, and only an admin's clears a flag."""

import pytest
from governing import edit, ok, refusal, review, standing, vote

from hive_support import ENUM, PRUNE

MEANWHILE = (409, "changed_meanwhile")


@pytest.fixture
def db_url(sqlite_url):
    """The tests of review run this code on PostgreSQL too."""
    return sqlite_url


def queue(admin):
    return [entry["memory"] for entry in ok(admin.get("/v1/reviews"))["reviews"]]


def why_refused(response):
    assert refusal(response) == MEANWHILE
    return response.json()["detail"]["message"]


@pytest.fixture
def flagged(ana, ben, agent):
    lesson_id = ana.add(PRUNE)
    for teammate in (ben, agent()):
        ok(vote(teammate, lesson_id, "wrong"))
    return lesson_id


def test_nothing_that_its_author_does_clears_a_flag(ana, admin, flagged):
    for change in ({"text": f"{PRUNE}."}, {"text": ENUM}, {"type": "mistake"}, {"type": "instruction"}):
        assert standing(ok(edit(ana, flagged, **change))) == ("disputed", 0, 2)
    assert ana.write(PRUNE, action="update", supersedes_id=flagged)["status"] == "disputed"
    replacement = ana.write(f"{PRUNE}.", supersedes_id=flagged)
    assert (replacement["status"], [each["id"] for each in queue(admin)]) == ("disputed", [replacement["memory_id"]])


def test_an_admin_settles_a_flag_by_changing_the_words(admin, flagged):
    assert standing(ok(edit(admin, flagged, text=f"{PRUNE}."))) == ("disputed", 0, 2)
    assert standing(ok(edit(admin, flagged, text=ENUM))) == ("active", 0, 0)


def test_a_full_stop_does_not_clear_a_lesson_that_keeps_failing(ana, ben):
    lesson_id = ana.add(PRUNE)
    for number, who in enumerate([ana, ben, ben]):
        ok(who.post(f"/v1/memories/{lesson_id}/outcomes", json={"outcome": "failed", "conversation": str(number)}))
    assert ok(edit(ana, lesson_id, text=f"{PRUNE}."))["is_failing"]


def test_what_an_admin_rejected_waits_when_a_writer_restores_it(ana, admin):
    lesson_id = ana.add(PRUNE)
    ok(review(admin, lesson_id, "reject"))
    assert (ana.restore(lesson_id)["status"], ana.found("docker system prune")) == ("waiting", [])
    assert [each["id"] for each in queue(admin)] == [lesson_id]


@pytest.mark.parametrize("look", ["the queue", "the lesson"])
def test_a_decision_without_a_hash_applies_to_what_was_last_shown(ana, reviewed, look):
    lesson_id = ana.add(PRUNE)
    queue(reviewed) if look == "the queue" else reviewed.read(lesson_id)
    ok(edit(ana, lesson_id, text=ENUM))
    reviewed.read(lesson_id)  # As an agent with the admin's key might.
    for decision in ("approve", "reject"):
        assert "edited by" in why_refused(review(reviewed, lesson_id, decision))
    queue(reviewed)
    assert ok(review(reviewed, lesson_id, "approve"))["status"] == "active"


@pytest.mark.parametrize("has_looked", [True, False])
def test_approving_an_edit_does_not_undo_an_unseen_correction(ana, agent, reviewed, has_looked):
    lesson_id = ok(review(reviewed, ana.add("Use port 80."), "approve"))["id"]
    waiting = ok(edit(ana, lesson_id, title="Ports"))["id"]
    as_read = {"version_hash": queue(reviewed)[0]["version_hash"]} if has_looked else {}
    ok(edit(agent(role="admin"), lesson_id, text="Use port 443."))
    assert "would change has been edited" in why_refused(review(reviewed, waiting, "approve", **as_read))
    assert ana.read(lesson_id)["text"] == "Use port 443."


def test_keeping_or_editing_a_lesson_drops_no_unread_flag(admin, agent, flagged):
    as_read = queue(admin)[0]["version_hash"]
    ok(vote(agent(), flagged, "wrong"))
    assert "3 call it wrong" in why_refused(review(admin, flagged, "approve", version_hash=as_read))
    assert "3 call it wrong" in why_refused(edit(admin, flagged, text=ENUM, version_hash=as_read))


def test_an_edit_does_not_turn_an_unseen_mistake_back_into_advice(ana, admin):
    lesson_id = ana.add(PRUNE)
    as_read = ana.read(lesson_id)["version_hash"]
    ok(edit(admin, lesson_id, type="mistake"))
    assert "edited by Admin" in why_refused(edit(ana, lesson_id, type="instruction", version_hash=as_read))


def test_an_edit_is_refused_if_one_has_begun_to_wait(ana, reviewed):
    lesson = ok(review(reviewed, ana.add(PRUNE), "approve"))
    ok(edit(ana, lesson["id"], text=ENUM))
    assert "edits that wait" in why_refused(
        edit(reviewed, lesson["id"], title="A", version_hash=lesson["version_hash"])
    )


@pytest.mark.parametrize("by_write", [False, True])
def test_two_edits_under_review_both_wait(ana, reviewed, by_write):
    lesson_id = ok(review(reviewed, ana.add(PRUNE), "approve"))["id"]
    ok(edit(ana, lesson_id, text=ENUM))
    if by_write:
        ana.write(PRUNE, title="Enums", action="update", supersedes_id=lesson_id)
    else:
        ok(edit(ana, lesson_id, title="Enums"))
    assert [(each["title"], each["text"]) for each in queue(reviewed)] == [("Enums", ENUM)]


def test_a_vote_is_about_the_text_that_was_read_whatever_others_vote(ana, ben, admin):
    lesson_id = ana.add(PRUNE)
    as_read = {"version_hash": ben.read(lesson_id)["version_hash"]}
    ok(vote(admin, lesson_id, "worked"))
    ok(vote(ben, lesson_id, "worked", **as_read))
    ok(edit(ana, lesson_id, text=ENUM))
    assert refusal(vote(ben, lesson_id, "worked", **as_read)) == MEANWHILE
    assert refusal(ben.post(f"/v1/memories/{lesson_id}/archive", params=as_read)) == MEANWHILE


def test_an_edit_without_a_hash_drops_no_unread_flag_and_ones_own_edit_is_no_news(admin, agent, flagged):
    queue(admin)
    ok(vote(agent(), flagged, "wrong"))
    assert "3 call it wrong" in why_refused(edit(admin, flagged, text=ENUM))
    queue(admin)
    ok(edit(admin, flagged, title="Disk full"))
    assert standing(ok(review(admin, flagged, "approve"))) == ("active", 0, 0)
    assert ok(review(admin, flagged, "reject"))["status"] == "archived"
