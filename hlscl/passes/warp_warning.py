"""Warns of code for GPUs that counts on neighbouring work-items to run in lock-step."""

from dataclasses import replace

from hlscl.errors import Diagnostic
from hlscl.ir.kernel import Array, Kernel, walk
from hlscl.ir.values import Value
from hlscl.passes.analysis.linear import Linear, Linears

_WIDEST_WARP = 64


def warn_of_warps(kernel: Kernel) -> Kernel:
    """Its mark is a `volatile __local` word that one work-item stores and a neighbour loads, with
    no barrier between. The first such load of each array gets the warning."""
    linear = Linears()
    stored: set[tuple[Array, Linear]] = set()
    warnings: dict[Array, Diagnostic] = {}
    for node in walk(kernel.body):
        if not isinstance(node, Value):
            continue
        if node.opcode == "barrier":
            stored.clear()
        elif node.attr is not None and node.attr.space == "local" and node.attr.volatile:
            array, address = node.attr.targets[0], linear(node.args[0])
            if node.opcode == "store":
                stored.add((array, address))
            elif node.opcode == "load" and array not in warnings:
                if any((array, other) in stored for other in _of_neighbours(address)):
                    warnings[array] = Diagnostic("warning", _message(array), node.position)
    diagnostics = [*kernel.diagnostics, *warnings.values()]
    return replace(kernel, diagnostics=diagnostics) if warnings else kernel


def _of_neighbours(address: Linear) -> list[Linear]:
    """What nearby work-items would write to mean the same word."""
    return [
        replace(address, constant=address.constant + way * step * stride)
        for value, stride in address.terms
        if value.opcode == "local_id" and value.attr == 0
        for step in range(1, min(value.high + 1, _WIDEST_WARP))
        for way in (1, -1)
    ]


def _message(array: Array) -> str:
    return (
        f"this seems to read what another work-item stored in '{array.name}', with no barrier "
        "between; work-items do not run in lock-step as in a GPU's warp, so add one"
    )
