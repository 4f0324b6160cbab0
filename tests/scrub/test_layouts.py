"""Secrets as tools print them and people write them, where no label stands right beside the value."""

import base64
import json

import pytest

from hub.scrub import Scrubber
from hub.scrub.examples import expand

SCRUBBER = Scrubber.load()
SECRET = expand("Vw7<<alnum:12>>9")

# The secret stands at `§`.
SHAPES = {
    "column": [
        "Staging:\n\n| User | Password | Role |\n|---|---|---|\n| ann | § | admin |\n| bob | `§` | |",
        "User | **API key** (prod)\r\n:-- | --:\r\nann | §\r\n",
        "| Пользователь | Пароль |\n|--|--|\n| ann | § |",
        'name,url,password\n"Wiki, old",https://wiki.example,"§"',
        "\ufeffpassword;user\n§;ann",
        "User name,Access key ID,Secret access key\nci,none,§",
        "host\tpwd\ndb\t§",
        "+----+----------+\n| id | password |\n+----+----------+\n|  1 | § |\n+----+----------+",
        " id | api_token\n----+----------\n  1 | §\n(1 row)",
        " password\n----------\n §\n(1 row)",
        "┏━━━━━━┳━━━━━━━┓\n┃ Name ┃ Token ┃\n┡━━━━━━╇━━━━━━━┩\n│ ci   │ § │\n└──────┴───────┘",
        "NAME   NOTE   TOKEN              TTL\nci            §   23h",
        "Name    Password\n------  ----------\nacr     §",
        "INSERT INTO users (name, password, role) VALUES ('ann', '§', 'admin'), ('bob', '§', 'user');",
        "<table><tr><th>User</th><th>Password</th></tr>\n<tr><td>ann</td><td>§</td></tr></table>",
        "ID\t\t\tToken\t\tUser\n0a1b\t§\tann",
        "  name           password\n0  ann   §",
        "|===\n|User |Password\n\n|ann |§\n|===",
        "COPY users (id, password, note) FROM stdin;\n1\t§\ta81Xk2Lq9\n2\t§\t\\N\n\\.",
        "┌──────┬──────────┐\n│ name │ password │\n│ text │ text │\n├──────┼──────────┤\n│ ann │ § │",
    ],
    "sibling": [
        '<string name="maps_api_key" translatable="false">§</string>',
        'parser.add_argument("--db-password", default="§")',
        '<property name="password">\n  <value>§</value>\n</property>',
        " option_name: smtp_pass\noption_value: §",
        '{"Name": "Admin", "Value": "§", "IsSensitive": true}',
        "| Name | Type | Value |\n|--|--|--|\n| DB_PASSWORD | string | § |",
        "/prod/db/password\tSecureString\t§\t1",
        "│ API_TOKEN │ § │",
        '<entry key="db.password">§</entry>',
        'api_keys = ["§", "§"]',
        '{"db_password": {\n "sensitive": true,\n "type": "string",\n "value": "§"\n}}',
        '{"dsn": {"sensitive": true, "value": "§"}}',
        '{"Name": "/prod/db", "Type": "SecureString", "Value": "§"}',
        '{"value": "§", "tags": {"a": "b"}, "name": "db-password"}',
        '[{"ParameterKey": "DBPassword", "UsePrevious": false, "ParameterValue": "§"}]',
        '{"variable_type": "env_var", "key": "DEPLOY_TOKEN", "protected": true, "value": "§"}',
        '{"Name": "prod/db", "VersionId": "1", "SecretString": "§"}',
        'variable "db_password" {\n  type    = string\n  default = "§"\n}',
        "env:\n- value: §\n  name: DB_PASSWORD\n- name: BUILD\n  value: a81Xk2Lq9",
        "db_password:\n  description: for the shop\n  value: §\nbuild:\n  value: a81Xk2Lq9",
        '<add value="§" key="SmtpPassword" /><add key="Build" value="a81Xk2Lq9" />',
        "<property>\n<name>db.password</name>\n<final>true</final>\n<value>§</value>\n</property>",
        "Name  : DB_PASSWORD\nScope : User\nValue : §",
        "aws ssm put-parameter --name /prod/db/password --type SecureString --value §",
        "kind: Secret\ndata:\n  dsn: §\n---\nkind: ConfigMap\ndata:\n  build: a81Xk2Lq9",
    ],
    "line before": [
        "Password\n§",
        "Password for the [elastic] user successfully reset.\nNew value: §",
        "passwords:\n  - §",
        "AWS Secret Access Key [None]: §",
        "Password for 'https://ann@github.com': §",
        "SET PASSWORD FOR 'app'@'%' = '§';",
        "## Admin password\n\n```\n§\n```",
        "Please use the following password to proceed to installation:\n\n§\n\nThis may also be found at",
        "Make sure to copy your personal access token now. You won't see it again!\n§",
        "Enter password: \r\n§\r\n",
        "数据库密码：\n§",
        "A temporary password is generated for root@localhost: §",
        "Password for user 'ann' on 'db': §",
    ],
    "language": [
        "access token 是 §",
        "La password è §",
        "O token de acesso é §",
        "Passordet til serveren er §",
        "测试库的密码：§",
        "数据库密码是§，不要外传",
        "パスワードは§です",
        "비밀번호는 §입니다",
        "Пароль от тестового сервера: §",
        "ПАРОЛЬ — §.",
        "Войди с паролем § и смени его",
        "Contraseña: §",
        "Contrasen\u0303a: §",
        "La contraseña de la base de datos es §.",
        "A senha do banco é §",
        "Le mot de passe est « § »",
        "Das Datenbankkennwort lautet §",
        "Das Passwort für die Datenbank lautet §",
        "Şifre: §",
        "Hasło do bazy to §",
        "DB_SENHA=§",
        '{"пароль": "§"}',
        "Токен доступа: §",
        "Clé API : §",
        "كلمة المرور: §",
    ],
    "position": [
        "echo 'db.orchard.example:5432:harvest:picker:§' >> ~/.pgpass",
        "$ cat credentials.txt\nadmin\n§",
        "localhost:*:*:postgres:§",
        "Add `db:5432:shop:app:§` to ~/.pgpass",
        "[smtp.example.com]:587 ann:§",
        '$ cat userlist.txt\n"app" "§"',
        "Driver={ODBC Driver 18};Server=db;Uid=sa;Pwd={§};",
        "127.0.0.1:6379> AUTH §\nOK",
        "redis> auth default §",
        "ACL SETUSER app on >§ ~* +@all",
        "rabbitmqctl add_user app § && rabbitmqctl list_users",
        "mosquitto_passwd -b /etc/mosquitto/users ann §",
        "mc alias set store https://s3.example minio §",
        "net user ann § /add",
        "smbclient //nas/share -U ann%§",
        "sqlplus app/§@orcl",
        "cypher-shell -u neo4j -p §",
        "7z a -p§ backup.7z docs",
        'DriverManager.getConnection(url, "app", "§")',
        "db.auth('app', '§')",
        "echo § > ~/.vault_pass",
        "xfreerdp /v:build /u:ann /p:§",
        "sentinel auth-pass main §",
        "stats auth admin:§",
        "    auth_pass §",
        'FTP("ftp.example.com", "ann", "§")',
        "CREATE USER shop IDENTIFIED BY §;",
        "    Key Content            : §",
        "wireless-security.psk:      §",
    ],
}


