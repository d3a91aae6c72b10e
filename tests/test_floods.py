# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Floods, which take a shortcut past the Bloom filter, against few hosts and millions."""

import json
import os
import socket

import pytest
from support.packets import frame, ip
from support.process import run
from support.product import PIN_DIR, XDP_DROP

SAMPLE_PERIOD = 4096
FIRST, STRIDE, COUNT = 11 << 24, 607, 3_500_000
HOSTS6 = [f"2a00:1::{number:x}" for number in range(2, 400, 2)]


def dotted(host):
    return socket.inet_ntoa(host.to_bytes(4, "big"))


def in_flood(eth0):
    """The program's own record of it."""
    slots = bpftool("map", "dump", "pinned", PIN_DIR / eth0.name / "dispatch")
    [value] = [slot["value"] for slot in slots if isinstance(slot["value"], list)]
    program = bpftool("prog", "show", "id", int.from_bytes([int(x, 16) for x in value], "little"))
    maps = [bpftool("map", "show", "id", number) for number in program["map_ids"]]
    [flag] = [info["id"] for info in maps if info["name"].endswith(".flood")]
    return bpftool("map", "dump", "id", flag)[0]["value"][0] != "0x00"


def bpftool(*words):
    return json.loads(run("bpftool", "--json", *map(str, words)).stdout)


def start_flood(eth0, source):
    """Enough packets that some CPU samples one."""
    count = SAMPLE_PERIOD * os.cpu_count()
    assert eth0.run_frames([frame(ip(source))] * count) == [XDP_DROP] * count
    assert in_flood(eth0)


def assert_a_flood_changes_nothing(eth0, dropped, others):
    sources = dropped + others

    def counted():
        before, hits = eth0.counters(), eth0.list_hits()
        assert eth0.dropped(*sources) == dropped
        by_list = {name: packets - hits[name][0] for name, (packets, _) in eth0.list_hits().items()}
        return eth0.counters() - before, by_list

    calm = counted()
    assert calm[0]["bloom_false_positives"] and not in_flood(eth0)
    start_flood(eth0, dropped[0])
    assert counted() == calm
    return calm[0]


@pytest.mark.parametrize("banned", [[], ["198.51.100.9"]], ids=["no bans", "a ban"])
def test_a_flood_comes_and_goes(bloomxdp, eth0, write_list, banned):
    hosts = [dotted(FIRST + STRIDE * n) for n in range(1000)]
    unlisted = [dotted(FIRST + STRIDE * n + 1) for n in range(1900)]
    eth0.load(
        *(write_list("first", hosts[5]), write_list("main", *hosts[1:], "203.0.113.0/24")),
        *("--flag", write_list("flag", hosts[0]), "--allow", write_list("allow", hosts[1])),
    )
    for source in banned:
        bloomxdp("ban", source)
    assert_a_flood_changes_nothing(eth0, [*hosts[2:], "203.0.113.9", *banned], hosts[:2] + unlisted)
    eth0.run_frames([frame(ip(unlisted[0]))] * SAMPLE_PERIOD * os.cpu_count())
    assert not in_flood(eth0)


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
    dropped += [*HOSTS6, "203.0.113.9", "2a00:2::2"]
    others = [*unlisted, *flagged, hosts[2], "2a00:2::1"]
    counted = assert_a_flood_changes_nothing(eth0, dropped, others)
    assert (counted["flagged_packets"], counted["allowed_packets"]) == (len(flagged), 2)
