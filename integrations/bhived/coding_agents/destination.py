"""Tells the user, in sentences, what the hook will send where."""

import os

from bhived import BhivedClient, BhivedConfig, BhivedError
from bhived._core.settings import read_switch

from .choice import Choice
from .settings import ON_FAILURE


def on_failure_setting() -> bool | None:
    """None leaves it to recall, which sends a failure's error lines only to a hive of one's own."""
    return read_switch(ON_FAILURE) if ON_FAILURE in os.environ else None


def name_of(config: BhivedConfig) -> str:
    if config.api_url.startswith("sqlite:"):
        return f"a private hive on this machine, {config.api_url}"
    return f"{'the hive' if config.is_self_hosted else 'the service'} at {config.shown_url}"


def is_own(client: BhivedClient) -> bool | None:
    """Whether the lessons that it writes stay private. None if our kind of hive does not say just now."""
    try:
        return client.config.may_be_own and (client.config.is_embedded or client.get_plan() == "team")
    except BhivedError:
        return None


def what_is_sent(choice: Choice, config: BhivedConfig, own: bool | None) -> list[str]:
    if choice.is_off:
        return ["bhived is off: nothing is searched, sent or learned."]
    lines = [f"The agent searches {name_of(config)}.", _searches(config, own is not False)]
    if own is None:
        lines.append("That hive could not be asked about your key. With a public key, lessons are public there.")
    elif own:
        lines.append("The lessons that the agent writes are saved there.")
    elif config.private_only:
        lines.append("A lesson that would be public is refused.")
    elif config.is_self_hosted:
        lines.append("Your key is a public one, so everyone on that hive can read the lessons that the agent writes.")
    else:
        lines.append("The lessons that the agent writes are public for good, unless your key is a team's.")
    if config.api_url != choice.private_url:
        lines.append(f"It also searches your private hive, {choice.private_url}.")
    if config.upstream:
        lines += [f"It also reads from {name_of(config.upstream)}.", _searches(config.upstream, own=False)]
    if choice.learns:
        where = "is sent to that hive" if choice.shares_learned and own else "stays on this machine"
        lines.append(f"What it learns from its own fixes {where}. To switch learning off, add --no-learn.")
    return lines


def _searches(config: BhivedConfig, own: bool) -> str:
    on_failure = own if (setting := on_failure_setting()) is None else setting
    texts = "Your prompts and the error lines of failed commands" if on_failure else "Your prompts"
    masked = "credentials" if own else "credentials and personal details"
    if config.api_url.startswith("sqlite:"):
        sentence = f"{texts} are looked up there{'' if config.upstream else ', and bhived sends them nowhere'}."
    else:
        sentence = f"{texts} are sent there, with {masked} masked."
    return sentence if on_failure else f"{sentence} To search at failed commands too, add --on-failure."
