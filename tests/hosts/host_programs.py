"""How to start each real coding agent so that it talks to a model on loopback, and to nothing else.

Each function writes the host's settings under `home`, and returns its command line, which lacks only the prompt,
and its environment.
"""

import json
from importlib.util import find_spec
from pathlib import Path

from support import ROOT

NPM_PROGRAMS = ROOT / ".envs/hosts/node_modules/.bin"


def claude_program():
    return Path(find_spec("claude_agent_sdk").origin).parent / "_bundled/claude"


def claude(home, url):
    switches = [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
        "DISABLE_AUTOUPDATER",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_TELEMETRY",
    ]
    variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", **dict.fromkeys(switches, "1")}
    return [claude_program(), "--allowedTools", "Bash", "--permission-mode", "default", "-p"], variables


def codex(home, url):
    settings = f"""\
model = "mock"
model_provider = "mock"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 60000  # On a busy machine, the turn would begin without our tools.
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
    _write(home / ".codex/config.toml", settings)
    return [NPM_PROGRAMS / "codex", "exec", "--dangerously-bypass-hook-trust"], {"MOCK_KEY": "dummy"}


def gemini(home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "tools": {"useRipgrep": False},
    }
    _write(home / ".gemini/settings.json", json.dumps(settings, indent=2))
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return [NPM_PROGRAMS / "gemini", "-m", "gemini-2.5-flash", "--yolo", "-p"], variables


def copilot(home, url):
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "mock",
    }
    return [NPM_PROGRAMS / "copilot", "--allow-all-tools", "-p"], variables


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
