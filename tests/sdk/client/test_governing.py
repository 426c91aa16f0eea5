"""The operations that only our own hive has."""

import pytest

import bhived
from bhived.function_calling import FunctionTools
from bhived_server import faults
from support import LESSON, QUESTION, TEXT, TITLE, github_token


@pytest.fixture
def admin(connect, hive):
    return connect(hive.create_key(role="admin", name="root"))


def test_a_lesson_waits_is_approved_edited_and_voted_on(client, admin):
    assert admin.update_team(require_review=True).require_review
    written = client.write_instruction(**LESSON)
    assert (written.status, client.query(QUESTION).is_empty) == ("waiting", True)
    assert [review.memory.id for review in admin.list_reviews().reviews] == [written.bhived_id]
    assert admin.review(written.bhived_id, "approve").status == "active"
    assert admin.edit(written.bhived_id, title="Mended").edited_by == "root"
    assert admin.give_feedback(written.bhived_id, "wrong", reason="Not on 1.40.").contradiction_count == 1
    with pytest.raises(bhived.InvalidArgumentError, match="title must not be empty"):
        admin.edit(written.bhived_id, title=" ")


def test_a_role_is_refused_without_blaming_the_key(admin, connect, hive):
    key = admin.create_key(name="ci", role="reader")
    assert key.secret not in repr(key)
    with pytest.raises(bhived.NotAllowedError) as raised:
        connect(key.secret).write_instruction(**LESSON)
    assert "not accepted" not in str(raised.value)
    answer = FunctionTools(api_key=key.secret, api_url=hive.url).run("bhived_write_update", LESSON)
    assert "NOT saved" in answer
    assert "Do not try again" in answer

    admin.revoke_key(key.id)
    with pytest.raises(bhived.AuthenticationError, match="Ask the hive's administrator"):
        connect(key.secret).get_identity()


def test_a_withdrawn_lesson_is_said_to_stay_so(client, configured):
    client.archive(client.write_instruction(**LESSON).bhived_id)
    with pytest.raises(bhived.DuplicateLessonError, match="withdrawn") as raised:
        client.write_instruction(**LESSON)
    assert raised.value.is_withdrawn
    assert "searches will not find it" in FunctionTools().run("bhived_write_instruction", LESSON)


def test_a_lost_answer_never_doubles_a_change(admin, hive):
    lesson_id, keys = hive.add(TITLE, TEXT), len(admin.list_keys().keys)
    hive.script(faults.lost_reply(), path="/v1/keys")
    with pytest.raises(bhived.WriteOutcomeUnknownError):
        admin.create_key()
    assert len(admin.list_keys().keys) == keys + 1
    hive.script(faults.lost_reply(), path=f"/v1/memories/{lesson_id}/feedback")
    assert admin.give_feedback(lesson_id, "worked").corroboration_count == 1


def test_edits_and_reasons_pass_the_guard_and_the_approver(connect, hive):
    shown = []
    client = connect(hive.create_key(role="admin"), approve=shown.append)
    for change in (
        lambda text: client.edit("a", text=text),
        lambda text: client.give_feedback("a", "wrong", reason=text),
    ):
        with pytest.raises(bhived.WriteRefusedError, match="holds a credential"):
            change(f"Use {github_token()}")
        with pytest.raises(bhived.WriteRefusedError, match="not approved"):
            change(TEXT)
    assert hive.requests == []
    client.create_key(name="ci")
    assert [lesson.text for lesson in shown] == [TEXT, TEXT]


def test_the_hosted_service_gets_no_extension(connect, hive):
    client = connect(hive.create_key(hosted=True))
    client.query(QUESTION, preview=True)
    client.list_lessons()
    client.list_lessons(offset=5)
    assert "preview" not in hive.requests[0].json
    assert [request.query for request in hive.requests[1:]] == ["limit=50", "limit=50&offset=5"]
    with pytest.raises(bhived.InvalidArgumentError, match="author works only with a hive of your own"):
        client.list_lessons(author="ci")


def test_health_needs_no_key_and_is_an_answer_even_when_bad(connect, hive):
    hive.script(faults.respond(503, '{"status": "degraded"}'))
    assert [connect(None).get_health().status for _ in range(2)] == ["degraded", "ok"]


@pytest.mark.parametrize(
    ("fault", "kind"), [(faults.lost_reply(), bhived.APIConnectionError), (faults.respond(502), bhived.APIError)]
)
def test_an_unknown_change_is_also_the_error_that_caused_it(client, hive, fault, kind):
    lesson_id = hive.add(TITLE, TEXT)
    hive.always(fault)
    with pytest.raises(kind) as raised:
        client.archive(lesson_id)
    assert isinstance(raised.value, bhived.WriteOutcomeUnknownError)
    assert getattr(raised.value, "status_code", 502) == 502


def test_an_edit_that_leaves_a_mistake_a_mistake_says_so(client, hive):
    written = client.write_instruction(
        "New words.", TITLE, supersedes_id=hive.add(TITLE, TEXT, "mistake"), action="update"
    )
    assert written.lesson_type == "mistake"
    assert "It stays a mistake" in written.to_markdown()
