"""Runs Bambu, Verilator or a bench."""

import shutil
import subprocess
from pathlib import Path

from hlscl.errors import BuildError


def execute(command: list[str], folder: Path) -> str:
    """What the program printed."""
    if not shutil.which(command[0]):
        raise BuildError(f"cannot find {command[0]}: put it on PATH")
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode:
        title = f"{command[0]} failed with status {done.returncode}:"
        raise BuildError("\n".join([title, *done.stdout.splitlines()[-20:]]))
    return done.stdout
