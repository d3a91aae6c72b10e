# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The real bloomxdp binary, on the sandbox's interface."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import BUILD, INTERFACE, run


def bloomxdp(*arguments: str | Path, stdin: Path | None = None) -> str:
    return run(BUILD / "bloomxdp", *arguments, stdin=stdin)


@contextmanager
def loaded(*arguments: str | Path) -> Iterator[None]:
    bloomxdp("load", INTERFACE, *arguments)
    yield
    bloomxdp("unload", INTERFACE)


def attached_program_id() -> int:
    (link,) = json.loads(run("ip", "-json", "link", "show", INTERFACE))
    return int(link["xdp"]["prog"]["id"])


def pin_attached_program(path: Path) -> None:
    run("bpftool", "prog", "pin", "id", str(attached_program_id()), path)
