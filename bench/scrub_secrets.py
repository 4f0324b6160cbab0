"""Made-up secrets, and the places where developers leave them. Nothing here reads the scrubber's rules."""

import base64
import json
import random
import string
import textwrap
import uuid
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

B62 = string.ascii_letters + string.digits
URL = B62 + "-_"
B64 = B62 + "+/"
HEX = "0123456789abcdef"
B32 = string.ascii_uppercase + "234567"
CAPS = string.ascii_uppercase + string.digits
SMALL = string.ascii_lowercase + string.digits
NUM = string.digits

# A format is a run of literals and (alphabet, length) pairs.
FORMATS = {
    "AWS access key": ["AK", "IA", (B32, 16)],
    "AWS temporary key": ["AS", "IA", (B32, 16)],
    "GitHub classic": ["ghp_", (B62, 36)],
    "GitHub OAuth": ["gho_", (B62, 36)],
    "GitHub fine-grained": ["github_pat_11", (CAPS, 7), (B62, 13), "_", (B62, 59)],
    "GitLab": ["glpat-", (URL, 20)],
    "GitLab runner": ["glrt-", (URL, 20)],
    "Slack bot": ["xoxb-", (NUM, 13), "-", (NUM, 13), "-", (B62, 24)],
    "Slack user": ["xoxp-", (NUM, 12), "-", (NUM, 12), "-", (NUM, 13), "-", (HEX, 32)],
    "Stripe": ["sk_live_51", (B62, 97)],
    "Stripe restricted": ["rk_live_", (B62, 24)],
    "Stripe webhook": ["whsec_", (B62, 32)],
    "OpenAI legacy": ["sk-", (B62, 20), "T3Blb", "kFJ", (B62, 20)],
    "OpenAI project": ["sk-proj-", (URL, 74), "T3Blb", "kFJ", (URL, 74)],
    "Anthropic": ["sk-ant-api03-", (URL, 93), "AA"],
    "OpenRouter": ["sk-or-v1-", (HEX, 64)],
    "DeepSeek": ["sk-", (HEX, 32)],
    "Google API": ["AIzaSy", (URL, 33)],
    "Google OAuth secret": ["GOCSPX-", (URL, 28)],
    "Google access token": ["ya29.a0", (URL, 160)],
    "Azure client secret": [(B62, 3), "8Q~", (URL + "~.", 33), (B62, 1)],
    "Hugging Face": ["hf_", (string.ascii_letters, 34)],
    "Groq": ["gsk_", (B62, 52)],
    "Replicate": ["r8_", (B62, 37)],
    "Perplexity": ["pplx-", (B62, 48)],
    "npm": ["npm_", (B62, 36)],
    "PyPI": ["pypi-AgEIcHlw", "aS5vcmc", (URL, 140)],
    "RubyGems": ["rubygems_", (HEX, 48)],
    "Docker Hub": ["dckr_pat_", (URL, 27)],
    "SendGrid": ["SG.", (URL, 22), ".", (URL, 43)],
    "Twilio": ["SK", (HEX, 32)],
    "Mailchimp": [(HEX, 32), "-us", (NUM, 2)],
    "Mailgun": ["key-", (HEX, 32)],
    "Telegram": [(NUM, 10), ":AA", (URL, 33)],
    "Discord": ["MT", (B62, 24), ".G", (URL, 5), ".", (URL, 38)],
    "DigitalOcean": ["dop_v1_", (HEX, 64)],
    "Shopify": ["shpat_", (HEX, 32)],
    "Square": ["sq0csp-", (URL, 43)],
    "Vault": ["hvs.CAES", (URL, 91)],
    "Terraform Cloud": [(B62, 14), ".atlasv1.", (B62, 67)],
    "Databricks": ["dapi", (HEX, 32)],
    "Doppler": ["dp.st.prd.", (B62, 43)],
    "Linear": ["lin_api_", (B62, 40)],
    "Notion": ["ntn_", (NUM, 11), (B62, 35)],
    "Postman": ["PMAK-", (HEX, 24), "-", (HEX, 34)],
    "Grafana": ["glsa_", (B62, 32), "_", (HEX, 8)],
    "New Relic": ["NRAK-", (CAPS, 27)],
    "Atlassian": ["ATATT3xFfGF0", (URL, 171), "=", (HEX.upper(), 8)],
    "Supabase": ["sbp_", (HEX, 40)],
    "Tailscale": ["tskey-auth-k", (B62, 10), "CNTRL-", (B62, 33)],
}
# Keys that no prefix gives away: Datadog's, Cohere's, AWS's secret half, `openssl rand` and the like.
PLAIN = [(HEX, 32), (HEX, 40), (HEX, 64), (B62, 24), (B62, 40), (B64, 40), (URL, 43), (SMALL, 32)]
WORDS = "summer dragon monkey falcon coffee purple tiger winter rocket shadow maple river banana hunter"

