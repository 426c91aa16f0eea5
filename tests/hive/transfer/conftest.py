import json

import pytest

from hive_support import bhived


@pytest.fixture
def export(capsys):
    def run(db_url, *options):
        capsys.readouterr()
        assert bhived("export", "--db", db_url, *options) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run
