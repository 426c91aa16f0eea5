"""`python -m generator` rewrites `generated/`. With `--check` it only reports what differs."""

import argparse
import sys
import tempfile
from pathlib import Path

from .files import files_under, replace_file
from .render import render_all
from .source import SpecError


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m generator", description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is out of date")
    parser.add_argument("--root", type=Path, default=Path(__file__).parent.parent, help="the checkout")
    options = parser.parse_args()
    generated = options.root / "generated"

    # Nothing in generated/ is touched until all of the new output exists.
    with tempfile.TemporaryDirectory() as scratch:
        try:
            render_all(options.root, Path(scratch))
        except SpecError as error:
            print(error, file=sys.stderr)
            return 1
        wanted = files_under(Path(scratch))

    present = files_under(generated)
    outdated = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if options.check:
        for name in outdated:
            print(f"generated/{name} is out of date; run `make generate`", file=sys.stderr)
        return 1 if outdated else 0
    for name in outdated:
        replace_file(generated / name, wanted.get(name))
    print(f"generated/: {len(outdated)} of {len(wanted)} files changed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
