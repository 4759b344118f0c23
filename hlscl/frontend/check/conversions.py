"""Lvalues, C's implicit conversions, and casts."""

from dataclasses import replace

from hlscl.errors import CompileError, Position
from hlscl.frontend import tree, unsupported
from hlscl.frontend.log import Log
from hlscl.frontend.lower.constants import constant_bytes
from hlscl.frontend.types import (
    BOOL,
    HALF,
    INT,
    RANKED,
    VOID,
    ArrayOf,
    Pointer,
    Qualifiers,
    Scalar,
    Type,
    Vector,
    element_of,
    is_integer,
    is_numeric,
)


def qualifiers_of(node: tree.Expr) -> Qualifiers | None:
    """What is known of the object that an lvalue names. None for an rvalue."""
    if isinstance(node, tree.Name):
        return node.variable.qualifiers
    if isinstance(node, tree.Deref):
        return node.qualifiers
    outer = qualifiers_of(node.base) if isinstance(node, tree.Part) else None
    if outer is None or not isinstance(node, tree.Part):
        return None
    align = min(outer.align or node.base.type.align, node.type.align)
    own = Qualifiers()
    if isinstance(node, tree.Member):
        own, align = node.qualifiers, min(align, node.offset & -node.offset or align)
    return Qualifiers(
        outer.space,
        outer.const or own.const,
        outer.volatile or own.volatile,
        align=align if align < node.type.align else None,
    )


def root_variable(node: tree.Expr) -> tree.Variable | None:
    """The variable that an lvalue is part of, unless it is reached through a pointer."""
    while isinstance(node, tree.Part):
        node = node.base
    return node.variable if isinstance(node, tree.Name) else None


def temporary(initial: tree.Expr) -> tree.Temporary:
    variable = tree.Variable("temporary", initial.type, initial.position)
    return tree.Temporary(initial.type, initial.position, variable, initial)


def as_lvalue(node: tree.Expr) -> tree.Expr:
    """Gives an rvalue an object to live in, as the array in a returned struct needs."""
    if qualifiers_of(node) is not None:
        return node
    return (
        replace(node, base=as_lvalue(node.base)) if isinstance(node, tree.Part) else temporary(node)
    )


def address_of(node: tree.Expr, target: Type) -> tree.Expr:
    """A pointer to an lvalue, or to its first element."""
    qualifiers = qualifiers_of(node)
    assert qualifiers is not None
    if variable := root_variable(node):
        variable.escapes = True
    return tree.AddressOf(Pointer(target, qualifiers), node.position, node)


def rvalue(node: tree.Expr) -> tree.Expr:
    """An expression whose value is wanted: an array becomes a pointer to its first element."""
    if isinstance(node.type, ArrayOf):
        return address_of(as_lvalue(node), node.type.element)
    refuse_half(node.type, node.position)
    if not node.type.complete and node.type != VOID:
        raise CompileError(f"'{node.type}' is not defined yet", node.position)
    if node.type == VOID and isinstance(node, tree.Deref):
        raise CompileError("a pointer to void cannot be followed", node.position)
    return node


def refuse_half(type_: Type, position: Position) -> None:
    if element_of(type_) is HALF:
        raise unsupported.refuse(unsupported.HALF, position)


def integer(value: int, position: Position, type_: Type = INT) -> tree.Literal:
    return tree.Literal(type_, position, value)


def convert(node: tree.Expr, type_: Type) -> tree.Expr:
    """Unchecked."""
    return node if node.type == type_ else tree.Convert(type_, node.position, node)


def promoted(type_: Type) -> Type:
    return INT if isinstance(type_, Scalar) and type_.size < 4 and not type_.floating else type_


def higher(first: Type, second: Type) -> Type:
    """Of two scalar types, the one that the other is converted to."""
    return max(first, second, key=RANKED.index)


def condition(node: tree.Expr) -> tree.Expr:
    if isinstance(node, tree.Convert) and node.operand.type == BOOL and is_integer(node.type):
        return node.operand
    if not isinstance(node.type, Scalar | Pointer):
        hint = "; use any() or all()" if isinstance(node.type, Vector) else ""
        raise CompileError(f"a condition must be a scalar, not '{node.type}'{hint}", node.position)
    return convert(node, BOOL)


def is_null(node: tree.Expr) -> bool:
    """Whether this is 0 or NULL, which suit a pointer to any address space."""
    if node.type != Pointer(VOID) and not is_integer(node.type):
        return False
    return constant_bytes(node) == bytes(node.type.size)


def cast(node: tree.Expr, type_: Type, position: Position) -> tree.Expr:
    source = node.type
    refuse_half(type_, position)
    if isinstance(source, Pointer) and isinstance(type_, Pointer):
        if source.space != type_.space and not is_null(node):
            message = f"cannot convert '{source}' to '{type_}': their address spaces differ"
            raise CompileError(message, position)
    elif isinstance(source, Vector) and isinstance(type_, Vector) and source != type_:
        hint = f"; use convert_{type_}()" if source.count == type_.count else ""
        raise CompileError(f"cannot convert '{source}' to '{type_}'{hint}", position)
    elif source == type_ and not is_numeric(type_) and type_ != VOID:
        return tree.Sequence(type_, position, [], node)
    elif not (
        type_ in (VOID, source)
        or (isinstance(source, Scalar) and is_numeric(type_))
        or (isinstance(source, Pointer) and is_integer(type_))
        or (is_integer(source) and isinstance(type_, Pointer))
    ):
        raise CompileError(f"cannot convert '{source}' to '{type_}'", position)
    if source == BOOL and isinstance(type_, Vector) and not type_.element.floating:
        node = tree.Unary(INT, position, "-", convert(node, INT))  # true is -1 in a vector
    return tree.Convert(type_, position, node)


def assignable(node: tree.Expr, type_: Type, log: Log) -> tree.Expr:
    """Converts as an assignment, an argument or a `return` does."""
    source = node.type
    if source == type_:
        return node
    result = cast(node, type_, node.position)
    if isinstance(source, Pointer) and isinstance(type_, Pointer):
        if source.target != type_.target and VOID not in (source.target, type_.target):
            log.warning(f"'{source}' is converted to '{type_}' without a cast", node.position)
        elif source.qualifiers.const and not type_.qualifiers.const and type_.space != "constant":
            log.warning(f"converting '{source}' to '{type_}' drops const", node.position)
    elif Pointer in (type(source), type(type_)) and type_ != BOOL and not is_null(node):
        log.warning(f"'{source}' is converted to '{type_}' without a cast", node.position)
    return result
