from pathlib import Path

import numpy as np
import pytest

from hlscl import LaunchError, LocalMemory
from hlscl.cli.values import launch_values
from tests.host.interfaces import argument, interface

INT, FLOAT = argument("x", "value"), argument("x", "value", "float32")
FLOATS, STRUCTS = argument("x", "global", "float32"), argument("x", "global", None, 12)
FLOAT3 = argument("x", "value", "float32", 4, type_name="float3")
LOCAL = argument("x", "local")


def value(wanted, text, seed=0):
    return launch_values(interface(wanted), [f"x={text}"], seed)["x"]


@pytest.mark.parametrize(
    ("wanted", "text", "expected"),
    [
        (INT, "-0x10", [-16]),
        (INT, "010", [10]),
        (FLOAT, "2", [2]),
        (FLOAT, "0.5f", [0.5]),
        (FLOAT, "-inf", [-np.inf]),
        (FLOAT3, "1,2,3", [1, 2, 3, 0]),
        (FLOAT3, "7", [7] * 4),
        (argument("x", "global", "int16", 2), "zeros:3", [[0, 0]] * 3),
        (STRUCTS, "zeros:2", [[0] * 12] * 2),
    ],
)
def test_values(wanted, text, expected):
    found = value(wanted, text)
    assert found.tolist() == expected and found.dtype == (wanted.scalar or "uint8")


def test_local_memory():
    assert value(LOCAL, "local:48") == LocalMemory(48)


@pytest.mark.parametrize(("scalar", "limit"), [("float16", 1), ("float32", 1), ("int8", 100)])
def test_random_values_fill_their_range_and_follow_the_seed(scalar, limit):
    wanted = argument("x", "global", scalar)
    found = value(wanted, "random:20000")
    assert found.dtype == scalar and 0 <= found.min() and 0.98 * limit < found.max() < limit
    assert np.array_equal(found, value(wanted, "random:20000"))
    assert not np.array_equal(found, value(wanted, "random:20000", seed=1))


@pytest.mark.parametrize(
    ("wanted", "text", "message"),
    [
        (INT, "1.5", "needs a whole number"),
        (INT, "", "needs a whole number"),
        (INT, "zeros:4", "needs a whole number"),
        (INT, "4294967296", "cannot hold"),
        (FLOAT, "1e99", "cannot hold"),
        (FLOAT3, "1,2", "needs 3 numbers"),
        (FLOATS, "local:4", "needs a .npy file"),
        (FLOATS, "zeros:-1", "positive whole number"),
        (FLOATS, "random:9999999999", "4 GiB"),
        (STRUCTS, "random:4", "does not point to numbers"),
        (LOCAL, "zeros:4", "needs local:BYTES"),
        (FLOATS, "missing.npy", "cannot be read"),
        (FLOATS, "text.npy", "needs a NumPy array"),
        (FLOATS, "empty.npy", "needs a NumPy array"),
        (FLOATS, "cut.npy", "needs a NumPy array"),
        (FLOATS, "damaged.npy", "needs a NumPy array"),
        (FLOATS, "objects.npy", "needs a NumPy array"),
        (FLOATS, "doubles.npy", "needs float32, but doubles.npy holds float64"),
    ],
)
def test_wrong_values(wanted, text, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("doubles.npy", np.zeros(4))
    np.save("objects.npy", np.array([None]))
    Path("text.npy").write_text("1 2 3")
    Path("empty.npy").write_text("")
    Path("cut.npy").write_bytes(Path("doubles.npy").read_bytes()[:-1])
    Path("damaged.npy").write_bytes(Path("doubles.npy").read_bytes().replace(b"}", b"("))
    with pytest.raises(LaunchError, match=f"argument 'x' .*{message}"):
        value(wanted, text)
