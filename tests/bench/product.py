# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The real bloomxdp binary, on the sandbox's interface."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandbox import BPFFS, BUILD, INTERFACE, run
from table import Skipped

PINS = BPFFS / "bloomxdp" / INTERFACE
XDP_NATIVE = 1


def bloomxdp(*arguments: str | Path, stdin: Path | None = None) -> str:
    return run(BUILD / "bloomxdp", *arguments, stdin=stdin)


@contextmanager
def loaded(*arguments: str | Path) -> Iterator[None]:
    bloomxdp("load", INTERFACE, *arguments)
    try:
        yield
    finally:
        bloomxdp("unload", INTERFACE)


def counters() -> dict[str, int]:
    (totals,) = json.loads(bloomxdp("stats", "--json"))["interfaces"]
    return {name: value for name, value in totals.items() if isinstance(value, int)}


def xdp_hook() -> Any:
    (link,) = json.loads(run("ip", "-json", "link", "show", INTERFACE))
    return link["xdp"]


def attached_program_id() -> int:
    return int(xdp_hook()["prog"]["id"])


def linked_program_id(link: Path) -> int:
    return int(json.loads(run("bpftool", "--json", "link", "show", "pinned", link))["prog_id"])


def tcx_link(direction: str) -> Path:
    link = PINS / f"tc_{direction}_link"
    if not link.exists():
        raise Skipped(f"no tcx link at {direction}; that takes Linux 6.6")
    return link


def require_native_and_tcx() -> None:
    """These are the hooks that the empty programs take."""
    tcx_link("ingress")
    tcx_link("egress")
    if xdp_hook()["mode"] != XDP_NATIVE:
        raise Skipped("the filter is not at native XDP")


def pin_tc_program(path: Path, direction: str = "ingress") -> None:
    run("bpftool", "prog", "pin", "id", str(linked_program_id(tcx_link(direction))), path)


def pin_attached_program(path: Path) -> None:
    run("bpftool", "prog", "pin", "id", str(attached_program_id()), path)
