"""Import and export over the API. An import is uploaded in parts, and then carried out all at once."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from sqlalchemy import select, tuple_

from bhived_server.errors import HiveError, RequestError, StorageError, coded
from bhived_server.hive import Hive
from bhived_server.keys import Caller
from bhived_server.schemas import Shape, parse_json
from bhived_server.storage.tables import lessons, now, uploads
from bhived_server.transfer.exporting import exported
from bhived_server.transfer.importing import import_source, known_files, preview
from bhived_server.transfer.records import record
from bhived_server.transfer.source import GoneFile, Origin, Source, SourceFile
from bhived_spec import LIMITS
from bhived_spec.openapi import OPENAPI

_FILES_ON_A_PAGE = 5000
_LESSONS_ON_A_PAGE = 500


def list_imported_files(hive: Hive, caller: Caller, offset: int) -> dict[str, Any]:
    return {"files": known_files(hive.database, caller.team, offset, _FILES_ON_A_PAGE)}


def upload_import_part(hive: Hive, caller: Caller, upload: str, part: int, text: str) -> dict[str, Any]:
    """The parts wait in the database, since each may reach another replica."""
    key = {"team": caller.team, "id": upload, "part": part}
    with hive.database.write() as transaction:
        transaction.connection.execute(uploads.delete().where(uploads.c.created_at < now(hours_ago=1)))
        transaction.connection.execute(uploads.delete().filter_by(**key))
        transaction.connection.execute(uploads.insert(), key | {"text": text, "created_at": now()})
    return {"part": part}


def finish_import(
    hive: Hive, caller: Caller, upload: str, parts: int, dry_run: bool, **options: bool
) -> dict[str, Any]:
    with hive.database.write() as transaction:
        taking = uploads.delete().filter_by(team=caller.team, id=upload).returning(uploads.c.part, uploads.c.text)
        texts = {row.part: row.text for row in transaction.connection.execute(taking)}
    try:
        source = _unpacked("".join(texts[part] for part in range(parts)) or "{}", **options)
        plan = (
            preview(hive.database, source, caller.team)
            if dry_run
            else import_source(hive, source, caller, embeds=False)
        )
    except StorageError:
        raise
    except (KeyError, ValueError, RequestError):
        raise coded(409, "import_refused", "The upload is incomplete or unreadable. Nothing was imported.") from None
    except HiveError as error:
        raise coded(409, "import_refused", str(error)) from None
    return plan.report()


def export_page(hive: Hive, caller: Caller, change: int, number: int) -> dict[str, Any]:
    """In the order of their changes. So one that changes meanwhile comes again, and the pages end at one moment."""
    order = lessons.c.change, lessons.c.number
    later = select(lessons).filter_by(team=caller.team).where(tuple_(*order) > (change, number)).order_by(*order)
    items, size = list[dict[str, Any]](), 0
    with hive.database.snapshot() as connection:
        page = connection.execute(later.limit(_LESSONS_ON_A_PAGE + 1)).all()
        for row, lesson in zip(page[:_LESSONS_ON_A_PAGE], exported(connection, page), strict=False):
            size += len(json.dumps(lesson))
            if items and size > LIMITS["response_bytes"] // 4:
                break
            items.append({"change": row.change, "number": row.number, "lesson": lesson})
    return {"items": items, "has_more": len(items) < len(page)}


def in_parts(source: Source) -> Iterator[str]:
    """The texts to upload. They are ASCII, which quoting at most doubles."""
    packed = json.dumps({"files": source.files, "gone": source.gone}, default=asdict)
    size = OPENAPI["components"]["schemas"]["ImportPart"]["properties"]["text"]["maxLength"]
    return (packed[start : start + size] for start in range(0, len(packed), size))


def _unpacked(text: str, **options: bool) -> Source:
    packed = Shape(OPENAPI["components"]["schemas"]["ImportSource"]).accept(parse_json(text), "upload")
    files = [
        SourceFile(
            file["name"],
            [record(each["place"], each["fields"]) for each in file["records"]],
            Origin(*file["origin"]),
            [Origin(*each) for each in file["known_as"]],
        )
        for file in packed.get("files", ())
    ]
    return Source(
        files, [GoneFile(Origin(*each["origin"]), each["name"]) for each in packed.get("gone", ())], **options
    )
