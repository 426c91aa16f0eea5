import json
import subprocess

import pytest

from bhived.failures import ToolResult, command_in, find_failure, has_passed, pasted_failure, program_of

TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/app.py", line 9, in <module>
    raise ImproperlyConfigured("no settings")
django.core.exceptions.ImproperlyConfigured: Requested setting INSTALLED_APPS
"""
RAISED = "django.core.exceptions.ImproperlyConfigured: Requested setting INSTALLED_APPS"

# Each is a program's output, in which the lines to search with start with "» ".
FAILURES = {
    "sh": "Length: 3\n» /bin/sh: 8: hexdump: not found",
    "bash": "» bash: line 1: python2: command not found",
    "cmd": "» 'ls' is not recognized as an internal or external command,\noperable program or batch file.",
    "git": """To github.com:acme/shop.git
 ! [rejected]        main -> main (fetch first)
» error: failed to push some refs to 'github.com:acme/shop.git'
hint: Updates were rejected because the remote contains work that you do not
hint: have locally.""",
    "gcc": """a.c: In function 'main':
» a.c:1:21: error: 'y' undeclared (first use in this function)
    1 | int main(){ int x = y; error(); }
      |                     ^
a.c:1:24: warning: implicit declaration of function 'error'""",
    "ld": "» a.c:(.text+0x6a9): undefined reference to `decode'\ncollect2: error: ld returned 1 exit status",
    "cargo": """   Compiling shop v0.1.0
» error[E0382]: borrow of moved value: `s`
 --> src/main.rs:1:56
  |
1 | fn main(){ let t=s; println!("{}",s); }
For more information about this error, try `rustc --explain E0382`.
error: could not compile `shop` (bin "shop") due to 1 previous error""",
    "go": "# example.com/shop\n» main.go:7:2: undefined: Store",
    "go panic": """» panic: assignment to entry in nil map

goroutine 1 [running]:
main.main()
\t/srv/shop/main.go:5 +0x2e""",
    "java": """» Exception in thread "main" java.lang.RuntimeException: no driver
\tat A.main(A.java:1)
» Caused by: java.lang.ClassNotFoundException: org.postgresql.Driver
\tat java.base/java.lang.Class.forName(Class.java:375)
\t... 1 more""",
    "node": """node:internal/modules/cjs/loader:1143
  throw err;
  ^

» Error: Cannot find module 'express'
    at Module._resolveFilename (node:internal/modules/cjs/loader:1140:15)

Node.js v20.11.0""",
    "tsc": "» app.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
    "docker": "» docker: Error response from daemon: port is already allocated.\nSee 'docker run --help'.",
    "docker daemon": "» Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?",
    "docker build": "» ERROR: docker build failed: no space left on device",
    "kubectl": '» Error from server (Forbidden): pods is forbidden: User "ci" cannot list resource "pods"',
    "curl": "» curl: (60) SSL certificate problem: unable to get local issuer certificate",
    "apt": "Reading package lists...\n» E: Unable to locate package python3-jupyter",
    "psql": '» ERROR:  relation "orders" does not exist\nLINE 1: select * from orders\n                      ^',
    "psql without a server": (
        '» psql: error: connection to server at "127.0.0.1", port 5432 failed: Connection refused\n'
        "\tIs the server running on that host and accepting TCP/IP connections?"
    ),
    "exception group": """  + Exception Group Traceback (most recent call last):
  |   File "/srv/shop/app.py", line 1, in <module>
  | ExceptionGroup: tasks failed (1 sub-exception)
  +-+---------------- 1 ----------------
    | » OSError: [Errno 98] Address already in use
    +------------------------------------""",
    "maven": """[INFO] BUILD FAILURE
