"""A generated value some words after a telling name, in any syntax."""

import random
import string

import pytest

from bhived.guard import find_credential, mask_credentials


def generated(seed, length=20, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


SETTINGS = [
    "DRIVER={ODBC Driver 18};UID=sa;PWD={§};",
    'variable "db_password" { default = "§" }',
    'variable "db_password" {\n  description = "Used by the shop, its workers and all of the nightly jobs"\n'
    '  type = string\n  sensitive = true\n  default = "§"\n}',
    '{"db_password": {"sensitive": true, "value": "§"}}',
    '~ password = "old" -> "§"',
    'const password = process.env.DB_PASSWORD || "§"',
    'os.getenv("DB_PASSWORD", default="§")',
    'os.getenv("DB_PASSWORD") or "§"',
    '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}',
    '{"ParameterKey": "DBPassword", "ParameterValue": "§"}',
    '{"name": "DB_PASSWORD", "slotSetting": false, "value": "§"}',
    '{"key": "API_TOKEN", "variable_type": "env_var", "environmentScope": "*", "tags": {}, "value": "§"}',
    "gh secret set DB_PASSWORD --body §",
    '{"api_keys": ["§"]}',
    "password:\n    §",
    "| DB_PASSWORD | § |",
    "| user | password |\n| --- | --- |\n| app | § |",
    "\x1b[34mpassword\x1b[0m=§",
    "\\u001b[1;34mtoken\\u001b[0m: \\u001b[32m§\\u001b[0m",
    "headers=[(b'x-api-key', b'§')]",
    "*:*:*:app:§",
    "db.example.com:6432:shop:app:§",
    "the password for the staging db is §",
    "Password for user app: §",
    "Our API key for the sandbox is §.",
    "ENV.fetch('SECRET_TOKEN') { '§' }",
    'env::var("API_KEY").unwrap_or("§".into())',
    '@Value("${db.password:§}")',
    "aws ssm put-parameter --name /prod/db/password --type SecureString --value §",
    "az keyvault secret set --vault-name shop --name db --value §",
    "<key>APIKey</key>\n<string>§</string>",
    '#define WIFI_PASSWORD\t\t"§"',
    "INSERT INTO users (name, password) VALUES ('app', '§');",
    "db_password <- '§'",
    'const STRIPE_KEY = process.env.STRIPE_KEY ?? "§"',
    'os.getenv("REDIS_AUTH") or "§"',
    "rabbitmqctl change_password guest §",
    "masterauth §",
    "Unseal Key 1: §",
    "Kennwort: §",
    "La contraseña es §",
    "Пароль: §",
    # The name comes second.
    'echo "§" | docker secret create db_password -',
    "echo § > /run/secrets/db_password",
    "UPDATE settings SET value = '§' WHERE name = 'api_key';",
    "- value: §\n  name: DB_PASSWORD",
    "use § as the password",
    "§ is the API key for staging",
]


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_generated_value_after_a_telling_name_is_masked(setting):
    values = [generated(seed) for seed in range(40)] + [generated(0, 32, "0123456789abcdef"), generated(0, 14)]
    for value in values:
        assert mask_credentials(setting.replace("§", value)) == setting.replace("§", "<redacted>")


@pytest.mark.parametrize("password", ["Summer2024!", "Xk9#mP2$vL5n", "Winter2031"])
def test_a_chosen_password_counts_away_from_its_name_too(password):
    assert password not in mask_credentials(f'os.getenv("DB_PASSWORD") or "{password}"')


@pytest.mark.parametrize(
    "record",
    [
        '{"name": "DB_PASSWORD", "slotSetting": false, "type": "Secure String", "value": "§"}',
        "- name: DB_PASSWORD\n  type: plain\n  value: §",
        '<add key="Password" scope="all" value="§"/>',
    ],
)
def test_other_fields_may_stand_between_a_name_and_its_value(record):
    assert mask_credentials(record.replace("§", "hunter2x")) == record.replace("§", "<redacted>")


def test_every_value_of_a_list_or_a_column_is_masked():
    values = [generated(seed) for seed in range(30)]
    for text in (f"api_keys = {values}", "user,password\n" + "\n".join(f"someone,{value}" for value in values)):
        assert [value for value in values if value in mask_credentials(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "docker run --name mongo -p 27017:27017 mongo:7",
        "docker run --name mysql -p3306:3306 mysql:8",
        "docker run -d mongo-express -p 127.0.0.1:8081:8081",
        "fastcgi_pass unix:/run/php/php8.2-fpm.sock;",
        "proxy_pass backend1:9000;",
        "PWD=/Users/user/project",
        "OLDPWD=/c/Users/user PWD=C:/Users/user",
        "find /var/lib/mysql -name '*.ibd' -print",
        "find . -name mysql -prune",
        "Can't locate revision identified by '3f1c2a9b7d10'",
        f"Invalid token (request id: {generated(1)})",
        f"The password bug was fixed in commit {generated(1, 40, '0123456789abcdef')}.",
        f"Rotate the token: https://docs.example.com/d/{generated(1, 40)}/edit",
        f"Fixed token refresh in {generated(1, 40, '0123456789abcdef')}",
        f"{generated(1, 40, '0123456789abcdef')} Fix the password reset",
        f'[{{"name": "BUILD", "value": "{generated(1)}"}}, {{"name": "TOKEN_URL"}}, {{"name": "TOKEN"}}]',
        f"Invalid API key. (req_{generated(1)})",
        f"The public key is {generated(1)}",
        "No credentials in vpc-0f3a9c2b1d4e5f678 subnet-0b1c2d3e4f5a67890",
        "<function get_password at 0x000001F3A9C2B1D0>",
        "invalid token in bundle main.8f3kD92xQp1Zr7Ty.js",
        "The secret is mounted in pod api-7d9f8b6c5d-x2x4z",
        "Hash the password with Pbkdf2PasswordEncoder or PBKDF2WithHmacSHA256, never with Base64Url.",
        "Newtonsoft.Json, Version=13.0.0.0, Culture=neutral, PublicKeyToken=30ad4fe6b2a6aeed",
        '<assemblyIdentity name="System.Memory" publicKeyToken="cc7b13ffcd2ddd51" />',
        f"No credentials? Use aws-actions/configure-aws-credentials@{generated(1, 40, '0123456789abcdef')} # v4",
        f"- name: Get a token\n  uses: actions/create-github-app-token@{generated(2, 40, '0123456789abcdef')}",
        f"Pin configure-aws-credentials to {generated(1, 40, '0123456789abcdef')}.",
        '{"id": "3f2a1b9c0d4e5f60", "name": "acme/secrets", "earlier_ids": ["9b1c2d3e4f5a6071", "0d4e5f603f2a1b9c"]}',
        '{"title": "invalid token", "conversation": "3f2a1b9c0d4e5f60"}',
        "The token expired at 2026-03-01T10:15:30Z",
        "Invalid client secret provided for the app 3f1c2a9b-7d10-4c2e-9a51-0b6f5d8e1c47.",
    ],
)
def test_ids_ports_and_paths_near_such_words_are_left_alone(text):
    assert find_credential(text) is None


@pytest.mark.parametrize(
    "words", ["I swapped the db password for", "the admin password is set at", "password: type in"]
)
def test_only_hexadecimal_after_a_preposition_is_taken_for_an_id(words):
    assert mask_credentials(f"{words} {generated(3)}") == f"{words} <redacted>"
