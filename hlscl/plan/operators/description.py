"""An operator as plain data."""

from dataclasses import dataclass
from typing import Any, NamedTuple

EXPONENT_BITS = {16: 5, 32: 8, 64: 11}  # by the width of a float


class Operand(NamedTuple):
    """The low `bits` bits of a value. Those above copy the highest if `signed`, or are zero."""

    bits: int
    signed: bool = False
    constant: int | None = None  # set only where the hardware is built around it


class Format(NamedTuple):
    """An IEEE 754 binary format."""

    exponent: int
    fraction: int
    flush: bool  # subnormal operands and results become zero

    @classmethod
    def of(cls, width: int, flush_denormals: bool) -> "Format":
        exponent = EXPONENT_BITS[width]
        # OpenCL never lets a half be flushed.
        return cls(exponent, width - exponent - 1, flush_denormals and width != 16)

    @property
    def width(self) -> int:
        return 1 + self.exponent + self.fraction

    @property
    def precision(self) -> int:
        return self.fraction + 1

    @property
    def bias(self) -> int:
        return (1 << self.exponent - 1) - 1


class Tile(NamedTuple):
    """One partial product: a run of bits of each operand."""

    left: range
    right: range

    @property
    def offset(self) -> int:
        return self.left.start + self.right.start


# The tiles of a row do not overlap, so only the rows need adding.
Rows = tuple[tuple[Tile, ...], ...]


@dataclass(frozen=True)
class Operator:
    """The hardware of one pure operation. It takes new operands in every cycle.

    Values whose operators are equal can use one instance.
    """

    opcode: str
    width: int
    attr: Any
    operands: tuple[Operand, ...]  # the bits that it reads
    result: Operand  # the bits that it computes
    flush_denormals: bool = False
    rows: Rows = ()  # of its multiplier
    steps: tuple[tuple[str, int], ...] = ()  # the name and cycle of each
    before: float = 0  # ns from the inputs to the first register, or to the output without one
    after: float = 0  # ns from the last register to the output
    slowest: float = 0  # ns of its slowest cycle; more than the period if it cannot meet the clock
    luts: int = 0
    dsps: int = 0
    shareable: bool = False  # it costs more than the multiplexers that would share it

    @property
    def latency(self) -> int:
        """Cycles from the operands to the result."""
        return self.steps[-1][1] if self.steps else 0

    def format(self, width: int) -> Format:
        return Format.of(width, self.flush_denormals)
