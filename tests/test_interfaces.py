# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Each kind of interface, what else may be on it, and what may happen to it."""

import pytest
from support.conversations import ask
from support.delivery import LISTED, MODES, UNLISTED, assert_filters, assert_open
from support.devices import (
    add_bond,
    add_refusing_veth,
    add_vlan,
    add_wireguard,
    bring_up,
    needs_guest,
    virtio_cards,
)
from support.lan import OTHER_V4, REMOTE_V4, Lan, readable
from support.network import add_addresses
from support.packets import HOST_V4, HOST_V6, ip
from support.process import wait_until
from support.product import Interface
from support.routes import routed
from support.servers import resolving
from support.tc import tc, tc_hooks
from support.wire import NOERROR, NXDOMAIN, tapping

guest = pytest.mark.guest
XDP_AND_TC = pytest.mark.parametrize("mode", ["native", pytest.param("tc", marks=guest)])
MIRROR = "protocol all u32 match u32 0 0 action mirred egress mirror dev mirror0"


@pytest.fixture
def listed(write_list):
    return write_list("listed", *LISTED)


@pytest.fixture
def assert_protects(write_list, tmp_path):
    """`--mode auto` takes this mode, and then drops addresses and refuses names."""

    def check(lan, mode):
        lan.interface.load(write_list("both", "evil.example", *LISTED))
        assert_filters(lan)
        with routed(lan, "client") as route, resolving(route, tmp_path):
            assert ask(route, "evil.example") == NXDOMAIN
            assert ask(route, "notevil.example") == NOERROR
        assert lan.interface.status()["mode"] == mode
        assert lan.interface.stats()["dropped_packets"] >= len(LISTED)

    return check


@pytest.mark.parametrize("mode", [pytest.param("auto", marks=guest), "generic"])
def test_loopback(bloomxdp, host, listed, mode):
    host.ip("link set lo up")
    add_addresses(host, "lo", HOST_V4, HOST_V6)
    lo = Interface(bloomxdp, "lo")
    lo.load("--mode", mode, listed)
    assert lo.status()["mode"] == {"auto": "tc"}.get(mode, mode)

    # Added only now, or they would be spared as this machine's own.
    add_addresses(host, "lo", *LISTED, *UNLISTED)
    for bad, good, target in zip(LISTED, UNLISTED, (HOST_V4, HOST_V6)):
        with host.udp_socket(target) as ours:
            for source in (bad, good):
                with host.udp_socket(source) as theirs:
                    theirs.sendto(source.encode(), ours.getsockname())
            assert ours.recv(64) == good.encode()
            assert not readable(ours)
    assert lo.counters()["dropped_packets"] == 2


def test_tun_takes_tc_and_says_why(bloomxdp, host, listed):
    with host.add_tun("tun0") as tun:
        tun0 = Interface(bloomxdp, "tun0")
        assert "no Ethernet header" in tun0.load("--mode", "native", listed, status=1).stderr
        assert "no Ethernet header" in tun0.load(listed).stderr
        assert (tun0.status()["mode"], tun0.program_id()) == ("tc", None)

        packet = ip(REMOTE_V4).data
        tun.write(packet)
        wait_until(lambda: tun0.counters()["dropped_packets"], "the packet is counted")
        assert tun0.counters()["dropped_bytes"] == len(packet)


def test_one_load_gives_each_interface_its_own_mode_and_counters(
    bloomxdp, host, peer, add_interface, listed
):
    add_refusing_veth(host, peer, "eth0")
    eth0, eth1, eth2 = Interface(bloomxdp, "eth0"), add_interface("eth1"), add_interface("eth2")
    lan = Lan(eth0, peer)
    [line] = bloomxdp("load", "eth1,eth0,eth2", listed).stderr.splitlines()
    assert "eth0" in line
    modes = {name: status["mode"] for name, status in bloomxdp.report("status").items()}
    assert modes == {"eth0": "tc", "eth1": "native", "eth2": "native"}

    assert_filters(lan)
    assert eth1.dropped(REMOTE_V4, OTHER_V4) == [REMOTE_V4]
    assert [each.counters()["dropped_packets"] for each in (eth0, eth1, eth2)] == [2, 1, 0]
    bloomxdp("unload", "eth1")
    assert_filters(lan)
    assert eth2.dropped(REMOTE_V4, OTHER_V4) == [REMOTE_V4]


@guest
@pytest.mark.parametrize(
    "qdisc, added", [("clsact", "before"), ("clsact", "after"), ("ingress", "before")]
)
def test_another_tc_filter_sees_only_what_passes(
    bloomxdp, eth0, lan, add_interface, listed, qdisc, added
):
    add_interface("mirror0")
    tc(eth0, f"qdisc add {qdisc}")
    steps = [
        lambda: tc(eth0, f"filter add ingress prio 2 {MIRROR}"),
        lambda: eth0.load("--mode", "tc", listed),
    ]
    for step in steps if added == "before" else reversed(steps):
        step()

    def first_mirrored_source(action):
        with tapping(lan.peer, "mirror0") as tap:
            action(lan)
            return next(tap.arrivals()).data[12:16]

    assert first_mirrored_source(assert_filters) == ip(OTHER_V4).data[12:16]
    bloomxdp("unload")
    assert first_mirrored_source(assert_open) == ip(REMOTE_V4).data[12:16]


