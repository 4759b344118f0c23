"""What is known of a declaration that cannot be parsed, because it uses a refused feature."""

from dataclasses import dataclass

from hlscl.errors import Diagnostic
from hlscl.frontend.syntax.terminals import Terminal
from hlscl.frontend.types import NAMED_TYPES
from hlscl.frontend.unsupported import explain_unknown


@dataclass
class Refused:
    names: list[str]  # all that it may declare
    kernel: str | None  # the one that it defines
    cause: list[Diagnostic]

    @staticmethod
    def of(terminals: list[Terminal], cause: list[Diagnostic]) -> "Refused":
        """Goes by the words outside all brackets."""
        outer, depth = [], 0
        for terminal in terminals:
            depth -= terminal.type in ("RPAREN", "RBRACE", "RBRACKET")
            if depth == 0:
                outer.append(terminal)
            depth += terminal.type in ("LPAREN", "LBRACE", "LBRACKET")
        names = [
            terminal.value
            for terminal in outer
            if terminal.type in ("ID", "TYPEID") and terminal.value not in NAMED_TYPES
        ]
        words = [terminal.value for terminal in outer]
        kernel = names[-1] if names and "kernel" in words and words[-1] == "}" else None
        return Refused([name for name in names if not explain_unknown(name)], kernel, cause)
