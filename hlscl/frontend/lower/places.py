"""Where an lvalue lives, and how it is read and written there."""

import math
from dataclasses import dataclass, replace

from hlscl.errors import CompileError
from hlscl.frontend import limits
from hlscl.frontend.lower import parts
from hlscl.frontend.lower.flow import Flow
from hlscl.frontend.lower.parts import Parts
from hlscl.frontend.tree import Member, Swizzle, Variable
from hlscl.frontend.types import ArrayOf, Type, count_of, element_of, vector_of
from hlscl.ir.kernel import MAX_VALUE_BYTES, Access
from hlscl.ir.values import Value

_REGISTER_BYTES = 256


@dataclass
class InMemory:
    type: Type
    address: Value
    access: Access


@dataclass
class InRegisters:
    variable: Variable


@dataclass
class Computed:
    """An rvalue whose member or elements are wanted."""

    value: Parts


@dataclass
class Piece:
    """Elements of a vector, or a member of a struct that is not in memory."""

    whole: "Place"
    node: Member | Swizzle


Place = InMemory | InRegisters | Computed | Piece


def lives_in_registers(variable: Variable) -> bool:
    return (
        variable.qualifiers.space in (None, "private")
        and not (variable.escapes or variable.indexed or isinstance(variable.type, ArrayOf))
        and variable.type.size <= _REGISTER_BYTES
    )


def access(space: str, align: int, volatile: bool) -> Access:
    """No one else can write private or constant memory, so `volatile` means nothing there."""
    return Access(space, align, volatile and space in ("global", "local"))


def within(flow: Flow, place: InMemory, offset: int, type_: Type) -> InMemory:
    """The object of this type that starts `offset` bytes into another."""
    address = flow.builder.binary("add", place.address, offset)
    align = math.gcd(place.access.align, offset)
    return InMemory(type_, address, replace(place.access, align=align))


def indexed(flow: Flow, place: InMemory, index: Value, type_: Type) -> InMemory:
    """An element of the array that starts at `place`."""
    b = flow.builder
    if index.constant is not None:
        return within(flow, place, index.constant * type_.size, type_)
    address = b.binary("add", place.address, b.binary("mul", index, type_.size))
    align = math.gcd(place.access.align, type_.size)
    return InMemory(type_, address, replace(place.access, align=align))


def read(flow: Flow, place: Place) -> Parts:
    b = flow.builder
    match place:
        case Computed(value):
            return value
        case InRegisters(variable):
            return flow.state.values.get(variable) or parts.undefined(b, variable.type)
        case InMemory(type_, address, access):
            if type_.size > limits.VALUE_BYTES:
                raise CompileError(
                    f"'{type_}' takes {type_.size:,} bytes, and at most {MAX_VALUE_BYTES:,} can be "
                    "moved as one value; use a pointer, or a plain assignment",
                    b.position,
                )
            if not (size := parts.extent(type_)):
                return ()
            return parts.unpack(b, flow.effect("load", 8 * size, address, attr=access), type_)
    whole, node = read(flow, place.whole), place.node
    if isinstance(node, Member):
        return parts.inner_parts(b, whole, node.base.type, node.offset, node.type)
    padded = (*whole, b.undef(whole[0].width))
    return tuple(padded[index] for index in node.indices)


def write(flow: Flow, place: Place, value: Parts) -> None:
    b = flow.builder
    match place:
        case InRegisters(variable):
            flow.state.values[variable] = value
        case InMemory(_, address, access) if value:
            flow.effect("store", 0, address, parts.pack(b, value), attr=access)
        case Piece(whole, Member() as node):
            old = read(flow, whole)
            new = parts.with_inner_parts(b, old, node.base.type, node.offset, node.type, value)
            write(flow, whole, new)
        case Piece(whole, Swizzle() as node):
            count = count_of(node.base.type)
            changes = {i: part for i, part in zip(node.indices, value, strict=True) if i < count}
            if isinstance(whole, InMemory):
                _write_elements(flow, whole, changes)
            else:
                old = read(flow, whole)
                write(flow, whole, tuple(changes.get(i, part) for i, part in enumerate(old)))


def _write_elements(flow: Flow, vector: InMemory, changes: dict[int, Value]) -> None:
    """One store for each run of neighbours: other work-items may own the other elements."""
    element = element_of(vector.type)
    for start in sorted(changes):
        if start - 1 not in changes:
            stop = next(index for index in range(start, 17) if index not in changes)
            run = within(flow, vector, start * element.size, vector_of(element, stop - start))
            write(flow, run, tuple(changes[index] for index in range(start, stop)))
