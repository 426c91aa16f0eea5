import json
import subprocess

import pytest
import trustme

import bhived
from bhived import BhivedClient, BhivedConfig
from bhived_server import faults
from support import BIN, LESSON, QUESTION


@pytest.fixture
def store(home):
    def write(content, encoding="utf-8"):
        (home / ".bhived").mkdir(exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=1).replace("\n", "\r\n")
        bhived.stored_config_path().write_bytes(text.encode(encoding))

    return write


def test_arguments_beat_the_environment_which_beats_the_file(store, monkeypatch):
    assert BhivedConfig.resolve() == BhivedConfig(None, bhived.DEFAULT_API_URL, 30, 5)
    store({"apiKey": "stored", "apiUrl": "https://stored.example/"})
    assert BhivedConfig.resolve() == BhivedConfig("stored", "https://stored.example")
    for name, value in {
        "API_KEY": " env\n",
        "API_URL": "https://env.example",
        "TIMEOUT": "1500",
        "WARMUP_RETRIES": "0",
    }.items():
        monkeypatch.setenv(f"BHIVED_{name}", value)
    assert BhivedConfig.resolve() == BhivedConfig("env", "https://env.example", 1.5, 0)
    given = {"api_key": "given", "api_url": "https://given.example/api", "timeout": 2, "warmup_retries": 1}
    assert BhivedConfig.resolve(**given) == BhivedConfig(**given)
    assert BhivedClient("ignored", config=BhivedConfig()).config.api_key is None


@pytest.mark.parametrize("value", ["", "soon", "-1", "nan", "inf"])
def test_unusable_numbers_give_the_defaults(monkeypatch, value):
    monkeypatch.setenv("BHIVED_TIMEOUT", value)
    monkeypatch.setenv("BHIVED_WARMUP_RETRIES", value)
    assert BhivedConfig.resolve() == BhivedConfig()


def test_a_misspelt_switch_is_an_error(monkeypatch):
    monkeypatch.setenv("BHIVED_PRIVATE_ONLY", "ture")
    with pytest.raises(bhived.ConfigurationError, match="BHIVED_PRIVATE_ONLY"):
        BhivedClient()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["apiKey", "APIKEY", "api_key"])
def test_a_file_as_people_save_it_is_read(store, encoding, name):
    store(f'\r\n{{"{name}": " stored "}}\r\n\r\n', encoding)
    assert BhivedConfig.resolve().api_key == "stored"


@pytest.mark.parametrize("content", ['{"apiKey": "stored",', "", "[]", '{"apiKey": 5}'])
def test_a_broken_file_is_named(store, content):
    store(content)
    with pytest.raises(bhived.ConfigurationError, match=r"config\.json") as raised:
        BhivedClient()
    assert "stored" not in str(raised.value).rpartition("config.json")[2]


@pytest.mark.parametrize("key", ["top\nsecret", "top secret", "töpsecret"])
def test_a_mangled_key_is_refused_without_being_shown(key):
    with pytest.raises(bhived.ConfigurationError) as raised:
        BhivedClient(key)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("url", ["hunter2", "ftp://host", "https://", "https://me:hunter2@host", "https://host:port"])
def test_an_unusable_url_is_refused(url):
    with pytest.raises(bhived.ConfigurationError, match="API URL") as raised:
        BhivedClient(api_url=url)
    assert "hunter2" not in str(raised.value)


def test_no_repr_shows_a_secret(store):
    store({"apiKey": "top-secret", "plan": "team"})
    client = BhivedClient()
    database = BhivedClient(api_url="postgresql://me:top-secret@127.0.0.1/hive")
    shown = repr([client, client.config, client.operations, bhived.BhivedClients(client=client), database])
    assert "top-secret" not in shown
    assert "***" in shown


def test_without_a_key_nothing_is_sent(connect, hive):
    with pytest.raises(bhived.AuthenticationError, match="not authenticated") as raised:
        connect(None).query(QUESTION)
    assert (raised.value.status_code, hive.requests) == (None, [])


def test_the_stored_key_goes_only_to_the_stored_url(store, hive):
    store({"apiKey": hive.key})
    with pytest.raises(bhived.AuthenticationError, match="only to that file's URL"):
        BhivedClient(api_url=hive.url).query(QUESTION)
    store({"apiKey": hive.key, "apiUrl": hive.url})
    assert BhivedClient(api_url=f"{hive.url}/").query(QUESTION).query_id


