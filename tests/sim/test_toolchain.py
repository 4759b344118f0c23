import pytest

from hlscl.sim.verilator.build import Toolchain


@pytest.mark.parametrize(("version", "usable"), [("4.038", False), ("5.006", True)])
def test_only_verilator_5_or_later_is_used(version, usable, tmp_path, monkeypatch):
    for tool in ("verilator", "g++"):
        (tmp_path / tool).write_text(f"#!/bin/sh\necho Verilator {version} 2020-07-11\n")
        (tmp_path / tool).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (Toolchain.find() is not None) == usable
