"""Writes Verilog, each distinct shared module once."""

import gc
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from amaranth import ClockSignal, Elaboratable, Instance, Module, ResetSignal, Value
from amaranth.back import rtlil, verilog
from amaranth.hdl import ClockDomain, Fragment
from amaranth.hdl._ir import PortDirection
from amaranth.lib import wiring

DOUBLE_CLOCK = "sync2x"  # the domain whose rising edges include those of `sync`; it has no reset
# Amaranth numbers the inputs of a top module, and the outputs of an instance, with 16 bits.
MOST_PIN_BITS = 65_000

# A port's name, its signal, and whether it is an output.
Pin = tuple[str, Any, bool]
_DIRECTIONS = {False: PortDirection.Input, True: PortDirection.Output}


def identifier(name: str) -> str:
    """A user's name, as far as Verilog can spell it."""
    return re.sub(r"\W+", "_", name, flags=re.ASCII)


def pins(component: wiring.Component) -> list[Pin]:
    """A component's ports, named by their paths with underscores."""
    return [
        ("_".join(map(str, path)), Value.cast(signal), member.flow == wiring.Out)
        for path, member, signal in component.signature.flatten(component)
        if len(Value.cast(signal))
    ]


class Shared(Elaboratable):
    """Adds `component` to a design so that all with an equal `key` are one Verilog module.

    Amaranth would elaborate and write each instance anew, as it does where the pins are too many.
    """

    def __init__(
        self, component: wiring.Component, name: str, key: Hashable, *, double_clock: bool = False
    ) -> None:
        self.component = component
        self.name = name
        self.key = (name, key)
        self.double_clock = double_clock

    def elaborate(self, platform: Any) -> Any:
        if not isinstance(platform, _Library):
            return self.component
        ports = pins(self.component)
        widths = [sum(len(signal) for _, signal, out in ports if out == way) for way in _DIRECTIONS]
        return platform.instance(self, ports) if max(widths) <= MOST_PIN_BITS else self.component


class _Library:
    """Stands as the platform during elaboration, and collects the modules."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._names: dict[Hashable, str] = {}
        self.modules: list[str] = []

    def add(self, top: Any, name: str, ports: list[Pin]) -> None:
        fragment = Fragment.get(top, self)
        listed = [(pin, signal, _DIRECTIONS[output]) for pin, signal, output in ports]
        self.modules.append(rtlil.convert_fragment(fragment, listed, name, emit_src=False)[0])

    def instance(self, shared: Shared, ports: list[Pin]) -> Instance:
        if shared.key in self._names:
            shared.component._MustUse__silence = True
        else:
            name = self._names[shared.key] = f"{self._prefix}_{shared.name}_{len(self._names)}"
            m = Module()
            m.submodules.core = shared.component
            m.domains.sync = sync = ClockDomain()
            clocks = [("clk", sync.clk, False), ("rst", sync.rst, False)]
            if shared.double_clock:
                m.domains += (fast := ClockDomain(DOUBLE_CLOCK, reset_less=True))
                clocks.append(("clk_2x", fast.clk, False))
            self.add(m, name, clocks + ports)
        ports += [("clk", ClockSignal(), False), ("rst", ResetSignal(), False)]
        if shared.double_clock:
            ports.append(("clk_2x", ClockSignal(DOUBLE_CLOCK), False))
        wires = [("o" if output else "i", pin, signal) for pin, signal, output in ports]
        return Instance(self._names[shared.key], *wires)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Looking for garbage among Amaranth's objects takes a quarter of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def to_verilog(top: Any, name: str, ports: list[Pin]) -> str:
    """Self-contained Verilog. `top` defines its own clock domains, and `ports` holds the clocks."""
    library = _Library(name)
    with _without_collecting():
        library.add(top, name, ports)
    return verilog._convert_rtlil_text("\n".join(library.modules), strip_internal_attrs=True)