def test_a_blank_key_never_falls_back_to_the_operators(configured):
    with pytest.raises(bhived.AuthenticationError, match="blank"):
        BhivedClient(" ").query(QUESTION)
    for blank in ("", None):
        with pytest.raises(bhived.AuthenticationError, match="blank"):
            BhivedClient().with_key(blank)
    assert configured.requests == []


def test_where_a_key_may_travel(hive, monkeypatch):
    for url in (bhived.DEFAULT_API_URL, "https://MCP.bhived.ai."):
        with pytest.raises(bhived.ConfigurationError, match="never sent to the hosted service"):
            BhivedConfig(hive.key, url).key_to_send()
    with pytest.raises(bhived.ConfigurationError, match="unencrypted"):
        BhivedConfig.resolve(api_key="key", api_url="http://127.0.0.1.example").key_to_send()
    assert BhivedConfig("key", "http://[::1]:1").key_to_send() == "key"
    monkeypatch.setenv("BHIVED_ALLOW_HTTP", "1")
    assert BhivedConfig.resolve(api_key="key", api_url="http://hive.example").key_to_send() == "key"


def test_a_write_says_who_can_read_it(connect, hive):
    assert connect(hive.create_key(public=True)).write_instruction(**LESSON).visibility == "public"
    hive.script(faults.respond(500), path="/v1/subscription")
    unverified = connect().write_instruction(**LESSON)
    assert unverified.visibility is None
    assert "treat it as public" in unverified.to_markdown()


@pytest.mark.parametrize("reason", ["seen", "stored", "option", "variable"])
def test_a_team_key_that_lost_its_grant_publishes_nothing(connect, hive, store, monkeypatch, reason):
    if reason == "seen":
        connect().get_plan()
    if reason == "stored":
        store({"apiKey": hive.key, "plan": "team"})
    if reason == "variable":
        monkeypatch.setenv("BHIVED_PRIVATE_ONLY", "1")
    client = connect(private_only=reason == "option")
    hive.drop_team_grant(hive.key)
    with pytest.raises(bhived.WriteRefusedError, match="would be public"):
        client.write_instruction(**LESSON)
    hive.always(faults.respond(500), path="/v1/subscription")
    with pytest.raises(bhived.WriteRefusedError, match="could not be checked"):
        client.write_instruction(**LESSON)
    assert hive.lessons() == []


def test_loopback_bypasses_proxies(client, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, "nonsense://127.0.0.1:1")
    assert client.query(QUESTION).query_id


def test_a_proxy_is_used_and_a_bad_one_is_named(hive, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    client = BhivedClient(config=BhivedConfig(hive.key, "http://hive.invalid", allow_http=True))
    monkeypatch.setenv("http_proxy", "nonsense://me:hunter2@127.0.0.1:1")
    with pytest.raises(bhived.ConfigurationError, match="http_proxy") as raised:
        client.query(QUESTION)
    assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("http_proxy", hive.url)
    hive.script(faults.respond(200, '{"query_id": "through the proxy"}'))
    with client:
        assert client.query(QUESTION).query_id == "through the proxy"


def test_a_private_certificate_authority_is_honoured(tmp_path, monkeypatch, clock):
    authority, database = trustme.CA(), f"--db=sqlite:///{tmp_path}/hive.db"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    key = subprocess.check_output([BIN / "bhived", "keys", "create", database], text=True)
    serve = [BIN / "bhived", "serve", database, "--port=0", "--keywords-only", f"--tls-cert={tmp_path}/server.pem"]
    with subprocess.Popen(serve, stderr=subprocess.STDOUT, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(word for line in server.stdout for word in line.split() if word.startswith("https://"))
            with pytest.raises(bhived.APIConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
                BhivedClient(key, api_url=url).get_plan()
            monkeypatch.setenv("BHIVED_CA_FILE", str(tmp_path / "ca.pem"))
            assert BhivedClient(key, api_url=url).get_plan() == "team"
        finally:
            server.kill()


def test_a_file_that_is_nested_too_deeply_is_named(store):
    store("[" * 200_000)
    with pytest.raises(bhived.ConfigurationError, match=r"config\.json: it is nested too deeply"):
        BhivedClient()


def test_a_home_that_cannot_be_entered_has_no_settings(configured, store, monkeypatch):
    store({"apiKey": "stored"})

    def refuse(path, *args, **kwargs):  # Permissions would not stop the tests if they run as root.
        raise PermissionError(13, "Permission denied", str(path))

    with monkeypatch.context() as patched:
        patched.setattr("pathlib.Path.stat", refuse)
        patched.setattr("pathlib.Path.read_bytes", refuse)
        client = BhivedClient()
    assert client.query(QUESTION).query_id
