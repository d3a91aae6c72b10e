# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The time of each command that ends by itself."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import frames
import product
from addresses import random_list
from loading import MILLION, medians, time_ms
from names import name_list, random_names, unlisted_names
from sandbox import INTERFACE
from support.pcap import pcap
from table import Lines, Row, Table

Words = Sequence[str | Path]
CAPTURED_QUERIES = 100_000


def capture() -> Path:
    """Queries, of which only the last is for a listed name."""
    path = Path("capture.pcap")
    names = enumerate([*unlisted_names(CAPTURED_QUERIES - 1), next(random_names(MILLION))])
    path.write_bytes(pcap(frames.udp(flow, 53, frames.dns_query(name)) for flow, name in names))
    return path


def commands() -> Lines:
    """They run in turn, so that each finds what the one before has left."""
    lists = [*random_list(4, MILLION).files, name_list(MILLION)]
    scan: Words = ["scan", capture(), *lists]
    if product.bloomxdp(*scan).split()[:3] != [str(CAPTURED_QUERIES), "drop", "dns"]:
        sys.exit("wrong verdicts: scan does not find the one listed query")
    timed: dict[str, Words] = {
        "`check`": ["check", *lists],
        "`build`": ["build", *lists, "-o", "snapshot"],
        f"`scan` of {CAPTURED_QUERIES:,} DNS queries": scan,
        "`load`": ["load", INTERFACE, *lists],
        "`reload`": ["reload"],
        "`load --snapshot`": ["load", INTERFACE, "--snapshot", "snapshot"],
        "`restore`": ["restore"],
        "`reload --rollback-after`": ["reload", "--rollback-after", "1h"],
        "`confirm`": ["confirm"],
        "`status`": ["status"],
        "`stats --prometheus`": ["stats", "--prometheus"],
        "`why`": ["why", "192.0.2.1"],
        "`ban`": ["ban", "192.0.2.1"],
        "`bans`": ["bans"],
        "`unban`": ["unban", "192.0.2.1"],
        "`unload`": ["unload"],
    }
    runs = (partial(time_ms, partial(product.bloomxdp, *words)) for words in timed.values())
    for label, ms in zip(timed, medians(*runs)):
        yield [label, f"{ms:.0f} ms"]


TABLE = Table(
    "Each command, with 1M addresses and 1M names.", ["Command", "Time"], [Row("commands", commands)]
)
