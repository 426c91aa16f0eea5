"""`bhived import` and `bhived export`."""

from __future__ import annotations

import json
import logging
import sys
import time
from argparse import Namespace, _SubParsersAction
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from bhived._core.text import one_line
from bhived_spec import LessonType

from .hive_options import add_command, add_json_option, add_team_options, chosen_team, open_database, report
from .output import print_table, say

if TYPE_CHECKING:
    from bhived_server.transfer import Plan, Source

_SECONDS_BETWEEN_PROGRESS_LINES = 5


def register(commands: _SubParsersAction[Any]) -> None:
    about = "Import Markdown notes, CSV, JSON or JSON Lines. All or nothing, and safe to repeat."
    load = add_command(commands, "import", _import, about, loads_model=True)
    load.add_argument("path", type=Path, metavar="PATH", help="a file, or a folder of Markdown notes")
    add_team_options(load, "the team that gets the lessons (default: local)")
    load.add_argument("--dry-run", action="store_true", help="list what would change, and change nothing")
    load.add_argument("--prune", action="store_true", help="archive the lessons whose note or row is gone")
    load.add_argument("--type", choices=get_args(LessonType), help="of lessons that name none (default: instruction)")
    rows = load.add_argument_group("for CSV and JSON")
    rows.add_argument("--title-field", metavar="NAME", default="title", help="(default: %(default)s)")
    rows.add_argument("--text-field", metavar="NAME", action="append", help="repeat it to join several (default: text)")
    rows.add_argument("--id-field", metavar="NAME", default="id", help="(default: %(default)s, if there is one)")
    add_json_option(load)

    export = add_command(commands, "export", _export, "Print a team's lessons as JSON Lines.")
    add_team_options(export, "the team to export (default: local)")


def _import(args: Namespace) -> None:
    from bhived_server.hive import Hive
    from bhived_server.transfer import FieldNames, import_source, read_source

    team = chosen_team(args)
    names = FieldNames(args.title_field, tuple(args.text_field or ["text"]), args.id_field)
    source = read_source(args.path, names, args.type)
    if args.dry_run:
        plan = _preview(args, source, team)
    else:
        with Hive(args.db, keywords_only=args.keywords_only) as hive:
            plan = import_source(hive, source, team, prune=args.prune, progress=_progress)
    _report_import(args, source, plan, team)


def _preview(args: Namespace, source: Source, team: str) -> Plan:
    from tempfile import TemporaryDirectory

    from bhived_server.errors import NoHiveError
    from bhived_server.storage.database import Database
    from bhived_server.transfer import preview

    try:
        with open_database(args) as database:
            return preview(database, source, team, prune=args.prune)
    except NoHiveError:  # A dry run must not create it.
        logging.getLogger("bhived_server").setLevel(logging.ERROR)  # Nor announce the scratch one.
        with TemporaryDirectory() as folder, closing(Database(f"sqlite:///{folder}/empty.db", create=True)) as empty:
            return preview(empty, source, team)


def _report_import(args: Namespace, source: Source, plan: Plan, team: str) -> None:
    for cause, group in groupby(sorted(source.left_out, key=attrgetter("cause")), attrgetter("cause")):
        say(f"Left out ({cause}):")
        for each in group:
            say(f"  {one_line(each.place)}")
    for remark in plan.remarks:
        say(one_line(f"{remark}."))
    if plan.orphans:
        say(f"Lessons whose note or row is gone: {len(plan.orphans):,}. --prune archives them.")

    changes = [step for step in plan.steps if step.outcome != "unchanged"]
    counts = Counter(added=0, updated=0, unchanged=sum(len(file.records) for file in source.files))
    for step in changes:
        counts[step.outcome] += 1
        counts["unchanged"] -= bool(step.record)
    listed = [{"outcome": step.outcome, "file": step.path, "title": step.title} for step in changes if args.dry_run]
    if listed and not args.json:
        print_table(("WOULD BE", "FILE", "TITLE"), [list(each.values()) for each in listed])
    details = {"left_out": [each._asdict() for each in source.left_out], "remarks": plan.remarks, "changes": listed}
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    lead = "Dry run, nothing changed. For" if args.dry_run else "Imported into"
    report(
        args, dict(counts) | {name: each for name, each in details.items() if each}, f"{lead} team {team}: {summary}."
    )


def _export(args: Namespace) -> None:
    from bhived_server.transfer import export_lessons

    team, count = chosen_team(args), 0
    with open_database(args) as database:
        for lesson in export_lessons(database, team):
            print(json.dumps(lesson))
            count += 1
    sys.stdout.flush()  # A full disk must fail before the count is announced.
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
