# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A packet is judged by its source, however it is wrapped."""

from typing import NamedTuple

import pytest
from support import packets as p
from support.checks import assert_frames
from support.packets import frame, icmp, ip, ipv4, ipv6, pppoe, vlan

pytestmark = pytest.mark.guest


class Sources(NamedTuple):
    v4: str
    v6: str


DROPPED = Sources("192.0.2.1", "2001:db8::1")
DROPPED_BY_CIDR = Sources("198.51.100.77", "2001:db8:1::77")
FLAGGED = Sources("192.0.2.3", "2001:db8::3")
ALLOWED = Sources("198.51.100.5", "2001:db8:1::5")
UNLISTED = Sources("192.0.2.9", "2001:db8::9")
SOURCES = {
    "drop": [*DROPPED, *DROPPED_BY_CIDR],
    "flag": [*FLAGGED],
    "allow": [*ALLOWED],
    "pass": [*UNLISTED],
}
Q, AD = p.ETH_8021Q, p.ETH_8021AD
TAG_STACKS = [(Q,), (AD,), (AD, Q), (Q, Q), (AD, Q, Q), (AD, AD, Q, Q)]


@pytest.fixture(autouse=True)
def loaded(eth0, write_list):
    drop = write_list("drop", *DROPPED, "198.51.100.0/24", "2001:db8:1::/48")
    eth0.load(drop, "--flag", write_list("flag", *FLAGGED), "--allow", write_list("ok", *ALLOWED))


def assert_judged_by_source(eth0, build):
    for action, sources in SOURCES.items():
        frames = [frame(packet) for source in sources for packet in build(source)]
        assert_frames(eth0, frames, action)


def test_every_ip_protocol(eth0):
    assert_judged_by_source(eth0, lambda source: [ip(source, n, bytes(40)) for n in range(256)])


def test_up_to_four_vlan_tags(eth0):
    assert_judged_by_source(eth0, lambda source: [vlan(ip(source), *tags) for tags in TAG_STACKS])


def test_pppoe_bare_and_under_vlan_tags(eth0):
    stacks = [(), *TAG_STACKS]
    assert_judged_by_source(eth0, lambda source: [vlan(pppoe(ip(source)), *s) for s in stacks])


def test_ip_options_and_extension_headers(eth0):
    def build(source):
        if ":" not in source:
            return [ipv4(source, options=b"\1" * size) for size in range(4, 44, 4)]
        chain = [p.HOP_BY_HOP, p.ROUTING, *[p.DESTINATION_OPTIONS] * 30]
        return [ipv6(source, extensions=chain[:length]) for length in (1, 2, 3, 8, 32)]

    assert_judged_by_source(eth0, build)


def test_fragments(eth0):
    def build(source):
        if ":" not in source:
            return [ipv4(source, fragment=f) for f in (p.MORE_FRAGMENTS, p.MORE_FRAGMENTS | 1, 185)]
        return [p.ipv6_fragment(source, p.UDP, p.DATAGRAM, offset) for offset in (0, 8, 1480)]

    assert_judged_by_source(eth0, build)


def test_tunnels_are_judged_by_the_outer_header(eth0):
    def build(source):
        return [
            ip(source, p.IPV6_IN_IP if ":" in inner else p.IPIP, ip(inner).data)
            for inner in (*DROPPED, *ALLOWED, *UNLISTED)
        ]

    assert_judged_by_source(eth0, build)


def test_multi_buffer_frames_are_judged_and_counted_whole(eth0):
    sizes = (1400, 3400, 4096, 9000, 30000)
    assert_judged_by_source(eth0, lambda source: [ip(source, p.UDP, bytes(n)) for n in sizes])


@pytest.mark.parametrize("first_buffer", [14, 17, 28, 40, 60])
def test_headers_split_between_buffers(eth0, first_buffer):
    for action, sources in SOURCES.items():
        packets = [ip(source, p.UDP, bytes(200)) for source in sources]
        frames = [frame(x) for packet in packets for x in (packet, vlan(pppoe(packet), AD, Q))]
        assert_frames(eth0, frames, action, first_buffer=first_buffer)
    assert_frames(eth0, too_big_reports(UNLISTED), "pass", first_buffer=first_buffer)


def test_a_bare_ip_header_is_enough(eth0):
    protocols = (p.HOP_BY_HOP, p.ICMP, p.TCP, p.UDP, p.FRAGMENT, p.ICMPV6)
    assert_judged_by_source(eth0, lambda source: [ip(source, n, b"") for n in protocols])


def test_the_destination_is_not_judged(eth0):
    packets = [ipv4(UNLISTED.v4, to=DROPPED.v4), ipv6(UNLISTED.v6, to=DROPPED.v6)]
    assert_frames(eth0, [frame(packet) for packet in packets], "pass")


