import json
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hub.errors import InvalidInput
from hub.gate import call
from hub.scrub import Finding, Scrubber
from hub.scrub.examples import expand
from hub.scrub.rule_files import prove
from tests.support import secrets

SCRUBBER = Scrubber.load()
STRICT = Scrubber.load(preset="strict")


def scrubbed(text):
    return SCRUBBER.scrub(text).text


@pytest.mark.parametrize("rule", STRICT.rules, ids=lambda rule: rule.kind)
def test_each_shipped_rule_agrees_with_its_examples(rule):
    assert rule.match and rule.no_match and rule.keywords
    prove(rule)
    for template in rule.match:
        result = STRICT.scrub(expand(template))
        assert rule.kind in {finding.kind for finding in result.findings}
        assert STRICT.scrub(result.text) == (result.text, ())


def test_at_least_forty_kinds_of_provider_token():
    assert len({rule.kind for rule in SCRUBBER.rules if rule.group == "secret" and not rule.generic}) >= 40


# What stands between « and » must go, and nothing else.
REMOVED = [
    "export AWS_ACCESS_KEY_ID=«AKIA<<base32:16>>» # staging",
    "Try «AKIA<<>>IOSFODNN7<<>>EXAMPLE» with «wJalrXUtnFEMI/<<>>K7MDENG/bPxRfiCY<<>>EXAMPLEKEY».",
    "鍵は«ghp_<<alnum:36>>»です",
    "_«ghp_<<alnum:36>>»_ and «ghp_<<>>" + "a" * 36 + "»",
    "Use «sk-<<>>abcdefghijklmnopqrstuvwxyz123456» for now",
    "postgres://app:«p@ss:w0rd/x»@db.example.com:5432/shop",
    "postgres://admin:«secret»@db/shop",
    "redis://:«s3cr%40t»@cache:6379/0",
    "https://oauth2:«glpat-<<url:20>>»@gitlab.com/org/repo.git",
    "DB_PASSWORD=«swordfish»\r\nDB_PORT=5432",
    "DB_PASSWORD=«my.pass99»",
    "DB_PASSWORD=«ab12'cd34»",
    "JWT_SECRET=«keyboard-cat»",
    "DB_PASS=«Tr0ub4dor&3» make run",
    "//registry.example.com/:_authToken=«<<hex:32>>»",
    "db:\n  password: «swordfish»\n  pool: 5",
    "password: |\n  «hunter2xyz»\nuser: ann",
    "password = «hunter2»",
    "connect with password=«swordfish» and retry",
    '{"password": "«correct horse battery staple»", "user": "ann"}',
    '{"password": "«ab\\"cd12»", "user": "ann"}',
    '"{\\"password\\": \\"«hunter2xyz»\\"}"',
    "Server=db;Password=«hunter»;Encrypt=true",
    "https://example.com/in?user=ann&password=«a%26b12345»&next=home",
    "<name>ssl.keystore.password</name>\n<value>«hunter2xyz»</value>",
    'conf.set("fs.s3a.secret.key", "«<<base64:40>>»")',
    "| password | «hunter2xyz» |",
    "My password is «hunter2».",
    "The prod password, which Ann set, is «hunter2xyz»",
    "PASSWORD_DB=«hunter2xyz» API_KEY_WEATHER=«<<hex:32>>»",
    "DB_PASSWORD=${DB_PASSWORD:-«hunter2xyz»}",
    'const key = process.env.API_KEY || "«<<alnum:32>>»"',
    "SECRET_KEY = '«<<lower:12>>$(!)#@<<lower:30>>»'",
    "7,«4111<<>>111111111111»,«0044 20 7946 0958»",
    "The password was «s3cret» then",
    "my password is «swordfish»",
    "The passphrase is «correct-horse-battery-staple».",
    "The password to the staging db is «Summer2024!», says Ann.",
    "The password is “«open sesame»”.",
    "(the password is «hunter2xyz»)",
    "**Password:** «hunter2xyz»",
    "We changed the password for the NAS to «hunter2xyz» today.",
    "login admin, pass «hunter2xyz»",
    "username/password: «ann/hunter2xyz»",
    "Mein Passwort ist «hunter2xyz».",
    "The Datadog API key is «<<hex:32>>».",
    "gh secret set DEPLOY_TOKEN --body «<<alnum:30>>»",
    "curl https://example.com \\\n  -u ann:«hunter2xyz»",
    "curl -H 'Authorization: Basic «YW5uOm<<>>9wZW4gc2VzYW1l»' https://example.com",
    "mysqldump -uroot -p«hunter2xyz» shop > shop.sql",
    "Set-Cookie: «sid=<<alnum:32>>»; Path=/; HttpOnly",
    "a «<private>b <private>c</private> d</private>» e «<Private>\nf</PRIVATE>» g",
    "a «<private>b\nnever closed»",
    "a «<private>b [REDACTED:email]</private>» c",
    "Mail «ann@example.com», «bob.o'neil+x@mail.example.co.uk» or '«józef@example.pl»'.",
    "«ann@example.com»/«bob@example.com»",
    "Call «+44 20 7946 0958» or «(415) 555-2671» or «+33 1 42 68 53 00».",
    "«+44 20 7946 0958» 2024",
    "Her mobile is «07700 900123».",
    "Reception: «020 7946 0958»",
    "Card «4111 <<>>1111 1111 1111» 12/29, amex «3782<<>>82246310005».",
    "Pay «DE89 3704 0044 0532 0130 00» by May, or «NL91ABNA0417164300».",
    "«BE68 5390 0754 7034» then «FR14 2004 1010 0505 0001 3M02 606»",
    "SSN «219-<<>>09-9999».",
    "line\\n«ann@example.com»\\n«AKIA<<base32:16>>»\\n",
    "?to=«ann%40example.com»&v=%22«AKIA<<base32:16>>»%22",
    "«ann&#64;example.com» and «ann\\u0040example.com» and «ann＠example.com»",
    "\x1b[1m«AKIA<<base32:16>>»\x1b[0m",
    "«ghp\\_<<alnum:36>>»",
    "«AK\u200bIA<<base32:8>>\u00ad<<base32:8>>»\u200b ok",
    "«ghp_<<alnum:32>>\u2060<<alnum:4>>» ok",
    "[REDACTED:«sk-<<lower:32>>»]",
]


