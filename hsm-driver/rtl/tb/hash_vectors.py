"""Prints cases for a hash's test bench, from implementations that owe nothing to the RTL.

Each line holds a message's length in 64-bit words, the message and the digest, all in hex.
"""

import hashlib
import random
import sys
from collections.abc import Iterator

from Crypto.Hash import TupleHash256


def sha512() -> Iterator[tuple[bytes, bytes]]:
    # Every place the padding can fall, twice over, and the longest message the card hashes.
    for words in [*range(1, 35), 2216]:
        for message in (random.randbytes(8 * words), b"\xff" * 8 * words):
            yield message, hashlib.sha512(message).digest()


def tuplehash256() -> Iterator[tuple[bytes, bytes]]:
    # A matrix set's chain begins with a short message, and goes on in long blocks.
    for size, digest_size in [(128, 128), (256, 256), (32, 2048), (2048, 2048)] * 2:
        for message in (random.randbytes(size), bytes(size), b"\xff" * size):
            yield message, TupleHash256.new(digest_bytes=digest_size).update(message).digest()


if __name__ == "__main__":
    random.seed(1)
    for message, digest in {"sha512": sha512, "tuplehash256": tuplehash256}[sys.argv[1]]():
        print(f"{len(message) // 8:x}", (message + digest).hex(" ", 8))
