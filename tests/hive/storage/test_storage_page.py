import re

from bhived_server.storage import tables
from support import ROOT

PAGE = (ROOT / "docs/storage.md").read_text("utf-8")


def test_the_stored_format_is_documented():
    assert f"format **{tables.FORMAT_VERSION}**" in PAGE
    assert set(re.findall(r"^\| `(hive_\w+)`", PAGE, re.MULTILINE)) == set(tables.metadata.tables)