@pytest.mark.parametrize("template", REMOVED)
def test_the_secret_goes_and_the_rest_stays(template):
    text = expand(template)
    kept = [piece.rpartition("»")[2] for piece in text.split("«")]
    result = SCRUBBER.scrub(text.replace("«", "").replace("»", ""))
    assert len(result.findings) == len(kept) - 1
    markers = [f"[REDACTED:{finding.kind}]" for finding in result.findings]
    assert result.text == "".join(piece + marker for piece, marker in zip(kept, [*markers, ""], strict=True))


ORDINARY = """
memory <<hex:32>> supersedes <<hex:32>>
Fixed the token refresh in <<hex:40>>, see 550e8400-e29b-41d4-a716-446655440000
The commit for the token fix is <<hex:40>>
image@sha256:<<hex:64>> and docker://alpine:3.19@sha256:<<hex:64>>
"integrity": "sha512-<<base64:86>>=="
2025-03-01T10:22:31.123456+01:00, 2025-03-01 10:22:31 +0100, 01.03.2025, 1740824551123
v1.2.3, 10.0.19045.3803, react@18.2.0, @types/node@20.x, actions/checkout@v4, pkg@1.0.0-beta.rc
git@github.com:org/repo.git ssh://git@example.com:2222/org/repo github.com/org/repo
deploy@build.example.com:/srv/app and ssh -p 22 deploy@build.example.com
/etc/passwd: permission denied, /home/ann/.ssh/id_ed25519, C:\\Users\\ann\\tokens\\new.txt
src/auth/token.py:120 and src/auth/password: 3f2a9c1d
fix/password-reset-2fa, feature/sk-1234-rotate-api-key, ann/PROJ-1234-token-cache
TOKEN=$TOKEN API_KEY=<your-key> SECRET=${SECRET:-} PASSWORD=%PASSWORD% KEY=... DB_PASSWORD=
OPENAI_API_KEY=sk-your-key-here ANTHROPIC_API_KEY=your_api_key_here PASSWORD=********
token: ${{ secrets.GITHUB_TOKEN }}
api_key = os.environ["API_KEY"]; password = getpass.getpass(); token = process.env.API_TOKEN
password: z.string().min(8), secret: Optional[str] = None, token: Token<'a>
client = Client(api_key=api_key, password=db_password, token=settings.token)
CLIENT_SECRET = "client_secret"
if password == confirmation: return token != previous_token2
fetch(url, {credentials: "same-origin"}); max_tokens=128000; key: "user:1234:profile"
{"password": {"type": "string", "minLength": 8}, "error": "Password is required"}
"password": "Enter your password"
secretName: tls-cert-2024, secret: db-creds-v2, key: arn:aws:kms:eu-west-1:123456789012:key/abc
id-token: write
<Buffer 01 02 03 04 05>. Pass `-Dpamconfdir=no` to meson.
KMS_KEY_ID=550e8400-e29b-41d4-a716-446655440000 TOKEN_TTL=3600s PASSWORD_FILE=db2.secret
token: JWTAuthMiddlewareV2, secret: k8s-s3-creds, the password e2e-test, Office 365 2021
The password is wrong. The admin password is encrypted. My password is different.
The password must be 12+ characters, and the password hash is argon2id.
Password hashing was switched to bcrypt12 in PROJ-1234.
Send the password to vault01 before Friday.
The password for staging is in 1Password; the API key is in `BILLING_API_KEY`.
The token is OAuth2-compatible and the secret is HMAC-SHA256.
All 120 tests pass in 3.2s on python3.12; CI pass: build1234
Use Bearer authentication, with Authorization: Bearer <token>.
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI<<base64:43>>
public_key: <<base64:43>>=
docker run -p 8080:80 -u 1000:1000 app; mkdir -p out; mysql -u root -p shop
http://localhost:3000/@vite/client and http://[::1]:8080/a@b
code\\n@pytest.fixture\\ndef app(): ...
Listen on 192.168.1.10:8080, ports 8000-8100, 1,234,567 rows, 3.14159265358979
The call returned 1234567 rows; message 20250301-1200; job_1700000000000_0001
sizes 128 256 1024 and 100 200 3000; ISBN 978-0-306-40615-7; CVE-2021-44228
@@ -1,7 +1,9 @@ +1 from me, +10000000 bytes, at +37.774929,-122.419416
Wrap it in `<private>` tags; the file starts with -----BEGIN <<>>PRIVATE KEY----- as usual.
""".strip().splitlines()


