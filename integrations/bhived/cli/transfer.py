"""`bhived import` and `bhived export`, on a hive's database or over its API."""

from __future__ import annotations

import json
import logging
import os
import sys
import time
from argparse import Namespace, _SubParsersAction
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import bhived
from bhived_results.text import one_line
from bhived_spec import INPUTS, LessonType

from .hive_options import (
    add_command,
    add_json_option,
    add_team_options,
    admin_client,
    chosen_team,
    is_served,
    open_database,
    report,
)
from .output import print_table, say

if TYPE_CHECKING:
    from bhived_server.transfer.reading.reader import Reader
    from bhived_server.transfer.source import Origin, Source

    Identify = Callable[[list[Origin]], Source]
    """Makes the source, given the files that the hive knows."""

T = TypeVar("T")
Report = dict[str, Any]
"""As the API's `ImportReport` has it."""

_SECONDS_BETWEEN_PROGRESS_LINES = 5
_LONGEST_IMPORT_SECONDS = 600
_MOST_WAITS = 10


def register(commands: _SubParsersAction[Any]) -> None:
    about = "Import notes (Markdown, HTML, reStructuredText), CSV or JSON. All or nothing, and safe to repeat."
    load = add_command(commands, "import", _import, about, loads_model=True, may_be_served=True)
    load.add_argument("path", type=Path, metavar="PATH", help="a file, or a folder of notes")
    add_team_options(load, "the team that gets the lessons (default: local, or that of the key)")
    load.add_argument("--source", metavar="NAME", help="know these files by this name, and not by their project")
    load.add_argument("--dry-run", action="store_true", help="list what would change, and change nothing")
    load.add_argument("--prune", action="store_true", help="archive the lessons whose note or row is gone")
    load.add_argument("--overwrite", action="store_true", help="settle conflicts in favour of the files")
    load.add_argument("--type", choices=get_args(LessonType), help="of lessons that name none (default: instruction)")
    load.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read a date such as 03/04/2021")
    rows = load.add_argument_group("for CSV and JSON")
    rows.add_argument("--title-field", metavar="NAME", default="title", help="(default: %(default)s)")
    rows.add_argument("--text-field", metavar="NAME", action="append", help="repeat it to join several (default: text)")
    rows.add_argument("--id-field", metavar="NAME", default="id", help="(default: %(default)s, if there is one)")
    add_json_option(load)

    export = add_command(commands, "export", _export, "Print a team's lessons as JSON Lines.", may_be_served=True)
    add_team_options(export, "the team to export (default: local, or that of the key)")


def _import(args: Namespace) -> None:
    from bhived.guard import mask_credentials
    from bhived_server.errors import HiveError
    from bhived_server.transfer.reading.files import as_source, read_files
    from bhived_server.transfer.reading.reader import FieldNames, Reader

    def identify(known: list[Origin]) -> Source:
        source = as_source(args.path, files, known, args.source)
        return replace(source, prune=args.prune, overwrite=args.overwrite)

    names = FieldNames(args.title_field, tuple(args.text_field or ["text"]), args.id_field)
    reader = Reader(mask_credentials, args.type, names, args.date_order and args.date_order == "dmy")
    try:
        if args.source is not None and not (args.source.strip() and args.source.isprintable()):
            raise HiveError("--source needs a name")
        files = read_files(args.path, reader)
        if not files and not args.prune:
            _say_what_was_read(reader)
            raise HiveError(f"there are no notes (*.md, *.html, *.rst) in {args.path}")
    except HiveError as error:
        if is_served(args):
            raise bhived.InvalidArgumentError(str(error)) from None
        raise
    team, done = (_import_over_api if is_served(args) else _import_into_database)(args, identify)
    _say_what_was_read(reader)
    _report_import(args, reader, done, team)


def _import_into_database(args: Namespace, identify: Identify) -> tuple[str, Report]:
    from tempfile import TemporaryDirectory

    from bhived_server.errors import NoHiveError
    from bhived_server.hive import Hive
    from bhived_server.keys import operator
    from bhived_server.storage.database import Database
    from bhived_server.transfer import import_source, known_files, preview

    team = chosen_team(args)
    if not args.dry_run:
        with Hive(args.db, keywords_only=args.keywords_only) as hive:
            source = identify(known_files(hive.database, team))
            return team, import_source(hive, source, operator(team), _progress).report()
    try:
        with open_database(args) as database:
            return team, preview(database, identify(known_files(database, team)), team).report()
    except NoHiveError:  # A dry run must not create it.
        logging.getLogger("bhived_server").setLevel(logging.ERROR)  # Nor announce the scratch one.
        with TemporaryDirectory() as folder, closing(Database(f"sqlite:///{folder}/empty.db", create=True)) as empty:
            return team, preview(empty, identify([]), team).report()


