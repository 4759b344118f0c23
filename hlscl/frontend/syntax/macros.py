"""Defines and expands macros, as C99 6.10.3 says."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from hlscl.errors import CompileError, Position
from hlscl.frontend import limits
from hlscl.frontend.log import Log
from hlscl.frontend.syntax.tokens import Token, single_token, spell, too_many_tokens

DYNAMIC_MACROS = ("__LINE__", "__FILE__", "__COUNTER__")


@dataclass(frozen=True)
class Macro:
    """`parameters` is None for a macro that is written without parentheses."""

    name: str
    parameters: tuple[str, ...] | None
    variadic: bool
    body: list[Token]


def parse_macro(name: Token, rest: list[Token]) -> Macro:
    """The macro of `#define name rest`."""
    parameters = None
    variadic = False
    if rest and rest[0].text == "(" and not rest[0].spaced:
        texts = [token.text for token in rest]
        if ")" not in texts:
            raise CompileError("expected ')' after the macro's parameters", rest[-1].position)
        inside, rest = rest[1 : texts.index(")")], rest[texts.index(")") + 1 :]
        variadic = bool(inside) and inside[-1].text == "..."
        if variadic:
            dots = inside.pop()
            if len(inside) % 2 == 0:
                inside.append(Token("name", "__VA_ARGS__", dots.position))
        parameters = tuple(token.text for token in inside[::2])
        if (
            any(token.kind != "name" for token in inside[::2])
            or any(token.text != "," for token in inside[1::2])
            or (inside and len(inside) % 2 == 0)
            or len(set(parameters)) < len(parameters)
        ):
            raise CompileError("a macro's parameters must be distinct names", name.position)
        for token, following in zip_longest(rest, rest[1:]):
            if token.text == "#" and not (following and following.text in parameters):
                raise CompileError("'#' must be followed by a parameter", token.position)
    if rest and "##" in (rest[0].text, rest[-1].text):
        raise CompileError("'##' cannot stand at either end of a macro", name.position)
    return Macro(name.text, parameters, variadic, rest)


class Expander:
    """Tokens of a macro's body take the position of its use; arguments keep their own."""

    def __init__(self, macros: dict[str, Macro], log: Log) -> None:
        self.macros = macros
        self._log = log
        self._active: set[str] = set()
        self._spent = 0
        self._depth = 0
        self._counter = 0

    def spend(self, tokens: int, position: Position) -> None:
        """Counts work against the limit that stops exploding macros and includes."""
        self._spent += tokens
        if self._spent > limits.TOKENS:
            raise too_many_tokens(position)

    def expand(self, tokens: Iterable[Token], *, condition: bool = False) -> Iterator[Token]:
        """In a `condition`, the operand of `defined` is left alone."""
        source = iter(tokens)
        # What expansions left to be read, last first. A string marks the end of that macro's.
        stack: list[Token | str] = []

        def take() -> Token | None:
            while stack:
                item = stack.pop()
                if isinstance(item, str):
                    self._active.discard(item)
                else:
                    return replace(item, painted=True) if item.text in self._active else item
            token = next(source, None)
            if token is not None and token.text in self._active:
                return replace(token, painted=True)
            return token

        shielded = False
        while (token := take()) is not None:
            if token.kind != "name" or token.painted:
                yield token
            elif shielded or (condition and token.text == "defined"):
                shielded = not shielded
                yield token
            elif (macro := self.macros.get(token.text)) is None:
                yield self._dynamic(token) if token.text in DYNAMIC_MACROS else token
            else:
                arguments: dict[str, list[Token]] | None = {}
                if macro.parameters is not None:
                    following = take()
                    if following is None or following.text != "(":
                        stack.extend([following] if following else [])
                        yield token
                        continue
                    arguments = self._arguments(macro, token, take)
                if arguments is None:
                    yield Token("number", "0", token.position)
                    continue
                body = self._substitute(macro, token, arguments)
                self.spend(len(body) + 1, token.position)
                self._active.add(macro.name)
                stack.append(macro.name)
                stack.extend(reversed(body))

    def _dynamic(self, token: Token) -> Token:
        if token.text == "__FILE__":
            return replace(token, kind="string", text=quoted(token.position.file))
        if token.text == "__LINE__":
            return replace(token, kind="number", text=str(token.position.line))
        self._counter += 1
        return replace(token, kind="number", text=str(self._counter - 1))

    def _arguments(
        self, macro: Macro, use: Token, take: Callable[[], Token | None]
    ) -> dict[str, list[Token]] | None:
        """Reads up to the closing parenthesis. None follows an error."""
        names = macro.parameters or ()
        arguments: list[list[Token]] = [[]]
        depth = 0
        while (token := take()) is not None and (depth or token.text != ")"):
            depth += (token.text == "(") - (token.text == ")")
            in_rest = macro.variadic and len(arguments) == len(names)
            if token.text == "," and not depth and not in_rest:
                arguments.append([])
            else:
                arguments[-1].append(token)
        if token is None:
            raise CompileError(f"the call of macro '{macro.name}' is never closed", use.position)
        self.spend(sum(map(len, arguments)), use.position)
        if not names and arguments == [[]]:
            return {}
        if macro.variadic and len(arguments) == len(names) - 1:
            arguments.append([])
        if len(arguments) != len(names):
            self._log.error(
                f"macro '{macro.name}' takes {len(names)} arguments, not {len(arguments)}",
                use.position,
            )
            return None
        return dict(zip(names, arguments, strict=True))

    def _substitute(
        self, macro: Macro, use: Token, arguments: dict[str, list[Token]]
    ) -> list[Token]:
        expanded: dict[str, list[Token]] = {}
        result: list[Token] = []
        body = macro.body
        pasting = False
        left_is_empty = False
        index = 0
        while index < len(body):
            token = body[index]
            index += 1
            if token.text == "##":
                pasting = True
                continue
            if token.text == "#" and macro.parameters is not None:
                piece = [_stringify(arguments[body[index].text], use.position)]
                index += 1
            elif token.text not in arguments:
                piece = [Token(token.kind, token.text, use.position, token.spaced)]
            elif pasting or (index < len(body) and body[index].text == "##"):
                piece = arguments[token.text]
            else:
                if token.text not in expanded:
                    expanded[token.text] = self._expand_argument(arguments[token.text], use)
                piece = expanded[token.text]
            if piece and piece[0].spaced != token.spaced:
                piece = [replace(piece[0], spaced=token.spaced), *piece[1:]]

            if not pasting or left_is_empty:
                result += piece
                left_is_empty = not piece
            elif macro.variadic and result[-1].text == "," and token.text in arguments:
                # GNU's `, ## __VA_ARGS__` drops the comma before nothing.
                result[-1:] = [result[-1], *piece] if piece else []
                left_is_empty = not piece
            elif piece:
                result[-1:] = [*self._paste(result[-1], piece[0], use.position), *piece[1:]]
            pasting = False
            if len(result) > limits.TOKENS:
                raise too_many_tokens(use.position)
        if result and result[0].spaced != use.spaced:
            result[0] = replace(result[0], spaced=use.spaced)
        return result

    def _expand_argument(self, argument: list[Token], use: Token) -> list[Token]:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise CompileError(f"macro calls nest more than {limits.NESTING} deep", use.position)
        result = list(self.expand(argument))
        self._depth -= 1
        return result

    def _paste(self, left: Token, right: Token, position: Position) -> list[Token]:
        self.spend((len(left.text) + len(right.text)) // 16, position)
        token = single_token(left.text + right.text, position)
        if token is None:
            # Some vendors' compilers let `a ## .x` pass, and their users' kernels hold it.
            self._log.warning(f"'{left.text}' and '{right.text}' paste into no token", position)
            return [left, right]
        token.spaced = left.spaced
        return [token]


def quoted(text: str) -> str:
    """A string literal that holds the text."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _stringify(tokens: list[Token], position: Position) -> Token:
    kinds = ("string", "character")
    text = spell([replace(t, text=quoted(t.text)[1:-1]) if t.kind in kinds else t for t in tokens])
    if len(text) > limits.FILE_BYTES:
        raise too_many_tokens(position)
    return Token("string", f'"{text}"', position)
