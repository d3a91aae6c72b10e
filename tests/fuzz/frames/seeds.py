# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Writes the first inputs of frames.fuzz.c into the folder that is named."""

import struct
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from support import messages as m
from support import packets as p
from support.flows import SYN, Flow
from support.quic import PING, ack, crypto, initial

RAW_IP, OUTBOUND, ALLOW_REPLIES, WATCHED = 1, 2, 4, 32
LISTED = {4: "198.51.100.9", 6: "2001:db8:9::9"}


def requests(name: str, version: int) -> Iterator[list[p.Packet]]:
    dns, web = Flow(m.DNS_PORT, version), Flow(443, version)
    hello, question = m.client_hello(name), m.dns_message(name, edns=True)
    get = m.request(name, "/a/./x/../%62?c#d")
    yield [dns.datagram(question)]
    yield dns.cut(m.dns_over_tcp(m.dns_message("benign.test"), question), [9, 50])
    yield web.handshake() + web.cut(m.records(hello, 90), [3, 100])
    yield web.fragments(p.TCP, web.tcp(m.records(hello)), 96)
    yield web.cut(m.chunked_post("benign.test", b"abc") + get, [30, 120])
    yield web.one_by_one(m.request("benign.test", body=b"abc"), get)
    yield [web.segment(m.request(None, f"http://u@{name}:80/d/e"), -1, SYN)]
    yield [web.segment(m.request(None, f"{name}:443", "CONNECT"))]
    halves = [PING + crypto(60, hello[60:]), ack(4, 1) + crypto(0, hello[:60])]
    for quic, flight in product((1, 2), ([crypto(0, hello)], halves)):
        yield [
            web.datagram(initial(b"first id", b"id", frames, number, quic, size=0))
            for number, frames in enumerate(flight)
        ]


def from_listed(version: int) -> list[p.Packet]:
    peer = LISTED[version]
    outgoing = p.ipv4(p.HOST_V4, to=peer) if version == 4 else p.ipv6(p.HOST_V6, to=peer)
    extended = p.ipv6(LISTED[6], p.ICMPV6, p.icmp(135), hops=255, extensions=[p.HOP_BY_HOP])
    return [outgoing, p.ip(peer), p.packet_too_big(peer, peer), extended]


def record(data: bytes, outgoing: bool) -> bytes:
    return struct.pack("<HBBH", len(data), outgoing, 0, 0) + data


def inputs(version: int) -> Iterator[bytes]:
    for name in ("www.listed.test", "paths.test", "flagged.test"):
        for packets in requests(name, version):
            yield bytes([WATCHED]) + b"".join(record(p.frame(one), False) for one in packets)
    for packets in requests("listed.test", version):
        yield bytes([RAW_IP]) + b"".join(record(one.data, True) for one in packets)
        wrapped = (p.vlan(p.pppoe(one), p.ETH_8021Q) for one in packets)
        yield b"\0" + b"".join(record(p.frame(one), True) for one in wrapped)
    for options in (OUTBOUND, ALLOW_REPLIES | WATCHED):
        frames = enumerate(map(p.frame, from_listed(version)))
        yield bytes([options]) + b"".join(record(data, not at) for at, data in frames)


for number, content in enumerate([*inputs(4), *inputs(6)]):
    Path(sys.argv[1], str(number)).write_bytes(content)
