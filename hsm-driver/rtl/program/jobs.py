"""What each opcode does. docs/sealed-keys.md gives the formats of blobs and tickets."""

from . import lizard
from . import memory as at
from .assembler import SPONGE, Assembler, Words, zeros
from .hashes import begin_kmac, end_kmac, kmac
from .ml_kem import SHARED_SECRET, Parameters, decapsulate, scrub

AnySet = Parameters | lizard.Parameters

SEED = at.SEED.part(0, 8)
# Two whole windows of the health tests: 1,024 bits, if a sample holds half a bit.
ENTROPY_WORDS = 32


def reset(asm: Assembler) -> None:
    asm.begin("Reset")
    for words in (at.DOMAIN_KEY, at.DOMAIN_ID, at.REPLY.part(0, 256)):
        asm.move(zeros(words.count), words)
    asm.control("Jump", "Scrub")


def endings(asm: Assembler) -> None:
    """How a command ends: all but Scrub go on to the next."""
    asm.begin("CheckKeyHash")
    asm.move(at.KEY_HASH, at.HEADER.part(7, 4), "Compare")
    asm.control("RequireEqual", "Scrub", "Inconsistent")

    # Public: only a public key is ever hashed to there.
    asm.begin("GiveKeyHash")
    _answer(asm, at.KEY_HASH.declassified())
    asm.control("Jump", "Scrub")

    asm.begin("Scrub")
    scrub(asm)
    asm.control("Return")


def decapsulation(asm: Assembler, p: Parameters) -> None:
    asm.begin(f"Decapsulate{p.name}")
    decapsulate(asm, p, at.JOB)
    # Public to the host: it is what the host asked for, and says nothing of the verdict.
    _answer(asm, SHARED_SECRET.declassified())
    asm.control("Return")
    asm.require_straight(asm.routine)


def load_seed(asm: Assembler, p: AnySet) -> None:
    asm.begin(f"LoadSeed{p.name}")
    asm.move(at.JOB.part(0, 8), SEED)
    asm.control("Call", f"Expand{p.name}")
    asm.control("Jump", "GiveKeyHash")


def identity(asm: Assembler, p: Parameters) -> None:
    asm.begin(f"Identity{p.name}")
    _expand_identity(asm, p)
    asm.control("Jump", "GiveKeyHash")


def enrol(asm: Assembler, p: Parameters) -> None:
    asm.begin(f"Enrol{p.name}")
    _expand_identity(asm, p)
    decapsulate(asm, p, at.JOB)
    wrapped = at.JOB.part(p.ciphertext_words, 8)
    _unwrap(asm, SHARED_SECRET, "ticket", [], wrapped, at.DOMAIN_KEY)
    asm.control("RequireEqual", "Reset", "WrongTicket")
    kmac(asm, at.DOMAIN_KEY, "domain id", [], at.DOMAIN_ID)
    _answer(asm, at.DOMAIN_ID.declassified())
    asm.control("Jump", "Scrub")


def draw_seed(asm: Assembler) -> None:
    asm.begin("DrawSeed")
    begin_kmac(asm, at.DEVICE_SECRET, "new key")
    for _ in range(ENTROPY_WORDS):
        asm.control("Gather")
        asm.move(at.SAMPLES, SPONGE)
    asm.move(at.JOB.part(4, 4), SPONGE)
    asm.move(at.GATHERS, SPONGE)
    # Or, if the noise repeats after a reset, a host could draw the seed again in its own domain.
    asm.move(at.DOMAIN_KEY, SPONGE)
    end_kmac(asm, at.SEED)
    asm.control("Return")


def wrap(asm: Assembler) -> None:
    """Completes HEADER, whose format is in place, and puts SEED under its pad."""
    asm.begin("Wrap")
    offset = 1
    for part in (at.DOMAIN_ID, at.JOB.part(0, 4), at.KEY_HASH):
        asm.move(part, at.HEADER.part(offset, part.count))
        offset += part.count
    kmac(asm, at.DOMAIN_KEY, "blob tag", [at.HEADER, SEED], at.TAG)
    kmac(asm, at.DOMAIN_KEY, "blob pad", [at.TAG], SEED, "Xor")
    asm.control("Return")


