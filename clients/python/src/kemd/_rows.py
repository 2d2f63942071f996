"""Encrypts many small values under a few data keys, which the application stores beside them."""

import math
import os
import threading
import time
from collections.abc import Iterable
from typing import Protocol

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ._cache import Cache
from ._client import Client
from ._errors import ConfigurationError, Refused, open_failed


class DataKeyStore(Protocol):
    """Where a `RowCipher` keeps the envelopes of its data keys, by id. It reads like a dict."""

    def get(self, key_id: bytes, /) -> bytes | None: ...

    def __setitem__(self, key_id: bytes, envelope: bytes, /) -> None:
        """It must be committed on return, or values would be lost with it."""

    def items(self) -> Iterable[tuple[bytes, bytes]]: ...


class RowCipher:
    """Encrypts the values of one column, with 45 bytes of overhead each. Threads may share one.

    It encrypts only under data keys that it has made itself, so a key planted in the store reveals
    nothing.

    Args:
        name: the key that data keys are sealed to.
        context: names the column. Each context needs a `store` of its own.
        max_age: seconds until another data key is made or, to decrypt, the service is asked again.
        max_uses: how many values one data key encrypts.
    """

    def __init__(
        self,
        client: Client,
        name: str,
        store: DataKeyStore,
        context: bytes = b"",
        *,
        max_age: float = 3600.0,
        max_uses: int = 1 << 24,
    ) -> None:
        if not 0 < max_uses <= _NONCE_BOUND:
            raise ConfigurationError("max_uses must be from 1 to 2**32, since nonces are random")
        self._client, self._name, self._store, self._context = client, name, store, context
        self._max_age, self._max_uses = max_age, max_uses
        self._lock = threading.Lock()
        self._current: tuple[bytes, AESGCM] | None = None
        self._uses_left, self._expires, self._process = 0, -math.inf, 0
        self._opened: Cache[bytes, AESGCM] = Cache(_OPENED_KEYS)

    def encrypt(self, row: bytes, plaintext: bytes) -> bytes:
        """Encrypts a value. Decrypting it takes the same `row`, such as the primary key."""
        _require_bytes(row=row, plaintext=plaintext)
        with self._lock:
            spent = self._uses_left == 0 or time.monotonic() >= self._expires
            # A forked child would count the same key's uses a second time.
            if self._current is None or spent or self._process != os.getpid():
                self._current = self._make_key()
                self._uses_left, self._process = self._max_uses, os.getpid()
                self._expires = time.monotonic() + self._max_age
            self._uses_left -= 1
            key_id, cipher = self._current
        prefix, nonce = _FORMAT_VERSION + key_id, os.urandom(_NONCE_LEN)
        return prefix + nonce + cipher.encrypt(nonce, plaintext, prefix + row)

    def decrypt(self, row: bytes, value: bytes) -> bytes:
        """A wrong row, a wrong context and altered data all raise `OpenFailed`."""
        _require_bytes(row=row, value=value)
        prefix, rest = bytes(value[:_PREFIX_LEN]), value[_PREFIX_LEN:]
        if len(value) < _OVERHEAD or prefix[:1] != _FORMAT_VERSION:
            raise open_failed()
        cipher = self._remember(prefix[1:], None)
        try:
            return cipher.decrypt(rest[:_NONCE_LEN], rest[_NONCE_LEN:], prefix + row)
        except InvalidTag:
            raise open_failed() from None

    def rewrap(self) -> int:
        """Moves every stored data key to the primary version, and returns their number.

        The values stay as they are. If one key cannot be moved the rest still are, and its error
        is raised.
        """
        return self._move_keys(is_rescue=False)

    def rescue(self) -> int:
        """As `rewrap`, also off versions that are disabled. It needs the rescue right."""
        return self._move_keys(is_rescue=True)

    def _move_keys(self, *, is_rescue: bool) -> int:
        stored = list(self._store.items())
        items = [(old, self._aad(key_id)) for key_id, old in stored]
        results = self._client.rescue_all(items) if is_rescue else self._client.rewrap_all(items)
        for (key_id, _), result in zip(stored, results, strict=True):
            if isinstance(result, bytes):
                self._store[key_id] = result
        for result in results:
            if isinstance(result, Refused):
                raise result
        return len(stored)

    def _make_key(self) -> tuple[bytes, AESGCM]:
        key_id, key = os.urandom(_ID_LEN), os.urandom(_KEY_LEN)
        self._store[key_id] = self._client.seal(self._name, key, self._aad(key_id))
        return key_id, self._remember(key_id, key)

    def _remember(self, key_id: bytes, key: bytes | None) -> AESGCM:
        return self._opened.get(
            key_id,
            lambda: (AESGCM(key or self._open_key(key_id)), self._max_age),
            self._client._timeout,
        )

    def _open_key(self, key_id: bytes) -> bytes:
        # By name, so that a data key sealed to some other key is not taken for one of ours.
        key = self._client.open(self._store.get(key_id) or b"", self._aad(key_id), name=self._name)
        if len(key) != _KEY_LEN:
            raise open_failed()
        return key

    def _aad(self, key_id: bytes) -> bytes:
        return b"KEMR" + _FORMAT_VERSION + key_id + self._context


_FORMAT_VERSION = b"\1"
_ID_LEN, _KEY_LEN, _NONCE_LEN, _TAG_LEN = 16, 32, 12, 16
_PREFIX_LEN = 1 + _ID_LEN
_OVERHEAD = _PREFIX_LEN + _NONCE_LEN + _TAG_LEN
_NONCE_BOUND = 1 << 32
_OPENED_KEYS = 1024


def _require_bytes(**arguments: object) -> None:
    for name, argument in arguments.items():
        if not isinstance(argument, bytes | bytearray | memoryview):
            kind = type(argument).__name__
            raise TypeError(f"{name} must be bytes, not {kind}; try str({name}).encode()")
