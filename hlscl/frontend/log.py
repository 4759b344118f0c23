"""Collects diagnostics, so that one run reports several errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from hlscl.errors import CompileError, Diagnostic, Position
from hlscl.frontend import limits
from hlscl.frontend.unsupported import Refusal


class Log:
    """`quiet` is the build option -w, and `strict` is -Werror."""

    def __init__(self, *, quiet: bool = False, strict: bool = False) -> None:
        self._quiet = quiet
        self._strict = strict
        self._entries: dict[Diagnostic, None] = {}

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self._entries)

    def error(self, message: str, position: Position | None) -> None:
        self._entries[Diagnostic("error", message, position)] = None

    def warning(self, message: str, position: Position | None) -> None:
        if not self._quiet:
            severity = "error" if self._strict else "warning"
            self._entries[Diagnostic(severity, message, position)] = None

    def add(self, diagnostics: list[Diagnostic]) -> None:
        self._entries.update(dict.fromkeys(diagnostics))

    def note(self, message: str, position: Position | None) -> None:
        if not self._quiet:
            self._entries[Diagnostic("note", message, position)] = None

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Records a `CompileError`, and goes on after the `with`."""
        try:
            yield
        except CompileError as error:
            self.add(error.diagnostics)

    @contextmanager
    def confining(self) -> Iterator[list[Diagnostic]]:
        """As `recovering`, but afterwards the list has the refusals, and the log does not.

        Whatever else came with a refusal is dropped, since it may only follow from that.
        """
        refusals: list[Diagnostic] = []
        outer, self._entries = self._entries, {}
        with self.recovering():
            yield refusals
        inner, self._entries = self.diagnostics, outer
        refusals += [entry for entry in inner if isinstance(entry, Refusal)]
        if not refusals:
            self.add(inner)

    @property
    def failed(self) -> bool:
        return any(entry.severity == "error" for entry in self._entries)

    def raise_errors(self) -> None:
        """Raises the errors so far, if there are any, in the order of each file's lines."""
        errors = [entry for entry in self._entries if entry.severity == "error"]
        if not errors:
            return
        places = [error.position or Position("", 0, 0) for error in errors]
        files = list(dict.fromkeys(place.file for place in places))
        keys = [(files.index(place.file), place.line, place.column) for place in places]
        errors = [errors[i] for i in sorted(range(len(errors)), key=keys.__getitem__)]
        if len(errors) > limits.ERRORS:
            more = Diagnostic("note", f"{len(errors) - limits.ERRORS} more errors are not shown")
            errors = [*errors[: limits.ERRORS], more]
        raise CompileError(errors)
