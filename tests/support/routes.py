# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The way from a client to a server, with the filtered host at either end or in the middle."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .lan import PEER_V4, PEER_V6, Lan
from .network import Namespace, add_addresses, connect
from .packets import HOST_V4, HOST_V6
from .process import run
from .product import Interface

# Where the filter is: on the client, on the server, or on one side of a masquerading router.
PLACES = ("client", "server", "lan", "wan")
VERSIONS = (4, 6)

WAN_ROUTER = {4: "203.0.113.1", 6: "2001:db8:1::1"}
WAN_SERVER = {4: "203.0.113.2", 6: "2001:db8:1::2"}
MASQUERADE = """
table inet nat {
    chain out { type nat hook postrouting priority srcnat; oifname "wan0" masquerade; }
}
"""


class Route(NamedTuple):
    interface: Interface
    client: Namespace  # its link is always eth0
    server: Namespace
    server_link: str
    addresses: dict[int, str]  # the server's, by IP version


def make_router(lan: Lan, outside: Namespace) -> None:
    connect(lan.host, outside, "wan0")
    for end, addresses in ((lan.host, WAN_ROUTER), (outside, WAN_SERVER)):
        add_addresses(end, "wan0", f"{addresses[4]}/24", f"{addresses[6]}/64")
    # A router asks for its neighbours from a link-local address.
    add_addresses(lan.host, "wan0", "fe80::1/64")
    add_addresses(outside, "wan0", "fe80::2/64")
    lan.peer.ip(
        f"route add {WAN_SERVER[4]} via {HOST_V4} src {PEER_V4}",
        f"route add {WAN_SERVER[6]} via {HOST_V6} src {PEER_V6}",
    )
    lan.host.set("ipv4/ip_forward", 1)
    lan.host.set("ipv6/conf/all/forwarding", 1)
    run(*lan.host.enter, "nft", "-f", "-", input=MASQUERADE)


@contextmanager
def routed(lan: Lan, place: str) -> Iterator[Route]:
    if place == "client":
        yield Route(lan.interface, lan.host, lan.peer, "eth0", {4: PEER_V4, 6: PEER_V6})
    elif place == "server":
        yield Route(lan.interface, lan.peer, lan.host, "eth0", {4: HOST_V4, 6: HOST_V6})
    else:
        outside = Namespace("outside")
        try:
            make_router(lan, outside)
            wan0 = Interface(lan.interface.bloomxdp, "wan0")
            interface = {"lan": lan.interface, "wan": wan0}[place]
            yield Route(interface, lan.peer, outside, "wan0", WAN_SERVER)
        finally:
            outside.delete()


def disable_offload(namespace: Namespace, link: str) -> None:
    """Checksums and segments are then made in software, as they would be on a wire."""
    features = ("tx", "off", "rx", "off", "tso", "off", "gso", "off")
    run(*namespace.enter, "ethtool", "--offload", link, *features)
