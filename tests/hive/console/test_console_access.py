"""Who gets in, and what each of them can reach."""

import re
import subprocess

import pytest
from browsing import Page, Visitor
from sqlalchemy import select

from bhived.cli.console_client import ConsoleClient
from bhived_server.console.application import console_route
from bhived_server.console.pages import FORMS, PAGES
from bhived_server.keys import authenticate
from bhived_server.storage import tables
from bhived_server.testing import LocalHive
from hive_support import BHIVED, ENUM, Agent, new_key, sighting

ROLES = ["reader", "writer", "admin"]
LEAST_ROLES = {
    "reader": ["", "lessons", "lesson", "versions", "preview"],
    "writer": ["write", "edit", "archive", "restore", "vote", "attach", "detach", "drafts"],
    "admin": [
        "review",
        "unanswered",
        "dismiss",
        "keys",
        "rotate",
        "revoke",
        "remove",
        "readmit",
        "activity",
        "settings",
    ],
}
BY_METHOD = [("GET", PAGES), ("POST", FORMS)]
ENTRANCE = {"sign-in", "sign-out", "provider", "callback", "connect"}
NAMES_SOMETHING = {
    *("lesson", "versions", "edit", "archive", "restore", "vote", "attach", "detach"),
    *("dismiss", "rotate", "revoke", "remove", "readmit"),
}


def stored(hive, team="local"):
    with hive.database.read() as connection:
        return connection.execute(select(tables.changes).filter_by(team=team)).all()


@pytest.mark.parametrize("who", [*ROLES, "another team's admin", "no key"])
def test_every_page_and_form(hive, visitor, api, builder, who):
    least_roles = {name: role for role, names in LEAST_ROLES.items() for name in names}
    assert least_roles.keys() == {*PAGES, *FORMS} - ENTRANCE
    lesson = builder.add(ENUM, title="Secret enums")
    api.patch("/v1/team", json={"log_unanswered": True})
    builder.search("zeppelin rudder")
    (search,) = api.get("/v1/unanswered").json()["searches"]
    ids = {name: api.post("/v1/keys", json={"name": "Secret"}).json()["id"] for name in ("rotate", "revoke")}
    builder.post("/v1/sightings", json=sighting("Secret fix"))
    ids["drafts"] = api.get("/v1/drafts").json()["drafts"][0]["id"]
    team, role = ("local", who) if who in ROLES else ("other", "admin")
    user = visitor(None if who == "no key" else hive.create_key(team, role=role, name="Build agents"))
    fields = {"text": "alembic enum values", "type": "update", "verdict": "worked", "decision": "approve"}
    fields |= {"role": "reader", "require_review": "on", "author": "Secret", "failure": "error: no enum"}

    for method, name in [(method, name) for name in least_roles for method, names in BY_METHOD if name in names]:
        before, target = stored(hive), ids.get(name, lesson)
        if method == "GET":
            page = user.open(name, id=target, **({"author": "Secret"} if name == "remove" else {}))
        else:
            page = user.send_form(name, id=target, title=name, search_id=search["id"], **fields)

        is_allowed = who in ROLES and ROLES.index(who) >= ROLES.index(least_roles[name])
        if who == "no key":
            assert "Your key for this hive" in page.text, (method, name)
        elif team == "other":
            is_out_of_reach = name in NAMES_SOMETHING or (method == "POST" and name in ("review", "drafts"))
            assert page.status == (404 if is_out_of_reach else 200), (method, name)
        else:
            assert page.status == (200 if is_allowed else 403), (method, name)
        assert (stored(hive) != before) == (is_allowed and method == "POST" and name != "preview"), (method, name)
        assert who in ROLES or not re.search("Secret|zeppelin", page.text)
        assert "default-src 'none'" in page.response.headers["content-security-policy"]


def test_a_reader_is_offered_only_what_it_may_do(hive, visitor, builder):
    page = visitor(hive.create_key(role="reader")).open("lesson", id=builder.add(ENUM))
    assert [action for action, _ in page.forms] == ["/console/sign-out"]
    assert not {"/console/keys", "/console/review", "/console/settings"} & set(page.links())


def test_the_cookie_holds_no_key_and_the_database_no_cookie(hive, visitor, admin_key):
    user = visitor()
    before = user.cookie
    header = user.sign_in(f" {admin_key}\n").response.history[0].headers["set-cookie"]
    assert {"HttpOnly", "Path=/console", "SameSite=lax"} <= set(header.split("; "))
    assert user.cookie != before
    assert admin_key not in header
    with hive.database.read() as connection:
        assert user.cookie not in str(connection.execute(select(tables.sessions)).one())


def test_two_hives_on_one_host_do_not_sign_each_other_out(admin, stack):
    other = stack.enter_context(LocalHive(extra_routes=[console_route(ConsoleClient())]))
    own_address, admin.base_url = admin.base_url, f"{other.url}/console/"
    assert "Overview" in admin.sign_in(other.key).text
    admin.base_url = own_address
    assert "Platform lead" in admin.open().text


