import json
import random

import pytest

from bhived.coding_agents.setup.json_text import JsonText

GAPS = ["", " ", "\n", "\n\t", "\r\n  ", ' // a "note", with } in it\n', " /* [,\n */ "]


def written(value, rng):
    """JSON with white space and comments wherever they may stand."""

    def spaced(text):
        return rng.choice(GAPS) + text + rng.choice(GAPS)

    if isinstance(value, dict):
        return "{" + ",".join(f"{spaced(json.dumps(k))}:{spaced(written(v, rng))}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(spaced(written(item, rng)) for item in value) + "]"
    return json.dumps(value)


@pytest.mark.parametrize("seed", range(4))
def test_edits_change_only_what_they_name(seed):
    rng, data = random.Random(seed), {"url": "http://a//b /* c */", "n": 1.5, "hooks": {"Stop": [{"a": '"'}, 2]}}
    for _ in range(50):
        text = written(data, rng)
        for keys in [("new",), ("hooks", "new"), ("hooks", "Stop", 2)]:
            document = JsonText(text)
            document.put(keys, {"é": ["x"]})
            assert json.loads(document.source(keys)) == {"é": ["x"]}
            document.delete(keys)
            assert document.data == data
            assert document.text == text
        document.delete(("hooks", "Stop", 0))
        document.delete(("url",))
        document.delete(("hooks",))
        assert document.data == {"n": 1.5}


def test_what_is_added_follows_the_style_of_the_file():
    document = JsonText('{\r\n\t"a": 1 // why\r\n}\r\n')
    document.put(("b",), {"c": 2})
    assert document.text == '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n'
