"""The interpreter's memory."""

from dataclasses import dataclass

import numpy as np

from hlscl.errors import RunError
from hlscl.ir.kernel import Array, Parameter
from hlscl.ir.values import Value

_GAP = 1 << 12  # between objects, so that a stray access meets none


@dataclass
class Region:
    """One object. `data` has a row of bytes for each group or work-item that has its own."""

    name: str
    base: int
    data: np.ndarray
    rows: np.ndarray  # the row of each work-item


class Storage:
    """Every object that one batch of work-items can reach, each at an address of its own."""

    def __init__(self, groups: np.ndarray, random: np.random.Generator) -> None:
        self.regions: dict[Array | Parameter, Region] = {}
        self._rows = {"local": groups, "private": np.arange(len(groups))}
        self._shared = np.zeros_like(groups)
        self._random = random
        self._free = _GAP

    def add(
        self, owner: Array | Parameter, data: np.ndarray, rows: np.ndarray | None = None
    ) -> None:
        rows = self._shared if rows is None else rows
        self.regions[owner] = Region(owner.name, self._free, data, rows)
        self._free += (data.shape[1] // _GAP + 2) * _GAP

    def add_array(self, array: Array, size: int) -> None:
        if array.contents is not None:
            # A table may point to itself, so it has its address before its contents.
            self.add(array, data := np.zeros((1, size), np.uint8))
            contents = array.linked_contents(lambda table: self.region(table).base)
            data[0, : len(contents)] = np.frombuffer(contents, np.uint8)
        else:
            rows = self._rows[array.space]
            self.add(array, self._random.integers(0, 256, (rows[-1] + 1, size), np.uint8), rows)

    def region(self, array: Array) -> Region:
        if array not in self.regions:
            self.add_array(array, array.size)
        return self.regions[array]

    def locate(
        self, effect: Value, size: int, items: np.ndarray, addresses: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray, tuple[np.ndarray, np.ndarray]]]:
        """For each object reached: which `items` reach it, its data, and their bytes in that."""
        addresses = addresses.astype(np.int64)
        targets = effect.attr.targets
        if targets and isinstance(targets[0], Array):
            regions = [self.region(targets[0])]
            addresses = regions[0].base + addresses % targets[0].span
        else:
            regions = [self.regions[owner] for owner in targets or self.regions]
        found, stray = [], np.ones(len(items), bool)
        for region in regions:
            offsets = addresses - region.base
            inside = stray & (offsets >= 0) & (offsets + size <= region.data.shape[1])
            if inside.any():
                index = region.rows[items[inside], None], offsets[inside, None] + np.arange(size)
                found.append((inside, region.data, index))
                stray &= ~inside
        if stray.any():
            raise RunError(f"{effect.position}: {effect.opcode} outside every object it may reach")
        if (addresses % effect.attr.align).any():
            raise RunError(f"{effect.position}: {effect.opcode} is not aligned as it claims")
        return found


def to_bytes(bits: np.ndarray, size: int) -> np.ndarray:
    """A row of `size` bytes for each number."""
    if size <= 8:
        return bits.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :size]
    joined = b"".join(number.to_bytes(size, "little") for number in bits)
    return np.frombuffer(joined, np.uint8).reshape(-1, size)


def from_bytes(rows: np.ndarray) -> np.ndarray:
    if rows.shape[1] > 8:
        return np.array([int.from_bytes(row.tobytes(), "little") for row in rows], object)
    padded = np.zeros((len(rows), 8), np.uint8)
    padded[:, : rows.shape[1]] = rows
    return padded.view("<u8")[:, 0]
