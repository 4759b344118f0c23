"""Computes in `float` what the source asks for in `double`, where the result is the same."""

from hlscl.ir.floats import FORMATS
from hlscl.ir.intervals import signed, unsigned
from hlscl.ir.kernel import Kernel, values
from hlscl.ir.operations import OPERATIONS
from hlscl.ir.rewrite import Rewriter
from hlscl.ir.values import Value

_SINGLE, _DOUBLE = FORMATS[32], FORMATS[64]
# A double has over twice the digits of a float, so rounding these through one changes nothing.
_ROUNDED_ONCE = ("fadd", "fsub", "fmul", "fdiv", "fsqrt")


def demote_doubles(kernel: Kernel) -> Kernel:
    if not any(_reads_double(value) for value in values(kernel.body)):
        return kernel
    return _Demoter(kernel).run()


def _reads_double(value: Value) -> bool:
    operation = OPERATIONS.get(value.opcode)
    return bool(operation and operation.reads_floats and value.args[0].width == 64)


class _Demoter(Rewriter):
    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        self._singles: dict[Value, Value] = {}  # by new double: the float that equals it

    def _exact(self, double: Value) -> Value | None:
        if double.constant is None:
            return self._singles.get(double)
        bits = _SINGLE.encode(_DOUBLE.decode(double.constant))
        same = _DOUBLE.encode(_SINGLE.decode(bits)) == double.constant
        return self.builder.const(32, bits) if same and not _SINGLE.is_subnormal(bits) else None

    def _all_exact(self, doubles: tuple[Value, ...]) -> list[Value]:
        singles = [single for double in doubles if (single := self._exact(double))]
        return singles if len(singles) == len(doubles) else []

    def pure(self, old: Value, args: list[Value]) -> Value:
        new = super().pure(old, args)
        if new.width == 64 and (single := self._as_single(new)):
            self._singles[new] = single
        return (self._demoted(new) if _reads_double(new) else None) or new

    def _as_single(self, new: Value) -> Value | None:
        b, args = self.builder, new.args
        match new.opcode:
            case "fconvert" if args[0].width == 32:
                return args[0]
            case "fconvert" if args[0].width == 16:
                return b.op("fconvert", 32, *args, attr=new.attr)
            case "sitof" | "uitof":
                low, high = (signed if new.opcode == "sitof" else unsigned)(args[0])
                if max(-low, high) <= 1 << 24:
                    return b.op(new.opcode, 32, *args, attr=new.attr)
            case "fround" if singles := self._all_exact(args):
                return b.op("fround", 32, *singles, attr=new.attr)
            case "select" if singles := self._all_exact(args[1:]):
                return b.select(args[0], *singles)
            case "xor" if args[1].constant == _DOUBLE.sign and (single := self._exact(args[0])):
                return b.binary("xor", single, _SINGLE.sign)
            case "zext" if args[0].opcode == "extract" and (args[0].attr, args[0].width) == (0, 63):
                if single := self._singles.get(args[0].args[0]):
                    return b.binary("and", single, _SINGLE.sign - 1)
        return None

    def _demoted(self, new: Value) -> Value | None:
        """An equal value that reads no double."""
        b = self.builder
        if new.opcode == "fconvert" and new.width == 32:
            return self._rounded(new.args[0], new.attr, depth=4)
        if new.width == 64 and OPERATIONS[new.opcode].yields_float:
            return None
        if singles := self._all_exact(new.args):
            return b.op(new.opcode, new.width, *singles, attr=new.attr)
        if new.opcode in ("flt", "fle"):
            # No float lies between a constant and the float next to it.
            for side, arg in enumerate(new.args):
                if arg.constant is not None and (single := self._exact(new.args[1 - side])):
                    upward = (new.opcode == "flt") == (side == 1)
                    bits = _SINGLE.encode(_DOUBLE.decode(arg.constant), "rtp" if upward else "rtn")
                    pair = (single, b.const(32, bits))
                    if not _SINGLE.is_subnormal(bits):
                        return b.compare(new.opcode, *(pair if side else pair[::-1]))
        return None

    def _rounded(self, double: Value, mode: str, depth: int) -> Value | None:
        """A double rounded to a float, computed without doubles."""
        b, args = self.builder, double.args
        if single := self._exact(double):
            return single
        if double.opcode == "const":
            return b.op("fconvert", 32, double, attr=mode)
        if double.opcode in ("sitof", "uitof") and args[0].width <= 53:
            return b.op(double.opcode, 32, *args, attr=mode)
        if double.opcode in _ROUNDED_ONCE and mode == "rte" and (singles := self._all_exact(args)):
            return b.op(double.opcode, 32, *singles)
        if double.opcode == "select" and depth:
            if_one, if_zero = (self._rounded(arm, mode, depth - 1) for arm in args[1:])
            return b.select(args[0], if_one, if_zero) if if_one and if_zero else None
        return None
