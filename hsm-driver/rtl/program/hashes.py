"""The functions of FIPS 202 and SP 800-185, on whole words."""

from .assembler import SPONGE, Assembler, Words

# Each function's rate in words, and the byte that begins its padding.
SHA3_256, SHA3_512, SHAKE128, SHAKE256 = (17, b"\x06"), (9, b"\x06"), (21, b"\x1f"), (17, b"\x1f")

Function = tuple[int, bytes]


def absorb(asm: Assembler, function: Function, *parts: Words) -> None:
    for index, part in enumerate(parts):
        asm.move(part, SPONGE, rate=0 if index else function[0])


def finish(asm: Assembler, function: Function, last_bytes: bytes = b"") -> None:
    asm.move(asm.constant(last_bytes + function[1]), SPONGE, ending="Pad")


def squeeze(asm: Assembler, output: Words, op: str = "Copy") -> None:
    asm.move(SPONGE.part(0, output.count), output, op)


def digest(
    asm: Assembler, function: Function, parts: list[Words], output: Words, last_bytes: bytes = b""
) -> None:
    absorb(asm, function, *parts)
    finish(asm, function, last_bytes)
    squeeze(asm, output)


def begin_kmac(asm: Assembler, key: Words, purpose: str) -> None:
    """KMAC256 under "key" || key. Those three bytes bring the key to the start of a word."""
    custom = f"kemd {purpose}".encode()
    name = _left_encode(136) + _left_encode(32) + b"KMAC" + _left_encode(8 * len(custom)) + custom
    asm.move(asm.constant(name), SPONGE, rate=17, ending="Close")
    asm.move(asm.constant(_left_encode(136) + _left_encode(8 * 35) + b"key"), SPONGE)
    asm.move(key, SPONGE, ending="Close")


def end_kmac(asm: Assembler, output: Words, op: str = "Copy") -> None:
    length = _left_encode(64 * output.count)
    finish(asm, (17, b"\x04"), length[1:] + length[:1])
    squeeze(asm, output, op)


def kmac(
    asm: Assembler, key: Words, purpose: str, parts: list[Words], output: Words, op: str = "Copy"
) -> None:
    begin_kmac(asm, key, purpose)
    for part in parts:
        asm.move(part, SPONGE)
    end_kmac(asm, output, op)


def _left_encode(value: int) -> bytes:
    size = (value.bit_length() + 7) // 8
    return bytes([size]) + value.to_bytes(size)
