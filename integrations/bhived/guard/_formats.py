"""Credentials that their own shape gives away. To teach the guard a new one, add a row to FORMATS."""

import re
from functools import cache

from bhived.guard._scan import ALPHANUMERIC, Span, regex
from bhived.guard._values import is_sample_token
from bhived_spec import HIVE_KEY_PREFIX

_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-f]"
_URLSAFE = r"[\w-]"
_DOTTED = r"[\w-]{20,}(?:\.[\w-]{2,})*"
_BASE64 = r"[\w+/-]{30,}=*"

# The kind, its literal prefixes, and a pattern for what follows the prefix. Where rows overlap, the first
# names the kind. A token is taken to the end of its word, so lengths are minimums unless they end in \b.
FORMATS = (
    ("bhived key", f"{HIVE_KEY_PREFIX} bhv_", _URLSAFE + "{16}"),
    # Clouds and hosting
    ("AWS access key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    ("AWS session token", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", _BASE64),
    ("Amazon Bedrock key", "ABSK bedrock-api-key-", _BASE64),
    ("Google API key", "AIza AQ.Ab", _URLSAFE + "{30}"),
    ("Google OAuth token", "ya29. ya29.c. 1//0", _DOTTED),
    ("Google OAuth client secret", "GOCSPX-", _URLSAFE + "{20}"),
    ("Alibaba Cloud access key", "LTAI", _ALNUM + r"{16,20}\b"),
    ("Tencent Cloud key", "AKID", _ALNUM + r"{32}\b"),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{40}"),
    ("Cloudflare token", "cfut_ cfat_ cfk_", _ALNUM + "{40}"),
    ("Heroku key", "HRKU-", _URLSAFE + "{30}"),
    ("Fly.io token", "fo1_ fm1r_ fm1a_ fm2_", _BASE64),
    ("Netlify token", "nfp_ nfc_ nfo_ nfu_", _ALNUM + "{30}"),
    ("Vercel token", "vcp_ vci_ vca_ vcr_ vck_ vercel_blob_rw_", r"\w{24}"),
    ("Render key", "rnd_", _ALNUM + "{24}"),
    ("Tailscale key", "tskey-", _URLSAFE + "{20}"),
    ("Pulumi token", "pul-", _HEX + "{40}"),
    # Models
    ("Anthropic key", "sk-ant-", _URLSAFE + "{20}"),
    ("OpenRouter key", "sk-or-", _URLSAFE + "{20}"),
    ("Langfuse key", "sk-lf-", _URLSAFE + "{20}"),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", _URLSAFE + "{20}"),
    ("OpenAI-style key", "sk-", _URLSAFE + "{20}"),
    ("Hugging Face token", "hf_ api_org_", _ALNUM + "{30}"),
    ("Groq key", "gsk_", _ALNUM + "{30}"),
    ("xAI key", "xai-", _ALNUM + "{40}"),
    ("Perplexity key", "pplx-", _ALNUM + "{40}"),
    ("Replicate token", "r8_", _ALNUM + "{30}"),
    ("NVIDIA key", "nvapi-", _URLSAFE + "{40}"),
    ("Cerebras key", "csk-", _ALNUM + "{40}"),
    ("Fireworks key", "fw_", _ALNUM + "{22}"),
    ("Together key", "tgp_v1_", _URLSAFE + "{30}"),
    ("LangSmith key", "lsv2_pt_ lsv2_sk_ ls__", _ALNUM + "{30}"),
    ("LlamaCloud key", "llx-", _ALNUM + "{40}"),
    ("Pinecone key", "pcsk_", r"\w{40}"),
    ("Tavily key", "tvly-", _URLSAFE + "{24}"),
    ("Firecrawl key", "fc-", _HEX + r"{32}\b"),
    ("Jina key", "jina_", _URLSAFE + "{40}"),
    ("Weights & Biases key", "wandb_v1_", r"\w{40}"),
    # Code hosts, CI and package indexes
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20}"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- glsoat- gloas- glagent- GR1348941", _DOTTED),
    ("Atlassian token", "ATATT ATCTT ATBB", r"[\w=-]{24,}"),
    ("CircleCI token", "CCIPAT_ CCIPRJ_", r"\w{30}"),
    ("Buildkite token", "bkua_ bkct_", _ALNUM + "{40}"),
    ("SonarQube token", "squ_ sqp_ sqa_", _HEX + "{40}"),
    ("Sourcegraph token", "sgp_", r"\w{40}"),
    ("PyPI token", "pypi-Ag", _URLSAFE + "{30}"),
    ("npm token", "npm_", _ALNUM + "{30}"),
    ("RubyGems key", "rubygems_", _HEX + "{40}"),
    ("NuGet key", "oy2", r"[a-z0-9]{43}\b"),
    ("crates.io token", "cio", _ALNUM + r"{32}\b"),
    ("Docker token", "dckr_pat_ dckr_oat_", _URLSAFE + "{20}"),
    ("JFrog token", "AKCp cmVmdGtu", _ALNUM + "{50}"),
    # Chat and mail
    ("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxe.xoxp- xapp-", _URLSAFE + "{16}"),
    ("Slack cookie", "xoxd-", r"[\w%+/=-]{30,}"),
    ("Discord bot token", "MT Mj Mz ND NT Nj Nz OD OT", r"[\w-]{22,26}\.[\w-]{6}\.[\w-]{27}"),
    ("Meta access token", "EAA", _ALNUM + "{80}"),
    ("Twilio key", "SK", _HEX + r"{32}\b"),
    ("SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{16}"),
    ("Mailgun key", "key-", _HEX + r"{32}\b"),
    ("Brevo key", "xkeysib- xsmtpsib-", _HEX + "{40}"),
    ("Resend key", "re_", rf"{_ALNUM}{{8}}_{_ALNUM}{{20}}"),
    # Payments and shops
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM + "{16}"),
    ("webhook signing secret", "whsec_", r"[\w+/]{24,}=*"),
    ("Square token", "sq0atp- sq0csp- EAAA", _URLSAFE + "{22}"),
    ("Braintree token", "access_token$production$", r"\w{16}\$\w{32}"),
    ("Plaid token", "access-production- access-sandbox-", "[0-9a-f-]{36}"),
    ("Paddle key", "pdl_live_apikey_ pdl_sdbx_apikey_", r"\w{40}"),
    ("Shopify token", "shpat_ shpss_ shpca_ shppa_", _ALNUM + "{32}"),
    # Data, secrets and monitoring
    ("Databricks token", "dapi", _HEX + "{32}"),
    ("Supabase key", "sbp_ sb_secret_", _URLSAFE + "{24}"),
    ("PlanetScale credential", "pscale_tkn_ pscale_pw_ pscale_oauth_", _DOTTED),
    ("Neon key", "napi_", _ALNUM + "{50}"),
    ("Vault token", "hvs. hvb. hvr.", _URLSAFE + "{24}"),
    ("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{1,35}\.)?\w{40}"),
    ("1Password token", "ops_eyJ", _BASE64),
    ("age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50}"),
    ("Grafana token", "glsa_ glc_ eyJrIjoi", _BASE64),
    ("Sentry token", "sntrys_ sntryu_", r"[\w+/=]{40,}"),
    ("New Relic key", "NRAK- NRII- NRAA-", _URLSAFE + "{24}"),
    ("Dynatrace token", "dt0c01.", _DOTTED),
    ("PostHog key", "phx_", _ALNUM + "{40}"),
    # Other services
    ("Notion token", "ntn_ secret_", _ALNUM + "{40}"),
    ("Linear key", "lin_api_ lin_oauth_", _ALNUM + "{32}"),
    ("Figma token", "figd_", _URLSAFE + "{32}"),
    ("Postman key", "PMAK-", _URLSAFE + "{40}"),
    ("HubSpot token", "pat-na1- pat-na2- pat-eu1-", "[0-9a-f-]{36}"),
    ("Airtable token", "pat", rf"{_ALNUM}{{14}}\.{_HEX}{{64}}"),
    ("Dropbox token", "sl. sl.u.", _URLSAFE + "{100}"),
    ("Mapbox token", "sk.eyJ", _DOTTED),
    ("Apify token", "apify_api_", _ALNUM + "{30}"),
    ("secret key", "sk_", _ALNUM + "{32}"),
    # The header stops at a repeat of the prefix, which keeps the search linear.
    ("JSON Web Token", "eyJ", r"(?:(?![_-]eyJ)[\w-]){10,}\.[\w-]*(?:\.+[\w-]{8,})+"),
)

