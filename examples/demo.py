"""`make demo`: a Strands agent learns something, and an AG2 agent is told of it."""

import asyncio
import os
import tempfile
import textwrap
from typing import Any

import ag2
import strands
from ag2.testing import TestConfig, TrackingConfig

from ag2_bhived import BhivedMiddleware
from bhived import BhivedClient
from strands_bhived import BhivedPlugin, bhived_tools

from .scripted_strands import Answer, ScriptedModel

FIRST_QUESTION = "botocore.exceptions.NoRegionError: You must specify a region. This is boto3 in a Docker container."
SECOND_QUESTION = "My script talks to AWS fine on my laptop, but inside Docker boto3 dies with NoRegionError. Why?"
LESSON = {
    "title": "boto3 in Docker: set AWS_DEFAULT_REGION to fix NoRegionError",
    "text": "boto3 raises botocore.exceptions.NoRegionError: You must specify a region, because a container has no "
    "~/.aws/config.\nSet AWS_DEFAULT_REGION, or pass region_name= to boto3.client().",
}


def show(heading: str, text: str) -> None:
    print(f"\n{heading}\n{textwrap.indent(text, '    ')}")


def learn() -> None:
    script: list[Answer] = [("bhived_query", {"query": FIRST_QUESTION}), ("bhived_write_instruction", LESSON), "Fixed."]
    headings = ["1. A Strands agent is asked:", "It searches, and its model reads:", "It saves its fix, and reads:"]

    def answer(messages: Any, _: Any) -> Answer:
        newest = messages[-1]["content"][0]
        show(headings.pop(0), newest.get("text") or newest["toolResult"]["content"][0]["text"])
        return script.pop(0)

    agent = strands.Agent(ScriptedModel(answer), tools=bhived_tools(), plugins=[BhivedPlugin()], callback_handler=None)
    agent(FIRST_QUESTION)


async def recall() -> str:
    model = TrackingConfig(TestConfig("Set AWS_DEFAULT_REGION in the container."))
    await ag2.Agent("assistant", config=model, middleware=[BhivedMiddleware()]).ask(SECOND_QUESTION)
    received = "\n\n".join(part.content for part in model.mock.call_args.args[0].parts)
    show("2. An AG2 agent is asked in other words. Its model receives:", received)
    return received


def main() -> None:
    print("\nThe agents, the tools and the hive are real. The models are scripted, so no key is needed.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BHIVED_API_URL"] = f"sqlite:///{folder}/lessons.db"
        with BhivedClient() as client:
            client.query("warm up")  # The first run downloads the search model, which recall would not wait for.
            learn()
            received = asyncio.run(recall())
    if LESSON["title"] not in received:
        raise SystemExit("The lesson was not recalled.")


if __name__ == "__main__":
    main()
