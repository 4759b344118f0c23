"""Sorts more keys than the device can hold by randomised sample sort, and compares the order with
NumPy's."""

import argparse
import sys
from pathlib import Path

import numpy as np

import hlscl

KERNEL = Path(__file__).parent.parent / "kernels" / "sample_sort.cl"
SPLITTERS = 31
BUCKETS = 2 * SPLITTERS + 1
OVERSAMPLING = 16
TIMES_MEMORY = 10


class Sorter:
    """The host draws samples and moves keys. Only the device compares them."""

    def __init__(self, program, devices, memory):
        self.program, self.devices = program, devices
        # Keys go from one buffer to another, beside the splitters and the ends of the buckets.
        self.capacity = (memory // 4 - SPLITTERS - BUCKETS) // 2
        self.rng = np.random.default_rng(0)
        self.cycles = self.launches = self.peak_bytes = 0

    def launch(self, name, *args):
        self.cycles += self.program[name].run(1, 1, *args, device=self.devices[name]).cycles
        self.launches += 1
        self.peak_bytes = max(self.peak_bytes, sum(getattr(arg, "nbytes", 0) for arg in args))

    def sort_in_core(self, keys):
        keys = keys.copy()
        if len(keys) > 1:
            self.launch("sort", keys, np.zeros_like(keys), len(keys))
        return keys

    def partition(self, keys):
        """The keys in buckets, in order. Each odd bucket holds copies of one key."""
        sample = self.sort_in_core(self.rng.choice(keys, (SPLITTERS + 1) * OVERSAMPLING))
        splitters = sample[OVERSAMPLING::OVERSAMPLING].copy()
        pieces = []
        for first in range(0, len(keys), self.capacity):
            chunk = keys[first : first + self.capacity]
            grouped, ends = np.zeros_like(chunk), np.zeros(BUCKETS, np.int32)
            self.launch("partition", chunk, grouped, len(chunk), splitters, ends)
            pieces.append(np.split(grouped, ends[:-1]))
        return [np.concatenate(bucket) for bucket in zip(*pieces, strict=True)]

    def sort(self, keys):
        if len(keys) <= self.capacity:
            return self.sort_in_core(keys)
        # Splitters are keys and have buckets to themselves, so every other bucket is smaller
        # than `keys`, and the recursion ends. Small buckets wait, to share a launch.
        done, waiting = [], keys[:0]
        for number, bucket in enumerate(self.partition(keys)):
            if len(waiting) + len(bucket) <= self.capacity:
                waiting = np.r_[waiting, bucket]
            elif number % 2:
                done += [self.sort(waiting), bucket]
                waiting = keys[:0]
            else:
                done.append(self.sort(waiting))
                waiting = bucket
        return np.concatenate([*done, self.sort(waiting)])


def inputs(count):
    rng = np.random.default_rng(1)
    uniform = rng.integers(1 << 32, size=count, dtype=np.uint32)
    return {
        "uniform": uniform,
        "skewed": rng.zipf(1.2, count).clip(max=(1 << 32) - 1).astype(np.uint32),
        "sorted": np.sort(uniform),
        "all equal": np.full(count, 0xFFFFFFFF, np.uint32),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, default=32, help="KiB of device memory (32)")
    args = parser.parse_args()
    if args.memory < 5:
        parser.error("--memory must be at least 5, to hold a sample")
    memory = args.memory * 1024
    count = TIMES_MEMORY * memory // 4
    print(f"{count:,} keys, {TIMES_MEMORY} times the device's {memory:,} bytes")

    all_right = True
    program = hlscl.compile(KERNEL, f"-DSPLITTERS={SPLITTERS}")
    with program["partition"].simulate() as partition, program["sort"].simulate() as sort:
        for name, keys in inputs(count).items():
            sorter = Sorter(program, {"partition": partition, "sort": sort}, memory)
            right = np.array_equal(sorter.sort(keys), np.sort(keys))
            if sorter.peak_bytes > memory:
                sys.exit(f"a launch took {sorter.peak_bytes:,} bytes, more than the device has")
            all_right &= right
            print(
                f"{name:<10}{sorter.launches:>3} launches of up to {sorter.peak_bytes:,} bytes "
                f"{sorter.cycles:>10,} cycles {sorter.cycles / count:>5.1f} a key  "
                + ("matches NumPy" if right else "DIFFERS from NumPy")
            )
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
