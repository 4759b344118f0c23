import pytest

import hlscl
from hlscl.frontend import translate
from hlscl.options import HardwareOptions
from hlscl.passes.pipeline import optimize

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


@pytest.mark.parametrize(
    ("body", "warned"),
    [
        ("if (l < 32) { t[l] += t[l + 16]; t[l] += t[l + 8]; t[l] += t[l + 4]; }", True),
        ("t[2 * l + 2] = l; p[l] = t[2 * l];", True),
        (f"t[l] = l; {BARRIER} p[l] = t[l + 1];", False),
        ("t[2 * l] = l; t[2 * l + 1] = p[0]; p[l] = t[2 * l] + t[2 * l + 1];", False),
        ("t[l] = l; t[l + 64] = p[0]; p[l] = t[l] + t[l + 64];", False),
    ],
)
def test_a_neighbour_s_word_without_a_barrier_gets_one_warning(body, warned):
    head = "volatile local int t[256]; int l = get_local_id(0);"
    kernel = translate(f"kernel void k(global int *p) {{ {head} {body} }}").kernel("k")
    messages = [each.message for each in optimize(kernel, HardwareOptions()).diagnostics]
    assert ["GPU's warp" in message for message in messages] == [True] * warned


@pytest.mark.parametrize(("group", "options", "count"), [(64, "", 1), (32, "", 0), (64, "-w", 0)])
def test_neither_a_word_past_the_group_nor_a_quiet_build_gets_one(recwarn, group, options, count):
    source = f"""__attribute__((reqd_work_group_size({group}, 1, 1)))
    kernel void k(global int *p) {{
        volatile local int t[96]; int l = get_local_id(0);
        t[l] = l; p[l] = t[l + 32];
    }}"""
    assert hlscl.compile(source, options)["k"].plan
    assert len(recwarn) == count
