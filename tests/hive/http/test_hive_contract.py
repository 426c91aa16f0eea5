import pytest

from bhived_server.http import contract
from bhived_server.http.handlers import HANDLERS, Handler
from bhived_server.http.messages import Reply
from bhived_spec import ROUTES


@pytest.mark.parametrize("name", sorted({*HANDLERS, *(operation.name for operation in contract.OPERATIONS)}))
def test_the_spec_and_the_table_of_handlers_agree(name):
    operation = next((operation for operation in contract.OPERATIONS if operation.name == name), None)
    assert operation, f"HANDLERS has {name}, which is not in spec/openapi.yaml"
    assert name in HANDLERS, f"the spec's operation {name} needs an entry in HANDLERS, in http/handlers.py"
    writes = ROUTES[name].writes
    assert HANDLERS[name].writes == writes, f"by the spec, the handler of {name} has writes={writes}"
    assert bool(HANDLERS[name].role) == operation.needs_key, f"{name} must have a role if, and only if, it needs a key"


def parameter(name, place="query", required=False, **schema):
    return {"name": name, "in": place, "required": required, "schema": schema}


def operation(name, status="200", parameters=(), body=None, body_required=True):
    definition = {"operationId": name, "parameters": list(parameters), "responses": {"default": {}, status: {}}}
    content = {"required": body_required, "content": {"application/json": {"schema": body}}}
    return definition | ({"requestBody": content} if body else {})


NOTE = {"type": "object", "properties": {"note": {"type": "string", "default": "none"}}}
FILTERS = [
    parameter("name", required=True, type="string"),
    parameter("count", type="integer", default=3),
    parameter("share", type="number"),
    parameter("exact", anyOf=[{"type": "boolean"}, {"type": "null"}]),
    parameter("since", type="string", format="date-time"),
    parameter("sizes", type="array", items={"type": "integer"}),
]
PATHS = {
    "/shelves/{shelf-id}": {
        "parameters": [parameter("shelf-id", "path", type="integer")],
        "put": operation("put_shelf", parameters=[parameter("force", type="boolean")], body=NOTE, body_required=False),
        "delete": operation("delete_shelf", "204"),
    },
    "/shelves/all.json": {
        "get": operation("list_shelves", parameters=FILTERS),
        "put": operation("put_shelves", body={"type": "array", "items": {"type": "string"}}),
    },
}


@pytest.fixture
def shelves(client, monkeypatch):
    """A hive with endpoints of every shape, which answer with a list of the arguments they got."""
    operations = contract.read_operations(PATHS)
    monkeypatch.setattr(contract, "OPERATIONS", operations)
    for each in operations:
        monkeypatch.setitem(HANDLERS, each.name, Handler(lambda call: Reply([call.arguments]), "reader"))
    return client


def test_query_parameters_are_read_by_their_type(shelves):
    (arguments,) = shelves.get("/shelves/all.json?name=404&share=0.5&exact=false&sizes=1&sizes=2&unknown=1").json()
    assert arguments == {"name": "404", "count": 3, "share": 0.5, "exact": False, "sizes": [1, 2]}
    assert shelves.get("/shelves/all.json?name=true&sizes=1").json() == [{"name": "true", "count": 3, "sizes": [1]}]
    for query in ["", "name=a&count=null", "name=a&exact=yes", "name=a&sizes=x", "name=a&name=b", "name=a&share=NaN"]:
        assert shelves.get(f"/shelves/all.json?{query}").status_code == 422, query
    for since, status in [("tomorrow", 422), ("2026-03-02T09:14:07Z", 200)]:
        assert shelves.get("/shelves/all.json", params={"name": "a", "since": since}).status_code == status


def test_path_query_and_body_arrive_together(shelves):
    assert shelves.put("/shelves/7?force=true", json={"note": "a"}).json() == [
        {"shelf-id": 7, "force": True, "note": "a"}
    ]
    assert shelves.put("/shelves/7").json() == [{"shelf-id": 7, "note": "none"}]
    assert shelves.put("/shelves/seven").status_code == 404


def test_a_body_may_be_an_array_and_an_answer_may_be_empty(shelves):
    assert shelves.put("/shelves/all.json", json=["a"]).json() == [{"body": ["a"]}]
    assert shelves.put("/shelves/all.json", json=[1]).status_code == 422
    deleted = shelves.delete("/shelves/7")
    assert (deleted.status_code, deleted.content, deleted.headers.get("Content-Type")) == (204, b"", None)