@pytest.mark.parametrize("mode", ["auto", "generic"])
def test_a_bridge_is_filtered_and_names_its_ports(
    bloomxdp, host, peer, add_interface, listed, mode
):
    for name in ("port0", "port1", "apart0"):
        add_interface(name)
    host.ip("link add br0 type bridge", "link set port0 master br0", "link set port1 master br0")
    bring_up(host, "br0")
    peer.ip("link set port0 down", "link set port0 name br0", "link set br0 up")
    lan = Lan(Interface(bloomxdp, "br0"), peer)

    warning = lan.interface.load("--mode", mode, listed).stderr.splitlines()[-1]
    assert "port to port" in warning and warning.endswith(" port0,port1")
    assert_filters(lan)

    bloomxdp("unload")
    assert "bridge" not in bloomxdp("load", warning.split()[-1], listed).stderr
    assert_filters(lan)


@XDP_AND_TC
def test_a_filter_follows_a_rename_until_its_old_name_is_unloaded(
    bloomxdp, host, peer, eth0, listed, mode
):
    eth0.load("--mode", mode, listed)
    for end in (host, peer):
        end.ip("link set eth0 down", "link set eth0 name eth9", "link set eth9 up")
    lan = Lan(Interface(bloomxdp, "eth9"), peer)
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False
    assert "bloomxdp unload eth0" in eth0.reload(status=1).stderr
    assert_filters(lan)

    bloomxdp("unload", "eth0")
    assert_open(lan)
    lan.interface.load("--mode", mode, listed)
    assert_filters(lan)


@XDP_AND_TC
def test_a_new_interface_does_not_inherit_a_renamed_ones_filter(
    bloomxdp, host, peer, eth0, add_interface, listed, mode
):
    eth0.load("--mode", mode, listed)
    for end in (host, peer):
        end.ip("link set eth0 down", "link set eth0 name eth9")
    add_interface("eth0")
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False
    assert "bloomxdp unload eth0" in eth0.load(listed, status=1).stderr

    bloomxdp("unload", "eth0")
    eth9 = Interface(bloomxdp, "eth9")
    assert (eth9.program_id(), tc_hooks(eth9)) == (None, [])


@XDP_AND_TC
def test_the_new_name_loaded_before_the_old_is_unloaded(bloomxdp, host, eth0, listed, mode):
    """Loading the new name first either fails or gives a filter that outlives the old name's."""
    eth0.load("--mode", mode, listed)
    host.ip("link set eth0 down", "link set eth0 name eth9")
    eth9 = Interface(bloomxdp, "eth9")
    loaded = eth9.load("--mode", mode, listed, status=None).returncode == 0
    bloomxdp("unload", "eth0")
    assert list(bloomxdp.report("status")) == ["eth9"] * loaded
    assert bool(eth9.program_id() or tc_hooks(eth9)) == loaded


@pytest.mark.parametrize("same_index", [False, True], ids=["new index", "same index"])
@XDP_AND_TC
def test_reload_attaches_to_an_interface_made_again(
    bloomxdp, host, peer, eth0, listed, mode, same_index
):
    eth0.load("--mode", mode, listed)
    index = eth0.link()["ifindex"] + (0 if same_index else 10)
    host.ip("link delete eth0")
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False
    assert "no interface named eth0" in eth0.reload(status=1).stderr

    host.ip(f"link add eth0 index {index} type veth peer name eth0 netns {peer.name}")
    for end in (host, peer):
        bring_up(end, "eth0")
    lan = Lan(eth0, peer)
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False
    assert_open(lan)

    eth0.reload()
    assert eth0.status()["mode"] == mode
    assert_filters(lan)


@pytest.mark.parametrize("mode", MODES)
def test_a_filter_outlasts_its_link_going_down(host, peer, eth0, listed, mode):
    eth0.load("--mode", mode, listed)
    host.ip("link set eth0 down")
    assert eth0.status()["attached"] is True
    host.ip("link set eth0 up")
    assert_filters(Lan(eth0, peer))


@guest
@needs_guest
def test_virtio_net(bloomxdp, host, peer, assert_protects):
    with virtio_cards(host, peer, "eth0"):
        assert_protects(Lan(Interface(bloomxdp, "eth0"), peer), "native")
        bloomxdp("unload")


@guest
@needs_guest
def test_a_vlan_device_and_its_parent(bloomxdp, host, peer, eth0, listed, assert_protects):
    add_vlan(host, peer, "eth0", 100)
    lan = Lan(Interface(bloomxdp, "eth0.100"), peer)
    assert_protects(lan, "tc")

    bloomxdp("unload", "eth0.100")
    assert_open(lan)
    eth0.load(listed)
    assert_filters(lan)


@guest
@needs_guest
def test_a_bond_before_and_after_failover(bloomxdp, host, peer, assert_protects):
    add_bond(host, peer, "bond0", "port0", "port1")
    lan = Lan(Interface(bloomxdp, "bond0"), peer)
    assert_protects(lan, "native")

    for end in (host, peer):
        end.ip("link set bond0 type bond active_slave port1")
    assert_filters(lan)


@guest
@needs_guest
def test_wireguard(bloomxdp, host, peer, assert_protects):
    add_wireguard(host, peer, "wg0")
    assert_protects(Lan(Interface(bloomxdp, "wg0"), peer), "tc")
