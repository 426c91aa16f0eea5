"""The templates with their filters, and the files that pages refer to."""

import hashlib
from datetime import UTC, datetime
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bhived_server.console import markdown, wording
from bhived_server.console.difference import difference
from bhived_spec import INPUTS

_UNITS = {"year": 365 * 86400, "month": 30 * 86400, "day": 86400, "hour": 3600, "minute": 60}


class Asset(NamedTuple):
    name: str
    content: bytes
    media_type: str


def _asset(file: str, media_type: str) -> Asset:
    content = files("bhived_server.console").joinpath("static", file).read_bytes()
    return Asset(f"static/{hashlib.sha256(content).hexdigest()[:8]}/{file}", content, media_type)


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _ago(timestamp: str) -> Markup:
    """Or how long until then."""
    moment = datetime.fromisoformat(timestamp).astimezone(UTC)
    seconds = int((datetime.now(UTC) - moment).total_seconds())
    spans = (_counted(abs(seconds) // length, unit) for unit, length in _UNITS.items() if abs(seconds) >= length)
    words = next((f"{span} ago" if seconds > 0 else f"in {span}" for span in spans), "just now")
    exact = f"{moment:%Y-%m-%d %H:%M} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(timestamp, exact, words)


_STYLES, _ICON = _asset("console.css", "text/css"), _asset("icon.svg", "image/svg+xml")
ASSETS = {asset.name: asset for asset in (_STYLES, _ICON)}

TEMPLATES = Environment(
    loader=PackageLoader("bhived_server.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {
    "STYLES": _STYLES.name,
    "ICON": _ICON.name,
    "LESSON_FIELDS": INPUTS["write_memory"]["properties"],
    "wording": wording,
}
TEMPLATES.filters |= {
    "ago": _ago,
    "as_code": markdown.as_code,
    "counted": _counted,
    "difference": difference,
    "markdown": markdown.render,
    "number": "{:,}".format,
    "percent": "{:.2f}%".format,
    "revealed": markdown.revealed,
    "summary": markdown.summary,
}
