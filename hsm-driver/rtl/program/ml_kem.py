"""ML-KEM (FIPS 203) as the engine runs it. Hashes are placed just after a long transform or product
has started, so that they take no time of their own."""

from dataclasses import dataclass

from . import memory as at
from .assembler import ACCUMULATOR, NOTHING, SPONGE, Assembler, Words, zeros
from .hashes import SHA3_256, SHA3_512, SHAKE128, SHAKE256, absorb, digest, finish, squeeze

RHO = SHARED_SECRET = at.DERIVED.part(0, 4)
# Or sigma.
COINS = at.DERIVED.part(4, 4)
# Beyond the longest key or ciphertext.
DECRYPTED = at.ENCODED.part(200, 4)


@dataclass(frozen=True)
class Parameters:
    k: int
    eta1: int
    du: int
    dv: int

    @property
    def name(self) -> str:
        return f"MlKem{256 * self.k}"

    @property
    def key_words(self) -> int:
        return 48 * self.k + 4

    @property
    def ciphertext_words(self) -> int:
        return 4 * (self.du * self.k + self.dv)

    def part(self, ciphertext: Words, index: int) -> tuple[str, Words]:
        """The format and the words of u[index], or of v if the index is k."""
        bits = self.du if index < self.k else self.dv
        return f"Bits{bits}", ciphertext.part(4 * self.du * index, 4 * bits)


SETS = [Parameters(2, 3, 10, 4), Parameters(3, 2, 10, 4), Parameters(4, 2, 11, 5)]


def expand(asm: Assembler, p: Parameters) -> None:
    """Algorithms 16 and 13. Fills the slot from SEED, and puts ek in the reply."""
    asm.begin(f"Expand{p.name}")
    digest(asm, SHA3_512, [at.SEED.part(0, 4)], at.DERIVED, bytes([p.k]))
    asm.move(at.SEED.part(4, 4), at.SLOT_Z)
    for i in range(p.k):
        for j in range(p.k):
            _sample_uniform(asm, i, j)

    for i in range(p.k):
        noise = _prf(asm, p.eta1, i)
        if i:
            asm.convert(i - 1, combine="Plus", key_poly=at.key_poly(at.S_ROW, i - 1))
        asm.convert(i, noise, keep=True)
        asm.ntt(i)
    asm.convert(p.k - 1, combine="Plus", key_poly=at.key_poly(at.S_ROW, p.k - 1))

    # The codec adds only outside the NTT domain, so t is NTT(NTT^-1(A s) + e).
    for i in range(p.k):
        asm.dot(p.k, at.key_poly(i, 0))
        asm.ntt(ACCUMULATOR, inverse=True)
        asm.convert(ACCUMULATOR, _prf(asm, p.eta1, p.k + i), "Plus", keep=True)
        asm.ntt(ACCUMULATOR)
        encoded = ("Bits12", at.ENCODED.part(48 * i, 48))
        asm.convert(ACCUMULATOR, combine="Plus", key_poly=at.key_poly(at.T_ROW, i), encode=encoded)

    # Public: t and rho are the encapsulation key.
    t = at.ENCODED.part(0, 48 * p.k).declassified()
    asm.move(t, at.REPLY)
    asm.move(RHO.declassified(), at.REPLY.part(t.count, 4))
    digest(asm, SHA3_256, [t, RHO], at.KEY_HASH)
    asm.move(at.KEY_HASH, at.SLOT_KEY_HASH)
    asm.control("Return")


def decrypt(asm: Assembler, p: Parameters) -> None:
    """Algorithm 15, from CIPHERTEXT to MESSAGE, and meanwhile the secret of a rejection."""
    asm.begin(f"Decrypt{p.name}")
    for i in range(p.k):
        asm.convert(i, p.part(at.CIPHERTEXT, i), keep=True)
        if i == 0:
            absorb(asm, SHAKE256, at.SLOT_Z, at.CIPHERTEXT.part(0, p.ciphertext_words))
        asm.ntt(i)
    asm.dot(p.k, at.key_poly(at.S_ROW, 0))
    asm.ntt(ACCUMULATOR, inverse=True)
    finish(asm, SHAKE256)
    squeeze(asm, at.REJECTION)
    asm.convert(ACCUMULATOR, p.part(at.CIPHERTEXT, p.k), "Minus", encode=("Bits1", DECRYPTED))
    asm.move(DECRYPTED, at.MESSAGE)
    asm.control("Return")


def encrypt(asm: Assembler, p: Parameters) -> None:
    """Algorithms 17 and 14, from MESSAGE to ENCODED, which is compared with CIPHERTEXT."""
    asm.begin(f"Encrypt{p.name}")
    digest(asm, SHA3_512, [at.MESSAGE, at.SLOT_KEY_HASH], at.DERIVED)
    for i in range(p.k):
        asm.convert(i, _prf(asm, p.eta1, i), keep=True)
        asm.ntt(i)

    for i in range(p.k + 1):
        is_v = i == p.k
        asm.dot(p.k, at.key_poly(at.T_ROW, 0) if is_v else at.key_poly(0, i), not is_v)
        if i:
            _compare(asm, p, i - 1)
        asm.ntt(ACCUMULATOR, inverse=True)
        last = _prf(asm, 2, p.k + i)
        if is_v:
            asm.convert(ACCUMULATOR, last, "Plus", keep=True)
            last = ("Bits1", at.MESSAGE)
        asm.convert(ACCUMULATOR, last, "Plus", encode=p.part(at.ENCODED, i))
    _compare(asm, p, p.k)
    asm.control("Return")


def decapsulate(asm: Assembler, p: Parameters, ciphertext: Words) -> None:
    """Algorithm 18, in line, to SHARED_SECRET."""
    asm.move(ciphertext.part(0, p.ciphertext_words), at.CIPHERTEXT)
    asm.control("Forget")
    asm.control("Call", f"Decrypt{p.name}")
    asm.control("Call", f"Encrypt{p.name}")
    asm.move(at.REJECTION, SHARED_SECRET, "CopyIfDifferent")


def scrub(asm: Assembler) -> None:
    """Zeroes all that a key has passed through, but for its slot."""
    asm.move(zeros(at.TRANSIENT.count), at.TRANSIENT)
    for poly in range(ACCUMULATOR + 1):
        asm.convert(poly, keep=True, encode=("Bits12", at.ENCODED.part(48 * poly, 48)))
    asm.move(zeros(1), SPONGE, rate=17, ending="Close")


def _sample_uniform(asm: Assembler, i: int, j: int) -> None:
    absorb(asm, SHAKE128, RHO)
    finish(asm, SHAKE128, bytes([j, i]))
    block, again = at.RANDOMNESS.part(0, 21), asm.mark()
    squeeze(asm, block)
    asm.convert(0, ("Uniform", block), key_poly=at.key_poly(i, j))
    asm.move(SPONGE.part(0, 0), NOTHING, ending="Close")
    asm.control("RepeatUntilFull", again)


def _prf(asm: Assembler, eta: int, counter: int) -> tuple[str, Words]:
    output = at.RANDOMNESS.part(0, 8 * eta)
    digest(asm, SHAKE256, [COINS], output, bytes([counter]))
    return f"Noise{eta}", output


def _compare(asm: Assembler, p: Parameters, index: int) -> None:
    asm.move(p.part(at.ENCODED, index)[1], p.part(at.CIPHERTEXT, index)[1], "Compare")
