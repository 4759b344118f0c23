"""Lays the items of an initialiser in braces out over an object, as C99 6.7.8 says."""

from dataclasses import dataclass
from typing import Any

from pycparser import c_ast

from hlscl.errors import CompileError, Position
from hlscl.frontend import limits, tree
from hlscl.frontend.check.conversions import assignable, cast, convert, integer, refuse_half, rvalue
from hlscl.frontend.check.declarators import TypeChecker
from hlscl.frontend.types import (
    BOOL,
    INT,
    ArrayOf,
    Scalar,
    Struct,
    Type,
    Vector,
    count_of,
    element_of,
    is_integer,
)


@dataclass
class _Cursor:
    """The next member or element to set in one object."""

    type: Type
    offset: int
    index: int = 0

    @property
    def full(self) -> bool:
        if isinstance(self.type, Struct):
            return self.index >= len(self.type.fields)
        count = self.type.count if isinstance(self.type, ArrayOf | Vector) else 1
        return count is not None and self.index >= count

    def child(self) -> "_Cursor":
        if isinstance(self.type, Struct):
            member = self.type.fields[self.index]
            return _Cursor(member.type, self.offset + member.offset)
        element = self.type.element if isinstance(self.type, ArrayOf | Vector) else self.type
        return _Cursor(element, self.offset + self.index * element.size)

    def advance(self) -> None:
        is_union = isinstance(self.type, Struct) and self.type.union
        self.index += limits.TYPE_BYTES if is_union else 1


def initializer(checker: TypeChecker, node: Any, type_: Type) -> tree.Expr:
    """The result's type is `type_`, with the size of an array filled in."""
    items: list[tuple[int, tree.Expr]] = []
    if isinstance(node, c_ast.InitList):
        count = _fill(checker, node, _Cursor(type_, 0), items)
    else:
        value = checker.expression(node)
        if not isinstance(type_, ArrayOf):
            return assignable(rvalue(value), type_, checker.log)
        if not _is_text(value, type_):
            raise CompileError("an array's initialiser needs braces", value.position)
        count = _characters(value, _Cursor(type_, 0), items)
    if isinstance(type_, ArrayOf) and type_.count is None:
        type_ = ArrayOf(type_.element, count)
    return tree.Aggregate(type_, node.coord, items)


def _fill(checker: TypeChecker, node: Any, top: _Cursor, items: list[tuple[int, tree.Expr]]) -> int:
    """Adds the items of one pair of braces, and gives the number of elements reached."""
    stack = [top]
    reached, designated = 0, False
    for item in node.exprs:
        if isinstance(item, c_ast.NamedInitializer):
            stack = _designate(checker, item.name, top)
            item, designated = item.expr, True
        while len(stack) > 1 and stack[-1].full:
            stack.pop()
            stack[-1].advance()
        if stack[-1].full:
            checker.log.warning(f"too many initialisers for '{top.type}'", item.coord)
            continue
        reached = max(reached, top.index + 1)
        if isinstance(item, c_ast.InitList):
            inner = stack[-1].child()
            if designated:  # braces set the whole object, whatever was said of it before
                items[:] = [
                    old for old in items if not 0 <= old[0] - inner.offset < inner.type.size
                ]
            _fill(checker, item, inner, items)
        else:
            value = checker.expression(item)
            if len(node.exprs) == 1 and _is_text(value, top.type):
                return _characters(value, top, items)
            _place(checker, value, stack, items)
        stack[-1].advance()
    return reached


def _place(
    checker: TypeChecker, value: tree.Expr, stack: list[_Cursor], items: list[tuple[int, tree.Expr]]
) -> None:
    """Descends, as if by braces that were left out, to the first object that takes the value."""
    while not stack[-1].full:
        holder, target = stack[-1], stack[-1].child()
        if _is_text(value, target.type):
            _characters(value, target, items)
            return
        if isinstance(holder.type, Vector) and isinstance(value.type, Vector):
            holder.index += value.type.count - 1
            if holder.full or value.type.element != holder.type.element:
                break
            items.append((target.offset, value))
            return
        # As in Clang, a scalar fills a whole vector, and is not its first element.
        splat = isinstance(target.type, Vector) and isinstance(value.type, Scalar)
        is_whole = splat or target.type == value.type
        if is_whole or not isinstance(target.type, ArrayOf | Struct | Vector):
            items.append((target.offset, assignable(rvalue(value), target.type, checker.log)))
            return
        stack.append(target)
    raise CompileError(f"'{value.type}' does not fit here in '{stack[-1].type}'", value.position)


def _designate(checker: TypeChecker, designators: list[Any], top: _Cursor) -> list[_Cursor]:
    stack: list[_Cursor] = []
    for designator in designators:
        stack.append(stack[-1].child() if stack else top)
        type_ = stack[-1].type
        if isinstance(designator, c_ast.ArrayDesignator):
            stack[-1].index = index = checker.integer_constant(designator.expr, "an index")
            if not isinstance(type_, ArrayOf) or index < 0 or stack[-1].full:
                raise CompileError(f"'{type_}' has no element {index}", designator.coord)
            continue
        path = type_.path_to(designator.name) if isinstance(type_, Struct) else []
        if not path:
            raise CompileError(f"'{type_}' has no member '{designator.name}'", designator.coord)
        for member in path:
            holder = stack[-1].type
            assert isinstance(holder, Struct)
            stack[-1].index = holder.fields.index(member)
            if member is not path[-1]:
                stack.append(stack[-1].child())
    return stack


def _is_text(value: tree.Expr, type_: Type) -> bool:
    return (
        isinstance(value, tree.String)
        and isinstance(type_, ArrayOf)
        and is_integer(type_.element)
        and type_.element.size == 1
    )


def _characters(text: tree.Expr, array: _Cursor, items: list[tuple[int, tree.Expr]]) -> int:
    assert isinstance(text, tree.String) and isinstance(array.type, ArrayOf)
    data = (text.variable.contents or b"")[: array.type.count]
    for index, byte in enumerate(data):
        items.append((array.offset + index, integer(byte, text.position, array.type.element)))
    return len(data)


def vector_literal(items: list[tree.Expr], type_: Vector, position: Position) -> tree.Expr:
    """`(float4)(a, b.xy, c)`."""
    if len(items) == 1:
        [item] = items
        return cast(convert(item, INT) if item.type == BOOL else item, type_, position)
    for item in items:
        if isinstance(item.type, Vector) and element_of(item.type) != type_.element:
            raise CompileError(f"'{item.type}' cannot be part of '{type_}'", item.position)
    total = sum(count_of(item.type) for item in items)
    if total != type_.count:
        raise CompileError(f"'{type_}' needs {type_.count} elements, not {total}", position)
    refuse_half(type_, position)
    converted = [
        item if isinstance(item.type, Vector) else cast(item, type_.element, item.position)
        for item in items
    ]
    return tree.VectorLiteral(type_, position, converted)
