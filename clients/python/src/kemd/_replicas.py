"""The replicas of a service, their idle connections, and whose turn it is."""

import math
import os
import re
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from ._connection import Connection, look_up
from ._errors import ConfigurationError


@dataclass
class Replica:
    address: str
    host: str
    port: int
    failed_at: float = field(default=-math.inf, compare=False)
    idle: list[Connection] = field(default_factory=list, compare=False)

    def close(self) -> None:
        while self.idle:
            self.idle.pop().close()


class Replicas:
    def __init__(self, urls: list[str], resolve_every: float | None) -> None:
        if not urls:
            raise ConfigurationError("no server URL was given")
        self._origins = [_parse_url(url) for url in urls]
        self._replicas = [Replica(host, host, port) for host, port in self._origins]
        self._resolve_every = resolve_every
        self._resolved_at = -math.inf
        self._turn = -1
        self._process = os.getpid()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._replicas)

    def pick(self, deadline: float) -> Replica:
        """The next replica that has not failed lately or, if all have, simply the next."""
        self._resolve_if_due(deadline)
        with self._lock:
            count, rested = len(self._replicas), time.monotonic() - _REST
            turns = [(self._turn + step) % count for step in range(1, count + 1)]
            healthy = (turn for turn in turns if self._replicas[turn].failed_at <= rested)
            self._turn = next(healthy, turns[0])
            return self._replicas[self._turn]

    def avoid(self, replica: Replica) -> None:
        with self._lock:
            replica.failed_at = time.monotonic()
            replica.close()

    def connect(self, replica: Replica, tls: ssl.SSLContext, deadline: float) -> Connection:
        if self._process != os.getpid():
            # A forked child must not speak on its parent's connections.
            self.close()
            self._process = os.getpid()
        with self._lock:
            while replica.idle:
                connection = replica.idle.pop()
                # The service judges a certificate at every call, so a new one needs new connections.
                if connection.tls is tls and connection.is_usable():
                    return connection
                connection.close()
        return Connection(replica.address, replica.host, replica.port, tls, _soon(deadline))

    def give_back(self, replica: Replica, connection: Connection) -> None:
        with self._lock:
            replica.idle.append(connection)
            if len(replica.idle) > _MAX_IDLE_CONNECTIONS:
                replica.idle.pop(0).close()

    def close(self) -> None:
        with self._lock:
            for replica in self._replicas:
                replica.close()

    def _resolve_if_due(self, deadline: float) -> None:
        """One thread does each lookup. The old list stays if nothing is found."""
        with self._lock:
            now = time.monotonic()
            if self._resolve_every is None or now - self._resolved_at < self._resolve_every:
                return
            self._resolved_at = now
        found: list[Replica] = []
        for host, port in self._origins:
            with suppress(OSError):
                found += (Replica(at, host, port) for at in look_up(host, port, _soon(deadline)))
        if found:
            with self._lock:
                old = self._replicas
                self._replicas = [old[old.index(each)] if each in old else each for each in found]
                for gone in (each for each in old if each not in found):
                    gone.close()


def _soon(deadline: float) -> float:
    return min(deadline, time.monotonic() + _CONNECT_TIMEOUT)


def _parse_url(url: str) -> tuple[str, int]:
    pattern = r"(?:https://)?((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?"
    match = re.fullmatch(pattern, url.strip().lower(), re.ASCII)
    if not match or int(match[2] or 0) > 65535:
        raise ConfigurationError(f"invalid server URL {url!r}; expected https://HOST:PORT")
    return match[1].strip("[]"), int(match[2] or 443)


_CONNECT_TIMEOUT = 5.0
_REST = 5.0
"""How long a replica is avoided after a failure."""
_MAX_IDLE_CONNECTIONS = 32
