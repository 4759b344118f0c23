"""Solves Poisson's equation by red-black Gauss-Seidel, plain and with tiles kept on chip, and
compares the solutions with SciPy's direct one."""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import LaplacianNd, spsolve

import hlscl

KERNEL = Path(__file__).parent.parent / "kernels" / "gauss_seidel.cl"
TILES = 2  # along each side: all four are in flight at once in one compute unit
SWEEPS = 25  # between looks at the residual
TOLERANCE = 1e-3  # of the residual, relative to the first


def source(n):
    """A warm plate with a hot spot and a cold one, times the squared step, with a border."""
    y, x = np.mgrid[0 : 1 : (n + 2) * 1j, 0 : 1 : (n + 2) * 1j]
    hot = np.exp(-80 * ((x - 0.3) ** 2 + (y - 0.4) ** 2))
    cold = np.exp(-200 * ((x - 0.7) ** 2 + (y - 0.8) ** 2))
    return np.float32((1 + 40 * hot - 30 * cold) / (n + 1) ** 2)


def inner(grid):
    return grid[1:-1, 1:-1].astype(float).ravel()


def plain(kernel, device, u, f, n):
    colours = [0, 1] * SWEEPS
    return sum(kernel.run((n // 2, n), None, u, f, n, c, device=device).cycles for c in colours)


def tiled(kernel, device, u, f, n):
    return kernel.run((n // 2, n), None, u, f, n, SWEEPS, device=device).cycles


def solve(kernel, advance, matrix, f):
    """The solution, and the sweeps and cycles that it took."""
    n = len(f) - 2
    u = np.zeros_like(f)
    goal = TOLERANCE * np.linalg.norm(inner(f))
    sweeps = cycles = 0
    with kernel.simulate() as device:
        while np.linalg.norm(inner(f) - matrix @ inner(u)) > goal:
            # Theory asks for about 0.7 n squared.
            if sweeps > 4 * n * n:
                sys.exit(f"{kernel.name} has not converged in {sweeps:,} sweeps")
            cycles += advance(kernel, device, u, f, n)
            sweeps += SWEEPS
    return inner(u), sweeps, cycles


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=32, choices=(16, 32, 64), help="rows (32)")
    parser.add_argument("--pes", type=int, default=4, choices=(1, 2, 4, 8, 16), help="lanes (4)")
    args = parser.parse_args()
    n = args.size

    f = source(n)
    matrix = -LaplacianNd((n, n), boundary_conditions="dirichlet", dtype=float).tosparse().tocsc()
    exact = spsolve(matrix, inner(f))
    program = hlscl.compile(KERNEL, f"-DTILE={n // TILES}", pes=args.pes)

    all_right, costs = True, []
    for name, advance in ("plain", plain), ("tiled", tiled):
        u, sweeps, cycles = solve(program[name], advance, matrix, f)
        error = np.linalg.norm(u - exact) / np.linalg.norm(exact)
        # What is left is the smoothest mode, a larger share of the solution than of the source.
        right = error < 3 * TOLERANCE
        all_right &= right
        costs.append(cycles)
        print(
            f"{name}: {sweeps:,} sweeps, {cycles:,} cycles, {cycles / sweeps / n**2:.2f} a point, "
            f"error {error:.1e}: " + ("matches SciPy" if right else "DIFFERS from SciPy")
        )
    print(f"{n} x {n}: tiles take {costs[0] / costs[1]:.1f} times fewer cycles")
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
