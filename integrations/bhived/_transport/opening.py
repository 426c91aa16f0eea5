"""Opens the httpx transport for a destination: an embedded hive, or HTTP with the user's proxy and certificates."""

import json
import os
import ssl

import httpx

from bhived._core.errors import APIError, ConfigurationError
from bhived._core.settings import BhivedConfig
from bhived.guard import mask_credentials

# Long enough to outlast a model call, so that the next search needs no new handshake.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=30)


def open_transport(config: BhivedConfig, destination: str) -> httpx.BaseTransport:
    return _open_hive(config, destination) if config.is_embedded else _connect(config)


def _open_hive(config: BhivedConfig, url: str) -> httpx.BaseTransport:
    from bhived_server.errors import HiveError, StorageBusyError

    try:
        from bhived_server.http.embedded import EmbeddedTransport
        from bhived_server.storage.waiting import waiting_at_most

        with waiting_at_most(config.timeout):
            if config.follows:
                from bhived_server.http.following import FollowingTransport

                return FollowingTransport(url, config.follows, mask_credentials)
            return EmbeddedTransport(url, create=config.create_hive, team=config.team)
    except StorageBusyError as error:  # It may pass, so it is reported as an open hive would report it.
        detail = {"error": error.code, "message": str(error)}
        raise APIError.from_response(503, json.dumps({"detail": detail})) from None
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
