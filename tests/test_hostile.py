# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Packets cut short, and floods that fill the flow tables. Both are test-run, never sent."""

import json
import struct
import subprocess
from array import array
from functools import partial

import pytest
from support import messages as m
from support import packets as p
from support.checks import assert_frames
from support.conversations import connected
from support.flows import ACK, SYN, Flow
from support.lan import OTHER_V4, OTHER_V6, REMOTE_V4, REMOTE_V6
from support.process import TIMEOUT_S, run
from support.product import PIN_DIR
from support.quic import crypto, initial
from support.routes import VERSIONS
from support.tc import bpf_filters, has_tcx

LISTED, UNLISTED = "listed.test", "benign.test"
TC_PASS = 0xFF
HOOKS = ("ingress", "egress")
IP_HEADER_BYTES = {4: 20, 6: 40}
WRAPPERS = (
    lambda packet: packet,
    lambda packet: p.vlan(packet, p.ETH_8021AD, p.ETH_8021Q),
    p.pppoe,
)


def quic(name, version):
    return initial(b"first id", b"client", crypto(0, m.client_hello(name)), version=version)


# The port, how the flow carries the message, and the message for a name.
REQUESTS = {
    "dns": (53, Flow.datagram, partial(m.dns_message, edns=True)),
    "dns-tcp": (53, Flow.segment, lambda name: m.dns_over_tcp(m.dns_message(name))),
    "tls": (443, Flow.segment, lambda name: m.records(m.client_hello(name))),
    "http": (80, Flow.segment, m.request),
    "connect": (80, Flow.segment, lambda name: m.request(None, f"{name}:443", "CONNECT")),
    "quic-1": (443, Flow.datagram, partial(quic, version=1)),
    "quic-2": (443, Flow.datagram, partial(quic, version=2)),
}


@pytest.fixture
def blocklist(write_list):
    return write_list("list", LISTED, REMOTE_V4, REMOTE_V6)


def bpftool(*arguments):
    return json.loads(run("bpftool", "--json", *arguments).stdout)


def tc_program_id(interface, hook):
    if has_tcx(interface):
        return bpftool("link", "show", "pinned", PIN_DIR / "eth0" / f"tc_{hook}_link")["prog_id"]
    [only] = bpf_filters(interface, hook)
    return only["options"]["prog"]["id"]


def passes_tc(interface, hook, frames):
    """Whether each frame passes. Without a context, xdp_run takes a TC program as well."""
    stream = b"".join(struct.pack("=H", len(data)) + data for data in frames)
    command = ["xdp_run", str(tc_program_id(interface, hook)), "0"]
    verdicts = subprocess.check_output(command, input=stream, timeout=TIMEOUT_S)
    return [verdict == TC_PASS for verdict in verdicts]


def headers_end(wrap, packet, version):
    return len(p.frame(wrap(packet))) - len(packet.data) + IP_HEADER_BYTES[version]


def every_kind_from(source, version):
    flow = Flow(version=version)
    flow.client = p.number(source)
    yield from (carry(flow, message(UNLISTED)) for _, carry, message in REQUESTS.values())
    yield from flow.fragments(p.TCP, flow.tcp(bytes(40)), 40)
    yield p.packet_too_big(source, source)
    if version == 4:
        yield p.ipv4(source, options=bytes(40))
    else:
        yield p.ipv6(source, p.ICMPV6, p.icmp(135), extensions=[p.HOP_BY_HOP, p.ROUTING])


@pytest.mark.parametrize(
    ("version", "source", "action"),
    [(4, REMOTE_V4, "drop"), (6, REMOTE_V6, "drop"), (4, OTHER_V4, "pass"), (6, OTHER_V6, "pass")],
)
def test_a_cut_after_the_ip_header_changes_no_verdict(eth0, blocklist, version, source, action):
    eth0.load(blocklist)
    frames = []
    for packet in every_kind_from(source, version):
        for wrap in WRAPPERS:
            whole, first = p.frame(wrap(packet)), headers_end(wrap, packet, version)
            frames += [whole[:size] for size in range(first, len(whole) + 1)]
    assert_frames(eth0, frames, action)


