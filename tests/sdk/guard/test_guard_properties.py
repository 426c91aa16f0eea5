from hypothesis import given, settings
from hypothesis import strategies as st

from bhived.guard import find_credential, mask_credentials, replace_personal_details

FRAGMENTS = [
    *("password", "token", "api_key", "--password ", "Authorization: ", "Bearer ", "curl -u ", "mysql -p"),
    *(
        "ghp_",
        "sk-",
        "hunter2",
        "q7Zk" + "2Lw9" * 6,
        "-----BEGIN ",
        "PRIVATE KEY-----",
        "https://",
        "Cookie: ",
    ),
    *(
        "jane",
        "acme.io",
        "db.internal",
        "10.1.2.3",
        "fd12::1",
        "/home/",
        "C:\\Users\\",
        "<redacted>",
        "<user>",
    ),
    *"=:@/.,;&\"'\\<>( \n\0密İ\ud83d",
    "\\n",
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
seeded = settings(derandomize=True, max_examples=500, deadline=None, database=None)


@seeded
@given(texts)
def test_masking_changes_exactly_the_texts_with_a_credential_and_leaves_none(text):
    masked = mask_credentials(text)
    assert (masked != text) == (find_credential(text) is not None)
    assert find_credential(masked) is None


@seeded
@given(texts)
def test_replacing_details_reports_each_change_and_leaves_none(text):
    replaced, kinds = replace_personal_details(text)
    assert (replaced != text) == bool(kinds)
    assert replace_personal_details(replaced) == (replaced, ())
