# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""An interface's TC hooks as the kernel has them, through tcx or clsact."""

import ctypes
import json
from typing import Any

from .process import run
from .product import PIN_DIR, Interface

TCX = {"ingress": 46, "egress": 47}
libbpf = ctypes.CDLL("libbpf.so.1")


def tc(interface: Interface, command: str) -> str:
    kind, verb, *rest = command.split()
    enter = interface.bloomxdp.namespace.enter
    return run(*enter, "tc", "-json", kind, verb, "dev", interface.name, *rest).stdout


def tcx_programs(interface: Interface, hook: str) -> int | None:
    """How many there are, or None on a kernel without tcx."""
    index, flags, count = interface.link()["ifindex"], ctypes.c_uint32(), ctypes.c_uint32()
    with interface.bloomxdp.namespace.entered():
        error = libbpf.bpf_prog_query(
            index, TCX[hook], 0, ctypes.byref(flags), None, ctypes.byref(count)
        )
    return None if error else count.value


def has_tcx(interface: Interface) -> bool:
    return tcx_programs(interface, "ingress") is not None


def bpf_filters(interface: Interface, hook: str) -> list[Any]:
    filters = json.loads(tc(interface, f"filter show {hook}") or "[]")
    return [found for found in filters if found["kind"] == "bpf" and "options" in found]


def tc_hooks(interface: Interface) -> list[str]:
    """A hook's name, as `status` spells it, for each BPF program on it."""
    return [
        f"tc-{hook}"
        for hook in TCX
        for _ in range((tcx_programs(interface, hook) or 0) + len(bpf_filters(interface, hook)))
    ]


def remove_hook(interface: Interface, hook: str) -> None:
    if has_tcx(interface):
        [pin] = (PIN_DIR / interface.name).glob(f"*{hook}*")
        run("bpftool", "link", "detach", "pinned", pin)
    else:
        tc(interface, f"filter delete {hook}")
