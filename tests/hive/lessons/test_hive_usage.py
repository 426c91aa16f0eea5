from governing import listed, ok, vote

from bhived_server.lessons import unanswered
from bhived_server.lessons.usage import Usage
from bhived_server.storage import tables
from hive_support import ENUM, PRUNE


def log(admin):
    return [(each["query"], each["times"]) for each in ok(admin.get("/v1/unanswered"))["searches"]]


def stored_queries(hive):
    with hive.database.read() as connection:
        return [row.query for row in connection.execute(tables.unanswered.select())]


def test_the_overview_counts_searches_and_names_lessons_worth_a_look(ana, ben, agent):
    unused, helpful = ana.add(ENUM), ana.add(PRUNE)
    ana.archive(ana.add("Withdrawn."))
    ok(vote(ben, helpful, "worked"))
    for query in ("docker build no space left", "zebrafish", "zebrafish"):
        ben.search(query)
    assert ben.found("alembic enum", preview=True) == [unused]
    agent(team="rivals").search("zebrafish")

    overview = ok(ana.get("/v1/overview", params={"days": 7}))
    days = overview["days"]
    assert (len(days), sum(day["searches"] for day in days), sum(day["answered"] for day in days)) == (7, 3, 1)
    assert {name: n for name, n in overview["counts"].items() if n} == {"active": 2, "archived": 1, "unused": 1}
    lists = [[lesson["id"] for lesson in overview[name]] for name in ("helpful", "unused", "stale")]
    assert lists == [[helpful], [unused], [unused, helpful]]


def test_no_query_is_stored_unless_the_team_asks_for_it(served, ana, admin, agent):
    ana.search("before the log")
    ok(admin.patch("/v1/team", json={"log_unanswered": True}))
    ana.add(PRUNE)
    for query in ("zebrafish", "axolotl", "axolotl", "docker build no space left"):
        ana.search(query)
    agent(team="rivals").search("another team")
    assert log(admin) == [("axolotl", 2), ("zebrafish", 1)]
    assert sorted(stored_queries(served)) == ["axolotl", "zebrafish"]

    ok(admin.post(f"/v1/unanswered/{ok(admin.get('/v1/unanswered'))['searches'][0]['id']}/dismiss"))
    assert log(admin) == [("zebrafish", 1)]
    ok(admin.patch("/v1/team", json={"log_unanswered": False}))
    assert stored_queries(served) == []


def test_the_log_is_bounded_in_size_and_in_time(served, admin, monkeypatch):
    monkeypatch.setattr(unanswered, "MOST_PER_TEAM", 2)
    ok(admin.patch("/v1/team", json={"log_unanswered": True}))
    for query in ("first", "second", f"start {'long ' * 2000}end"):
        admin.search(query)
    (long, _), (short, _) = log(admin)
    assert (short, long[:5], long[-3:], len(long)) == ("second", "start", "end", unanswered.QUERY_CHARACTERS)

    with served.database.write() as transaction:
        transaction.connection.execute(tables.unanswered.update().values(last_searched_at=tables.now(hours_ago=721)))
    Usage().save(served.database)  # As a process does that nobody is calling.
    assert stored_queries(served) == []


def test_a_list_is_searched_filtered_and_sorted(agent, ben):
    ana = agent(name="404")
    prune, enum = ana.add(PRUNE, title="Disk full"), ben.add(ENUM, title="Enums")
    archived = ana.archive(ana.add("Withdrawn.", title="Alembic is 100% automatic"))["id"]
    ok(vote(ana, enum, "worked"))
    ben.search("docker build no space left")

    assert listed(ben, search="alembic") == [enum, archived]
    assert listed(ben, search="alembic", sort="newest") == [archived, enum]
    assert listed(ben, search="%") == listed(ben, search="alembic", status_filter="archived") == [archived]
    assert listed(ben, author="404", sort="oldest") == [prune, archived]
    assert listed(ben, only="unused") == listed(ben, sort="helpful", limit=1) == [enum]
    assert listed(ben, sort="retrieved", limit=1) == listed(ben, sort="stale", limit=1) == [prune]
