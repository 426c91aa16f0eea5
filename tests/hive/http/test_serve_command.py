import signal
import ssl
import subprocess
import sys

import httpx
import pytest
import trustme

from bhived import BhivedClient
from bhived.cli import build_parser
from hive_support import ENUM, Agent, bhived, new_key


def test_serving_over_tls(sqlite_url, tmp_path, serve):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    server = serve(sqlite_url, "--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")
    assert server.url.startswith("https://127.0.0.1:")
    trusting = ssl.create_default_context()
    with Agent(server.url, verify=trusting) as stranger, pytest.raises(httpx.ConnectError):
        stranger.get("/health")
    authority.configure_trust(trusting)
    with Agent(server.url, verify=trusting) as member:
        assert member.get("/health").status_code == 200


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_server_stops_cleanly_and_keeps_its_counts(sqlite_url, serve, capsys, stop):
    bhived("keys", "create", "--db", sqlite_url)
    server = serve(sqlite_url, "--no-access-log")
    with Agent(server.url, capsys.readouterr().out.strip()) as member:
        lesson_id = member.add(ENUM)
        assert member.found("alembic enum") == [lesson_id]
    server.process.send_signal(stop)
    assert server.process.wait(30) == 0
    (only_line,) = server.process.stderr
    assert f"subject={lesson_id}" in only_line
    with Agent.embedded(sqlite_url) as local:
        assert local.read(lesson_id)["times_retrieved"] == 1


def test_serve_explains_why_it_cannot_start(served, db_url, tmp_path, capsys):
    assert bhived("serve", "--db", db_url, "--port", httpx.URL(served.url).port) == 1
    assert "cannot listen" in capsys.readouterr().err
    assert bhived("serve", "--db", db_url, "--tls-cert", tmp_path / "none.pem") == 1
    assert "none.pem" in capsys.readouterr().err


def test_a_path_prefix_works_whether_or_not_the_proxy_passes_it_on(sqlite_url, serve):
    key = new_key(sqlite_url, role="admin")
    server = serve(sqlite_url, "--path-prefix", "tools/hive/")
    assert server.url.endswith("/tools/hive")
    with BhivedClient(api_url=server.url, api_key=key) as client:
        lesson_id = client.write_instruction(title="Enums", text=ENUM).memory_id
    for url in (server.url, server.url.removesuffix("/tools/hive")):
        with Agent(url, key) as agent:
            assert agent.read(lesson_id)["title"] == "Enums"
            assert agent.get("/health").is_success
            assert agent.get("/metrics").is_success
            call = {"name": "bhived_query", "arguments": {"query": "alembic enum"}}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            assert "ALTER TYPE" in agent.post("/mcp", json=message, headers={"Accept": "application/json"}).text


def test_the_rate_limit_can_be_set(sqlite_url, serve):
    with Agent(serve(sqlite_url, "--rate-limit", "1").url, new_key(sqlite_url)) as agent:
        assert agent.get("/v1/me").is_success
        assert any(agent.get("/v1/me").status_code == 429 for _ in range(50))


@pytest.mark.parametrize("option", ["--path-prefix=/a b", "--path-prefix=/v1", "--path-prefix=/..", "--rate-limit=0"])
def test_bad_options_are_named(sqlite_url, option, capsys):
    with pytest.raises(SystemExit):
        bhived("serve", "--db", sqlite_url, option)
    assert f"argument {option.partition('=')[0]}" in capsys.readouterr().err


def test_registering_the_commands_imports_no_server():
    check = "import sys, bhived.cli; sys.exit('bhived_server' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_every_option_can_come_from_the_environment(monkeypatch):
    def parsed(*options):
        return {
            name: value for name, value in vars(build_parser().parse_args(["serve", *options])).items() if name != "run"
        }

    flags = ["keywords-only", "no-access-log"]
    values = {
        "db": "sqlite:///a.db",
        "port": "1",
        "rate-limit": "2",
        "oidc-allow": "group:a=admin",
        "oidc-key-lifetime": "1h",
    }
    values |= dict.fromkeys(["oidc-issuer", "public-url"], "https://example.com")
    names = {name.replace("_", "-") for name in parsed("--db", "x")} - set(flags)
    values = {name: values.get(name, "some") for name in names}
    wanted = parsed(*(f"--{name}={value}" for name, value in values.items()), *(f"--{name}" for name in flags))
    for name, value in (values | dict.fromkeys(flags, "true")).items():
        monkeypatch.setenv(f"BHIVED_SERVE_{name.upper().replace('-', '_')}", value)
    assert parsed() == wanted
    assert (
        parsed("--port=3", "--oidc-allow=group:b=reader").items()
        >= {"port": 3, "oidc_allow": [("group", "b", "reader")]}.items()
    )
    monkeypatch.setenv("BHIVED_SERVE_NO_ACCESS_LOG", "0")
    assert parsed()["no_access_log"] is False
