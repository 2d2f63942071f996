"""Certificates and bearer tokens, read from files as people save them, and read again."""

import json
import os
import re
import ssl
import sys
import tempfile
import threading
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat

from ._errors import ConfigurationError

T = TypeVar("T")


class Watched(Generic[T]):
    """What some files hold. While they are missing or half replaced, the last good value stays."""

    def __init__(self, paths: list[Path], interval: float, parse: Callable[[list[bytes]], T]):
        self._paths, self._interval, self._parse = paths, interval, parse
        self._lock = threading.Lock()
        self._contents = [_read(path) for path in paths]
        self._value = parse(self._contents)
        self._read_at = time.monotonic()

    def get(self) -> T:
        with self._lock, suppress(ConfigurationError):
            if time.monotonic() - self._read_at >= self._interval:
                self._read_at = time.monotonic()
                contents = [_read(path) for path in self._paths]
                if contents != self._contents:
                    self._value, self._contents = self._parse(contents), contents
        return self._value


def in_folder(folder: Path, own: str, in_secret: str) -> Path:
    """The file called `own` or, if only that exists, the one with its name in a Kubernetes Secret."""
    paths = [folder / own, folder / in_secret]
    return next(filter(os.path.exists, paths), paths[0])


def watch_tls(ca: Path, identity: tuple[Path, Path] | None) -> Watched[ssl.SSLContext]:
    def parse(contents: list[bytes]) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        with _blaming(ca):
            context.load_verify_locations(cadata=_to_pem(_certificates(contents[0])).decode())
        if identity:
            _load_identity(context, *identity, *contents[1:])
        return context

    return Watched([ca, *(identity or ())], _TLS_INTERVAL, parse)


def watch_token(path: Path) -> Watched[str]:
    def parse(contents: list[bytes]) -> str:
        with _blaming(path):
            return bearer(_text(contents[0]))

    return Watched([path], _TOKEN_INTERVAL, parse)


def bearer(text: str) -> str:
    """The Authorization header. A token has no white space, so any is an editor's line break."""
    token = "".join(re.sub(r"(?i)^\s*bearer(\s|$)", "", text).split())
    if not re.fullmatch("[!-~]+", token):
        raise ConfigurationError("the bearer token is empty or not ASCII")
    return f"Bearer {token}"


def _load_identity(
    context: ssl.SSLContext, chain_path: Path, key_path: Path, chain_file: bytes, key_file: bytes
) -> None:
    with _blaming(key_path):
        if "ENCRYPTED" in _text(key_file):
            raise ValueError("the key is encrypted; decrypt it with `openssl pkey`")
        key = serialization.load_der_private_key(_blocks(key_file, "PRIVATE KEY")[0], None)
    with _blaming(chain_path):
        public = key.public_key()
        chain = sorted(_certificates(chain_file), key=lambda each: each.public_key() != public)
        if chain[0].public_key() != public:
            raise ValueError(f"no certificate in it is for the key in {key_path}")
        # ssl takes a key only from a file, so it gets one that is useless without this password.
        password = os.urandom(32).hex().encode()
        locked = serialization.BestAvailableEncryption(password)
        pem = _to_pem(chain) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, locked)
        with _as_file(pem) as path:
            context.load_cert_chain(path, password=password)


@contextmanager
def _as_file(data: bytes) -> Iterator[str]:
    # A container may have no folder to write to.
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        with open(os.memfd_create("kemd"), "wb", buffering=0) as file:
            file.write(data)
            yield f"/proc/self/fd/{file.fileno()}"
    else:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "identity")
            path.write_bytes(data)
            yield str(path)


def _certificates(file: bytes) -> list[x509.Certificate]:
    return [x509.load_der_x509_certificate(der) for der in _blocks(file, "CERTIFICATE")]


def _to_pem(certificates: list[x509.Certificate]) -> bytes:
    return b"".join(each.public_bytes(Encoding.PEM) for each in certificates)


def _blocks(file: bytes, label: str) -> list[bytes]:
    """The DER of each PEM block with this label, or the file itself if it is DER."""
    pattern = "-----BEGIN[A-Z ]*" + label + "-----([^-]*)-----END"
    if bodies := re.findall(pattern, _text(file), re.IGNORECASE):
        return [b64decode("".join(body.split()), validate=True) for body in bodies]
    if file.startswith(b"\x30"):
        return [file]
    raise ValueError(f"it holds no {label.lower()} in PEM or DER")


def _text(file: bytes) -> str:
    return file.decode(json.detect_encoding(file), "replace")


def _read(path: Path) -> bytes:
    with _blaming(path), path.open("rb") as file:
        data = file.read(_MAX_FILE_LEN + 1)
        if len(data) > _MAX_FILE_LEN:
            raise ValueError("it is larger than 4 MiB")
        return data


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion) as cause:
        raise ConfigurationError(f"cannot use {path}: {cause}") from cause


_TLS_INTERVAL = 2.0
_TOKEN_INTERVAL = 10.0
"""Kubernetes replaces a service-account token minutes before it expires."""
_MAX_FILE_LEN = 4 << 20
