"""Readers of parsed JSON. Each gives None for a value that is missing or of the wrong type."""


def as_str(value: object) -> str | None:
    return value if isinstance(value, str) else None


def as_int(value: object) -> int | None:
    if type(value) is int:
        return value
    return int(value) if type(value) is float and value.is_integer() else None


def as_float(value: object) -> float | None:
    if type(value) is float:
        return value
    return float(value) if type(value) is int and value.bit_length() < 1024 else None