# A place is (file suffix, template). The suffix lets a file scanner pick its parser.
ANYWHERE = [
    ("txt", "§"),
    ("txt", "I pasted § into the dashboard and it worked."),
    ("txt", "Deploys broke after we rotated it; the new one is §."),
    ("md", "- staging: `§` (expires in March)"),
    ("md", "| ci | § | owned by platform |"),
    ("md", "Use **§** for now"),
    ("txt", "新しい値は§です。"),
    ("log", "2025-03-01T10:22:31Z ERROR request failed (401) using [§], retrying"),
    ("log", "\x1b[31merror\x1b[0m rejected \x1b[1m§\x1b[0m"),
    ("py", 'client = Client("§", timeout=30)'),
    ("json", '{"args": ["--with", "§"], "cwd": "/srv"}'),
    ("json", '{"stdout": "ok\\n§\\ndone"}'),
    ("sh", "echo § | pbcopy"),
    ("csv", "deploy,§,2025-01-04"),
    ("txt", "https://example.org/cb?next=%2Fa%3Fv%3D¶&lang=en"),
]
NAMED = [
    ("env", "SERVICE_API_KEY=§"),
    ("env", "DEBUG=1\r\nSESSION_SECRET='§'\r\nPORT=80"),
    ("sh", 'export DEPLOY_TOKEN="§" && make release'),
    ("sh", "docker run -e ACCESS_TOKEN=§ --rm app:1.4"),
    ("sh", "curl -H 'Authorization: Bearer §' https://api.example.org/v1/items"),
    ("sh", 'curl -H "x-api-key: §" https://api.example.org/'),
    ("sh", "tool sync --api-key § --verbose"),
    ("sh", "aws configure set aws_secret_access_key §"),
    ("ps1", '$env:AUTH_TOKEN = "§"'),
    ("txt", "FROM node:22\nENV NPM_TOKEN §"),
    ("json", '{"name": "prod", "apiKey": "§", "retries": 3}'),
    ("json", '{"body": "{\\"client_secret\\":\\"§\\"}"}'),
    ("yaml", "service:\n  auth_token: §\n  region: eu"),
    ("yaml", "env:\n  - name: API_TOKEN\n    value: §"),
    ("toml", '[remote]\nsecret_key = "§"'),
    ("ini", "[default]\naws_secret_access_key = §"),
    ("xml", "<config><apiKey>§</apiKey></config>"),
    ("js", "const client = new Client({ accessToken: '§' });"),
    ("go", 'apiKey := "§"'),
    ("py", 'API_KEY: str = "§"'),
    ("py", 'os.environ["SERVICE_TOKEN"] = "§"'),
    ("rb", "config = { :api_secret => '§' }"),
    ("txt", "GET https://api.example.org/v2/search?q=a&api_key=¶&n=5"),
    ("txt", "git clone https://ci:¶@git.example.org/team/app.git"),
    ("txt", "The API key for the billing sandbox is §, ask before rotating."),
    ("txt", "Remember my access token: §"),
    ("md", "**Client secret:** `§`"),
    ("txt", "log in with the token § and then pick a workspace"),
]
PASSWORDS = [
    ("env", "DB_PASSWORD=§"),
    ("env", 'SMTP_PASS="§"'),
    ("sh", "PGPASSWORD='§' psql -h db -U app"),
    ("sh", "mysql -h db -u root -p'§' shop"),
    ("sh", "curl -u 'admin:§' https://ci.example.org/api"),
    ("sh", "sshpass -p '§' ssh pi@10.0.0.5"),
    ("sh", "backup --user app --password=§ --all"),
    ("sh", "docker login -u robot -p § registry.example.org"),
    ("txt", "postgresql://app:¶@db.internal:5432/shop?sslmode=require"),
    ("txt", "The queue is at amqp://worker:§@mq.example.org/jobs now."),
    ("txt", "Server=db;Database=shop;User Id=sa;Password=§;Encrypt=true"),
    ("json", '{"user": "app", "password": "§"}'),
    ("yaml", "database:\n  user: app\n  password: §\n  pool: 5"),
    ("properties", "spring.datasource.password=§"),
    ("xml", "<server><id>nexus</id><password>§</password></server>"),
    ("py", "conn = connect(host='db', user='app', passwd='§')"),
    ("java", 'String dbPassword = "§";'),
    ("sql", "ALTER ROLE app WITH PASSWORD '§';"),
    ("txt", "The admin password is § until Friday."),
    ("txt", "My password for the staging VPN is §."),
    ("txt", "I changed the root password to § yesterday"),
    ("txt", "Sign in as admin with password § on the router"),
    ("txt", "user: ops, password: §"),
    ("md", "Wi-Fi passphrase: `§`"),
]


