import re
from operator import attrgetter

import pytest
import trustme
from browsing import Visitor

from bhived.cli import build_parser, serve
from bhived.cli.console_client import ConsoleClient
from bhived_server.console.application import console_route
from bhived_server.testing import LocalHive
from hive_support import Agent, daemon, free_port

PLATFORM = "CN=Platform team,DC=example"
ACCOUNTS = {
    "engineer": {"email": "Engineer@example.com", "email_verified": True},
    "lead": {"email": "lead@example.com", "email_verified": True, "groups": ["everyone", PLATFORM]},
    "outsider": {"email": "x@example.com.example.org", "email_verified": True},
    "unverified": {"email": "engineer@example.com", "email_verified": False, "groups": [PLATFORM]},
    "not vouched for": {"email": "engineer@example.com"},
    "known by group": {"email": "engineer@example.com", "groups": [PLATFORM]},
}
# The console's requests go to the replicas in turn, and the API's to the first, whose counts a test can then save.
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr crit;
events {{}}
http {{
    access_log off; {temporary_paths}
    upstream replicas {{ server {first}; server {second}; }}
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate {folder}/tls.pem; ssl_certificate_key {folder}/tls.pem;
        proxy_set_header Host $http_host;
        proxy_set_header X-Forwarded-Proto $scheme;
        location /console {{ proxy_pass http://replicas; }}
        location / {{ proxy_pass http://{first}; }}
    }}
}}
"""


@pytest.fixture(scope="session")
def certificate():
    """With the authority that signed it."""
    authority = trustme.CA()
    return authority.issue_cert("127.0.0.1"), authority


@pytest.fixture
def provider():
    """Those tests that sign in with a company account have one."""


@pytest.fixture(params=["sqlite", pytest.param("postgresql replicas behind nginx", marks=pytest.mark.browser)])
def hive(request, sqlite_url, provider, stack, tmp_path, monkeypatch):
    def start(db_url):
        return stack.enter_context(LocalHive(db_url, extra_routes=[console_route(ConsoleClient(), provider)]))

    if request.param == "sqlite":
        return start(sqlite_url)
    db_url, port = request.getfixturevalue("postgres").new_database(), free_port()
    own, authority = request.getfixturevalue("certificate")
    hive, replica = start(db_url), start(db_url)
    first, second = (re.sub(".*/", "", each.url) for each in (hive, replica))
    paths = " ".join(f"{each}_temp_path {tmp_path};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    own.private_key_and_cert_chain_pem.write_to_path(tmp_path / "tls.pem")
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("BHIVED_CA_FILE", str(tmp_path / "authority.pem"))
    configuration = NGINX.format(folder=tmp_path, temporary_paths=paths, first=first, second=second, port=port)
    (tmp_path / "nginx.conf").write_text(configuration)
    stack.enter_context(daemon("nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf", port=port))
    hive.url = f"https://127.0.0.1:{port}"
    return hive


@pytest.fixture
def visitor(hive, stack):
    """Makes visitors, signed in with `key` if one is given."""

    def make(key=None):
        made = stack.enter_context(Visitor(f"{hive.url}/console/"))
        made.sign_in(key) if key else made.open()
        return made

    return make


@pytest.fixture
def admin_key(hive):
    return hive.create_key(role="admin", name="Platform lead")


@pytest.fixture
def admin(visitor, admin_key):
    return visitor(admin_key)


@pytest.fixture
def api(hive, admin_key, stack):
    """The admin's key, used over the API."""
    return stack.enter_context(Agent(hive.url, admin_key))


@pytest.fixture
def builder(hive, stack):
    """An agent that writes."""
    return stack.enter_context(Agent(hive.url, hive.create_key(name="Build agents")))


@pytest.fixture(scope="session")
def issuer():
    """A real OpenID Connect provider. Anyone may sign in there as any of `ACCOUNTS`."""
    from authlib.integrations.flask_oauth2.requests import FlaskOAuth2Request
    from oidc_provider_mock import User, run_server_in_thread

    # The provider still reads these from a request, and Authlib 1.10 has them only on its payload.
    for name in ("data", "redirect_uri"):
        setattr(FlaskOAuth2Request, name, property(attrgetter(f"payload.{name}")))
    with run_server_in_thread(user_claims=[User(sub=name, claims=each) for name, each in ACCOUNTS.items()]) as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def company(issuer):
    """That provider, as `bhived serve` would be told of it."""
    rules = "domain:Example.com=writer, group:CN=Platform team,DC=example=admin"
    options = ["--oidc-issuer", issuer, "--oidc-client-id", "hive", "--oidc-client-secret", "s", "--oidc-allow", rules]
    return serve._provider(build_parser().parse_args(["serve", "--db", "unused", *options]))
