"""Prints the package that holds the engine's program."""

import tomllib
from pathlib import Path

from . import jobs, ml_kem
from .assembler import Assembler


def main() -> None:
    set_codes = tomllib.loads((Path(__file__).parent.parent / "registers.toml").read_text())["sets"]
    asm, largest = Assembler(), ml_kem.SETS[-1]
    jobs.reset(asm)
    jobs.draw_seed(asm)
    for p in ml_kem.SETS:
        for routine in (ml_kem.expand, ml_kem.decrypt, ml_kem.encrypt):
            routine(asm, p)
        jobs.decapsulation(asm, p)
        jobs.load_seed(asm, p)
        jobs.generate(asm, p, set_codes[f"ml-kem-{256 * p.k}"])
        jobs.load_sealed(asm, p, set_codes[f"ml-kem-{256 * p.k}"])
    jobs.identity(asm, largest)
    jobs.enrol(asm, largest)

    opcodes = ("Decapsulate", "LoadSeed", "Generate", "LoadSealed")
    entries = [(opcode, p.name) for opcode in opcodes for p in ml_kem.SETS]
    entries += [("Identity", largest.name), ("Enrol", largest.name)]
    print(*asm.package((opcode, name, opcode + name) for opcode, name in entries), sep="\n")


main()
