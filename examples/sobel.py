"""Finds the edges in a picture on simulated hardware, and compares them with SciPy's."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pictures
from scipy import ndimage

import hlscl

KERNEL = Path(__file__).parent.parent / "kernels" / "sobel.cl"
TILE = 16


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", type=Path, default=pictures.SAMPLE)
    parser.add_argument("-o", "--output", type=Path, default=Path("edges.png"))
    parser.add_argument("--pes", type=int, default=4, choices=(1, 2, 4, 8, 16), help="lanes (4)")
    args = parser.parse_args()

    original = pictures.read(parser, args.picture)
    image = pictures.padded(original, TILE)
    height, width = image.shape
    edges = np.zeros_like(image)
    kernel = hlscl.compile(KERNEL, pes=args.pes)["sobel"]
    run = kernel.run((width, height), (TILE, TILE), image, edges, width, height)
    edges = edges[: original.shape[0], : original.shape[1]]
    pictures.write(parser, args.output, edges)

    slopes = (ndimage.sobel(original.astype(int), axis, mode="nearest") for axis in (0, 1))
    right = np.array_equal(edges, np.minimum(sum(map(np.abs, slopes)), 255))
    print(
        f"{width} x {height}: {run.cycles:,} cycles, {image.size / run.cycles:.2f} pixels a cycle"
    )
    print(f"wrote {args.output}, which {'matches' if right else 'DIFFERS from'} SciPy")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
