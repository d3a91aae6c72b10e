# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeded lines for lists, in shapes that strain different parts of a lookup."""

from collections.abc import Callable
from random import Random

from .addresses import IPV4, IPV6, Family, family_of, network, parse, show

Shape = Callable[[Random, Family], str]

CROWDED = {IPV4: parse("198.51.96.0"), IPV6: parse("2001:db8:0:1:ffff:ffff:ffff:f800")}
PUBLIC = {IPV4: (parse("11.0.0.0"), 30), IPV6: (parse("2001:db8::"), 96)}


def anywhere(rng: Random, family: Family) -> int:
    return rng.randint(family.first, family.last)


def cidr(address: int, prefix: int) -> str:
    return f"{show(network(address, prefix).first)}/{prefix}"


def entry_at(rng: Random, address: int, max_bits: int) -> str:
    """A host, CIDR or range of up to 2**max_bits addresses."""
    family = family_of(address)
    bits = rng.randint(0, max_bits)
    last = family.clamp(address + rng.randrange(1 << bits))
    return rng.choice(
        [show(address), cidr(address, family.bits - bits), f"{show(address)}-{show(last)}"]
    )


def hosts(rng: Random, family: Family) -> str:
    return show(anywhere(rng, family))


def scattered(rng: Random, family: Family) -> str:
    """Small enough that most of the space stays unlisted."""
    return entry_at(rng, anywhere(rng, family), family.bits - 16)


def any_size(rng: Random, family: Family) -> str:
    return entry_at(rng, anywhere(rng, family), family.bits)


def overlapping(rng: Random, family: Family) -> str:
    """Piled into 4,096 addresses, which for IPv6 straddle a /64 boundary."""
    return entry_at(rng, CROWDED[family] + rng.randrange(4096), 6)


def clustered(rng: Random, family: Family) -> str:
    """Sharing a prefix of any length, which defeats an index on the leading bits."""
    offset = rng.getrandbits(rng.randint(8, family.bits - 8))
    return entry_at(rng, CROWDED[family] ^ offset, 3)


def extremes(rng: Random, family: Family) -> str:
    """Around both ends of the space, and the middle, where a signed comparison wraps."""
    anchor = rng.choice([family.first, (family.first + family.last) // 2, family.last])
    return entry_at(rng, family.clamp(anchor + rng.randint(-300, 300)), 5)


def word_boundaries(rng: Random, family: Family) -> str:
    """Nested prefixes that end beside a 16-, 32- or 64-bit boundary."""
    prefixes = (15, 16, 17, 31, 32) if family is IPV4 else (32, 33, 63, 64, 65, 96, 127, 128)
    prefix = rng.choice(prefixes)
    return cidr(CROWDED[family] ^ (rng.getrandbits(7) << (family.bits - prefix)), prefix)


SHAPES = (hosts, scattered, any_size, overlapping, clustered, extremes, word_boundaries)


def lines(rng: Random, shape: Shape, count: int, *families: Family) -> list[str]:
    return [shape(rng, rng.choice(families or (IPV4, IPV6))) for _ in range(count)]


def spaced_addresses(family: Family, count: int, dense: bool = False) -> list[int]:
    """Distinct public addresses, no two adjacent, so that none merge into a range."""
    first, bits = PUBLIC[family]
    rng = Random(count)
    found = set(range(count)) if dense else set()
    while len(found) < count:
        found.add(rng.getrandbits(bits - 1))
    addresses = [first + 2 * n for n in sorted(found)]
    rng.shuffle(addresses)
    return addresses
