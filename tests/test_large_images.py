# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Millions of hosts: narrow slots, and the shortcut past the Bloom filter in a flood."""

import socket
from random import Random

import pytest

FIRST, STRIDE, COUNT = 11 << 24, 607, 3_500_000
HOSTS6 = [f"2a00:1::{number:x}" for number in range(2, 400, 2)]


def dotted(host):
    return socket.inet_ntoa(host.to_bytes(4, "big"))


def in_runs(listed, others):
    """Long runs of listed sources start the shortcut, and each other source then meets it."""
    rng = Random(0)
    return [source for other in others for source in (*rng.sample(listed, 12), other)]


@pytest.mark.guest
def test_millions_of_hosts(eth0, write_list):
    """Every 607th address from 11.0.0.0 on, in turn on a drop list and a flag list."""
    every = range(FIRST, FIRST + STRIDE * COUNT, STRIDE)
    hosts = [dotted(host) for host in every if host >> 24 not in (100, 127)]
    drop = write_list("drop", "\n".join(hosts[::2]), *HOSTS6, "203.0.113.0/24", "2a00:2::/32")
    flag = write_list("flag", "\n".join(hosts[1::2]))
    eth0.load(drop, "--flag", flag, "--allow", write_list("allow", hosts[2], "2a00:2::1"))
    assert eth0.status()["kernel_bytes"] < 22e6

    dropped, flagged = hosts[::3400], hosts[1::3400]
    unlisted = [dotted(host + step) for host in every[::8000] for step in (1, 256, 1024)]
    unlisted += [f"2a00:1::{number:x}" for number in range(1, 400, 2)]
    assert eth0.dropped(*unlisted, *flagged) == []
    calm = eth0.counters()
    assert calm["flagged_packets"] == len(flagged)
    assert calm["bloom_false_positives"] > 0

    allowed, in_ranges = [hosts[2], "2a00:2::1"], ["203.0.113.9", "2a00:2::2"]
    flood = in_runs(dropped + HOSTS6, unlisted + flagged + allowed + in_ranges)
    to_drop = {*dropped, *HOSTS6, *in_ranges}
    assert eth0.dropped(*flood) == [source for source in flood if source in to_drop]
    flooded = eth0.counters() - calm
    assert flooded["allowed_packets"] == len(allowed)
    for counter in ("passed_packets", "flagged_packets", "bloom_false_positives"):
        assert flooded[counter] == calm[counter]
