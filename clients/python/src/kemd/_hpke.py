"""The sender of RFC 9180 in base mode, with HKDF-SHA256 and AES-256-GCM.

`cryptography` has HPKE too, but takes no associated data and exports no secret.
"""

import hashlib
import hmac
import struct
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PublicKey, MLKEM1024PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

Encapsulate = Callable[[], tuple[bytes, bytes]]
"""Gives a shared secret, and its ciphertext."""


class Kem(NamedTuple):
    id: int
    load: Callable[[bytes], Encapsulate]

    @property
    def suite(self) -> bytes:
        return struct.pack(">3H", self.id, _HKDF_SHA256, _AES_256_GCM)


class Sender:
    """A context for one message, or for exports."""

    def __init__(self, kem: Kem, shared_secret: bytes, info: bytes) -> None:
        self._prefix = b"HPKE-v1HPKE" + kem.suite
        hashes = self._extract(b"", b"psk_id_hash", b"") + self._extract(b"", b"info_hash", info)
        self._context = _MODE_BASE + hashes
        self._secret = self._extract(shared_secret, b"secret", b"")

    def seal(self, plaintext: bytes, aad: bytes) -> bytes:
        key = self._expand(self._secret, b"key", self._context, 32)
        nonce = self._expand(self._secret, b"base_nonce", self._context, 12)
        return AESGCM(key).encrypt(nonce, plaintext, aad)

    def export(self, context: bytes, length: int) -> bytes:
        exporter = self._expand(self._secret, b"exp", self._context, 32)
        return self._expand(exporter, b"sec", context, length)

    def _extract(self, salt: bytes, label: bytes, ikm: bytes) -> bytes:
        return hmac.digest(salt, self._prefix + label + ikm, "sha256")

    def _expand(self, key: bytes, label: bytes, info: bytes, length: int) -> bytes:
        labeled = length.to_bytes(2) + self._prefix + label + info
        return HKDFExpand(SHA256(), length, labeled).derive(key)


def _load_x_wing(raw: bytes) -> Encapsulate:
    lattice = MLKEM768PublicKey.from_public_bytes(raw[:-32])
    return partial(_x_wing, lattice, X25519PublicKey.from_public_bytes(raw[-32:]))


def _x_wing(lattice: MLKEM768PublicKey, curve: X25519PublicKey) -> tuple[bytes, bytes]:
    secret, ciphertext = lattice.encapsulate()
    ephemeral = X25519PrivateKey.generate()
    share = ephemeral.public_key().public_bytes_raw()
    combined = secret + ephemeral.exchange(curve) + share + curve.public_bytes_raw() + b"\\.//^\\"
    return hashlib.sha3_256(combined).digest(), ciphertext + share


KEMS = {
    "ml-kem-768": Kem(0x0041, lambda raw: MLKEM768PublicKey.from_public_bytes(raw).encapsulate),
    "ml-kem-1024": Kem(0x0042, lambda raw: MLKEM1024PublicKey.from_public_bytes(raw).encapsulate),
    "x-wing": Kem(0x647A, _load_x_wing),
}
_MODE_BASE = b"\0"
_HKDF_SHA256 = 1
_AES_256_GCM = 2
