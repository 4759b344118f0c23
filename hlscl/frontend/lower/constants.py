"""Evaluates constant expressions, by lowering them and letting the builder fold."""

from typing import Any, NoReturn

from hlscl.frontend import tree
from hlscl.frontend.lower import parts
from hlscl.frontend.lower.expressions import ExpressionLowering
from hlscl.frontend.lower.flow import Flow
from hlscl.frontend.lower.parts import Parts
from hlscl.frontend.lower.places import InMemory
from hlscl.ir.builder import Builder
from hlscl.ir.kernel import Access


class _NotConstantError(Exception):
    pass


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise _NotConstantError


class _PureFlow(Flow):
    effect = _refuse


class _Folder(ExpressionLowering):
    def variable(self, variable: tree.Variable) -> InMemory:
        raise _NotConstantError

    def call(self, node: tree.Call | tree.Intrinsic, arguments: list[Parts]) -> Parts:
        raise _NotConstantError

    def statement(self, node: tree.Statement) -> None:
        raise _NotConstantError


class _OffsetFolder(_Folder):
    """Takes the first variable that it meets to lie at address zero, and knows no other."""

    _met = False

    def variable(self, variable: tree.Variable) -> InMemory:
        if self._met:
            raise _NotConstantError
        self._met = True
        return InMemory(variable.type, self.builder.const(32, 0), Access("constant", 1))


def constant_offset(pointer: tree.Expr) -> int | None:
    """How many bytes a pointer is past the one variable that it names, if that is constant."""
    try:
        return _OffsetFolder(_PureFlow(Builder())).scalar(pointer).constant
    except _NotConstantError:
        return None


def constant_bytes(node: tree.Expr) -> bytes | None:
    """The bytes of the value, if it is constant and has no effect."""
    folder = _Folder(_PureFlow(Builder()))
    data = bytearray(node.type.size)
    for start, item in node.items if isinstance(node, tree.Aggregate) else [(0, node)]:
        try:
            value = folder.value(item)
        except _NotConstantError:
            return None
        for (offset, width), part in zip(parts.layout(item.type), value, strict=True):
            if part.constant is None:
                return None
            size = (width + 7) // 8
            data[start + offset : start + offset + size] = part.constant.to_bytes(size, "little")
    return bytes(data)