@pytest.mark.parametrize("template", ORDINARY)
def test_ordinary_text_comes_through_unchanged(template):
    text = expand(template)
    assert SCRUBBER.scrub(text) == (text, ())


@pytest.mark.parametrize(
    "write",
    [
        str,
        json.dumps,
        lambda key: json.dumps(json.dumps(key)),
        lambda key: json.dumps(key).replace("/", "\\/"),
        lambda key: quote(key, safe=""),
        lambda key: key.replace("\n", "\r\n> "),
        lambda key: key.replace("\n", '\\n" +\n  "'),
    ],
)
@pytest.mark.parametrize(
    "lines", [slice(None), slice(-1), slice(1, None)], ids=["whole", "unclosed", "headless"]
)
def test_a_key_block_goes_however_it_is_written(write, lines):
    block = secrets.private_key().splitlines()
    result = scrubbed(f"Deploy key: {write(chr(10).join(block[lines]))}\n\nAsk Ann about it.")
    assert result.startswith("Deploy key: ") and result.endswith("\n\nAsk Ann about it.")
    assert "[REDACTED:private-key]" in result
    assert not any(line[at : at + 8] in result for line in block[1:-1] for at in range(len(line) - 8))


def test_the_fake_secrets_are_fresh_and_found():
    for make, kind in [
        (secrets.aws_key, "aws-access-key"),
        (secrets.github_token, "github-token"),
        (secrets.anthropic_key, "anthropic-key"),
        (secrets.jwt, "jwt"),
        (secrets.email, "email"),
    ]:
        assert make() != make()
        assert SCRUBBER.scrub(f"x {make()} y") == (f"x [REDACTED:{kind}] y", (Finding(kind, "redact"),))
    assert scrubbed(f"password={secrets.password()}") == "password=[REDACTED:password]"


def test_only_the_strict_preset_removes_ip_addresses():
    text = "db is 10.1.2.3, web is 127.0.0.1"
    assert scrubbed(text) == text
    assert STRICT.scrub(text).text == "db is [REDACTED:ip-address], web is 127.0.0.1"
    assert Scrubber.load(actions={"ip-address": "refuse"}).scrub(text).findings == (("ip-address", "refuse"),)


def test_a_kind_overrides_its_group():
    scrubber = Scrubber.load(actions={"secret": "refuse", "github-token": "redact", "email": "allow"})
    result = scrubber.scrub(f"TOKEN={secrets.github_token()} {secrets.aws_key()} ann@example.com")
    assert result.text == "TOKEN=[REDACTED:github-token] [REDACTED:aws-access-key] ann@example.com"
    assert result.findings == (("github-token", "redact"), ("aws-access-key", "refuse"))


def test_an_allowed_kind_is_kept_under_a_telling_name_but_hides_nothing_else():
    scrubber = Scrubber.load(actions={"jwt": "allow", "pii": "allow"})
    kept = f"token={secrets.jwt()}"
    assert scrubber.scrub(kept) == (kept, ())
    assert scrubber.scrub("password=ann@example.com").text == "password=[REDACTED:password]"


def test_an_overlap_hides_no_refusal():
    result = Scrubber.load(actions={"secret": "refuse"}).scrub(f"<private>{secrets.aws_key()}</private>")
    assert result == ("[REDACTED:private]", (("private", "redact"), ("aws-access-key", "refuse")))


