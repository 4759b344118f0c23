"""Reaches an array that has atomics only in whole words, which is all that its memory offers."""

from dataclasses import replace

from hlscl.errors import CompileError
from hlscl.ir.kernel import Array, Kernel, effects
from hlscl.ir.rewrite import Rewriter
from hlscl.ir.values import Value


def use_whole_words(kernel: Kernel) -> Kernel:
    """A narrower load picks its bytes out of a word, and a narrower store becomes an atomic."""
    words: dict[Array, int] = {}
    for effect in effects(kernel.body):
        if effect.opcode == "atomic" and isinstance(array := effect.attr.targets[0], Array):
            if words.setdefault(array, effect.width) != effect.width:
                message = f"`{array.name}` has atomics of both 32 and 64 bits: use two arrays"
                raise CompileError(message, effect.position)
    return _Widener(kernel, words).run() if words else kernel


class _Widener(Rewriter):
    def __init__(self, kernel: Kernel, words: dict[Array, int]) -> None:
        super().__init__(kernel)
        self._words = words

    def effect(self, old: Value, args: list[Value]) -> Value:
        b = self.builder
        word = self._words.get(old.attr.targets[0], 0) if old.opcode in ("load", "store") else 0
        width = args[1].width if old.opcode == "store" else old.width
        piece = min(8 * old.attr.align, width & -width) if word else 0
        if piece >= word:
            return super().effect(old, args)
        access = replace(old.attr, align=word // 8)
        parts = []
        for low in range(0, width, piece):
            byte = b.binary("add", args[0], low // 8)
            address = b.binary("and", byte, -(word // 8))
            place = b.binary("and", byte, word // 8 - 1)
            if old.opcode == "load":
                whole = self.emit("load", word, [address, args[-1]], access)
                parts.append(
                    b.extract(b.binary("lshr", whole, b.binary("shl", place, 3)), 0, piece)
                )
                continue
            data = [b.extract(args[1], low, piece)] * (word // 2 // piece)
            enables = b.binary("shl", b.const(word // 2, (1 << piece // 8) - 1), place)
            operands = [address, b.concat(*data, enables), b.const(word, 0), args[-1]]
            self.emit("atomic", word, operands, replace(access, atomic="patch"))
        return b.concat(*parts) if parts else old
