# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Addresses of both families as points on one number line, with IPv6 far above IPv4."""

import socket
from typing import NamedTuple


class Span(NamedTuple):
    """The addresses from first to last, both included."""

    first: int
    last: int


class Family(NamedTuple):
    code: socket.AddressFamily
    bits: int
    first: int

    @property
    def last(self) -> int:
        return self.first + (1 << self.bits) - 1

    def clamp(self, address: int) -> int:
        return max(self.first, min(address, self.last))


IPV4 = Family(socket.AF_INET, 32, 0)
IPV6 = Family(socket.AF_INET6, 128, 1 << 128)


def family_of(address: int) -> Family:
    return IPV6 if address >= IPV6.first else IPV4


def parse(text: str) -> int:
    family = IPV6 if ":" in text else IPV4
    return family.first + int.from_bytes(socket.inet_pton(family.code, text), "big")


def pack(address: int) -> bytes:
    family = family_of(address)
    return (address - family.first).to_bytes(family.bits // 8, "big")


def show(address: int) -> str:
    return socket.inet_ntop(family_of(address).code, pack(address))


def network(address: int, prefix: int) -> Span:
    size = 1 << (family_of(address).bits - prefix)
    first = address - address % size
    return Span(first, first + size - 1)


def parse_span(text: str) -> Span:
    """Read an address, a CIDR or a range."""
    if "/" in text:
        address, prefix = text.split("/")
        return network(parse(address), int(prefix))
    first, _, last = text.partition("-")
    return Span(parse(first), parse(last or first))


def edges(span: Span) -> list[int]:
    """The addresses at, just inside and just outside both ends, and the middle one."""
    family = family_of(span.first)
    near = [end + step for end in span for step in (-1, 0, 1)] + [sum(span) // 2]
    return [address for address in near if family.first <= address <= family.last]