def test_the_allow_list_takes_whole_values_and_wildcards():
    key = secrets.aws_key()
    scrubber = Scrubber.load(allow=["*@Example.org", key])
    text = f"ann@example.org API_KEY={key} "
    assert scrubber.scrub(text + "ann@example.org.example.com").text == text + "[REDACTED:email]"


def test_json_keys_are_context():
    value = {
        "password": "hunter2xyz",
        "db": {"passwords": ['a"b\\c 12', "two\nlines9"], "port": 5432, "tls": True, "ratio": 0.5, "x": None},
        "headers": {"Authorization": expand("Bearer <<alnum:24>>")},
        "env": [{"name": "API_TOKEN", "value": expand("<<hex:32>>")}],
        "passcode": 48151623,
        "phone": "467 3395",
    }
    before = json.dumps(value)
    clean, findings = SCRUBBER.scrub_json(value)
    gone = "[REDACTED:password]"
    assert clean == {
        "password": gone,
        "db": {"passwords": [gone, gone], "port": 5432, "tls": True, "ratio": 0.5, "x": None},
        "headers": {"Authorization": "Bearer [REDACTED:credential]"},
        "env": [{"name": "API_TOKEN", "value": "[REDACTED:credential]"}],
        "passcode": gone,
        "phone": "[REDACTED:phone]",
    }
    assert len(findings) == 7
    assert json.dumps(value) == before
    assert SCRUBBER.scrub_json(clean) == (clean, ())


def test_ordinary_json_comes_through_unchanged():
    value = {
        "id": expand("<<hex:32>>"),
        "key": expand("<<hex:32>>"),
        "author": "claude-code",
        "keywords": ["password", "token"],
        "token": "$TOKEN",
        "password": "",
        "at": 1740824551123,
        "max_tokens": 128000,
    }
    assert SCRUBBER.scrub_json(value) == (value, ())


def test_json_keys_that_become_one_marker_keep_their_values():
    clean, _ = SCRUBBER.scrub_json({"ann@example.com": 1, "bob@example.com": 2, "[REDACTED:email]": 3})
    assert sorted(clean.values()) == [1, 2, 3]
    assert all(key.startswith("[REDACTED:email]") for key in clean)


def test_endless_nesting_is_refused():
    value = []
    value.append(value)
    with pytest.raises(InvalidInput, match="nested"):
        SCRUBBER.scrub_json(value)


PIECES = [
    *(
        expand(template)
        for rule in STRICT.rules
        if rule.generic or rule.group != "secret"
        for template in rule.match
    ),
    *(
        "password",
        "token",
        "=",
        ": ",
        '"',
        "'",
        " ",
        "\n",
        "\\n",
        "\\",
        "%40",
        "@",
        "://",
        "-",
        ".",
        "+",
        "4111",
    ),
    *("[REDACTED:email]", "[REDACTED:", "]", "</private>", "\u200b", "\x00", "\ud800", "İ", "٣", "&#55296;"),
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=10).map("".join))
def test_scrubbing_never_raises_and_is_idempotent(text):
    result = STRICT.scrub(text)
    assert bool(result.findings) == (result.text != text)
    assert STRICT.scrub(result.text) == (result.text, ())
    clean, _ = STRICT.scrub_json({"password": text})
    assert STRICT.scrub_json(clean) == (clean, ())


@pytest.mark.parametrize(
    "unit", ["a", "1 ", "\\", "a@", "a.", "eyJ", "sk-", "://a:", "-----BEGIN PRIVATE" + " KEY-----"]
)
def test_a_secret_is_found_after_a_long_repeat(unit):
    result = scrubbed(f"{unit * (100_000 // len(unit))} and {secrets.aws_key()}")
    assert result.endswith(" and [REDACTED:aws-access-key]")


def test_a_scrubber_with_no_keywords_works():
    assert Scrubber([], {}, []).scrub("key%41 a").text == "key%41 a"


def test_scrubbing_stops_when_its_time_is_spent(hub, monkeypatch):
    """On a clock that each look at it moves on, so that the machine's speed plays no part."""
    ticks = iter(range(10**9))
    monkeypatch.setattr(time, "thread_time", lambda: next(ticks) * call.MAX_SECONDS / 1000)
    assert "to check for secrets" in hub.owner.error("remember", content="token:%41" * 2000)
    # The items of a batch share one allowance.
    items = [f"{'token:%41' * 10} {number}" for number in range(100)]
    results = hub.owner("upload", items=items, dry_run=True)["results"]
    assert "error" not in results[0]
    assert "to check for secrets" in results[-1]["error"]
    assert hub.owner.listed() == []


def test_ordinary_text_loads_no_heavy_library():
    code = (
        "import sys; from hub.scrub import Scrubber; Scrubber.load().scrub('Use pnpm 9.1 since 2025-03-01.');"
        "print(*{'phonenumbers', 're2', 'pydantic', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
