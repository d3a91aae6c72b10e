# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Rival layouts for the prefilter and the exact table, each alone in a minimal program."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from addresses import clean_sources, flood_sources, octets, random_hosts
from driver import drive
from sandbox import TOOLS, pin_folder, run
from table import Lines, Row, Table

# Any prefilter that is worse than this was built wrongly.
FALSE_POSITIVE_LIMIT = 0.05


@dataclass
class Rival:
    label: str
    layout: str
    bits_per_key: int = 0


FILTERS = [
    *(Rival(f"One-word Bloom, {bits} bits", "word_bloom", bits) for bits in (8, 12, 16)),
    Rival("Cache-line Bloom, 12 bits", "line_bloom", 12),
    Rival("Cuckoo filter", "cuckoo_filter"),
    Rival("Quotient filter", "quotient_filter"),
    Rival("Binary fuse", "binary_fuse"),
]
TABLES = [
    Rival("64-byte bucket", "line_table"),
    Rival("Radix and binary search", "radix_table"),
    Rival("Quotiented cuckoo", "cuckoo_table"),
]


def build(rival: Rival, keys: Path, count: int, pin: Path) -> list[str]:
    """Returns the cells for size and build time."""
    size, seconds = run(TOOLS / "layouts", rival.layout, str(rival.bits_per_key), keys, pin).split()
    return [f"{int(size) / count:.2f}", f"{float(seconds) * 1e3:.1f}"]


def compare(rivals: list[Rival], false_positive_limit: float, count: int) -> Lines:
    hosts, keys = random_hosts(4, count), Path("keys")
    keys.write_bytes(octets(4, hosts.halves).tobytes())
    clean, flood = clean_sources(hosts), flood_sources(hosts)
    with pin_folder() as folder:
        pins = [folder / f"{rival.layout}-{rival.bits_per_key}" for rival in rivals]
        costs = [build(rival, keys, count, pin) for rival, pin in zip(rivals, pins)]
        every_key = drive("count", 4, keys.read_bytes(), pins)
        on_clean, on_flood = drive("time", 4, clean, pins), drive("time", 4, flood, pins)
    for result in every_key + on_flood:
        result.check(listed=True)
    for rival, passing, dropping, cost in zip(rivals, on_clean, on_flood, costs):
        passing.check(listed=False, false_positive_rate=false_positive_limit)
        rate = f"{passing.dropped / passing.sent:.2%}"
        yield [rival.label, passing.cell(), dropping.cell(), rate, *cost]


TABLE = Table(
    "Rival layouts. Times are nanoseconds a packet, net (gross).",
    ["Layout", "Clean", "Flood", "False positives", "Bytes a key", "Build ms"],
    [
        Row(f"layouts-{kind}-{size}", partial(compare, rivals, limit, count))
        for kind, rivals, limit in (("filter", FILTERS, FALSE_POSITIVE_LIMIT), ("exact", TABLES, 0))
        for size, count in (("10k", 10_000), ("1m", 1_000_000), ("10m", 10_000_000))
    ],
)
