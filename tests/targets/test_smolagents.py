import pytest
from smolagents import ChatMessage, CodeAgent, Model

from bhived import BhivedClient
from drivers.base import YAML_FIX
from drivers.smolagents_driver import shell
from smolagents_bhived import BhivedRecall, bhived_tools
from support import QUESTION, TEXT, TITLE, searches

pytestmark = pytest.mark.xdist_group("smolagents")


class Coder(Model):
    """Writes the given pieces of code in turn, and a plan whenever it is asked for one."""

    def __init__(self, *code):
        super().__init__()
        self.code, self.requests = list(code), []

    def generate(self, messages, stop_sequences=None, **_):
        if "<end_plan>" in stop_sequences:
            return ChatMessage("assistant", "First look, then fix.")
        self.requests.append("\n".join(part["text"] for message in messages for part in message.content))
        return ChatMessage("assistant", f"<code>{self.code.pop(0) if self.code else 'final_answer(1)'}</code>")


@pytest.fixture(autouse=True)
def lesson_id(configured):
    configured.add("No module named 'yaml'", YAML_FIX)
    return configured.add(TITLE, TEXT)


def coding_agent(*code, **options):
    return BhivedRecall().attach(CodeAgent([*bhived_tools(), shell], Coder(*code), verbosity_level=-1, **options))


def queries(hive):
    return [body["query"] for body in searches(hive)]


@pytest.mark.parametrize(
    "code",
    [
        "print(shell('python app.py'))",
        "shell('python app.py')",
        "customer = 'Acme'; raise ModuleNotFoundError(\"No module named 'yaml'\")",
    ],
)
@pytest.mark.parametrize("planning_interval", [None, 1])
def test_a_code_agent_recalls_at_the_task_and_at_a_failure(hive, code, planning_interval):
    agent = coding_agent(code, planning_interval=planning_interval)
    agent.run(QUESTION)
    first, second = agent.model.requests
    assert second.startswith(first)
    assert (first.count(TEXT), first.count(YAML_FIX), second.count(TEXT), second.count(YAML_FIX)) == (1, 0, 1, 1)
    assert queries(hive) == [QUESTION, "ModuleNotFoundError: No module named 'yaml'"]


def test_a_printed_search_is_no_failure(hive):
    hive.add("A traceback", "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'zebra'")
    agent = coding_agent("print(bhived_query('KeyError zebra', top_k=1))")
    agent.run(QUESTION)
    assert "zebra'" in agent.model.requests[-1]
    assert queries(hive) == [QUESTION, "KeyError zebra"]


def test_only_the_users_words_are_searched(hive):
    agent = coding_agent(name="helper", description="Helps.")
    agent.run(QUESTION, additional_args={"customer": "Acme"})
    agent("Look into the account of Acme.")  # As a manager calls it.
    assert queries(hive) == [QUESTION]


def test_a_new_run_of_the_same_agent_forgets_the_last_ones_blocks(lesson_id):
    agent = coding_agent()
    agent.run(QUESTION)
    BhivedClient().archive(lesson_id)
    agent.run(QUESTION)
    assert [TEXT in request for request in agent.model.requests] == [True, False]
