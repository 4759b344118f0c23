"""Sees integers as sums of multiples, which shows the strides and distances of addresses."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hlscl.ir.builder import Builder
from hlscl.ir.intervals import Interval, possible_ones, unsigned
from hlscl.ir.operations import to_signed
from hlscl.ir.values import Value, postorder

_MAX_TERMS = 24  # a longer sum is one term, so that a long chain takes linear time


@dataclass(frozen=True)
class Linear:
    """`constant + sum(value * coefficient)`, modulo `2 ** width`, in running work-items.

    A term's value may have any width, and is read as unsigned. Terms are ordered by serial.
    Coefficients and the constant are signed, and no coefficient is zero.
    """

    width: int
    terms: tuple[tuple[Value, int], ...] = ()
    constant: int = 0

    @staticmethod
    def of(width: int, terms: Iterable[tuple[Value, int]], constant: int = 0) -> "Linear":
        """Gathers and wraps any terms."""
        mask = (1 << width) - 1
        sums: dict[Value, int] = {}
        for value, coefficient in terms:
            sums[value] = (sums.get(value, 0) + coefficient) & mask
        ordered = sorted(sums, key=lambda value: value.serial)
        kept = tuple((value, to_signed(sums[value], width)) for value in ordered if sums[value])
        return Linear(width, kept, to_signed(constant & mask, width))

    def __add__(self, other: "Linear") -> "Linear":
        return Linear.of(self.width, self.terms + other.terms, self.constant + other.constant)

    def __sub__(self, other: "Linear") -> "Linear":
        return self + other * -1

    def __mul__(self, factor: int) -> "Linear":
        terms = ((value, coefficient * factor) for value, coefficient in self.terms)
        return Linear.of(self.width, terms, self.constant * factor)

    def renamed(self, rename: Callable[[Value], Value]) -> "Linear":
        terms = ((rename(value), coefficient) for value, coefficient in self.terms)
        return Linear.of(self.width, terms, self.constant)

    def interval(self) -> Interval:
        """The least and the greatest that the sum can be before it wraps."""
        low = high = self.constant
        for value, coefficient in self.terms:
            ends = [end * coefficient for end in unsigned(value)]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def build(self, builder: Builder) -> Value:
        """A value that equals the sum. The oldest terms are added first, the constant last."""
        total = builder.const(self.width, 0)
        for value, coefficient in self.terms:
            term = builder.binary("mul", builder.resize(value, self.width), abs(coefficient))
            total = builder.binary("add" if coefficient > 0 else "sub", total, term)
        return builder.binary("add", total, self.constant)


class Linears:
    """Call it with a value for its `Linear`. It remembers what it has seen."""

    def __init__(self) -> None:
        self._known: dict[Value, Linear] = {}

    def __call__(self, wanted: Value) -> Linear:
        known = self._known
        for value in postorder([wanted], known, _summands):
            found = self._open(value)
            if found is None or len(found.terms) > _MAX_TERMS:
                found = Linear.of(value.width, [(value, 1)])
            known[value] = found
        return known[wanted]

    def _open(self, value: Value) -> Linear | None:
        width = value.width
        if value.opcode == "const":
            return Linear.of(width, (), value.attr)
        parts = [self._known[arg] for arg in _summands(value)]
        if not parts:
            return None
        match value.opcode:
            case "sub":
                return parts[0] - parts[1]
            case "mul":
                return parts[0] * value.args[1].attr
            case "shl":
                return parts[0] * (1 << min(value.args[1].attr, width))
            case "xor" if len(parts) == 1:
                return Linear(width, (), -1) - parts[0]
            case "extract":
                return self._truncated(parts[0], width)
            case "sext":
                return _extended(parts[0], width, -(1 << (parts[0].width - 1)))
            case "zext" | "concat":
                total, place = Linear(width), 0
                for arg, part in zip(value.args, parts, strict=True):
                    if place + arg.width == width:  # what wraps here falls off the top
                        wide = Linear(width, part.terms, part.constant)
                    else:
                        wide = _extended(part, width, 0) or Linear(width, ((arg, 1),))
                    total += wide * (1 << place)
                    place += arg.width
                return total
        return parts[0] + parts[1]

    def _truncated(self, whole: Linear, width: int) -> Linear:
        total = Linear.of(width, (), whole.constant)
        for value, coefficient in whole.terms:
            term = Linear(width, ((value, 1),))
            core = value.args[0] if value.opcode == "sext" else value
            if core.width >= width:  # it may have been a term only because it wraps
                inner = self._known[core]
                term = Linear(width, inner.terms, inner.constant)
            total += term * coefficient
        return total


def _summands(value: Value) -> tuple[Value, ...]:
    """The operands that a value is linear in."""
    args = value.args
    match value.opcode:
        case "add" | "sub" | "zext" | "sext" | "concat":
            return args
        case "mul" | "shl" if args[1].opcode == "const":
            return args[:1]
        case "xor" if args[1].constant == value.mask:
            return args[:1]
        case "or" | "xor" if not possible_ones(args[0]) & possible_ones(args[1]):
            return args
        case "extract" if value.attr == 0:
            return args
    return ()


def _extended(short: Linear, width: int, least: int) -> Linear | None:
    """The same sum at a greater width, if it never wraps when read as a number from `least` up."""
    low, high = short.interval()
    turns = (low - least) >> short.width
    if (high - least) >> short.width != turns:
        return None
    return Linear.of(width, short.terms, short.constant - (turns << short.width))
