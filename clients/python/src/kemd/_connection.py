"""One HTTPS connection, on which every wait ends at a deadline."""

import http.client
import queue
import socket
import ssl
import threading
import time
from contextlib import suppress
from typing import Any

from ._errors import Disconnected, ProtocolError, TlsError, Unreachable


class _Socket(ssl.SSLSocket):
    """A plain timeout starts afresh with each byte, so a slow peer could hold a call for ever."""

    deadline: float

    def read(self, *arguments: Any, **options: Any) -> Any:
        self.settimeout(_time_left(self.deadline))
        return super().read(*arguments, **options)

    def send(self, *arguments: Any, **options: Any) -> int:
        self.settimeout(_time_left(self.deadline))
        return super().send(*arguments, **options)


class Connection:
    def __init__(
        self, address: str, host: str, port: int, tls: ssl.SSLContext, deadline: float
    ) -> None:
        """Connects to `address`, whose certificate must name `host`."""
        self.tls = tls
        self._used_at = time.monotonic()
        tls.sslsocket_class = _Socket
        try:
            with _dial(address, port, deadline) as plain:
                plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                plain.settimeout(_time_left(deadline))
                secured = tls.wrap_socket(plain, server_hostname=host)
        except OSError as cause:
            kind = TlsError if _is_tls_refusal(cause) else Unreachable
            raise kind(f"cannot connect to {address}:{port}: {cause}") from cause
        assert isinstance(secured, _Socket)
        self._socket = secured
        self._http = http.client.HTTPConnection(host, port)
        self._http.auto_open = False
        self._http.sock = secured

    def exchange(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], deadline: float
    ) -> tuple[int, bytes]:
        self._socket.deadline = deadline
        try:
            # The service may refuse a large request unread, and its reply says why.
            with suppress(ConnectionError, ssl.SSLEOFError):
                self._http.request(method, path, body, headers)
            with self._http.getresponse() as reply:
                data = reply.read(_MAX_REPLY_BYTES + 1)
                if len(data) > _MAX_REPLY_BYTES:
                    raise ProtocolError("the reply is too large")
                if reply.length:
                    raise http.client.IncompleteRead(b"", reply.length)
        except (OSError, http.client.HTTPException) as cause:
            if _is_tls_refusal(cause):
                raise TlsError(f"the service refused the connection: {cause}") from cause
            raise Disconnected(f"the connection broke: {cause!r}") from cause
        self._used_at = time.monotonic()
        return reply.status, data

    def is_usable(self) -> bool:
        """An idle connection has nothing to read, unless the peer has closed it."""
        if self._http.sock is None or time.monotonic() - self._used_at >= _MAX_IDLE:
            return False
        self._socket.setblocking(False)
        try:
            ssl.SSLSocket.read(self._socket, 1)
        except OSError as error:
            return isinstance(error, ssl.SSLWantReadError)
        return False

    def close(self) -> None:
        self._http.close()


def look_up(host: str, port: int, deadline: float) -> list[str]:
    """The resolver takes no timeout, so it runs in a thread that can be left behind."""
    answer: queue.SimpleQueue[list[str] | OSError] = queue.SimpleQueue()

    def ask() -> None:
        try:
            entries = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            answer.put([str(entry[4][0]) for entry in entries])
        except OSError as error:
            answer.put(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        found = answer.get(timeout=_time_left(deadline))
    except queue.Empty:
        raise TimeoutError("the name's lookup timed out") from None
    if isinstance(found, OSError):
        raise found
    return found


def _dial(host: str, port: int, deadline: float) -> socket.socket:
    *others, last = look_up(host, port, deadline)
    for tried, address in enumerate(others):
        share = _time_left(deadline) / (len(others) + 1 - tried)
        with suppress(OSError):
            return socket.create_connection((address, port), share)
    return socket.create_connection((last, port), _time_left(deadline))


def _is_tls_refusal(error: Exception) -> bool:
    broke = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)
    return isinstance(error, ssl.SSLError) and not isinstance(error, broke)


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError("timed out")
    return left


_MAX_REPLY_BYTES = 24 << 20
_MAX_IDLE = 5.0
"""By default the service closes an HTTP/1.1 connection after 10 s."""
