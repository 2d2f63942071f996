"""Prints NIST's ACVP cases for ML-KEM, for kemd_card_tb, as 64-bit numbers in hex.

    1, k, the seed, ek, the slot                       key generation
    2, k, the slot, the ciphertext, the shared secret  decapsulation

A slot is its 1,536 rows and 8 words, worked out here from the expanded key.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def numbers(data: bytes, bits: int = 64) -> list[int]:
    whole = int.from_bytes(data, "little")
    return [whole >> at & (1 << bits) - 1 for at in range(0, 8 * len(data), bits)]


def sample_ntt(seed: bytes) -> list[int]:
    kept = [c for c in numbers(hashlib.shake_128(seed).digest(1008), 12) if c < 3329]
    return [sum(kept[4 * row + i] << 12 * i for i in range(4)) for row in range(64)]


def slot(k: int, dk: bytes) -> list[int]:
    s, t, rho = dk[: 384 * k], dk[384 * k : 768 * k], dk[-96:-64]
    matrix = [[r for j in range(k) for r in sample_ntt(rho + bytes([j, i]))] for i in range(k)]
    vectors = [*matrix, *[[]] * (4 - k), numbers(t, 48), numbers(s, 48)]
    rows = [row for vector in vectors for row in vector + [0] * (256 - len(vector))]
    return rows + numbers(dk[-64:])


def cases(path: Path, function: str | None) -> Iterator[tuple[int, Any]]:
    for group in json.loads(path.read_text())["testGroups"]:
        if group.get("function") == function:
            k = int(group["parameterSet"].removeprefix("ML-KEM-")) // 256
            yield from ((k, case) for case in group["tests"])


def lines(folder: Path) -> Iterator[list[int]]:
    unhex = bytes.fromhex
    for k, case in cases(folder / "acvp-ml-kem-keygen.json", None):
        given = numbers(unhex(case["d"] + case["z"] + case["ek"]))
        yield [1, k, *given, *slot(k, unhex(case["dk"]))]
    for k, case in cases(folder / "acvp-ml-kem-encapdecap.json", "decapsulation"):
        yield [2, k, *slot(k, unhex(case["dk"])), *numbers(unhex(case["c"] + case["k"]))]


if __name__ == "__main__":
    for line in lines(Path(sys.argv[1])):
        print(*(f"{number:x}" for number in line))
