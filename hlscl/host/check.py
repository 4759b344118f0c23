"""Runs a launch on the hardware and on a reference, and compares the two."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from hlscl.errors import LaunchError, RunError
from hlscl.frontend.build_options import parse_options
from hlscl.host import compare
from hlscl.host.arguments import Buffer, bind, buffers_of, visible
from hlscl.host.driver import Run
from hlscl.host.dtypes import target_dtype
from hlscl.host.ndrange import Sizes, make_range
from hlscl.host.program import Kernel, device_options
from hlscl.host.reference import NARROW_SIZE_T, Answer, Job, ask

# How long the reference may take: far more than Oclgrind needs for the same work.
REFERENCE_SECONDS = 120.0
_SECONDS_PER_LANE_CYCLE = 1e-3


@dataclass(frozen=True, kw_only=True)
class Check:
    """The outcome of a comparison. It is true when the results match."""

    run: Run
    reference: str  # the name of the OpenCL device
    tolerance: float
    differences: tuple[str, ...]
    faults: tuple[str, ...]  # of the kernel itself: races and stray accesses
    notes: tuple[str, ...]

    @property
    def match(self) -> bool:
        return not self.differences

    @property
    def cycles(self) -> int:
        return self.run.cycles

    def __bool__(self) -> bool:
        return self.match

    def __str__(self) -> str:
        rule = f"floats within {self.tolerance:g}" if self.tolerance else "bit for bit"
        verdict = "matches" if self.match else "does not match"
        lines = [f"the hardware {verdict} {self.reference} ({rule}), in {self.cycles:,} cycles"]
        lines += [f"  {difference}" for difference in self.differences]
        if self.faults:
            lines.append("the kernel itself is at fault, so OpenCL does not define its results:")
            lines += [f"  {fault}" for fault in self.faults]
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])


def check(
    kernel: Kernel,
    global_size: Sizes,
    local_size: Sizes | None,
    args: Sequence[Any],
    *,
    reference: str | None = None,
    tolerance: float | None = None,
    **options: Any,
) -> Check:
    """The arrays among `args` get the hardware's results, unless there is an error."""
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= tolerance < 1):
        raise LaunchError(f"tolerance must be a number from 0 up to 1, not {tolerance!r}")
    if not isinstance(reference, str | None):
        raise LaunchError(f"reference must be part of a device's name, not {reference!r}")
    program, (interface, _) = kernel.program, kernel.target(device_options(options))
    shape = make_range(interface, global_size, local_size, options.get("global_offset"))
    bindings = bind(interface, args)
    builtins = program.unit.builtins(kernel.name)
    notes = []
    if tolerance is None:
        tolerance, reasons = compare.allowance(builtins, parse_options(program.options).flags)
        if reasons:
            notes.append(f"OpenCL lets results differ, because of {', '.join(reasons)}")

    ours = {buffer: replace(buffer, data=buffer.data.copy()) for buffer in buffers_of(bindings)}
    copies = [
        ours[binding].data if isinstance(binding, Buffer) else value
        for binding, value in zip(bindings, args, strict=True)
    ]
    run = kernel.run(shape.global_size, shape.local_size, *copies, **options)

    written: dict[Buffer, list[np.dtype]] = {}
    types = program.unit.parameter_types(kernel.name)
    for argument, type_, binding, value in zip(
        visible(interface), types, bindings, args, strict=True
    ):
        if isinstance(binding, Buffer) and argument.written:
            dtype = target_dtype(type_)
            written.setdefault(binding, []).append(value.dtype if dtype is None else dtype)

    def differences(answer: Answer) -> tuple[str, ...]:
        return tuple(
            line
            for buffer, result in ours.items()
            for line in compare.differences(
                buffer.name,
                written.get(buffer, [np.dtype(np.uint8)]),
                before=buffer.data.tobytes(),
                ours=result.data.tobytes(),
                theirs=answer.buffers[buffer],
                tolerance=tolerance,
            )
        )

    job = Job(
        source=program.source,
        options=program.options,
        name=kernel.name,
        builtins=builtins,
        shape=shape,
        bindings=bindings,
        device=reference,
    )
    lanes = (interface.options.pes or 1) * (interface.options.cus or 1)
    seconds = REFERENCE_SECONDS + run.cycles * lanes * _SECONDS_PER_LANE_CYCLE
    answer = ask(job, seconds)
    found = differences(answer)
    if found:
        with suppress(RunError):
            narrow = ask(job, seconds, NARROW_SIZE_T)
            if not differences(narrow) and not narrow.faults:
                answer, found = narrow, ()
                notes.append(
                    "the results depend on the width of size_t, so the reference was given "
                    "hlscl's 32 bits"
                )

    for buffer, result in ours.items():
        if buffer.written:
            buffer.data[:] = result.data
    return Check(
        run=run,
        reference=answer.device,
        tolerance=tolerance,
        differences=found,
        faults=answer.faults,
        notes=tuple(notes),
    )
