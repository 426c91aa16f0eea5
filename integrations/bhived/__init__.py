"""Connects AI agents to bhived, where they share short lessons: a verified fix, a mistake, an API change."""

# Nothing is imported until a name is used, not even `typing`: a coding agent's hook starts once for every command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from bhived._public import *  # noqa: F403
    from bhived_methods.results import *  # noqa: F403
else:

    def __getattr__(name):
        from importlib import import_module

        if name in ("__all__", "__version__") or not name.startswith("_"):
            public = import_module("._public", __name__)
            if name == "__all__" or name in getattr(public, "__all__", ()):
                globals().update({each: getattr(public, each) for each in ("__all__", *public.__all__)})
                return globals()[name]
        raise AttributeError(f"module 'bhived' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__getattr__("__all__")})
