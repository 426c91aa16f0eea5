"""`bhived doctor`: which settings are in use, whether they work, and where a write would land."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import bhived
from bhived.coding_agents import settings
from bhived.coding_agents.choice import Choice
from bhived_results.text import one_line

from .client_options import add_command, open_client
from .hive_options import open_database
from .output import print_facts, print_json

if TYPE_CHECKING:
    from bhived import Identity

_PATIENCE_SECONDS = 5
_SEARCH = {
    "model": "by meaning and by keyword",
    "keywords_only": "by keyword only, as it was set up",
    "model_missing": "by keyword only, for lack of the model",
}
_SEARCH_PROBLEMS = {
    "model_missing": "The search model could not be loaded, so searches find less. The hive's log says why.",
    "warming": "The hive is still loading its model, and answers no search until then.",
}


class _Fact(NamedTuple):
    name: str
    value: str
    problem: object = None


def register(commands: _SubParsersAction[Any]) -> None:
    add_command(commands, "doctor", _doctor, "Check the settings, the hive and the coding agents. Changes nothing.")


def _doctor(args: Namespace) -> int:
    from bhived.coding_agents.setup.checks import check_coding_agents

    with open_client(args, timeout=_PATIENCE_SECONDS, warmup_retries=0) as client:
        facts = [*(() if args.url else _about_choice(args.choice, client)), *_about_hive(client)]
        if upstream := client.config.upstream:
            facts.append(_about_upstream(upstream))
    agents = check_coding_agents(args.choice)
    problems = list(dict.fromkeys(one_line(str(fact.problem)) for fact in facts if fact.problem))
    problems += [one_line(f"{finding.subject}: {finding.text}") for finding in agents if finding.is_problem]
    if args.json:
        report: dict[str, object] = {fact.name: fact.value for fact in facts}
        report["coding_agents"] = [finding._asdict() for finding in agents]
        print_json(report | ({"problem": "\n".join(problems)} if problems else {}))
    else:
        rows = [(fact.name.replace("_", " "), fact.value) for fact in facts]
        print_facts(rows + [(finding.subject, finding.text) for finding in agents if not finding.is_problem])
        print("", *(problems or ["All is well."]), sep="\n")
    return 1 if problems else 0


def _about_choice(choice: Choice, client: bhived.BhivedClient) -> Iterator[_Fact]:
    """What holds in this folder for the commands and the coding agents, and why."""
    from bhived.coding_agents.destination import is_own, on_failure_setting
    from bhived.coding_agents.sources import has_server_extra

    def fact(name: str, value: object, *variables: str) -> _Fact:
        words = ("on" if value else "off") if isinstance(value, bool) else value
        return _Fact(name, f"{words} (from {choice.source_of(*variables)})")

    project, own = choice.project, is_own(client)
    yield _Fact("project", "/".join(filter(None, [project.name, project.folder])))
    if choice.is_private:
        yield fact(
            "marked", "off" if choice.is_off else "private", settings.OFF if choice.is_off else settings.LOCAL_ONLY
        )
    else:
        stored = choice.url is None and client.config.key_source.endswith("config.json")
        source = "~/.bhived/config.json" if stored and settings.KEY not in choice.settings else None
        yield _Fact("hive_from", source or choice.source_of(settings.URL, settings.KEY))
    yield _Fact("private_hive", choice.private_url)
    if choice.ignored_variables:
        yield _Fact("not_used", f"{', '.join(choice.ignored_variables)}, because a choice for privacy holds here")
    on_failure = bool(own) if (setting := on_failure_setting()) is None else setting
    yield fact("search_at_failures", on_failure and not choice.is_off, settings.ON_FAILURE)
    if choice.learns and not has_server_extra():
        yield _Fact("learning", 'off, because it needs a private hive: install bhived with "[server]"')
    else:
        yield fact("learning", choice.learns, settings.OFF if choice.is_off else settings.LEARN)
    if repository := next((each for each in client.operations.sources() if each.origin == "repository"), None):
        yield _about_repository(bhived.BhivedClient.around(repository))
    yield fact("share_learned", choice.shares_learned and bool(own), settings.SHARE_LEARNED)
    yield fact("notices", choice.shows_notices, settings.NOTICES)


def _about_repository(client: bhived.BhivedClient) -> _Fact:
    from bhived._transport.pools import transport_for

    try:
        count = client.list_lessons(limit=1).total
    except bhived.BhivedError as error:
        return _Fact("repository", "its lessons cannot be read", error)
    problems = getattr(transport_for(client, client.config, client.operations.destination), "problems", ())
    return _Fact("repository", f"{count} lessons in .bhived/lessons", problems and f"Not read: {'; '.join(problems)}")


def _about_hive(client: bhived.BhivedClient) -> Iterator[_Fact]:
    config = client.config
    yield _Fact("url", config.shown_url)
    yield _Fact("key_source", "not needed" if config.is_embedded else config.key_source)
    try:
        yield from _about_service(client)
    except bhived.BhivedError as error:
        yield _Fact("service", "does not answer", error)
        yield _Fact("writes", "could not be checked")
        return
    try:
        yield from _about_key(client)
    except bhived.BhivedError as error:
        yield _Fact("writes", "could not be checked", error)


def _about_service(client: bhived.BhivedClient) -> Iterator[_Fact]:
    try:
        health = client.get_health()
    except bhived.APIError as error:
        # Below 500, a gateway merely keeps the check from callers without a key. The key is tried next.
        is_down = (error.status_code or 0) >= 500
        yield _Fact("service", "cannot serve" if is_down else "answers, without a health check", is_down and error)
        return
    search = health.search or ""
    if client.config.is_embedded and search == "model":  # It says so before anything has needed the model.
        from bhived_server.search import load_embedder

        search = search if load_embedder() else "model_missing"
    problem = _SEARCH_PROBLEMS.get(search)
    if health.status != "ok" and not health.graph_connected:
        problem = "The service cannot reach its database."
    elif health.status != "ok":
        problem = problem or f"The service says that it is {health.status}."
    yield _Fact("service", f"answers ({health.status}, version {health.version})", problem)
    if search:
        yield _Fact("search", _SEARCH.get(search, search))
    if client.config.is_embedded:
        yield _about_database(client.config.api_url)


def _about_database(url: str) -> _Fact:
    from bhived_server.errors import HiveError

    try:
        with open_database(Namespace(db=url)) as database:
            database.check()
    except HiveError as error:
        return _Fact("database", "damaged", error)
    return _Fact("database", "sound")


def _about_upstream(config: bhived.BhivedConfig) -> _Fact:
    from dataclasses import replace

    with bhived.BhivedClient(config=replace(config, timeout=_PATIENCE_SECONDS), user_agent="cli") as client:
        try:
            client.get_plan()
        except bhived.BhivedError as error:
            return _Fact("upstream", f"{config.shown_url} cannot be read", f"Upstream: {error}")
    return _Fact("upstream", f"{config.shown_url} answers, and is treated as a stranger's")


def _about_key(client: bhived.BhivedClient) -> Iterator[_Fact]:
    from bhived._policy.audience import VISIBILITY_BY_PLAN, must_stay_private

    plan = client.get_plan()
    yield _Fact("plan", plan or "unknown")
    visibility = VISIBILITY_BY_PLAN.get(plan)
    writes: str = visibility or "not verified, so treat them as public"
    if visibility != "private" and must_stay_private(client.operations):
        writes = "refused, because they must stay private and this is not a team key"
    if identity := _identity(client):
        yield _Fact("author", f"{identity.author}, {identity.role} in team {identity.team}")
        writes = "refused, because this is a reader's key" if identity.role == "reader" else writes
    yield _Fact("writes", writes)


def _identity(client: bhived.BhivedClient) -> Identity | None:
    """Who the key belongs to. The hosted service cannot say, and neither can a hive from before there were roles."""
    try:
        return client.get_identity() if client.config.is_self_hosted else None
    except bhived.APIError as error:
        if error.status_code != 404:
            raise
        return None
