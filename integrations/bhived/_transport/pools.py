"""One connection pool, or one open hive, per destination. All clients and keys of a process share it.

Pools are bare httpx transports. These follow no redirect and keep no cookie, so nothing passes from one
key's request to another's. They are blocking even under the async client, whose requests run on threads,
because an async pool dies with the event loop that it was first used on.
"""

import os
import ssl
import threading
from pathlib import Path
from weakref import WeakSet

import httpx

from bhived._core import process
from bhived._core.errors import ConfigurationError
from bhived._core.settings import BhivedConfig

# Long enough to outlast a model call, so that the next search needs no new handshake.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=30)
_MOST_KEPT_IDLE = 16
_SQLITE = "sqlite:///"


class Pool:
    def __init__(self, destination: str) -> None:
        self._destination = destination
        self._users: WeakSet[object] = WeakSet()
        self._opening = threading.Lock()
        self._transport: httpx.BaseTransport | None = None

    def transport(self, user: object, config: BhivedConfig) -> httpx.BaseTransport:
        with self._opening:
            self._users.add(user)
            if self._transport is None and config.is_embedded:
                self._transport = _open_hive(self._destination, config.create_hive)
            elif self._transport is None:
                self._transport = _connect(config)
            return self._transport

    def release(self, user: object) -> None:
        self._users.discard(user)
        self.close_if_unused()

    def close_if_unused(self) -> None:
        with self._opening:
            if self._transport is not None and not self._users:
                self._transport.close()
                self._transport = None


_pools: dict[tuple[str, str | None], Pool] = {}
_inherited: list[object] = []


def pool_for(config: BhivedConfig, destination: str) -> Pool:
    key = destination, config.ca_file
    if key not in _pools:
        # A pool outlives its clients, for the sake of the next one, but not without limit.
        for older in list(_pools.values())[:-_MOST_KEPT_IDLE]:
            older.close_if_unused()
    return _pools.get(key) or _pools.setdefault(key, Pool(destination))


def destination_of(config: BhivedConfig) -> str:
    """The URL, with a relative database path pinned so that a later `chdir` cannot move the hive."""
    path = config.api_url.removeprefix(_SQLITE)
    if path in (config.api_url, ":memory:") or path.startswith("~"):
        return config.api_url
    return _SQLITE + str(Path(path).absolute())


def _start_afresh() -> None:
    global _pools
    _inherited.append(_pools)  # Still the parent's sockets and files, so they must not be closed from here.
    _pools = {}


process.after_fork(_start_afresh)


def _open_hive(url: str, create: bool) -> httpx.BaseTransport:
    try:
        from bhived_server.errors import HiveError
        from bhived_server.http.embedded import EmbeddedTransport

        try:
            return EmbeddedTransport(url, create=create)
        except HiveError as error:
            raise ConfigurationError(str(error)) from None
    except ModuleNotFoundError as error:
        raise ConfigurationError.missing_extra(error) from None


def _connect(config: BhivedConfig) -> httpx.BaseTransport:
    trust = _trust(config)
    variable = _proxy_variable(config)
    if variable is None:
        return httpx.HTTPTransport(verify=trust, limits=_LIMITS)
    proxy = os.environ[variable]
    try:
        return httpx.HTTPTransport(verify=trust, limits=_LIMITS, proxy=proxy if "://" in proxy else f"http://{proxy}")
    except ImportError:
        raise ConfigurationError(f"{variable} names a SOCKS proxy, which needs `httpx[socks]`") from None
    except (ValueError, httpx.InvalidURL):
        raise ConfigurationError(f"{variable} is not an http://, https:// or socks5:// proxy URL") from None


def _trust(config: BhivedConfig) -> ssl.SSLContext:
    if config.url.scheme == "http":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Never used; loading certificates takes 20 ms.
    try:
        return ssl.create_default_context(cafile=config.ca_file) if config.ca_file else httpx.create_ssl_context()
    except OSError as error:
        source = f"BHIVED_CA_FILE ({config.ca_file})" if config.ca_file else "SSL_CERT_FILE"
        raise ConfigurationError(f"cannot load certificates from {source}: {error}") from None


def _proxy_variable(config: BhivedConfig) -> str | None:
    if config.is_loopback:
        return None
    from urllib.request import proxy_bypass

    names = (f"{config.url.scheme}_proxy", f"{config.url.scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY")
    variable = next((name for name in names if os.environ.get(name)), None)
    return None if variable is None or proxy_bypass(config.url.netloc.decode()) else variable
