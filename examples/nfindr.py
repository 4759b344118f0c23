"""Extracts the endmembers of a synthetic hyperspectral cube by N-FINDR, and measures what is saved
by first discarding pixels, and by not synchronising the searches."""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

import hlscl

KERNEL = Path(__file__).parent.parent / "kernels" / "nfindr.cl"
GROUP, CORNERS, DIAGONALS, FACETS = 32, 4, 4, 12  # as in the kernel
STEPS = 32  # in one launch of the independent form
BANDS = 64
STARTS = 8  # N-FINDR finds a local maximum, so it is run from several random tetrahedra
MARGIN = 1e-3  # far above rounding, so that no pixel on a facet is taken to be inside it


def synthetic_cube(rng, count):
    """The noisy spectra of mixed pixels, and the numbers of the pure ones."""
    centres = rng.uniform(0, BANDS, (CORNERS, 5, 1))
    materials = 0.2 + 0.3 * np.exp(-(((np.arange(BANDS) - centres) / 6) ** 2)).sum(axis=1)
    shares = 0.95 * rng.dirichlet(np.full(CORNERS, 0.3), count) + 0.05 / CORNERS
    pure = rng.choice(count, CORNERS, replace=False)
    shares[pure] = np.eye(CORNERS)
    return shares @ materials + rng.normal(0, 0.01, (count, BANDS)), pure


def principal_components(spectra):
    """Each pixel's first three components, at unit variance, and its number."""
    components = np.linalg.svd(spectra - spectra.mean(axis=0), full_matrices=False)[0][:, :3]
    numbered = np.c_[components / components.std(axis=0), np.arange(len(spectra))]
    return np.ascontiguousarray(numbered, np.float32)


def numpy_search(pixels, start):
    """N-FINDR as it is defined, by determinants, over all the pixels."""
    points = np.c_[pixels[:, :3], np.ones(len(pixels))]
    corners, before = list(start), None
    while corners != before:
        before = corners.copy()
        for corner in range(CORNERS):
            trials = np.tile(points[corners], (len(points), 1, 1))
            trials[:, corner] = points
            corners[corner] = np.abs(np.linalg.det(trials)).argmax()
    return sorted(corners)


def discard(program, pixels):
    """The pixels that are not inside the hull of a few extreme ones, and the cycles taken."""
    found = np.zeros(2 * DIAGONALS, np.int32)
    cycles = program["extremes"].run(1, 1, pixels, len(pixels), found).cycles
    planes = ConvexHull(pixels[np.unique(found), :3]).equations
    facets = np.resize(np.c_[planes[:, :3], -planes[:, 3] - MARGIN], (FACETS, 4)).astype(np.float32)
    kept, count = np.zeros_like(pixels), np.zeros(1, np.int32)
    cycles += program["discard"].run(1, 1, pixels, len(pixels), facets, kept, count).cycles
    return kept[: count[0]], cycles


def search(kernel, device, pixels, corners, steps):
    """Each search's endmembers, and the cycles of each launch. A launch takes `steps` steps."""
    settled = np.zeros(STARTS, np.int32)
    args = pixels, len(pixels), corners, settled, steps
    launches = []
    while settled.min() < CORNERS:
        if len(launches) * steps > 100:
            sys.exit("the searches do not settle")
        launches.append(kernel.run(STARTS * GROUP, GROUP, *args, device=device).cycles)
    return np.sort(corners[..., 3]).astype(int), launches


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=64, help="pixels along each side (64)")
    args = parser.parse_args()
    if not 8 <= args.side <= 4096:
        parser.error("--side must be from 8 to 4096")

    rng = np.random.default_rng(0)
    spectra, pure = synthetic_cube(rng, args.side**2)
    pixels = principal_components(spectra)
    starts = np.array([rng.choice(len(pixels), CORNERS, replace=False) for _ in range(STARTS)])
    expected = [numpy_search(pixels, start) for start in starts]

    program = hlscl.compile(KERNEL)
    kept, discarding = discard(program, pixels)
    print(f"discarding keeps {len(kept):,} of {len(pixels):,} pixels in {discarding:,} cycles")

    all_right = True
    kernel = program["search"]
    with kernel.simulate() as device:
        for which, candidates, spent in ("all", pixels, 0), ("kept", kept, discarding):
            for how, steps in ("synchronised", 1), ("independent", STEPS):
                found, launches = search(kernel, device, candidates, pixels[starts], steps)
                volumes = np.linalg.det(np.diff(pixels[found, :3], axis=1))
                largest = found[np.abs(volumes).argmax()]
                right = np.array_equal(found, expected) and set(largest) == set(pure)
                all_right &= right
                print(
                    f"{which:>4} pixels, {how:<12} {len(launches):>2} launches "
                    f"{spent + sum(launches):>9,} cycles in all, endmembers {largest}: "
                    + ("match" if right else "DIFFER from")
                    + " NumPy's and the pure pixels"
                )
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
