"""Word-interleaved banks behind arbiters."""

from collections.abc import Iterable, Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from hlscl.errors import CompileError
from hlscl.plan.multiport import bank_ram, banked_latency, index_width, shared_pooling
from hlscl.plan.ports import Port
from hlscl.rtl.memories.atomics import folded, neutral, updated
from hlscl.rtl.memories.ram import copies
from hlscl.rtl.memories.requests import Requests, Turn
from hlscl.rtl.memories.words import Write, delayed, forwarded, tree, wire
from hlscl.rtl.ports import port_signature


class BankedMemory(wiring.Component):
    """`depth` words in `banks` banks, with a member `port0`, `port1`, … for each of `ports`.

    Each port takes a request a cycle while no two words are wanted from one bank. Equal addresses
    in a request take one turn, and of equal stores the last element wins. Loads and stores have a
    side of the banks each, unless there are atomics, which need both. `latency` pads loads to that
    many cycles from `valid` to `done`. Addresses count bytes from the first word.

    With `partials`, every word is kept as that many parts, which a load joins. Each lane's atomics
    change a part of its own, so they take a request a cycle whatever their addresses. They must all
    pool in one way, and they give no results.
    """

    def __init__(
        self,
        ports: Sequence[Port],
        *,
        word_bytes: int,
        depth: int,
        banks: int,
        partials: int = 1,
        latency: int | None = None,
    ) -> None:
        if banks < 1 or banks & banks - 1:
            raise CompileError(f"banks must be a power of two, not {banks!r}")
        if depth < 1:
            raise CompileError(f"depth must be at least 1, not {depth!r}")
        if partials > 1 and shared_pooling(ports) is None:
            raise CompileError("partials need atomics that all pool in one way")
        for port in ports:
            if port.atomic and 1 < partials < len(port.elements):
                raise CompileError(f"{len(port.elements)} lanes cannot share {partials} partials")
            if port.size != word_bytes:
                raise CompileError(f"a port's size must be {word_bytes} bytes, not {port.size}")
            least = banked_latency(port, partials)
            if port.kind == "load" and latency is not None and latency < least:
                raise CompileError(f"latency must be at least {least}, not {latency}")
        self._ports, self._latency = tuple(ports), latency
        self._banks, self._partials = banks, partials
        self._ram = bank_ram(ports, word_bytes=word_bytes, depth=depth, banks=banks)
        super().__init__({f"port{i}": In(port_signature(port)) for i, port in enumerate(ports)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        queues = []
        for index, port in enumerate(self._ports):
            padded = port.kind == "load" and self._latency
            queues.append(
                Requests(
                    m,
                    port,
                    getattr(self, f"port{index}"),
                    banks=self._banks,
                    partials=self._partials,
                    row_width=index_width(self._ram.depth),
                    padding=padded - banked_latency(port, self._partials) if padded else 0,
                )
            )
        by_port: dict[str, list[list[Turn]]] = {}  # for "load", "store" and each atomic
        for queue in queues:
            by_port.setdefault(queue.port.atomic or queue.port.kind, []).append(queue.turns)
        turns = {action: _all(ports) for action, ports in by_port.items()}
        banks = range(self._banks)
        if self._partials > 1:
            _arbitrate(m, queues)
            words = [self._partial_bank(m, bank, by_port) for bank in banks]
        elif any(port.atomic for port in self._ports):
            _arbitrate(m, queues)
            words = [self._updating_ram(m, f"bank{bank}", bank, turns) for bank in banks]
        else:
            for side in turns:
                _arbitrate(m, [queue for queue in queues if queue.port.kind == side])
            loads, stores = turns.get("load", []), turns.get("store", [])
            words = [self._plain_bank(m, bank, loads, stores) for bank in banks]
        for queue in queues:
            queue.answer(words)
        return m

    def _plain_bank(self, m: Module, bank: int, loads: list[Turn], stores: list[Turn]) -> Value:
        write = Write(
            _used(bank, stores), _select(bank, stores, "row"), _select(bank, stores, "operand")
        )
        (word,) = copies(m, f"bank{bank}", self._ram, [write], [_select(bank, loads, "row")])
        return delayed(m, word, "word")

    def _partial_bank(self, m: Module, bank: int, turns: dict[str, list[list[Turn]]]) -> Value:
        """A store leaves its word in the first partial, and clears the others."""
        pool = shared_pooling(self._ports)
        assert pool is not None
        shared = {kind: _merged(m, bank, _all(turns.get(kind, []))) for kind in ("load", "store")}
        cleared = shared["store"]._replace(operand=neutral(pool, self._ram.width))
        partials = []
        for lane in range(self._partials):
            own = {
                atomic: [port[lane] for port in ports if lane < len(port)]
                for atomic, ports in turns.items()
                if atomic not in shared
            }
            own |= {"load": [shared["load"]], "store": [cleared if lane else shared["store"]]}
            partials.append(self._updating_ram(m, f"bank{bank}_lane{lane}", bank, own))
        return folded(m, pool, partials)

    def _updating_ram(self, m: Module, name: str, bank: int, turns: dict[str, list[Turn]]) -> Value:
        """Every turn reads its word, and writes two cycles later, so they take effect in order."""
        writers = {action: users for action, users in turns.items() if action != "load"}
        operations = ["xchg" if action == "store" else action for action in writers]
        row = wire(m, _select(bank, _all(turns.values()), "row"), "row")
        row1 = delayed(m, row, "row")
        row2 = delayed(m, row1, "row")
        operand = delayed(m, _select(bank, _all(writers.values()), "operand"), "operand", 2)
        chosen = [delayed(m, _used(bank, users), action, 2) for action, users in writers.items()]
        old = Signal(self._ram.width)
        results = [updated(operation, old, operand) for operation in operations]
        new = results[0]
        for select, result in zip(chosen[1:], results[1:], strict=True):
            new = Mux(select, result, new)
        write = Write(wire(m, Cat(chosen).any(), "writes"), row2, wire(m, new, "new"))
        (word,) = copies(m, name, self._ram, [write], [row])
        landed = Write(delayed(m, write.en, "wrote"), row2, delayed(m, write.data, "written"))
        kept, fresh = forwarded(m, word, row, [landed, write._replace(addr=row1)])
        m.d.comb += old.eq(kept | delayed(m, fresh, "forwarded"))
        return old


def _arbitrate(m: Module, queues: Sequence[Requests]) -> None:
    """Gives each bank to the first port that wants it. They are first in turn, so none starves."""
    if len(queues) <= 1:
        m.d.comb += [queue.allowed.eq(-1) for queue in queues]
        return
    passed = Signal(len(queues) - 1)  # counts in unary the ports that have gone to the back
    m.d.sync += passed.eq(Mux(passed[-1], 0, Cat(1, passed)))
    for index, queue in enumerate(queues):
        ahead = []
        for rank, other in enumerate(queues):
            if rank != index:
                low, high = sorted((rank, index))
                swapped = passed[low] & ~Cat(passed, 0)[high]
                ahead.append(Mux(swapped ^ (rank < index), other.wanted, 0))
        m.d.comb += queue.allowed.eq(~tree(Value.__or__, ahead))


def _all(groups: Iterable[list[Turn]]) -> list[Turn]:
    return [turn for group in groups for turn in group]


def _merged(m: Module, bank: int, turns: Sequence[Turn]) -> Turn:
    """The one of `turns` that has the bank, chosen once for all its partials."""
    fields = (wire(m, _select(bank, turns, field), field) for field in ("row", "operand"))
    return Turn(wire(m, _used(bank, turns).shift_left(bank), "turn_banks"), *fields)


def _used(bank: int, turns: Sequence[Turn]) -> Value:
    return Cat(turn.banks[bank] for turn in turns).any()


def _select(bank: int, turns: Sequence[Turn], field: str) -> Value:
    """That field of the turn which has the bank."""
    if len(turns) == 1:
        return getattr(turns[0], field)
    return tree(Value.__or__, [Mux(turn.banks[bank], getattr(turn, field), 0) for turn in turns])
