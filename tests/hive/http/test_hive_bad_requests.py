import json

import pytest

from bhived_server.http import contract
from bhived_server.transfer import export_lessons
from bhived_spec import LIMITS
from hive_support import ENUM


def nested(depth):
    return '{"query": "q", "extra": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def test_unreadable_bodies(client):
    too_deep = [nested(LIMITS["request_depth"] + 1), nested(400_000), "[" * 1_000_000]
    too_many = json.dumps({"query": "q", "extra": [[0]] * 5_000})
    for body in [too_many, "", "{", b"\xff\xff{", '{"query": NaN}', '{"top_k": ' + "9" * 5000 + "}", *too_deep]:
        assert client.post("/v2/query", content=body).status_code == 400
    for body in [nested(LIMITS["request_depth"]), '\ufeff{"query": "q"}', '{"query": "q", "extra": 1e999}']:
        assert client.post("/v2/query", content=body).status_code == 200


def test_values_are_counted_before_parsing_and_text_is_no_value(client, monkeypatch):
    for text in ("," * 20_000, '"[{,' * 5_000, '\\", ' * 4_000 + "\\"):
        assert client.try_write(text, title="\\").status_code == 201
    monkeypatch.delattr(contract, "parse_json")
    for values in ("0,", "[],", '"\\\\",', '{"a":"b"},', "[" * 30 + "]" * 30 + ","):
        body = '{"query": "\\"", "extra": [' + values * (900_000 // len(values)) + "0]}"
        assert "10,000 JSON values" in client.post("/v2/query", content=body).text


def test_oversized_bodies(client):
    body = b" " * (LIMITS["request_bytes"] + 1)
    assert client.post("/v2/query", content=body).status_code == 413
    assert client.post("/v2/query", content=iter([body[:1000], body])).status_code == 413
    assert client.found("still answering") == []


def test_faults_name_their_fields_and_repeat_no_value(client):
    response = client.post("/v1/memories", json={"title": "private" * 20, "text": " \n"})
    assert response.status_code == 422
    faults = {fault["loc"][-1]: fault["msg"] for fault in response.json()["detail"]}
    assert faults.keys() == {"type", "title", "text"}
    assert "100" in faults["title"]
    assert "blank" in faults["text"]
    assert "private" not in response.text


def test_a_whole_number_may_have_a_decimal_point(client):
    assert len(client.get("/v1/overview?days=2.0").json()["days"]) == 2
    assert client.get("/v1/memories?limit=1e1&offset=0.0").status_code == 200


def test_bad_values_routes_and_methods(client):
    for body in ["[]", "null", '{"query": "q", "top_k": 1e999}', '{"query": "q", "top_k": true}']:
        assert client.post("/v2/query", content=body).status_code == 422
    for query in ["limit=0", "limit=x", "limit=1&limit=2", f"offset={'9' * 5000}", "type_filter=%00"]:
        assert client.get(f"/v1/memories?{query}").status_code == 422
    assert client.get("/v1/nothing").status_code == 404
    assert client.delete("/v1/memories").headers["Allow"] == "POST, GET"


@pytest.mark.parametrize("broken", ["\ud83d", "\0"], ids=["half an emoji", "NUL"])
def test_unstorable_characters_are_replaced(served, ana, broken):
    fields = dict.fromkeys(["title", "model", "query_id", "supersedes_id", broken], f"x{broken}")
    lesson = json.dumps({"type": "instruction", "text": ENUM + broken, **fields})
    lesson_id = ana.post("/v1/memories", content=lesson).raise_for_status().json()["memory_id"]
    search = ana.post("/v2/query", content=json.dumps({"query": f"alembic enum {broken}", "context": broken}))
    assert search.json()["team_recommendations"][0]["id"] == lesson_id
    assert ana.read(lesson_id)["title"] == "x\ufffd"
    assert ana.get("/v1/memories/%00%ED%A0%BD").status_code == 404
    assert [lesson["text"] for lesson in export_lessons(served.database)] == [ENUM + "\ufffd"]
