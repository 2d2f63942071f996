"""Seal an envelope here, and have kemd open it: python envelope.py KEY [KDF AEAD].

It shows the format, with `pip install cryptography` alone (tested with version 51). An application
would call `kemd.Client.seal`, from clients/python.
"""

import json
import os
import ssl
import struct
import sys
from base64 import b64decode, b64encode
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric import mlkem, x25519

SERVER = os.environ.get("KEMCTL_SERVER", "https://localhost:8443")
CREDENTIALS = os.environ.get("KEMCTL_CREDENTIALS", "kemd-data/admin")

# kemd's names, with their HPKE identifiers.
KEMS = {
    "ml-kem-768": (0x0041, hpke.KEM.MLKEM768),
    "ml-kem-1024": (0x0042, hpke.KEM.MLKEM1024),
    "x-wing": (0x647A, hpke.KEM.MLKEM768_X25519),
}
KDFS = {
    "hkdf-sha256": (1, hpke.KDF.HKDF_SHA256),
    "hkdf-sha384": (2, hpke.KDF.HKDF_SHA384),
    "hkdf-sha512": (3, hpke.KDF.HKDF_SHA512),
    "shake128": (0x10, hpke.KDF.SHAKE128),
    "shake256": (0x11, hpke.KDF.SHAKE256),
}
AEADS = {
    "aes-128-gcm": (1, hpke.AEAD.AES_128_GCM),
    "aes-256-gcm": (2, hpke.AEAD.AES_256_GCM),
    "chacha20-poly1305": (3, hpke.AEAD.CHACHA20_POLY1305),
}

PublicKey = (
    mlkem.MLKEM768PublicKey | mlkem.MLKEM1024PublicKey | hpke.MLKEM768X25519PublicKey
)


def call(path: str, body: dict[str, str] | None = None) -> Any:
    """GET a path of the JSON API or, with a body, POST to it."""
    tls = ssl.create_default_context(cafile=f"{CREDENTIALS}/ca.pem")
    tls.load_cert_chain(f"{CREDENTIALS}/cert.pem", f"{CREDENTIALS}/key.pem")
    data = None if body is None else json.dumps(body).encode()
    request = Request(SERVER + path, data, {"Content-Type": "application/json"})
    try:
        with urlopen(request, context=tls, timeout=30) as reply:
            return json.load(reply)
    except HTTPError as refusal:
        sys.exit(json.load(refusal)["error"]["message"])


def load_public_key(algorithm: str, raw: bytes) -> PublicKey:
    """Load a raw public key. X-Wing's is an ML-KEM-768 key, then an X25519 key."""
    if algorithm == "ml-kem-768":
        return mlkem.MLKEM768PublicKey.from_public_bytes(raw)
    if algorithm == "ml-kem-1024":
        return mlkem.MLKEM1024PublicKey.from_public_bytes(raw)
    return hpke.MLKEM768X25519PublicKey(
        mlkem.MLKEM768PublicKey.from_public_bytes(raw[:-32]),
        x25519.X25519PublicKey.from_public_bytes(raw[-32:]),
    )


def seal(key: dict[str, Any], kdf_name: str, aead_name: str, plaintext: bytes) -> bytes:
    """Make an envelope: a header, then an HPKE message whose info is that header."""
    kem_id, kem = KEMS[key["algorithm"]]
    kdf_id, kdf = KDFS[kdf_name]
    aead_id, aead = AEADS[aead_name]
    name: bytes = key["name"].encode()
    fingerprint = bytes.fromhex(key["fingerprint"])
    numbers = struct.pack(">B3HI", 1, kem_id, kdf_id, aead_id, key["version"])
    header = b"KEME" + numbers + fingerprint + bytes([len(name)]) + name
    public_key = load_public_key(key["algorithm"], b64decode(key["publicKey"]))
    return header + hpke.Suite(kem, kdf, aead).encrypt(plaintext, public_key, header)


def main(name: str, kdf: str = "hkdf-sha256", aead: str = "aes-256-gcm") -> None:
    """Seal a greeting to the key's primary version, and print what the service opens."""
    key = call(f"/v1/keys/{name}/public-key")
    envelope = seal(key, kdf, aead, b"hello from Python")
    opened = call("/v1/envelopes/open", {"envelope": b64encode(envelope).decode()})
    print(b64decode(opened["plaintext"]).decode())


if __name__ == "__main__":
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
