"""The LAN port's certificate: the user's own, or one that the hub makes and keeps."""

import ipaddress
import os
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from hub.client import invite
from hub.errors import InvalidInput
from hub.home import paths
from hub.text import textfile

# The longest that Apple's systems accept.
_LIFE = timedelta(days=825)
_RENEWAL = timedelta(days=30)
_PEM = serialization.Encoding.PEM


class Certificate(NamedTuple):
    path: str
    context: ssl.SSLContext
    pin: str
    names: list[str]
    expired: bool


def load(cert: str, key: str) -> Certificate:
    hint = "Give a PEM certificate and its own key, without a passphrase."
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    text = textfile.read_text(cert, 1 << 20)
    try:
        leaf = x509.load_pem_x509_certificates(text.encode())[0]
        # Without a password, OpenSSL would wait for one on the terminal.
        context.load_cert_chain(cert, key or None, password=b"")
    except (ValueError, ssl.SSLError):
        raise InvalidInput(f"{cert} and {key or 'the key in it'} cannot serve TLS.", hint) from None
    except OSError as error:
        raise InvalidInput(f"Cannot read {key}: {error.strerror}.", hint) from error
    pin = invite.pin(leaf.public_bytes(serialization.Encoding.DER))
    return Certificate(cert, context, pin, _names(leaf), leaf.not_valid_after_utc < datetime.now(UTC))


def own(folder: str, required: Sequence[str], others: Sequence[str]) -> Certificate:
    """Issued anew only when it must be, since direct clients hold a copy. Its key, which is pinned, stays."""
    paths.make_private_folder(os.path.join(folder, "tls"))
    cert, key = (os.path.join(folder, "tls", name) for name in ("cert.pem", "key.pem"))
    try:
        if not os.path.exists(key):
            if os.path.exists(cert):
                os.unlink(cert)
            made = ec.generate_private_key(ec.SECP256R1())
            plain = serialization.NoEncryption()
            paths.write_atomically(key, made.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, plain))
        if not (os.path.exists(cert) and _still_serves(cert, required)):
            paths.write_atomically(cert, _issue(key, [*required, *others]))
    except (OSError, ValueError, TypeError) as error:
        raise InvalidInput(
            f"The certificate or key in {os.path.dirname(cert)} is damaged or cannot be written.",
            "Delete cert.pem for a new one. If you delete key.pem too, each machine needs a new invite.",
        ) from error
    return load(cert, key)


def _still_serves(cert: str, required: Sequence[str]) -> bool:
    leaf = x509.load_pem_x509_certificate(textfile.read_bytes(cert))
    wanted = {str(_general(name).value) for name in required}
    return wanted <= set(_names(leaf)) and leaf.not_valid_after_utc - _RENEWAL > datetime.now(UTC)


def _issue(key_path: str, names: Sequence[str]) -> bytes:
    key = serialization.load_pem_private_key(textfile.read_bytes(key_path), None)
    if not isinstance(key, ec.EllipticCurvePrivateKey):
        raise TypeError
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "memory-hub")])
    start = datetime.now(UTC) - timedelta(days=1)
    public = key.public_key()
    return (
        x509.CertificateBuilder(subject, subject, public, x509.random_serial_number(), start, start + _LIFE)
        # No authority: trusting it must not mean trusting what it signs. Codex also refuses one.
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(public), critical=False)
        .add_extension(x509.SubjectAlternativeName(map(_general, dict.fromkeys(names))), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(_PEM)
    )


def _general(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def _names(leaf: x509.Certificate) -> list[str]:
    try:
        names = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        return []
    return [str(name.value).lower() for name in names if isinstance(name, x509.DNSName | x509.IPAddress)]
