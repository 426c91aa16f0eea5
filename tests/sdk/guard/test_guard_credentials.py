"""Every token here is drawn at run time, so that no scanner finds one in the repository."""

import base64
import json
import random
import re
import string
import textwrap

import pytest

from bhived.guard import _credentials, add_pattern, find_credential, mask_credentials
from bhived.guard._formats import FORMATS, UNPREFIXED_FORMATS
from bhived_spec import HIVE_KEY_PREFIX

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALNUM,
    "u": ALNUM + "-_",
    "b": ALNUM + "+/",
    "h": "0123456789abcdef",
    "d": string.digits,
    "U": string.ascii_uppercase + "234567",
    "l": string.ascii_lowercase + string.digits,
}
UUID = "{h8}-{h4}-{h4}-{h4}-{h12}"


def draw(shape, seed=0):
    """The shape with each `{a20}` filled by that many characters from one of ALPHABETS."""
    rng = random.Random(f"{shape}{seed}")
    return re.sub(r"\{(\w)(\d+)\}", lambda m: "".join(rng.choices(ALPHABETS[m[1]], k=int(m[2]))), shape)


TOKENS = {
    "bhived key": [HIVE_KEY_PREFIX + "{u43}", "bhv_{a32}"],
    "AWS access key": ["AKIA{U16}", "ASIA{U16}"],
    "AWS session token": ["IQoJb3JpZ2lu{b600}=="],
    "Amazon Bedrock key": ["ABSK{b120}="],
    "Google API key": ["AIzaSy{u33}"],
    "Google OAuth token": ["ya29.a0{u160}", "ya29.c.{u200}", "1//0g{u98}"],
    "Google OAuth client secret": ["GOCSPX-{u28}"],
    "Azure client secret": ["{a3}8Q~{u20}~.{a12}"],
    "Azure key": ["{a52}JQQJ99{a26}"],
    "Alibaba Cloud access key": ["LTAI{a20}"],
    "Tencent Cloud key": ["AKID{a32}"],
    "DigitalOcean token": ["dop_v1_{h64}"],
    "Cloudflare token": ["cfut_{a48}"],
    "Heroku key": ["HRKU-AA{u58}"],
    "Fly.io token": ["fm2_{b200}"],
    "Netlify token": ["nfp_{a36}"],
    "Vercel token": ["vcp_{a56}"],
    "Render key": ["rnd_{a28}"],
    "Tailscale key": ["tskey-auth-{a17}-{a32}"],
    "Pulumi token": ["pul-{h40}"],
    "Terraform Cloud token": ["{a14}.atlasv1.{a67}"],
    "Anthropic key": ["sk-ant-api03-{u93}AA"],
    "OpenRouter key": ["sk-or-v1-{h64}"],
    "Langfuse key": ["sk-lf-" + UUID],
    "OpenAI key": ["sk-proj-{u156}"],
    "OpenAI-style key": ["sk-{a48}", "sk-{h32}"],
    "Hugging Face token": ["hf_{a34}"],
    "Groq key": ["gsk_{a52}"],
    "xAI key": ["xai-{a80}"],
    "Perplexity key": ["pplx-{a48}"],
    "Replicate token": ["r8_{a37}"],
    "NVIDIA key": ["nvapi-{u64}"],
    "Cerebras key": ["csk-{l48}"],
    "Fireworks key": ["fw_{a24}"],
    "Together key": ["tgp_v1_{u43}"],
    "LangSmith key": ["lsv2_pt_{h32}_{h10}"],
    "LlamaCloud key": ["llx-{a48}"],
    "Pinecone key": ["pcsk_{a6}_{a63}"],
    "Tavily key": ["tvly-dev-{a32}"],
    "Firecrawl key": ["fc-{h32}"],
    "Jina key": ["jina_{h32}{u28}"],
    "Weights & Biases key": ["wandb_v1_{a27}_{a49}"],
    "GitHub token": ["ghp_{a36}", "ghs_{a36}", "github_pat_{a22}_{a59}"],
    "GitLab token": ["glpat-{u20}", "glpat-{u40}.01.{l9}"],
    "Atlassian token": ["ATATT3{u170}={U8}"],
    "CircleCI token": ["CCIPAT_{a22}_{h40}"],
    "Buildkite token": ["bkua_{h40}"],
    "SonarQube token": ["squ_{h40}"],
    "Sourcegraph token": ["sgp_{h16}_{h40}"],
    "PyPI token": ["pypi-AgEI{u170}"],
    "npm token": ["npm_{a36}"],
    "RubyGems key": ["rubygems_{h48}"],
    "NuGet key": ["oy2{l43}"],
    "crates.io token": ["cio{a32}"],
    "Docker token": ["dckr_pat_{u27}"],
    "JFrog token": ["AKCp{a69}"],
    "Slack token": ["xoxb-{d12}-{d13}-{a24}", "xapp-1-A{U10}-{d13}-{h64}"],
    "Slack cookie": ["xoxd-{a40}%2F{a40}%3D"],
    "Discord bot token": ["MT{a24}.{u6}.{u38}"],
    "Telegram bot token": ["{d10}:AA{u33}"],
    "Meta access token": ["EAAG{a180}"],
    "Twilio key": ["SK{h32}"],
    "SendGrid key": ["SG.{u22}.{u43}"],
    "Mailgun key": ["key-{h32}"],
    "Mailchimp key": ["{h32}-us14"],
    "Brevo key": ["xkeysib-{h64}-{a16}"],
    "Resend key": ["re_{a8}_{a24}"],
    "Stripe key": ["sk_live_{a99}", "rk_test_{a24}"],
    "webhook signing secret": ["whsec_{a32}"],
    "Square token": ["sq0csp-{u43}", "EAAA{u60}"],
    "Braintree token": ["access_token$production${l16}${h32}"],
    "Plaid token": ["access-production-" + UUID],
    "Paddle key": ["pdl_live_apikey_{l26}_{a22}_{a3}"],
    "Shopify token": ["shpat_{h32}"],
    "Databricks token": ["dapi{h32}-2"],
    "Supabase key": ["sbp_{h40}", "sb_secret_{u31}"],
    "PlanetScale credential": ["pscale_pw_{u43}"],
    "Neon key": ["napi_{l64}"],
    "Vault token": ["hvs.{u90}"],
    "Doppler token": ["dp.st.prd.{a43}"],
    "1Password token": ["ops_eyJ{b400}"],
    "age secret key": ["AGE-SECRET-KEY-1{U58}"],
    "Grafana token": ["glsa_{a32}_{h8}"],
    "Sentry token": ["sntrys_eyJ{b120}=_{b43}"],
    "New Relic key": ["NRAK-{U27}"],
    "Dynatrace token": ["dt0c01.{U24}.{U64}"],
    "PostHog key": ["phx_{a47}"],
    "Notion token": ["ntn_{a46}", "secret_{a43}"],
    "Linear key": ["lin_api_{a40}"],
    "Figma token": ["figd_{u40}"],
    "Postman key": ["PMAK-{h24}-{h34}"],
    "HubSpot token": ["pat-na1-" + UUID],
    "Airtable token": ["pat{a14}.{h64}"],
    "Dropbox token": ["sl.{u140}"],
    "Mapbox token": ["sk.eyJ{u80}.{u22}"],
    "Apify token": ["apify_api_{a36}"],
    "secret key": ["sk_{h48}"],
    "JSON Web Token": ["eyJ{u33}.eyJ{u120}.{u43}", "eyJ{u33}..{u16}.{u80}.{u22}"],
}


