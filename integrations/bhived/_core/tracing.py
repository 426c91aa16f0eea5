"""OpenTelemetry spans, for applications that use OpenTelemetry. They never hold a query, a lesson or a message."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import ModuleType

from bhived_spec import VERSION

Attribute = str | int | float | bool
SetAttribute = Callable[[str, Attribute], object]

_NO_SPAN: AbstractContextManager[SetAttribute] = nullcontext(lambda name, value: None)


def span(
    name: str, attributes: Mapping[str, Attribute], *, remote: bool = False
) -> AbstractContextManager[SetAttribute]:
    """Gives a function that sets one more attribute. We never import OpenTelemetry, so it costs nothing if unused."""
    trace = sys.modules.get("opentelemetry.trace")
    # Many frameworks import it without setting it up. Another thread may also be halfway through importing it.
    if trace is None or not hasattr(trace, "get_tracer_provider"):
        return _NO_SPAN
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return _NO_SPAN
    return _span(trace, name, {"gen_ai.provider.name": "bhived", **attributes}, remote)


@contextmanager
def _span(trace: ModuleType, name: str, attributes: Mapping[str, Attribute], remote: bool) -> Iterator[SetAttribute]:
    with trace.get_tracer("bhived", VERSION).start_as_current_span(
        name,
        kind=trace.SpanKind.CLIENT if remote else trace.SpanKind.INTERNAL,
        attributes=attributes,
        record_exception=False,  # An error's message may echo what was sent.
        set_status_on_exception=False,
    ) as current:
        try:
            yield current.set_attribute
        except Exception as error:
            current.set_attribute("error.type", type(error).__name__)
            current.set_status(trace.StatusCode.ERROR)
            raise