def test_the_cookie_is_secure_behind_a_proxy_that_ends_tls(visitor, admin_key):
    user = visitor()
    user.headers.update({"Origin": "https://hive.example.com", "Sec-Fetch-Site": "same-origin"})
    assert "Secure" in user.sign_in(admin_key).response.history[0].headers["set-cookie"]


def test_a_wrong_key_is_refused_and_not_repeated(visitor):
    page = visitor().sign_in("bhive_mistyped")
    assert page.status == 403
    assert "unknown or revoked" in page.text
    assert "bhive_mistyped" not in page.response.text


@pytest.mark.parametrize("ending", ["signing out", "revoking", "expiry", "age"])
def test_a_session_ends(hive, visitor, api, ending):
    key = hive.create_key()
    user, copy = visitor(key), visitor()
    copy.cookies = dict(user.cookies)
    assert copy.open().url.path == "/console/"
    if ending == "signing out":
        assert "signed out" in user.submit(user.open(), "sign-out").text
    elif ending == "revoking":
        api.post(f"/v1/keys/{authenticate(hive.database, key).key_id}/revoke").raise_for_status()
    elif ending == "expiry":
        api.patch(f"/v1/keys/{authenticate(hive.database, key).key_id}", json={"expires_in": 3 * 86400 + 60})
        assert "Your key expires in 3 days" in copy.open().text
        with hive.database.write() as transaction:
            transaction.connection.execute(tables.keys.update().values(expires_at=tables.now()))
    else:
        with hive.database.write() as transaction:
            transaction.connection.execute(tables.sessions.update().values(created_at=tables.now(hours_ago=7 * 24)))
    assert copy.open().url.path == "/console/sign-in"


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("lessons?search=a+b", "/console/lessons?search=a+b"), ("//example.com", "/console/"), ("../v1/me", "/console/")],
)
def test_signing_in_leads_only_to_a_page_of_the_console(visitor, admin_key, wanted, reached):
    user = visitor()
    user.follow_redirects = False
    answer = user.submit(user.open("sign-in", next=wanted), "sign-in", key=admin_key)
    assert answer.response.headers["location"] == reached


@pytest.mark.parametrize(
    ("headers", "token"),
    [
        ({}, {"form_token": ""}),
        ({}, {"form_token": "é"}),
        ({"Sec-Fetch-Site": "cross-site"}, {}),
        ({"Sec-Fetch-Site": "same-site"}, {}),
        ({"Origin": "http://example.com"}, {}),
        ({"Origin": "null"}, {}),
    ],
)
def test_forms_from_other_sites_are_refused(hive, visitor, admin, admin_key, headers, token):
    lesson, stranger, before = hive.add("Enums", ENUM), visitor(), stored(hive)
    stranger.headers.update(headers)
    admin.headers.update(headers)
    assert stranger.send_form("sign-in", key=admin_key, **token).status == 403
    fields = {"id": lesson, "title": "A", "text": "B", "require_review": "on"}
    statuses = {name: admin.send_form(name, **fields, **token).status for name in FORMS}
    assert {status for name, status in statuses.items() if name not in ("connect", "rotate", "revoke", "remove")} == {
        403
    }
    assert stored(hive) == before
    assert stranger.open().url.path == "/console/sign-in"


def test_a_session_holds_on_another_replica_and_under_a_prefix(db_url, serve, stack):
    key = new_key(db_url, role="admin")
    first, second = (
        stack.enter_context(Visitor(f"{serve(db_url, '--path-prefix', '/hive').url}/console/")) for _ in range(2)
    )
    first.sign_in(key)
    second.cookies = first.cookies
    page = second.open()
    assert "Overview" in page.text
    addresses = [each[name] for _, each in page.tags for name in ("href", "src", "action") if name in each]
    assert [address for address in addresses if not address.startswith(("/hive/console/", "#"))] == []
    first.submit(page, "sign-out")
    assert second.open().url.path == "/hive/console/sign-in"


def test_the_console_command(sqlite_url, stack):
    with Agent.embedded(sqlite_url) as agent:
        agent.add(ENUM, title="Enums")
    process = stack.enter_context(subprocess.Popen([BHIVED, "console", "--db", sqlite_url], stdout=subprocess.PIPE))
    stack.callback(process.kill)
    link = process.stdout.readline().decode().strip()
    root = link.partition("sign-in")[0]
    owner, latecomer = (stack.enter_context(Visitor(root)) for _ in range(2))

    assert link.startswith("http://127.0.0.1:")
    assert "Enums" not in owner.open("lessons").text
    assert owner.get(link[:-1]).status_code == 403
    assert owner.get(link, headers={"Host": "example.com"}).status_code == 403
    latecomer.head(link)  # As a chat program might. It does not use the link up.
    assert "Overview" in Page(owner.get(link)).text
    assert "Enums" in owner.open("lessons").text
    assert owner.get("lessons", headers={"Host": "example.com"}).status_code == 403
    assert "used already" in Page(latecomer.get(link)).text
    assert "Enums" not in latecomer.open("lessons").text
    assert owner.get(owner.base_url.join("/v1/memories")).status_code == 404
    process.terminate()
    assert process.wait() == 0
