"""A private certificate authority, made at run time."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Issued(NamedTuple):
    authority: Path
    cert: Path
    key: Path


def issue(folder, host):
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    signing = x509.KeyUsage(*[False] * 5, True, True, False, False)
    root = _sign("Test authority", root_key, root_key, x509.BasicConstraints(True, 0), signing)
    leaf = _sign(host, key, root_key, x509.SubjectAlternativeName([x509.DNSName(host)]))
    folder.mkdir(parents=True)
    issued = Issued(*(folder / f"{name}.pem" for name in Issued._fields))
    issued.authority.write_bytes(root.public_bytes(Encoding.PEM))
    issued.cert.write_bytes(leaf.public_bytes(Encoding.PEM))
    issued.key.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return issued


def _sign(name, key, root_key, *extensions):
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={one}") for one in ("Test authority", name))
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    for extension in (
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key()),
        *extensions,
    ):
        builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
    return builder.sign(root_key, hashes.SHA256())