@pytest.mark.parametrize("shape", [shape for shapes in SHAPES.values() for shape in shapes])
def test_the_secret_goes_and_the_rest_stays(shape):
    result = SCRUBBER.scrub(shape.replace("§", SECRET))
    plain = result.text.replace("[REDACTED:password]", "§").replace("[REDACTED:credential]", "§")
    assert plain == shape
    assert SCRUBBER.scrub(result.text) == (result.text, ())


@pytest.mark.parametrize(
    "command",
    [
        "cat config/master.key",
        "cat /run/secrets/db",
        "kubectl get secret db -o jsonpath='{.data.password}' \\\n  | base64 -d",
        "op read op://prod/db/login",
        "pass show work/vpn",
        "gh auth token",
        "oc whoami -t",
        "gcloud auth print-access-token",
        "terraform output -raw db_password",
        "printenv STRIPE_KEY",
        "openssl rand -hex 16",
        "heroku config:get SECRET_KEY_BASE",
        "grep DB_PASSWORD .env | cut -d= -f2",
    ],
)
@pytest.mark.parametrize("value", [SECRET, expand("<<hex:32>>")], ids=["mixed", "hex"])
def test_a_command_whose_output_is_the_secret(command, value):
    event, _ = SCRUBBER.scrub_json({"command": command, "output": f"{value}\n"})
    assert event["command"] == command and event["output"].startswith("[REDACTED:")
    assert SCRUBBER.scrub_json(event) == (event, ())
    assert SCRUBBER.scrub(f"$ {command}\n{value}\n$ ls").text == f"$ {command}\n{event['output']}$ ls"


@pytest.mark.parametrize(
    "record",
    [
        {"Value": SECRET, "Name": "/prod/db", "Type": "SecureString"},
        {"ParameterKey": "DBPassword", "ParameterValue": SECRET},
        {"id": "f1", "label": "password", "value": SECRET},
        {"db_password": {"type": "string", "default": SECRET}},
        {"密码": SECRET},
    ],
)
def test_a_structured_value_is_named_by_its_siblings(record):
    clean, findings = SCRUBBER.scrub_json(record)
    assert len(findings) == 1 and SECRET not in json.dumps(clean)


