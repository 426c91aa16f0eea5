import threading

import httpx
import pytest

import bhived
from bhived._client import sources as upstream_module
from bhived._core.recent import Recent
from bhived_server import faults
from bhived_server.testing import LocalHive
from support import LESSON, QUESTION, TEXT, TITLE, code_blocks, searches, writes


@pytest.fixture
def public(monkeypatch):
    """A second hive, with a key that passes for the hosted service's."""
    with LocalHive() as second:
        key = second.create_key(public=True, hosted=True)
        second.lesson_id = second.add(TITLE, f"{TEXT} Or set AWS_REGION.", key=key)
        second.config = bhived.BhivedConfig(key, second.url)
        monkeypatch.setenv("BHIVED_UPSTREAM_KEY", key)
        monkeypatch.setenv("BHIVED_UPSTREAM_URL", second.url)
        yield second


def origins(result):
    return [lesson.origin for lesson in result.lessons]


def test_both_are_read_and_only_the_first_is_written(public, client, hive):
    client.write_instruction(**LESSON)
    found = client.query(QUESTION)
    assert origins(found) == ["own", "upstream"]
    assert client.get_lesson(public.lesson_id).text.endswith("AWS_REGION.")
    assert client.write_update("Something new.", "New", query_id=found.query_id).query_id_linked
    assert writes(public) == []


def test_each_gets_its_own_key_and_masking(public, connect, hive):
    first_key = "plainoldlongword"
    hive.always(faults.respond(200, "{}"))
    connect(first_key).query(f"{first_key} {public.config.api_key} failed")
    connect().query("ops.lead@acme-widgets.io saw it")
    assert [body["query"] for body in searches(hive)] == [
        "<api-key> <api-key> failed",
        "ops.lead@acme-widgets.io saw it",
    ]
    assert [body["query"] for body in searches(public)] == ["<api-key> <api-key> failed", "<email> saw it"]
    assert {request.headers["x-api-key"] for request in public.requests} == {public.config.api_key}


def test_it_may_be_a_url_a_config_or_a_client(public, connect, monkeypatch):
    monkeypatch.setenv("BHIVED_UPSTREAM_URL", "sqlite:///overridden.db")
    with httpx.Client() as http:
        for upstream in (public.url, public.config, bhived.BhivedClient(config=public.config, http_client=http)):
            assert origins(connect(upstream=upstream).query(QUESTION)) == ["upstream"]
    with pytest.raises(bhived.ConfigurationError, match="upstream must be"):
        connect(upstream=True)
    with pytest.raises(bhived.ConfigurationError, match="for the upstream, the API URL must start"):
        connect(upstream="hive.example")


def test_the_first_key_is_never_lent_to_it(public, configured, monkeypatch, caplog):
    monkeypatch.delenv("BHIVED_UPSTREAM_KEY")
    assert bhived.BhivedClient().query(QUESTION).is_empty
    assert public.requests == []
    assert "BHIVED_UPSTREAM_KEY" in caplog.text


@pytest.mark.parametrize("fault", [faults.hang(), faults.respond(403, QUESTION)], ids=["late", "refusing"])
def test_its_failure_costs_only_its_lessons(public, client, hive, monkeypatch, caplog, fault):
    monkeypatch.setattr(upstream_module, "UPSTREAM_SECONDS", 0.2)
    hive.add(TITLE, TEXT)
    public.always(fault)
    assert origins(client.query(QUESTION)) == ["own"]
    assert "left out the upstream" in caplog.text
    assert "NoRegionError" not in caplog.text


def test_an_upstream_is_never_a_hive_of_ones_own(public, connect, hive):
    hosted_first = connect(config=public.config, upstream=bhived.BhivedConfig(hive.key, hive.url))
    hosted_first.query("ops.lead@acme-widgets.io saw it")
    assert searches(public)[0]["query"] == "<email> saw it"
    assert searches(hive)[0]["query"] == "<email> saw it"


def test_its_lessons_are_labelled_and_cannot_be_changed(public, client, hive):
    assert "- origin: upstream" in client.get_lesson(public.lesson_id).to_markdown()
    assert "origin" not in client.get_lesson(hive.add(TITLE, TEXT)).to_markdown()
    with pytest.raises(bhived.APIError, match="The upstream's lessons can only be read"):
        client.give_feedback(public.lesson_id, "worked")
    assert {request.method for request in public.requests} == {"GET"}


def test_a_missing_lesson_is_told_from_an_upstream_that_hangs(public, client, monkeypatch):
    with pytest.raises(bhived.APIError, match="404"):
        client.get_lesson("unknown")
    monkeypatch.setattr(upstream_module, "UPSTREAM_SECONDS", 0.01)
    public.always(faults.hang())
    with pytest.raises(bhived.APIConnectionError, match="the upstream cannot be read"):
        client.get_lesson("unknown")


def test_an_outage_is_waited_for_once_and_ends_by_itself(connect, monkeypatch, caplog):
    is_up, has_recovered = threading.Event(), threading.Event()

    def answer(request):
        is_up.wait(30)
        return httpx.Response(200, json={"public_recommendations": [{"id": "a", "title": TITLE, "text": TEXT}]})

    http = httpx.Client(transport=httpx.MockTransport(answer))
    upstream = bhived.BhivedClient(f"bhv_{id(answer)}", api_url="http://localhost", http_client=http)
    monkeypatch.setattr(upstream_module, "_failing", failing := Recent(1))
    monkeypatch.setattr(failing, "forget", lambda name: (Recent.forget(failing, name), has_recovered.set()))
    monkeypatch.setattr(upstream_module, "SECONDS_WHILE_FAILING", 0)
    monkeypatch.setattr(upstream_module, "UPSTREAM_SECONDS", 0.01)
    assert "its lessons are missing" in connect(upstream=upstream).query(QUESTION).to_markdown()

    monkeypatch.setattr(upstream_module, "UPSTREAM_SECONDS", 30)
    assert connect(upstream=upstream).query(QUESTION).lacks_upstream
    assert "did not answer within 0 s" in caplog.text

    is_up.set()
    assert has_recovered.wait(30)
    assert origins(connect(upstream=upstream).query(QUESTION)) == ["upstream"]


def test_the_first_hives_failure_is_not_hidden(public, client, hive):
    hive.always(faults.rate_limited())
    with pytest.raises(bhived.RateLimitError):
        client.query(QUESTION)


def test_the_example_in_the_docs(public, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    monkeypatch.chdir(tmp_path)
    (example,) = [block for block in code_blocks("docs/client.md") if "upstream=" in block]
    exec(example.replace(bhived.DEFAULT_API_URL, public.url), vars(bhived._public).copy())
    assert capsys.readouterr().out == f"upstream {TITLE}\n"
