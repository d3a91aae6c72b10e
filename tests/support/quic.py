# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Building and opening QUIC Initials (RFC 9000, RFC 9001 and RFC 9369).

A `width` is the size in bytes of a variable-length integer; 1 means the shortest that fits.
"""

import hmac
from collections.abc import Sequence
from io import BytesIO
from typing import Literal, NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from .messages import vector

V1, V2 = 1, 0x6B3343CF
PADDING, PING = b"\0", b"\1"
INITIAL, ZERO_RTT, HANDSHAKE, RETRY = range(4)
WIDTHS = (1, 2, 4, 8)
TAG_BYTES, SAMPLE_BYTES, LONGEST_NUMBER = 16, 16, 4

Side = Literal["client", "server"]


class Version(NamedTuple):
    number: int
    salt: bytes
    label: str
    initial_type: int


# A version may be given as 1 or 2, or by its number on the wire.
VERSIONS = {
    1: Version(V1, bytes.fromhex("38762cf7f55934b34d179ae6a4c80cadccbb7f0a"), "quic", 0),
    2: Version(V2, bytes.fromhex("0dede3def700a6db819381be6e269dcbf9bd2ed9"), "quicv2", 1),
}
VERSIONS[V2] = VERSIONS[2]


class Opened(NamedTuple):
    version: int
    dcid: bytes
    scid: bytes
    token: bytes
    number: int
    frames: bytes
    # The packets that follow in the same datagram.
    rest: bytes


def expand(secret: bytes, label: str, size: int) -> bytes:
    info = size.to_bytes(2, "big") + vector(1, f"tls13 {label}".encode()) + vector(1, b"")
    return hmac.digest(secret, info + b"\1", "sha256")[:size]


class Keys:
    def __init__(self, dcid: bytes, side: Side, version: int) -> None:
        _, salt, label, _ = VERSIONS[version]
        secret = expand(hmac.digest(salt, dcid, "sha256"), f"{side} in", 32)
        self.aead = AESGCM(expand(secret, f"{label} key", 16))
        self.iv = expand(secret, f"{label} iv", 12)
        self.header = Cipher(algorithms.AES(expand(secret, f"{label} hp", 16)), modes.ECB())

    def nonce(self, number: int) -> bytes:
        return xor(self.iv, number.to_bytes(12, "big"))

    def mask(self, from_number_on: bytes) -> bytes:
        mask = self.header.encryptor().update(from_number_on[LONGEST_NUMBER:][:SAMPLE_BYTES])
        return bytes([mask[0] & 0x0F]) + mask[1:]


def xor(data: bytes, mask: bytes) -> bytes:
    return bytes(one ^ other for one, other in zip(data, mask, strict=False))


def varint(value: int, width: int = 1) -> bytes:
    size = next(size for size in WIDTHS if size >= width and value < 1 << 8 * size - 2)
    return (WIDTHS.index(size) << 8 * size - 2 | value).to_bytes(size, "big")


def read_varint(source: BytesIO) -> int:
    first = source.read(1)[0]
    return int.from_bytes(bytes([first & 0x3F]) + source.read(WIDTHS[first >> 6] - 1), "big")


def crypto(offset: int, data: bytes, width: int = 1) -> bytes:
    return b"\6" + varint(offset, width) + varint(len(data), width) + data


def ack(largest: int = 0, ranges: int = 0, ecn: Sequence[int] = (), width: int = 1) -> bytes:
    """Acknowledges every other packet, down from the largest."""
    numbers = (largest, 0, ranges, 0, *(0, 0) * ranges, *ecn)
    return (b"\3" if ecn else b"\2") + b"".join(varint(number, width) for number in numbers)


def long_header(kind: int, dcid: bytes, scid: bytes, version: int = 1, flags: int = 0x40) -> bytes:
    """Up to the end of the IDs. `flags` are the first byte's fixed bit and low four bits."""
    number, _, _, initial_type = VERSIONS[version]
    first = 0x80 | (kind + initial_type) % 4 << 4 | flags
    return bytes([first]) + number.to_bytes(4, "big") + vector(1, dcid) + vector(1, scid)


def opaque_packet(kind: int, dcid: bytes, scid: bytes, body: bytes, version: int = 1) -> bytes:
    """A 0-RTT or Handshake packet, whose body is noise to anyone on the path."""
    return long_header(kind, dcid, scid, version) + varint(len(body)) + body


def initial(
    dcid: bytes,
    scid: bytes,
    frames: bytes | Sequence[bytes],
    number: int = 0,
    version: int = 1,
    token: bytes = b"",
    size: int = 1200,
    *,
    side: Side = "client",
    first_dcid: bytes | None = None,
    number_bytes: int = 4,
    width: int = 1,
    fixed_bit: bool = True,
) -> bytes:
    """Padded up to `size`. The keys come from `first_dcid`, where that is not `dcid`."""
    payload = frames if isinstance(frames, bytes) else b"".join(frames)
    header = long_header(INITIAL, dcid, scid, version, fixed_bit << 6 | number_bytes - 1)
    header += varint(len(token), width) + token
    length_bytes = max(width, 2) if size else width
    room = max(size - len(header) - length_bytes - TAG_BYTES, LONGEST_NUMBER) - number_bytes
    payload = payload.ljust(room, PADDING)
    header += varint(number_bytes + len(payload) + TAG_BYTES, length_bytes)
    sent_number = number.to_bytes(8, "big")[-number_bytes:]
    keys = Keys(dcid if first_dcid is None else first_dcid, side, version)
    sealed = keys.aead.encrypt(keys.nonce(number), payload, header + sent_number)
    mask = keys.mask(sent_number + sealed)
    return xor(header[:1], mask) + header[1:] + xor(sent_number, mask[1:]) + sealed


def open_initial(packet: bytes, dcid: bytes, side: Side) -> Opened:
    """`dcid` is the one that the client first chose, and `side` the sender. Checks the tag."""
    source = BytesIO(packet)
    version = int.from_bytes(source.read(5)[1:], "big")
    ids = [source.read(source.read(1)[0]) for _ in range(2)]
    token = source.read(read_varint(source))
    length = read_varint(source)
    header, protected = packet[: source.tell()], source.read(length)
    keys = Keys(dcid, side, version)
    mask = keys.mask(protected)
    first = xor(header[:1], mask)
    sent_number = xor(protected[: (first[0] & 3) + 1], mask[1:])
    number = int.from_bytes(sent_number, "big")
    sealed = protected[len(sent_number) :]
    frames = keys.aead.decrypt(keys.nonce(number), sealed, first + header[1:] + sent_number)
    return Opened(version, ids[0], ids[1], token, number, frames, source.read())
