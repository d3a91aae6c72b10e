# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What --approximate saves in memory, and what it costs in false positives."""

import memory
import product
from addresses import clean_sources, random_list
from driver import drive
from loading import MILLION
from sandbox import pin_folder
from table import Lines, Row, Table, at_most

RATE = 0.001
# Enough for a standard error of 1% of the rate.
SOURCES = 10 * MILLION


def measure() -> Lines:
    blocklist = random_list(4, MILLION)
    with pin_folder() as folder, product.loaded(*blocklist.files, "--approximate", str(RATE)):
        yield ["Kernel memory", f"{memory.map_bytes() / 1e6:.2f} MB", "none", ""]
        pin = folder / "bloomxdp"
        product.pin_attached_program(pin)
        (result,) = drive("count", 4, clean_sources(blocklist.prefixes, SOURCES), [pin])
        rate = result.dropped / result.sent
        yield ["Unlisted sources dropped", f"{rate:.6f}", *at_most(rate, RATE, "")]


TABLE = Table(
    f"1M IPv4 hosts under `--approximate {RATE}`.",
    ["Measure", "bloomxdp", "Target", "Result"],
    [Row("approximate-cost", measure)],
)
