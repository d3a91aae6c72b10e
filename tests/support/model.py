# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The documented verdict rules, written as plainly as they can be.

The product merges all lists into one image. The model keeps them apart and asks each in turn,
so the two have no algorithm in common.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from .addresses import Span, parse, parse_span

LOCAL_USE_BLOCKS = (
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "224.0.0.0/4",
    "::",
    "::1",
    "fc00::/7",
    "fe80::/10",
    "ff00::/8",
)
LOCAL_USE = [parse_span(block) for block in LOCAL_USE_BLOCKS]
IPV4_MAPPED = parse_span("::ffff:0:0/96")
STRONGEST_FIRST = ("allow", "drop", "flag")


class Listed(NamedTuple):
    """A list as the command line names it."""

    action: str
    path: Path


class Verdict(NamedTuple):
    action: str
    list_name: str | None = None


PASS = Verdict("pass")


def read_entries(path: Path) -> Iterator[Span]:
    for line in path.read_text(errors="replace").splitlines():
        if not (words := re.split("[#;]", line)[0].split()):
            continue
        span = parse_span(words[0])
        if span.first == span.last and IPV4_MAPPED.first <= span.first <= IPV4_MAPPED.last:
            span = Span(span.first - IPV4_MAPPED.first, span.last - IPV4_MAPPED.first)
        yield span


def without_whole_blocks(entry: Span) -> Iterator[Span]:
    """What is left of an entry, less each local-use block that it covers whole."""
    first, last = entry
    for block in LOCAL_USE:
        if first <= block.first and block.last <= last:
            if first < block.first:
                yield Span(first, block.first - 1)
            first = block.last + 1
    if first <= last:
        yield Span(first, last)


class AddressSet:
    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self.firsts = [span.first for span in ordered]
        self.reach: list[int] = list(accumulate((span.last for span in ordered), max))

    def __contains__(self, address: int) -> bool:
        started = bisect_right(self.firsts, address)
        return started > 0 and self.reach[started - 1] >= address


class Model:
    def __init__(
        self, lists: Sequence[Listed], bogons: bool = False, lifelines: Iterable[str] = ()
    ) -> None:
        self.lifelines = {parse(address) for address in lifelines}
        self.entries: list[Span] = []
        self.rules: list[tuple[Verdict, AddressSet]] = []
        for action, path in sorted(lists, key=lambda item: STRONGEST_FIRST.index(item.action)):
            spans = list(read_entries(path))
            self.entries += spans
            if action != "allow" and not bogons:
                spans = [part for span in spans for part in without_whole_blocks(span)]
            self.rules.append((Verdict(action, str(path)), AddressSet(spans)))

    def judge(self, source: int) -> Verdict:
        for verdict, addresses in self.rules:
            if source in addresses:
                spared = verdict.action != "allow" and source in self.lifelines
                return PASS if spared else verdict
        return PASS
