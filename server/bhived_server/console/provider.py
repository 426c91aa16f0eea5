"""Signing in with a company account, through an OpenID Connect provider."""

import hmac
import logging
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, get_args

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client

from bhived_server.errors import RequestError
from bhived_server.keys import Caller, digest
from bhived_server.keys.management import plain_name
from bhived_spec import Role

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 10


class _Client(OAuth2Mixin[httpx2.Response], OpenIDMixin, BaseApp[httpx2.Response]):
    client_cls = OAuth2Client


@dataclass(frozen=True)
class Provider:
    """Nothing is stored while a person is away: the state, nonce and verifier all follow from their cookie."""

    issuer: str
    client_id: str
    client_secret: str | None = field(repr=False)
    rules: Sequence[tuple[str, str, Role]]
    """Each has a kind (`domain`, `email` or `group`), a value, and the role that it gives."""
    team: str
    scopes: str
    groups_claim: str
    key_seconds: int
    public_url: str | None

    def address_for(self, cookie: str, callback: str, wanted: str) -> str:
        """Where the browser goes to sign in. `wanted` is the page that it is to end up at."""
        attempt = f"{secrets.token_hex(16)}.{urlsafe_b64encode(wanted.encode()).decode()}"
        state, nonce, verifier = _derived(cookie, attempt)
        with self._asking() as client:
            return str(
                client.create_authorization_url(callback, state=state, nonce=nonce, code_verifier=verifier)["url"]
            )

    def person(self, cookie: str, callback: str, answer: Mapping[str, str]) -> tuple[Caller, str, str]:
        """From the fields that the browser brings back: who it is, their account's id, and the page they wanted."""
        attempt = answer.get("state", "").rpartition(".")[0]
        state, nonce, verifier = _derived(cookie, attempt)
        if not hmac.compare_digest(answer.get("state", "").encode(), state.encode()):
            raise RequestError(403, "This sign-in did not begin in this browser, or cookies are blocked. Try again.")
        if "code" not in answer:
            raise RequestError(403, f"Your company's provider did not sign you in ({answer.get('error', '')[:100]}).")
        with self._asking() as client:
            token = client.fetch_access_token(callback, code=answer["code"], code_verifier=verifier)
            claims = client.parse_id_token(token, nonce, {"aud": {"essential": True, "values": [self.client_id]}})
            if not claims:
                raise ValueError("it sent no ID token")
            # Some providers keep the address and the groups out of the token.
            lacks = "email" not in claims or (self._has_group_rules and self.groups_claim not in claims)
            if lacks and "userinfo_endpoint" in client.server_metadata:
                claims = type(claims)(client.userinfo(token={**token, "userinfo": claims}) | claims)
        account = f"{claims['iss']} {claims['sub']}"
        return self._admitted(claims, account), account, urlsafe_b64decode(attempt.partition(".")[2]).decode()

    @property
    def _has_group_rules(self) -> bool:
        return any(kind == "group" for kind, _, _ in self.rules)

    def _admitted(self, claims: Mapping[str, Any], account: str) -> Caller:
        """With the highest role that a rule gives."""
        email, verdict = str(claims.get("email") or ""), str(claims.get("email_verified")).lower()
        if verdict == "false":
            raise RequestError(403, f"Your company's provider has not verified the address {email}.")
        groups = claims.get(self.groups_claim) or []
        facts = {("group", str(group)) for group in (groups if isinstance(groups, list) else [groups])}
        if verdict == "true" and "@" in email and email.isascii():  # Other letters can fold into those of a rule.
            author = email.lower()
            facts |= {("email", author), ("domain", author.rpartition("@")[2])}
        else:  # Anyone might have chosen this name, so it must not pass for another's.
            author = f"{email or claims.get('preferred_username') or claims.get('name') or ''} ({digest(account)[:8]})"
        if roles := [role for kind, value, role in self.rules if (kind, value) in facts]:
            return Caller(plain_name(author)[-200:], self.team, max(roles, key=get_args(Role).index))
        unverified = "" if verdict == "true" else " The provider does not say that this address is verified."
        raise RequestError(403, f"{email or author} may not enter this hive.{unverified} Ask its operator.")

    @contextmanager
    def _asking(self) -> Iterator[_Client]:
        """A new client each time, so that a provider that is down or has new keys is noticed."""
        try:
            yield _Client(
                FrameworkIntegration("provider"),
                client_id=self.client_id,
                client_secret=self.client_secret,
                server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
                client_kwargs={"scope": self.scopes, "code_challenge_method": "S256", "timeout": _TIMEOUT_SECONDS},
            )
        except AuthlibBaseError as error:
            log.warning("Refused a sign-in through %s: %s", self.issuer, error)
            raise RequestError(403, f"The answer of your company's provider was refused ({error}).") from None
        except (httpx2.HTTPError, KeyError, RuntimeError, TypeError, ValueError) as error:
            log.warning("Cannot use the provider %s: %r", self.issuer, error)
            raise RequestError(502, "Your company's provider does not answer as it should. Keys still work.") from None


def _derived(cookie: str, attempt: str) -> tuple[str, str, str]:
    signature, nonce, verifier = (digest(f"{purpose} {cookie} {attempt}") for purpose in ("state", "nonce", "verifier"))
    return f"{attempt}.{signature}", nonce, verifier
