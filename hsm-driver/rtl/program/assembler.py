"""Instructions, as src/ml_kem/ml_kem_pkg.sv defines them, and their assembly into a package.

Instructions start in order, each once its own unit is free, so the mover works while a polynomial
unit does. The assembler works out which must also wait for the other side.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

Cell = tuple[str, int]


@dataclass(frozen=True)
class Words:
    """Consecutive words of one memory. Only public ones may be copied to where the host reads."""

    memory: str
    start: int
    count: int
    public: bool = False

    def part(self, offset: int, count: int) -> Words:
        assert offset + count <= self.count
        return replace(self, start=self.start + offset, count=count)

    def declassified(self) -> Words:
        return replace(self, public=True)

    def cells(self) -> set[Cell]:
        return {(self.memory, self.start + i) for i in range(self.count)}


@dataclass
class Instruction:
    unit: str
    operands: str
    reads: set[Cell] = field(default_factory=set)
    writes: set[Cell] = field(default_factory=set)
    after_both: bool = False

    def depends_on(self, earlier: Instruction) -> bool:
        return bool(earlier.writes & (self.reads | self.writes) or earlier.reads & self.writes)


SPONGE = Words("Sponge", 0, 4096)
NOTHING = Words("Nothing", 0, 512)
ACCUMULATOR = 4


def zeros(count: int) -> Words:
    return Words("Zero", 0, count, public=True)


class Assembler:
    def __init__(self) -> None:
        self.code: list[Instruction] = []
        self.labels: dict[str, int] = {}
        self.constants: list[int] = []
        # The instruction that may still be running, on the mover (True) and on the other side.
        self.running: dict[bool, Instruction] = {}
        # What each routine calls, and the branches that it holds.
        self.steering: dict[str, set[tuple[str, str]]] = {}
        self.routine = ""

    def begin(self, routine: str) -> None:
        assert not self.running, f"{self.routine} does not end with a jump"
        self.routine = routine
        self.steering[routine] = set()
        self.labels[routine] = len(self.code)

    def mark(self) -> str:
        """Names the next instruction, as the target of a jump back."""
        label = f"{self.routine}At{len(self.code)}"
        self.labels[label] = len(self.code)
        return label

    def constant(self, data: bytes) -> Words:
        """The bytes, filled to whole words with zeros."""
        words = [int.from_bytes(data[i : i + 8], "little") for i in range(0, len(data), 8)]
        places = range(len(self.constants))
        start = next((i for i in places if self.constants[i : i + len(words)] == words), None)
        if start is None:
            start = len(self.constants)
            self.constants += words
        return Words("Constant", start, len(words), public=True)

    def control(self, op: str, target: str = "Reset", outcome: str = "Done") -> None:
        """Waits until every unit is idle, so a jump's target finds nothing running."""
        operands = f"control_t'{{{op}, Outcome{outcome}, {target}Entry}}"
        self.steering[self.routine].add((op, target))
        self.code.append(Instruction("Control", operands, after_both=True))
        self.running.clear()

    def move(
        self, source: Words, sink: Words, op: str = "Copy", rate: int = 0, ending: str = "Continue"
    ) -> None:
        """A rate begins a new hash."""
        assert source.count <= sink.count, f"{source} does not fit {sink}"
        assert source.public or sink.memory not in ("Result", "Reply"), f"{source} is secret"
        assert op == "Copy" or sink.memory == "Scratch"
        target = sink.part(0, source.count).cells()
        sink_name = "Nothing" if op == "Compare" else sink.memory
        operands = (
            f"move_t'{{{op}, From{source.memory}, {source.start}, To{sink_name}, {sink.start}, "
            f"{source.count}, {f'Rate{rate}' if rate else 'SameHash'}, {ending}}}"
        )
        writes = set() if op == "Compare" else target
        self._add(Instruction("Mover", operands, source.cells() | target, writes))

    def ntt(self, poly: int, inverse: bool = False) -> None:
        self._add(Instruction("Ntt", f"ntt_t'{{{inverse:d}, {poly}}}"))

    def dot(self, terms: int, key_poly: int, down_column: bool = False) -> None:
        self._add(Instruction("Dot", f"dot_t'{{{terms - 1}, {down_column:d}, {key_poly}}}"))

    def convert(
        self,
        poly: int,
        decode: tuple[str, Words] = ("Absent", zeros(0)),
        combine: str = "Alone",
        keep: bool = False,
        key_poly: int | None = None,
        encode: tuple[str, Words] = ("Absent", zeros(0)),
    ) -> None:
        """`decode` and `encode` are each a format and its words. `keep` writes `poly`."""
        (source_format, source), (sink_format, sink) = decode, encode
        assert source.memory in ("Scratch", "Zero") and sink.memory in ("Encoded", "Zero")
        to_slot = key_poly is not None and source_format != "Uniform"
        operands = (
            f"convert_t'{{{source_format}, {source.start}, {combine}, {poly}, {keep:d}, "
            f"{to_slot:d}, {key_poly or 0}, {sink_format}, {sink.start}}}"
        )
        self._add(Instruction("Codec", operands, source.cells(), sink.cells()))

    def require_straight(self, routine: str) -> None:
        """Fails if the routine's time could depend on its data."""
        for op, target in self.steering[routine]:
            assert op in ("Call", "Return", "Forget"), f"{routine} branches with {op}"
            if op == "Call":
                self.require_straight(target)

    def package(self, entries: Iterable[tuple[str, str, str]]) -> Iterator[str]:
        """`entries` gives the routine for each opcode and set."""
        yield "// Assembled from hsm-driver/rtl/program. Do not edit."
        yield "package ml_kem_program_pkg;"
        yield "  import card_pkg::*;\n  import card_regs_pkg::*;\n  import ml_kem_pkg::*;\n"
        for label, address in self.labels.items():
            yield f"  localparam address_t {label}Entry = {address};"

        yield "\n  function automatic address_t entry_of(opcode_e opcode, set_e set);"
        yield "    case ({opcode, set})"
        yield from (f"      {{Opcode{op}, Set{s}}}: return {name}Entry;" for op, s, name in entries)
        yield "      default: return ResetEntry;\n    endcase\n  endfunction\n"

        code = [
            f"'{{Unit{i.unit}, {i.after_both:d}, operands_t'({i.operands})}}" for i in self.code
        ]
        yield from _rom("instruction_t", "Program", code)
        yield from _rom("word_t", "Constants", [f"64'h{word:016x}" for word in self.constants])
        yield "endpackage"

    def _add(self, instruction: Instruction) -> None:
        side = instruction.unit == "Mover"
        other = self.running.get(not side)
        if other and instruction.depends_on(other):
            instruction.after_both = True
            del self.running[not side]
        self.running[side] = instruction
        self.code.append(instruction)


def _rom(kind: str, name: str, items: list[str]) -> Iterator[str]:
    length = 1 << (len(items) - 1).bit_length()
    yield f"  localparam int {name}Length = {length};"
    yield f"  localparam {kind} {name}[{name}Length] = '{{"
    yield from (f"    {address}: {item}," for address, item in enumerate(items))
    yield f"    default: {kind}'(0)\n  }};"
