import pytest
from amaranth import Cat, ClockDomain, Module, Signal
from amaranth.lib import wiring

from hlscl.rtl.verilog import Shared, to_verilog


class Ends(wiring.Component):
    def __init__(self, width):
        super().__init__({"words": wiring.In(width).array(8), "ends": wiring.Out(8)})

    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.ends.eq(Cat(word[-1] for word in self.words))
        return m


@pytest.mark.parametrize(("width", "shared"), [(10, True), (8200, False)])
def test_a_module_with_more_pins_than_amaranth_can_number_is_written_in_place(width, shared):
    m, bit, ends = Module(), Signal(), Ends(width)
    m.domains.sync = sync = ClockDomain()
    m.submodules.ends = Shared(ends, "ends", None)
    m.d.comb += [word[-1].eq(bit) for word in ends.words]
    ports = [("clk", sync.clk, False), ("rst", sync.rst, False), ("bit", bit, False)]
    text = to_verilog(m, "top", [*ports, ("out", ends.ends, True)])
    assert ("module top_ends_0(" in text) == shared
    assert "posedge clk" in text
