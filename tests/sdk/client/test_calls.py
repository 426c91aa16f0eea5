import inspect
import json
import pickle

import httpx
import pytest

import bhived
from bhived_server import faults
from support import LESSON, QUESTION, TEXT, TITLE, searches, writes


def test_a_search_sends_the_documented_request(connect, hive):
    connect(user_agent="mine/1").query(f"  {QUESTION}\n", context=" ")
    (request,) = hive.requests
    flags = {"include_warnings": True, "include_episodes": True, "include_disputed": True}
    assert request.json == {"query": QUESTION, "top_k": 10, **flags}
    assert request.headers["x-api-key"] == hive.key
    assert request.headers["user-agent"] == f"bhived-python/{bhived.__version__} mine/1"


def test_a_lesson_can_be_written_found_read_listed_archived_and_restored(client):
    written = client.write_instruction(TEXT, TITLE)
    assert (written.action_performed, written.visibility) == ("created", "private")
    (found,) = client.query(QUESTION).lessons
    assert (found.id, found.tier, found.text) == (written.bhived_id, "team", TEXT)
    assert client.get_lesson(found.id).title == TITLE
    assert [lesson.id for lesson in client.list_lessons(type="instruction").lessons] == [found.id]
    assert client.list_lessons(offset=1) == bhived.LessonPage((), 1)
    assert client.archive(found.id).status == "archived"
    assert client.query(QUESTION).is_empty
    assert client.restore(found.id).status == "active"
    assert client.get_plan() == "team"


