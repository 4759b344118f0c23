"""Follows the calls between a program's functions."""

from graphlib import CycleError, TopologicalSorter

from hlscl.errors import Diagnostic, Position
from hlscl.frontend.tree import Function
from hlscl.frontend.unsupported import Refusal


def reached_from(first: Function) -> list[Function]:
    """A function, and all of the program's that it calls, however indirectly."""
    functions, seen = [first], {first}
    for function in functions:
        functions += [callee for callee in function.calls if callee not in seen]
        seen.update(function.calls)
    return functions


def refuse_calls(
    functions: list[Function], skipped_names: set[str], refusals: dict[str, list[Diagnostic]]
) -> None:
    """Adds, by the caller's name, a refusal for each call that cannot be inlined."""

    def add(caller: Function, callee: Function, message: str) -> None:
        refusals[caller.name] = [
            *refusals.get(caller.name, ()),
            Refusal("error", message, caller.calls[callee]),
        ]

    for function in functions:
        for callee in function.calls:
            if not (callee.body or callee.name in skipped_names or callee.name in refusals):
                add(function, callee, f"'{callee.name}' is declared but never defined")
    graph = {function: function.calls for function in functions}
    while cycle := _cycle(graph):
        chain = " calls ".join(f"'{function.name}'" for function in cycle)
        add(cycle[0], cycle[1], f"recursion is not supported: {chain}")
        del graph[cycle[0]]


def _cycle(graph: dict[Function, dict[Function, Position]]) -> list[Function]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []
