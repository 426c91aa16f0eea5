import os

import pytest

import bhived


@pytest.mark.live
@pytest.mark.skipif(os.environ.get("BHIVED_LIVE_TEST") != "1", reason="opt-in: BHIVED_LIVE_TEST=1 and a hosted key")
def test_one_read_only_search_of_the_hosted_service():
    client = bhived.BhivedClient(api_url=bhived.DEFAULT_API_URL)
    assert client.query("pydantic 2 class Config is deprecated", top_k=1).query_id
