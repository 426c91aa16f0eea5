"""Passes a lesson on from the private hive, to the team's hive or into the repository."""

import logging
from pathlib import Path

from bhived import BhivedClient, BhivedConfig, BhivedError, InvalidArgumentError, StoredLesson, WriteResult
from bhived._client.projects import LESSONS_FOLDER, Place
from bhived._policy.audience import is_own
from bhived._policy.privacy import Recipient, masked_failure, screen_change
from bhived._transport.flow import run
from bhived_project import Project

log = logging.getLogger("bhived.helper")


def share_with_team(client: BhivedClient, lesson: StoredLesson) -> WriteResult:
    """It is written as any lesson is, so it passes the guard and obeys the team's review."""
    operations = client.operations
    if operations.origin == "private" or not run(is_own(operations)):
        raise InvalidArgumentError("there is no team's hive here. Join one with `bhived login URL` or `bhived setup`")
    _refuse_unless_it_stands(lesson)
    place = {"id": lesson.raw.get("project"), "name": lesson.project_name, "folder": lesson.folder or ""}
    fields: dict[str, object] = {
        "type": "instruction" if lesson.type == "note" else lesson.type,
        "title": lesson.title,
        "text": lesson.text,
    }
    fields |= {"failures": lesson.raw.get("failures"), "only_here": lesson.only_here}
    return run(operations.within(Place(place) if place["id"] else None).write(fields))


def share_in_repository(lesson: StoredLesson, project: Project, config: BhivedConfig) -> tuple[Path, list[str]]:
    """Gives the file, and the kinds of personal details that became placeholders, as a repository may be public."""
    from bhived_server.lesson_files import lesson_file, name_ending

    folder = Path(project.root, LESSONS_FOLDER)
    if not project.is_repository:
        raise InvalidArgumentError(f"{project.root} is in no git repository. To share with a hive, add --to team")
    if folder.resolve() != folder:
        raise InvalidArgumentError(f"{folder} is behind a link, and lessons are neither read nor written there")
    _refuse_unless_it_stands(lesson)
    if lesson.only_here and lesson.raw.get("project") not in project.ids:
        raise InvalidArgumentError(f"this lesson holds only in {lesson.project_name}, so share it there")
    readers = Recipient(config, is_own=False)
    words, replaced = screen_change("edit_memory", {"title": lesson.title, "text": lesson.text}, readers)
    failures = [masked_failure(each, readers) for each in lesson.raw.get("failures", ())]
    own_folder = lesson.folder if lesson.raw.get("project") in project.ids else None
    name, text = lesson_file({**lesson.raw, **words, "failures": failures, "folder": own_folder})
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob(f"*{name_ending(lesson.id)}"):  # Also a link of that name, which must not be followed.
        earlier.unlink()
    (folder / name).write_bytes(text.encode())
    return folder / name, list(replaced)


def share_learned(client: BhivedClient, lesson: StoredLesson) -> None:
    """For the choice to share all that is learned. The lesson stays in the private hive whatever happens here."""
    try:
        share_with_team(client, lesson)
    except BhivedError as error:
        log.warning("Could not share lesson %s with the team: %s", lesson.id, error)


def _refuse_unless_it_stands(lesson: StoredLesson) -> None:
    """A copy would lose its standing, and pass for advice that works."""
    if lesson.status != "active":
        raise InvalidArgumentError(f"this lesson is {lesson.status}, so it is not shared")