def test_every_format_has_a_sample():
    assert set(TOKENS) == {row[0] for row in FORMATS + UNPREFIXED_FORMATS}


@pytest.mark.parametrize(("kind", "shape"), [(kind, shape) for kind in TOKENS for shape in TOKENS[kind]])
def test_a_token_is_named_and_masked_whole(kind, shape):
    for seed in range(30):
        text = f"It failed with {draw(shape, seed)} again."
        assert find_credential(text) == kind
        assert mask_credentials(text) == "It failed with <redacted> again."


@pytest.mark.parametrize(
    "setting",
    [
        "§",
        "令牌是§请检查",
        "first\\n§\\nlast",
        "first\r\n§\r\n",
        "use%20§",
        "\\u0022§\\u0022",
        "\x1b[31m§\x1b[0m",
        "İİİ \ud83d `§`",
        "https://§@github.com/acme/app.git",
        "https://x-access-token:§@github.com/acme/app.git",
        "Client(token='§')",
    ],
)
def test_a_token_is_found_wherever_it_stands(setting):
    text = setting.replace("§", draw("ghp_{a36}"))
    assert find_credential(text) == "GitHub token"
    assert mask_credentials(text) == setting.replace("§", "<redacted>")


PASSWORD_SETTINGS = [
    "DB_PASSWORD=§",
    "export PGPASSWORD='§' && psql",
    "HOST=db\r\nSMTP_PASS=§\r\nPORT=25",
    "HOST=db\\nMYSQL_PWD=§\\nPORT=25",
    "docker run -e POSTGRES_PASSWORD=§ postgres:17",
    "ENV ADMIN_PASSWORD=§",
    "DB_PASSWORD=${DB_PASSWORD:-§}",
    "$env:DB_PASSWORD = '§'",
    '{"user": "app", "password": "§", "port": 5432}',
    '"{\\"dbPassword\\":\\"§\\",\\"port\\":1}"',
    "{&quot;password&quot;:&quot;§&quot;}",
    "db:\n  password: §\n  port: 5432",
    "db:\n  password: § # rotate",
    "- name: DB_PASSWORD\n  value: §\n",
    '{"name": "DB_PASSWORD", "value": "§"}',
    '[db]\npassword = "§"',
    "[client]\npassword = §\nport = 3306",
    "[client]\npassword=§\nport=3306",
    "spring.datasource.password=§",
    "<password>§</password>",
    '<add key="SmtpPassword" value="§" />',
    "connect(user='app', passwd='§')",
    "connect(user='app', password=b'§')",
    "Settings(password=SecretStr('§'))",
    'password: str = "§"',
    "os.environ['DB_PASSWORD'] = '§'",
    "os.getenv('DB_PASSWORD', '§')",
    'dataSource.setPassword("§");',
    "'password' => '§',",
    'password := "§"',
    "requests.get(url, auth=('alice', '§'))",
    "HTTPBasicAuth('alice', '§')",
    "smtp.login('alice', '§')",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver={ODBC};UID=sa;PWD=§;",
    "host=db user=app password=§ dbname=shop",
    "jdbc:mysql://db/shop?user=app&password=§&ssl=true",
    "jdbc:oracle:thin:app/§@db:1521/shop",
    "postgresql+psycopg://app:§@db:5432/shop",
    "redis://:§@cache:6379/0",
    "smtp://alice@acme.io:§@mail.acme.io:587",
    "app:§@tcp(db:3306)/shop",
    "curl -sS -u alice:§ https://acme.io",
    "curl https://acme.io \\\n  --user 'alice:§'",
    "mysql -u root -p§ shop",
    "docker login -u alice -p § registry",
    "sshpass -p '§' ssh web",
    "redis-cli -h cache -a § ping",
    "tool --password § --verbose",
    "tool --db-password=§ --verbose",
    "Command '['tool', '--password', '§']' returned 1",
    "openssl rsa -passin pass:§ -in a.pem",
    "machine acme.io\n  login alice\n  password §\n",
    "db:5432:shop:app:§",
    "CREATE USER app WITH PASSWORD '§';",
    "alter user app with password '§';",
    "CREATE USER app IDENTIFIED BY '§';",
    "数据库密码：§，请检查",
    "**Password:** §",
    "user:alice password:§",
    "user: alice, password: §, port: 25",
    "Login{user=alice, password=§}",
    'my password is "§"',
    '<property name="password">§</property>',
    "{\\u0022password\\u0022:\\u0022§\\u0022}",
    "next=password%3D§",
    "machine acme.io password § login alice",
    "echo '§' | docker login --password-stdin",
    "sqlplus app/§@shop",
    "mariadb -u app -p§",
    "sqlcmd -S db -U sa -P '§'",
    "ConvertTo-SecureString '§' -AsPlainText",
]


