# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Address lists, and sources inside and outside them.

Addresses of both versions are held as two 64-bit halves, aligned to the left.
"""

import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sandbox import DATA
from table import Skipped

Words = NDArray[np.uint64]

FAMILY = {4: socket.AF_INET, 6: socket.AF_INET6}
BYTES = {4: 4, 6: 16}
# These hold the local-use blocks, which bloomxdp spares, so no source is drawn from them.
NOT_PUBLIC = {
    4: "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 "
    "192.168.0.0/16 224.0.0.0/3",
    6: "::/3 4000::/2 8000::/1",
}
HOST_MASKS = np.array([(1 << (64 - length)) - 1 for length in range(65)], np.uint64)
SEED = 1


@dataclass
class Prefixes:
    version: int
    halves: Words
    lengths: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lengths)

    def host_masks(self) -> Words:
        return HOST_MASKS[np.clip(self.lengths[:, None] - [0, 64], 0, 64)]

    def spans(self) -> tuple[Words, Words]:
        """The first and last upper half of each prefix."""
        first = self.halves[:, 0]
        return first, first | HOST_MASKS[np.minimum(self.lengths, 64)]

    def trie_keys(self) -> bytes:
        """In order, which fills a trie fastest and gives it its best locality."""
        order = np.argsort(self.halves[:, 0])
        lengths = self.lengths[order, None].astype(np.uint32).view(np.uint8)
        return np.hstack([lengths, octets(self.version, self.halves[order])]).tobytes()


@dataclass
class Blocklist:
    prefixes: Prefixes
    files: list[Path]


def octets(version: int, halves: Words) -> NDArray[np.uint8]:
    return halves.astype(">u8").view(np.uint8)[:, : BYTES[version]]


def parse(version: int, entries: Iterable[str]) -> Prefixes:
    packed, lengths = [], []
    for entry in entries:
        address, _, length = entry.partition("/")
        packed.append(socket.inet_pton(FAMILY[version], address).ljust(16, b"\0"))
        lengths.append(int(length or 8 * BYTES[version]))
    halves = np.frombuffer(b"".join(packed), ">u8").reshape(-1, 2).astype(np.uint64)
    return Prefixes(version, halves, np.array(lengths))


def not_public(version: int) -> Prefixes:
    return parse(version, NOT_PUBLIC[version].split())


def draw_outside(count: int, random: np.random.Generator, *avoided: Prefixes) -> Words:
    """Draws evenly from the gaps between the prefixes, which must cover both ends of the space."""
    first, last = np.hstack([prefixes.spans() for prefixes in avoided])
    order = np.argsort(first)
    reached, following = np.maximum.accumulate(last[order])[:-1], first[order][1:]
    sizes = np.where(following > reached, following - reached - np.uint64(1), np.uint64(0))
    ends = np.cumsum(sizes)
    # Searching in order is many times faster.
    places = np.sort(random.integers(ends[-1], size=count, dtype=np.uint64))
    gaps = np.searchsorted(ends, places, side="right")
    upper = random.permutation(following[gaps] - (ends[gaps] - places))
    return np.column_stack([upper, random.integers(1 << 64, size=count, dtype=np.uint64)])


def source_count(listed: Prefixes) -> int:
    return max(1 << 20, len(listed))


def clean_sources(listed: Prefixes, count: int = 0) -> bytes:
    random = np.random.default_rng(SEED + 1)
    halves = draw_outside(count or source_count(listed), random, listed, not_public(listed.version))
    return octets(listed.version, halves).tobytes()


def flood_sources(listed: Prefixes) -> bytes:
    """Every entry equally often, at a random address within it, in a random order."""
    random = np.random.default_rng(SEED + 2)
    chosen = random.permutation(source_count(listed)) % len(listed)
    noise = random.integers(1 << 64, size=(len(chosen), 2), dtype=np.uint64)
    halves = listed.halves[chosen] | (noise & listed.host_masks()[chosen])
    public = np.ones(len(halves), bool)
    for first, last in zip(*not_public(listed.version).spans()):
        public &= (halves[:, 0] < first) | (halves[:, 0] > last)
    return octets(listed.version, halves[public]).tobytes()


def plain_traffic(blocklist: Blocklist) -> dict[str, bytes]:
    return {"clean": clean_sources(blocklist.prefixes), "flood": flood_sources(blocklist.prefixes)}


def random_hosts(version: int, count: int) -> Prefixes:
    """Distinct public hosts, unsorted."""
    random = np.random.default_rng(SEED)
    halves = draw_outside(count + count // 50, random, not_public(version))
    if version == 4:
        halves &= ~HOST_MASKS[[32, 0]]
    _, distinct = np.unique(halves[:, 0], return_index=True)
    chosen = np.sort(distinct)[:count]
    return Prefixes(version, halves[chosen], np.full(count, 8 * BYTES[version]))


@cache
def random_list(version: int, count: int) -> Blocklist:
    hosts = random_hosts(version, count)
    packed, size = octets(version, hosts.halves).tobytes(), BYTES[version]
    path = Path(f"ipv{version}-{count}.txt").resolve()
    with path.open("w") as file:
        file.writelines(
            socket.inet_ntop(FAMILY[version], packed[at : at + size]) + "\n"
            for at in range(0, len(packed), size)
        )
    return Blocklist(hosts, [path])


def real_list(version: int, *names: str) -> Blocklist:
    files = [DATA / "lists" / name for name in names]
    entries: set[str] = set()
    for file in files:
        if not file.exists():
            raise Skipped(f"no lists/{file.name} in $BLOOMXDP_DATA")
        entries.update(re.findall(r"^[0-9a-f:./]+", file.read_text("latin-1"), re.MULTILINE))
    return Blocklist(parse(version, sorted(entries)), files)
