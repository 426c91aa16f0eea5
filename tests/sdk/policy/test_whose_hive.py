"""A hive is one's own only if its lessons are. Any other gets no project, no failure and no personal details."""

import pytest

import bhived
from bhived.recall import Recall, ToolResult
from bhived_server import faults, keys
from bhived_server.storage.tables import PUBLIC
from bhived_server.testing import LocalHive
from support import QUESTION, TEXT, TITLE, github_token, searches, writes

DETAILS = "Ask ops.lead@acme-widgets.io to restart db7.acme.internal."
NOISY = "\n".join(f"step {number} of the build went well" for number in range(30))
FAILURE = ToolResult(f"{NOISY}\nModuleNotFoundError: No module named 'yaml'", "python app.py", 1)


def older_key(hive, team):
    """As 0.3 made them, with a prefix that does not say whose they are."""
    return keys.create_key(hive.database, team, prefix="bhive_0")


@pytest.mark.parametrize("is_older", [False, True])
def test_a_public_key_is_not_ones_own(hive, is_older):
    key = older_key(hive, PUBLIC) if is_older else hive.create_key(public=True)
    client = bhived.BhivedClient(key, api_url=hive.url, project="acme/billing")
    assert client.write_instruction(DETAILS, "Restart").replaced
    client.query(DETAILS)
    assert Recall(client=client).block_for(results=[FAILURE]) is None
    with pytest.raises(bhived.InvalidArgumentError, match="only_here needs a hive of your own"):
        client.write_instruction("Run make db-reset.", "Reset", only_here=True)
    assert len(searches(hive)) == len(writes(hive)) == 1
    assert "acme" not in str([request.json for request in hive.requests])


def test_an_older_team_key_is_asked_about_once(hive):
    client = bhived.BhivedClient(older_key(hive, "local"), api_url=hive.url)
    hive.script(faults.respond(500), path="/v1/subscription")
    for _ in range(3):
        client.query(DETAILS)
    assert ["acme" in body["query"] for body in searches(hive)] == [False, True, True]
    assert [request.path for request in hive.requests].count("/v1/subscription") == 2


def test_an_upstream_with_a_teams_key_is_not_ones_own(configured):
    with LocalHive() as upstream:
        recall = Recall(upstream=bhived.BhivedConfig(upstream.key, upstream.url), project="acme/billing")
        recall.block_for(results=[FAILURE])
        recall.with_options(scope="team_only").block_for(QUESTION)
        recall.clients.sync.query(QUESTION, scope="team_only")
        assert upstream.requests == []

        recall.with_options(on_failure=True).block_for(DETAILS, results=[FAILURE])
        assert len(searches(upstream)) == 2
        assert "acme" not in str(searches(upstream))
        assert "went well" not in str(searches(upstream))


def test_a_served_hive_gets_at_most_eight_masked_lines_and_the_project(configured):
    failure = FAILURE._replace(output=f"{FAILURE.output}\nerror: token '{github_token()}' was refused")
    Recall(project="acme/billing").block_for(results=[failure])
    (body,) = searches(configured)
    assert 0 < len(body["failure"]["lines"]) <= 8
    assert body["project"]["name"] == "acme/billing"
    assert github_token() not in str(body)


def test_with_options_uses_the_users_key_and_refuses_what_it_does_not_know(configured):
    recall, users_key = Recall(), configured.create_key("other")
    recall.with_options(api_key=users_key).block_for(QUESTION)
    assert [request.headers["x-api-key"] for request in configured.requests] == [users_key]
    for options, error in [
        ({"api_key": None}, bhived.AuthenticationError),
        ({"api_key": " "}, bhived.AuthenticationError),
        ({"apikey": users_key}, bhived.InvalidArgumentError),
        ({"api_url": "sqlite:///other.db"}, bhived.InvalidArgumentError),
        ({"top_k": 0}, bhived.InvalidArgumentError),
    ]:
        with pytest.raises(error):
            recall.with_options(**options)


def test_only_here_is_refused_by_a_hive_that_would_ignore_it(configured):
    configured.always(faults.respond(404, '{"detail": "Not Found"}'), path="/v1/briefing")
    with pytest.raises(bhived.InvalidArgumentError, match=r"0\.4 or later"):
        bhived.BhivedClient(project="shop").write_instruction(TEXT, TITLE, only_here=True)
    assert writes(configured) == []
