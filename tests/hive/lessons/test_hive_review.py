from governing import edit, listed, ok, refusal, review, standing, vote

from bhived_server.hive import Hive
from bhived_server.transfer import export_lessons, import_lessons
from hive_support import ENUM, PRUNE, Agent

QUERY = "docker build no space left"
MENDED = f"{PRUNE} Add --volumes if that is not enough."


def approved(writer, admin, text):
    return ok(review(admin, writer.add(text), "approve"))["id"]


def queue(admin):
    return ok(admin.get("/v1/reviews"))["reviews"]


def test_a_new_lesson_waits_unseen_until_it_is_approved(ana, ben, agent, reviewed):
    result = ana.write(PRUNE)
    lesson_id = result["memory_id"]
    assert (result["status"], ana.read(lesson_id)["status"], ana.found(QUERY)) == ("waiting", "waiting", [])
    assert listed(ana) == listed(reviewed, status_filter="waiting") == [lesson_id]
    for other in (ben, agent(team="guests", role="admin", reads=["local"])):
        assert (listed(other), other.get(f"/v1/memories/{lesson_id}").status_code) == ([], 404)
    assert ana.try_write(PRUNE).json()["detail"]["duplicate_status"] == "waiting"

    assert ok(review(reviewed, lesson_id, "approve"))["status"] == "active"
    assert (ben.found(QUERY), queue(reviewed)) == ([lesson_id], [])


def test_the_same_words_under_review_are_one_lesson_and_a_vote(ana, ben, reviewed):
    hers, his = ana.add(PRUNE), ben.write(PRUNE)
    assert (his["action_performed"], his["status"], his["memory_id"]) == ("corroborated", "waiting", hers)
    assert [standing(entry["memory"]) for entry in queue(reviewed)] == [standing(ben.read(hers))] == [("waiting", 1, 0)]

    ok(edit(ana, hers, text=ENUM))  # His words must not go with hers.
    assert [(each["text"], each["status"]) for each in ben.page()["memories"]] == [(PRUNE, "waiting")]
    assert ben.write(ENUM, type="mistake")["action_performed"] == "created"


def test_an_edit_waits_beside_the_approved_text(ana, ben, reviewed):
    lesson_id = approved(ana, reviewed, PRUNE)
    result = ana.write(ENUM, action="update", supersedes_id=lesson_id)
    assert (result["action_performed"], result["memory_id"], result["status"]) == ("updated", lesson_id, "waiting")
    waiting = ok(edit(ana, lesson_id, text=MENDED))
    assert (waiting["status"], waiting["edits_id"]) == ("waiting", lesson_id)
    assert [hit["text"] for hit in ben.search(QUERY)["team_recommendations"]] == [PRUNE]
    assert "--volumes" not in str([ben.read(lesson_id), ben.page()])

    (entry,) = queue(reviewed)
    assert (entry["memory"]["text"], entry["original"]["text"], entry["neighbours"]) == (MENDED, PRUNE, [])
    lesson = ok(review(reviewed, waiting["id"], "approve"))
    assert (lesson["id"], lesson["edited_by"]) == (lesson_id, lesson["author"])
    assert [version["text"] for version in lesson["version_history"]] == [PRUNE]
    assert [hit["text"] for hit in ben.search(QUERY)["team_recommendations"]] == [MENDED]
    assert listed(reviewed) == [lesson_id]


def test_a_rejected_edit_is_archived_and_the_lesson_stays(ana, reviewed):
    lesson_id = approved(ana, reviewed, PRUNE)
    waiting = ok(edit(ana, lesson_id, text=MENDED))["id"]
    assert ok(review(reviewed, waiting, "reject"))["status"] == "archived"
    assert (ana.read(lesson_id)["text"], ana.found(QUERY), ana.read(waiting)["text"]) == (PRUNE, [lesson_id], MENDED)


def test_a_replacement_replaces_only_once_approved(ana, reviewed):
    old = approved(ana, reviewed, PRUNE)
    new = ana.add(MENDED, supersedes_id=old)
    assert ana.found(QUERY) == [old]
    ok(review(reviewed, new, "approve"))
    assert ana.found(QUERY) == [new]


def test_an_admin_approves_only_what_it_read(ana, reviewed):
    lesson_id = ana.add(PRUNE, type="mistake")
    for change in ({"text": ENUM}, {"type": "instruction"}):
        as_read = queue(reviewed)[0]["memory"]["version_hash"]
        assert ok(edit(ana, lesson_id, **change))["status"] == "waiting"
        assert refusal(review(reviewed, lesson_id, "approve", version_hash=as_read)) == (409, "changed_meanwhile")
    ana.archive(lesson_id)
    assert refusal(review(reviewed, lesson_id, "approve")) == (409, "changed_meanwhile")


def test_no_text_gets_round_review(ana, ben, reviewed):
    rejected, live = ana.add(ENUM), approved(ana, reviewed, PRUNE)
    ok(review(reviewed, rejected, "reject"))
    assert ben.try_write(ENUM).json()["detail"]["duplicate_status"] == "archived"
    assert ana.restore(rejected)["status"] == "waiting"

    ok(vote(ben, live, "wrong", reason="Run my script instead."))
    found = ana.search(QUERY)
    assert found["team_disputed"]
    assert "my script" not in str([found, ana.read(live)])
    assert "my script" in str(reviewed.read(live))

    assert refusal(ben.post(f"/v1/memories/{live}/archive")) == (403, "not_allowed")
    reviewed.archive(live)
    assert ana.restore(live)["status"] == "waiting"


def test_a_draft_that_was_never_approved_stays_unseen_among_the_versions(db_url, ana, agent, reviewed):
    lesson_id = ana.add(ENUM)
    ok(edit(reviewed, lesson_id, text=PRUNE))
    ok(review(reviewed, lesson_id, "approve"))
    ok(edit(reviewed, lesson_id, text=MENDED))
    with Hive(db_url) as hive:
        import_lessons(hive, list(export_lessons(hive.database)), "copy")

    def earlier(reader):
        return [version["text"] for version in reader.read(lesson_id)["version_history"]]

    assert earlier(ana) == earlier(reviewed) == [ENUM, PRUNE]
    for other in (agent(), agent(team="guests", role="admin", reads=["local"]), agent(team="copy")):
        assert earlier(other) == [PRUNE]


def test_agents_of_an_embedded_hive_wait_too_but_an_admins_edit_does_not(db_url, reviewed):
    with Agent.embedded(db_url) as local:
        lesson_id = local.add(PRUNE)
        assert local.found(QUERY) == []
        ok(review(local, lesson_id, "approve"))
        assert ok(edit(local, lesson_id, text=MENDED))["status"] == "active"


def test_a_flagged_lesson_is_shown_beside_its_neighbours_and_settled(ana, ben, admin):
    flagged, neighbour = ana.add(PRUNE), ana.add(MENDED)
    ok(vote(ben, flagged, "wrong", reason="It leaves the volumes."))
    (entry,) = queue(admin)
    assert (entry["memory"]["id"], entry["memory"]["votes"][0]["reason"]) == (flagged, "It leaves the volumes.")
    assert [each["id"] for each in entry["neighbours"]] == [neighbour]

    kept = ok(review(admin, flagged, "approve"))
    assert (standing(kept), [each["counts"] for each in kept["votes"]], queue(admin)) == (("active", 0, 0), [False], [])
