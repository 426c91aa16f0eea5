import logging
import re
import threading

from prometheus_client.parser import text_string_to_metric_families

from bhived_server.hive import Hive
from bhived_server.http import health
from bhived_server.http.serving import change_log, gate, logs
from bhived_server.testing import LocalHive
from hive_support import ENUM, Agent, bhived, new_key


def test_the_log_tells_who_did_what_and_holds_no_key_or_text(sqlite_url, serve):
    key = new_key(sqlite_url, name='Ana" status=500')
    server = serve(sqlite_url)
    with Agent(server.url, key) as ana:
        lesson_id = ana.add(ENUM, title="confidential")
        ana.search("confidential")
        ana.page(search="confidential")
        for path in (f"/v1/memories/{key}", f"/confidential%0Aforged?key={key}"):
            assert ana.get(path).status_code == 404
        ana.get("/v1/me", headers={"X-API-Key": "confidential"})
    bhived("keys", "create", "--db", sqlite_url, "--name", "Ben")
    log = server.stop()

    assert not re.search(f"{key}|confidential|forged|Alembic", log)
    assert re.findall(r"^\S+ request client=127.0.0.1 method=(\w+) route=(\S+) status=(\d+) ms=", log, re.M) == [
        ("POST", "/v1/memories", "201"),
        ("POST", "/v2/query", "200"),
        ("GET", "/v1/memories", "200"),
        ("GET", "/v1/memories/{memory_id}", "404"),
        ("GET", "other", "404"),
        ("GET", "/v1/me", "403"),
    ]
    by_ana, by_the_operator = re.findall(r"^\S+ change (.*)", log, re.M)
    assert f'subject={lesson_id} team=local author="Ana\\" status=500" key_id=' in by_ana
    assert by_the_operator.endswith("team=local author=local")


def test_changes_are_still_logged_after_a_restore(db_url, tmp_path, caplog):
    caplog.set_level(logging.INFO, change_log.log.name)
    new_key(db_url)
    assert bhived("backup", "create", tmp_path / "backup", "--db", db_url) == 0
    with LocalHive(db_url) as hive, change_log.logging_changes(hive.database):
        assert bhived("backup", "restore", tmp_path / "backup", "--db", db_url, "--overwrite") == 0
        hive.create_key("after")
    assert "team=after" in caplog.text


def test_an_error_that_quotes_a_caller_cannot_forge_a_line():
    record = logging.makeLogRecord({"msg": "bad: a\nrequest forged\rb\u2028c\x1b[2K"})
    _, *others = logs.Formatter().format(record).splitlines()
    assert others == ["    request forged", "    b", "    'c\\x1b[2K'"]


def test_a_log_that_nobody_reads_neither_stalls_the_hive_nor_keeps_it_from_stopping(sqlite_url, serve):
    key = new_key(sqlite_url, name="ж" * 60)  # Escaped, it makes lines that soon fill the pipe.
    server = serve(sqlite_url)
    with Agent(server.url, key) as agent:
        assert all(agent.get("/v1/me", timeout=10).is_success for _ in range(300))
    server.process.terminate()
    assert server.process.wait(30) == 0


def test_metrics_are_for_admins_and_name_no_team(hive, member):
    member.search("anything")
    member.get("/v1/memories/some-id")
    assert member.get("/metrics").status_code == 403
    with Agent(hive.url) as scraper:
        assert scraper.get("/metrics").status_code == 401
        page = scraper.get("/metrics", headers={"Authorization": f"Bearer {hive.create_key(role='admin')}"}).text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert samples["bhived_requests_total", "POST", "/v2/query", "200"] == 1
    assert samples["bhived_request_seconds_count", "GET", "/v1/memories/{memory_id}"] == 1
    assert samples["bhived_connections",] == 2
    assert not re.search("local|some-id", page)


def state(agent):
    answer = agent.get("/health")
    assert agent.head("/health").status_code == answer.status_code
    return answer.status_code, *(answer.json()[name] for name in ("status", "graph_connected", "search"))


def test_health_while_the_model_loads_and_when_it_is_missing(hive, member, monkeypatch):
    assert state(member) == (200, "ok", True, "keywords_only")
    monkeypatch.setattr(type(hive._hive.model), "state", property(lambda model: "unavailable"), raising=False)
    assert state(member) == (200, "degraded", True, "model_missing")
    monkeypatch.setattr(Hive, "is_warming", property(lambda hive: True), raising=False)
    assert state(member) == (503, "degraded", True, "warming")


def test_health_follows_postgresql_down_and_up(postgres):
    url = postgres.new_database()
    with LocalHive(url) as hive, Agent(hive.url) as agent:
        with postgres.down(url):
            assert state(agent) == (503, "degraded", False, "keywords_only")
        assert state(agent) == (200, "ok", True, "keywords_only")
        with postgres.down(url):
            pass  # A restart that no call met leaves closed connections in the pool.
        assert state(agent) == (200, "ok", True, "keywords_only")


def test_health_answers_though_the_database_hangs(member, monkeypatch, stack):
    freed = threading.Event()
    stack.callback(freed.set)
    monkeypatch.setattr(gate, "HEALTH_SECONDS", 0.05)
    monkeypatch.setattr(health, "read_health", lambda hive: freed.wait())
    assert state(member) == (503, "degraded", False, "keywords_only")
