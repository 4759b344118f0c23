"""Checks each workload against the reference, and prints how close it runs to its bound.

    python benchmarks/workloads.py [NAME ...] [--json]

Other benchmarks and the tests import `WORKLOADS`.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import hlscl

KERNELS = Path(__file__).parent.parent / "kernels"


@dataclass(frozen=True, kw_only=True)
class Workload:
    """A launch, and its targets. `target`, for cycles, is a multiple of `bound`."""

    name: str
    file: str
    options: str = ""
    pes: int = 4
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    make_arguments: Callable[[np.random.Generator], list[Any]]
    bound: int  # cycles: the more of what the bus needs, and the busiest statement's waves
    target: float
    fmax_mhz: float | None = None  # at least, on an LFE5U-85F at speed grade 6
    luts: int | None = None  # at most

    @property
    def path(self) -> Path:
        return KERNELS / self.file

    def kernel(self, **hardware: Any) -> hlscl.Kernel:
        program = hlscl.compile(self.path, self.options, **{"pes": self.pes, **hardware})
        return program[program.names[0]]

    def arguments(self, seed: int = 0) -> list[Any]:
        return self.make_arguments(np.random.default_rng(seed))


def _random(random: np.random.Generator, count: int, dtype: Any) -> np.ndarray:
    """Floats in [0, 1), any byte, or wider integers too small to overflow."""
    if dtype is np.float32:
        return random.random(count, np.float32)
    return random.integers(*((0, 256) if dtype is np.uint8 else (-100, 100)), count, dtype)


def _buffers(random: np.random.Generator, count: int, *dtypes: Any) -> list[np.ndarray]:
    return [_random(random, count, dtype) for dtype in dtypes]


def dct_basis() -> np.ndarray:
    """The orthonormal DCT-II matrix of order 8."""
    u, k = np.mgrid[:8, :8]
    scale = np.where(u == 0, np.sqrt(1 / 8), np.sqrt(2 / 8))
    return (scale * np.cos((2 * k + 1) * u * np.pi / 16)).astype(np.float32)


_ALL = [
    Workload(
        name="vadd",
        file="vadd.cl",
        global_size=(16_384,),
        local_size=(256,),
        make_arguments=lambda r: _buffers(r, 16_384, np.int32, np.int32, np.int32),
        bound=8_192,  # reads
        target=1.05,
        fmax_mhz=100,
        luts=4_000,
    ),
    Workload(
        name="saxpy",
        file="saxpy.cl",
        global_size=(16_384,),
        local_size=(256,),
        make_arguments=lambda r: [1.7, *_buffers(r, 16_384, np.float32, np.float32), 16_384],
        bound=8_192,  # reads
        target=1.05,
    ),
    Workload(
        name="matmul",
        file="matmul.cl",
        global_size=(64, 64),
        local_size=(16, 16),
        make_arguments=lambda r: [*_buffers(r, 64 * 64, *[np.float32] * 3), 64],
        bound=65_536,  # inner loop
        target=1.05,
        fmax_mhz=90,
        luts=16_000,
    ),
    Workload(
        name="matmul-unrolled",
        file="matmul.cl",
        options="-DT=short -DUNROLL",
        global_size=(64, 64),
        local_size=(16, 16),
        make_arguments=lambda r: [*_buffers(r, 64 * 64, *[np.int16] * 3), 64],
        bound=4_096,  # tile loop, reads
        target=1.25,
    ),
    Workload(
        name="sobel",
        file="sobel.cl",
        global_size=(128, 128),
        local_size=(16, 16),
        make_arguments=lambda r: [*_buffers(r, 128 * 128, np.uint8, np.uint8), 128, 128],
        bound=5_184,  # staging loop
        target=1.4,
        fmax_mhz=90,
        luts=14_000,
    ),
    Workload(
        name="dct",
        file="dct.cl",
        global_size=(64, 64),
        local_size=(8, 8),
        make_arguments=lambda r: [*_buffers(r, 64 * 64, np.float32, np.float32), dct_basis(), 64],
        bound=8_192,  # either pass
        target=1.15,
    ),
    Workload(
        name="shuffle",
        file="shuffle.cl",
        global_size=(2_048,),
        local_size=(256,),
        make_arguments=lambda r: [
            _random(r, 2_048, np.int32),
            *(r.permutation(256).astype(np.uint8) for _ in range(2)),
            16,
        ],
        bound=8_192,  # round loop
        target=1.25,
    ),
    Workload(
        name="histogram",
        file="histogram.cl",
        global_size=(512,),
        local_size=(256,),
        make_arguments=lambda r: [_random(r, 32_768, np.uint8), np.zeros(256, np.uint32), 32_768],
        bound=8_192,  # counting loop
        target=1.5,
    ),
    Workload(
        name="fir",
        file="fir.cl",
        pes=1,
        global_size=(1,),
        local_size=(1,),
        make_arguments=lambda r: [
            *_buffers(r, 4_096, np.int16, np.int32),
            _random(r, 16, np.int16),
            4_096,
        ],
        bound=4_096,  # its loop
        target=1.05,
    ),
]
WORKLOADS = {workload.name: workload for workload in _ALL}


def measure(workload: Workload) -> dict[str, Any]:
    """`compile_seconds` is from source to Verilog, by the wall clock."""
    start = time.perf_counter()
    kernel = workload.kernel()
    kernel.verilog()
    seconds = time.perf_counter() - start
    check = kernel.check(workload.global_size, workload.local_size, *workload.arguments())
    if not check:
        print(check, file=sys.stderr)
    return {
        "match": check.match,
        "cycles": check.cycles,
        "bound": workload.bound,
        "ratio": check.cycles / workload.bound,
        "compile_seconds": seconds,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(WORKLOADS))
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_args()
    for name in set(args.names) - set(WORKLOADS):
        parser.error(f"there is no workload {name!r}")

    table = sys.stderr if args.json else sys.stdout
    print("| Workload | Matches | Cycles | Bound | Ratio | Target | Compile, s |", file=table)
    print("|---|---|--:|--:|--:|--:|--:|", file=table)
    results = {}
    for name in args.names or WORKLOADS:
        row = results[name] = measure(WORKLOADS[name])
        print(
            f"| `{name}` | {'yes' if row['match'] else 'NO'} | {row['cycles']:,} "
            f"| {row['bound']:,} | {row['ratio']:.2f} | {WORKLOADS[name].target} "
            f"| {row['compile_seconds']:.1f} |",
            file=table,
            flush=True,
        )
    if args.json:
        print(json.dumps(results))
    return 0 if all(row["match"] for row in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
