"""JSON calls, and when to send one again."""

import json
import random
import ssl
import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ._credentials import Watched
from ._errors import (
    DeadlineExceeded,
    Disconnected,
    Error,
    ProtocolError,
    Refused,
    TlsError,
    Unreachable,
    refusal,
)
from ._replicas import Replica, Replicas

T = TypeVar("T")
Json = dict[str, Any]


@dataclass
class Transport:
    replicas: Replicas
    tls: Watched[ssl.SSLContext]
    authorization: Callable[[], str] | None
    max_attempts: int

    def call(
        self,
        path: str,
        request: Json | None,
        read: Callable[[Json], T],
        deadline: float,
        repeatable: bool = True,
    ) -> T:
        """POSTs the request or, without one, GETs. `read` takes what it needs from the reply."""
        body = None if request is None else json.dumps(request, default=_base64).encode()
        if body and len(body) > MAX_REQUEST_BYTES:
            raise Refused("REQUEST_TOO_LARGE", "a request may have 8 MiB")
        failures = 0
        while True:
            replica = self.replicas.pick(deadline)
            try:
                return _decode(*self._attempt(replica, path, body, deadline, repeatable), read)
            except Error as error:
                if _is_replicas_fault(error):
                    self.replicas.avoid(replica)
                time_left = deadline - time.monotonic()
                if time_left <= 0 and isinstance(error, ConnectionError):
                    raise DeadlineExceeded("the call's time ran out") from error
                again = error.retryable and (repeatable or not isinstance(error, Disconnected))
                # Jitter keeps callers that failed together from coming back together.
                pause = _FIRST_PAUSE * 2 ** min(failures, _MAX_DOUBLINGS) * random.uniform(0.5, 1)
                pause += error.retry_delay if isinstance(error, Refused) else 0
                failures += 1
                if not again or failures >= self.max_attempts or pause >= time_left:
                    raise
            time.sleep(pause)

    def _attempt(
        self, replica: Replica, path: str, body: bytes | None, deadline: float, repeatable: bool
    ) -> tuple[int, bytes]:
        # The service reads grpc-timeout on both protocols.
        left = min(max(int((deadline - time.monotonic()) * 1000), 1), 99_999_999)
        headers = {"Content-Type": "application/json", "grpc-timeout": f"{left}m"}
        if self.authorization:
            headers["Authorization"] = self.authorization()
        if repeatable and len(self.replicas) > 1:
            deadline = min(deadline, time.monotonic() + _PATIENCE)
        connection = self.replicas.connect(replica, self.tls.get(), deadline)
        try:
            reply = connection.exchange("POST" if body else "GET", path, body, headers, deadline)
        except BaseException:
            connection.close()
            raise
        self.replicas.give_back(replica, connection)
        return reply


def _decode(status: int, data: bytes, read: Callable[[Json], T]) -> T:
    try:
        reply = json.loads(data)
        if status == 200:
            return read(reply)
        error = refusal(reply["error"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as cause:
        if status in (502, 503, 504):
            raise Disconnected(f"a proxy answered with HTTP {status}") from None
        raise ProtocolError(f"the reply, with HTTP {status}, is not kemd's: {cause}") from cause
    raise error


def _is_replicas_fault(error: Error) -> bool:
    if isinstance(error, Refused):
        return error.retryable and error.reason not in _CALLERS_FAULT
    return isinstance(error, Unreachable | Disconnected | TlsError)


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


MAX_REQUEST_BYTES = 8 << 20
_CALLERS_FAULT = ("RATE_LIMITED", "CONFLICT", "DEADLINE_EXCEEDED")
_FIRST_PAUSE = 0.05
_MAX_DOUBLINGS = 5
_PATIENCE = 20.0
"""HTTP/1.1 has no ping, so a replica that takes this long is left for another."""
