"""How large and how deep a program may be. docs/language.md states these figures."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hlscl.errors import CompileError, Position

FILE_BYTES = 8 << 20
INCLUDE_DEPTH = 200
TOKENS = 2_000_000  # read from files and made by macros
NESTING = 256  # of brackets, and of macro calls in arguments
TYPE_BYTES = 1 << 31
VALUE_BYTES = 1 << 14  # of a struct as one value; past `MAX_VALUE_BYTES`, the passes must split it
INLINED_NODES = 500_000  # expressions and statements in one kernel, with its calls inlined
ERRORS = 20
PRINTF_BYTES = 1 << 20  # the buffer that printf fills, with the word that counts its bytes

_FRAMES = 20_000
_recursion_lock = threading.RLock()


@contextmanager
def deep_recursion(position: Position | None = None) -> Iterator[None]:
    """Lets the trees of long sums and `else if` chains be walked recursively."""
    with _recursion_lock:
        before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(before, _FRAMES))
        try:
            yield
        except RecursionError:
            raise CompileError(
                "this chains too many operators, statements or calls inside one another", position
            ) from None
        finally:
            sys.setrecursionlimit(before)
