"""Adds endpoints, handlers and tools to a copy of the tree. The checks in `in_a_grown_tree.py` then run on it."""

import re
from pathlib import Path

import pytest
from checkout import Checkout, recipe

# One of each kind of thing that a spec can ask for.
PATHS = """\
/v1/pins/{memory_id}:
  parameters: [{$ref: "#/components/parameters/MemoryId"}]
  put:
    operationId: set_pin
    requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Pin"}}}}
    responses: &pin
      "200": {description: The pin., content: {application/json: {schema: {$ref: "#/components/schemas/Pin"}}}}
  patch:
    operationId: label_pin
    requestBody: {required: true, content: {application/json: {schema: {type: array, items: {type: string}}}}}
    responses: *pin
  delete:
    operationId: remove_pin
    responses: {"204": {description: Removed.}}
/v1/boards/{board-id}/cards/{number}:
  put:
    operationId: putCard
    parameters:
      - {name: board-id, in: path, required: true, schema: {type: string}}
      - {name: number, in: path, required: true, schema: {type: integer}}
      - {name: run, in: query, schema: {enum: [none, all]}}
      - {name: X-Dry, in: header, schema: {type: boolean}}
    requestBody:
      required: true
      content:
        application/json:
          schema: {type: object, required: [due], properties: {due: {type: [string, "null"], format: date}}}
    responses:
      "200":
        description: Its pin.
        content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Pin"}]}}}
      "204": {description: Card 0 has no pin.}
/v1/pin-counts:
  get:
    operationId: count_pins
    responses:
      "200":
        description: An answer without a name of its own.
        content:
          application/json:
            schema:
              type: object
              required: [byLabel]
              properties:
                byLabel:
                  type: array
                  items:
                    type: object
                    required: [label, times]
                    properties: {label: {type: string}, times: {type: [integer, "null"]}}
/v1/pins:
  get:
    operationId: list_pins
    parameters:
      - {name: label, in: query, schema: {type: array, items: {type: string}}}
      - {name: from, in: query, schema: {type: string, format: date-time}}
      - {name: in-use, in: query, schema: {type: boolean}}
    responses:
      "200":
        description: The pins.
        content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Pin"}}}}
"""
PIN = """\
    Pin:
      type: object
      required: [labels]
      properties:
        labels: {type: array, items: {type: string}}
        until: {type: string, format: date-time}
        in-use: {type: boolean}
        parent: {$ref: "#/components/schemas/Pin"}
"""
HANDLERS = """
    "set_pin": Handler(lambda call: Reply(call.arguments), "writer", writes=True),
    "label_pin": Handler(lambda call: Reply({"labels": call.arguments["body"]}), "writer", writes=True),
    "putCard": Handler(
        lambda call: Reply({"labels": [], **call.arguments}, status=200 if call.arguments["number"] else 204),
        "writer",
        writes=True,
    ),
    "count_pins": Handler(lambda call: Reply({"byLabel": [{"label": "x", "times": None}]}), "reader"),
    "remove_pin": Handler(lambda call: Reply(), "writer", writes=True),
    "list_pins": Handler(lambda call: Reply([{"labels": call.arguments["label"], **call.arguments}]), "reader"),
"""
TOOLS = """\
pin:
  operation: set_pin
  label: Pin
  summary: Pin a lesson.
  description: Pin a lesson.
  arguments: {lesson: {field: memory_id, description: Its id.}, labels: {description: Why.}}
card:
  operation: putCard
  label: Card
  summary: Put a card.
  description: Put a card.
  arguments:
    board: {field: board-id, description: Where.}
    number: {description: Which.}
    run: {description: What.}
    due: {description: When.}
unpin:
  operation: remove_pin
  label: Unpin
  summary: Unpin a lesson.
  description: Unpin a lesson.
  arguments: {memory_id: {description: Its id.}}
"""


@pytest.mark.xdist_group("generator")
def test_an_endpoint_costs_the_spec_and_a_handler_and_a_tool_one_entry(tmp_path):
    checkout = Checkout(tmp_path)
    (path, handler, tool), text = recipe("Adding an endpoint and a tool")
    row = re.search(r"Add `(.*?)` to `HANDLERS`", text)[1]
    checkout.add_under("openapi.yaml", "paths", path + PATHS)
    checkout.edit("openapi.yaml", "\n  schemas:\n", "\n  schemas:\n" + PIN)
    checkout.edit(
        "handlers.py", "HANDLERS = {", f"{handler}\nHANDLERS = {{{row}{HANDLERS}", "server/bhived_server/http"
    )
    checkout.edit("tools.yaml", "      top_k:", "      language:\n        description: A language.\n      top_k:")
    checkout.edit(
        "openapi.yaml", "        include_warnings:", "        language: {type: string}\n        include_warnings:"
    )
    checkout.add_under("tools.yaml", "tools", tool + TOOLS)
    assert checkout.generate().stderr == ""

    checks = checkout.pytest(Path(__file__).with_name("in_a_grown_tree.py"))
    assert checks.returncode == 0, checks.stdout + checks.stderr
