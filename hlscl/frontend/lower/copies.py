"""Copies a large struct from memory to memory by a loop, since one access that wide is huge."""

import math

from hlscl.frontend import tree
from hlscl.frontend.lower import places
from hlscl.frontend.lower.flow import Flow
from hlscl.frontend.lower.loops import count_up
from hlscl.frontend.lower.places import InMemory
from hlscl.frontend.types import UCHAR, UINT, vector_of
from hlscl.ir.values import Value

_AT_ONCE_BYTES = 512
_TRIP_BYTES = 16


def is_large_object(node: tree.Expr) -> bool:
    """Whether a value lies in memory, and is better copied by `copy` than read."""
    root = node
    while isinstance(root, tree.Member):
        root = root.base
    stored = isinstance(root, tree.Name | tree.Deref | tree.Element)
    return stored and node.type.size > _AT_ONCE_BYTES


def copy(flow: Flow, source: InMemory, target: InMemory) -> None:
    b, size = flow.builder, math.gcd(source.type.size, _TRIP_BYTES)
    element = UCHAR if size % UINT.size else UINT
    unit = vector_of(element, size // element.size)

    def move(index: Value) -> None:
        value = places.read(flow, places.indexed(flow, source, index, unit))
        places.write(flow, places.indexed(flow, target, index, unit), value)

    count_up(flow, b.const(32, 0), b.const(32, source.type.size // size), b.const(32, 1), move)
