"""The words that say that something nearby is a secret. A stem stands for its inflections."""

from unicodedata import normalize

_FOREIGN = {
    "password": (
        "contraseña", "contrasena", "clave", "senha", "palavra-passe", "mot de passe", "mdp", "passwort",
        "kennwort", "wachtwoord", "hasło", "haslo", "heslo", "lösenord", "passord", "adgangskode", "salasana",
        "jelszó", "jelszava", "contrasenya",
        "parola", "şifre", "kata sandi", "mật khẩu", "парол", "κωδικόσ", "סיסמ", "كلمة المرور",
        "كلمة السر", "رمز عبور", "पासवर्ड", "รหัสผ่าน", "密码", "密碼", "口令", "パスワード", "暗証番号",
        "비밀번호", "암호", "패스워드", "گذرواژه", "lozinka", "geslo", "kata laluan",
    ),
    "credential": (
        "clé", "jeton", "chave", "chiave", "secreto", "segredo", "schlüssel", "geheimnis",
        "sleutel", "klucz", "anahtar", "токен", "ключ", "секрет", "密钥", "秘钥", "密鑰",
        "金鑰", "令牌", "トークン", "シークレット", "apiキー", "アクセスキー", "秘密鍵",
        "토큰", "api 키", "시크릿",
    ),
}  # fmt: skip
FOREIGN = {
    kind: tuple(dict.fromkeys(normalize(form, word) for word in words for form in ("NFC", "NFD")))
    for kind, words in _FOREIGN.items()
}
ENGLISH = {
    "password": ("pass", "pw"),
    "credential": ("token", "secret", "key", "cred", "auth", "bearer", "_pat", "psk"),
}
# A field that holds a value, and a sibling that says what the value is. Lower case, without `_`.
VALUE_FIELDS = (
    "value", "val", "default", "defaultvalue", "currentvalue", "parametervalue", "secretvalue", "stringvalue",
    "secretstring", "plaintext", "computed", "outputvalue", "optionvalue", "metavalue", "settingvalue",
    "configvalue", "propertyvalue",
)  # fmt: skip
NAME_FIELDS = (
    "name", "key", "id", "label", "purpose", "type", "field", "variable", "variablename", "parameterkey",
    "parametername", "optionname", "secretname", "secretkey", "secretid", "setting", "property", "header",
    "outputkey", "keyname", "metakey", "settingname", "settingkey", "configkey", "propertyname",
)  # fmt: skip
# A sibling that declares the value secret, whatever its name: `"sensitive": true`, `"Type": "SecureString"`.
SECRET_FLAGS = ("sensitive", "secret", "issecret", "issensitive", "masked", "secured", "noecho")
SECRET_TYPES = ("securestring", "concealed", "secret", "secrettext", "sensitive")


def field(name: object) -> str:
    return str(name).lower().replace("_", "")


def declares_secret(name: object, value: object) -> bool:
    if field(name) in SECRET_FLAGS:
        return field(value) == "true"
    return field(name) == "type" and isinstance(value, str) and field(value) in SECRET_TYPES
