"""A loopback TCP proxy that delays, silences and cuts connections."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self


@dataclass
class Link:
    client: socket.socket
    server: socket.socket
    # Nothing passes any more, not even a close: each end believes that the other is still there.
    silent: bool = False


class Proxy:
    def __init__(self, target: int) -> None:
        self.target = target
        self.delay = 0.0
        # While this is set, new connections are accepted and never answered.
        self.black_hole = False
        # May change what a client sends, or silence its link from then on.
        self.tamper: Callable[[Link, bytes], bytes] = lambda _, data: data
        self._links: list[Link] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        close(self._listener)
        self.cut()

    def silence(self) -> None:
        """The present connections never carry anything again."""
        for link in self._links:
            link.silent = True

    def cut(self) -> None:
        while self._links:
            link = self._links.pop()
            close(link.client, link.server)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                self._connect(self._listener.accept()[0])

    def _connect(self, client: socket.socket) -> None:
        link = Link(client, socket.socket(), silent=self.black_hole)
        try:
            for end in link.client, link.server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if not link.silent:
                link.server.connect(("127.0.0.1", self.target))
                threading.Thread(target=self._pump, args=(link, False), daemon=True).start()
                threading.Thread(target=self._pump, args=(link, True), daemon=True).start()
            self._links.append(link)
        except OSError:
            close(link.client, link.server)

    def _pump(self, link: Link, from_client: bool) -> None:
        source, sink = (link.client, link.server) if from_client else (link.server, link.client)
        with suppress(OSError):
            while data := source.recv(1 << 16):
                time.sleep(self.delay)
                if not link.silent:
                    sink.sendall(self.tamper(link, data) if from_client else data)
        if not link.silent:
            close(source, sink)


def close(*sockets: socket.socket) -> None:
    for one in sockets:
        # Only this wakes a thread that is waiting on the socket.
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
        one.close()
