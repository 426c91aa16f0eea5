"""Applies the guard to every text that a call would send, whatever its operation and however it is nested."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from bhived._core.arguments import map_texts
from bhived._core.errors import InvalidArgumentError, WriteRefusedError
from bhived._core.settings import BhivedConfig
from bhived._core.text import keep_both_ends, sendable
from bhived.guard import find_credential, mask_credentials, replace_personal_details
from bhived_spec import INPUTS, ROUTES

# Of a longer paste only the two ends are read. They are cut to size again after masking, far from this cut,
# so that no secret is split before the guard sees it.
LONGEST_SCANNED = 100_000
_LONGEST_LINE = 1000
# Failures go through `masked_failure`. Projects and conversations are our own digests, and go only to one's own hive.
_SCREENED_APART = ("failure", "failures", "project", "conversation")
_SHORTEST_KEY = 12  # Shorter keys occur only in tests, where they may be ordinary words.


class Recipient(NamedTuple):
    config: BhivedConfig
    is_own: bool
    """A hive of one's own keeps personal details."""


def screen_read(operation: str, fields: Mapping[str, Any], to: Recipient) -> dict[str, Any]:
    """Masks what must not leave. A read always goes ahead."""
    mask = partial(_masked, to=to)
    return {**fields, **{name: map_texts(mask, fields[name]) for name in _free_fields(operation, fields)}}


def masked_failure(failure: Mapping[str, Any], to: Recipient) -> dict[str, Any]:
    """A tool's output cannot be written again, so it is masked even in a change.

    The lines are read together, since a secret may be telling only beside the line before it.
    """
    text = _masked("\n".join(failure.get("lines", ())), to)
    values = [value for value in failure.get("values", ()) if value in text]
    lines = [line[:_LONGEST_LINE] for line in text.splitlines()]
    return {"program": _masked(failure.get("program", ""), to), "lines": lines, "values": values}


def screen_search(fields: Mapping[str, Any], to: Recipient, query_limit: int | None) -> dict[str, Any]:
    """Masks what must not leave, and cuts long texts to size."""
    screened = screen_read("query", fields, to)
    for name, schema in INPUTS["query"]["properties"].items():
        if "maxLength" in schema and isinstance(screened.get(name), str):
            limit = min(schema["maxLength"], query_limit) if query_limit and name == "query" else schema["maxLength"]
            screened[name] = keep_both_ends(screened[name], limit)
    return screened


def without_keys(fields: Mapping[str, Any], config: BhivedConfig) -> dict[str, Any]:
    """Hides the main hive's key in a read for another source, which would not recognise that key itself."""
    return {name: map_texts(partial(_keys_hidden, config=config), value) for name, value in fields.items()}


def screen_change(operation: str, fields: Mapping[str, Any], to: Recipient) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Refuses a credential and replaces personal details. Also returns the kinds that it replaced."""
    route, screened, config = ROUTES[operation], dict(fields), to.config
    replaced: list[str] = []

    def with_placeholders(text: str) -> str:
        text, kinds = replace_personal_details(text)
        replaced.extend(kinds)
        return text

    for name in _free_fields(operation, fields):
        if name in route.in_path and name not in route.in_body:  # An id is not stored, so masking it is enough.
            screened[name] = map_texts(partial(_masked, to=to), fields[name])
            continue
        map_texts(partial(_refuse_credential, name, config), fields[name])
        if isinstance(fields[name], list | dict):  # A value may be telling only beside its name.
            _refuse_credential(name, config, json.dumps(fields[name]))
        if not to.is_own and name not in route.verbatim:
            screened[name] = map_texts(with_placeholders, fields[name])
            _refuse_if_grown_too_long(name, screened[name], INPUTS[operation]["properties"][name])
    return screened, tuple(dict.fromkeys(replaced))


def prose_in(operation: str, fields: Mapping[str, Any]) -> list[str]:
    """The texts of a change that other agents may come to read."""
    route, texts = ROUTES[operation], list[str]()
    for name in _free_fields(operation, fields):
        if name not in route.in_path and name not in route.verbatim:
            map_texts(texts.append, fields[name])
    return texts


def _free_fields(operation: str, fields: Mapping[str, Any]) -> list[str]:
    """The fields that can hold any text, as opposed to a number or one of a few words."""
    schemas = {name: each for name, each in INPUTS[operation]["properties"].items() if name not in _SCREENED_APART}
    return [
        name
        for name, value in fields.items()
        if isinstance(value, str | list | tuple | dict) and name in schemas and "enum" not in schemas[name]
    ]


def _masked(text: str, to: Recipient) -> str:
    text = mask_credentials(_keys_hidden(keep_both_ends(text, LONGEST_SCANNED), to.config).strip())
    return text if to.is_own else replace_personal_details(text)[0]


def _keys_hidden(text: str, config: BhivedConfig) -> str:
    text = sendable(text)
    for key in _own_keys_in(text, config):
        text = text.replace(key, "<api-key>")
    return text


def _refuse_credential(name: str, config: BhivedConfig, text: str) -> None:
    if kind := "bhived API key" if _own_keys_in(text, config) else find_credential(text):
        raise WriteRefusedError(
            f"{name} holds a credential ({kind}), so nothing was sent. "
            "Write it again with a placeholder such as <token> in its place.",
            "credential",
        )


def _refuse_if_grown_too_long(name: str, value: object, schema: Mapping[str, Any]) -> None:
    """A placeholder can be longer than what it hides, and cutting the text would lose the writer's words."""
    if isinstance(value, str) and len(value) > schema.get("maxLength", len(value)):
        raise InvalidArgumentError(
            f"{name} must be at most {schema['maxLength']} characters, and has {len(value)} "
            "once its personal details are replaced with placeholders"
        )


def _own_keys_in(text: str, config: BhivedConfig) -> list[str]:
    keys = (config.api_key, config.upstream and config.upstream.api_key)
    return [key for key in keys if key and len(key) >= _SHORTEST_KEY and key in text]
