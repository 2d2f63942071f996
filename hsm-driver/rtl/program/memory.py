"""Where everything is kept, in 64-bit words and in polynomials."""

from .assembler import Words

_used = 0


def _scratch(count: int) -> Words:
    global _used
    _used += count
    assert _used <= 511
    return Words("Scratch", _used - count, count)


# These outlast a command.
DOMAIN_KEY = _scratch(4)
DOMAIN_ID = _scratch(2)
_kept = _used

CIPHERTEXT = _scratch(196)
RANDOMNESS = _scratch(24)
# G's output: rho and sigma, or the shared secret and the coins.
DERIVED = _scratch(8)
REJECTION = _scratch(4)
# d and z; then, for a new key, the message that tests it.
SEED = _scratch(12)
MESSAGE = _scratch(4)
KEY_HASH = _scratch(4)
EXPECTED = _scratch(4)
# The format, the domain's id, the label and H(ek).
HEADER = _scratch(11)
TAG = _scratch(4)

TRANSIENT = Words("Scratch", _kept, _used - _kept)

JOB = Words("Job", 0, 204, public=True)
ENCODED = Words("Encoded", 0, 240)
RESULT = Words("Result", 0, 8)
REPLY = Words("Reply", 0, 8192)

DEVICE_SECRET = Words("Board", 0, 4)
SAMPLES = Words("Board", 4, 1)
GATHERS = Words("Board", 5, 1)

SLOT_KEY_HASH = Words("Slot", 0, 4)
SLOT_Z = Words("Slot", 4, 4)

# A slot's polynomials are a matrix four wide: the rows of A, then t, then s.
T_ROW, S_ROW = 4, 5


def key_poly(row: int, column: int) -> int:
    return 4 * row + column
