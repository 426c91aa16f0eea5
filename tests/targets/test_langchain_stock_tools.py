"""LangChain's own SQL and HTTP tools return their errors as ordinary text."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from langchain.agents import create_agent
from langchain_community.tools import QuerySQLDatabaseTool, RequestsGetTool
from langchain_community.utilities import SQLDatabase, TextRequestsWrapper
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from langchain_bhived import BhivedMiddleware

MESSAGE = "The invoice cursor is invalid"
BODIES = [
    {"error": MESSAGE},
    {"error": {"code": "cursor_expired", "message": MESSAGE}},
    {"errors": [{"message": MESSAGE}], "data": None},
    {"ok": False, "description": MESSAGE},
    {"success": False, "errorMessage": MESSAGE},
    {"status_code": 410, "message": MESSAGE},
    {"type": "about:blank", "title": "Gone", "status": 410, "detail": MESSAGE},
    {"detail": MESSAGE},
    {"message": MESSAGE, "documentation_url": "https://example.com/cursors"},
]


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


def blocks_after(tool, arguments):
    blocks, call = [], {"name": tool.name, "args": arguments, "id": "1"}
    model = Model(messages=iter([AIMessage("", tool_calls=[call]), AIMessage("done")]))
    create_agent(model, [tool], middleware=[BhivedMiddleware(on_recall=blocks.append)]).invoke({"messages": "Go on."})
    return blocks


def get(body, status):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    tool = RequestsGetTool(requests_wrapper=TextRequestsWrapper(), allow_dangerous_requests=True)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        return blocks_after(tool, {"url": f"http://127.0.0.1:{server.server_port}/v1/invoices"})


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ("select customer_id from orders", "no such column: customer_id"),
        ("select * from invoices", "no such table: invoices"),
        ("select date_trunc('day', 1)", "no such function: date_trunc"),
    ],
)
def test_the_sql_tools_error_recalls_its_lesson(configured, tmp_path, query, error):
    configured.add("The shop's database", f'A query fails with "sqlite3.OperationalError: {error}". See schema.sql.')
    database = SQLDatabase.from_uri(f"sqlite:///{tmp_path}/shop.db")
    database.run("create table orders (client_ref)")
    tool = QuerySQLDatabaseTool(db=database)
    assert not blocks_after(tool, {"query": "select count(*) from orders"})
    assert blocks_after(tool, {"query": query})


@pytest.mark.parametrize("body", BODIES, ids=lambda body: "-".join(body))
def test_the_http_tools_error_recalls_its_lesson(configured, body):
    configured.add("Paging through invoices", f'After a minute it answers "{MESSAGE}". Start at the first page again.')
    assert get(body, 410)


def test_an_answer_that_only_mentions_the_error_recalls_nothing(configured):
    configured.add("Paging through invoices", f'After a minute it answers "{MESSAGE}". Start at the first page again.')
    assert not get({"tickets": [{"id": 7, "subject": MESSAGE}]}, 200)
