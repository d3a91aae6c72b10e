# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Giving and listing bans, and a model of what they cover."""

from collections.abc import Iterable
from random import Random
from typing import Any

from .addresses import IPV4, IPV6, Family, family_of, network, parse, show
from .process import Result
from .product import Bloomxdp

# A ban is its first address and its prefix length.
Ban = tuple[int, int]


def text(ban: Ban) -> str:
    return f"{show(ban[0])}/{ban[1]}"


def read(target: str) -> Ban:
    address, _, prefix = target.partition("/")
    return parse(address), int(prefix or family_of(parse(address)).bits)


def feed(bloomxdp: Bloomxdp, command: str, targets: Iterable[str], **options: Any) -> Result:
    return bloomxdp(command, "-", input="".join(f"{target}\n" for target in targets), **options)


def expiries(bloomxdp: Bloomxdp) -> dict[str, str]:
    rows = (line.split("\t") for line in bloomxdp("bans").stdout.splitlines())
    return {target: expiry for target, expiry, _ in rows}


def ban_around(address: int, prefix: int) -> Ban:
    return network(address, prefix).first, prefix


def random_address(rng: Random, family: Family) -> int:
    return family.first + rng.getrandbits(family.bits)


def random_ban(rng: Random) -> Ban:
    """Narrow enough for a hundred thousand of them to leave most addresses free."""
    family = rng.choice((IPV4, IPV6))
    prefix = rng.choice((family.bits, rng.randint(20, family.bits)))
    return ban_around(random_address(rng, family), prefix)


def covers(bans: set[Ban], address: int) -> bool:
    bits = family_of(address).bits
    return any((address >> free << free, bits - free) in bans for free in range(bits + 1))


def hosts(count: int, first: str = "11.0.0.0") -> list[str]:
    start = parse(first)
    return [show(start + 2 * number) for number in range(count)]
