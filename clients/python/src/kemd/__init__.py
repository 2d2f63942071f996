"""The client of kemd, a post-quantum KEM service."""

from ._client import Client, DataKey, Key
from ._errors import (
    ConfigurationError,
    DeadlineExceeded,
    Disconnected,
    Error,
    NotFound,
    OpenFailed,
    PermissionDenied,
    ProtocolError,
    Refused,
    TlsError,
    Unreachable,
    UnsuitableKey,
)
from ._recipient import Ciphertext, Recipient, SessionKeys
from ._rows import DataKeyStore, RowCipher
from ._sqlite import SqliteKeyStore

__all__ = [
    "Ciphertext",
    "Client",
    "ConfigurationError",
    "DataKey",
    "DataKeyStore",
    "DeadlineExceeded",
    "Disconnected",
    "Error",
    "Key",
    "NotFound",
    "OpenFailed",
    "PermissionDenied",
    "ProtocolError",
    "Recipient",
    "Refused",
    "RowCipher",
    "SessionKeys",
    "SqliteKeyStore",
    "TlsError",
    "Unreachable",
    "UnsuitableKey",
]
