"""Works out the type that a declaration spells."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from pycparser import c_ast

from hlscl.errors import CompileError, Position
from hlscl.frontend import limits, tree, types
from hlscl.frontend.check.attributes import AttributeReader
from hlscl.frontend.check.conversions import rvalue
from hlscl.frontend.check.scopes import Enumerator, Scopes, TypeName
from hlscl.frontend.log import Log
from hlscl.frontend.lower.constants import constant_bytes
from hlscl.frontend.syntax.parser import Syntax, annotations_of
from hlscl.frontend.types import ArrayOf, Pointer, Qualifiers, Scalar, Struct, Type

_SPACES = ("global", "local", "constant", "private")
_INTEGER_SIZES = {"": 4, "char": 1, "short": 2, "long": 8, "long long": 8}
_OTHER_TYPES = {
    "void": types.VOID,
    "_Bool": types.BOOL,
    "float": types.FLOAT,
    "double": types.DOUBLE,
}


class TypeChecker(ABC):
    def __init__(self, syntax: Syntax, log: Log) -> None:
        self.syntax = syntax
        self.log = log
        self.scopes = Scopes()
        self.attributes = AttributeReader(self.integer_constant)
        # `struct {...} a, b;` has one definition, which both declarations point to.
        self._defined: dict[Any, Type] = {}

    @abstractmethod
    def expression(self, node: Any) -> tree.Expr:
        """The typed form of an expression, which may be an lvalue or an array."""

    def integer_constant(self, node: Any, what: str = "this") -> int:
        value = rvalue(self.expression(node))
        data = constant_bytes(value) if types.is_integer(value.type) else None
        if data is None:
            raise CompileError(f"{what} must be a constant integer", value.position)
        return int.from_bytes(data, "little", signed=types.element_of(value.type).signed)

    def resolve(self, node: Any, position: Position) -> tuple[Type, Qualifiers]:
        """The type of a declarator, and the qualifiers of an object that has it."""
        match node:
            case c_ast.Typename():
                return self.resolve(node.type, node.coord or position)
            case c_ast.TypeDecl():
                type_, qualifiers = self.resolve(node.type, position)
                return type_, _qualified(qualifiers, node.quals, position)
            case c_ast.PtrDecl():
                pointer = Pointer(*self.resolve(node.type, position))
                return pointer, _qualified(Qualifiers(), node.quals, position)
            case c_ast.ArrayDecl():
                element, qualifiers = self.resolve(node.type, position)
                return self._array(element, node.dim, position), qualifiers
            case c_ast.IdentifierType():
                return self._named(node.names, node.coord or position)
            case c_ast.Struct() | c_ast.Union() | c_ast.Enum():
                if node not in self._defined:
                    is_enum = isinstance(node, c_ast.Enum)
                    self._defined[node] = self._enum(node) if is_enum else self._struct(node)
                return self._defined[node], Qualifiers()
            case c_ast.TypeOf():
                if isinstance(node.expr, c_ast.Typename):
                    return self.resolve(node.expr, position)
                return self.expression(node.expr).type, Qualifiers()
        raise CompileError("OpenCL has no pointers to functions", position)

    def declared_type(self, node: Any) -> tuple[Type, Qualifiers]:
        """As `resolve`, for a whole declaration with its attributes."""
        type_, qualifiers = self.resolve(node.type, node.coord)
        annotations = annotations_of(node)
        if count := self.attributes.number(annotations, "ext_vector_type"):
            if not isinstance(type_, Scalar) or count not in types.VECTOR_COUNTS:
                raise CompileError(f"there is no vector of {count} '{type_}'", node.coord)
            type_ = types.Vector(type_, count)
        align = self.attributes.alignment(annotations)
        return type_, replace(qualifiers, align=align) if align else qualifiers

    def typedef(self, node: Any) -> None:
        type_, qualifiers = self.declared_type(node)
        if isinstance(type_, Struct) and type_.name in ("struct", "union"):
            type_.name = node.name
        self.scopes.declare(node.name, TypeName(type_, qualifiers), node.coord)

    def _named(self, words: list[str], position: Position) -> tuple[Type, Qualifiers]:
        text = " ".join(words)
        if text in _OTHER_TYPES:
            return _OTHER_TYPES[text], Qualifiers()
        size = " ".join(word for word in words if word not in ("signed", "unsigned", "int"))
        if size in _INTEGER_SIZES and not {"signed", "unsigned"} <= set(words):
            return types.integer_type(_INTEGER_SIZES[size], "unsigned" not in words), Qualifiers()
        symbol = self.scopes.find(text)
        if not isinstance(symbol, TypeName):
            raise CompileError(f"'{text}' is not a type of OpenCL C", position)
        return symbol.type, symbol.qualifiers

    def _array(self, element: Type, dimension: Any, position: Position) -> Type:
        if not element.complete:
            raise CompileError(f"an array's elements cannot be of type '{element}'", position)
        if dimension is None:
            return ArrayOf(element, None)
        count = self.integer_constant(dimension, "the size of an array")
        if count < 0:
            raise CompileError(f"the size of an array cannot be {count}", position)
        if count * element.size >= limits.TYPE_BYTES:
            raise CompileError(f"an array of {count:,} '{element}' takes 2 GiB or more", position)
        return ArrayOf(element, count)

    def _struct(self, node: Any) -> Type:
        union = isinstance(node, c_ast.Union)
        tag = f"{'union' if union else 'struct'} {node.name or ''}".strip()
        known = self.scopes.find(tag) if node.decls is None else self.scopes.innermost.get(tag)
        result = known.type if isinstance(known, TypeName) else Struct(tag, union)
        assert isinstance(result, Struct)
        if node.name and known is None:
            self.scopes.declare(tag, TypeName(result), node.coord)
        if node.decls is None:
            return result
        packed = self.attributes.flag(node.attributes, "packed")
        members: list[tuple[str | None, Type, Qualifiers, int]] = []
        for member in node.decls:
            with self.log.recovering():
                if isinstance(member, c_ast.Decl):
                    members += self._member(member, packed, [name for name, *_ in members])
        if limit := self.syntax.packing[node]:
            members = [(*member[:3], min(member[3], limit)) for member in members]
        if result.complete:
            raise CompileError(f"'{tag}' is already defined", node.coord)
        result.define(members, self.attributes.alignment(node.attributes) or 1)
        if result.size >= limits.TYPE_BYTES:
            raise CompileError(f"'{tag}' takes 2 GiB or more", node.coord)
        return result

    def _member(
        self, node: Any, packed: bool, taken: list[str | None]
    ) -> list[tuple[str | None, Type, Qualifiers, int]]:
        if node.bitsize is not None:
            raise CompileError("OpenCL has no bit-fields", node.bitsize.coord)
        type_, qualifiers = self.declared_type(node)
        if node.name is None and (
            not isinstance(type_, Struct) or getattr(node.type, "name", None)
        ):
            return []
        if node.name is not None and node.name in taken:
            raise CompileError(f"there is already a member '{node.name}'", node.coord)
        if not type_.complete and not isinstance(type_, ArrayOf):
            raise CompileError(f"a member cannot be of type '{type_}'", node.coord)
        annotations = annotations_of(node)
        align = self.attributes.alignment(annotations) or 1
        if not (self.attributes.flag(annotations, "packed") or packed):
            # A typedef may lower an alignment, but a member's own attribute only raises it.
            align = max(align, self.resolve(node.type, node.coord)[1].align or type_.align)
        return [(node.name, type_, qualifiers, align)]

    def _enum(self, node: Any) -> Type:
        tag = f"enum {node.name}"
        if node.values is None:
            known = self.scopes.find(tag)
            if not isinstance(known, TypeName):
                raise CompileError(f"'{tag}' is not defined", node.coord)
            return known.type
        values = [-1]
        for item in node.values.enumerators:
            value = values[-1] + 1 if item.value is None else self.integer_constant(item.value)
            values.append(value)
            type_ = _holding([value], (types.INT, types.UINT, types.LONG, types.ULONG))
            self.scopes.declare(item.name, Enumerator(type_, value), item.coord)
        # As in Clang, an enum is unsigned unless one of its values is negative.
        choices: tuple[Scalar, ...] = (types.UINT, types.INT, types.ULONG, types.LONG)
        if self.attributes.flag(node.attributes, "packed"):
            choices = (types.UCHAR, types.CHAR, types.USHORT, types.SHORT, *choices)
        result = _holding(values[1:], choices)
        if node.name:
            self.scopes.declare(tag, TypeName(result), node.coord)
        return result


def _holding(values: list[int], choices: tuple[Scalar, ...]) -> Scalar:
    fitting = (c for c in choices if all(c.least <= value <= c.most for value in values))
    return next(fitting, choices[-1])


def _qualified(qualifiers: Qualifiers, words: list[Any], position: Position) -> Qualifiers:
    spaces = {word for word in [*words, qualifiers.space] if word in _SPACES}
    if len(spaces) > 1:
        named = " and ".join(f"__{space}" for space in sorted(spaces))
        raise CompileError(f"an object cannot be both {named}", position)
    return Qualifiers(
        spaces.pop() if spaces else None,
        qualifiers.const or "const" in words,
        qualifiers.volatile or "volatile" in words,
        qualifiers.restrict or "restrict" in words,
        qualifiers.align,
    )
