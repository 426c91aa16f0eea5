"""Lends the signature of an options class to a function, so that options are declared once and show in editors."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
Options = TypeVar("Options")
Self = TypeVar("Self")
T = TypeVar("T")


def takes(options: Callable[P, Options]) -> Callable[[Callable[[Options], T]], Callable[P, T]]:
    """Turns `f(options)` into a function that takes the options as keywords."""

    def decorate(function: Callable[[Options], T]) -> Callable[P, T]:
        @wraps(function)
        def with_keywords(*args: P.args, **kwargs: P.kwargs) -> T:
            return function(options(*args, **kwargs))

        _lend_signature(options, with_keywords)
        return with_keywords

    return decorate


def init_takes(
    options: Callable[P, Options],
) -> Callable[[Callable[[Self, Options], None]], Callable[Concatenate[Self, P], None]]:
    """`takes` for `__init__(self, options)`."""

    def decorate(init: Callable[[Self, Options], None]) -> Callable[Concatenate[Self, P], None]:
        @wraps(init)
        def with_keywords(self: Self, /, *args: P.args, **kwargs: P.kwargs) -> None:
            init(self, options(*args, **kwargs))

        _lend_signature(options, with_keywords)
        return with_keywords

    return decorate


def _lend_signature(options: Callable[..., object], function: Callable[..., object]) -> None:
    own = inspect.signature(function)
    parameters = [*list(own.parameters.values())[:-1], *inspect.signature(options).parameters.values()]
    function.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
