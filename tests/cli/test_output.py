import os
from pathlib import Path

import pytest

from hlscl import LaunchError
from hlscl.cli.output import write_files


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "Is a directory"), ("old/below/new", "old is not a folder"), ("x" * 300, "too long")],
)
def test_if_one_file_cannot_be_written_none_changes(name, message):
    Path("old").write_text("old")
    with pytest.raises(LaunchError, match=message):
        write_files({Path("old"): "new", Path(name): "new"})
    assert os.listdir() == ["old"] and Path("old").read_text() == "old"


def test_a_link_and_a_pipe_are_written_through():
    Path("link").symlink_to("file")
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write_files({Path("link"): "one", Path("pipe"): "two"})
        assert (Path("file").read_text(), pipe.read()) == ("one", "two")
    assert Path("link").is_symlink() and Path("pipe").is_fifo()
