# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Native XDP, generic XDP and TC: which is taken, that they agree, and changing between them."""

from itertools import permutations

import pytest
from support.conversations import ask
from support.delivery import LISTED, MODES, UNLISTED, assert_filters, assert_open, steady_traffic
from support.devices import add_refusing_veth
from support.lan import PEER_V4, PEER_V6, Lan
from support.process import run
from support.product import BPFFS, Bloomxdp, Interface
from support.tc import tc_hooks
from support.wire import NOERROR, NXDOMAIN

guest = pytest.mark.guest
KERNEL_MODE = {"native": 1, "generic": 2, "tc": None}
HEADERS_V4, HEADERS_V6 = 14 + 20 + 8, 14 + 40 + 8


@pytest.fixture
def listed(write_list):
    return write_list("listed", *LISTED)


@pytest.fixture
def refusing(bloomxdp, host, peer):
    add_refusing_veth(host, peer, "eth0")
    return Lan(Interface(bloomxdp, "eth0"), peer)


def assert_mode(interface, mode):
    """By the kernel's account and by `status`, for a filter with no names."""
    assert interface.link().get("xdp", {}).get("mode") == KERNEL_MODE[mode]
    assert tc_hooks(interface) == (["tc-ingress"] if mode == "tc" else [])
    assert interface.status()["mode"] == mode


def test_auto_takes_native_xdp_and_says_so(eth0, listed):
    result = eth0.load(listed)
    assert "native XDP" in result.stdout
    assert "TC" not in result.stdout + result.stderr
    assert_mode(eth0, "native")


@guest
def test_auto_takes_tc_and_quotes_a_driver_that_refuses(refusing, listed):
    eth0 = refusing.interface
    complaint = "veth: XDP expects number of rx queues not less than peer tx queues"
    assert complaint in eth0.load("--mode", "native", listed, status=1).stderr

    [line] = eth0.load(listed).stderr.splitlines()
    assert "using TC" in line and complaint in line
    assert_mode(eth0, "tc")
    assert_filters(refusing)


def test_a_filter_that_fell_back_stays_at_tc_until_native_is_asked_for(refusing, peer, listed):
    eth0 = refusing.interface
    eth0.load(listed)
    run(*peer.enter, "ethtool", "--set-channels", "eth0", "tx", "1")
    eth0.reload()
    assert_mode(eth0, "tc")
    eth0.reload("--mode", "native")
    assert_mode(eth0, "native")


@pytest.mark.parametrize("theirs", [pytest.param("native", marks=guest), "generic"])
def test_auto_goes_to_tc_behind_another_xdp_program(
    bloomxdp, host, eth0, lan, write_list, tmp_path, theirs
):
    stranger = Bloomxdp(host, tmp_path / "stranger")
    stranger.settings["BLOOMXDP_PIN_DIR"] = str(BPFFS / "stranger")
    stranger("load", "eth0", "--mode", theirs, write_list("theirs", LISTED[0]))
    their_program = eth0.program_id()

    [line] = eth0.load(write_list("ours", LISTED[1])).stderr.splitlines()
    assert "using TC" in line and "already has an XDP program" in line
    assert (eth0.status()["mode"], eth0.program_id()) == ("tc", their_program)
    assert_filters(lan)
    assert eth0.stats()["dropped_packets"] == 1

    bloomxdp("unload")
    lan.assert_reachable(LISTED[1])
    assert eth0.program_id() == their_program
    assert eth0.dropped(*LISTED) == [LISTED[0]]


@pytest.mark.parametrize("mode", ["native", "generic", pytest.param("tc", marks=guest)])
def test_every_mode_gives_the_same_verdicts_and_counts(bloomxdp, eth0, lan, write_list, mode):
    drop = write_list("drop", "198.51.100.0/24", "2001:db8:9::/64")
    allow, flag = write_list("allow", *UNLISTED), write_list("flag", PEER_V4, PEER_V6)
    # Neighbour discovery would be counted along with the datagrams.
    for source in (PEER_V4, PEER_V6, *UNLISTED):
        lan.assert_reachable(source)
    eth0.load("--mode", mode, drop, "--allow", allow, "--flag", flag)
    assert_mode(eth0, mode)

    assert_filters(lan, size=100)
    lan.assert_reachable(PEER_V4, size=100)
    pair = (2, HEADERS_V4 + HEADERS_V6 + 200)
    hits = eth0.list_hits()
    assert (hits[str(drop)], hits[str(allow)]) == (pair, pair)
    counters = eth0.counters()
    assert (counters["dropped_packets"], counters["dropped_bytes"]) == pair
    assert (counters["allowed_packets"], counters["allowed_bytes"]) == pair
    assert counters["flagged_packets"] == hits[str(flag)][0] > 0

    bloomxdp("unload")
    assert (eth0.program_id(), tc_hooks(eth0)) == (None, [])
    assert_open(lan)


@pytest.mark.parametrize("place", ["client", "server"])
@pytest.mark.parametrize("mode", MODES)
def test_every_mode_blocks_names_beside_addresses(eth0, lan, route, resolver, write_list, mode):
    eth0.load("--mode", mode, write_list("both", "evil.example", *LISTED))
    assert (ask(route, "evil.example"), ask(route, "notevil.example")) == (NXDOMAIN, NOERROR)
    assert_filters(lan)


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_judges_jumbo_frames_whole(eth0, lan, listed, mode):
    for end in (lan.host, lan.peer):
        end.ip("link set eth0 mtu 9000")
    eth0.load("--mode", mode, listed)
    assert_filters(lan, size=8900)
    assert eth0.counters()["dropped_bytes"] == HEADERS_V4 + HEADERS_V6 + 2 * 8900


@pytest.mark.parametrize(
    "old, new",
    [
        pytest.param(*change, marks=[guest] * (change == ("native", "generic")))
        for change in permutations(MODES, 2)
    ],
)
def test_a_change_of_mode_leaves_no_gap(eth0, lan, listed, old, new):
    eth0.load("--mode", old, listed)
    with steady_traffic(lan) as tally:
        eth0.reload("--mode", new)
    assert_mode(eth0, new)

    # The one packet that is between XDP and TC as addresses move to XDP may meet neither.
    assert tally.leaked <= (new != "tc")
    # veth empties its queue when a native program comes or goes.
    in_flight = "native" in (old, new)
    assert tally.lost <= in_flight
    assert eth0.counters()["dropped_packets"] >= tally.rounds - tally.leaked - in_flight


def test_a_refused_change_of_mode_leaves_no_gap(refusing, listed):
    eth0 = refusing.interface
    eth0.load("--mode", "tc", listed)
    with steady_traffic(refusing) as tally:
        eth0.reload("--mode", "native", status=1)
    assert (tally.leaked, tally.lost) == (0, 0)
    assert_mode(eth0, "tc")
