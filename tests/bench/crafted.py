# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Lists made to cluster or collide, each against a random list of the same size and kind."""

import ctypes
import socket
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

import product
from addresses import BYTES, FAMILY, SEED, Prefixes, Words, clean_sources, flood_sources, parse
from driver import drive
from loading import alternate, load
from name_packets import race_queries
from names import random_names
from sandbox import pin_folder
from table import Lines, Row, Table, at_most

ENTRIES = 1 << 16
TARGET = 3
MAX_RULES_A_NAME = 100
# Public space: 32.0.0.0/3 and 2000::/3.
FIRST = {4: 1 << 29, 6: 1 << 125}
# XXH3 adds up a term for each 16 bytes of a 128-byte text, and then mixes the sum.
BLOCKS, BLOCK_BYTES, BLOCK_END = 8, 16, b".test"
XXH3_MIXER = 0x165667919E3779F9
CHOICE_BITS = 20

Entries = Callable[[], Iterable[str]]
Costs = dict[str, float]
Lookups = Callable[[list[str], Path], Costs]
# Terms of a hash, and for each the choices of blocks that give it.
Terms = tuple[Words, Words]


def entry(version: int, offset: int, host_bits: int = 0) -> str:
    number = (FIRST[version] + offset) >> host_bits << host_bits
    address = socket.inet_ntop(FAMILY[version], number.to_bytes(BYTES[version], "big"))
    return f"{address}/{8 * BYTES[version] - host_bits}" if host_bits else address


def strided(version: int, shift: int) -> list[str]:
    return [entry(version, index << shift) for index in range(ENTRIES)]


def scattered(version: int, host_bits: int = 0) -> list[str]:
    random = Random(SEED)
    return [entry(version, random.randrange(FIRST[version]), host_bits) for _ in range(ENTRIES)]


