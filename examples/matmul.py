"""Multiplies two matrices on simulated hardware, and compares the product with NumPy's."""

import argparse
import sys
from pathlib import Path

import numpy as np

import hlscl

KERNEL = Path(__file__).parent.parent / "kernels" / "matmul.cl"
TILE = 8


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=32, help=f"rows, a multiple of {TILE} (32)")
    parser.add_argument("--pes", type=int, default=4, choices=(1, 2, 4, 8, 16), help="lanes (4)")
    args = parser.parse_args()
    n = args.size
    if n < 1 or n % TILE:
        parser.error(f"--size must be a positive multiple of {TILE}")

    a, b = np.random.default_rng(0).random((2, n, n), np.float32)
    c = np.zeros((n, n), np.float32)
    kernel = hlscl.compile(KERNEL, f"-DTILE={TILE}", pes=args.pes)["matmul"]
    run = kernel.run((n, n), (TILE, TILE), a, b, c, n)

    # Summed in the kernel's order, so that every bit must agree.
    expected = sum(np.outer(a[:, k], b[k]) for k in range(n))
    right = np.array_equal(c, expected)
    print(f"{n} x {n}: {run.cycles:,} cycles, {n**3 / run.cycles:.2f} multiply-adds a cycle")
    print("matches NumPy" if right else "DIFFERS from NumPy")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
