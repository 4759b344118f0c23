"""Which objects each access may reach.

An address reaches the objects whose own addresses flowed into it, through arithmetic, loops or
memory. OpenCL 1.2 has no pointer that outlives a launch, so no others can be meant.
"""

from collections import defaultdict
from collections.abc import Iterable

from hlscl.ir.kernel import Array, Kernel, Parameter, effects, loops, values
from hlscl.ir.operations import ACCESSES, EFFECTS
from hlscl.ir.values import Value

Target = Array | Parameter


def origin(kernel: Kernel, leaf: Value) -> Target | None:
    """The object whose address a leaf is."""
    if leaf.opcode == "address":
        return leaf.attr
    if leaf.opcode == "arg" and (parameter := kernel.parameters[leaf.attr]).kind != "value":
        return parameter.array or parameter
    return None


def named_arrays(kernel: Kernel, graph: Iterable[Value]) -> list[Array]:
    """The arrays whose addresses are among these values, or in the tables among those arrays."""
    named = dict.fromkeys(origin(kernel, value) for value in graph)
    arrays = [array for array in named if isinstance(array, Array)]
    for array in arrays:  # grows on the way
        for table in array.links.values():
            if table not in named:
                named[table] = None
                arrays.append(table)
    return arrays


def _space(target: Target) -> str:
    if isinstance(target, Array):
        return target.space
    return "constant" if target.kind == "constant" else "global"


def find_targets(kernel: Kernel) -> dict[Value, tuple[Target, ...]]:
    """The targets of every access, in a fixed order. Targets that it has already only narrow."""
    graph = list(values(kernel.body))
    origins = {leaf: target for leaf in graph if not leaf.args and (target := origin(kernel, leaf))}
    buffers = [p for p in kernel.parameters if p.kind not in ("value", "local")]
    arrays = named_arrays(kernel, origins)
    objects: list[Target] = [*buffers, *arrays]
    accesses = [effect for effect in effects(kernel.body) if effect.opcode in ACCESSES]
    candidates = {
        access: access.attr.targets or [o for o in objects if _space(o) == access.attr.space]
        for access in accesses
    }

    flows = _flows(kernel, graph)
    reach: dict[object, set[Target]] = defaultdict(set)
    for leaf, target in origins.items():
        reach[leaf].add(target)
    for array in arrays:
        reach[array].update(array.links.values())
    targets: dict[Value, tuple[Target, ...]] = {}
    guess = False
    while True:
        _spread(reach, flows)
        before = dict(targets)
        for access in accesses:
            found = tuple(t for t in candidates[access] if t in reach[access.args[0]])
            if guess and not found:
                reach[access.args[0]].update(found := tuple(candidates[access]))
            targets[access] = found or access.attr.targets or ()
            for target in targets[access]:
                memory = target if isinstance(target, Array) else "buffers"
                flows[memory].add(access)
                if access.opcode != "load":
                    flows[access.args[1]].add(memory)
        if targets == before:
            if guess:
                return targets
            guess = True  # an address that nothing flowed into may reach all of its space


def _flows(kernel: Kernel, graph: list[Value]) -> dict[object, set[object]]:
    flows: dict[object, set[object]] = defaultdict(set)
    for value in graph:
        if value.opcode not in EFFECTS and value.width > 1:
            for arg in value.args:
                flows[arg].add(value)
    for loop in loops(kernel.body):
        for carry in loop.carries:
            flows[carry.init].add(carry.phi)
            flows[carry.next].add(carry.phi)
        for exit in loop.exits:
            flows[exit.value].add(exit.result)
    return flows


def _spread(reach: dict[object, set[Target]], flows: dict[object, set[object]]) -> None:
    pending = [node for node, found in reach.items() if found]
    while pending:
        node = pending.pop()
        for user in flows[node]:
            if not reach[node] <= reach[user]:
                reach[user] |= reach[node]
                pending.append(user)