def nested(version: int, depth: int) -> list[str]:
    """Every prefix length around each of some addresses."""
    random = Random(SEED)
    middles = [random.randrange(FIRST[version]) for _ in range(ENTRIES // depth)]
    return [entry(version, middle, bits) for middle in middles for bits in range(depth)]


def write(name: str, lines: Iterable[str]) -> Path:
    path = Path(name).resolve()
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def address_costs(listed: Prefixes, file: Path) -> Costs:
    costs = {}
    with pin_folder() as folder, product.loaded(file):
        product.pin_attached_program(pin := folder / "bloomxdp")
        traffic = {"Unlisted": clean_sources(listed), "Listed": flood_sources(listed)}
        for label, sources in traffic.items():
            (result,) = drive("time", listed.version, sources, [pin])
            result.check(listed=label == "Listed")
            costs[label] = result.net_ns
    return costs


def name_costs(names: list[str], file: Path) -> Costs:
    with pin_folder() as folder, product.loaded(file):
        product.pin_tc_program(pin := folder / "bloomxdp")
        (result,) = race_queries(iter(names), [pin], listed=True)
    return {"Listed": result.net_ns}


def compared(measure: str, crafted: float, usual: float) -> list[str]:
    ratio = crafted / usual
    cells = f"{crafted:.1f}", f"{usual:.1f}", f"{ratio:.2f}×"
    return [measure, *cells, *at_most(ratio, TARGET, "×")]


def row(name: str, crafted: Entries, usual: Entries, costs: Lookups) -> Row:
    def measure() -> Lines:
        lists = [list(crafted()), list(usual())]
        files = [write(f"crafted-{at}.txt", lines) for at, lines in enumerate(lists)]
        loads = alternate(*(partial(load, [file]) for file in files))
        yield compared("Load, ms", *(cost.ms for cost in loads))
        ours, theirs = map(costs, lists, files)
        for label in ours:
            yield compared(f"{label}, ns", ours[label], theirs[label])

    return Row(f"crafted-{name}", measure)


def address_row(
    name: str, version: int, crafted: Callable[[int], list[str]], host_bits: int = 0
) -> Row:
    return row(
        f"ipv{version}-{name}",
        partial(crafted, version),
        partial(scattered, version, host_bits),
        lambda lines, file: address_costs(parse(version, lines), file),
    )


def random_blocks(count: int) -> list[bytes]:
    size = BLOCK_BYTES - len(BLOCK_END)
    letters = np.random.default_rng(SEED).integers(ord("a"), ord("z") + 1, count * size, np.uint8)
    return [block + BLOCK_END for block in letters.view(f"S{size}").tolist()]


def long_names(count: int) -> list[str]:
    blocks = random_blocks(count * BLOCKS)
    return [b"".join(blocks[index::count]).decode() for index in range(count)]


def xxh3_sums(texts: Iterable[bytes]) -> Words:
    """The hashes, with their final mixing undone."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype, xxh3.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t]
    sums: Words = np.fromiter((xxh3(text, len(text)) for text in texts), np.uint64)
    sums ^= sums >> np.uint64(32)
    sums *= np.uint64(pow(XXH3_MIXER, -1, 1 << 64))
    sums ^= sums >> np.uint64(37)
    return sums


def cancelling(one: Terms, other: Terms, bits: int) -> Terms:
    """The pairs whose sum ends in zero bits."""
    mask = np.uint64((1 << bits) - 1)
    order = np.argsort(other[0] & mask)
    have, wanted = other[0][order] & mask, -one[0] & mask
    starts = np.searchsorted(have, wanted)
    counts = np.searchsorted(have, wanted, side="right") - starts
    left = np.repeat(np.arange(len(wanted)), counts)
    right = order[np.arange(len(left)) + np.repeat(starts + counts - np.cumsum(counts), counts)]
    return one[0][left] + other[0][right], np.hstack([one[1][left], other[1][right]])


def colliding_names() -> list[str]:
    """About ENTRIES names of one hash, by Wagner's generalised birthday method."""
    blocks, sets = random_blocks(1 << CHOICE_BITS), []
    for place in range(BLOCKS):
        before, after = blocks[0] * place, blocks[0] * (BLOCKS - 1 - place)
        sums = xxh3_sums(before + block + after for block in blocks)
        sets.append((sums - sums[0], np.arange(len(blocks), dtype=np.uint64)[:, None]))
    for bits in (CHOICE_BITS, 2 * CHOICE_BITS, 64):
        sets = [cancelling(one, other, bits) for one, other in zip(sets[::2], sets[1::2])]
    names = [b"".join(blocks[choice] for choice in choices) for choices in sets[0][1].tolist()]
    if len(set(xxh3_sums(names))) != 1:
        sys.exit("the names that were crafted to collide do not")
    return [name.decode() for name in names]


def shared_suffix() -> list[str]:
    suffix = long_names(1)[0][5:]
    return [f"{index:05}{suffix}" for index in range(ENTRIES)]


def repeats() -> list[str]:
    return ["||repeated.test^", "@@||but.repeated.test^"] * (ENTRIES // 2)


def distinct_rules() -> list[str]:
    names = random_names(ENTRIES // 2)
    return [rule for name in names for rule in (f"||{name}^", f"@@||but.{name}^")]


def narrowed(names: Iterable[str]) -> list[str]:
    """Each exception holds only for its own line, so repeats cannot simply be merged."""
    return [f"||{name}^$denyallow=but.{name}" for name in names]


def rule_costs(rules: list[str], file: Path) -> Costs:
    return name_costs([rule[2 : rule.index("^")] for rule in rules if rule[0] == "|"], file)


TABLE = Table(
    f"About {ENTRIES:,} entries, unless the row says. Times a packet are net.",
    ["Measure", "Crafted", "Random", "Ratio", "Target", "Result"],
    [
        address_row("consecutive", 4, partial(strided, shift=0)),
        address_row("stride-256", 4, partial(strided, shift=8)),
        address_row("stride-8192", 4, partial(strided, shift=13)),
        address_row("nested", 4, partial(nested, depth=16), host_bits=8),
        address_row("bottom-bits", 6, partial(strided, shift=0)),
        address_row("top-bits", 6, partial(strided, shift=109)),
        address_row("nested", 6, partial(nested, depth=96), host_bits=80),
        row("names-suffix", shared_suffix, partial(long_names, ENTRIES), name_costs),
        row("names-repeats", repeats, distinct_rules, rule_costs),
        row(
            "names-narrowed",
            lambda: narrowed([*random_names(ENTRIES // MAX_RULES_A_NAME)] * MAX_RULES_A_NAME),
            lambda: narrowed(random_names(ENTRIES)),
            rule_costs,
        ),
        row("names-xxh3", colliding_names, partial(long_names, ENTRIES), name_costs),
    ],
)
