"""Settings, and where they come from: arguments, then the environment, then the stored file."""

import ipaddress
import json
import math
import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import httpx

from bhived._core.errors import HOW_TO_GET_A_KEY, AuthenticationError, ConfigurationError
from bhived_spec import DEFAULT_API_URL, HIVE_KEY_PREFIX, PUBLIC_KEY_PREFIX

_DATABASE_SCHEMES = ("sqlite:", "postgresql:", "postgres:")
_YES, _NO = ("1", "true", "yes", "on"), ("", "0", "false", "no", "off")


def stored_config_path() -> Path:
    """The path of `~/.bhived/config.json`."""
    return Path.home() / ".bhived" / "config.json"


@dataclass(frozen=True, repr=False)
class BhivedConfig:
    """A client's settings. Built directly, it reads neither the environment nor the stored file; `resolve` does."""

    api_key: str | None = None
    api_url: str = DEFAULT_API_URL
    timeout: float = 30.0
    """The most seconds for each attempt."""
    warmup_retries: int = 5
    private_only: bool = False
    allow_http: bool = False
    """Whether the key may go over plain HTTP to another machine."""
    ca_file: str | None = None
    """The certificate authority to trust, in place of the usual ones."""
    create_hive: bool = True
    """Whether an embedded hive is made if it does not exist."""
    key_source: str = field(default="argument", compare=False)
    stored_team_key: str | None = field(default=None, compare=False)
    """The stored file's key, if that file says that it is a team's."""
    team: str | None = None
    """The team to act as in an embedded hive, in place of `local`."""
    upstream: "BhivedConfig | None" = None
    """A second hive, which is only read."""
    follows: str | None = None
    """A worktree, whose `.bhived/lessons/` this embedded hive mirrors."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "api_url", self.api_url.strip().rstrip("/"))
        if self.api_key is not None:
            object.__setattr__(self, "api_key", _checked_key(self.api_key))
        # A faulty URL is never repeated: it may be a key that was put in the wrong place.
        if not self.is_embedded and not (self.url.scheme in ("http", "https") and self.url.host):
            raise ConfigurationError("the API URL must start with https://, http://, sqlite:/// or postgresql://")
        if not self.is_embedded and (self.url.userinfo or self.url.query or self.url.fragment):
            raise ConfigurationError("the API URL must not hold a user name, a password, a query or a fragment")
        if not 0 < self.timeout < math.inf:
            raise ConfigurationError("timeout must be a positive number of seconds")

    def __repr__(self) -> str:
        return (
            f"BhivedConfig(api_key={self.api_key and '***'!r}, api_url={self.shown_url!r}, "
            f"timeout={self.timeout}, warmup_retries={self.warmup_retries}, private_only={self.private_only})"
        )

    @classmethod
    def resolve(
        cls,
        *,
        api_key: str | None = None,
        api_url: str | None = None,
        timeout: float | None = None,
        warmup_retries: int | None = None,
        private_only: bool | None = None,
    ) -> Self:
        """Takes what is None from the environment, and else from `~/.bhived/config.json`."""
        config = cls._from_sources(api_key, api_url, "BHIVED_API", timeout, warmup_retries)
        has_upstream = _variable("BHIVED_UPSTREAM_URL") or _variable("BHIVED_UPSTREAM_KEY")
        return replace(
            config,
            private_only=private_only or read_switch("BHIVED_PRIVATE_ONLY"),
            upstream=cls.resolve_upstream() if has_upstream else None,
        )

    @classmethod
    def resolve_upstream(cls, url: str | None = None) -> Self:
        """The settings of an upstream. Its key is `BHIVED_UPSTREAM_KEY`, or else the one stored for that URL."""
        try:
            return replace(cls._from_sources(None, url, "BHIVED_UPSTREAM"), create_hive=False)
        except ConfigurationError as error:
            raise ConfigurationError(f"for the upstream, {error}") from None

    @classmethod
    def _from_sources(
        cls, key: str | None, url: str | None, prefix: str, timeout: float | None = None, retries: int | None = None
    ) -> Self:
        key_source = "argument"
        if key is None:
            key, key_source = _variable(f"{prefix}_KEY") or None, f"{prefix}_KEY"
        url = (url or "").strip() or _variable(f"{prefix}_URL")
        stored = _Stored() if url.startswith(_DATABASE_SCHEMES) else _read_stored(is_needed=not (url and key))
        url = (url or stored.url).rstrip("/")
        if key is None:
            # A project's .env must not be able to send the stored key to a server of its choice.
            key, key_source = (stored.key if url == stored.url else None), stored.path
        return cls(
            api_key=key,
            api_url=url,
            timeout=_timeout_variable() if timeout is None else timeout,
            warmup_retries=_retries_variable() if retries is None else retries,
            allow_http=read_switch("BHIVED_ALLOW_HTTP"),
            ca_file=_variable("BHIVED_CA_FILE") or None,
            key_source=key_source if key else "none",
            stored_team_key=stored.key if stored.is_team else None,
        )

    @cached_property
    def url(self) -> httpx.URL:
        try:
            return httpx.URL("http://hive" if self.is_embedded else self.api_url)
        except httpx.InvalidURL:
            raise ConfigurationError("the API URL is not a valid URL") from None

    @property
    def shown_url(self) -> str:
        """The URL without a database's password."""
        return re.sub(r"(?<=://)[^/].*(?=@)|(?<=password=).*", "***", self.api_url)

    @cached_property
    def is_embedded(self) -> bool:
        """Whether the URL is that of a database, so that the hive runs inside this process."""
        return self.api_url.startswith(_DATABASE_SCHEMES)

    @property
    def is_self_hosted(self) -> bool:
        """Whether it is our kind of hive, which knows the spec's extensions."""
        return self.is_embedded or (self.api_key or "").startswith(HIVE_KEY_PREFIX)

    @property
    def may_be_own(self) -> bool:
        """Whether its lessons look private. Only a served hive itself can confirm that."""
        is_public = self.team == "(public)" if self.is_embedded else (self.api_key or "").startswith(PUBLIC_KEY_PREFIX)
        return self.is_self_hosted and not is_public

    @cached_property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.url.host).is_loopback
        except ValueError:
            return self.url.host == "localhost"

    def key_to_send(self) -> str:
        """The key, once it is clear that it may travel to this URL."""
        if self.api_key is None:
            raise AuthenticationError(
                f"not authenticated: there is no API key for {self.shown_url} (the one in ~/.bhived/config.json "
                f"goes only to that file's URL). {HOW_TO_GET_A_KEY} A private hive needs no key: "
                "BHIVED_API_URL=sqlite:///lessons.db"
            )
        if self.is_self_hosted and f".{self.url.host.rstrip('.')}".endswith(".bhived.ai"):
            raise ConfigurationError(
                "this key belongs to a self-hosted hive and is never sent to the hosted service; "
                "set BHIVED_API_URL to that hive"
            )
        if self.url.scheme == "http" and not (self.allow_http or self.is_loopback):
            raise ConfigurationError(
                f"the key would travel unencrypted to {self.url.host}; use https://, "
                "or allow plain HTTP (BHIVED_ALLOW_HTTP=1) on a network that you trust"
            )
        return user_key(self.api_key)