def unwrap_blob(asm: Assembler) -> None:
    asm.begin("UnwrapBlob")
    _unwrap(asm, at.DOMAIN_KEY, "blob", [at.HEADER], at.JOB.part(at.HEADER.count, 12), SEED)
    asm.control("Return")


def generate(asm: Assembler, p: AnySet, set_code: int) -> None:
    asm.begin(f"Generate{p.name}")
    asm.control("RequireEnrolled", "Scrub", "NotEnrolled")
    asm.control("Call", "DrawSeed")
    asm.control("RequireEntropy", "Scrub", "BadEntropy")
    asm.control("Call", f"Expand{p.name}")
    # The driver tests a Lizard key pair, with ENCAPSULATE and DECAPSULATE.
    if isinstance(p, Parameters):
        _test_key_pair(asm, p)
    asm.move(_format(asm, set_code), at.HEADER)
    asm.control("Call", "Wrap")

    # Public: the seed is under its pad now.
    offset = p.key_words
    for part in (at.HEADER, at.TAG, SEED):
        asm.move(part.declassified(), at.REPLY.part(offset, part.count))
        offset += part.count
    asm.control("Jump", "GiveKeyHash")


def load_sealed(asm: Assembler, p: AnySet, set_code: int) -> None:
    asm.begin(f"LoadSealed{p.name}")
    asm.control("RequireEnrolled", "Scrub", "NotEnrolled")
    asm.move(at.JOB.part(0, at.HEADER.count), at.HEADER)
    asm.control("Forget")
    asm.move(at.DOMAIN_ID, at.HEADER.part(1, 2), "Compare")
    asm.control("RequireEqual", "Scrub", "WrongDomain")
    asm.control("Call", "UnwrapBlob")
    # Or the host could have one seed expanded for two parameter sets.
    asm.move(_format(asm, set_code), at.HEADER, "Compare")
    asm.control("RequireEqual", "Scrub", "AlteredBlob")

    asm.control("Call", f"Expand{p.name}")
    asm.control("Jump", "CheckKeyHash")


def _test_key_pair(asm: Assembler, p: Parameters) -> None:
    asm.move(at.SEED.part(8, 4), at.MESSAGE)
    asm.control("Call", f"Encrypt{p.name}")
    asm.move(SHARED_SECRET, at.EXPECTED)
    decapsulate(asm, p, at.ENCODED)
    asm.move(SHARED_SECRET, at.EXPECTED, "Compare")
    asm.control("RequireEqual", "Scrub", "Inconsistent")


def _format(asm: Assembler, set_code: int) -> Words:
    return asm.constant(b"KEMDSK" + bytes([1, set_code]))


def _expand_identity(asm: Assembler, p: Parameters) -> None:
    kmac(asm, at.DEVICE_SECRET, "identity", [], SEED)
    asm.control("Call", f"Expand{p.name}")


def _unwrap(
    asm: Assembler, key: Words, kind: str, header: list[Words], wrapped: Words, secret: Words
) -> None:
    """Opens a tag and a body in synthetic-IV mode, leaving the verdict for a RequireEqual."""
    asm.move(wrapped.part(0, 4), at.TAG)
    asm.move(wrapped.part(4, secret.count), secret)
    kmac(asm, key, f"{kind} pad", [at.TAG], secret, "Xor")
    asm.control("Forget")
    kmac(asm, key, f"{kind} tag", [*header, secret], at.TAG, "Compare")


def _answer(asm: Assembler, result: Words) -> None:
    padding = at.RESULT.count - result.count
    asm.move(result, at.RESULT)
    asm.move(zeros(padding), at.RESULT.part(result.count, padding))
