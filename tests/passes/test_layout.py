import pytest

from hlscl.errors import CompileError
from hlscl.frontend import translate
from hlscl.options import HardwareOptions
from hlscl.passes.pipeline import optimize
from tests.passes.inspection import accesses, find

FILL = "local int x[8], y[8], z[8]; x[l] = 1; y[l] = 2; z[l] = 3; barrier(0);"


def test_pointers_are_followed_through_selects_integers_and_loops(optimized):
    kernel = optimized("""
        global int *p = (global int *)((size_t)a + 4), *q = b;
        for (int i = 0; i < n; i++) { global int *t = p; p = q; q = t; }
        r[g] = p[g];""")
    assert accesses(kernel) == ["load a|b", "store r"]


def test_pointers_kept_in_a_private_array_are_told_apart(optimized):
    kernel = optimized("global int *p[2] = {a, r}; p[1][g] = p[0][g];")
    assert accesses(kernel) == ["load a", "store r"]


def test_pointers_are_followed_through_local_memory(optimized):
    kernel = optimized("global int *local p[8]; p[l] = b; barrier(0); r[g] = p[7 - l][g];")
    assert "load b" in accesses(kernel)


def test_arrays_that_one_access_reaches_are_merged(optimized):
    kernel = optimized(FILL + "r[g] = (l & 1 ? x : y)[7 - l] + z[7 - l];")
    assert {name.split()[1] for name in accesses(kernel)} == {"x+y", "z", "r"}
    assert not find(kernel, "address")


def test_pointers_differ_from_each_other_and_from_null(optimized):
    kernel = optimized(FILL + "local int *p = x; r[g] = (p != 0) + (p != y) + (y != z);")
    assert find(kernel, "store")[-1].args[1].constant == 3


def test_a_load_of_a_table_or_a_buffer_is_split(optimized):
    kernel = optimized("r[g] = (l & 1 ? t : c)[l & 3];", "constant int t[4] = {1, 2, 3, 4};")
    assert [load.attr.space for load in find(kernel, "load")] == ["constant", "global"]


def test_pointers_in_a_table_reach_only_their_tables(optimized):
    tables = """
        constant int x[2] = {1, 2}, y[3] = {3, 4, 5}, z[4] = {6, 7, 8, 9};
        constant int *constant rows[2] = {y + 1, x};
    """
    kernel = optimized("r[g] = rows[l & 1][l >> 2] * z[l & 3] + rows[0][1];", tables)
    assert {load.attr.targets[0].name for load in find(kernel, "load")} == {"rows", "y+x", "z"}


def test_a_table_may_point_into_itself(optimized):
    ring = "constant struct N { int v; constant struct N *to; } t[] = {{1, t + 1}, {2, t}};"
    body = "constant struct N *p = t; for (int i = 0; i < l; i++) p = p->to; r[g] = p->v;"
    assert {load.attr.targets[0].name for load in find(optimized(body, ring), "load")} == {"t"}


def test_a_huge_array_is_refused(optimized):
    with pytest.raises(CompileError, match=r"big.*(1,048,576|bytes)"):
        optimized("int big[400000]; big[l] = 1; r[g] = big[n];")


@pytest.mark.parametrize(("option", "size"), [(None, 4096), (100, 100)])
def test_a_local_argument_gets_its_size(option, size):
    source = "kernel void k(local int *t, global int *a) { t[a[0]] = 1; a[0] = t[a[1]]; }"
    kernel = optimize(translate(source).kernel("k"), HardwareOptions(max_local_bytes=option))
    assert kernel.parameters[0].array.size == size
    assert find(kernel, "store")[0].attr.targets == (kernel.parameters[0].array,)