@pytest.mark.parametrize("password", ["sunshine", "hunter2", "Summer2024!", "Tr0ub4dor&3", "p@ssW0rd#1", "größe77"])
@pytest.mark.parametrize("setting", PASSWORD_SETTINGS)
def test_a_human_password_is_masked_and_its_setting_kept(setting, password):
    assert mask_credentials(setting.replace("§", password)) == setting.replace("§", "<redacted>")


@pytest.mark.parametrize(
    ("setting", "shape", "kind"),
    [
        ("aws_secret_access_key = §", "{b40}", "secret"),
        ("aws configure set aws_secret_access_key §", "{b40}", "secret"),
        ('SECRET_KEY = "§"', "django-insecure-{l9}(#{l9}$*^{l9})=+{l9}", "secret"),
        ("JWT_SECRET=§", "bluewhale", "secret"),
        ("client_id=web&client_secret=§&scope=read", "{u32}", "secret"),
        ("Headers({'x-api-key': '§'})", "{h32}", "API key"),
        ("[('x-api-key', '§')]", UUID, "API key"),
        ('curl -H "X-API-Key: §" https://acme.io', "{a24}", "API key"),
        ("AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net", "{b86}==", "API key"),
        ("MISTRAL_KEY=§", "{a32}", "key"),
        ("https://acme.io/v1?key=§&q=1", "{a32}", "key"),
        ("client-key-data: §", "{b300}", "key"),
        ("//registry/:_authToken=§", UUID, "token"),
        ('{"auths": {"registry": {"auth": "§"}}}', "{a30}==", "token"),
        ("my token is §.", "{h40}", "token"),
        ("token: >-\n  §\nnext: 1", "{a40}", "token"),
        ("API_TOKEN_FOR_CI=§", "{a30}", "secret"),
        ("Cookie: theme=dark; sessionid=§; lang=en", "{l32}", "session cookie"),
        ("Set-Cookie: connect.sid=§; Path=/", "s%3A{a32}.{a43}", "session cookie"),
        ("Cookie: theme=dark; shop=§", "{a32}", "session cookie"),
        ("Authorization: Bearer §", "{a40}", "authorization header"),
        ("{'Authorization': 'Basic §'}", base64.b64encode(b"bob:tulip").decode(), "authorization header"),
        ('header("Authorization", "Token §")', "{h40}", "authorization header"),
        ("sent Bearer § twice", "{a40}", "bearer token"),
        ("https://b.s3.amazonaws.com/a?X-Amz-Expires=60&X-Amz-Signature=§", "{h64}", "signed URL"),
        ("https://a.blob.core.windows.net/c?sp=r&sig=§&se=1", "{a20}%2B{a22}%3D", "signed URL"),
        ("https://hooks.slack.com/services/§", "T{U8}/B{U10}/{a24}", "webhook URL"),
        ("https://discord.com/api/webhooks/§", "{d18}/{u68}", "webhook URL"),
        ("https://§@o1.ingest.sentry.io/2", "{h32}", "token in a URL"),
        ("curl -u §: https://acme.io", "{a32}", "token in a command"),
        ("mongodb://app:§@db/shop", "{a8}/{a4}#{a4}", "password in a URL"),
        ('passphrase = "§"', "correct horse battery staple", "password"),
        ('{"password": "§"}', '{a6}\\"{a6}', "password"),
        ("DB_PASSWORD=§\nPORT=1", "X{a5}9({a4};{a4})", "password"),
        ("password: §", "{d8}", "password"),
        ("SMTP_PASSWORD=§\nPORT=587", "qhzt mwpa kdue xbrn", "password"),
        ("Incorrect API key provided: §.", "{a32}", "API key"),
        ("https://acme.io/callback?code=§&state=1", "{a40}", "code in a URL"),
        ("https://hooks.zapier.com/hooks/catch/§", "{d8}/b{d2}{l4}", "webhook URL"),
        ("Private-Lines: 2\n§\nPrivate-MAC: 0", "{b64}\n{b8}", "private key"),
        ("The admin password is §.", "Winter2031", "password"),
        ("password=§", "{a5000}", "password"),
    ],
)
def test_a_secret_is_known_by_its_setting(setting, shape, kind):
    for seed in range(20):
        text = setting.replace("§", draw(shape, seed))
        assert find_credential(text) == kind
        assert mask_credentials(text) == setting.replace("§", "<redacted>")


