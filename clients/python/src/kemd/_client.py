"""The calls."""

import copy
import os
import time
import uuid
from base64 import b64decode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from . import _sealed_file as sealed_file
from ._batches import Item, Results, in_batches
from ._cache import Cache
from ._credentials import bearer, in_folder, watch_tls, watch_token
from ._errors import ConfigurationError, open_failed, refusal, seconds
from ._recipient import (
    SESSION_SECRET_LEN,
    Ciphertext,
    Recipient,
    SessionKeys,
    check_name,
    session_keys,
)
from ._replicas import Replicas
from ._sealed_file import Reader, Writer
from ._transport import Json, Transport

T = TypeVar("T")
File = str | os.PathLike[str]


@dataclass(frozen=True)
class Key:
    name: str
    algorithm: str
    primary_version: int
    purpose: str


@dataclass(frozen=True)
class DataKey:
    plaintext: bytes = field(repr=False)
    """Empty if it was not asked for."""
    envelope: bytes
    version: int


class Client:
    """Calls kemd. Threads may share one; it connects at the first call.

    Args:
        url: https://HOST:PORT, or several replicas, which calls take in turn.
        credentials: a folder with ca.pem, cert.pem and key.pem, or a Kubernetes TLS Secret.
        ca_file, identity: the CA's file, and the certificate's and key's, in place of the folder's.
        token, token_file: a JWT to send in place of the folder's certificate.
        timeout: seconds for a whole call, retries included.
        resolve_every: treat each address of a host as a replica, and look them up this often.
    """

    def __init__(
        self,
        url: str | Sequence[str],
        credentials: File | None = None,
        *,
        ca_file: File | None = None,
        identity: tuple[File, File] | None = None,
        token: str | None = None,
        token_file: File | None = None,
        timeout: float = 30.0,
        max_attempts: int = 6,
        resolve_every: float | None = None,
    ) -> None:
        if token is not None and token_file is not None:
            raise ConfigurationError("give token or token_file, not both")
        header = None if token is None else bearer(token)
        authorization: Callable[[], str] | None = (lambda: header) if header else None
        if token_file is not None:
            authorization = watch_token(Path(token_file)).get
        if credentials is not None:
            folder = Path(credentials)
            ca_file = ca_file or in_folder(folder, "ca.pem", "ca.crt")
            if not identity and not authorization:
                chain = in_folder(folder, "cert.pem", "tls.crt")
                identity = chain, in_folder(folder, "key.pem", "tls.key")
        if ca_file is None:
            raise ConfigurationError("give credentials or ca_file, to say which CA to trust")
        tls = watch_tls(Path(ca_file), identity and (Path(identity[0]), Path(identity[1])))
        replicas = Replicas(url.split(",") if isinstance(url, str) else list(url), resolve_every)
        self._transport = Transport(replicas, tls, authorization, max_attempts)
        self._timeout = _check_timeout(timeout)
        self._recipients: Cache[str, Recipient] = Cache(_CACHED_KEYS)

    @classmethod
    def from_environment(cls) -> Self:
        """Reads KEMCTL_SERVER, KEMCTL_CREDENTIALS and KEMCTL_TOKEN_FILE, with kemctl's defaults."""
        return cls(
            os.environ.get("KEMCTL_SERVER") or "https://localhost:8443",
            os.environ.get("KEMCTL_CREDENTIALS") or "kemd-data/admin",
            token_file=os.environ.get("KEMCTL_TOKEN_FILE") or None,
        )

    def with_timeout(self, timeout: float) -> Self:
        """A client with another timeout, which shares this one's connections and cache."""
        other = copy.copy(self)
        other._timeout = _check_timeout(timeout)
        return other

    def close(self) -> None:
        """Closes the idle connections."""
        self._transport.replicas.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def recipient(self, name: str) -> Recipient:
        """The public key of the primary version, cached for as long as the service allows."""
        return self._recipient(name, self._deadline())

    def seal(self, name: str, plaintext: bytes, context: bytes = b"") -> bytes:
        """Makes an envelope: here if `Recipient.is_local`, else in the service, by the seal right."""
        deadline = self._deadline()
        recipient = self._recipient(name, deadline)
        if recipient.is_local:
            return recipient.seal(plaintext, context)
        request = {"plaintext": plaintext, "aad": context}
        return self._transport.call(_path(name, "seal"), request, _envelope, deadline)

    def open(self, envelope: bytes, context: bytes = b"", *, name: str | None = None) -> bytes:
        """Opens an envelope. With `name`, one that was sealed to any other key is refused."""
        if not envelope:
            raise open_failed()
        path = "/v1/envelopes/open" if name is None else _path(name, "open")
        return self._post(path, {"envelope": envelope, "aad": context}, _plaintext)

    def rewrap(
        self,
        envelope: bytes,
        context: bytes = b"",
        *,
        to: str = "",
        allow_imported: bool = False,
        allow_weaker: bool = False,
    ) -> bytes:
        """Moves an envelope to the primary version of its key, or of the key `to`."""
        options = {"targetKey": to, "allowImported": allow_imported, "allowWeaker": allow_weaker}
        request = {"envelope": envelope, "aad": context, **options}
        return self._post("/v1/envelopes/rewrap", request, _envelope)

    def seal_all(self, name: str, items: Iterable[Item]) -> Results:
        """Has the service seal each (plaintext, context). The results are as for `open_all`."""
        return self._batches(_path(name, "batch-seal"), "plaintext", items, {}, _envelope)

    def open_all(self, name: str, items: Iterable[Item]) -> Results:
        """Opens each (envelope, context). An item that fails has its error in its place."""
        return self._batches(_path(name, "batch-open"), "envelope", items, {}, _plaintext)

    def rewrap_all(
        self,
        items: Iterable[Item],
        *,
        to: str = "",
        allow_imported: bool = False,
        allow_weaker: bool = False,
    ) -> Results:
        """Rewraps each (envelope, context), of any keys. The results are as for `open_all`."""
        options = {"targetKey": to, "allowImported": allow_imported, "allowWeaker": allow_weaker}
        return self._batches("/v1/envelopes/batch-rewrap", "envelope", items, options, _envelope)

    def rescue_all(
        self, items: Iterable[Item], *, allow_imported: bool = False, allow_weaker: bool = False
    ) -> Results:
        """As `rewrap_all`, also off versions that are disabled. It needs the rescue right."""
        options = {"allowImported": allow_imported, "allowWeaker": allow_weaker}
        return self._batches("/v1/envelopes/rescue", "envelope", items, options, _envelope)

    def generate_data_key(
        self, name: str, context: bytes = b"", *, length: int = 32, without_plaintext: bool = False
    ) -> DataKey:
        """Has the service make a random key, and its envelope."""
        return self._post(
            _path(name, "data-key"),
            {"aad": context, "length": length, "withoutPlaintext": without_plaintext},
            lambda reply: DataKey(
                b"" if without_plaintext else _plaintext(reply), _envelope(reply), reply["version"]
            ),
        )

    def seal_file(self, name: str, source: Reader, target: Writer, context: bytes = b"") -> None:
        """Encrypts a binary stream of any size, in constant memory."""
        key = os.urandom(sealed_file.KEY_LEN)
        envelope = self.seal(name, key, sealed_file.envelope_context(context))
        sealed_file.write_header(envelope, target)
        sealed_file.seal_body(key, source, target)

    def open_file(self, source: Reader, target: Writer, context: bytes = b"") -> None:
        """Each byte written is authentic, but the output is whole only if this returns."""
        key = self.open(sealed_file.read_header(source), sealed_file.envelope_context(context))
        sealed_file.open_body(key, source, target)

    def rewrap_file(
        self,
        source: Reader,
        target: Writer,
        context: bytes = b"",
        *,
        to: str = "",
        allow_imported: bool = False,
        allow_weaker: bool = False,
    ) -> None:
        """Rewraps a sealed file's envelope, and copies its body unread."""
        envelope = self.rewrap(
            sealed_file.read_header(source),
            sealed_file.envelope_context(context),
            to=to,
            allow_imported=allow_imported,
            allow_weaker=allow_weaker,
        )
        sealed_file.write_header(envelope, target)
        sealed_file.copy_body(source, target)

    def offer_session(self, name: str, context: bytes = b"") -> tuple[bytes, SessionKeys]:
        """See `Recipient.offer_session`."""
        return self.recipient(name).offer_session(context)

    def accept_session(self, name: str, offer: bytes, context: bytes = b"") -> SessionKeys:
        """An offer can be replayed, so put fresh random bytes of this side's in the context."""
        return self._post(
            _path(name, "export-secret"),
            {"offer": offer, "context": context, "length": SESSION_SECRET_LEN},
            lambda reply: session_keys(b64decode(reply["secret"])),
        )

    def encapsulate(self, name: str) -> tuple[bytes, Ciphertext]:
        """Makes a shared secret: here if `Recipient.is_local`, else in the service."""
        deadline = self._deadline()
        recipient = self._recipient(name, deadline)
        if recipient.is_local:
            return recipient.encapsulate()

        def read(reply: Json) -> tuple[bytes, Ciphertext]:
            data = b64decode(reply["ciphertext"])
            return _secret(reply), Ciphertext(name, reply["version"], data, reply["fingerprint"])

        return self._transport.call(_path(name, "encapsulate"), {}, read, deadline)

    def decapsulate(self, ciphertext: Ciphertext) -> bytes:
        """An altered ciphertext gives an unrelated secret, and no error."""
        request = {
            "version": ciphertext.version,
            "ciphertext": ciphertext.data,
            "fingerprint": ciphertext.fingerprint,
        }
        return self._post(_path(ciphertext.name, "decapsulate"), request, _secret)

    def create_key(self, name: str, algorithm: str = "", *, purpose: str = "") -> Key:
        """By default the algorithm is ml-kem-768, and the purpose is both."""
        request = {"name": name, "algorithm": algorithm, "purpose": purpose, **_once()}
        return self._change("/v1/keys", request, _key)

    def get_key(self, name: str) -> Key:
        return self._transport.call(f"/v1/keys/{check_name(name)}", None, _key, self._deadline())

    def rotate_key(self, name: str, algorithm: str = "") -> Key:
        """Adds a version, and makes it the primary one."""
        return self._change(_path(name, "rotate"), {"algorithm": algorithm, **_once()}, _key)

    def disable_version(self, name: str, version: int) -> None:
        self._change(_path(name, f"versions/{version:d}/disable"), {}, dict)

    def enable_version(self, name: str, version: int) -> None:
        self._change(_path(name, f"versions/{version:d}/enable"), {}, dict)

    def call(self, path: str, request: Json | None = None, *, repeatable: bool = False) -> Json:
        """Any other route: a GET or, with a request, a POST. Bytes are sent as base64.

        A POST is sent again after a broken connection only if it is `repeatable`.
        """
        if not (path.startswith("/") and path.isascii() and path.isprintable()) or " " in path:
            raise ConfigurationError(f"invalid path {path!r}")
        if request is None:
            return self._transport.call(path, None, dict, self._deadline())
        return self._change(path, request, dict, repeatable)

    def _recipient(self, name: str, deadline: float) -> Recipient:
        path = _path(name, "public-key")

        def read(reply: Json) -> tuple[Recipient, float]:
            return Recipient._from_reply(reply), seconds(reply.get("cacheLifetime"))

        return self._recipients.get(
            name, lambda: self._transport.call(path, None, read, deadline), self._timeout
        )

    def _batches(
        self,
        path: str,
        sent: str,
        items: Iterable[Item],
        options: Json,
        read: Callable[[Json], bytes],
    ) -> Results:
        def results(reply: Json) -> Results:
            return [
                refusal(it["error"]) if it.get("error") else read(it) for it in reply["results"]
            ]

        def send(batch: list[Item]) -> Results:
            entries = [{sent: data, "aad": context} for data, context in batch]
            return self._post(path, {"items": entries, **options}, results)

        return in_batches(items, send)

    def _post(self, path: str, request: Json, read: Callable[[Json], T]) -> T:
        return self._transport.call(path, request, read, self._deadline())

    def _change(
        self, path: str, request: Json, read: Callable[[Json], T], repeatable: bool = True
    ) -> T:
        try:
            return self._transport.call(path, request, read, self._deadline(), repeatable)
        finally:
            self._recipients.clear()

    def _deadline(self) -> float:
        return time.monotonic() + self._timeout


def _check_timeout(timeout: float) -> float:
    if not timeout > 0:
        raise ConfigurationError("the timeout must be above zero")
    return min(timeout, _LONGEST_TIMEOUT)


def _path(name: str, action: str) -> str:
    return f"/v1/keys/{check_name(name)}/{action}"


def _once() -> Json:
    """With an id, a change that is sent twice acts once."""
    return {"requestId": str(uuid.uuid4())}


def _key(reply: Json) -> Key:
    return Key(reply["name"], reply["algorithm"], reply["primaryVersion"], reply["purpose"])


def _envelope(reply: Json) -> bytes:
    return b64decode(reply["envelope"])


def _plaintext(reply: Json) -> bytes:
    return b64decode(reply["plaintext"])


def _secret(reply: Json) -> bytes:
    return b64decode(reply["sharedSecret"])


_CACHED_KEYS = 4096
_LONGEST_TIMEOUT = 7 * 24 * 3600.0
"""Keeps the timeouts of sockets and locks from overflowing."""
