# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Time to decrypt and judge a QUIC Initial, and the share of a core that a flood of them gets."""

import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from random import Random

from support.quic import PADDING, PING, crypto, initial

import frames
import product
from addresses import SEED
from driver import Result, drive_tc
from name_packets import check_names_read, pinned_filter
from names import unlisted_names
from table import Lines, Row, Table, at_most

# More than the filter remembers, so that each is new to it every time that it comes round.
CONNECTIONS = 10_000
BUDGET_WORDS = 3
CHROME_DATAGRAM_BYTES, CHROME_FRAMES_BYTES, CHROME_CUTS = 1250, 1200, 8

# QUIC adds transport parameters, and has no use for the extensions of TLS 1.2.
POST_QUANTUM = {
    **{kind: size for kind, size in frames.EXTENSIONS.items() if kind not in (11, 23, 35, 65281)},
    57: 100,
}
CLASSIC = {**POST_QUANTUM, 51: 38}

Flight = Callable[[str, Random], list[bytes]]


def classic(name: str, random: Random) -> list[bytes]:
    hello = frames.client_hello(name, random, CLASSIC)
    return [initial(random.randbytes(8), random.randbytes(8), crypto(0, hello))]


def scrambled(hello: bytes, start: int, end: int, random: Random) -> bytes:
    """A part of the hello in pieces, shuffled among PING frames and runs of padding."""
    cuts = [start, *sorted(random.sample(range(start + 1, end), CHROME_CUTS)), end]
    parts = [crypto(first, hello[first:last]) for first, last in pairwise(cuts)]
    parts += [PING] * random.randint(2, 10)
    parts += [PADDING * ((CHROME_FRAMES_BYTES - sum(map(len, parts))) // CHROME_CUTS)] * CHROME_CUTS
    random.shuffle(parts)
    return b"".join(parts)


def chrome(name: str, random: Random) -> list[bytes]:
    hello, dcid = frames.client_hello(name, random, POST_QUANTUM), random.randbytes(8)
    return [
        initial(dcid, b"", scrambled(hello, start, end, random), number, size=CHROME_DATAGRAM_BYTES)
        for number, (start, end) in enumerate(pairwise((0, len(hello) // 2, len(hello))), 1)
    ]


def connections(flight: Flight) -> list[bytes]:
    random = Random(SEED)
    return [
        frames.udp(flow, 443, datagram)
        for flow, name in enumerate(unlisted_names(CONNECTIONS))
        for datagram in flight(name, random)
    ]


def time_without_budget(packets: list[bytes], pin: Path) -> Result:
    (ours,) = drive_tc("time", packets, [pin], product.PINS / "quic_scratch", BUDGET_WORDS)
    ours.check(listed=False)
    check_names_read("quic_names", 0, ours.sent * CONNECTIONS // len(packets))
    return ours


def initial_row(name: str, description: str, flight: Flight) -> Row:
    def measure() -> Lines:
        with pinned_filter() as pin:
            ours = time_without_budget(connections(flight), pin)
        cells = description, f"{ours.empty_ns:.1f}", ours.cell()
        yield [*cells, *at_most(ours.net_ns, 10_000, " ns")]

    return Row(name, measure)


def measure_flood() -> Lines:
    packets = connections(classic)
    with pinned_filter() as pin:
        each = time_without_budget(packets, pin)
        (flood,) = drive_tc("time", packets, [pin])
        flood.check(listed=False)
        counters = product.counters()
    # The rest repeat an Initial that the filter still remembers judging.
    decrypted, excess = counters["quic_names"] - each.sent, counters["quic_over_budget"]
    if not 0 < decrypted < excess:
        sys.exit(f"wrong counts: {decrypted} Initials were decrypted and {excess} over budget")
    percent = 100 * decrypted * each.net_ns / (flood.sent * flood.gross_ns)
    cells = f"{flood.sent:,}", f"{decrypted:,}", f"{excess:,}", f"{percent:.1f}%"
    yield [*cells, *at_most(percent, 10, "%")]


TABLE = Table(
    "Nanoseconds a QUIC Initial with 1M names loaded and the budget lifted, net (gross). "
    "Each connection has a new ID, and its name comes last.",
    ["Traffic", "Empty", "bloomxdp", "Target", "Result"],
    [
        initial_row("quic-initial", "A classic hello, padded to 1,200 bytes", classic),
        initial_row("quic-chrome", "Each of a post-quantum pair, frames shuffled", chrome),
    ],
)

FLOOD_TABLE = Table(
    "One core's share spent decrypting while incoming Initials keep it busy. "
    "That includes what the budget saved up before and between the rounds.",
    ["Initials", "Decrypted", "Over budget", "Share", "Target", "Result"],
    [Row("quic-flood", measure_flood)],
)