def user_key(key: object) -> str:
    """One user's key. A blank one is an error: treated as unset, it would let that user act with the operator's key."""
    if key is None or not (key := _checked_key(key)):
        raise AuthenticationError("not authenticated: the API key that was passed is blank")
    return key


def _checked_key(key: object) -> str:
    if not isinstance(key, str):
        raise ConfigurationError(f"the API key must be a string, not {type(key).__name__}")
    key = key.strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ConfigurationError("the API key holds a space, a line break or a non-ASCII letter; copy it again")
    return key


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def read_switch(name: str) -> bool:
    value = _variable(name).lower()
    if value not in _YES + _NO:
        raise ConfigurationError(f"{name} must be 1 or 0, not {value!r}")
    return value in _YES


def _timeout_variable() -> float:
    try:
        seconds = float(_variable("BHIVED_TIMEOUT")) / 1000
    except ValueError:
        return BhivedConfig.timeout
    return seconds if 0 < seconds < math.inf else BhivedConfig.timeout


def _retries_variable() -> int:
    value = _variable("BHIVED_WARMUP_RETRIES")
    return int(value) if value.isdecimal() else BhivedConfig.warmup_retries


class _Stored(NamedTuple):
    key: str | None = None
    url: str = DEFAULT_API_URL
    is_team: bool = False
    path: str = ""


def _read_stored(is_needed: bool) -> _Stored:
    try:
        path = stored_config_path()
        path.stat()
    except (OSError, RuntimeError):  # There is no file, no home, or a home that this user cannot enter.
        return _Stored()
    try:
        document = json.loads(path.read_bytes())
    except RecursionError:
        raise ConfigurationError(f"cannot read {path}: it is nested too deeply") from None
    except (OSError, ValueError) as error:
        if isinstance(error, PermissionError) and not is_needed:
            return _Stored()
        raise ConfigurationError(f"cannot read {path}: {error}") from None
    if not isinstance(document, dict):
        raise ConfigurationError(f"cannot read {path}: it must hold a JSON object")
    values = {name.strip().lower().replace("_", ""): value for name, value in document.items()}

    def text(name: str) -> str:
        value = values.get(name.lower()) or ""
        if not isinstance(value, str):
            raise ConfigurationError(f"cannot read {path}: {name} must be a string")
        return value.strip()

    is_team = text("plan").lower() == "team" or bool(values.get("team"))
    return _Stored(text("apiKey") or None, text("apiUrl").rstrip("/") or DEFAULT_API_URL, is_team, str(path))