@pytest.mark.parametrize("lesson_id", ["..", "a/b?c#d", "../subscription"])
def test_an_id_stays_inside_its_path(client, hive, lesson_id):
    with pytest.raises(bhived.APIError) as raised:
        client.get_lesson(lesson_id)
    assert raised.value.status_code == 404
    assert hive.requests[0].path.startswith("/v1/memories/")


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("query", {"query": " "}, "query is required"),
        ("query", {"query": "x", "top_k": 0}, "top_k must be at least 1"),
        ("query", {"query": "x", "top_k": 101}, "top_k must be at most 100"),
        ("query", {"query": "x", "top_k": True}, "top_k must be a whole number"),
        ("query", {"query": "x", "scope": "all"}, "scope must be one of"),
        ("write_update", {"text": "", "title": "x"}, "text is required"),
        ("write_update", {"text": "x", "title": "x" * 101}, "title must be at most 100 characters"),
        ("write_update", {"text": "x" * 20_001, "title": "x"}, "text must be at most 20000 characters"),
        ("write_update", {"text": "x", "title": "x", "action": "delete"}, "action must be one of"),
    ],
)
def test_arguments_are_checked_before_the_key(connect, method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(connect(None), method)(**arguments)


def test_half_an_emoji_and_a_nul_are_cleaned(client, hive):
    client.write_update(f"{TEXT} \ud83d\0 \U0001f41d", "half \ud83d")
    assert writes(hive)[0]["text"] == f"{TEXT} \ufffd \U0001f41d"
    assert client.query(f"{QUESTION}\0\udc00").lessons


def test_a_paste_beyond_the_limit_keeps_both_ends(client, hive):
    client.query("start " + "filler " * 500_000 + "end")
    sent = searches(hive)[0]["query"]
    assert (sent[:5], sent[-3:]) == ("start", "end")
    assert len(sent) <= 20_000


def test_a_write_links_to_the_last_query_unless_told_otherwise(configured):
    client = bhived.BhivedClient()
    query_id = client.query(QUESTION).query_id
    assert client.last_query_id == query_id
    assert client.write_instruction(**LESSON).query_id_linked == query_id
    assert client.write_update("Something else.", "Other", query_id="").query_id_linked is None


def test_the_module_functions_share_one_client(configured, monkeypatch):
    monkeypatch.setattr("bhived._client.clients._default_client", None)
    query_id = bhived.query(QUESTION, top_k=1).query_id
    assert bhived.write_mistake(TEXT, TITLE).query_id_linked == query_id
    assert bhived.get_default_client() is bhived.get_default_client()
    assert list(inspect.signature(bhived.write_mistake).parameters)[:2] == ["text", "title"]


def test_odd_hits_keep_their_values(client, hive):
    nulls = dict.fromkeys(["corroboration_count", "collapsed_ids", "skill_meta", "has_skill", "times_retrieved"])
    hits = [
        {"memory_id": "a", "title": "t", "text": "x", "type": "riddle", "status": "pending", "score": 1, "new": [1]},
        {"id": "b", "title": None, "score": "high", "contradiction_count": 2.0, **nulls},
        "not an object",
        {"id": "c", "has_mcp": True, "mcp_meta": {"name": "files"}},
    ]
    body = {"public_recommendations": hits, "team_warnings": None, "team_failed_approaches": [{"reason": "why"}]}
    hive.script(faults.respond(200, json.dumps(body)))
    result = client.query(QUESTION)
    assert result.lessons == (
        bhived.Lesson("a", "t", "x", "riddle", "pending", 1.0, "public"),
        bhived.Lesson("b", "", "", "note", "active", 0.0, "public", contradiction_count=2),
    )
    assert result.lessons[0].raw["new"] == [1]
    assert [(each.is_mcp, each.capability_name) for each in result.capabilities] == [(True, "files")]
    assert result.failed_approaches == (bhived.FailedApproach(None, "", "why", "team"),)
    assert result == bhived.QueryResult.from_api(body)


def test_a_users_http_client_is_used_and_left_open():
    def answer(request):
        assert (str(request.url), request.headers["x-gateway"]) == (f"{bhived.DEFAULT_API_URL}/v2/query", "1")
        return httpx.Response(200, json={"query_id": "q"})

    http = httpx.Client(transport=httpx.MockTransport(answer), headers={"x-gateway": "1"})
    with bhived.BhivedClient("bhv_some_key", http_client=http) as client:
        assert client.query(QUESTION).query_id == "q"
    assert not http.is_closed


def test_the_embedded_hive_needs_no_key_and_stays_where_it_was_opened(tmp_path, monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    monkeypatch.chdir(tmp_path)
    with bhived.BhivedClient(api_url="sqlite:///lessons.db") as client:
        monkeypatch.chdir(tmp_path.parent)
        assert client.write_instruction(f"{TEXT} Ask ops@acme-widgets.io.", TITLE).visibility == "private"
    with bhived.BhivedClient(api_url=f"sqlite:///{tmp_path}/lessons.db") as client:
        assert "ops@acme-widgets.io" in client.query(QUESTION).lessons[0].text


def test_errors_can_cross_processes():
    error = pickle.loads(pickle.dumps(bhived.WriteOutcomeUnknownError("lost", "timeout")))
    assert (str(error), error.reason) == ("lost", "timeout")


def test_every_exported_name_exists():
    assert all(hasattr(bhived, name) for name in bhived.__all__)
    assert set(bhived.__all__) <= set(dir(bhived))
    assert bhived.SCOPES == ("team_plus_global", "team_only", "global_only")


def test_signatures_tell_the_truth():
    for owner in (bhived, bhived.BhivedClient, bhived.AsyncBhivedClient):
        assert inspect.signature(owner.query).return_annotation is bhived.QueryResult
        assert inspect.signature(owner.write_update).return_annotation is bhived.WriteResult
        assert "top_k" in owner.query.__code__.co_varnames  # Written out, not lent by a wrapper.
    assert inspect.iscoroutinefunction(bhived.AsyncBhivedClient.archive)


@pytest.mark.parametrize("folder", ["My%20Project", "why?", "a#b"])
def test_an_embedded_hive_is_where_the_user_said(tmp_path, home, monkeypatch, folder):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / folder)
    for url, path in [("lessons.db", tmp_path / folder / "lessons.db"), ("~/.bhived/a.db", home / ".bhived/a.db")]:
        with bhived.BhivedClient(api_url=f"sqlite:///{url}") as client:
            client.write_instruction(**LESSON)
        assert path.exists()
