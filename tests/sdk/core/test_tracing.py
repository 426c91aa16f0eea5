import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import bhived
from bhived_server import faults
from support import LESSON, QUESTION


@pytest.fixture
def finished_spans(monkeypatch):
    monkeypatch.delenv("OTEL_SDK_DISABLED")
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    return exporter.get_finished_spans


def test_searches_and_writes_have_spans_without_content(client, hive, finished_spans):
    lesson_id = client.write_instruction(**LESSON).bhived_id
    client.query(QUESTION)
    hive.script(faults.respond(400, QUESTION))
    with pytest.raises(bhived.APIError):
        client.query(QUESTION)

    write, search, failed = finished_spans()
    assert (write.name, write.attributes["gen_ai.memory.record.id"]) == ("create_memory", lesson_id)
    assert (search.name, search.attributes["gen_ai.memory.record.count"]) == ("search_memory", 1)
    assert (failed.attributes["error.type"], failed.status.is_ok) == ("APIError", False)
    exported = "".join(span.to_json() for span in finished_spans())
    assert "boto3" not in exported
    assert hive.key not in exported


def test_they_are_children_of_the_applications_span(configured, finished_spans):
    with trace.get_tracer("app").start_as_current_span("turn") as turn:
        bhived.BhivedClient(upstream=bhived.BhivedConfig(configured.key, configured.url)).query(QUESTION)
    assert [span.parent.span_id for span in finished_spans()[:-1]] == [turn.context.span_id] * 2


def test_opentelemetry_is_never_imported_by_us(configured):
    program = "import bhived, sys; bhived.query('anything'); assert 'opentelemetry' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
