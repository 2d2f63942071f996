"""A Lizard key from its seed. One SHAKE256 stream gives the random parts, and the Lizard engine
does the rest. hsm-driver/src/card/lizard.rs does the same in software."""

from dataclasses import dataclass

from . import memory as at
from .assembler import Assembler, Words
from .hashes import SHA3_256, SHAKE256, absorb, digest, finish, squeeze

# The places in a slot, as in src/card_pkg.sv.
REJECTION_KEY, SEED, SECRET_MATRIX, RING_B = 64, 96, 128, 512


@dataclass(frozen=True)
class Parameters:
    name: str
    # Where the stream goes, in order.
    random: tuple[Words, ...]
    # What the host is told, and the part of that which the key's hash covers.
    public: tuple[Words, ...]
    hashed: tuple[Words, ...]

    @property
    def key_words(self) -> int:
        return sum(part.count for part in self.public)


def _ring(name: str, n: int) -> Parameters:
    rows, words = n // 4, n // 64
    a, e = Words("Uniform", 0, rows), Words("Noise", RING_B, rows)
    random = (a, Words("Slot", SEED, words), Words("Slot", REJECTION_KEY, words), e)
    public = (Words("Rows", 0, rows), Words("Rows", RING_B, rows))
    return Parameters(name, random, public, public)


def _matrix(name: str, m: int, n: int) -> Parameters:
    seed_of_a, s = Words("Slot", SEED, 4), Words("Slot", SECRET_MATRIX, n // 2)
    random = (seed_of_a, s, Words("Slot", REJECTION_KEY, 4), Words("Noise", 0, 4 * m))
    b = Words("Rows", 0, 4 * m)
    return Parameters(name, random, (seed_of_a, b), (b,))


SETS = [
    _ring("RlizardCat1", 1024),
    _ring("RlizardCat3N1024", 1024),
    _ring("RlizardCat3N2048", 2048),
    _ring("RlizardCat5", 2048),
    _matrix("LizardCat1N536", 1024, 536),
]


def expand(asm: Assembler, p: Parameters, set_code: int) -> None:
    """Fills the slot from SEED, and puts the public key in the reply."""
    asm.begin(f"Expand{p.name}")
    absorb(asm, SHAKE256, at.SEED.part(0, 8))
    finish(asm, SHAKE256, bytes([set_code]))
    for part in p.random:
        squeeze(asm, part)
    asm.control("Derive")

    # Public: the noise has become b.
    offset = 0
    for part in p.public:
        asm.move(part.declassified(), at.REPLY.part(offset, part.count))
        offset += part.count
    digest(asm, SHA3_256, list(p.hashed), at.KEY_HASH)
    asm.control("Return")
