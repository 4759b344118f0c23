"""Divides a product into parts that fit DSP blocks."""

from hlscl.plan.operators.description import Operand, Rows, Tile

DSP_BITS = 18
_GATED_BITS = 2  # an operand this narrow only gates copies of the other


def tile(left: Operand, right: Operand, width: int) -> Rows:
    """The partial products that reach the low `width` bits. `right` is the narrower operand."""
    if _gates(right):
        return tuple((Tile(range(left.bits), range(bit, bit + 1)),) for bit in range(right.bits))
    signed = left.signed or right.signed
    tiles = [Tile(a, b) for a in _runs(left, signed) for b in _runs(right, signed)]
    rows: list[tuple[list[Tile], int]] = []  # each with its first free bit
    for part in sorted(tiles, key=lambda part: part.offset):
        if part.offset >= width:
            break
        negative = (left.signed and part.left.stop == left.bits) or (
            right.signed and part.right.stop == right.bits
        )
        end = width if negative else part.offset + len(part.left) + len(part.right)
        for index, (row, free) in enumerate(rows):
            if free <= part.offset:
                rows[index] = ([*row, part], end)
                break
        else:
            rows.append(([part], end))
    return tuple(tuple(row) for row, _ in rows)


def widen(operand: Operand, width: int) -> Operand:
    """Rounds a factor up to a usual size, so that more products can share a multiplier."""
    if _gates(operand):
        return operand
    bits = min(width, next((size for size in (16, 32) if operand.bits <= size), operand.bits))
    if 16 < operand.bits <= DSP_BITS:
        bits = operand.bits
    return Operand(bits, operand.signed and bits < width)


def _gates(operand: Operand) -> bool:
    return operand.bits <= _GATED_BITS and not operand.signed


def _runs(operand: Operand, signed_product: bool) -> list[range]:
    """In a signed product, a run without a sign needs a zero above it."""
    size = DSP_BITS - signed_product
    starts = range(0, max(1, operand.bits - operand.signed), size)
    return [range(a, b) for a, b in zip(starts, [*starts[1:], operand.bits], strict=True)]
