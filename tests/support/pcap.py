# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Writers for capture files, and the link headers that go with each link type."""

import struct
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .packets import ETH_IPV4, Packet, frame

SNAP_BYTES = 262144


class Link(NamedTuple):
    number: int
    wrap: Callable[[Packet], bytes]


def bare(packet: Packet) -> bytes:
    return packet.data


def cooked(packet: Packet) -> bytes:
    return struct.pack("!HHH8xH", 4, 1, 6, packet.ethertype) + packet.data


def cooked_v2(packet: Packet) -> bytes:
    return struct.pack("!HxxIHBB8x", packet.ethertype, 2, 1, 4, 6) + packet.data


def bsd_family(packet: Packet) -> int:
    return 2 if packet.ethertype == ETH_IPV4 else 24


ETHERNET = Link(1, frame)
LINKS = {
    "ethernet": ETHERNET,
    "null": Link(0, lambda packet: struct.pack("<I", bsd_family(packet)) + packet.data),
    "loop": Link(108, lambda packet: struct.pack("!I", bsd_family(packet)) + packet.data),
    "raw": Link(101, bare),
    "ipv4": Link(228, bare),
    "ipv6": Link(229, bare),
    "cooked": Link(113, cooked),
    "cooked2": Link(276, cooked_v2),
}


def pcap(frames: Iterable[bytes], link: Link = ETHERNET, order: str = "<") -> bytes:
    header = struct.pack(f"{order}IHH8xII", 0xA1B2C3D4, 2, 4, SNAP_BYTES, link.number)
    record = struct.Struct(f"{order}8xII")
    return header + b"".join(record.pack(len(data), len(data)) + data for data in frames)


def block(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 4)
    length = struct.pack("<I", len(body) + 12)
    return struct.pack("<I", kind) + length + body + length


def pcapng(frames: Iterable[bytes], link: Link = ETHERNET) -> bytes:
    section = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    interface = block(1, struct.pack("<HxxI", link.number, SNAP_BYTES))
    packets = (block(6, struct.pack("<12xII", len(data), len(data)) + data) for data in frames)
    return section + interface + b"".join(packets)
