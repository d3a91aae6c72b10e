# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Bulk TCP over veth under iperf3, with a million addresses and a million names loaded."""

import json
import os
import sys
from functools import partial

import peer
import product
from addresses import random_list
from loading import MILLION, medians
from names import name_list
from sandbox import INTERFACE, TOOLS, run
from table import Lines, Row, Table, at_least

PORT = "5201"


def gigabits(*client: str) -> float:
    return float(json.loads(run(*client))["end"]["sum_received"]["bits_per_second"]) / 1e9


def filtered_gigabits(*client: str) -> float:
    with product.loaded(*random_list(4, MILLION).files, name_list(MILLION)):
        product.require_native_and_tcx()
        rate, counts = gigabits(*client), product.counters()
    if counts["dropped_packets"] or not counts["passed_packets"]:
        sys.exit(f"wrong verdicts on clean traffic: {counts}")
    return rate


def is_listening(on_server: list[str]) -> bool:
    return bool(run(*on_server, "ss", "--no-header", "--listening", "--tcp", f"sport = {PORT}"))


def measure(description: str, host_serves: bool, *options: str) -> Lines:
    # Left to the scheduler, the two ends share a CPU in some rounds and not in others.
    cpus = os.sched_getaffinity(0)
    address = peer.HOST_ADDRESS if host_serves else peer.PEER_ADDRESS
    with peer.connected() as on_peer:
        on_server, on_client = ([], on_peer) if host_serves else (on_peer, [])
        server = [*on_server, "iperf3", "-s", "-B", address, "-p", PORT, "-A", str(min(cpus))]
        client = [*on_client, "iperf3", "-c", address, "-p", PORT, "-A", str(max(cpus))]
        client += ["--time", "1", "--json", *options]
        with peer.serving(*server, ready=partial(is_listening, on_server)):
            ours, empty, bare = medians(
                partial(filtered_gigabits, *client),
                partial(gigabits, str(TOOLS / "empty_hooks"), INTERFACE, *client),
                partial(gigabits, *client),
            )
    yield [
        description,
        *(f"{rate:.2f}" for rate in (bare, empty, ours)),
        *(f"{ours / rate:.1%}" for rate in (bare, empty)),
        *at_least(100 * ours / empty, 95, "%"),
    ]


TABLE = Table(
    "Gbit/s of TCP with 1M addresses and 1M names. Empty programs are at XDP and both TC hooks.",
    ["Traffic", "No program", "Empty", "bloomxdp", "Of no program", "Of empty", "Target", "Result"],
    [
        Row("bulk-download", partial(measure, "In, from a server", False, "--reverse")),
        Row("bulk-receive", partial(measure, "In, from a client", True)),
        Row("bulk-upload", partial(measure, "Out, to a server", False)),
    ],
)