def test_a_frame_cut_before_the_end_of_its_source_passes_as_unreadable(eth0):
    frames = []
    for source, after_source in ((DROPPED.v4, 4), (DROPPED.v6, 16)):
        packet = ip(source, p.UDP, b"")
        for wrapped in (packet, vlan(packet, AD, Q), pppoe(packet), vlan(pppoe(packet), Q)):
            whole = frame(wrapped)
            frames += [whole[:size] for size in range(14, len(whole) - after_source)]
    assert_frames(eth0, frames, "pass", unreadable=True)


def test_five_vlan_tags_pass_as_unreadable(eth0):
    frames = [frame(vlan(ip(source), *[Q] * 5)) for source in DROPPED]
    assert_frames(eth0, frames, "pass", unreadable=True)


def test_frames_that_are_not_ip_pass(eth0):
    lookalike = ip(DROPPED.v4)
    lldp, eapol, pppoe_discovery, lcp = 0x88CC, 0x888E, 0x8863, 0xC021
    packets = [p.Packet(kind, lookalike.data) for kind in (lldp, eapol, pppoe_discovery)]
    frames = [frame(packet) for packet in (*packets, pppoe(lookalike, lcp))]
    assert_frames(eth0, frames, "pass", unreadable=None)


def test_arp_always_passes(eth0):
    request = p.arp(DROPPED.v4)
    assert_frames(eth0, [frame(request), frame(vlan(request, Q))], "pass")


def test_neighbour_discovery_always_passes(eth0):
    packets = [
        ipv6(source, p.ICMPV6, icmp(kind), hops=255)
        for source in (DROPPED.v6, DROPPED_BY_CIDR.v6)
        for kind in range(133, 138)
    ]
    assert_frames(eth0, [frame(vlan(x, *tags)) for x in packets for tags in ((), (Q,))], "pass")


def test_neighbour_discovery_passes_behind_extension_headers(eth0):
    chains = ([p.HOP_BY_HOP], [p.HOP_BY_HOP, p.DESTINATION_OPTIONS])
    packets = [ipv6(DROPPED.v6, p.ICMPV6, icmp(135), hops=255, extensions=c) for c in chains]
    assert_frames(eth0, [frame(packet) for packet in packets], "pass")


def test_what_only_resembles_neighbour_discovery_is_dropped(eth0):
    others = [kind for kind in range(256) if kind != 2 and not 133 <= kind <= 137]
    packets = [
        *(ipv6(DROPPED.v6, p.ICMPV6, icmp(kind), hops=255) for kind in others),
        *(ipv6(DROPPED.v6, p.ICMPV6, icmp(135), hops=hops) for hops in (0, 64, 254)),
        ipv6(DROPPED.v6, p.UDP, icmp(135), hops=255),
        ipv6(DROPPED.v6, p.ICMP, icmp(135), hops=255),
        ipv4(DROPPED.v4, p.ICMPV6, icmp(135), hops=255),
        ipv4(DROPPED.v4, p.ICMP, icmp(135), hops=255),
        p.ipv6_fragment(DROPPED.v6, p.ICMPV6, icmp(135), offset=8),
    ]
    assert_frames(eth0, [frame(packet) for packet in packets], "drop")


def too_big_reports(about):
    quoted = ipv4(p.HOST_V4, to=about.v4).data
    reports = [
        *map(p.packet_too_big, DROPPED, about),
        *map(p.packet_too_big, DROPPED_BY_CIDR, about),
        ipv4(DROPPED.v4, p.ICMP, icmp(3, 4, quoted), options=b"\1" * 8),
    ]
    return [frame(x) for report in reports for x in (report, vlan(pppoe(report), Q))]


@pytest.mark.parametrize("about", [UNLISTED, ALLOWED, FLAGGED], ids=["unlisted", "allow", "flag"])
def test_packet_too_big_about_a_reachable_destination_passes(eth0, about):
    assert_frames(eth0, too_big_reports(about), "pass")


def test_packet_too_big_about_a_dropped_destination_is_dropped(eth0):
    assert_frames(eth0, too_big_reports(DROPPED) + too_big_reports(DROPPED_BY_CIDR), "drop")


def test_what_only_resembles_packet_too_big_is_dropped(eth0):
    quoted4, quoted6 = ipv4(p.HOST_V4, to=UNLISTED.v4).data, ipv6(p.HOST_V6, to=UNLISTED.v6).data
    packets = [
        ipv4(DROPPED.v4, p.ICMP, icmp(3, 3, quoted4)),
        ipv4(DROPPED.v4, p.ICMP, icmp(11, 4, quoted4)),
        ipv4(DROPPED.v4, p.UDP, icmp(3, 4, quoted4)),
        ipv4(DROPPED.v4, p.ICMP, icmp(3, 4, quoted4), fragment=1),
        ipv4(DROPPED.v4, p.ICMP, icmp(3, 4, quoted4[:19])),
        ipv6(DROPPED.v6, p.ICMPV6, icmp(1, 0, quoted6)),
        ipv6(DROPPED.v6, p.UDP, icmp(2, 0, quoted6)),
        ipv6(DROPPED.v6, p.ICMPV6, icmp(2, 0, quoted6[:39])),
    ]
    assert_frames(eth0, [frame(packet) for packet in packets], "drop")
