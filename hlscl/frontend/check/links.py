"""Initialises `__constant` variables that hold pointers to others."""

from hlscl.errors import CompileError
from hlscl.frontend import tree
from hlscl.frontend.check.conversions import integer
from hlscl.frontend.lower.constants import constant_bytes, constant_offset
from hlscl.frontend.types import UINT, Pointer, is_integer


def link_table(variable: tree.Variable, initial: tree.Expr) -> None:
    """Gives the variable its `contents`, with offsets in place of pointers, and its `links`."""
    failure = CompileError(
        f"'{variable.name}' is __constant, so its initialiser must be made of constant numbers "
        "and addresses of __constant variables",
        initial.position,
    )
    if isinstance(initial.type, Pointer) and _is_masked_address(initial):
        variable.alias = initial  # no offset describes it, so it has no bytes
        return
    links: dict[int, tree.Variable] = {}
    numbers: list[tuple[int, tree.Expr]] = []
    end = 0
    for start, item in initial.items if isinstance(initial, tree.Aggregate) else [(0, initial)]:
        stop = start + item.type.size
        if start < end:  # a designator went back, perhaps over a pointer
            links = {at: base for at, base in links.items() if not start - UINT.size < at < stop}
        end = max(end, stop)
        base = _pointee(item) if isinstance(item.type, Pointer) else None
        if base is None or (offset := constant_offset(item)) is None:
            numbers.append((start, item))
            continue
        if base.qualifiers.space != "constant" or (base.contents is None and base is not variable):
            raise failure
        links[start] = base
        numbers.append((start, integer(offset, item.position, UINT)))
    contents = constant_bytes(tree.Aggregate(initial.type, initial.position, numbers))
    if contents is None:
        raise failure
    variable.contents, variable.links = contents, links
    if isinstance(variable.type, Pointer):
        variable.alias = initial


def _pointee(node: tree.Expr) -> tree.Variable | None:
    """The variable to whose address this value only adds."""
    if not (isinstance(node.type, Pointer) or is_integer(node.type)) or node.type.size < UINT.size:
        return None
    match node:
        case tree.AddressOf():
            return _owner(node.operand)
        case tree.Convert(operand=inner) | tree.Binary(op="+" | "-", left=inner):
            return _pointee(inner)
        case tree.Conditional() if chosen := constant_bytes(node.condition):
            return _pointee(node.if_true if any(chosen) else node.if_false)
        case tree.Name(variable=variable) if variable.alias is not None:
            return variable.links.get(0)
    return None


def _is_masked_address(node: tree.Expr) -> bool:
    """Whether this does more than add to the address of a table, as `(size_t)table & ~3` does."""
    match node:
        case tree.Binary(left=inner) if constant_bytes(node.right) is not None:
            base = None if node.op in ("+", "-") else _pointee(inner)
            known = base and base.qualifiers.space == "constant" and base.contents is not None
            return bool(known) or _is_masked_address(inner)
        case tree.Convert(operand=inner):
            return _is_masked_address(inner)
    return isinstance(node, tree.Name) and bool(node.variable.alias) and not node.variable.links


def _owner(node: tree.Expr) -> tree.Variable | None:
    match node:
        case tree.Element() | tree.Member():
            return _owner(node.base)
        case tree.Deref():
            return _pointee(node.pointer)
    return node.variable if isinstance(node, tree.Name) else None
