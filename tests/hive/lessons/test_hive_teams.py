from bhived_server.hive import Hive
from bhived_server.transfer import import_lessons
from hive_support import ENUM, PRUNE, Agent

QUERY = "docker build no space left"


def test_a_key_is_needed(served):
    for key, status in [("", 401), ("bhive_unknown", 403)]:
        with Agent(served.url, key) as stranger:
            assert stranger.get("/v1/subscription").status_code == status
            assert stranger.try_write(PRUNE).status_code == status
    assert served.lessons() == []


def test_scope_only_narrows(agent):
    member, person = agent(), agent(public=True)
    private, public = member.add(PRUNE), person.add(PRUNE)

    def tiers(who, **scope):
        return who.found(QUERY, **scope), who.found(QUERY, "public_recommendations", **scope)

    assert tiers(member) == tiers(member, scope="team_plus_global") == ([private], [public])
    assert tiers(member, scope="team_only") == ([private], [])
    assert tiers(member, scope="global_only") == tiers(person) == ([], [public])
    assert tiers(person, scope="team_only") == ([], [])
    assert (member.page()["total"], person.page()["total"]) == (2, 1)


def test_nothing_of_one_team_reaches_another(ana, agent):
    secret = ana.add(PRUNE, once="k" * 32)
    query_id = ana.search(QUERY)["query_id"]
    before = ana.read(secret)
    for outsider in [agent(team="rivals"), agent(public=True)]:
        assert secret not in str(outsider.search(QUERY))
        assert outsider.page() == {"memories": [], "count": 0, "total": 0}
        for method, suffix in [("GET", ""), ("POST", "/archive"), ("POST", "/restore")]:
            hidden, missing = (outsider.request(method, f"/v1/memories/{i}{suffix}") for i in (secret, "x"))
            assert (hidden.status_code, hidden.text) == (404, missing.text)
        for fields in [{"action": "update", "once": "k" * 32}, {"type": "mistake"}]:
            result = outsider.write(PRUNE, supersedes_id=secret, query_id=query_id, **fields)
            assert secret not in str(result)
            assert result["query_id_linked"] is None
    assert ana.read(secret) == before


def test_a_team_leaves_no_trace_on_public_lessons(ana, agent):
    person = agent(public=True)
    public = person.add(PRUNE)
    assert ana.write(PRUNE)["action_performed"] == "created"
    ana.write(PRUNE, type="mistake", query_id=ana.search(QUERY)["query_id"])
    assert ana.post(f"/v1/memories/{public}/archive").status_code == 404
    lesson = person.read(public)
    assert (lesson["corroboration_count"], lesson["contradiction_count"]) == (0, 0)
    assert person.search(QUERY)["public_disputed"] == []


def test_a_personal_key_archives_only_its_own(agent):
    author, other = agent(public=True), agent(public=True)
    lesson_id = author.add(PRUNE)
    assert other.post(f"/v1/memories/{lesson_id}/archive").status_code == 404
    assert author.archive(lesson_id)["status"] == "archived"


def test_another_team_changes_neither_results_nor_scores(db_url, ana):
    own = ana.add(PRUNE)
    before = ana.search(QUERY, top_k=1)["team_recommendations"][0]
    crowd = [{"type": "instruction", "title": QUERY, "text": f"{QUERY} {n}"} for n in range(200)]
    with Hive(db_url) as hive:
        import_lessons(hive, [*crowd, {"id": own, "type": "mistake", "title": "Same id", "text": ENUM}], "rivals")
    after = ana.search(QUERY, top_k=1)["team_recommendations"][0]
    assert (after["id"], after["score"], ana.read(own)["text"]) == (own, before["score"], PRUNE)


def test_a_key_without_its_grant_is_a_personal_one(served, ana, agent):
    private = ana.add(PRUNE)
    assert ana.get("/v1/subscription").json() == {"plan": "team"}
    served.drop_team_grant(ana.headers["X-API-Key"])
    assert ana.get("/v1/subscription").json() == {"plan": "free"}
    assert ana.get(f"/v1/memories/{private}").status_code == 404
    published = ana.add(ENUM, supersedes_id=private, action="update")
    assert agent(public=True).found("alembic enum", "public_recommendations") == [published] != [private]
