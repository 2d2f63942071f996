"""The sealed file: a data key's envelope, then the STREAM construction under that key."""

import itertools
import os
from collections.abc import Iterator
from typing import Protocol

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from ._errors import open_failed


class Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writer(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


def envelope_context(context: bytes) -> bytes:
    """Its prefix keeps an ordinary envelope from being taken for a data key's."""
    return _MAGIC + _FORMAT_VERSION + context


def write_header(envelope: bytes, target: Writer) -> None:
    _write(target, _MAGIC + _FORMAT_VERSION + len(envelope).to_bytes(4) + envelope)


def read_header(source: Reader) -> bytes:
    prefix = _read(source, 9)
    if prefix[:4] != _MAGIC:
        raise open_failed("not a sealed file: it does not start with KEMF")
    if prefix[4:5] != _FORMAT_VERSION:
        raise open_failed("the file's format is unknown to this release")
    length = int.from_bytes(prefix[5:])
    if not 0 < length <= _MAX_ENVELOPE_LEN or len(envelope := _read(source, length)) < length:
        raise open_failed("the sealed file's header is damaged")
    return envelope


def seal_body(key: bytes, source: Reader, target: Writer) -> None:
    salt = os.urandom(_SALT_LEN)
    cipher = _cipher(key, salt)
    _write(target, salt)
    for nonce, chunk in _chunks(source, _CHUNK_LEN):
        _write(target, cipher.encrypt(nonce, chunk, None))


def open_body(key: bytes, source: Reader, target: Writer) -> None:
    if len(key) != KEY_LEN:
        raise open_failed()
    cipher = _cipher(key, _read(source, _SALT_LEN))
    for nonce, chunk in _chunks(source, _CHUNK_LEN + _TAG_LEN):
        try:
            plaintext = cipher.decrypt(nonce, chunk, None)
        except InvalidTag:
            raise open_failed("the encrypted data is altered or cut short") from None
        _write(target, plaintext)


def copy_body(source: Reader, target: Writer) -> None:
    while chunk := _read(source, _CHUNK_LEN):
        _write(target, chunk)


def _cipher(key: bytes, salt: bytes) -> ChaCha20Poly1305:
    return ChaCha20Poly1305(HKDF(SHA256(), KEY_LEN, salt, b"payload").derive(key))


def _chunks(source: Reader, size: int) -> Iterator[tuple[bytes, bytes]]:
    """Each chunk with its nonce, which says whether it is the last. There is at least one."""
    chunk = _read(source, size)
    for index in itertools.count():
        following = _read(source, size) if len(chunk) == size else b""
        yield index.to_bytes(11) + bytes([not following]), chunk
        if not following:
            return
        chunk = following


def _read(source: Reader, size: int) -> bytes:
    """A pipe or socket may give less than it is asked for."""
    data = bytearray()
    while len(data) < size and (more := source.read(size - len(data))) != b"":
        data += more
    return bytes(data)


def _write(target: Writer, data: bytes) -> None:
    """An unbuffered file may take less than it is given."""
    while data and (written := target.write(data)) is not None:
        data = data[written:]


KEY_LEN = 32
_MAGIC = b"KEMF"
_FORMAT_VERSION = b"\1"
_MAX_ENVELOPE_LEN = 1 << 20
_CHUNK_LEN = 64 << 10
_SALT_LEN = _TAG_LEN = 16
