"""The passes that make arithmetic cheaper."""

import numpy as np
import pytest

from hlscl.ir.interpreter import interpret
from hlscl.ir.text import parse
from hlscl.passes.analysis.linear import Linears
from hlscl.passes.division import reduce_division
from tests.passes.inspection import find, phi

DIVISIONS = ("udiv", "urem", "sdiv", "srem")


@pytest.mark.parametrize("opcode", DIVISIONS)
@pytest.mark.parametrize("width", [8, 32, 64])
def test_division_by_a_constant_needs_no_divider(opcode, width):
    type, top = np.dtype(f"u{width // 8}"), 1 << width
    for divisor in (3, 4, 7, 10, 18, 127, top // 2, top - 1, top - 3, top - 8):
        kernel = parse(f"""
            parameter @a a global 'x*' 1 None
            %a:32 = arg 0
            %i:32 = group_id 0
            %o:32 = mul %i {width // 8}:32
            %p:32 = add %a %o
            %x:{width} = load %p 1:1 global 1
            %y:{width} = {opcode} %x {divisor}:{width}
            store %p %y 1:1 global 1""")
        ends = [0, top // 2, top // divisor * divisor, top // 2 // divisor * divisor]
        numbers = [
            sign * (end + step) % top for end in ends for step in range(-70, 70) for sign in (1, -1)
        ]
        expected, actual = np.array(numbers, type), np.array(numbers, type)
        reduced = reduce_division(kernel)
        interpret(kernel, len(numbers), 1, expected)
        interpret(reduced, len(numbers), 1, actual)
        assert np.array_equal(actual, expected) and not find(reduced, opcode), divisor


def test_a_quotient_and_its_remainder_share_a_divider(optimized):
    kernel = optimized("r[g] = a[g] / n + a[g] % n;")
    assert sum(len(find(kernel, opcode)) for opcode in DIVISIONS) == 1


@pytest.mark.parametrize(
    "index",
    ["l / 18 * 18 + l % 18", "l / 4 * 4 + l % 4", "g / n * n + g % n", "g % 3 + 3 * (g / 3)"],
)
def test_a_quotient_and_its_remainder_are_joined_again(optimized, index):
    [store] = find(optimized(f"r[{index}] = 1;"), "store")
    terms = {value.opcode: coefficient for value, coefficient in Linears()(store.args[0]).terms}
    assert terms["local_id"] == 4 and terms.keys() <= {"local_id", "group_base", "arg"}


def test_neighbouring_rows_share_a_multiplier(optimized):
    kernel = optimized("r[g] = a[(g + 1) * n] + a[(g + 2) * n] + a[n * g];")
    assert len(find(kernel, "mul")) == 1


def depth(value, opcodes):
    return 1 + max(depth(arg, opcodes) for arg in value.args) if value.opcode in opcodes else 0


def test_a_chain_becomes_a_tree_with_the_carried_term_last(optimized):
    terms = "".join(f"s {'+-'[k % 2]}= a[i + {k}];" for k in range(8))
    kernel = optimized(f"int s = 0; for (int i = 0; i < n; i++) {{ {terms} }} r[g] = s;")
    [total] = [c.next for c in kernel.body[0].carries if c.phi is phi(kernel, "s")]
    assert phi(kernel, "s") in total.args and depth(total, ("add", "sub")) == 4


@pytest.mark.parametrize(("build", "levels"), [("", 3), ("-cl-unsafe-math-optimizations", 2)])
def test_floats_are_reassociated_only_when_allowed(optimized, build, levels):
    kernel = optimized("r[g] = (float)a[0] + a[1] + a[2] + a[3];", build=build)
    assert depth(find(kernel, "ftosi")[0].args[0], ("fadd",)) == levels


@pytest.mark.parametrize(
    ("expression", "stays"),
    [
        ("x * 0.5", False),
        ("1.0 / x", False),
        ("sqrt(fabs((double)x))", False),
        ("-(double)x + l", False),
        ("x < 0.1 ? 2.0 : x - 3.0", False),
        ("(x <= 0.1) + (0.1 < x) * 2 + (0.1 <= x) * 4", False),
        ("x * 0.1", True),
        ("x * 0.5 + 1.0", True),
    ],
)
def test_doubles_become_floats_where_that_changes_nothing(optimized, expression, stays):
    near = "as_float(as_int(0.1f) + l - 4)"
    kernel = optimized(f"float x = {near}; r[g] = as_int((float)({expression}));")
    assert bool(find(kernel, "fconvert")) == stays
    assert ["0.5f" in warning.message for warning in kernel.diagnostics] == [True] * stays
