"""Steps of an agent, for the tests of learning."""

from bhived.failures import find_failure
from bhived.learning import Journal, wait_until_sent
from bhived.recall import Ledger, ToolResult

NO_PYTEST = "bash: line 1: pytest: command not found"
NO_TABLE = 'Traceback (most recent call last):\n  File "/venv/site-packages/orm/db.py", line 9, in run\nsqlite3.OperationalError: no such table: {}'  # noqa: E501


def ok(command, output=""):
    return ToolResult(output, command, 0)


def bad(command, output, exit_code=1):
    return ToolResult(output, command, exit_code)


def call(tool, output, failed=False, **arguments):
    return ToolResult(output, failed=failed, tool=tool, arguments=arguments)


def write(path, text):
    return ok(f"cat <<'EOF' > {path}\n{text}\nEOF")


def fixes(*steps):
    journal = Journal()
    judged = [(step, find_failure(step) if isinstance(step, ToolResult) else None) for step in steps]
    return [finding.fix for step, failure in judged for finding in journal.follow(step, failure)]


def converse(recall, *steps):
    """Plays one conversation, and gives all that the model was told. What it learned is stored by then."""
    ledger = Ledger()
    told = [recall.block_for(ledger=ledger), *(recall.block_for(results=[step], ledger=ledger) for step in steps)]
    settle()
    return "\n".join(filter(None, told))


def settle():
    wait_until_sent(20)


PYTEST_FIX = (bad("pytest tests/test_a.py", NO_PYTEST, 127), ok("bin/test tests/test_a.py", "3 passed"))
