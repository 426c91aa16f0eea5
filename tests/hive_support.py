"""Plain HTTP and subprocess helpers, so that the hive is tested without the client."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from functools import partial
from urllib.parse import quote

import httpx

from bhived.cli import build_parser
from bhived_server.http.embedded import EmbeddedTransport
from bhived_server.keys import create_key
from bhived_server.storage.database import Database
from support import BIN, ROOT, code_blocks
from support import eventually as within

BHIVED = BIN / "bhived"
eventually = partial(within, seconds=60)  # These tests wait for whole servers and models.

PRUNE = (
    "When a Docker build stops because the disk has no space left, run `docker system prune` to delete "
    "old layers and stopped containers, then start the build again on version 24."
)
ENUM = "Alembic autogenerate ignores new enum values. Add them by hand with ALTER TYPE in the revision."


class Agent(httpx.Client):
    def __init__(self, url, key="", verify=False, **options):
        headers = {"X-API-Key": key}
        super().__init__(base_url=url, headers=headers, trust_env=False, timeout=60, verify=verify, **options)

    @classmethod
    def embedded(cls, db_url, **options):
        return cls("http://hive", transport=EmbeddedTransport(db_url, **options))

    def try_write(self, text, *, once=None, **fields):
        lesson = {"type": "instruction", "title": "A lesson", "text": text, **fields}
        return self.post("/v1/memories", json=lesson, headers={"Idempotency-Key": once} if once else {})

    def write(self, text, **fields):
        response = self.try_write(text, **fields)
        assert response.status_code == 201, response.text
        return response.json()

    def add(self, text, **fields):
        return self.write(text, **fields)["memory_id"]

    def search(self, query, **fields):
        return self.post("/v2/query", json={"query": query, **fields}).raise_for_status().json()

    def found(self, query, among="team_recommendations", **fields):
        return [lesson["id"] for lesson in self.search(query, **fields)[among]]

    def read(self, lesson_id):
        return self.get(f"/v1/memories/{quote(lesson_id, safe='')}").raise_for_status().json()

    def page(self, **parameters):
        return self.get("/v1/memories", params=parameters).raise_for_status().json()

    def archive(self, lesson_id):
        return self.post(f"/v1/memories/{lesson_id}/archive").raise_for_status().json()

    def restore(self, lesson_id):
        return self.post(f"/v1/memories/{lesson_id}/restore").raise_for_status().json()


class Server:
    """`bhived serve` in a process of its own."""

    def __init__(self, db_url, *arguments, **options):
        command = [BHIVED, "serve", "--db", db_url, "--port", "0", *arguments]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        self.said = ""
        for line in self.process.stderr:
            self.said += line
            if url := re.match(r"Serving .* at (http\S+)", line):
                self.url = url[1]
                return
        raise AssertionError(self.said)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        """Stops it as a service manager would, and returns what it logged while it served."""
        self.process.terminate()
        return self.process.stderr.read()


def new_key(db_url, team="local", **options):
    with closing(Database(db_url, create=True)) as database:
        return create_key(database, team, **options)


def bhived(*arguments):
    """Runs a hive command in this process, and returns its exit code."""
    args = build_parser().parse_args(map(str, arguments))
    return args.run(args)


def examples(page, heading):
    section = (ROOT / "docs" / page).read_text("utf-8").partition(f"# {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def shell(script, folder, programs=BHIVED.parent, **variables):
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} | variables
    subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, check=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def daemon(program, *arguments, port, **options):
    """One of Debian's servers, for as long as the block lasts."""

    def listens():
        assert process.poll() is None, f"{program} has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    path = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert path, f"this test needs {program}: install it"
    with subprocess.Popen([path, *arguments], **options) as process:
        try:
            eventually(listens)
            yield
        finally:
            process.terminate()


def sighting(fix, line="make: no rule to make target", conversation="one", **fields):
    """An agent met a failure, and got past it."""
    found = {"failure": {"lines": [line]}, "fix": {"title": fix, "text": fix, "marks": [fix], **fields}}
    return {"project": {"id": "1a2b", "name": "acme/shop", "folder": "api"}, "conversation": conversation, **found}


def follow(page, folder):
    """Types the commands of a page's `console` blocks into one shell, and checks that each prints what the page shows.

    `...` stands for any text. A server goes into the background, on a free port. Both streams are compared as
    one, so a page must not pipe one of them through a program that prints while the command still runs, such as `tee`.
    """
    port, blocks = str(free_port()), "".join(code_blocks(f"docs/{page}", "console"))
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", blocks.replace("8710", port), re.MULTILINE)
    assert steps
    serving = '{} --no-access-log 2>log & trap "kill $!" EXIT; until grep Serving log; do kill -0 $!; sleep 0.1; done'
    commands = [serving.format(each) if each.startswith("bhived serve") else each for each, _ in steps]
    script = "".join(f"{command}\necho '<done>'\n" for command in commands)
    variables = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "BHIVED_SERVE_PORT": port}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": folder}
    done = subprocess.run(["sh", "-ec", script], env=os.environ | variables, check=False, **options)
    assert done.returncode == 0, done.stdout
    for (command, shown), printed in zip(steps, done.stdout.split("<done>\n"), strict=False):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.fullmatch(pattern, " ".join(printed.split())), f"{command}\n{printed}"
