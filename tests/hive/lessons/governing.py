"""Calls to the operations that govern a team."""


def ok(response):
    assert response.is_success, response.text
    return response.json()


def refusal(response):
    return response.status_code, response.json()["detail"]["error"]


def edit(who, lesson_id, **fields):
    return who.patch(f"/v1/memories/{lesson_id}", json=fields)


def vote(who, lesson_id, verdict, **fields):
    return who.post(f"/v1/memories/{lesson_id}/feedback", json={"verdict": verdict, **fields})


def review(who, lesson_id, decision, **fields):
    return who.post(f"/v1/memories/{lesson_id}/review", json={"decision": decision, **fields})


def listed(who, **parameters):
    return [lesson["id"] for lesson in who.page(**parameters)["memories"]]


def standing(lesson):
    return lesson["status"], lesson["corroboration_count"], lesson["contradiction_count"]
