"""How often the guard troubles honest text, and how its time grows: python -m benchmarks.guard."""

import argparse
import statistics
import time
import timeit
from pathlib import Path

from bhived.guard import mask_credentials, replace_personal_details
from bhived.guard._contexts import CONTEXTS
from bhived.guard._formats import FORMATS
from bhived.guard._names import STEMS

from .harness import row, table
from .search_sets import read_lines

# Repeated, each of these makes some pattern start again and again, or start and never finish.
AWKWARD_UNITS = (
    *"a1A .-_/\\:@=\"'\n密",
    *(prefixes.split()[0] + tail for _, prefixes, _ in FORMATS for tail in ("", "-")),
    *(hint + tail for hint, *_ in CONTEXTS for tail in ("", " ")),
    *(stem + tail for stem in STEMS for tail in ("", "=", " ", '="', ">")),
    *(
        "://a:",
        "://a:b@",
        "a@b.",
        "a@b.io ",
        "10.1.",
        "10.1.1.1 ",
        "fd00::",
        "a.local ",
        "/home/",
        "cookie: a=b; ",
        "token or aB3dE5gH7jK9 ",
        "password or Abcdefgh1 ",
        "\x1b[0m",
        ":*:a:",
        'pwd=" ',
        "pw=<a>",
        "pw:abcd ",
        "token('Ab1!",
        "--pw: aaaaaaaA",
        "f('aB3dE5gH7jK9mN1p', ",
        "f(((((( 'aB3dE5gH7jK9mN1p' ",
        "a b aB3dE5gH7jK9mN1p, ",
        "a=aB3dE5gH7jK9",
        'pw a="b" ',
    ),
)


def guard(text: str) -> str:
    return replace_personal_details(mask_credentials(text))[0]


def microseconds(text: str) -> float:
    return min(timeit.repeat(lambda: guard(text), timer=time.process_time, number=1, repeat=3)) * 1e6


def print_precision(collections: dict[str, list[str]]) -> None:
    table("Guard on honest lessons", "Lessons", "Refused (target 0.3%)", "Altered (target 2%)")
    for name, lessons in collections.items():
        refused = sum(mask_credentials(lesson) != lesson for lesson in lessons)
        altered = sum(bool(replace_personal_details(lesson)[1]) for lesson in lessons)
        row(name, f"{len(lessons):,}", f"{refused / len(lessons):.2%}", f"{altered / len(lessons):.2%}")


def print_growth(label: str, texts: list[str]) -> None:
    """Times the texts one by one, then joined in tens, so that both sizes see the same content."""
    tens = [texts[start : start + 10] for start in range(0, len(texts) - 9, 10)]
    usual = statistics.mean(microseconds(text) for ten in tens for text in ten)
    tenfold = statistics.mean(microseconds("\n".join(ten)) for ten in tens)
    print_times(f"{label}, mean of {statistics.mean(map(len, texts)):,.0f} characters", usual, tenfold)


def print_worst_case(size: int) -> None:
    def repeated(unit: str, length: int) -> str:
        return unit * (length // len(unit))

    worst = max(AWKWARD_UNITS, key=lambda unit: microseconds(repeated(unit, size)))
    label = f"Slowest of {len(AWKWARD_UNITS)} repeated prefixes (`{worst!r}`), {size:,} characters"
    print_times(label, microseconds(repeated(worst, size)), microseconds(repeated(worst, 10 * size)))


def print_times(label: str, usual: float, tenfold: float) -> None:
    row(label, f"{usual:,.0f} µs", f"{tenfold:,.0f} µs", f"{tenfold / usual:.1f}x")


def read_texts(file: Path) -> list[str]:
    return [f"{lesson['title']}\n{lesson['text']}" for lesson in read_lines(file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="folders that hold a lessons.jsonl")
    collections = {folder.name: read_texts(folder / "lessons.jsonl") for folder in parser.parse_args().folders}

    if collections:
        print_precision(collections)
    table("Guard time", "Usual size", "Ten times the size", "Ratio")
    for name, lessons in collections.items():
        print_growth(f"Lessons of {name}", lessons)
    print_worst_case(10_000)


if __name__ == "__main__":
    main()
