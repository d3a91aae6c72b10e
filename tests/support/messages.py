# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Builders for DNS queries (RFC 1035), ClientHellos (RFC 8446) and HTTP/1 requests (RFC 9112).

Text is Latin-1, so that a test can put any byte in a name.
"""

import struct
from collections.abc import Sequence
from random import Random

DNS_PORT, DNS_RESPONSE, DNS_RECURSION_DESIRED = 53, 0x8000, 0x0100
SERVER_NAME, ALPN, PADDING, SUPPORTED_VERSIONS, KEY_SHARE, GREASE = 0, 16, 21, 43, 51, 0x3A3A
X25519_MLKEM768, POST_QUANTUM_KEY_BYTES = 0x11EC, 1216
LONGEST_NAME = ".".join(("a" * 63, "b" * 63, "c" * 63, "d" * 56, "test"))


def vector(length_bytes: int, data: bytes) -> bytes:
    return len(data).to_bytes(length_bytes, "big") + data


def dns_message(name: str, flags: int = DNS_RECURSION_DESIRED, edns: bool = False) -> bytes:
    labels = b"".join(vector(1, label.encode("latin-1")) for label in name.split(".") if label)
    header = struct.pack("!6H", 0x1234, flags, 1, 0, 0, edns)
    cookie = struct.pack("!H", 10) + vector(2, bytes(range(8)))
    options = struct.pack("!xHHI", 41, 1232, 0) + vector(2, cookie) if edns else b""
    return header + labels + struct.pack("!xHH", 1, 1) + options


def dns_over_tcp(*messages: bytes) -> bytes:
    return b"".join(vector(2, message) for message in messages)


def extension(kind: int, body: bytes) -> bytes:
    return struct.pack("!H", kind) + vector(2, body)


def server_name(name: str) -> bytes:
    return extension(SERVER_NAME, vector(2, b"\0" + vector(2, name.encode("latin-1"))))


def browser_extensions(key_bytes: int = 32) -> list[bytes]:
    key = struct.pack("!H", X25519_MLKEM768) + vector(2, Random(0).randbytes(key_bytes))
    return [
        extension(GREASE, b""),
        extension(SUPPORTED_VERSIONS, vector(1, b"\3\4\3\3")),
        extension(ALPN, vector(2, vector(1, b"h2") + vector(1, b"http/1.1"))),
        extension(KEY_SHARE, vector(2, key)),
        extension(PADDING, bytes(17)),
    ]


def hello_of(extensions: Sequence[bytes] | None, session: bytes = bytes(32)) -> bytes:
    """The handshake message alone, as QUIC carries it. TLS puts it in records."""
    body = b"\3\3" + bytes(range(32)) + vector(1, session)
    body += vector(2, b"\x13\x01\x13\x02\xc0\x2b") + vector(1, b"\0")
    if extensions is not None:
        body += vector(2, b"".join(extensions))
    return b"\1" + vector(3, body)


def client_hello(name: str | None, shuffle: Random | None = None, key_bytes: int = 32) -> bytes:
    """The name comes last unless the extensions are shuffled."""
    extensions = browser_extensions(key_bytes) + ([server_name(name)] if name else [])
    if shuffle:
        shuffle.shuffle(extensions)
    return hello_of(extensions)


def records(handshake: bytes, size: int = 16384) -> bytes:
    starts = range(0, len(handshake), size)
    return b"".join(b"\x16\3\1" + vector(2, handshake[at : at + size]) for at in starts)


def request(
    host: str | None,
    target: str = "/",
    method: str = "GET",
    headers: Sequence[str] = (),
    body: bytes = b"",
) -> bytes:
    """`headers` come before Host."""
    lines = [f"{method} {target} HTTP/1.1", *headers]
    lines += [f"Host: {host}"] if host else []
    lines += [f"Content-Length: {len(body)}"] if body else []
    return "\r\n".join([*lines, "Accept: */*", "", ""]).encode("latin-1") + body


def chunked_post(host: str, *chunks: bytes) -> bytes:
    head = request(host, "/upload", "POST", ["Transfer-Encoding: chunked"])
    return head + b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in (*chunks, b""))
