"""Applies the guard to everything that a search or a write would send."""

from collections.abc import Iterator, Mapping
from typing import Any

from bhived._core.errors import WriteRefusedError
from bhived._core.settings import BhivedConfig
from bhived._core.text import keep_both_ends, sendable, shorten
from bhived.guard import find_credential, mask_credentials, replace_personal_details
from bhived_spec import INPUTS

# Of a longer paste only the two ends are read. They are cut to size again after masking, far from this cut,
# so that no secret is split before the guard sees it.
LONGEST_SCANNED = 100_000
_SHORTEST_KEY = 12  # Shorter keys occur only in tests, where they may be ordinary words.


def screen_search(fields: Mapping[str, Any], config: BhivedConfig, query_limit: int | None) -> dict[str, Any]:
    """Masks what must not leave, and cuts long texts to size. The search always goes ahead."""
    screened = dict(fields)
    for name, text, limit in _free_texts(fields, "query"):
        text = sendable(keep_both_ends(text, LONGEST_SCANNED)).strip()
        if _holds_own_key(text, config):
            text = text.replace(str(config.api_key), "<api-key>")
        text = mask_credentials(text)
        if not config.is_self_hosted:
            text, _ = replace_personal_details(text)
        screened[name] = keep_both_ends(text, min(limit, query_limit or limit) if name == "query" else limit)
    return screened


def screen_lesson(fields: Mapping[str, Any], config: BhivedConfig) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Refuses a credential and replaces personal details. Also returns the kinds that it replaced."""
    screened = dict(fields)
    replaced: list[str] = []
    for name, text, limit in _free_texts(fields, "write_memory"):
        if kind := "bhived API key" if _holds_own_key(text, config) else find_credential(text):
            raise WriteRefusedError(
                f"{name} holds a credential ({kind}), so nothing was sent. "
                "Write the lesson again with a placeholder such as <token> in its place.",
                "credential",
            )
        if not config.is_self_hosted:
            text, kinds = replace_personal_details(text)
            screened[name] = shorten(text, limit)  # A placeholder can be longer than what it hides.
            replaced += kinds
    return screened, tuple(dict.fromkeys(replaced))


def _free_texts(fields: Mapping[str, Any], operation: str) -> Iterator[tuple[str, str, int]]:
    for name, schema in INPUTS[operation]["properties"].items():
        if isinstance(fields.get(name), str) and "enum" not in schema:
            yield name, fields[name], schema.get("maxLength", LONGEST_SCANNED)


def _holds_own_key(text: str, config: BhivedConfig) -> bool:
    return config.api_key is not None and len(config.api_key) >= _SHORTEST_KEY and config.api_key in text
