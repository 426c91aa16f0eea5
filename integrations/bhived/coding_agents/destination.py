"""Tells the user, in sentences, what the hook will send where."""

import os

from bhived import BhivedConfig
from bhived._core.settings import read_switch

from .settings import ON_FAILURE


def on_failure_setting() -> bool | None:
    """None leaves it to recall, which sends a failure's error lines only to a hive of one's own."""
    return read_switch(ON_FAILURE) if ON_FAILURE in os.environ else None


def name_of(config: BhivedConfig) -> str:
    if config.api_url.startswith("sqlite:"):
        return f"a private hive on this machine, {config.api_url}"
    return f"{'your own hive' if config.is_self_hosted else 'the service'} at {config.shown_url}"


def what_is_sent(config: BhivedConfig) -> list[str]:
    lines = [f"The agent searches {name_of(config)}.", _searches(config)]
    if config.is_self_hosted:
        lines.append("The lessons that the agent writes are saved there.")
    else:
        lines.append("The lessons that the agent writes are public for good, unless your key is a team's.")
    if config.upstream:
        lines += [f"It also reads from {name_of(config.upstream)}.", _searches(config.upstream)]
    return lines


def _searches(config: BhivedConfig) -> str:
    on_failure = config.is_self_hosted if (setting := on_failure_setting()) is None else setting
    texts = "Your prompts and the error lines of failed commands" if on_failure else "Your prompts"
    masked = "credentials" if config.is_self_hosted else "credentials and personal details"
    if config.api_url.startswith("sqlite:"):
        sentence = f"{texts} are looked up there{'' if config.upstream else ', and bhived sends them nowhere'}."
    else:
        sentence = f"{texts} are sent there, with {masked} masked."
    return sentence if on_failure else f"{sentence} To search at failed commands too, add --on-failure."
