# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Real traffic between a filtered host and one peer."""

import select
from collections.abc import Iterator
from contextlib import contextmanager
from socket import socket

from .network import Namespace, add_addresses
from .packets import HOST_V4, HOST_V6
from .process import wait_until
from .product import Interface

PEER_V4, PEER_V6, PEER_LINK_LOCAL = "192.168.77.2", "fd77::2", "fe80::2"

# The peer also plays two distant hosts of each family, from the documentation ranges.
REMOTE_V4, REMOTE_V6 = "198.51.100.9", "2001:db8:9::9"
OTHER_V4, OTHER_V6 = "198.51.100.10", "2001:db8:9::a"


def host_address_for(source: str) -> str:
    return HOST_V6 if ":" in source else HOST_V4


class Lan:
    def __init__(self, interface: Interface, peer: Namespace) -> None:
        self.interface = interface
        self.host = interface.bloomxdp.namespace
        self.peer = peer
        name = interface.name
        add_addresses(self.host, name, f"{HOST_V4}/24", f"{HOST_V6}/64", "fe80::1/64")
        add_addresses(peer, name, f"{PEER_V4}/24", f"{PEER_V6}/64", f"{PEER_LINK_LOCAL}/64")
        add_addresses(peer, name, REMOTE_V4, OTHER_V4, REMOTE_V6, OTHER_V6)
        # These are not default routes, so the peer is not spared as a gateway.
        self.host.ip(
            f"route add 198.51.100.0/24 via {PEER_V4}",
            f"route add 2001:db8:9::/64 via {PEER_LINK_LOCAL} dev {name}",
        )

    def forget_neighbours(self) -> None:
        for end in (self.host, self.peer):
            end.ip(f"neighbour flush dev {self.interface.name}")

    @contextmanager
    def sockets(self, source: str) -> Iterator[tuple[socket, socket]]:
        """The peer's socket at `source` and the host's, connected to each other."""
        with (
            self.peer.udp_socket(source) as theirs,
            self.host.udp_socket(host_address_for(source)) as ours,
        ):
            theirs.connect(ours.getsockname())
            ours.connect(theirs.getsockname())
            yield theirs, ours

    def assert_reachable(self, source: str, size: int = 32) -> None:
        """A datagram goes from `source` to the host, and back."""
        message = b"x" * size
        with self.sockets(source) as (theirs, ours):
            theirs.send(message)
            ours.send(ours.recv(size))
            assert theirs.recv(size) == message

    def assert_blocked(self, source: str, size: int = 32) -> None:
        before = self.interface.counters()["dropped_packets"]
        with self.sockets(source) as (theirs, ours):
            theirs.send(b"x" * size)
            wait_until(
                lambda: readable(ours) or self.interface.counters()["dropped_packets"] > before,
                "the datagram is dropped or delivered",
            )
            assert not readable(ours), f"a datagram from {source} got through"


def readable(udp: socket) -> bool:
    return bool(select.select([udp], [], [], 0)[0])
