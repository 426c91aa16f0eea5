import os
import subprocess
import sys
from pathlib import Path

SPEC = Path(__file__).parents[3] / "spec/openapi.yaml"


def test_the_server_meets_the_spec(served, db_url, tmp_path):
    # Invalid requests are refused before they reach the database, so one kind of database is enough for them.
    mode = "all" if db_url.startswith("sqlite") else "positive"
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", SPEC, "--url", served.url),
        *("--header", f"X-API-Key: {served.create_key(role='admin')}", "--checks", "all", "--mode", mode),
        *("--phases", "examples,coverage,fuzzing,stateful", "--seed", "1", "--max-examples", "10"),
        *("--generation-database", "none", "--no-color"),
    ]
    environment = os.environ | {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("schemathesis_hooks.py"))}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert any(
        request.path.endswith(f"{lesson['id']}/archive") for lesson in served.lessons() for request in served.requests
    )
