"""Connects AI agents to bhived, where they share short lessons: a verified fix, a mistake, an API change."""

from importlib import import_module
from typing import TYPE_CHECKING

# The names load on first use, so that `bhived --help` does not wait for httpx.
if TYPE_CHECKING:
    from bhived._public import *  # noqa: F403
else:

    def __getattr__(name):
        if name in ("__all__", "__version__") or not name.startswith("_"):
            public = import_module("._public", __name__)
            if name == "__all__" or name in getattr(public, "__all__", ()):
                return globals().setdefault(name, getattr(public, name))
        raise AttributeError(f"module 'bhived' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__getattr__("__all__")})