KEY_BODY = "\n".join(textwrap.wrap(draw("{b330}=="), 64, break_on_hyphens=False))


def pem(label="RSA PRIVATE KEY", body=KEY_BODY):
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----"


@pytest.mark.parametrize("label", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize(
    "write",
    [
        str,
        json.dumps,
        lambda key: json.dumps(json.dumps(key)),
        lambda key: key.replace("\n", "\r\n"),
        lambda key: key.replace("\n", " "),
        lambda key: key.replace("\n", ""),
        lambda key: key.replace("\n", '\\n" +\n  "'),
        lambda key: textwrap.indent(key, "    "),
        lambda key: json.dumps(key).replace("/", "\\/"),
        lambda key: json.dumps({"private_key": key}),
    ],
)
def test_a_private_key_loses_its_whole_body(label, write):
    assert find_credential(write(pem(label))) == "private key"
    assert mask_credentials(write(pem(label))) == write(pem(label, "<redacted>"))


def test_an_encrypted_private_key_loses_its_headers_too():
    body = f"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{draw('{h32}')}\n\n{KEY_BODY}"
    assert mask_credentials(pem(body=body)) == pem(body="<redacted>")


@pytest.mark.parametrize("length", [60, 100, 105, 200, 364])
@pytest.mark.parametrize("after", ["", "\nValueError: could not read the key"])
def test_a_private_key_without_its_end(length, after):
    assert mask_credentials(pem()[:length] + after) == pem().split("\n")[0] + "\n<redacted>" + after


def test_a_private_key_without_its_start():
    assert mask_credentials(pem()[100:]) == "<redacted>\n" + pem().split("\n")[-1]


@pytest.mark.parametrize("label", ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY", "OPENSSH PRIVATE KEY"])
def test_a_private_key_in_base64(label):
    assert mask_credentials("tls: " + base64.b64encode(pem(label).encode()).decode()) == "tls: <redacted>"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "password=<your-password>",
        "password: <your password here>",
        "PASSWORD=${DB_PASSWORD} TOKEN=$TOKEN SECRET=$(cat secret) KEY=%API_KEY%",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'password: "{{ vault_password }}"',
        "password = os.environ['DB_PASSWORD']",
        "password = getpass()",
        "password: process.env.DB_PASSWORD,",
        "connect(password=password, token=token2, secret=args.secret)",
        "connect(user=user, password=hashed)",
        "self.password = entered",
        "def login(password: str, token: Optional[str] = None): ...",
        "password: SecretStr",
        "password: The password of the account.",
        "password=xxxx PASSWORD=changeme pwd=**** passwd=...",
        "POSTGRES_PASSWORD=mysecretpassword",
        "api_key='YOUR_API_KEY'",
        "api_key='sk-your-openai-api-key-goes-here'",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
        "postgres://user:password@localhost/db postgres://postgres:postgres@db/app",
        'f"postgres://{user}:{password}@{host}/db"',
        "http://localhost:3000/@vite/client and ssh://git@github.com:22/a/b",
        "Authorization: Bearer <token>",
        "Authorization: Basic " + base64.b64encode(b"username:password").decode(),
        "Use Bearer authentication with the token endpoint.",
        'FATAL: password authentication failed for user "app"',
        "Access denied for user 'root'@'localhost' (using password: YES)",
        '{"password": "This field is required."}',
        '{"password": ["too short"]}',
        "PASSWORD_FILE=/run/secrets/db PWD=/srv/app password_min_length=12",
        "max_tokens=4096 token_type=bearer tokenizer=cl100k_base eos_token='<|endoftext|>'",
        "cache_key=" + draw("{h32}"),
        "next_page_token=" + draw("{a32}"),
        "commit " + draw("{h40}") + " request " + draw(UUID),
        "secretName: tls-cert-2024\nsecret: my-app-tls",
        "pip install sk-learn-compatible-estimators-v2; hf_hub_download(repo)",
        "docker login --password-stdin; mysql -u root -p shop; docker run -p 80:80 -u 1000:1000",
        "the password is hashed with argon2id",
        "if password == entered: pass",
        "--- PASS: TestLogin2 (0.01s)",
        "session_id=" + draw(UUID) + " key: " + draw(UUID),
        "run it with --password because it asks otherwise",
        "'password' => 'required|min:8|confirmed'",
        '<label for="password">Kennwort</label>',
        "arn:aws:secretsmanager:us-east-1:1:secret:prod-Ab3dEf",
        """pw = getpass("Password: ").strip(); dsn = "password="+entered+";" """,
        "Pass `password=` or else use `ssl=True`.",
        pem(body="..."),
        pem("PUBLIC KEY"),
        pem("CERTIFICATE"),
    ],
)
def test_honest_text_is_left_alone(text):
    assert find_credential(text) is None
    assert mask_credentials(text) == text