def _import_over_api(args: Namespace, identify: Identify) -> tuple[str, Report]:
    from bhived._policy.delivery import PendingWrite, deliver
    from bhived._transport.flow import run
    from bhived_server.transfer.served import in_parts
    from bhived_server.transfer.source import Origin

    def send(**part: object) -> None:
        """Not through the client's guard. The texts are masked already, and an export must arrive exactly."""
        run(deliver(client.operations, "upload_import_part", part, PendingWrite()))

    with admin_client(args) as client:
        team, known, upload = client.get_identity().team, list[Origin](), os.urandom(16).hex()
        while page := _patiently(client.list_imported_files, offset=len(known)).files:
            known += [Origin(*each) for each in page]
        parts = list(in_parts(identify(known)))
        if len(parts) > INPUTS["finish_import"]["properties"]["parts"]["maximum"]:
            raise bhived.InvalidArgumentError("this is too much for one import over the API; split it, or use --db")
        for number, text in enumerate(_progress(parts, "Uploading")):
            _patiently(send, upload=upload, part=number, text=text)
    options = {name: getattr(args, name) for name in ("dry_run", "prune", "overwrite")}
    with bhived.BhivedClient(config=replace(client.config, timeout=_LONGEST_IMPORT_SECONDS), user_agent="cli") as slow:
        return team, _patiently(slow.finish_import, upload=upload, parts=len(parts), **options).to_dict()


def _patiently(call: Callable[..., T], **fields: object) -> T:
    """A large transfer meets the hive's rate limit, and goes on at the pace that it allows."""
    from bhived._transport.retry import requested_wait

    for _ in range(_MOST_WAITS):
        try:
            return call(**fields)
        except bhived.APIError as error:
            if error.status_code != 429:
                raise
            time.sleep(min(max(requested_wait(error) or 1, 0), 60))
    return call(**fields)


def _say_what_was_read(reader: Reader) -> None:
    for cause, group in groupby(sorted(reader.left_out, key=attrgetter("cause")), attrgetter("cause")):
        _say_list(f"Left out ({cause}):", [each.place for each in group])
    _say_list("Credentials are masked in the lessons, and still stand in:", list(dict.fromkeys(reader.masked_at)))


def _say_list(heading: str, items: list[str]) -> None:
    if items:
        say("\n  ".join(map(one_line, [heading, *items])))


def _report_import(args: Namespace, reader: Reader, done: Report, team: str) -> None:
    conflicts = [f"{each['place']}: {each['title']!r} ({each['id']}): {each['cause']}" for each in done["conflicts"]]
    _say_list("In conflict, and left as the hive has them. --overwrite takes the files' side:", conflicts)
    for remark in done["remarks"]:
        say(one_line(f"{remark}."))
    if done["orphans"]:
        say(f"Lessons whose note or row is gone: {done['orphans']:,}. --prune archives them.")
    changes = done["changes"] if args.dry_run else []
    if changes and not args.json:
        print_table(("WOULD BE", "FILE", "TITLE"), [list(each.values()) for each in changes])

    counts = {
        name: done[name] for name in ("added", "updated", "unchanged", "archived") if name != "archived" or done[name]
    }
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    summary += f", {len(conflicts):,} in conflict" if conflicts else ""
    details = {
        "left_out": [each._asdict() for each in reader.left_out],
        "masked": list(dict.fromkeys(reader.masked_at)),
    }
    details |= {"conflicts": done["conflicts"], "remarks": done["remarks"], "changes": changes}
    lead = "Dry run, nothing changed. For" if args.dry_run else "Imported into"
    report(args, counts | {name: each for name, each in details.items() if each}, f"{lead} team {team}: {summary}.")


def _export(args: Namespace) -> None:
    if is_served(args):
        with admin_client(args) as client:
            _print_lessons(client.get_identity().team, _lessons_over_api(client))
        return
    from bhived_server.transfer import export_lessons

    with open_database(args) as database:
        _print_lessons(team := chosen_team(args), export_lessons(database, team))


def _lessons_over_api(client: bhived.BhivedClient) -> Iterator[dict[str, Any]]:
    page = _patiently(client.export_page)
    items = list(page.items)
    while page.has_more:
        page = _patiently(client.export_page, change=items[-1]["change"], number=items[-1]["number"])
        items += page.items
    latest = {item["number"]: item["lesson"] for item in items}
    return (latest[number] for number in sorted(latest))


def _print_lessons(team: str, lessons: Iterable[dict[str, Any]]) -> None:
    count = 0
    for lesson in lessons:
        print(json.dumps(lesson))
        count += 1
    say(f"Exported from team {team}: {count:,}.")


def _progress(items: Sequence[Any], stage: str) -> Iterable[Any]:
    """A bar on a terminal, and a line now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(items, stage, console=Console(stderr=True), transient=True)
        return
    said_at = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - said_at > _SECONDS_BETWEEN_PROGRESS_LINES:
            say(f"{stage}: {done / len(items):.0%}")
            said_at = time.monotonic()
        yield item
