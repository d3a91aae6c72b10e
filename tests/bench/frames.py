# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Ethernet frames that carry requests and bulk data, for the TC driver."""

import struct
from random import Random
from socket import IPPROTO_TCP, IPPROTO_UDP, inet_aton

ETHERNET = bytes.fromhex("020000000001 020000000002 0800")
# The source is neither private nor on-link, so a blocked request is dropped and not answered.
ADDRESSES = inet_aton("198.51.100.7") + inet_aton("203.0.113.9")
FIRST_PORT, PORTS = 1024, 60_000
SEGMENT_BYTES = 1448
PSH_ACK = 0x18

# The types and sizes of a browser's extensions. 51 holds the X25519MLKEM768 key share.
EXTENSIONS = {
    **{0x3A3A: 0, 5: 5, 10: 12, 11: 2, 13: 18, 16: 14, 18: 0, 23: 0, 27: 3, 35: 0},
    **{43: 7, 45: 2, 51: 1263, 17613: 5, 65037: 218, 65281: 1, 0x4A4A: 1},
}
HEADERS = (
    "Connection: keep-alive\r\n"
    "Upgrade-Insecure-Requests: 1\r\n"
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/131.0.0.0 Safari/537.36\r\n"
    "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/webp,*/*;q=0.8\r\n"
    "Accept-Encoding: gzip, deflate\r\n"
    "Accept-Language: en-US,en;q=0.9\r\n"
)


def ipv4(protocol: int, transport: bytes) -> bytes:
    header = struct.pack("!BxH4xBB2x", 0x45, 20 + len(transport), 64, protocol)
    return ETHERNET + header + ADDRESSES + transport


def udp(flow: int, port: int, payload: bytes) -> bytes:
    header = struct.pack("!3H2x", FIRST_PORT + flow % PORTS, port, 8 + len(payload))
    return ipv4(IPPROTO_UDP, header + payload)


def tcp(flow: int, port: int, payload: bytes, sequence: int = 0) -> bytes:
    ports = FIRST_PORT + flow % PORTS, port
    header = struct.pack("!HHIIBBH4x", *ports, sequence, 1, 0x50, PSH_ACK, 65535)
    return ipv4(IPPROTO_TCP, header + payload)


def segments(flow: int, port: int, payload: bytes) -> list[bytes]:
    starts = range(0, len(payload), SEGMENT_BYTES)
    return [tcp(flow, port, payload[at : at + SEGMENT_BYTES], at) for at in starts]


def vector(length_bytes: int, data: bytes) -> bytes:
    return len(data).to_bytes(length_bytes, "big") + data


def wire_name(name: str) -> bytes:
    """Without the root label."""
    return b"".join([vector(1, label) for label in name.encode().split(b".")])


def dns_query(name: str) -> bytes:
    return struct.pack("!3H6x", 1, 0x0100, 1) + wire_name(name) + struct.pack("!xHH", 1, 1)


def client_hello(name: str, random: Random, sizes: dict[int, int] = EXTENSIONS) -> bytes:
    """The name comes last, which is the most work. QUIC carries this as it is."""
    bodies = {kind: random.randbytes(size) for kind, size in sizes.items()}
    bodies[0] = vector(2, b"\0" + vector(2, name.encode()))
    extensions = b"".join(struct.pack("!H", kind) + vector(2, bodies[kind]) for kind in bodies)
    session, ciphers = vector(1, random.randbytes(32)), vector(2, b"\x13\x01" * 16)
    start = b"\3\3" + random.randbytes(32) + session + ciphers + vector(1, b"\0")
    return b"\1" + vector(3, start + vector(2, extensions))


def tls_record(handshake: bytes) -> bytes:
    return b"\x16\3\1" + vector(2, handshake)


def http_request(name: str) -> bytes:
    return f"GET /assets/app/main.js?v=20 HTTP/1.1\r\nHost: {name}\r\n{HEADERS}\r\n".encode()
