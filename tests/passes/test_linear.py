import random

import pytest

from hlscl.ir.builder import Builder
from hlscl.passes.analysis.linear import Linears
from tests.ir.graphs import Graph


@pytest.mark.parametrize("seed", range(30))
def test_a_linear_form_equals_its_value(seed):
    graph, linears = Graph(random.Random(seed)), Linears()
    for _ in range(200):
        _, value = graph.grow()
        form = linears(value)
        total = form.constant + sum(graph.bits(t).astype(object) * c for t, c in form.terms)
        assert not ((graph.bits(value).astype(object) - total) & value.mask).any()
        assert (graph.bits(form.build(graph.builder)) == graph.bits(value)).all()


@pytest.mark.parametrize(("most", "seen"), [(100, True), (255, False)])
def test_an_extension_is_seen_through_only_if_nothing_wraps(most, seen):
    b = Builder()
    x = b.source("arg", 8, 0, (0, most))
    form = Linears()(b.shift("shl", b.resize(b.binary("add", x, 3), 32), 2))
    assert ((form.terms, form.constant) == (((x, 4),), 12)) == seen


def test_long_arithmetic_is_seen_through_its_truncation():
    b = Builder()
    x, y = b.source("arg", 32, 0), b.source("arg", 32, 1)
    wide = b.binary("mul", b.resize(b.binary("sub", x, y), 64, signed=True), 12)
    assert Linears()(b.extract(wide, 0, 32)).terms == ((x, 12), (y, -12))
