import asyncio
import json

import pytest

import bhived
from bhived.function_calling import FunctionTools
from support import LESSON, TEXT, TITLE, github_token, searches, writes

DETAILS = "ops.lead@acme-widgets.io saw it on 10.20.30.40 in /home/jdoe/app"


@pytest.mark.parametrize("field", ["text", "title", "model", "query_id", "supersedes_id"])
def test_a_credential_in_any_field_stops_the_write(client, hive, field):
    with pytest.raises(bhived.WriteRefusedError, match=f"^{field} holds a credential .GitHub") as raised:
        client.write_instruction(**LESSON | {field: f"use {github_token()}"})
    assert github_token() not in str(raised.value)
    assert hive.requests == []


def test_a_nul_cannot_hide_a_credential(client):
    with pytest.raises(bhived.WriteRefusedError):
        client.write_instruction(github_token().replace("_", "\0_"), TITLE)


def test_the_clients_own_key_is_caught_whatever_its_format(connect):
    with pytest.raises(bhived.WriteRefusedError, match="bhived API key"):
        connect("plainoldlongword").write_instruction("I used plainoldlongword here.", TITLE)


def test_a_credential_is_masked_before_a_long_query_is_cut(client, hive):
    client.query("x " * 4990 + github_token() + " y" * 20_000)
    assert github_token()[:10] not in searches(hive)[0]["query"]


def test_details_are_replaced_for_the_hosted_service_only(connect, hive):
    for key in (hive.create_key(team="other", hosted=True), hive.key):
        client = connect(key)
        client.query(DETAILS)
        replaced = client.write_instruction(DETAILS, TITLE).replaced
        assert bool(replaced) == (key != hive.key)
    expected = ["<email> saw it on <ip> in /home/<user>/app", DETAILS]
    assert [body["query"] for body in searches(hive)] == [body["text"] for body in writes(hive)] == expected


def test_approve_sees_exactly_what_would_be_sent(connect, hive):
    shown = []
    connect(hive.create_key(hosted=True), approve=lambda lesson: not shown.append(lesson)).write_update(DETAILS, TITLE)
    assert [dict(lesson.fields) for lesson in shown] == writes(hive)
    assert "<email>" in shown[0].text


async def decline(lesson):
    await asyncio.sleep(0)
    return False


@pytest.mark.parametrize("approve", [lambda lesson: False, lambda lesson: None, decline])
def test_anything_but_yes_stops_the_write(connect, hive, approve):
    with pytest.raises(bhived.WriteRefusedError, match="not approved"):
        connect(approve=approve).write_update(TEXT, TITLE)
    assert hive.requests == []


def test_no_way_of_passing_clients_drops_an_approver(configured):
    strict, lax = bhived.BhivedClient(approve=decline), bhived.BhivedClients()
    for options in ({"client": strict}, {"client": strict, "approve": bool}, {"clients": lax, "approve": decline}):
        tools = FunctionTools(**options)
        assert "not approved" in tools.run("bhived_write_update", LESSON)
        assert "not approved" in asyncio.run(tools.arun("bhived_write_update", json.dumps(LESSON)))
    assert configured.requests == []


def test_an_approver_that_raises_stops_the_write_and_its_message_stays_out(configured):
    def broken(lesson):
        raise RuntimeError("something private")

    answer = FunctionTools(approve=broken).run("bhived_write_update", LESSON)
    assert "NOT saved: RuntimeError" in answer
    assert "private" not in answer
    assert configured.requests == []


@pytest.mark.parametrize("method", ["get_lesson", "archive", "restore"])
def test_the_clients_own_key_is_not_sent_as_an_id(connect, hive, method):
    with pytest.raises(bhived.AuthenticationError):
        getattr(connect("plainoldlongword"), method)("plainoldlongword")
    assert "plainoldlongword" not in hive.requests[0].path


def test_a_lesson_that_placeholders_make_too_long_is_refused(connect, hive):
    text = "In /home/jo/app. ".ljust(20_000, "x")
    with pytest.raises(bhived.InvalidArgumentError, match=r"at most 20000 characters.*placeholders"):
        connect(hive.create_key(hosted=True)).write_update(text, TITLE)
    assert hive.requests == []


def test_a_key_beside_a_shared_client_is_the_one_that_is_used(configured):
    users_key, shared = configured.create_key(team="users"), bhived.BhivedClient()
    for given in (
        {"client": shared},
        {"async_client": bhived.AsyncBhivedClient()},
        {"clients": bhived.BhivedClients()},
    ):
        tools = FunctionTools(**given, api_key=users_key)
        tools.run("bhived_query", {"query": TITLE})
        asyncio.run(tools.arun("bhived_query", {"query": TITLE}))
        with pytest.raises(bhived.AuthenticationError, match="blank"):
            FunctionTools(**given, api_key=" ")
    assert [request.headers["x-api-key"] for request in configured.requests] == [users_key] * 6
