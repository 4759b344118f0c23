from hlscl.frontend import translate
from hlscl.options import HardwareOptions
from hlscl.passes.launch import bind_launch
from tests.passes.inspection import accesses, find


def test_ids_are_bounded_by_the_greatest_group(optimized):
    [local_id] = find(optimized("r[l] = 1;", max_group_size=48), "local_id")
    assert (local_id.low, local_id.high) == (0, 47)


def test_a_required_size_is_a_constant(optimized):
    kernel = optimized(
        "r[g] = get_local_size(0);", "__attribute__((reqd_work_group_size(8, 1, 1)))"
    )
    assert find(kernel, "store")[0].args[1].constant == 8


def test_a_single_work_item_needs_no_ids_barriers_or_local_memory(optimized):
    body = "local int t[2]; t[l] = n; barrier(0); r[get_group_id(0)] = t[0] * get_global_size(0);"
    kernel = optimized(body, "__attribute__((max_global_work_dim(0)))")
    assert accesses(kernel) == ["store r"]
    assert not find(kernel, "barrier") + find(kernel, "group_id") + find(kernel, "mul")


def test_options_beat_the_attributes_that_are_their_defaults():
    kernel = translate("""
        __attribute__((max_work_group_size(64)))
        kernel void k(__attribute__((local_mem_size(32))) local int *u) {}""").kernel("k")

    def sizes(**options):
        bound = bind_launch(kernel, HardwareOptions(**options))
        return bound.attributes.max_group_size, bound.parameters[0].array.size

    assert sizes() == (64, 32)
    assert sizes(max_group_size=128, max_local_bytes=512) == (128, 512)
