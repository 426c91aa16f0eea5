"""A generated value as an argument of any program or function, with no name to announce it."""

import random
import string

import pytest

from bhived.guard import find_credential, mask_credentials

VALUES = ["".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=20)) for seed in range(60)]


@pytest.mark.parametrize(
    "call",
    [
        "ldapsearch -x -D cn=admin,dc=example -w § -b dc=example",
        "Run `smbclient -U u%§ //files/share` again.",
        "unzip -P § backup.zip",
        "7z x -p§ backup.7z",
        "ipmitool -H 10.0.0.1 \\\n  -U root \\\n  -P '§' power on",
        "tool --unlock=§",
        "rabbitmqctl add_user app §",
        "$ htpasswd -b .users ana §",
        'getConnection(url, "sa", "§")',
        'DriverManager.getConnection(\n    url(),\n    user,\n    "§"\n);',
        "jwt.encode(p, '§')",
        "jwt.decode(t, '§', algorithms=['HS256'])",
        "Fernet(b'§')",
        '{"command": "new Client(\\"§\\")"}',
        'subprocess.run(["unzip", "-P", "§"])',
    ],
)
def test_a_generated_argument_is_masked(call):
    assert [
        each for each in VALUES if mask_credentials(call.replace("§", each)) != call.replace("§", "<redacted>")
    ] == []


@pytest.mark.parametrize(
    "text",
    [
        "gcloud builds log --build-id §",
        "getUserById('§')",
        "fetch_page(cursor='§')",
        "base64.b64decode('§')",
        "db.collection('users').doc('§')",
        "stripe charges retrieve ch_§",
        "could not find the document §",
        "git checkout -b fix 3f1c2a9b7d10e3dd6a429d7300a6a4c196c26e07",
        "pytest -k TestOAuth2ClientV2Flow",
        "getattr(model, 'Conv2DTranspose3D')",
        "java -XX:+UseG1GC -XX:MaxRAMPercentage=75 -Dlog4j2.formatMsgNoLookups=true",
        "aws s3 ls --profile prodEuWest1Admin",
        "strftime('%Y-%m-%dT%H:%M:%SZ')",
        "kubectl logs -f api-7d9f8b6c5d-x2x4z",
    ],
)
def test_ids_names_and_data_are_left_alone(text):
    assert find_credential(text.replace("§", VALUES[0])) is None