» [ERROR] The goal you specified requires a project to execute but there is no POM in this directory
[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
[ERROR] Re-run Maven using the -X switch to enable full debug logging.
[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MissingProjectException""",
    "tar": "» gzip: stdin: not in gzip format\ntar: Child returned status 1\ntar: Error is not recoverable: exiting",
    "make": "» Makefile:2: *** missing separator.  Stop.",
    "merge": "Auto-merging a.py\n» CONFLICT (add/add): Merge conflict in a.py",
    "pip": """» ERROR: Could not find a version that satisfies the requirement torch==9 (from versions: none)
» ERROR: No matching distribution found for torch==9

[notice] A new release of pip is available: 24.0 -> 25.1
[notice] To update, run: pip install --upgrade pip""",
    "unittest": f"ERROR: test_a (shop.Tests)\n{TRACEBACK.replace(RAISED, '» ' + RAISED)}\nFAILED (errors=1)\nBye",
}


def lines_of(output, **facts):
    failure = find_failure(ToolResult(output, **facts))
    return failure and failure.query.splitlines()


@pytest.mark.parametrize("program", FAILURES)
def test_plain_text_that_ends_like_a_failure_gives_its_telling_lines(program):
    telling = [" ".join(line.split("» ")[1].split()) for line in FAILURES[program].splitlines() if "» " in line]
    output = FAILURES[program].replace("» ", "")
    assert lines_of(output) == lines_of(output.replace("\n", "\r\n")) == telling


def test_prefixes_colours_and_folders_are_left_out():
    npm = "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\nnpm error A complete log"
    assert lines_of(npm) == ["code ERESOLVE ERESOLVE unable to resolve dependency tree"]
    pytest_output = (
        ">       open(path)\n\x1b[1m\x1b[31mE       FileNotFoundError: [Errno 2] No such file: '/home/ann/a.csv'"
        "\x1b[0m\n"
        "FAILED test_a.py::test_a - FileNotFoundError\n\x1b[31m===== 1 failed, 3 passed in 0.02s =====\x1b[0m"
    )
    assert lines_of(pytest_output) == ["FileNotFoundError: [Errno 2] No such file: 'a.csv'"]
    assert lines_of("2026-03-04T10:11:12.345Z ERROR: pool is exhausted", exit_code=1) == ["ERROR: pool is exhausted"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: f"Exit code 1\n{text}",
        lambda text: f"{text}\n[exit code: 2]",
        lambda text: f"{text}\nProcess exited with status 137",
        lambda text: f"<returncode>1</returncode>\n<output>\n{text}</output>",
        lambda text: f"STDOUT:\n\nSTDERR: {text}\nReturn code: -9",
        lambda text: {"stdout": "", "stderr": text, "exit_code": 1},
        lambda text: json.dumps({"output": text, "exitCode": 1}, indent=2),
        lambda text: repr({"returncode": 1, "stdout": text}),
        lambda text: {"status": "error", "message": text},
        lambda text: [{"type": "text", "text": json.dumps({"error": {"message": text}})}],
        lambda text: f"{text}\nexit=1".encode(),
        lambda text: f"Error: Command failed with exit code 1: {text}",
        lambda text: f"[exit 2] {text}",
        lambda text: {"output": "", "error": text},
        lambda text: subprocess.CalledProcessError(1, "deploy --to acme", "", text),
        lambda text: str(subprocess.CompletedProcess("deploy --to acme", 1, "3 customers are here", text)),
    ],
)
def test_a_wrapping_can_say_that_it_failed(wrap):
    assert lines_of("the quota is exceeded") is None
    assert lines_of(wrap("the quota is exceeded")) == ["the quota is exceeded"]


@pytest.mark.parametrize(
    ("output", "facts"),
    [
        ('try:\n    run()\nexcept OSError:\n    raise SystemExit("Error: command not found")', {}),
        ('if [ -z "$1" ]; then\n  echo "fatal: no input"\nfi\nexit 1', {}),
        ("exit_code = 1\nreturncode = 2", {}),
        ("app.py:3:    raise ValueError('error: bad')", {}),
        ("12 passed, 0 failed in 0.3s\nFound 0 errors.", {}),
        (f"If you see this, set the variable:\n```\n{TRACEBACK}```", {}),
        (TRACEBACK, {"command": "tail -n 20 app.log"}),
        (TRACEBACK, {"command": "bash -lc 'git show HEAD:app.log | uniq'"}),
        (TRACEBACK, {"command": "ls *.log && docker compose logs web"}),
        (TRACEBACK, {"tool": "read_file"}),
        (f"{TRACEBACK}Exit code: 1", {"tool": "WebFetch"}),
        ("sh: 1: jq: not found", {"command": "grep -h found app.log"}),
        ('{"error": "Wrong password", "title": "Sign in"}', {"command": "cat en.json"}),
        (f"{TRACEBACK}INFO:root:retried\nDone: 3 rows", {}),
        ({"output": "", "error": "tar: Removing leading `/' from member names"}, {}),
        ({"stdout": "", "stderr": "Switched to a new branch 'fix-error'"}, {}),
        ("Exit code 137 means that the container ran out of memory.", {}),
        (TRACEBACK, {"exit_code": 0}),
        (f"{TRACEBACK}\nExit code: 0", {}),
        ("ERROR: UNIQUE constraint failed, as it should", {"command": "python check.py"}),
        ({"result": "ok", "error": None}, {}),
        ('{"errors": 0, "items": [' + "[" * 5000, {}),
        (None, {}),
        (42, {}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_text_that_only_mentions_errors_is_no_failure(output, facts):
    assert lines_of(output, **facts) is None


def test_a_pipe_hides_the_exit_code_but_not_the_traceback():
    assert lines_of(TRACEBACK, command="python app.py 2>&1 | tail -5", exit_code=0) == [RAISED]


def test_a_failure_that_says_nothing_has_no_lines():
    assert lines_of("DB_HOST=db\nclass Form(Base):", command="grep x *", exit_code=1) == []


@pytest.mark.parametrize("command", ["diff a.log b.log", "git diff --no-index a b", "cat a.log && grep -q x a.log"])
def test_a_reader_that_fails_gives_away_nothing_that_it_read(command):
    assert lines_of(f"{TRACEBACK}< ERROR: the card of Ann was declined", command=command, exit_code=1) == []


@pytest.mark.parametrize(
    ("complaint", "facts"),
    [
        ("cat: b.log: No such file or directory", {"command": "cat b.log"}),
        ("bash: line 1: rg: command not found", {"command": "rg Error"}),
        ("fatal: not a git repository", {"command": "git log"}),
        ("PermissionError: the sandbox is closed", {"command": "cat b.log", "failed": True}),
        ("Error: b.log is not UTF-8", {"tool": "read_file"}),
        ("the index is not built yet", {"tool": "search_docs", "exit_code": 2}),
    ],
)
def test_a_readers_own_complaint_counts(complaint, facts):
    assert lines_of(complaint, **facts) == [complaint]


def test_ordinary_output_does_not_stand_in_for_an_error():
    assert lines_of({"stdout": "The rows for Ann Smith are ready", "stderr": "", "returncode": 3}) == []


def test_a_huge_log_gives_at_most_three_short_lines():
    log = "".join(f"error: widget {'x' * (number % 900)} is broken\n" for number in range(20_000)) + TRACEBACK
    lines = lines_of(log, exit_code=1)
    assert (len(lines), lines[-1]) == (3, RAISED)
    assert max(map(len, lines)) <= 300


def test_two_runs_of_one_failure_have_one_signature():
    def signature(output):
        return find_failure(ToolResult(output, exit_code=1)).signature

    assert signature("a.c:1:2: error: bad <A at 0x7f1>") == signature("a.c:9:4: error: bad <A at 0x8e2>")
    assert signature("Error: status 401") != signature("Error: status 404")


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("cd /srv/shop && TOKEN=abc sudo -E ./bin/deploy --now 2>&1 | tail", "deploy"),
        ("cat <<'EOF' > a.py\nimport secrets\nEOF\npython3 a.py", "python3"),
        ('python -m pytest -k "a; b"', "pytest"),
        ("PASSWORD='open sesame' psql", "psql"),
        ("", ""),
    ],
)
def test_only_a_programs_name_is_taken_from_a_command(command, program):
    assert program_of(command) == program


@pytest.mark.parametrize(
    ("output", "is_assertion"),
    [("E   assert 1 == 2", True), ("E   Failed: DID NOT RAISE", True), ("Failed to build wheel for lxml", False)],
)
def test_a_failed_assertion_is_the_tasks_own_problem(output, is_assertion):
    assert find_failure(ToolResult(output, exit_code=1)).is_own_bug == is_assertion


@pytest.mark.parametrize(
    ("output", "command"),
    [
        ("ERROR 1040 (HY000): Too many connections", "mysql shop"),
        ("--- vet\ngo: go.mod requires go >= 1.30.2 (running go 1.26.3; GOTOOLCHAIN=local)", "./ci.sh"),
        ("bash: ligne 1: jq : commande introuvable", "jq . a.json"),
        ("cat: a.txt: そのようなファイルやディレクトリはありません", "cat a.txt"),
        ("ls: 无法访问 'a': 没有那个文件或目录", "ls a"),
        ("致命错误：不是 git 仓库（或者任何父目录）：.git", "git log"),
        ("fatal : ni ceci ni aucun de ses répertoires parents n'est un dépôt git : .git", "git show"),
        ("An error occurred (AccessDenied) when calling the FilterLogEvents operation", "aws logs tail /app"),
        ("Aborting", "./deploy"),
    ],
)
def test_what_is_known_to_have_failed_has_a_line_to_search_with(output, command):
    assert find_failure(ToolResult(output, command, 1)).lines[0] == output.splitlines()[-1]


def test_lines_come_in_the_order_of_how_much_they_tell():
    output = f"Loading 3 files\nDB_HOST=db\n{TRACEBACK}HINT: Call configure() first\nmake: *** [all] Error 1"
    failure = find_failure(ToolResult(output, "make", 2))
    assert failure.lines == (RAISED, "HINT: Call configure() first", "DB_HOST=db", "Loading 3 files")
    assert failure.fields(1) == {"program": "make", "lines": [RAISED], "values": []}


@pytest.mark.parametrize(
    "command",
    ["python a.py > out.log 2>&1; tail -30 out.log", "python a.py; git status --short", "python a.py || true"],
)
def test_a_hidden_exit_code_is_no_pass(command):
    assert find_failure(ToolResult(f"{TRACEBACK} M a.py", command, 0)).query == RAISED
    assert not has_passed(ToolResult("3 rows", command, 0))
    assert has_passed(ToolResult("3 passed in 0.1s", command, 0))


def test_a_pass_is_known_by_the_exit_code_or_by_a_tool_that_is_no_shell():
    assert has_passed(ToolResult("", "cd shop && make", 0))
    assert has_passed(ToolResult("[(1,)]", tool="run_sql", arguments={"sql": "select 1"}))
    assert not has_passed(ToolResult("3 rows", "make"))
    assert not has_passed(ToolResult("Error: no such table: a", tool="run_sql"))


@pytest.mark.parametrize(
    "facts",
    [
        {"command": "aws logs tail /app | head", "exit_code": 0},
        {"command": "gcloud logging read 'severity>=ERROR' | tail", "exit_code": 0},
        {"command": "ssh web tail /srv/out | sort", "exit_code": 0},
        {"command": "gzip -dc app.log.gz | tail", "exit_code": 0},
        {"command": "./restart; cat old.txt", "exit_code": 0},
        {"command": "timeout 5 heroku logs --tail", "exit_code": 124},
        {"tool": "run_shell_command", "arguments": {"args": ["cat", "old.log"]}},
    ],
)
def test_a_log_that_is_only_read_gives_no_lines(facts):
    failure = find_failure(ToolResult(TRACEBACK, **facts))
    assert not (failure and failure.lines)


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ('{"cmd": "make test"}', "make test"),
        ({"args": ["grep", "a|b", "notes"]}, "grep 'a|b' notes"),
        ({"commands": ["cd shop", "make"]}, "cd shop\nmake"),
        ({"args": ["GET", "session:1"]}, ""),
        ("{broken", ""),
        (None, ""),
    ],
)
def test_the_command_is_found_in_a_calls_arguments(arguments, command):
    assert command_in(arguments) == command


@pytest.mark.parametrize(
    "body",
    [
        'HTTP 422: {"detail": [{"msg": "Amount must be in cents", "input": "Ann Smith"}]}',
        '{"status_code": 415, "body": {"message": "Amount must be in cents"}, "request": {"name": "Ann Smith"}}',
        '{"data": {"name": "Ann Smith"}, "errors": [{"message": "Amount must be in cents", "path": ["pay"]}]}',
        '{"ok": false, "error": "Amount must be in cents"}',
        '{"detail": "Amount must be in cents"}',
        "<html><head><title>400 Bad Request</title></head><body><p>Amount must be in cents</p></body></html>",
    ],
)
@pytest.mark.parametrize("wrap", [str, RuntimeError])
def test_an_apis_error_gives_its_message_and_not_the_request(body, wrap):
    arguments = {"url": "https://pay.example.com/v1/refunds/ann-smith?name=Ann", "json": {"name": "Ann Smith"}}
    failure = find_failure(ToolResult(wrap(body), tool="http_request", arguments=arguments))
    assert "Amount must be in cents" in " ".join(failure.lines)
    assert "/refunds" in failure.values
    assert "ann" not in str(failure).lower()
    assert "refunds" not in failure.query


@pytest.mark.parametrize("path", ["/ann@example.com/orders", "/bot123:AbCd/send", "/xKfQzLmWpRtYvBnC", ""])
def test_a_path_that_may_be_private_is_no_endpoint(path):
    result = ToolResult("HTTP 403: Forbidden", tool="http", arguments={"url": f"https://ann:pw@example.com{path}"})
    assert find_failure(result).lines == ("HTTP 403: Forbidden",)


def test_curl_passes_with_an_error_in_its_body():
    body = '{"errors": [{"message": "Field total is unknown"}]}'
    assert lines_of(body, command="curl -s http://localhost/graphql", exit_code=0)
    assert lines_of('{"errors": [], "status": 200}', command="curl -s http://localhost/graphql", exit_code=0) is None


def test_a_drivers_error_leaves_out_the_statement_and_its_parameters():
    output = (
        'Error: (psycopg2.errors.UndefinedColumn) column "totl" does not exist\n'
        "LINE 1: select totl from orders where name = 'Ann'\n[SQL: select totl]\n[parameters: ('Ann',)]"
    )
    failure = find_failure(ToolResult(output, tool="sql_db_query"))
    assert (failure.lines, failure.values) == ((output.splitlines()[0],), ("totl",))


@pytest.mark.parametrize(
    ("one", "other", "are_equal"),
    [
        ("Error: no such table: a", "Error: no such table: b", True),
        ("error: linker `cc` not found", "error: linker `clang-17` not found", True),
        ("Error: port 3000 is in use", "Error: port 8080 is in use", True),
        ("Error: no such table: a", "Error: no such column: a", False),
        ("Error: status 401", "Error: status 404", False),
        ("error: not_in_channel", "error: is_archived", False),
    ],
)
def test_a_shape_is_a_failure_without_its_values(one, other, are_equal):
    assert (pasted_failure(one).shape == pasted_failure(other).shape) == are_equal
    assert pasted_failure(one).signature != pasted_failure(other).signature


def test_a_blank_paste_is_no_failure():
    assert pasted_failure(" \n") is None