def test_base64_that_holds_a_login():
    for plain in (f"postgres://app:{SECRET}@db/shop", json.dumps({"auths": {"r": {"password": SECRET}}})):
        encoded = base64.b64encode(plain.encode()).decode()
        assert SCRUBBER.scrub(f"config: {encoded}").text == "config: [REDACTED:credential]"


@pytest.mark.parametrize(
    "template",
    [
        "The seed user is test@example.com",
        "Ruby: user@account.name is set",
        "A = B @ C.transpose() and x@y.shape",
        "password: '#password-input'",
        "secret: projects/123456789012/secrets/db-pass/versions/3",
        "private_key: Ed25519PrivateKey",
        "C++: <private> members come last, after <public> ones. Keep the destructor virtual.",
        "Wrap signed-in routes in <Private> and keep the rest public.",
        "Generic class Foo<Private> extends Bar, so the type argument is Private.",
        "| Field | Type |\n|---|---|\n| password | text |\n| address1 | text |",
        "| Service | Password |\n|---|---|\n| db | 1Password |\n| ci | $CI_PASSWORD |\n| wiki | required |",
        "| Model | Tokens | Key |\n|---|---|---|\n| gpt-4o | 128000 | <<hex:32>> |",
        "| Suite | Pass | Fail |\n|---|---|---|\n| unit | 120345 | 0 |",
        "| Setting | Secret |\n|---|---|\n| db | prod/db-creds-v2 |",
        "import {\n  user, password,\n  base64Url, sha256Hex,\n}",
        '[{"name": "password", "type": "text"}, {"name": "build", "value": "<<alnum:12>>7"}]',
        '<input type="password" name="password" value={form.password1} />',
        "- name: DB_PASSWORD\n  valueFrom:\n    name: db2\n- name: TAG\n  value: <<hex:12>>",
        "The token fix is in this commit:\n<<hex:40>>",
        "NAME   SECRET            AGE\nshop   shop-tls-7f9c4b   12d",
        "Cache restored from key: Linux-node-<<hex:40>>",
        "The build is identified by v1.2.3, and the host is identified by web-01.",
        "model,input_tokens,output_tokens\nsonnet-4.5,1204332,88213",
        "$ grep -rl password src | head -1\nsrc/auth/Login2FA.tsx",
        '<a href="/forgot-password" class="link">Forgotten?</a> <b id="password">Show</b>',
        "Reset the password\nPROJ-1234",
        "$ git log -1 --format=%H -- secrets.py\n<<hex:40>>",
        "$ docker run -d -e POSTGRES_PASSWORD=$PASSWORD postgres\n<<hex:64>>",
        "$ cat secrets.env\nPORT=8080\nHOST=db",
        "$ cat token.sh\n#!/bin/bash",
        "$ kubectl get secret db -o jsonpath='{.metadata.uid}'\n<<hex:32>>",
        "$ aws secretsmanager get-secret-value --secret-id db --query VersionId\n<<hex:32>>",
        "Пароль хранится в 1Password, а ключ кэша — user:1234:profile.",
        "密码使用bcrypt12加密，密钥在AWS_KMS_KEY里，令牌是OAuth2格式",
        "Токен обновляется в refreshToken2, исправлено в <<hex:40>>",
        "La contraseña es obligatoria y la clave primaria es user_id2.",
        "パスワードはArgon2idでハッシュ化する。トークン数: 128000",
        "250-AUTH LOGIN PLAIN\nAUTH CRAM-MD5",
        "docker run -u node -p 3000:3000 app; ps -u ann -p 123456",
    ],
)
def test_what_only_looks_alike_stays(template):
    text = expand(template)
    assert SCRUBBER.scrub(text) == (text, ())


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            "- The log prints <private> in its place,\n  always.\n- Sign builds.",
            "- The log prints §\n- Sign builds.",
        ),
        ("- Ann is <private> ill\n  - since May\n\n# Releases", "- Ann is §\n\n# Releases"),
        ("- Ann: <private>ill\n- since May", "- Ann: §"),
        ("Ann is <private> ill\n\n- since May", "Ann is §"),
        ("Ann left <private> and is ill", "Ann left §"),
        ("Foo<Private> and x</Private>, List<Private> y", "Foo§, List<Private> y"),
    ],
)
def test_an_unclosed_private_tag_hides_its_own_text(text, left):
    assert SCRUBBER.scrub(text).text == left.replace("§", "[REDACTED:private]")
