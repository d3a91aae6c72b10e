# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Builders for frames. They are only ever test-run, so they carry no checksums."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from .addresses import IPV4, family_of, pack, parse

ETH_IPV4, ETH_ARP, ETH_IPV6, ETH_PPPOE = 0x0800, 0x0806, 0x86DD, 0x8864
ETH_8021Q, ETH_8021AD = 0x8100, 0x88A8
HOP_BY_HOP, ICMP, IPIP, TCP, UDP, IPV6_IN_IP = 0, 1, 4, 6, 17, 41
ROUTING, FRAGMENT, ICMPV6, DESTINATION_OPTIONS = 43, 44, 58, 60
MORE_FRAGMENTS = 0x2000

HOST_V4, HOST_V6 = "192.168.77.1", "fd77::1"
MACS = bytes.fromhex("020000000001 020000000002")
DATAGRAM = struct.pack("!4H", 40000, 9, 8, 0)

Address = int | str


class Packet(NamedTuple):
    """What a frame carries, and the EtherType that announces it."""

    ethertype: int
    data: bytes


def number(address: Address) -> int:
    return parse(address) if isinstance(address, str) else address


def ipv4(
    source: Address,
    protocol: int = UDP,
    payload: bytes = DATAGRAM,
    *,
    to: Address = HOST_V4,
    hops: int = 64,
    options: bytes = b"",
    fragment: int = 0,
) -> Packet:
    size = 20 + len(options)
    fields = (0x40 | size // 4, 0, size + len(payload), 1, fragment, hops, protocol, 0)
    header = struct.pack("!BBHHHBBH", *fields) + pack(number(source)) + pack(number(to))
    return Packet(ETH_IPV4, header + options + payload)


def ipv6(
    source: Address,
    protocol: int = UDP,
    payload: bytes = DATAGRAM,
    *,
    to: Address = HOST_V6,
    hops: int = 64,
    extensions: Sequence[int] = (),
) -> Packet:
    for kind in reversed(extensions):
        payload, protocol = bytes([protocol]) + bytes(7) + payload, kind
    header = struct.pack("!IHBB", 6 << 28, len(payload), protocol, hops)
    return Packet(ETH_IPV6, header + pack(number(source)) + pack(number(to)) + payload)


def ip(source: Address, protocol: int = UDP, payload: bytes = DATAGRAM) -> Packet:
    if family_of(number(source)) is IPV4:
        return ipv4(source, protocol, payload)
    return ipv6(source, protocol, payload)


def ipv6_fragment(source: Address, protocol: int, payload: bytes, offset: int) -> Packet:
    header = struct.pack("!BxHI", protocol, offset | 1, 7)
    return ipv6(source, FRAGMENT, header + payload, hops=255)


def icmp(kind: int, code: int = 0, body: bytes = bytes(24)) -> bytes:
    return struct.pack("!BBxxI", kind, code, 0) + body


def packet_too_big(source: Address, about: Address) -> Packet:
    """A router's report that what this host sent to `about` did not fit."""
    if family_of(number(source)) is IPV4:
        return ipv4(source, ICMP, icmp(3, 4, ipv4(HOST_V4, to=about).data))
    return ipv6(source, ICMPV6, icmp(2, 0, ipv6(HOST_V6, to=about).data))


def arp(source: Address) -> Packet:
    header = struct.pack("!HHBBH", 1, ETH_IPV4, 6, 4, 1)
    sender, target = MACS[6:] + pack(number(source)), bytes(6) + pack(parse(HOST_V4))
    return Packet(ETH_ARP, header + sender + target)


def vlan(packet: Packet, *tags: int) -> Packet:
    for tag in reversed(tags):
        packet = Packet(tag, struct.pack("!HH", 100, packet.ethertype) + packet.data)
    return packet


def pppoe(packet: Packet, protocol: int | None = None) -> Packet:
    protocol = protocol or {ETH_IPV4: 0x21, ETH_IPV6: 0x57}[packet.ethertype]
    header = struct.pack("!BBHHH", 0x11, 0, 1, len(packet.data) + 2, protocol)
    return Packet(ETH_PPPOE, header + packet.data)


def frame(packet: Packet) -> bytes:
    return MACS + packet.ethertype.to_bytes(2, "big") + packet.data