# Formats with no fixed start: the kind, a literal found in every token, and a pattern for the whole token.
UNPREFIXED_FORMATS = (
    ("Azure client secret", "Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    ("Azure key", "JQQJ99", _ALNUM + r"{52}JQQJ99\w{18}"),
    ("Terraform Cloud token", ".atlasv1.", _ALNUM + r"{14}\.atlasv1\.[\w=-]{50,}"),
    ("Telegram bot token", ":AA", r"(?:bot)?\d{6,12}:AA[\w-]{30}"),
    ("Mailchimp key", "-us", _HEX + r"{32}-us\d\d?\b"),
)

# No token is part of a longer word or of base64 data, but one may follow an escape.
_TOKEN_START = r"(?:(?<![A-Za-z0-9+])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-f]{4}))"
_SHORTEST_TOKEN = 20
_TOKEN_BYTES = (ALPHANUMERIC + "_-.:/+~$%").encode()
_OTHER_BYTES_TO_SPACES = bytes(byte if byte in _TOKEN_BYTES else 32 for byte in range(256))
_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyz_-./~:"

_ROWS = [(kind, prefix, prefix, body) for kind, prefixes, body in FORMATS for prefix in prefixes.split()]
_ROWS += [(kind, hint, "", body) for kind, hint, body in UNPREFIXED_FORMATS]


def find_formats(text: str) -> list[Span]:
    candidates = _candidates(text)
    if not candidates:
        return []
    return [
        (*match.span(), kind)
        for kind, hint, prefix, body in _ROWS
        if hint in candidates
        for match in _pattern(prefix, body).finditer(text)
        if not is_sample_token(match[1])
    ]


def _candidates(text: str) -> str:
    """The long words of the text, without the names and paths that fill a traceback."""
    words = text.encode("ascii", "replace").translate(_OTHER_BYTES_TO_SPACES).split()
    return b" ".join([word for word in set(words) if len(word) >= _SHORTEST_TOKEN and not _is_name(word)]).decode()


def _is_name(word: bytes) -> bool:
    capitals_and_digits = len(word.translate(None, _NAME_BYTES))
    return capitals_and_digits < (6 if b"/" in word else 3) and not word[-20:].isalnum()


@cache
def _pattern(prefix: str, body: str) -> re.Pattern[str]:
    # The prefix comes before the look back, because `re` skips ahead quickly to a literal start.
    literal = re.escape(prefix)
    return regex(rf"{literal}(?<={_TOKEN_START}{literal})({body}[\w-]*)")