def cuts(kind, name, version, wrap):
    """Each on a flow of its own. The kernel test-runs nothing shorter than an IP header."""
    port, carry, message = REQUESTS[kind]
    data = message(name)
    packet = carry(Flow(port, version), data)
    sizes = range(headers_end(wrap, packet, version), len(p.frame(wrap(packet))) + 1)
    return [p.frame(wrap(carry(Flow(port, version), data)))[:size] for size in sizes]


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_cut_request_is_blocked_only_once_its_name_is_whole(eth0, blocklist, kind):
    eth0.load(blocklist)
    for hook, version in zip(HOOKS, VERSIONS, strict=True):
        for wrap in WRAPPERS:
            assert all(passes_tc(eth0, hook, cuts(kind, UNLISTED, version, wrap)))
            frames = cuts(kind, LISTED, version, wrap)
            passed = passes_tc(eth0, hook, frames)
            first = passed.index(False)
            assert not any(passed[first:])
            assert frames[first] == frames[-1] or b"test" in frames[first]


def capacity(table):
    return bpftool("map", "show", "pinned", PIN_DIR / "eth0" / table)["max_entries"]


def entries(table):
    return bpftool("map", "dump", "pinned", PIN_DIR / "eth0" / table)


def assert_addresses_unharmed(lan):
    for listed, other in ((REMOTE_V4, OTHER_V4), (REMOTE_V6, OTHER_V6)):
        lan.assert_blocked(listed)
        lan.assert_reachable(other)


def assert_carries(client, server):
    for sender, receiver in ((client, server), (server, client)):
        sender.sendall(data := m.request(UNLISTED))
        assert receiver.recv(len(data)) == data


def assert_survives(flood, lan, route):
    """Connections that are older or newer than the flood work, and listed things stay blocked."""
    with connected(route, 4, port=8081) as older:
        assert_carries(*older)
        flood()
        assert_carries(*older)
    for version in VERSIONS:
        with connected(route, version) as newer:
            assert_carries(*newer)
    assert_addresses_unharmed(lan)
    for hook in HOOKS:
        halves = map(p.frame, Flow().cut(m.request(LISTED), [25]))
        assert passes_tc(lan.interface, hook, halves) == [True, False]


@pytest.mark.parametrize(("hook", "table"), [("ingress", "flows_in"), ("egress", "flows_out")])
def test_full_tables_of_flows_and_texts(lan, route, blocklist, hook, table):
    def flood():
        unfinished = b"GET /a HTTP/1.1\r\nHost: b"
        abandoned = (Flow().segment(unfinished) for _ in range(3 * capacity(table)))
        assert all(passes_tc(lan.interface, hook, map(p.frame, abandoned)))
        # Each CPU keeps some free entries back.
        assert len(entries(table)) > capacity(table) / 2
        assert len(entries("flow_texts")) > capacity("flow_texts") / 2

    lan.interface.load(blocklist)
    assert_survives(flood, lan, route)


def test_every_mark_overwritten(lan, route, blocklist):
    def marks():
        [only] = entries("servers")
        return array("I", bytes(int(byte, 16) for byte in only["value"]))

    def flood():
        answers = (Flow().segment(b"", flags=SYN | ACK) for _ in range(4 * len(marks())))
        assert all(passes_tc(lan.interface, "ingress", map(p.frame, answers)))
        after = marks()
        assert after.count(0) < len(after) / 10

    lan.interface.load(blocklist)
    assert_survives(flood, lan, route)


def test_a_full_table_of_replies(lan, route, blocklist):
    def flood():
        first = p.number("10.0.0.0")
        sources = range(first, first + capacity("replies") * 5 // 4)
        frames = (p.frame(p.ipv4(source, to=REMOTE_V4)) for source in sources)
        assert all(passes_tc(lan.interface, "egress", frames))
        assert len(entries("replies")) > capacity("replies") / 2

    lan.interface.load(blocklist, "--allow-replies")
    assert_survives(flood, lan, route)
    with lan.sockets(REMOTE_V4) as (theirs, ours):
        ours.send(b"x")
        theirs.send(theirs.recv(1))
        assert ours.recv(1) == b"x"
