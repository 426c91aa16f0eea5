"""For platforms whose users fill in our settings in a form."""

from collections.abc import Mapping
from typing import Any

import bhived


def is_ticked(value: object) -> bool:
    return str(value).lower() in ("true", "1")


def connect(settings: Mapping[str, Any], user_agent: str) -> bhived.BhivedClient:
    """From the form alone, because the host's variables and config file are not this user's."""
    allow_http, private_only = is_ticked(settings.get("allow_http")), is_ticked(settings.get("private_only"))
    timeout = float(settings.get("timeout") or bhived.BhivedConfig.timeout)

    def config_of(prefix: str) -> bhived.BhivedConfig:
        url = str(settings.get(f"{prefix}_url") or "").strip() or bhived.DEFAULT_API_URL
        if not url.lower().startswith(("http://", "https://")):
            raise bhived.ConfigurationError("a URL must start with https:// or http://")
        return bhived.BhivedConfig(settings.get(f"{prefix}_key") or "", url, timeout, allow_http=allow_http)

    upstream = config_of("upstream") if settings.get("upstream_url") or settings.get("upstream_key") else None
    return bhived.BhivedClient(
        config=config_of("api"), user_agent=user_agent, private_only=private_only, upstream=upstream
    )
