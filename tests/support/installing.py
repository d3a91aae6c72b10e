# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Installing the binary under test, and reading what it says of itself."""

import os
import re
from pathlib import Path

from .process import Result, run

CHECKOUT = Path(__file__).parent.parent.parent
# A make that started the tests would pass its own variables down.
OUTSIDE_MAKE = ("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "-u", "BUILD")


def make(target: str, **variables: object) -> Result:
    build = os.environ["BUILD"]
    settings = [f"{name}={value}" for name, value in ({"BUILD": build} | variables).items()]
    binary = f"--old-file={build}/bloomxdp"
    return run(*OUTSIDE_MAKE, "make", "-C", CHECKOUT, binary, target, *settings)


def files_under(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def version() -> str:
    return run("bloomxdp", "--version").stdout.split()[1]


def commands() -> set[str]:
    found = set(re.findall(r"^  (\w+) ", run("bloomxdp", "--help").stdout, re.M))
    assert "load" in found
    return found - {"bloomxdp", "sudo"}


def options(command: str) -> set[str]:
    found = set(re.findall(r"^  (--[\w-]+)", run("bloomxdp", command, "--help").stdout, re.M))
    assert "--help" in found
    return found


def values(option: str) -> set[str]:
    """The words that an option takes, from its refusal of another."""
    refusal = run("bloomxdp", "reload", "eth0", option, "?", status=2).stderr
    return set(re.split(", | or ", re.findall(r"(?:[\w-]+, )+[\w-]+ or [\w-]+", refusal)[0]))
