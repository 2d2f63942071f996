"""What can go wrong."""

from typing import Any


class Error(Exception):
    """The base of this package's errors."""

    retryable: bool = False
    """Whether the same call can succeed later."""


class ConfigurationError(Error, ValueError):
    """A setting, a key name or a file cannot be used."""


class UnsuitableKey(Error):
    """The key's purpose or algorithm rules this out."""


class TlsError(Error):
    """One side refused the other's certificate, or its version of TLS."""


class ProtocolError(Error):
    """The reply is not one of kemd's."""


class Unreachable(Error, ConnectionError):
    """No connection could be made, so nothing was sent."""

    retryable = True


class Disconnected(Error, ConnectionError):
    """The connection broke with the call under way. A change may have been made."""

    retryable = True


class DeadlineExceeded(Error, TimeoutError):
    """The call's time ran out. A change may have been made."""

    retryable = True


class Refused(Error):
    """The service said no, or would. `reason` is stable, such as "VERSION_NOT_ENABLED"."""

    def __init__(
        self, reason: str, message: str, retryable: bool = False, retry_delay: float = 0.0
    ) -> None:
        super().__init__(reason, message, retryable, retry_delay)
        self.reason = reason
        self.message = message
        self.retryable = retryable
        self.retry_delay = retry_delay

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


class OpenFailed(Refused):
    """A wrong key, a wrong context or altered data."""


class NotFound(Refused):
    """There is no such key or version."""


class PermissionDenied(Refused):
    """The caller lacks the right, or has no identity."""


def refusal(error: dict[str, Any]) -> Refused:
    """Reads a kem.v1.Error."""
    reason = error["reason"]
    return _BY_REASON.get(reason, Refused)(
        reason,
        error.get("message", ""),
        bool(error.get("retryable")),
        seconds(error.get("retryDelay")),
    )


def open_failed(message: str = "the key or context is wrong, or the data is altered") -> Refused:
    return OpenFailed("OPEN_FAILED", message)


def seconds(duration: object) -> float:
    """Reads a protobuf duration, such as "1.5s"."""
    return max(0.0, float(str(duration or 0).removesuffix("s")))


_BY_REASON: dict[str, type[Refused]] = {
    "OPEN_FAILED": OpenFailed,
    "KEY_NOT_FOUND": NotFound,
    "VERSION_NOT_FOUND": NotFound,
    "PERMISSION_DENIED": PermissionDenied,
    "UNAUTHENTICATED": PermissionDenied,
}
