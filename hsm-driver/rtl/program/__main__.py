"""Prints the package that holds the engine's program."""

import tomllib
from pathlib import Path

from . import jobs, lizard, ml_kem
from .assembler import Assembler


def main() -> None:
    sets = tomllib.loads((Path(__file__).parent.parent / "registers.toml").read_text())["sets"]
    codes = {name.title().replace("-", ""): code for name, code in sets.items()}
    asm, largest = Assembler(), ml_kem.SETS[-1]
    jobs.reset(asm)
    jobs.endings(asm)
    jobs.draw_seed(asm)
    jobs.wrap(asm)
    jobs.unwrap_blob(asm)
    jobs.identity(asm, largest)
    jobs.enrol(asm, largest)
    entries = [("Identity", largest.name), ("Enrol", largest.name)]

    for module_set in ml_kem.SETS:
        for routine in (ml_kem.expand, ml_kem.decrypt, ml_kem.encrypt, jobs.decapsulation):
            routine(asm, module_set)
        entries.append(("Decapsulate", module_set.name))
    for lizard_set in lizard.SETS:
        lizard.expand(asm, lizard_set, codes[lizard_set.name])

    every_set: list[jobs.AnySet] = [*ml_kem.SETS, *lizard.SETS]
    for p in every_set:
        jobs.load_seed(asm, p)
        jobs.generate(asm, p, codes[p.name])
        jobs.load_sealed(asm, p, codes[p.name])
        entries += [(opcode, p.name) for opcode in ("LoadSeed", "Generate", "LoadSealed")]
    print(*asm.package((opcode, name, opcode + name) for opcode, name in entries), sep="\n")


main()
