from importlib import import_module

import pytest

from generator.manual import python_api
from support import ROOT

PAGE = ROOT / "docs/reference-python.md"


def test_the_page_is_current():
    assert python_api.page() == PAGE.read_text(encoding="utf-8"), "run `make reference`"


@pytest.mark.parametrize("module", ["bhived", "bhived.recall", "bhived.tools", "bhived.function_calling"])
def test_it_has_every_name_that_the_module_exports(module):
    section = PAGE.read_text(encoding="utf-8").partition(f"\n## `{module}`\n")[2].partition("\n## ")[0]
    names = import_module(module).__all__
    assert [name for name in names if f"\n- `{name}" not in section and f"\n### `{name}`" not in section] == []
