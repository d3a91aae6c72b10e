# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What a list costs apart from packets: load time, kernel memory, and the time of queries."""

import mmap
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import memory
import product
from addresses import random_list
from sandbox import run
from table import Lines, Row, Table, at_least, at_most

ROUNDS = 5
MILLION = 1_000_000
PROPORTION_SLACK = 1.2
MORE_THAN_ANY_LOAD_BYTES = 2 << 30

T = TypeVar("T")


@dataclass
class Cost:
    ms: float
    megabytes: float


def time_ms(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1e3


def take_turns(*contestants: Callable[[], T]) -> list[tuple[T, ...]]:
    """The results of each, after a round to warm it."""
    _, *rounds = [[contestant() for contestant in contestants] for _ in range(1 + ROUNDS)]
    return list(zip(*rounds))


def medians(*contestants: Callable[[], float]) -> list[float]:
    return [statistics.median(results) for results in take_turns(*contestants)]


def median_ms(action: Callable[[], object]) -> float:
    return medians(partial(time_ms, action))[0]


def alternate(*contestants: Callable[[], Cost]) -> list[Cost]:
    """The median cost of each."""
    return [
        Cost(statistics.median(c.ms for c in costs), statistics.median(c.megabytes for c in costs))
        for costs in take_turns(*contestants)
    ]


def load(files: list[Path]) -> Cost:
    start = time.perf_counter()
    with product.loaded(*files):
        return Cost((time.perf_counter() - start) * 1e3, memory.map_bytes() / 1e6)


def ipset_create(script: Path) -> Cost:
    ms = time_ms(partial(run, "ipset", "restore", "-file", script))
    (size,) = re.findall(r"Size in memory: (\d+)", run("ipset", "list", "-terse", "bench"))
    return Cost(ms, int(size) / 1e6)


def ipset_restore(script: Path) -> Cost:
    cost = ipset_create(script)
    run("ipset", "destroy", "bench")
    return cost


def ipset_script(file: Path) -> Path:
    hosts, script = file.read_text().split(), Path("ipset-script")
    with script.open("w") as output:
        # Sized in advance, so that the set never has to be rehashed.
        output.write(f"create bench hash:ip hashsize {len(hosts)} maxelem {len(hosts)}\n")
        output.writelines(f"add bench {host}\n" for host in hosts)
    return script


def cost_lines(ours: Cost, name: str, peer: Cost, speedup: float, megabytes: float) -> Lines:
    """`speedup` and `megabytes` are the targets."""
    speed, thrift = peer.ms / ours.ms, peer.megabytes / ours.megabytes
    yield [
        "File to enforced and saved",
        *(f"{ours.ms:.0f} ms", f"{name}: {peer.ms:.0f} ms", f"{speed:.1f}×"),
        *at_least(speed, speedup, "×"),
    ]
    yield [
        "Kernel memory",
        *(f"{ours.megabytes:.2f} MB", f"{name}: {peer.megabytes:.2f} MB", f"{thrift:.1f}×"),
        *at_most(ours.megabytes, megabytes, " MB"),
    ]


def against_ipset() -> Lines:
    files = random_list(4, MILLION).files
    ours, peer = alternate(partial(load, files), partial(ipset_restore, ipset_script(files[0])))
    yield from cost_lines(ours, "ipset", peer, speedup=10, megabytes=7)


def scaling(fewer: int, more: int) -> Lines:
    """Compares two sizes, given in millions."""
    lists = (random_list(4, millions * MILLION) for millions in (fewer, more))
    small, large = alternate(*(partial(load, each.files) for each in lists))
    for measure, unit, at_fewer, at_more in (
        ("File to enforced and saved", "ms", small.ms, large.ms),
        ("Kernel memory", "MB", small.megabytes, large.megabytes),
    ):
        growth = at_more / at_fewer
        yield [
            measure,
            *(f"{at_more:.1f} {unit}", f"at {fewer}M: {at_fewer:.1f} {unit}", f"{growth:.1f}×"),
            *at_most(growth, PROPORTION_SLACK * more / fewer, "×"),
        ]


def load_in_used_memory(files: list[Path]) -> Cost:
    """A hypervisor that takes idle pages back makes their next use cost far more."""
    with mmap.mmap(-1, MORE_THAN_ANY_LOAD_BYTES, flags=mmap.MAP_PRIVATE) as block:
        block.madvise(mmap.MADV_HUGEPAGE)
        block[:: mmap.PAGESIZE] = bytes(len(block) // mmap.PAGESIZE)
    return load(files)


def scaling_in_used_memory(fewer: int, more: int) -> Lines:
    lists = (random_list(4, millions * MILLION) for millions in (fewer, more))
    small, large = alternate(*(partial(load_in_used_memory, each.files) for each in lists))
    yield [
        "File to enforced and saved, in memory that was just in use",
        *(f"{large.ms:.1f} ms", f"at {fewer}M: {small.ms:.1f} ms", f"{large.ms / small.ms:.1f}×"),
        *("none", ""),
    ]


def queries() -> Lines:
    with product.loaded(*random_list(4, 10 * MILLION).files):
        for command in ("status", "stats"):
            ms = median_ms(partial(product.bloomxdp, command))
            yield [f"`{command}`", f"{ms:.1f} ms", "", "", *at_most(ms, 30, " ms")]


TABLE = Table(
    "Loading and querying unsorted IPv4 hosts. A megabyte is a million bytes.",
    ["Measure", "bloomxdp", "Against", "Ratio", "Target", "Result"],
    [
        Row("load-1m", against_ipset),
        Row("load-10m", partial(scaling, 1, 10)),
        Row("load-50m", partial(scaling, 5, 50)),
        Row("load-50m-warm", partial(scaling_in_used_memory, 5, 50)),
        Row("queries-10m", queries),
    ],
)