def test_the_first_credential_is_named_and_all_are_masked():
    text = draw("redis://:{a12}@cache then hf_{a34}")
    assert find_credential(text) == "password in a URL"
    assert mask_credentials(text) == "redis://:<redacted>@cache then <redacted>"


def test_text_that_keeps_uncovering_credentials_is_dropped_whole():
    cookies = "; ".join(draw("c={a24}", seed) for seed in range(400))
    assert mask_credentials(f"Cookie: {cookies}") == "<redacted>"


class TestUserPatterns:
    @pytest.fixture(autouse=True)
    def forget_patterns(self, monkeypatch):
        monkeypatch.setattr(_credentials, "_user_patterns", [])

    @pytest.mark.parametrize("pattern", [r"ACME-\d{6}", re.compile(r"acme-\d{6}", re.IGNORECASE)])
    def test_a_match_is_a_credential(self, pattern):
        add_pattern("Acme token", pattern)
        assert find_credential("use ACME-123456") == "Acme token"
        assert mask_credentials("<redacted> ACME-123456 now") == "<redacted> <redacted> now"

    def test_a_pattern_does_not_find_its_own_mask(self):
        add_pattern("code word", r"red\w*")
        assert mask_credentials("the redwood plan") == "the <redacted> plan"
        assert find_credential("the <redacted> plan") is None

    @pytest.mark.parametrize("pattern", ["(", "", "a*", b"bytes", None])
    def test_a_bad_pattern_is_refused(self, pattern):
        with pytest.raises(ValueError, match="The pattern for 'Acme token'"):
            add_pattern("Acme token", pattern)

    def test_a_pattern_needs_a_kind(self):
        with pytest.raises(ValueError, match="needs a kind"):
            add_pattern(" ", "ACME")