class Sample(NamedTuple):
    family: str
    suffix: str
    text: str
    secret: str  # As it stands in the text.


def _token(chance: random.Random, parts: list) -> str:
    return "".join(p if isinstance(p, str) else "".join(chance.choices(p[0], k=p[1])) for p in parts)


def _password(chance: random.Random) -> str:
    word, other = chance.sample(WORDS.split(), 2)
    return chance.choice(
        [
            _token(chance, [(B62, chance.randint(10, 24))]),
            _token(chance, [(B62 + "!@#$%^*-_+", chance.randint(12, 24))]),
            f"{word.title()}{chance.randint(1, 2030)}{chance.choice('!#$*')}",
            f"{word}{chance.randint(1, 999)}",
            f"{word}-{other}-{chance.randint(10, 99)}",
            (word.title() + other).replace("o", "0").replace("e", "3").replace("a", "@") + "1",
        ]
    )


def _jwt(chance: random.Random) -> str:
    claims = {"sub": _token(chance, [(NUM, 9)]), "exp": chance.randint(10**9, 2 * 10**9)}
    parts = [b'{"alg":"HS256","typ":"JWT"}', json.dumps(claims).encode(), chance.randbytes(32)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def _key_blocks(chance: random.Random) -> Iterator[Sample]:
    label = chance.choice(["RSA ", "EC ", "OPENSSH ", "ENCRYPTED ", ""]) + "PRIVATE" + " KEY"
    body = base64.encodebytes(chance.randbytes(chance.randint(100, 1200))).decode()
    opening = f"-----BEGIN {label}-----\n{body}"
    block = f"{opening}-----END {label}-----\n"
    for suffix, text in [
        ("txt", f"Here is the deploy key:\n{block}Keep it safe."),
        ("txt", block.replace("\n", "\r\n")),
        ("json", json.dumps({"type": "service_account", "pem": block})),
        ("yaml", "tls: |\n" + textwrap.indent(block, "  ")),
        ("md", textwrap.indent(block, "> ")),
        ("env", "PEM=" + block.replace("\n", " ")),
        ("txt", f"The paste was cut off: {opening}"),
    ]:
        yield Sample("private keys", suffix, text, body)


def _placed(family: str, place: tuple[str, str], secret: str) -> Sample:
    """In a template, `§` is the secret and `¶` the secret URL-encoded."""
    suffix, template = place
    written = quote(secret, safe="") if "¶" in template else secret
    return Sample(family, suffix, template.replace("¶", "§").replace("§", written), written)


def samples(seed: int) -> Iterator[Sample]:
    chance = random.Random(seed)
    for place in ANYWHERE + NAMED:
        for parts in FORMATS.values():
            yield _placed("provider tokens", place, _token(chance, parts))
        for _ in range(4):
            yield _placed("JWTs", place, _jwt(chance))
    for place in NAMED:
        for _ in range(4):
            for part in PLAIN:
                yield _placed("keys with no prefix", place, _token(chance, [part]))
            yield _placed(
                "keys with no prefix", place, str(uuid.UUID(int=chance.getrandbits(128), version=4))
            )
    for place in PASSWORDS:
        for _ in range(42):
            yield _placed("passwords", place, _password(chance))
    for _ in range(25):
        yield from _key_blocks(chance)
