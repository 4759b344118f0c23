"""Where a chip's logic, RAM and multipliers lie, in nextpnr's coordinates and names."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product


@dataclass(frozen=True)
class Rectangle:
    """Tiles from one corner to the other, both included."""

    x0: int
    y0: int
    x1: int
    y1: int

    def overlaps(self, other: "Rectangle") -> bool:
        across = max(self.x0, other.x0) <= min(self.x1, other.x1)
        return across and max(self.y0, other.y0) <= min(self.y1, other.y1)

    def __str__(self) -> str:
        return f"{self.x0},{self.y0},{self.x1},{self.y1}"


@dataclass(frozen=True)
class Site:
    """A place for one cell of `cell_type`, and the tiles that it spreads over."""

    cell_type: str
    name: str
    tiles: Rectangle


def _site(cell_type: str, x: int, y: int, name: str, tiles: Rectangle | None = None) -> Site:
    return Site(cell_type, f"X{x}/Y{y}/{name}", tiles or Rectangle(x, y, x, y))


def _ecp5_85f() -> Iterator[Site]:
    ram_rows, dsp_rows = (22, 46, 70, 82), (10, 34, 58)
    for x, y in product(range(2, 125), range(2, 94)):
        if y not in ram_rows + dsp_rows:
            for letter, half in product("ABCD", (0, 1)):
                yield _site("TRELLIS_COMB", x, y, f"SLICE{letter}.K{half}")
                yield _site("TRELLIS_FF", x, y, f"SLICE{letter}.FF{half}")
    # Four RAMs, or four multipliers, share each run of nine tiles.
    for x in (*range(4, 59, 9), *range(69, 115, 9)):
        for y, n in product(ram_rows, range(4)):
            left = x + 2 * n
            yield _site("DP16KD", left, y, f"EBR{n}", Rectangle(left, y, left + 2, y))
        for y, n in product(dsp_rows, (0, 1, 4, 5)):
            yield _site("MULT18X18D", x + n, y, f"MULT18_{n}", Rectangle(x, y, x + 8, y))


def _ice40_up5k() -> Iterator[Site]:
    for x, y in product(range(1, 25), range(1, 31)):
        if x not in (6, 19):
            yield from (_site("ICESTORM_LC", x, y, f"lc{n}") for n in range(8))
        elif y % 2:
            yield _site("ICESTORM_RAM", x, y, "ram", Rectangle(x, y, x, y + 1))
    for x, y in product((0, 25), (5, 10, 15, 23)):
        yield _site("ICESTORM_DSP", x, y, "mac16_0", Rectangle(x, y, x, y + 3))


# Each chip's extent, and its sites.
FLOORPLANS = {
    "LFE5U-85F": (Rectangle(0, 0, 126, 95), _ecp5_85f),
    "iCE40UP5K": (Rectangle(0, 0, 25, 31), _ice40_up5k),
}
