"""What a search finds, with the real model and without one."""

import multiprocessing
import random

import pytest

from bhived_server.search.index import SearchIndex
from bhived_server.search.query import Query
from bhived_server.search.segment import Entry, Passages, Segment

LESSONS = [
    (
        "ModuleNotFoundError: No module named 'yaml'",
        "The import is called yaml but the package is PyYAML. Run pip install pyyaml in the environment.",
    ),
    ("Recover commits after git reset --hard", "git reflog lists where HEAD has been. Branch from there."),
    ("Postgres refuses connections from a container", "Inside Docker, localhost is the container itself."),
    ("Stop useEffect from running on every render", "Pass an empty dependency array as the second argument."),
    ("nginx answers 413 to large uploads", "Raise client_max_body_size in the server block and reload."),
    ("Cron jobs do not see your PATH", "Cron starts with a bare environment. Use absolute paths."),
    ("httpx import breaks", 'It says TypeError: can\'t import "x" (httpx 0.28) C:\\tmp\\ until you upgrade.'),
    ("Prepared statements vanish", "Behind pgbouncer in transaction mode, switch the statement cache off."),
    ("在Kubernetes中无法挂载存储卷", "先检查存储类是否存在，然后重新创建声明。"),
    ("依存関係のインストールに失敗する", "pnpmのキャッシュを削除してから再実行してください。"),
]
QUESTIONS = [
    (0, "Morning! The deploy script died with a ModuleNotFoundError and the demo is at noon. Any idea?"),
    (
        0,
        'Traceback (most recent call last):\n  File "a.py", line 1\nNo module named yaml',
    ),
    (1, "Help, I ran a hard reset in the wrong terminal and three days of commits are gone. Coffee first."),
    (2, "my app in docker gets connection refused from postgres, though it worked fine yesterday"),
    (4, "Customers complain that uploading large videos fails, and nginx is in front. What do I change?"),
    (6, 'TypeError: can\'t import "x" (httpx 0.28) C:\\tmp\\'),
    (7, "pgbouncer"),
    (8, "Kubernetes"),
    (8, "你好，我的服务总是无法挂载存储卷，怎么办？"),
    (9, "pnpm"),
    (9, "キャッシュを削除"),
    (3, "useEffect \ud83d runs on every \x00 render"),
    pytest.param(4, "step done\n" * 1900 + "nginx: 413 on a large upload", id="very long"),
]
UNRELATED = [
    "Thanks, that is all for today!",
    "Write a short poem about a large dog running in the rain.",
    "error CS0103: The name 'total' does not exist in the current context",
    "今天天气怎么样",
    "東京の天気はどうですか",
    "AND",
    "*",
    '"',
    "title:(a OR",
    "\ud83d",
    "",
]


def entries(embedder, lessons, *, kind="instruction"):
    return [
        Entry(number, *lesson, kind, embedder and embedder.embed_lesson(*lesson))
        for number, lesson in enumerate(lessons)
    ]


def index_of(entries):
    return SearchIndex.of(Segment.of(Passages.of(entries, with_vectors=True)))


def indexed(embedder, lessons):
    return index_of(entries(embedder, lessons))


def found(index, embedder, text, *, limit=10, **options):
    return [match.number for match in index.search(Query(text, embedder, **options), limit)[0]]


@pytest.mark.parametrize(("number", "question"), QUESTIONS)
def test_a_question_finds_its_lesson_among_ten_and_alone(embedder, number, question):
    assert found(indexed(embedder, LESSONS), embedder, question)[:1] == [number]
    assert found(indexed(embedder, [LESSONS[number]]), embedder, question) == [0]


@pytest.mark.parametrize("lessons", [[], LESSONS[:1], LESSONS], ids=len)
def test_unrelated_text_finds_nothing(embedder, lessons):
    index = indexed(embedder, lessons)
    assert [text for text in UNRELATED if found(index, embedder, text)] == []


def test_the_model_finds_a_lesson_in_other_words(model):
    question = "how to undo a destructive rollback and restore lost work in my repository"
    assert found(indexed(model, LESSONS), model, question) == [1]
    assert found(indexed(None, LESSONS), None, question) == []


def test_context_reorders_by_meaning_and_finds_nothing_by_itself(model):
    lessons = [(f"Parse a date in {name}", f"Use the standard {name} library.") for name in ("Ruby", "Python")]
    index = indexed(model, lessons)
    assert found(index, model, "how to parse a date", context="Rails app, gems") == [0, 1]
    assert found(index, model, "how to parse a date", context="Django app, pip") == [1, 0]
    assert found(index, model, "good morning", context="Parse a date in Ruby") == []


def test_a_lesson_without_a_vector_is_found_by_keyword(model):
    index = indexed(None, LESSONS)
    assert found(index, model, "why does nginx refuse large uploads?")[0] == 4


def test_near_equal_lessons_are_all_returned(embedder):
    index = indexed(embedder, [(f"Pool timeout, case {n}", f"Raise the pool size to {n}.") for n in range(10)])
    assert sorted(found(index, embedder, "Hello, why do I keep getting a pool timeout?")) == list(range(10))


def test_advice_does_not_crowd_out_a_mistake(embedder):
    [advice] = entries(embedder, [("Pool timeout", "Raise the pool size.")])
    [mistake] = entries(embedder, [("Retrying a pool timeout", "It made things worse.")], kind="mistake")
    index = index_of([mistake, *(advice._replace(number=number) for number in range(1, 1200))])
    assert mistake.number in found(index, embedder, "pool timeout", limit=3)


def test_scores_depend_on_the_lessons_and_not_on_their_history(embedder):
    originals, rng = entries(embedder, LESSONS), random.Random(0)
    churned, held = index_of([]), {}
    for step in range(95):
        entry = rng.choice(originals)._replace(number=rng.randrange(20), type=rng.choice(["mistake", "update"]))
        gone = rng.randrange(40)
        churned = churned.updated([Passages.of([entry], with_vectors=True)], [gone, entry.number])
        churned = churned if step % 10 else SearchIndex.of(churned.merged())
        held.pop(gone, None)
        held[entry.number] = entry
    fresh = index_of(held.values())

    for entry in held.values():
        query = Query(entry.title, embedder)
        scores = [{match.number: match.score for match in index.search(query, 20)[0]} for index in (churned, fresh)]
        assert scores[0] == pytest.approx(scores[1])
        assert entry.number in scores[0]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_model_works_after_a_fork(model):
    def search():
        assert found(indexed(model, [*LESSONS, ("Long", "word " * 4000)]), model, "nginx answers 413") == [4]

    search()
    child = multiprocessing.get_context("fork").Process(target=search, daemon=True)
    child.start()
    child.join(20)
    assert child.exitcode == 0
