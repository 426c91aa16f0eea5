"""Dates as trackers, spreadsheets and people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from bhived_server.transfer.records import letters, stored_time

_FIELDS = {
    "created_at": re.compile(r"(?:date|time|sys)?(?:created?|creation|opened)(?:at|on|date|time)?|date"),
    "updated_at": re.compile(r"(?:date|time|sys|last)?(?:updated|modified|changed|edited)(?:at|on|date|time)?|lastmod"),
}
_NUMBERS = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d\d(?:\d\d)?(?!\d)")
_LONGEST = 80


class AmbiguousDateError(ValueError):
    """The day or the month may come first."""


@lru_cache(maxsize=1024)
def column_for(field: str) -> str | None:
    """Which of a lesson's dates a field of this name holds."""
    name = letters(field.rpartition(".")[2])
    return next((column for column, names in _FIELDS.items() if names.fullmatch(name)), None)


def has_day_first(dates: Iterable[str]) -> bool | None:
    """As those dates tell that can be read in only one way. None if there are none, or if they disagree."""
    numbers = [(int(found[1]), int(found[3])) for found in map(_NUMBERS.search, dates) if found]
    orders = {first > 12 for first, second in numbers if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=4096)
def read_date(text: str, is_day_first: bool | None) -> str:
    """As the hive stores times. Raises ValueError."""
    if re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text):  # Seconds or milliseconds since 1970.
        return stored_time(datetime.fromtimestamp(int(text[:10]), UTC).isoformat())
    if re.fullmatch(r"[3-6]\d{4}(?:\.\d+)?", text):  # Days, as spreadsheets count them.
        return stored_time((datetime(1899, 12, 30) + timedelta(float(text))).isoformat())
    with suppress(ValueError):
        return stored_time(text)
    numbers = _NUMBERS.search(text)
    if numbers and is_day_first is None:
        is_day_first = numbers[2] == "." or has_day_first([text])  # Whoever writes dots puts the day first.
        if is_day_first is None and int(numbers[1]) != int(numbers[3]) and int(numbers[1]) <= 12:
            raise AmbiguousDateError(f"{text!r} may have the day or the month first; say which with --date-order")

    from dateutil import parser

    with suppress(ValueError, ArithmeticError):
        moment = parser.parse(
            re.sub(r"(?:GMT|UTC)(?=[+-])| \(.*\)$", "", text[:_LONGEST]),  # dateutil turns the sign of GMT+1 round.
            default=datetime.min,
            dayfirst=bool(numbers and is_day_first),
            tzinfos=lambda _, offset: offset or 0,
        )
        if moment.year >= 1970:  # Otherwise the text has no year.
            return stored_time(moment.isoformat())
    raise ValueError(f"{text[:_LONGEST]!r} cannot be read as a date")
