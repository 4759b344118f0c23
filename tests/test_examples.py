"""Each example checks itself, and its exit status says how that went."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hlscl

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, *words):
    command = [sys.executable, EXAMPLES / name, *words]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "cycles" in result.stdout, result.stdout + result.stderr


def test_matmul():
    run("matmul.py", "--size", "16", "--pes", "1")


@pytest.mark.parametrize("name", ["sobel.py", "dct.py"])
def test_a_colour_picture_of_an_odd_size(name, tmp_path):
    with Image.open(EXAMPLES / "spheres.png") as sample:
        sample.resize((37, 21)).convert("RGB").save(tmp_path / "in.jpg")
    run(name, tmp_path / "in.jpg", "-o", tmp_path / "out.png", "--pes", "1")
    with Image.open(tmp_path / "out.png") as result:
        assert result.size == (37, 21) and result.getextrema()[1] > 100


def test_a_picture_of_16_bits_keeps_its_shades(tmp_path):
    Image.fromarray(np.uint16([[0, 0x4000, 0xFFFF]])).save(tmp_path / "deep.png")
    read = runpy.run_path(str(EXAMPLES / "pictures.py"))["read"]
    assert read(None, tmp_path / "deep.png").tolist() == [[0, 64, 255]]


@pytest.mark.parametrize(
    ("file", "options"),
    [("boruvka", ""), ("boruvka", "-DTRANSACTIONAL"), ("nfindr", ""), ("sample_sort", "")],
)
def test_the_studies_that_are_too_long_to_run_here_have_kernels_that_compile(file, options):
    program = hlscl.compile(EXAMPLES.parent / "kernels" / f"{file}.cl", options)
    assert program.names and all(program[name].plan.stages for name in program)


def test_gauss_seidel():
    run("gauss_seidel.py", "--size", "16", "--pes", "1")
