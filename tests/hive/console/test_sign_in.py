"""Signing in with a company account, against a real provider, and `bhived login`."""

import dataclasses
import hashlib
import io
import re

import httpx
import pytest
from browsing import Page

from bhived.cli import build_parser, login, main
from hive_support import Agent, free_port

KEY = "bhive_team_" + "0" * 48
LINK = {"key": hashlib.sha256(KEY.encode()).hexdigest(), "machine": "laptop"}


@pytest.fixture
def provider(company, request):
    return dataclasses.replace(company, **getattr(request, "param", {}))


def callback_for(user, account, page=None, **forged):
    """Goes to the provider and signs in there. Returns the address that it sends the browser back to."""
    link = next(link for link in (page or user.open()).links() if "/provider" in link)
    there = httpx.URL(user.get(user.base_url.join(link), follow_redirects=False).headers["location"])
    assert there.params["code_challenge_method"] == "S256"
    answer = user.post(there.copy_merge_params(forged), data={"sub": account}, follow_redirects=False)
    return httpx.URL(answer.headers["location"])


def sign_in(user, account, page=None):
    return user.follow(callback_for(user, account, page))


def is_inside(user):
    return "Sign out" in user.open().text


@pytest.mark.parametrize(
    ("account", "outcome"),
    [
        ("engineer", "engineer@example.com writer in local"),
        ("lead", "lead@example.com admin in local"),
        ("known by group", r"engineer@example.com \(\w{8}\) admin"),
        ("outsider", "may not enter"),
        ("unverified", "has not verified the address"),
        ("not vouched for", "may not enter this hive. The provider does not say that this address is verified"),
    ],
)
def test_the_rules_decide_who_enters_and_as_what(visitor, account, outcome):
    page = sign_in(user := visitor(), account)
    assert re.search(outcome, page.text)
    assert is_inside(user) == (page.status == 200)
    assert "expires" not in page.text


@pytest.mark.parametrize("provider", [{"rules": []}], indirect=True)
def test_without_rules_nobody_enters(visitor):
    assert sign_in(visitor(), "lead").status == 403


@pytest.mark.parametrize("claim", [{"iss": "http://localhost:1"}, {"aud": ["another"], "azp": "hive"}, {"exp": 1}])
def test_a_token_for_another_occasion_is_refused(visitor, monkeypatch, claim):
    from oidc_provider_mock._app import OpenIDCode

    true_claims = OpenIDCode.get_client_claims
    monkeypatch.setattr(OpenIDCode, "get_client_claims", lambda *arguments: true_claims(*arguments) | claim)
    page = sign_in(user := visitor(), "lead")
    assert (page.status, "provider was refused" in page.text, is_inside(user)) == (403, True, False)


def test_a_sign_in_holds_once_and_only_where_it_began(visitor):
    user, other = visitor(), visitor()
    assert "nonce" in user.follow(callback_for(user, "lead", nonce="another")).text
    callback = callback_for(user, "lead")
    for who, address in [
        (other, callback),
        (user, callback.copy_set_param("state", "é")),
        (user, callback.copy_remove_param("state")),
    ]:
        assert "did not begin in this browser" in who.follow(address).text
    assert (
        "access_denied" in user.follow(callback.copy_remove_param("code").copy_set_param("error", "access_denied")).text
    )
    assert not any(map(is_inside, (user, other)))
    other.cookies = dict(user.cookies)
    assert (user.follow(callback).status, other.follow(callback).status, is_inside(other)) == (200, 403, False)


@pytest.mark.parametrize("provider", [{"issuer": f"http://127.0.0.1:{free_port()}"}], indirect=True, ids=["down"])
def test_keys_work_while_the_provider_is_down(visitor, admin_key):
    page = (user := visitor()).open("provider", next="keys")
    assert (page.status, "does not answer" in page.text) == (502, True)
    assert user.submit(page, "sign-in", key=admin_key).url.path == "/console/keys"


def test_a_machine_is_connected_by_its_owner_and_cut_off_with_them(hive, visitor, admin):
    user = visitor()
    question = sign_in(user, "engineer", user.open("connect", **LINK))
    assert re.search(f"{LINK['key'][:8].upper()} .* laptop.* engineer@example.com for 30 days", question.text)
    with Agent(hive.url, KEY) as machine:
        assert admin.send_form("connect", **LINK).status == machine.get("/v1/me").status_code == 403
        assert ["is connected" in user.submit(question, "connect").notice for _ in range(2)] == [True, True]
        assert machine.get("/v1/me").json()["author"] == "engineer@example.com"

        admin.submit(admin.open("remove", author="engineer@example.com"), "remove")
        assert (machine.get("/v1/me").status_code, is_inside(user)) == (403, False)
        assert "has removed" in sign_in(user, "engineer").text
        admin.submit(admin.open("keys"), "readmit")
        sign_in(user, "engineer")
        assert (user.send_form("connect", **LINK).status, machine.get("/v1/me").status_code) == (409, 403)


def test_a_change_at_the_provider_changes_the_role_but_not_the_person(hive, visitor, issuer, admin):
    def as_mover(**claims):
        httpx.put(f"{issuer}/users/mover", json={"email_verified": True, **claims}, trust_env=False).raise_for_status()
        return sign_in(user := visitor(), "mover"), user

    as_mover(email="old@example.com", groups=["CN=Platform team,DC=example"])[1].send_form("connect", **LINK)
    as_mover(email="new@example.com")
    with Agent(hive.url, KEY) as machine:
        assert machine.get("/v1/me").json().items() >= {"author": "old@example.com", "role": "writer"}.items()
    admin.send_form("remove", author="old@example.com")
    assert "has removed" in as_mover(email="newer@example.com")[0].text


def test_a_form_waits_while_its_writer_signs_in_on_another_tab(visitor):
    asked = (user := visitor()).send_form("write", title="Enums", text="Typed.")
    sign_in(user, "engineer", asked)
    assert user.submit(asked, "sign-in").form("write")["text"] == "Typed."


def test_login_over_ssh_and_with_a_key(hive, visitor, monkeypatch, capsys):
    def use_the_link(_):
        page = Page(user.get(re.search(r"http\S+", capsys.readouterr().err)[0]))
        user.submit(sign_in(user, "engineer", page), "connect")

    user = visitor()
    monkeypatch.setattr(login, "sleep", use_the_link)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{hive.create_key(name='By hand')}\n"))
    monkeypatch.setattr("os.environ", {**login.os.environ, "SSH_CONNECTION": "1", "PATH": ""})
    for options, author in [([], "engineer@example.com"), (["--with-key"], "By hand")]:
        assert main(["login", f"{hive.url}/console/", *options]) == 0
        assert f"You are {author}" in capsys.readouterr().out
        assert main(["write", "--title", "Mine", author]) == 0
        assert hive.lessons()[-1]["author"] == author


@pytest.mark.parametrize("rules", ["example.com", "domain:example.com", "domain:a.com=boss", "group:a, group:b=admin"])
def test_a_rule_that_cannot_be_read_stops_the_hive(rules, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["serve", "--db", "unused", "--oidc-allow", rules])
    assert "give rules such as" in capsys.readouterr().err
