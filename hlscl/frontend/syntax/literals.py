"""The values of numbers, characters and strings."""

import math
import re
import struct
from decimal import Decimal, InvalidOperation

from hlscl.errors import CompileError, Position
from hlscl.frontend import unsupported

_INTEGER = re.compile(
    r"(0x[0-9a-f]+|0b[01]+|0[0-7]*|[1-9][0-9]{0,30})(u?l{0,2}|l{1,2}u)", re.IGNORECASE
)
_FLOAT = re.compile(
    r"""( (?:[0-9]+\.[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)? | [0-9]+e[+-]?[0-9]+
        | 0x(?:[0-9a-f]+(?:\.[0-9a-f]*)?|\.[0-9a-f]+)p[+-]?[0-9]+ ) ([flh]?)""",
    re.IGNORECASE | re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]+|[0-7]{1,3}|.)")
_NAMED_ESCAPES = dict(zip(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v", strict=True))


def integer_literal(text: str, position: Position) -> tuple[int, int, bool] | None:
    """The value, the bytes of its type and whether that is signed; None if it is no integer."""
    match = _INTEGER.fullmatch(text)
    if match is None:
        return None
    digits, suffix = match[1], match[2].lower()
    value = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
    for size in (8,) if "l" in suffix else (4, 8):
        if "u" not in suffix and value < 1 << (8 * size - 1):
            return value, size, True
        if value < 1 << (8 * size) and ("u" in suffix or digits[0] == "0" or size == 8):
            return value, size, False
    raise CompileError(f"{text} does not fit in 64 bits", position)


def float_literal(text: str, position: Position, *, single: bool) -> tuple[int, int]:
    """The bits and the bytes of its type. `single` makes a float of one without a suffix."""
    match = _FLOAT.fullmatch(text)
    if match is None:
        raise CompileError(f"'{text}' is not a valid number", position)
    digits, suffix = match[1].lower(), match[2].lower()
    if suffix == "h":
        raise unsupported.refuse(unsupported.HALF, position)
    try:
        value = float.fromhex(digits) if "x" in digits else float(digits)
    except OverflowError:
        value = math.inf
    bits = int.from_bytes(struct.pack("<d", value), "little")
    if suffix != "f" and not single:
        return bits, 8
    try:
        # Rounding to odd first keeps the second rounding, to float, correct.
        if "x" not in digits and bits % 2 == 0 and Decimal(digits) != Decimal(value):
            value = math.nextafter(value, math.inf if Decimal(digits) > Decimal(value) else 0)
        return int.from_bytes(struct.pack("<f", value), "little"), 4
    except (OverflowError, InvalidOperation):
        return (0x7F800000 if value else 0), 4


def string_literal(text: str) -> bytes:
    """The bytes between the quotes of one or more adjacent literals, with no final NUL."""
    pieces = re.finditer(r"""(["'])((?:\\.|(?!\1).)*)\1""", text)
    return b"".join(_ESCAPE.sub(_unescape, piece[2].encode(errors="replace")) for piece in pieces)


def character_literal(text: str, position: Position) -> int:
    data = string_literal(text)
    if not 1 <= len(data) <= 4:
        raise CompileError(f"{text} is not a valid character constant", position)
    return int.from_bytes(data, "big", signed=len(data) in (1, 4))


def _unescape(match: re.Match[bytes]) -> bytes:
    escape = match[1]
    if escape[0] in b"01234567":
        return bytes([int(escape, 8) & 0xFF])
    if len(escape) > 1:
        return bytes([int(escape[1:], 16) & 0xFF])
    return bytes([_NAMED_ESCAPES.get(escape[0], escape[0])])
