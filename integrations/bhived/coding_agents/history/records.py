"""The records of a file of JSON Lines, in bounded memory, whatever state the file is in."""

import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, cast

import orjson
import zstandard

Record = dict[str, Any]
Warn = Callable[[str], object]

_LONGEST_RECORD = 8 * 2**20


def records_in(path: Path, warn: Warn, span: range | None = None, holding: bytes = b"") -> Iterator[tuple[int, Record]]:
    """The records that start in `span` and whose line has the bytes `holding`, each with its place in the file."""
    try:
        with path.open("rb", buffering=2**16) as raw:
            raw.seek(end := span.start if span else 0)
            file: BinaryIO = raw
            if path.suffix == ".zst":
                unpacked = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
                file = io.BufferedReader(cast(io.RawIOBase, unpacked))
            while (not span or end < span.stop) and (line := file.readline(_LONGEST_RECORD)):
                place, end = end, end + len(line)
                if len(line) == _LONGEST_RECORD and not line.endswith(b"\n"):
                    while (line := file.readline(2**16)) and not line.endswith(b"\n"):
                        end += len(line)
                    end += len(line)
                    warn(f"{path}: skipped a record of more than {_LONGEST_RECORD // 2**20} MiB at byte {place}")
                elif holding in line and not line.isspace():
                    if (record := parsed(line)) is None:
                        warn(f"{path}: skipped a torn record at byte {place}")
                    else:
                        yield place, record
    except (OSError, zstandard.ZstdError) as error:
        warn(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error})")


def parsed(line: bytes) -> Record | None:
    try:
        try:
            record = orjson.loads(line)  # Three times as fast, but it refuses the halves of emoji that hosts write.
        except ValueError:
            record = json.loads(line.decode("utf-8-sig", "replace"))
    except (RecursionError, ValueError):
        return None
    return record if isinstance(record, dict) else None
