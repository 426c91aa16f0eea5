"""Kept failures, projects, drafts, outcomes and the report, as the console shows them."""

import re

from bhived_server.console.chart import Trend
from hive_support import ENUM, PRUNE, Agent, sighting
from support import github_token

SHOP = {"id": "1a2b", "name": "acme/shop", "folder": "api"}


def test_a_pasted_failure_is_masked_kept_and_deleted(admin, api, builder):
    lesson, output = builder.add(ENUM, title="Enums"), f"Cloning...\nfatal: the token {github_token()} was refused"
    page = admin.submit(admin.open("lesson", id=lesson), "attach", failure=output)
    assert "fatal: the token" in page.part('class="source failure"', "</pre>")
    assert github_token() not in str(api.read(lesson))
    assert admin.submit(page, "attach", failure=" \n").status == 422
    admin.submit(page, "detach")
    assert api.read(lesson)["failures"] == []
    written = admin.submit(admin.open("write"), "write", title="Disk", text=PRUNE, failure="error: disk quota exceeded")
    assert api.read(written.url.params["id"])["failures"][0]["lines"] == ["error: disk quota exceeded"]


def test_drafts_are_approved_edited_or_dismissed(hive, admin, builder):
    for fix, line in [("Pass --force", "npm: conflict"), ("Set CC=gcc", "cc: not found"), ("Wait", "db: starting")]:
        builder.post("/v1/sightings", json=sighting(fix, line, risk="skips a check" if "force" in fix else None))
    page = admin.open("drafts")
    assert re.search(
        "Pass --force Build agents acme/shop in api seen 1 time.* skips a check.* npm: conflict", page.text
    )
    assert admin.submit(page, "drafts", decision="reject").notice == "Dismissed “Wait”. It will not come back."
    assert admin.submit(page, "drafts", decision="reject").notice == "“Wait” is no draft any more."

    refused = admin.send_form("drafts", **admin.open("drafts").form("drafts", 1) | {"text": github_token()})
    assert (refused.status, refused.form("drafts", 1)["text"]) == (422, github_token())
    admin.send_form("drafts", **refused.form("drafts", 1) | {"text": "Export CC=gcc."})
    assert admin.submit(admin.open("drafts"), "drafts", decision="approve").notice.startswith("Approved “Pass --force”")
    assert [each["text"] for each in hive.lessons()] == ["Export CC=gcc.", "Pass --force"]


def test_the_report_and_the_review_of_a_lesson_that_has_gone_stale(hive, admin, api, builder):
    builder.add(PRUNE, title="Elsewhere")
    for conversation in "ab":
        learned = builder.post("/v1/sightings", json=sighting("Run make setup", conversation=conversation)).json()
        builder.post(
            "/v1/sightings",
            json={"project": SHOP, "conversation": conversation, "failure": {"lines": ["ld: no crt1.o"]}},
        )
    failure = {"query": "make: no rule to make target", "failure": {"lines": ["make: no rule to make target"]}}
    builder.search(**failure, trigger="failure", project=SHOP)
    builder.search("rename the zeppelin", trigger="message", project=SHOP)
    with Agent(hive.url, hive.key) as other:
        for number, (who, outcome) in enumerate([(builder, "worked"), (builder, "failed"), *[(other, "failed")] * 2]):
            told = {"outcome": outcome, "conversation": str(number), "project": SHOP}
            who.post(f"/v1/memories/{learned['learned']['id']}/outcomes", json=told).raise_for_status()
    assert "bhived_fixes_failed_total 3.0" in api.get("/metrics").text
    api.get("/v1/overview")

    overview = admin.open(project="acme/shop").text
    assert "Failures met 1 1 got a lesson Fixes that worked 1 of 4 seen to be used Prompts 1 0 got a lesson" in overview
    assert re.search(
        "1 time in 30 days up to its lesson.* ld: no crt1.o 2 times.* Gone stale.* worked 1 of 4 times", overview
    )
    assert "/console/?days=30&project=acme%2Fshop" in admin.open().links()
    assert "Its fix keeps failing: it worked 1 of 4 times" in admin.open("review").text
    listed = admin.open("lessons", project="acme/shop").text
    assert re.search("1 lesson .* acme/shop in api Only here learned, seen 2 times worked 1 of 4 times", listed)


def test_a_trend_is_split_after_the_day_of_its_lesson():
    trend = Trend("2026-01-01", {"created_at": "2026-01-02T23:00:00+00:00"}, [3, 4, 1, 0])
    assert (trend.before, trend.after, trend.written_at) == (7, 1, 50)
    assert [bar.answered for bar in trend.points] == [0, 0, 1]
    assert Trend("2026-01-01", {"created_at": "2025-01-01"}, [3]).days_before == 0
