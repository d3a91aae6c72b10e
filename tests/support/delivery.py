# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What gets through a link, judged by its sockets and not by the filter's own counters."""

import select
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from socket import socket
from threading import Event

from .lan import OTHER_V4, OTHER_V6, REMOTE_V4, REMOTE_V6, Lan, readable
from .process import wait_until

LISTED, UNLISTED = (REMOTE_V4, REMOTE_V6), (OTHER_V4, OTHER_V6)
MODES = ("native", "generic", "tc")


def assert_filters(lan: Lan, size: int = 32) -> None:
    """A listed datagram has not arrived once an unlisted one, sent after it, has been and gone."""
    for listed, unlisted in zip(LISTED, UNLISTED, strict=True):
        with lan.sockets(listed) as (theirs, ours):
            theirs.send(bytes(size))
            lan.assert_reachable(unlisted, size)
            assert not readable(ours), f"a datagram from {listed} got through"


def assert_open(lan: Lan) -> None:
    for source in LISTED:
        lan.assert_reachable(source)


def drain(udp: socket) -> int:
    count = 0
    while readable(udp):
        udp.recv(64)
        count += 1
    return count


@dataclass
class Tally:
    """Each round is one datagram that should be dropped, then one that should arrive."""

    rounds: int = 0
    leaked: int = 0
    arrived: int = 0

    @property
    def lost(self) -> int:
        return self.rounds - self.arrived


@contextmanager
def steady_traffic(lan: Lan, blocked: str = REMOTE_V4) -> Iterator[Tally]:
    """Traffic flows from before the block until after it, one round in flight at a time."""
    tally, stop = Tally(), Event()

    def send() -> None:
        with lan.sockets(blocked) as (bad, leaks), lan.sockets(OTHER_V4) as (good, arrivals):
            while not stop.is_set():
                bad.send(b"x")
                good.send(b"x")
                # A datagram that comes later than this is counted in the next round.
                select.select([arrivals], [], [], 2)
                tally.arrived += drain(arrivals)
                tally.leaked += drain(leaks)
                tally.rounds += 1

    def let_flow() -> None:
        goal = tally.arrived + 10
        wait_until(lambda: tally.arrived >= goal or sender.done(), "traffic flows")

    lan.assert_reachable(OTHER_V4)
    with ThreadPoolExecutor() as pool:
        sender = pool.submit(send)
        try:
            let_flow()
            yield tally
            let_flow()
        finally:
            stop.set()
        sender.result()
