"""Compresses a picture as JPEG does, with the 8 x 8 DCT and its inverse on simulated hardware."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pictures
from scipy import fft

import hlscl

KERNEL = Path(__file__).parent.parent / "kernels" / "dct.cl"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?", type=Path, default=pictures.SAMPLE)
    parser.add_argument("-o", "--output", type=Path, default=Path("restored.png"))
    parser.add_argument("--step", type=float, default=24, help="of the quantiser (24)")
    parser.add_argument("--pes", type=int, default=4, choices=(1, 2, 4, 8, 16), help="lanes (4)")
    args = parser.parse_args()
    if not args.step > 0:
        parser.error("--step must be positive")

    original = pictures.read(parser, args.picture)
    image = pictures.padded(original, 8).astype(np.float32) - 128
    height, width = image.shape
    basis = fft.dct(np.eye(8), norm="ortho", axis=0).astype(np.float32, order="C")
    kernel = hlscl.compile(KERNEL, pes=args.pes)["dct"]

    coefficients, restored = np.zeros_like(image), np.zeros_like(image)
    run = kernel.run((width, height), (8, 8), image, coefficients, basis, width)
    kept = np.round(coefficients / args.step) * np.float32(args.step)
    # The basis is orthonormal, so its transpose makes the same kernel the inverse.
    kernel.run((width, height), (8, 8), kept, restored, basis.T.copy(), width)
    pixels = np.clip(np.round(restored + 128), 0, 255).astype(np.uint8)
    pictures.write(parser, args.output, pixels[: original.shape[0], : original.shape[1]])

    blocks = (height // 8, 8, width // 8, 8)
    forward = fft.dctn(image.reshape(blocks).astype(float), axes=(1, 3), norm="ortho")
    inverse = fft.idctn(kept.reshape(blocks).astype(float), axes=(1, 3), norm="ortho")
    right = all(
        np.allclose(ours.reshape(blocks), theirs, rtol=0, atol=1e-3)
        for ours, theirs in ((coefficients, forward), (restored, inverse))
    )
    print(f"{width} x {height}: {run.cycles:,} cycles for one transform")
    print(f"{np.count_nonzero(kept) / kept.size:.1%} of the coefficients were kept")
    print(f"wrote {args.output}; both transforms {'match' if right else 'DIFFER from'} SciPy's")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
