"""What `bhived doctor` says about coding agents."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from bhived import ConfigurationError
from bhived_project import Project
from bhived_spec.hosts import HOSTS

from .. import settings
from ..choice import Choice
from ..helper_link import HelperLink, NoHelperError
from .installation import Installation

NO_MCP = "install bhived[server], which the MCP server needs"
_PATIENCE_SECONDS = 15


class Finding(NamedTuple):
    subject: str
    text: str
    is_problem: bool


def check_coding_agents(choice: Choice) -> list[Finding]:
    """Checks the user's files and those of the current project. It finds nothing if no host is connected."""
    candidates = [Installation(name, each) for each in (Path.cwd(), Path(Project(".").root), None) for name in HOSTS]
    connected = {each.hooks_path.resolve(): each for each in candidates if each.is_connected}
    if not connected:
        return []
    findings = [*map(_check_files, connected.values()), *([] if choice.is_off else [_check_helper(choice)])]
    return findings if find_spec("mcp") else [*findings, Finding("MCP", NO_MCP, is_problem=True)]


def _check_files(installation: Installation) -> Finding:
    subject = f"{installation.title}{' (project)' if installation.project else ''}"
    try:
        faults = list(installation.faults())
    except ConfigurationError as error:
        faults = [str(error)]
    if faults:
        return Finding(subject, "; ".join(faults), is_problem=True)
    steps = f". If you have not yet: {' '.join(installation.steps)}" if installation.steps else ""
    return Finding(subject, f"connected{steps}", is_problem=False)


def _check_helper(choice: Choice) -> Finding:
    """Asks the helper process, as a hook would."""
    try:
        answer = HelperLink(choice.settings).ask({"check": True}, _PATIENCE_SECONDS)
    except NoHelperError as error:
        return Finding("hook", f"will be slow, because {error}", is_problem=False)
    except (ConnectionError, TimeoutError):
        answer = None
    except OSError as error:
        answer = {"problem": str(error)}
    match answer:
        case {"destination": str(destination)}:
            return Finding("hook", f"searches {destination}", is_problem=False)
        case {"problem": str(problem)}:
            return Finding("hook", problem, is_problem=True)
    return Finding("hook", f"its helper process failed; see {settings.own_path('helper.log')}", is_problem=True)
