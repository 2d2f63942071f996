"""Values that take a call to get, and expire."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ._errors import DeadlineExceeded

K = TypeVar("K")
V = TypeVar("V")


@dataclass
class _Entry(Generic[V]):
    loading: threading.Lock = field(default_factory=threading.Lock)
    value: V | None = None
    expires: float = -math.inf


class Cache(Generic[K, V]):
    """Drops the least recently used entry. Threads that miss together share one load."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lock = threading.Lock()
        self._entries: OrderedDict[K, _Entry[V]] = OrderedDict()

    def get(self, key: K, load: Callable[[], tuple[V, float]], timeout: float) -> V:
        """`load` gives the value and its lifetime. `timeout` bounds the wait for another's load."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            if len(self._entries) > self._capacity:
                self._entries.popitem(last=False)
        if not entry.loading.acquire(timeout=max(timeout, 0)):
            raise DeadlineExceeded("the call's time ran out")
        try:
            now = time.monotonic()
            if entry.value is None or now >= entry.expires:
                entry.value = None
                entry.value, lifetime = load()
                entry.expires = now + lifetime
            return entry.value
        finally:
            entry.loading.release()

    def clear(self) -> None:
        """Also disowns loads that are under way, which may be outdated."""
        with self._lock:
            self._entries.clear()
