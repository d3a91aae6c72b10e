# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The kernel's own figure for the memory of every map that the loaded filter can reach."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from product import PINS, attached_program_id, linked_program_id
from sandbox import BPFFS, run

# "prog" or "map", and an id.
Object = tuple[str, int]

HOLDS = {"prog_array": "prog", "array_of_maps": "map", "hash_of_maps": "map"}


def bpftool(*arguments: str | int) -> Any:
    return json.loads(run("bpftool", "--json", *map(str, arguments)))


def pinned(kind: str) -> Iterator[Object]:
    for info in bpftool("--bpffs", kind, "show"):
        if any(path.startswith(f"{BPFFS}/bloomxdp/") for path in info.get("pinned", [])):
            yield kind, info["id"]


def linked_programs() -> Iterator[Object]:
    for link in PINS.glob("*_link"):
        yield "prog", linked_program_id(link)


def held_by(info: Any) -> Iterator[Object]:
    yield from (("map", map_id) for map_id in info.get("map_ids", []))
    if info["type"] in HOLDS:
        for entry in bpftool("map", "dump", "id", info["id"]):
            # An empty slot has an error in place of its bytes.
            if isinstance(entry.get("value"), list):
                value = bytes(int(byte, 16) for byte in entry["value"])
                yield HOLDS[info["type"]], int.from_bytes(value, sys.byteorder)


def map_bytes() -> int:
    waiting = {("prog", attached_program_id()), *linked_programs(), *pinned("prog"), *pinned("map")}
    found: dict[Object, Any] = {}
    while waiting:
        kind, number = waiting.pop()
        found[kind, number] = bpftool(kind, "show", "id", number)
        waiting |= set(held_by(found[kind, number])) - found.keys()
    return sum(info["bytes_memlock"] for (kind, _), info in found.items() if kind == "map")
