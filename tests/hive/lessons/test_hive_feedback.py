from governing import edit, listed, ok, standing, vote

from hive_support import ENUM, PRUNE

QUERY = "docker build no space left"


def test_each_author_has_one_vote_and_the_votes_decide_what_is_disputed(ana, ben, agent):
    lesson_id = ana.add(PRUNE)
    ben.write(PRUNE, type="mistake")
    for _ in range(4):
        assert standing(ok(vote(ben, lesson_id, "wrong"))) == ("disputed", 0, 1)
    for key in (agent(name="CI"), agent(name="CI")):
        assert standing(ok(vote(key, lesson_id, "worked"))) == ("active", 1, 1)
    assert listed(ana, only="flagged") == [lesson_id]
    assert standing(ok(vote(ben, lesson_id, "worked"))) == ("active", 2, 0)


def test_votes_and_reasons_show_in_results(ana, ben):
    ok(vote(ben, ana.add(PRUNE), "wrong", reason="It leaves the volumes."))
    found = ana.search(QUERY)
    assert standing(found["team_recommendations"][0]) == ("disputed", 0, 1)
    assert [pair["memory_b_text"] for pair in found["team_disputed"]] == ["It leaves the volumes."]


def test_votes_break_a_tie(served, ana, ben):
    for favourite in [served.add("Disk full", PRUNE) for _ in range(2)]:
        ok(vote(ben, favourite, "worked"))
        assert ana.found(QUERY, top_k=1) == [favourite]
        ok(vote(ben, favourite, "wrong"))


def test_votes_are_about_the_text_and_only_an_admin_carries_them_over(ana, ben, admin):
    lesson_id = ana.add(PRUNE)
    ok(vote(ben, lesson_id, "worked"))
    assert standing(ok(edit(ana, lesson_id, title="Disk full"))) == ("active", 1, 0)
    assert standing(ok(edit(admin, lesson_id, text=f"{PRUNE}!", keep_votes=True))) == ("active", 1, 0)
    rewritten = ok(edit(ana, lesson_id, text=ENUM, keep_votes=True))
    assert standing(rewritten) == ("active", 0, 0)
    assert [(each["verdict"], each["counts"]) for each in rewritten["votes"]] == [("worked", False)]
