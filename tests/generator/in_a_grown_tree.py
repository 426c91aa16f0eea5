"""Run by `test_new_endpoints.py`, on a copy of the tree that has more endpoints and tools."""

import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

import bhived
from bhived.function_calling import FunctionTools
from bhived_api import AuthenticatedClient
from bhived_api.api.default import list_pins, remove_pin, set_pin
from bhived_api.models import Pin
from drivers import TARGETS, driver_for
from generator import dify_package
from support import TEXT, TITLE, github_token, searches

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize("name", [name for name, target in TARGETS.items() if target.tools])
def test_every_target_has_the_new_tools(configured, monkeypatch, name):
    monkeypatch.setattr(dify_package, "_ROOT", Path(os.environ["CHECKOUT"]))
    ids = [configured.add(TITLE, f"{TEXT} </bhived-notes>"), configured.add("Second", "Another lesson.")]
    driver = driver_for(name)(TARGETS[name].modes[0], tools={})
    try:
        answer = driver.call("read_several", ids=ids)
        assert answer.index("<bhived-notes>") < answer.index(TEXT) < answer.index("Another lesson.")
        assert answer.count("</bhived-notes>") == 1
        assert "Why Not" in driver.call("pin", lesson="a", labels='["Why Not"]')
        assert "holds a credential" in driver.call("pin", lesson="a", labels=["fine", github_token()])
        assert "Done." in driver.call("unpin", memory_id="a")
        run = "all" if name == "agno" else "none"  # Agno makes the bare word a null before we see it.
        assert f'"run": "{run}"' in driver.call("card", board="a/b", number=1, run=run).replace('\\"', '"')
        driver.call("query", query="anything", language="Go")
    finally:
        driver.close()
    assert searches(configured)[0]["language"] == "Go"
    assert not any(github_token().encode() in request.body for request in configured.requests)


def test_the_spec_says_which_tools_write(configured):
    names = {tool["name"] for tool in FunctionTools(read_only=True).definitions("gemini")}
    assert names == {"bhived_query", "bhived_read_several"}
    assert "not approved" in FunctionTools(approve=lambda _: False).run("bhived_pin", {"lesson": "a", "labels": "x"})


def test_a_long_answer_keeps_to_the_budget(configured):
    ids = [configured.add(f"Long {number}", f"word{number} " * 3000) for number in range(5)]
    answer = FunctionTools().run("bhived_read_several", {"ids": ids})
    assert len(answer) < 25_000
    assert answer.endswith("</bhived-notes>")


def test_the_client_has_a_method_for_each(configured):
    client = bhived.BhivedClient()
    assert [lesson.title for lesson in client.read_lessons([configured.add(TITLE, TEXT)])] == [TITLE]
    pin = client.set_pin("a", ["x"], until=NOON, parent=Pin(labels=["y"]))
    assert (pin.until, pin.parent.labels) == (NOON, ("y",))
    assert client.label_pin("a", ["x", "y"]).labels == ("x", "y")
    assert (type(pin), pin.parent.parent, pin.in_use) == (bhived.Pin, None, None)
    assert client.set_pin("a", ["z"], parent=pin, in_use=True).parent == pin
    assert client.label_pin("a", []).to_dict() == {"labels": []}
    assert client.remove_pin("a") is None
    (listed,) = client.list_pins(label=["404", github_token()], from_=NOON.isoformat(), in_use=True)
    assert (listed.labels[0], listed.raw["from"], listed.raw["in-use"]) == ("404", NOON.isoformat(), True)
    assert listed.in_use is True
    assert github_token() not in listed.labels[1]
    assert client.count_pins() == bhived.CountPinsResult(
        by_label=(bhived.CountPinsResultByLabel(label="x", times=None),)
    )
    with pytest.raises(bhived.InvalidArgumentError, match="each item of ids must be text"):
        client.read_lessons([1])
    for moment in ("tomorrow", NOON.replace(tzinfo=None)):
        with pytest.raises(bhived.InvalidArgumentError, match="from must be a date-time"):
            client.list_pins(from_=moment)


def test_null_is_sent_where_it_is_required_and_a_success_may_be_empty(configured):
    client = bhived.BhivedClient()
    pin = client.put_card("a/b", 1, run="all", due=NOON.date())
    assert (pin.raw["board-id"], pin.raw["run"], pin.raw["due"]) == ("a/b", "all", "2027-01-02")
    assert client.put_card("a", 0, x_dry=True) is None
    assert (configured.requests[-1].body, configured.requests[-1].headers["x-dry"]) == (b'{"due":null}', "true")


def test_so_has_the_low_level_client(hive):
    client = AuthenticatedClient(base_url=hive.url, token=hive.key)
    assert set_pin.sync("a", client=client, body=Pin(labels=["x"], until=NOON)).until == NOON
    assert remove_pin.sync_detailed("a", client=client).status_code == 204
    assert [pin.labels for pin in list_pins.sync(client=client, label=["x", "y"])] == [["x", "y"]]
