"""Among lessons that match about as well, the nearer and the proven come first."""

import pytest

ERROR = "psycopg.OperationalError: connection to the test database failed: role does not exist"
FAILURE = {"trigger": "failure", "failure": {"lines": [ERROR]}}
SEARCHES = pytest.mark.parametrize("kind", [{}, {"trigger": "message"}, FAILURE], ids=["asked", "message", "failure"])


def lesson(fix, **fields):
    return {"title": "The test database has no role", "text": f'Tests stop with "{ERROR}". {fix}', **fields}


def of(project, folder="", **fields):
    return lesson(f"Run make roles in {project} {folder}.", project=project, folder=folder, **fields)


def place(project, folder="", **fields):
    return {"id": project, "name": project, "folder": folder, **fields}


@SEARCHES
@pytest.mark.parametrize("services", [4, 40])
def test_a_service_gets_its_own_lesson_first(hive_of, embedder, kind, services):
    own = of("shop", "services/api") | {"title": "Set up Postgres for the API's tests"}
    own["text"] += " That needs the superuser from the compose file, and takes about a minute the first time."
    others = [of("shop", f"services/worker{number}") for number in range(services)]
    agent = hive_of([own, *others, *(of(f"blog{number}") for number in range(services))])
    for folder in "services/api", "services/api/tests":
        assert agent.found(ERROR, project=place("shop", folder), top_k=1, **kind) == ["0"]


@SEARCHES
def test_the_folder_comes_first_then_its_line_then_the_project_then_the_rest(hive_of, kind):
    agent = hive_of([of("blog", "services/api"), of("shop", "services/web"), of("shop"), of("shop", "services/api")])
    assert agent.found(ERROR, project=place("shop", "services/api"), **kind) == ["3", "2", "1", "0"]
    assert agent.found(ERROR, project=place("new", "services/web", earlier_ids=["shop"]), **kind)[0] == "1"


def test_nearness_does_not_make_a_lesson_match(hive_of, embedder):
    near = of("shop") | {"title": "The database's backups", "text": "They run at night."}
    assert hive_of([near, of("blog")]).found(ERROR, project=place("shop"), **FAILURE) == ["1"]


@SEARCHES
def test_a_lesson_that_holds_only_here_is_found_nowhere_else_and_hides_nothing(hive_of, embedder, kind):
    agent = hive_of([lesson("Create the role."), *(of("shop", str(n), only_here=True) for n in range(30))])
    assert agent.found(ERROR, **kind) == agent.found(ERROR, project=place("blog"), **kind) == ["0"]
    assert agent.found(ERROR, project=place("shop", "7"), **kind)[0] == "8"
    assert len(agent.page(search=ERROR)["memories"]) == 31


@SEARCHES
def test_what_has_worked_ranks_higher_and_what_keeps_failing_lower(hive_of, embedder, kind):
    untried = [lesson(f"Way {number}.") for number in range(30)]
    agent = hive_of(
        [lesson("Create the role with createuser, as postgres.", merit=2), lesson("Go.", merit=-1), *untried]
    )
    assert agent.found(ERROR, top_k=1, **kind) == ["0"]
    assert "1" not in agent.found(ERROR, top_k=10, **kind)
