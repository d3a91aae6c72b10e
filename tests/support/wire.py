# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Requests as bytes, packets fit to send, and a tap that checks the checksums of what comes."""

import socket
import ssl
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from .network import Namespace
from .packets import ETH_IPV4, ETH_IPV6, TCP, UDP, Packet, ipv4, ipv6
from .process import TIMEOUT_S

NOERROR, NXDOMAIN = 0, 3
RST, PSH, ACK = 0x04, 0x08, 0x10
ETH_ALL, SOL_PACKET, PACKET_AUXDATA, CHECKSUM_NOT_READY = 3, 263, 8, 8


def query(name: str, identifier: int = 1, flags: int = 0x0100) -> bytes:
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    return struct.pack("!6H", identifier, flags, 1, 0, 0, 0) + labels + struct.pack("!xHH", 1, 1)


def response_code(answer: bytes) -> int:
    return answer[3] & 0xF


def get(subject: str) -> bytes:
    host, _, path = subject.partition("/")
    return f"GET /{path} HTTP/1.1\r\nAccept: {'*/*, ' * 40}*/*\r\nHost: {host}\r\n\r\n".encode()


def hello(name: str) -> bytes:
    sent = ssl.MemoryBIO()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), sent, server_hostname=name).do_handshake()
    return sent.read()


def total(data: bytes) -> int:
    """The one's complement sum, in which a correct checksum makes zero."""
    return int.from_bytes(data + bytes(len(data) % 2), "big") % 0xFFFF


def with_checksum(data: bytes, offset: int, start: int = 0) -> bytes:
    checksum = 0xFFFF - (start + total(data)) % 0xFFFF
    return data[:offset] + checksum.to_bytes(2, "big") + data[offset + 2 :]


class Seen(NamedTuple):
    """An IP packet with no options or extension headers."""

    data: bytes
    offloaded: bool = False  # a network card has yet to finish its checksum

    @property
    def header_size(self) -> int:
        return 20 if self.data[0] >> 4 == 4 else 40

    @property
    def protocol(self) -> int:
        return self.data[9 if self.header_size == 20 else 6]

    @property
    def transport(self) -> bytes:
        return self.data[self.header_size :]

    @property
    def ports(self) -> tuple[int, ...]:
        return struct.unpack_from("!HH", self.transport)

    @property
    def checksum_offset(self) -> int:
        return 16 if self.protocol == TCP else 6

    @property
    def pseudo_header(self) -> int:
        addresses = self.data[12:20] if self.header_size == 20 else self.data[8:40]
        return (total(addresses) + self.protocol + len(self.transport)) % 0xFFFF

    @property
    def is_refusal(self) -> bool:
        if self.protocol == TCP:
            return bool(self.transport[13] & RST)
        return self.ports[0] == 53 and response_code(self.transport[8:]) == NXDOMAIN

    def assert_sound(self) -> None:
        if self.header_size == 20:
            assert total(self.data[:20]) == 0, "wrong IP checksum"
            assert int.from_bytes(self.data[2:4], "big") == len(self.data)
        else:
            assert int.from_bytes(self.data[4:6], "big") == len(self.transport)
        field = self.transport[self.checksum_offset :][:2]
        if self.offloaded:
            assert total(field) == self.pseudo_header, "wrong seed for checksum offload"
        else:
            assert self.protocol == TCP or any(field), "no UDP checksum"
            assert (self.pseudo_header + total(self.transport)) % 0xFFFF == 0, "wrong checksum"


def sealed(source: str, to: str, protocol: int, transport: bytes, **fields: Any) -> Packet:
    """A packet with its checksums, which for a fragment cover only the IPv4 header."""
    packet = (ipv6 if ":" in source else ipv4)(source, protocol, transport, to=to, **fields)
    seen = Seen(packet.data)
    header = packet.data[: seen.header_size]
    if seen.protocol in (TCP, UDP) and not fields:
        transport = with_checksum(transport, seen.checksum_offset, seen.pseudo_header)
    header = with_checksum(header, 10) if packet.ethertype == ETH_IPV4 else header
    return packet._replace(data=header + transport)


def datagram(payload: bytes, port: int = 40000, to_port: int = 53) -> bytes:
    return struct.pack("!4H", port, to_port, 8 + len(payload), 0) + payload


def segment(payload: bytes, flags: int = PSH | ACK) -> bytes:
    return struct.pack("!HHIIBBHI", 40000, 8080, 1000, 2000, 0x50, flags, 65535, 0) + payload


class Tap:
    def __init__(self, raw: socket.socket) -> None:
        self.raw = raw

    def send(self, packet: Packet, to_mac: str) -> None:
        macs = bytes.fromhex(to_mac.replace(":", "")) + self.raw.getsockname()[4]
        self.raw.send(macs + packet.ethertype.to_bytes(2, "big") + packet.data)

    def arrivals(self) -> Iterator[Seen]:
        """The TCP and UDP packets that come in, waiting for each."""
        while True:
            data, [(_, _, details)], _, (_, ethertype, kind, *_) = self.raw.recvmsg(1 << 17, 64)
            status = struct.unpack_from("I", details)[0]
            seen = Seen(data[14:], bool(status & CHECKSUM_NOT_READY))
            is_ip = kind != socket.PACKET_OUTGOING and ethertype in (ETH_IPV4, ETH_IPV6)
            if is_ip and seen.protocol in (TCP, UDP):
                yield seen

    def refusal(self) -> Seen:
        return next(seen for seen in self.arrivals() if seen.is_refusal)


@contextmanager
def tapping(namespace: Namespace, link: str) -> Iterator[Tap]:
    with namespace.entered():
        raw = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
        raw.bind((link, ETH_ALL))
    with raw:
        raw.setsockopt(SOL_PACKET, PACKET_AUXDATA, 1)
        raw.settimeout(TIMEOUT_S)
        yield Tap(raw)
