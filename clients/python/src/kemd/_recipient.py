"""The sender's side: a public key, and what can be done with one offline."""

import hashlib
import json
import re
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from cryptography.exceptions import UnsupportedAlgorithm

from ._errors import ConfigurationError, Refused, UnsuitableKey
from ._hpke import KEMS, Encapsulate, Sender


@dataclass(frozen=True)
class Ciphertext:
    """A KEM ciphertext. Keep the version with it: another gives a wrong secret and no error."""

    name: str
    version: int
    data: bytes
    fingerprint: str = ""


@dataclass(frozen=True, repr=False)
class SessionKeys:
    """32 bytes for each direction, so that the two sides can count nonces apart."""

    to_server: bytes
    """For what the side that made the offer sends."""
    to_client: bytes


@dataclass(frozen=True)
class Recipient:
    """The public half of one version of a key. Using it needs no connection."""

    name: str
    version: int
    algorithm: str
    fingerprint: str
    purpose: str
    _encapsulate: Encapsulate | None = field(repr=False, compare=False)

    @classmethod
    def from_json(cls, file: bytes | str) -> Self:
        """Reads what `kemctl key public --output json` prints, or a published key."""
        try:
            return cls._from_reply(json.loads(file))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as cause:
            raise ConfigurationError(f"the JSON is not a public key: {cause!r}") from cause

    @property
    def is_local(self) -> bool:
        """Whether `cryptography` has the key's algorithm, which the other methods need."""
        return self._encapsulate is not None

    def seal(self, plaintext: bytes, context: bytes = b"") -> bytes:
        """Makes an envelope. Opening it takes the same `context`, which is not stored."""
        if len(plaintext) + len(context) > _MAX_PLAINTEXT_LEN:
            raise Refused("REQUEST_TOO_LARGE", "a plaintext and its context may have 4 MiB")
        start, sender = self._start(b"KEME")
        return start + sender.seal(plaintext, context)

    def offer_session(self, context: bytes = b"") -> tuple[bytes, SessionKeys]:
        """Makes the offer to send to the key's holder, and the keys that both sides then have."""
        if len(context) > _MAX_SESSION_CONTEXT_LEN:
            raise Refused("INVALID_ARGUMENT", "a session's context may have 1,024 bytes")
        offer, sender = self._start(b"KEMS")
        return offer, session_keys(sender.export(context, SESSION_SECRET_LEN))

    def encapsulate(self) -> tuple[bytes, Ciphertext]:
        """Makes a fresh shared secret, and the ciphertext that carries it."""
        secret, data = self._fresh_secret(unless="envelope")
        return secret, Ciphertext(self.name, self.version, data, self.fingerprint)

    @classmethod
    def _from_reply(cls, reply: dict[str, Any]) -> Self:
        name, version, algorithm = check_name(reply["name"]), reply["version"], reply["algorithm"]
        raw = b64decode(reply["publicKey"])
        if type(version) is not int or not 0 < version < 1 << 32:
            raise ValueError("it has no version")
        if reply.get("format") not in (None, "", "raw"):
            raise ValueError("the public key is not in the raw format")
        fingerprint = hashlib.sha256(raw).hexdigest()
        if fingerprint != reply["fingerprint"].strip().lower():
            raise ValueError("the public key does not match its fingerprint")
        encapsulate = None
        with suppress(KeyError, UnsupportedAlgorithm):
            encapsulate = KEMS[algorithm].load(raw)
        return cls(name, version, algorithm, fingerprint, reply.get("purpose", ""), encapsulate)

    def _start(self, magic: bytes) -> tuple[bytes, Sender]:
        """The header and HPKE's `enc`, with which an envelope or an offer starts."""
        secret, enc = self._fresh_secret(unless="decapsulate")
        kem, name = KEMS[self.algorithm], self.name.encode()
        header = magic + _FORMAT_VERSION + kem.suite + self.version.to_bytes(4)
        header += bytes.fromhex(self.fingerprint) + len(name).to_bytes() + name
        return header + enc, Sender(kem, secret, header)

    def _fresh_secret(self, unless: str) -> tuple[bytes, bytes]:
        if self.purpose == unless:
            raise UnsuitableKey(f"the purpose of the key {self.name} is {unless}")
        if self._encapsulate is None:
            raise UnsuitableKey(f"Python's cryptography has no {self.algorithm!r}")
        return self._encapsulate()


def session_keys(secret: bytes) -> SessionKeys:
    if len(secret) != SESSION_SECRET_LEN:
        raise ValueError("a session's secret has 64 bytes")
    return SessionKeys(secret[:32], secret[32:])


def check_name(name: str) -> str:
    """A valid name needs no escaping in a path."""
    if not re.fullmatch("[a-z0-9][a-z0-9._-]{0,127}", name):
        rule = "1 to 128 of a-z 0-9 . _ -, starting with a letter or digit"
        raise Refused("INVALID_KEY_NAME", f"a key name has {rule}")
    return name


SESSION_SECRET_LEN = 64
_FORMAT_VERSION = b"\1"
_MAX_PLAINTEXT_LEN = 4 << 20
_MAX_SESSION_CONTEXT_LEN = 1024
