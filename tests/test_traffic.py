# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Real packets over veth and tun."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random
from threading import Event

import pytest
from support import random_lists
from support.lan import OTHER_V4, OTHER_V6, PEER_V4, PEER_V6, REMOTE_V4, REMOTE_V6, readable
from support.packets import ip
from support.process import wait_until
from support.product import Interface

LISTED, UNLISTED = (REMOTE_V4, REMOTE_V6), (OTHER_V4, OTHER_V6)
BURST = 16
guest = pytest.mark.guest


@guest
@pytest.mark.parametrize("mode", ["native", "generic"])
def test_listed_sources_are_blocked_until_unload(bloomxdp, eth0, lan, write_list, mode):
    eth0.load("--mode", mode, write_list("list", *LISTED))
    for listed, unlisted in zip(LISTED, UNLISTED):
        lan.assert_reachable(unlisted)
        lan.assert_blocked(listed)

    bloomxdp("unload")
    for source in LISTED:
        lan.assert_reachable(source)


def test_flagged_and_allowed_sources_are_delivered(eth0, lan, write_list):
    flag, allow = write_list("flag", REMOTE_V4), write_list("allow", OTHER_V4)
    eth0.load(write_list("drop", OTHER_V4), "--flag", flag, "--allow", allow)
    lan.assert_reachable(REMOTE_V4)
    lan.assert_reachable(OTHER_V4)
    counters = eth0.counters()
    assert counters["flagged_packets"] == counters["allowed_packets"] == 1


@guest
def test_jumbo_frames_in_native_mode(eth0, lan, write_list):
    for end in (lan.host, lan.peer):
        end.ip("link set eth0 mtu 9000")
    eth0.load("--mode", "native", write_list("list", REMOTE_V4))

    lan.assert_reachable(OTHER_V4, size=8000)
    lan.assert_blocked(REMOTE_V4, size=8000)
    assert eth0.counters()["dropped_bytes"] == 14 + 20 + 8 + 8000


@guest
def test_a_listed_neighbour_can_still_be_resolved(eth0, lan, write_list):
    eth0.load(write_list("list", PEER_V4, PEER_V6))
    for neighbour in (PEER_V4, PEER_V6):
        with lan.sockets(neighbour) as (theirs, ours):
            ours.send(b"found you")
            assert theirs.recv(64) == b"found you"
        lan.assert_blocked(neighbour)


@guest
@pytest.mark.parametrize("mode", ["auto", "generic"])
def test_a_device_with_no_ethernet_header(bloomxdp, host, write_list, mode):
    with host.add_tun("tun0") as tun:
        tun0 = Interface(bloomxdp, "tun0")
        tun0.load("--mode", mode, write_list("list", *LISTED))
        for source in (*LISTED, *UNLISTED, *UNLISTED):
            tun.write(ip(source).data)
        wait_until(lambda: tun0.counters()["passed_packets"] >= 4, "the last packet is counted")
        counters = tun0.counters()
    assert (counters["dropped_packets"], counters["passed_packets"]) == (2, 4)
    assert counters["unreadable_packets"] == 0


def send_steadily(listed, unlisted, stop):
    """Send from all sources until told to stop, and return how many datagrams each sent.

    A burst must arrive before the next leaves. No queue can overflow, so any loss is the filter's.
    """
    sent = 0
    while not stop.is_set():
        burst = [b"%d" % number for number in range(sent, sent + BURST)]
        for message in burst:
            for theirs, _ in listed + unlisted:
                theirs.send(message)
        for _, ours in unlisted:
            assert {ours.recv(64) for _ in burst} == set(burst)
        sent += BURST
    return sent


@pytest.mark.parametrize(
    "mode, reloads, entries",
    [
        ("native", 200, 100_000),
        ("generic", 50, 20_000),
        pytest.param("native", 10, 2000, marks=guest),
    ],
)
def test_reloads_leak_nothing_and_lose_nothing(eth0, lan, write_list, mode, reloads, entries):
    # The two sides reach the same verdicts by different routes, so a mix of them would show.
    noise = random_lists.lines(Random(1), random_lists.hosts, entries)
    small = write_list("small", *LISTED), "--allow", write_list("none")
    blocks = ("198.51.100.0/24", "2001:db8:9::/64")
    large = write_list("large", *noise, *blocks), "--allow", write_list("allow", *UNLISTED)
    eth0.load("--mode", mode, *small)
    program_id = eth0.program_id()
    for source in UNLISTED:
        lan.assert_reachable(source)

    stop = Event()
    with ExitStack() as stack:
        listed = [stack.enter_context(lan.sockets(source)) for source in LISTED]
        unlisted = [stack.enter_context(lan.sockets(source)) for source in UNLISTED]
        sender = stack.enter_context(ThreadPoolExecutor()).submit(
            send_steadily, listed, unlisted, stop
        )
        try:
            for turn in range(reloads):
                eth0.reload(*(small if turn % 2 else large))
        finally:
            stop.set()
        sent = sender.result()
        assert not any(readable(ours) for _, ours in listed), "a listed datagram leaked"

    assert sent > reloads * BURST
    wait_until(lambda: eth0.counters()["dropped_packets"] >= 2 * sent, "every drop is counted")
    assert eth0.counters()["dropped_packets"] == 2 * sent
    assert eth0.program_id() == program_id
