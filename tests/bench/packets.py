# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Time a packet: the program that `load` attached, against the kernel's stock maps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import approximate
import product
from addresses import Blocklist, Prefixes, clean_sources, flood_sources, random_list, real_list
from driver import drive
from sandbox import TOOLS, pin_folder, run
from table import Lines, Row, Table, at_least

BASELINES = {"hash": "Hash", "bloom_hash": "Kernel Bloom + hash", "lpm": "LPM"}
FEEDS = (
    "firehol_level1.netset",
    "firehol_level3.netset",
    "ip-abuseipdb-90d.txt",
    "ip-stopforumspam-180d.ipset",
    "ipsum.txt",
    "spamhaus-drop.txt",
)


def pin_baselines(listed: Prefixes, folder: Path) -> list[Path]:
    path = Path("entries")
    path.write_bytes(listed.trie_keys())
    run(TOOLS / "baselines", str(listed.version), path, folder)
    path.unlink()
    return [folder / name for name in BASELINES]


def race(
    listed: Prefixes, pins: list[Path], flood: bool, target: float | None, rate: float = 0
) -> list[str]:
    """The last pin is bloomxdp's, which was loaded with a false-positive rate of `rate`."""
    sources = flood_sources(listed) if flood else clean_sources(listed)
    results = drive("time", listed.version, sources, pins)
    *baselines, ours = results
    for baseline in baselines:
        baseline.check(listed=flood)
    # The sample is too small to judge the rate closely; approximate.py does that.
    ours.check(listed=flood, false_positive_rate=2 * rate)
    ratio = min(baseline.net_ns for baseline in baselines) / ours.net_ns
    return [
        "flood" if flood else "clean",
        f"{ours.empty_ns:.1f}",
        *(result.cell() for result in results),
        f"{ratio:.2f}×",
        *at_least(ratio, target, "×"),
    ]


def row(
    name: str,
    make_list: Callable[[], Blocklist],
    clean: float | None,
    flood: float,
    rate: float = 0,
) -> Row:
    """`clean` and `flood` are the ratios to reach, and `rate` is for --approximate."""
    options = ["--approximate", str(rate)] if rate else []

    def measure() -> Lines:
        blocklist = make_list()
        with pin_folder() as folder, product.loaded(*blocklist.files, *options):
            pins = [*pin_baselines(blocklist.prefixes, folder), folder / "bloomxdp"]
            product.pin_attached_program(pins[-1])
            yield race(blocklist.prefixes, pins, flood=False, target=clean, rate=rate)
            yield race(blocklist.prefixes, pins, flood=True, target=flood)

    return Row(name, measure)


TABLE = Table(
    "Nanoseconds a packet, net (gross). The ratio is the best baseline's net time over bloomxdp's.",
    ["Traffic", "Empty", *BASELINES.values(), "bloomxdp", "Ratio", "Target", "Result"],
    [
        row("ipv4-10k", partial(random_list, 4, 10_000), clean=3, flood=2),
        row("ipv4-1m", partial(random_list, 4, 1_000_000), clean=4, flood=3),
        row(
            "approximate-1m",
            partial(random_list, 4, 1_000_000),
            clean=None,
            flood=8,
            rate=approximate.RATE,
        ),
        row("ipv6-1m", partial(random_list, 6, 1_000_000), clean=3, flood=2.5),
        row("six-feeds", partial(real_list, 4, *FEEDS), clean=5, flood=3),
        row("ipv6-bogons", partial(real_list, 6, "fullbogons-ipv6.txt"), clean=None, flood=5),
        # Last, because the kernel goes on freeing a trie this large for seconds.
        row("ipv4-10m", partial(random_list, 4, 10_000_000), clean=2, flood=2),
    ],
)
