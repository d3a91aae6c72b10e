# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""TCP and UDP flows, and the ways in which a sender or a path may cut them up."""

import struct
from collections.abc import Iterable
from itertools import count, pairwise
from random import Random

from .addresses import parse
from .messages import DNS_PORT
from .packets import FRAGMENT, MORE_FRAGMENTS, TCP, UDP, Packet, ipv4, ipv6

FIN, SYN, RST, PSH, ACK = 1, 2, 4, 8, 16
TIMESTAMPS = b"\1\1\x08\x0a" + bytes(8)
CLIENTS = {4: parse("10.0.0.0"), 6: parse("2001:db8:c::")}
SERVERS = {4: parse("203.0.113.80"), 6: parse("2001:db8:5::80")}
CLIENT_PORT = 40000

serial_numbers = count(1)


class Flow:
    """Each has a client address of its own. Offsets count from the stream's first byte."""

    def __init__(self, port: int = 80, version: int = 4, first_sequence: int = 1000) -> None:
        self.port, self.version, self.first_sequence = port, version, first_sequence
        self.client, self.server = CLIENTS[version] + next(serial_numbers), SERVERS[version]

    def carry(self, protocol: int, payload: bytes, reply: bool = False) -> Packet:
        source, to = (self.server, self.client) if reply else (self.client, self.server)
        if self.version == 6:
            return ipv6(source, protocol, payload, to=to)
        return ipv4(source, protocol, payload, to=to)

    def ports(self, reply: bool) -> tuple[int, int]:
        return (self.port, CLIENT_PORT) if reply else (CLIENT_PORT, self.port)

    def udp(self, data: bytes, reply: bool = False) -> bytes:
        return struct.pack("!4H", *self.ports(reply), len(data) + 8, 0) + data

    def tcp(self, data: bytes, at: int = 0, flags: int = ACK, reply: bool = False) -> bytes:
        sequence = (self.first_sequence + at) % 2**32
        fields = (*self.ports(reply), sequence, self.first_sequence, 8 << 4, flags, 65535)
        return struct.pack("!HHIIBBH4x", *fields) + TIMESTAMPS + data

    def datagram(self, data: bytes, reply: bool = False) -> Packet:
        return self.carry(UDP, self.udp(data, reply), reply)

    def segment(self, data: bytes, at: int = 0, flags: int = ACK, reply: bool = False) -> Packet:
        return self.carry(TCP, self.tcp(data, at, flags, reply), reply)

    def handshake(self) -> list[Packet]:
        syn, answer = self.segment(b"", -1, SYN), self.segment(b"", -1, SYN | ACK, reply=True)
        return [syn, answer, self.segment(b"")]

    def cut(self, data: bytes, cuts: Iterable[int] = (), reply: bool = False) -> list[Packet]:
        spans = pairwise((0, *cuts, len(data)))
        return [self.segment(data[start:end], start, reply=reply) for start, end in spans]

    def one_by_one(self, *messages: bytes) -> list[Packet]:
        """Each message in a segment of its own."""
        ends = [sum(map(len, messages[:number])) for number in range(1, len(messages))]
        return self.cut(b"".join(messages), ends)

    def cut_badly(self, random: Random, data: bytes) -> list[Packet]:
        """Segments of any size with no gaps, some sent twice and some overlapping the last."""
        packets, sent = [], 0
        while sent < len(data):
            start = random.randint(max(0, sent - 40), sent) if random.random() < 0.3 else sent
            sent += random.randint(1, random.choice((3, 40, 1400)))
            packets += [self.segment(data[start:sent], start)] * random.choice((1, 1, 1, 2))
        return packets

    def fragments(self, protocol: int, payload: bytes, size: int) -> list[Packet]:
        starts = range(0, len(payload), size)
        return [
            self.fragment(protocol, payload[at : at + size], at, at != starts[-1]) for at in starts
        ]

    def fragment(self, protocol: int, part: bytes, at: int, more: bool) -> Packet:
        if self.version == 6:
            return self.carry(FRAGMENT, struct.pack("!BxHI", protocol, at | more, 7) + part)
        field = at // 8 | more * MORE_FRAGMENTS
        return ipv4(self.client, protocol, part, to=self.server, fragment=field)


def query(message: bytes, version: int = 4) -> Packet:
    return Flow(DNS_PORT, version).datagram(message)
