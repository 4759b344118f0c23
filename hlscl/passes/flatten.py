"""Joins a loop and the one loop in it, so that a pipeline need not drain between outer trips."""

from dataclasses import replace
from itertools import product

from hlscl.ir.kernel import Carry, Kernel, Loop, loops
from hlscl.ir.operations import ACCESSES
from hlscl.ir.rewrite import Rewriter, Trip
from hlscl.ir.values import Value


def nests(kernel: Kernel) -> list[Loop]:
    """The loops that hold exactly one loop."""
    return [loop for loop in loops(kernel.body) if len(list(loops(loop.body))) == 1]


def flatten_nest(kernel: Kernel, nest: Loop) -> Kernel:
    """`nest` makes a trip for each of its inner loop's, or one where that makes none.

    What stood before the inner loop happens in the first of them, and the rest in the last.
    """
    return _Flattener(kernel, nest).run()


class _Flattener(Rewriter):
    def __init__(self, kernel: Kernel, nest: Loop) -> None:
        super().__init__(kernel)
        self._outer = nest
        [self._inner] = loops(nest.body)
        self._starts = self.builder.fresh("phi", 1, attr="starts")
        self._ends = self.builder.const(1, 1)
        self._carries: list[Carry] = []

    def loop(self, old: Loop, enter: Value) -> None:
        if old is self._inner:
            self._inner_trip(enter)
            return
        super().loop(old, enter)
        if old is self._outer:
            new = self.body[-1]
            assert isinstance(new, Loop)
            new.carries += [
                *self._carries,
                Carry(self._starts, self.builder.const(1, 1), self._ends),
            ]
            ivdep = old.hints.ivdep and self._inner.hints.ivdep and not self._hands_over()
            new.hints = replace(old.hints, ivdep=ivdep)
            new.scoped = self._inner.scoped

    def _hands_over(self) -> bool:
        """Whether the inner loop and the rest of an outer trip may meet in one array or buffer.

        Neither loop carries such a dependence, so `ivdep` does not deny it. The joined loop does.
        """
        around, inside = (
            [node for node in loop.body if isinstance(node, Value) and node.opcode in ACCESSES]
            for loop in (self._outer, self._inner)
        )
        return any(
            set(one.attr.targets) & set(other.attr.targets)
            for one, other in product(around, inside)
            if not one.opcode == other.opcode == "load"
        )

    def loop_body(self, old: Loop, phis: list[Value]) -> Trip:
        if old is not self._outer:
            return super().loop_body(old, phis)
        b = self.builder
        trip = self.trip(old, phis, self._starts)
        nexts = [b.select(self._ends, *pair) for pair in zip(trip.nexts, phis, strict=True)]
        return Trip(nexts, b.binary("or", b.invert(self._ends), trip.again), trip.exits)

    def effect(self, old: Value, args: list[Value]) -> Value:
        result = super().effect(old, args)
        if self.guard is not self._starts or not result.width:
            return result
        phi, held = self._restarted(result)
        self._carries.append(Carry(phi, self.builder.undef(phi.width), held))
        return held

    def _restarted(self, first: Value) -> tuple[Value, Value]:
        """A new phi, and a value that is `first` where an outer trip starts and else that phi."""
        phi = self.builder.fresh("phi", first.width, attr="held")
        return phi, self.builder.select(self._starts, first, phi)

    def _inner_trip(self, enter: Value) -> None:
        b, inner = self.builder, self._inner
        runs = b.binary("or", b.invert(self._starts), enter)
        inits = [self.value(carry.init) for carry in inner.carries]
        carried = [self._restarted(init) for init in inits]
        for carry, init in zip(inner.carries, inits, strict=True):
            # The next count is carried too, which keeps its adder out of the test for the end.
            if carry.next.opcode == "add" and carry.next.args[0] is carry.phi:
                if (step := carry.next.args[1].constant) is not None:
                    phi, ahead = self._restarted(b.binary("add", init, step))
                    self._carries.append(
                        Carry(phi, b.undef(phi.width), b.binary("add", ahead, step))
                    )
                    self.new[carry.next] = ahead
        trip = self.trip(inner, [value for _, value in carried], runs)
        self._carries += [
            Carry(phi, b.undef(phi.width), following)
            for (phi, _), following in zip(carried, trip.nexts, strict=True)
        ]
        self.leave(inner, trip)
        self.guard = self._ends = b.invert(b.binary("and", runs, trip.again))
