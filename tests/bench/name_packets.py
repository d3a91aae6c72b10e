# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Time a packet at TC: the program that `load` attached, with a million names."""

import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

import frames
import product
from addresses import SEED
from driver import Result, drive_tc
from loading import MILLION
from names import name_list, random_names, unlisted_names
from sandbox import TOOLS, pin_folder, run
from table import Lines, Row, Table, at_least, at_most

MESSAGES = 50_000


@contextmanager
def pinned_filter() -> Iterator[Path]:
    with pin_folder() as folder, product.loaded(name_list(MILLION)):
        product.pin_tc_program(folder / "bloomxdp")
        yield folder / "bloomxdp"


def pin_trie(path: Path) -> None:
    names = [frames.wire_name(name)[::-1] for name in random_names(MILLION)]
    key, keys = struct.Struct(f"I{max(map(len, names))}s"), Path("keys")
    keys.write_bytes(b"".join(key.pack(8 * len(name), name) for name in names))
    run(TOOLS / "name_trie", str(key.size), keys, path)
    keys.unlink()


def check_names_read(counter: str, before: int, expected: int) -> None:
    """A request that the filter failed to read would pass too, and sooner."""
    if (read := product.counters()[counter] - before) != expected:
        sys.exit(f"wrong counts: {counter} rose by {read}, not {expected}")


def race_queries(names: Iterator[str], pins: list[Path], listed: bool) -> list[Result]:
    queries = [frames.udp(flow, 53, frames.dns_query(name)) for flow, name in enumerate(names)]
    before = product.counters()["dns_names"]
    results = drive_tc("time", queries, pins)
    for result in results:
        result.check(listed)
    check_names_read("dns_names", before, results[-1].sent)
    return results


def dns_row(name: str, listed: bool) -> Row:
    def measure() -> Lines:
        names = random_names(MILLION) if listed else unlisted_names(MILLION)
        with pinned_filter() as pin:
            pin_trie(pin.with_name("lpm"))
            trie, ours = race_queries(names, [pin.with_name("lpm"), pin], listed)
        ratio = trie.net_ns / ours.net_ns
        cells = f"{ours.empty_ns:.1f}", trie.cell(), ours.cell(), f"{ratio:.2f}×"
        yield [*cells, *at_least(ratio, 3, "×")]

    return Row(name, measure)


@dataclass
class Traffic:
    description: str
    # The frames of one message, from a flow's number, a name and a source of bytes.
    make: Callable[[int, str, Random], list[bytes]]
    counter: str | None = None  # which counts each message's name
    target_ns: float | None = None
    listed: bool = False

    def measure(self) -> Lines:
        random = Random(SEED)
        names = islice(random_names(MILLION), MESSAGES) if self.listed else unlisted_names(MESSAGES)
        messages = [self.make(flow, name, random) for flow, name in enumerate(names)]
        packets = len(messages[0])
        with pinned_filter() as pin:
            (ours,) = drive_tc("time", [frame for parts in messages for frame in parts], [pin])
            ours.check(self.listed)
            if self.counter:
                check_names_read(self.counter, 0, ours.sent // packets)
        size = sum(len(frame) for parts in messages for frame in parts) / MESSAGES
        whole = ours.times(packets)
        cells = self.description, f"{size:.0f}", f"{whole.empty_ns:.1f}", whole.cell()
        yield [*cells, *at_most(whole.net_ns, self.target_ns, " ns")]


def hello(name: str, random: Random) -> bytes:
    return frames.tls_record(frames.client_hello(name, random))


WHOLE_HELLO = Traffic(
    "Post-quantum ClientHello, name last, as one GSO packet",
    lambda flow, name, random: [frames.tcp(flow, 443, hello(name, random))],
    "tls_names",
)
REQUEST = Traffic(
    "A browser's GET",
    lambda flow, name, _: [frames.tcp(flow, 80, frames.http_request(name))],
    "http_names",
)
TRAFFIC = {
    "tls-hello": WHOLE_HELLO,
    "tls-listed": replace(WHOLE_HELLO, description="The same, blocked", listed=True),
    "tls-hello-split": Traffic(
        "A clean one in two segments, both together",
        lambda flow, name, random: frames.segments(flow, 443, hello(name, random)),
        "tls_names",
    ),
    "http-request": REQUEST,
    "http-listed": replace(REQUEST, description="The same, blocked", listed=True),
    "tcp-segment": Traffic(
        "Random bytes in mid-stream, from a client",
        lambda flow, _, random: [frames.tcp(flow, 443, random.randbytes(frames.SEGMENT_BYTES))],
    ),
    "udp-other": Traffic(
        "1,300 random bytes to port 443",
        lambda flow, _, random: [frames.udp(flow, 443, random.randbytes(1300))],
        target_ns=10,
    ),
}

DNS_TABLE = Table(
    "Nanoseconds a DNS query with 1M names loaded, net (gross). The ratio is of net times.",
    ["Empty", "LPM of reversed names", "bloomxdp", "Ratio", "Target", "Result"],
    [dns_row("dns-clean", listed=False), dns_row("dns-listed", listed=True)],
)

OTHER_TABLE = Table(
    "Nanoseconds for other traffic at TC with 1M names loaded, net (gross).",
    ["Traffic", "Frame bytes", "Empty", "bloomxdp", "Target", "Result"],
    [Row(name, traffic.measure) for name, traffic in TRAFFIC.items()],
)
