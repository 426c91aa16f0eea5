"""Guards the weights and the bars with a small labelled hive."""

from pathlib import Path

import pytest
import yaml

from bhived.failures import ToolResult, find_failure

LABELLED = yaml.safe_load(Path(__file__).with_name("labelled.yaml").read_text("utf-8"))
QUOTING = yaml.safe_load(Path(__file__).with_name("quoted_errors.yaml").read_text("utf-8"))
LESSONS = [{"title": lesson["title"], "text": lesson["text"]} for lesson in LABELLED["lessons"]]


def labelled(kind):
    return [(str(number), each) for number, lesson in enumerate(LABELLED["lessons"]) for each in lesson.get(kind, [])]


def at_failure(agent, command, output):
    failure = find_failure(ToolResult(output, command, exit_code=1))
    return agent.found(failure.lines[0], trigger="failure", failure=failure.fields(8))


def known(kind, embedder):
    """The wrong answers that are known, each of which the labelled file explains."""
    return LABELLED["known_wrong"]["with_the_model" if embedder else "by_keywords"].get(kind, [])


@pytest.mark.parametrize("trigger", [{}, {"trigger": "message"}], ids=["asked", "recalled"])
def test_questions_find_their_lessons(hive_of, embedder, trigger):
    agent = hive_of(LESSONS)
    missed = [text for right, text in labelled("questions") if agent.found(text, **trigger)[:1] != [right]]
    assert missed == known("recalled" if trigger else "asked", embedder)


def test_recall_is_silent_on_a_subject_that_the_hive_merely_shares(hive_of, embedder):
    agent = hive_of(LESSONS)
    answered = [text for text in LABELLED["unwanted_messages"] if agent.found(text, trigger="message")]
    assert answered == known("unwanted_messages", embedder)


@pytest.mark.parametrize("client", ["0.3", "0.4"])
def test_a_failure_recalls_the_lesson_that_quotes_it_and_no_other(hive_of, embedder, client):
    agent = hive_of(LESSONS)

    def shown(program, lines):
        return (
            agent.found(lines, context=program, trigger="failure")
            if client == "0.3"
            else at_failure(agent, program, lines)
        )

    missed = [program for right, (program, lines) in labelled("failures") if shown(program, lines) != [right]]
    assert missed == known(f"failures at {client}", embedder)
    assert [failure for failure in LABELLED["unwanted_failures"] if shown(*failure)] == []


def test_a_young_hive_knows_an_error_by_its_telling_part(hive_of, embedder):
    agent = hive_of([{"title": lesson["title"], "text": lesson["text"]} for lesson in QUOTING])
    wrong = []
    for number, lesson in enumerate(QUOTING):
        wrong += [run[1][:50] for run in lesson["shown_at"] if at_failure(agent, *run)[:1] != [str(number)]]
        wrong += [run[1][:50] for run in lesson.get("not_shown_at", []) if at_failure(agent, *run)]
    assert wrong == known("quoted_errors", embedder)


def test_a_lesson_with_a_placeholder_is_for_any_missing_name(hive_of, embedder):
    agent = hive_of([{"title": "Activate the venv", "text": "It cures ModuleNotFoundError: No module named 'X'."}])
    assert at_failure(agent, "python", "ModuleNotFoundError: No module named 'httpx'") == ["0"]


def test_a_score_means_the_same_in_a_hive_of_one(hive_of, embedder):
    def score(agent):
        return agent.search("pip install psycopg2 fails in docker")["team_recommendations"][0]["score"]

    lessons = [LESSONS[2], *LESSONS[3:]]
    assert score(hive_of(lessons[:1])) == pytest.approx(score(hive_of(lessons)), abs=0.03)


@pytest.mark.parametrize("name_is_in", ["title", "text"])
def test_a_rare_name_outweighs_common_words(hive_of, embedder, name_is_in):
    parts = [
        (a, b) for a in ("Queue", "Disk", "Cache", "Api", "Node", "Job") for b in ("Stalled", "Slow", "Full", "Down")
    ]
    runbooks = [{"title": f"{a} runbook", "text": f"The {a.lower()} is {b.lower()}. Page its owner."} for a, b in parts]
    for runbook, (a, b) in zip(runbooks, parts, strict=True):
        runbook[name_is_in] += f" ({a}Consumer{b})"
    for runbook in runbooks[::4]:
        runbook["text"] += " The alert keeps firing until then."
    decoys = [
        {"title": "What to do when an alert is firing", "text": "Acknowledge the alert, then open its runbook."},
        {"title": "AlertAlwaysFiring", "text": "This alert should always be firing. If it is firing, do nothing."},
    ]
    agent = hive_of(runbooks + decoys)
    for number, (a, b) in enumerate(parts):
        question = f"The alert {a}Consumer{b} is firing, what should I do?"
        assert agent.found(question)[0] == agent.found(question, trigger="message")[0] == str(number)


def test_other_scripts_are_found_in_other_forms(hive_of, embedder):
    forms = {
        "Ошибки миграций": ["ошибка миграции", "Почему у меня ошибка в миграции?"],
        "Σφάλμα σύνδεσης στη βάση δεδομένων": ["σφαλμα συνδεσης", "ΣΦΑΛΜΑΤΑ ΣΥΝΔΕΣΗΣ"],
        "فشل الاتصال بقاعدة البيانات": ["اتصال بيانات", "فَشَل اتصال"],
        "Échec de la connexion à la base": ["echec connexion"],
    }
    agent = hive_of([{"title": title, "text": f"{title}: restart."} for title in forms])
    for number, queries in enumerate(forms.values()):
        for query in queries:
            assert agent.found(query) == agent.found(query, trigger="message") == [str(number)], query


def test_an_error_inside_a_long_task_is_recalled(hive_of, embedder):
    task = "\n".join(LABELLED["unwanted_messages"])
    message = f"{task}\nfatal: detected dubious ownership in repository at '/srv/shop'\n{task.upper()}"
    assert "8" in hive_of(LESSONS).found(message, trigger="message")
