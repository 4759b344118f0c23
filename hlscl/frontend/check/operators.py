"""The types of operators' operands and results."""

from dataclasses import replace

from hlscl.errors import CompileError, Position
from hlscl.frontend import tree
from hlscl.frontend.check.conversions import (
    condition,
    convert,
    higher,
    integer,
    is_null,
    promoted,
)
from hlscl.frontend.lower.arithmetic import COMPARISONS
from hlscl.frontend.lower.constants import constant_bytes
from hlscl.frontend.types import (
    BOOL,
    INT,
    UINT,
    VOID,
    Pointer,
    Scalar,
    Type,
    Vector,
    count_of,
    element_of,
    is_integer,
    is_numeric,
    mask_type,
)

_ON_INTEGERS = ("%", "&", "|", "^", "<<", ">>", "~")


def common_type(first: Type, second: Type) -> Type | None:
    """What the usual arithmetic conversions give, if they apply."""
    if isinstance(first, Scalar) and isinstance(second, Scalar):
        return promoted(higher(first, second))
    vector, other = (first, second) if isinstance(first, Vector) else (second, first)
    if not isinstance(vector, Vector):
        return None
    if isinstance(other, Scalar):
        return vector if vector.element.floating or not other.floating else None
    return vector if vector == other else None


def unary(op: str, operand: tree.Expr, position: Position) -> tree.Expr:
    if op == "!":
        if isinstance(operand.type, Vector):
            return binary("==", operand, integer(0, position), position)
        return convert(tree.Unary(BOOL, position, "~", condition(operand)), INT)
    if not is_numeric(operand.type) or (op == "~" and element_of(operand.type).floating):
        raise CompileError(f"'{op}' cannot be applied to '{operand.type}'", position)
    type_ = promoted(operand.type)
    if op == "+":
        return tree.Convert(type_, position, operand)
    return tree.Unary(type_, position, op, convert(operand, type_))


def binary(op: str, left: tree.Expr, right: tree.Expr, position: Position) -> tree.Expr:
    if op in ("&&", "||"):
        result = _logical(op, left, right, position)
    elif isinstance(left.type, Pointer) or isinstance(right.type, Pointer):
        result = _on_pointers(op, left, right, position)
    else:
        result = _on_numbers(op, left, right, position)
    if result is None:
        raise CompileError(
            f"'{op}' cannot be applied to '{left.type}' and '{right.type}'", position
        )
    return convert(result, promoted(result.type))


def _on_numbers(op: str, left: tree.Expr, right: tree.Expr, at: Position) -> tree.Expr | None:
    if not (is_numeric(left.type) and is_numeric(right.type)):
        return None
    if op in _ON_INTEGERS and (element_of(left.type).floating or element_of(right.type).floating):
        return None
    type_ = common_type(left.type, right.type)
    if op in ("<<", ">>") and count_of(right.type) in (1, count_of(left.type)):
        type_ = promoted(left.type)
    if type_ is None:
        return None
    result = type_
    if op in COMPARISONS:
        result = mask_type(type_) if isinstance(type_, Vector) else BOOL
    return tree.Binary(result, at, op, convert(left, type_), convert(right, type_))


def _logical(op: str, left: tree.Expr, right: tree.Expr, at: Position) -> tree.Expr | None:
    if isinstance(left.type, Vector) or isinstance(right.type, Vector):
        type_ = common_type(left.type, right.type)
        if type_ is None:
            return None
        first, second = (binary("!=", convert(x, type_), integer(0, at), at) for x in (left, right))
        return binary(op[0], first, second, at)
    arms = [condition(right), integer(op == "||", at, BOOL)]
    return tree.Conditional(BOOL, at, condition(left), *(arms if op == "&&" else arms[::-1]))


def _on_pointers(op: str, left: tree.Expr, right: tree.Expr, at: Position) -> tree.Expr | None:
    if op in COMPARISONS:
        if _common_pointer(left, right) is None:
            return None
        return tree.Binary(BOOL, at, op, convert(left, UINT), convert(right, UINT))
    if op == "+" and is_integer(left.type):
        left, right = right, left
    pointer = left.type
    if op not in ("+", "-") or not isinstance(pointer, Pointer):
        return None
    if not pointer.target.size:
        raise CompileError(f"the size of '{pointer.target}' is not known", at)
    size = pointer.target.size
    if is_integer(right.type):
        offset = tree.Binary(UINT, at, "*", convert(right, UINT), integer(size, at, UINT))
        return tree.Binary(pointer, at, op, left, offset)
    other = right.type
    if op != "-" or not isinstance(other, Pointer):
        return None
    if (other.target, other.space) != (pointer.target, pointer.space):
        return None
    distance = tree.Binary(INT, at, "-", convert(left, INT), convert(right, INT))
    if size.bit_count() == 1:
        return tree.Binary(INT, at, ">>", distance, integer(size.bit_length() - 1, at))
    return tree.Binary(INT, at, "/", distance, integer(size, at))


def _common_pointer(first: tree.Expr, second: tree.Expr) -> Pointer | None:
    for one, other in ((first, second), (second, first)):
        if isinstance(one.type, Pointer) and (is_integer(other.type) or is_null(other)):
            return one.type
    x, y = first.type, second.type
    if not (isinstance(x, Pointer) and isinstance(y, Pointer) and x.space == y.space):
        return None
    both = replace(
        x.qualifiers,
        const=x.qualifiers.const or y.qualifiers.const,
        volatile=x.qualifiers.volatile or y.qualifiers.volatile,
        align=min(x.qualifiers.align or x.target.align, y.qualifiers.align or y.target.align),
    )
    return Pointer(x.target if x.target == y.target else VOID, both)


def or_else(first: tree.Expr, second: tree.Expr, at: Position) -> tree.Expr:
    """GNU's `first ?: second`, which evaluates `first` once."""
    if constant_bytes(first) is not None:
        return conditional(first, first, second, at)
    kept = tree.Name(first.type, at, tree.Variable("temporary", first.type, at))
    chosen = conditional(kept, kept, second, at)
    return tree.Sequence(chosen.type, at, [tree.Declare(kept.variable, first)], chosen)


def conditional(test: tree.Expr, first: tree.Expr, second: tree.Expr, at: Position) -> tree.Expr:
    type_ = common_type(first.type, second.type) or _common_pointer(first, second)
    if type_ is None and VOID in (first.type, second.type):
        type_ = VOID
    if type_ is None and first.type != second.type:
        raise CompileError(f"'?:' cannot choose between '{first.type}' and '{second.type}'", at)
    type_ = type_ or first.type
    if not isinstance(test.type, Vector):
        return tree.Conditional(
            type_, at, condition(test), convert(first, type_), convert(second, type_)
        )
    if isinstance(type_, Scalar):
        element = element_of(higher(first.type, second.type))
        type_ = Vector(INT if element == BOOL else element, test.type.count)
    if test.type.element.floating or count_of(type_) != test.type.count:
        raise CompileError(f"'{test.type}' cannot choose between values of type '{type_}'", at)
    arms = [convert(arm, type_) for arm in (second, first)]
    return tree.Intrinsic(type_, at, "select", [*arms, test])
