"""Counts the cycles of a design by Bambu, in Verilator.

Bambu's own co-simulation of a Lattice part needs the vendor's tools.
"""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from benchmarks.bambu.programs import execute
from hlscl.cache import cached
from hlscl.errors import RunError

Memory = Literal["axi", "on_chip"]  # the modules of memories.sv
MEMORIES = Path(__file__).with_name("memories.sv")
MAX_CYCLES = 1_000_000
_SIGNALS = {
    "on_chip": "{0}_((?:address|ce|we|d|q)[01])",
    "axi": "m_axi_{0}_((?:ar|aw|r|w|b)(?:valid|ready|addr|data|last|strb)|arlen)",
}
_BENCH = """
module bench;
    reg clk = 0;
    always #1 clk = !clk;
    // Reset is low until cycle -8, and the start is in cycle 1.
    int cycle = -16;
    wire done;
    {top} design_(.clk(clk), .reset(cycle > -8), .start_port(cycle == 1), .done_port(done){ports});
    {memories}
    always @(posedge clk) cycle <= cycle + 1;
    int cycles = 0;
    always @(posedge clk) if (done && cycle > 0) cycles <= cycle;
    always @(negedge clk)
        if (cycles > 0 || cycle > {limit}) begin
            $display("cycles %0d", cycles);
            {saves}
            $finish;
        end
endmodule
"""


class Outcome(NamedTuple):
    cycles: int
    buffers: dict[str, np.ndarray]


def simulate(
    verilog: str, top: str, memory: Memory, arguments: Mapping[str, np.ndarray]
) -> Outcome:
    """The cycles from start to done, both included. An argument with no dimension is a scalar."""
    buffers = {name: value for name, value in arguments.items() if value.ndim}
    files = {"design.v": verilog, "memories.sv": MEMORIES.read_text(encoding="utf-8")}
    files["bench.sv"] = _bench(verilog, top, memory, arguments)
    command = ["verilator", "--binary", "--top-module", "bench", *files]
    command += [
        "-Wno-fatal",
        "-Wno-lint",
        "-Wno-style",
        "-MAKEFLAGS",
        "OPT_FAST=-O0 OPT_GLOBAL=-O0",
    ]
    files |= {f"{name}.in": "\n".join(_words(value)) + "\n" for name, value in buffers.items()}

    def build(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        execute(command, folder)
        (folder / "printed").write_text(execute([str(folder / "obj_dir/Vbench")], folder))
        shutil.rmtree(folder / "obj_dir")

    entry = cached("bambu-bench", [*command, *files.values()], build)
    cycles = int(re.findall(r"cycles (\d+)", (entry / "printed").read_text())[0])
    if not cycles:
        raise RunError(f"Bambu's {top} is not done after {MAX_CYCLES:,} cycles")
    return Outcome(cycles, {n: _read(entry / f"{n}.out", value) for n, value in buffers.items()})


def _bench(verilog: str, top: str, memory: Memory, arguments: Mapping[str, np.ndarray]) -> str:
    header = re.findall(rf"^module {top}\s*\((.*?)\);", verilog, re.MULTILINE | re.DOTALL)[0]
    ports, memories, saves = {}, [], []
    for name, value in arguments.items():
        if not value.ndim:
            ports[name] = f"'h{_words(value)[0]}"
            continue
        signals = re.finditer(rf"\b{_SIGNALS[memory].format(name)}\b", header)
        ports |= {signal[0]: f"{name}.{signal[1]}" for signal in signals}
        if memory == "axi":
            ports[name] = "0"
        memories.append(f"{memory} #({8 * value.itemsize}, {value.size}) {name}(clk);")
        memories.append(f'initial $readmemh("{name}.in", {name}.elements);')
        saves.append(f'$writememh("{name}.out", {name}.elements);')
    return _BENCH.format(
        top=top,
        ports="".join(f", .{port}({signal})" for port, signal in ports.items()),
        memories="\n".join(memories),
        saves="\n".join(saves),
        limit=MAX_CYCLES,
    )


def _words(value: np.ndarray) -> list[str]:
    return [f"{word:x}" for word in value.reshape(-1).view(f"u{value.itemsize}")]


def _read(path: Path, like: np.ndarray) -> np.ndarray:
    words = [int(word, 16) for word in path.read_text().split()]
    return np.array(words, f"u{like.itemsize}").view(like.dtype).reshape(like.shape)
