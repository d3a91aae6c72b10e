# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Devices other than a plain veth. Only the kernels of scripts/guest are sure to have them all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from .network import Namespace, add_addresses, connect
from .process import run

GUEST_NET = os.environ.get("BLOOMXDP_GUEST_NET", "")
WIREGUARD_PORT = 51820

needs_guest = pytest.mark.skipif(not GUEST_NET, reason="needs a guest; run 'make test-guest'")


def bring_up(end: Namespace, name: str) -> None:
    end.ip(f"link set {name} addrgenmode none", f"link set {name} up")


def add_refusing_veth(host: Namespace, peer: Namespace, name: str) -> None:
    """veth takes a multi-buffer program at any MTU, but not with fewer queues than its peer."""
    queues = f"name {name} numtxqueues 2 numrxqueues 1"
    host.ip(f"link add {queues} type veth peer {queues} netns {peer.name}")
    for end in (host, peer):
        bring_up(end, name)


@contextmanager
def virtio_cards(host: Namespace, peer: Namespace, name: str) -> Iterator[None]:
    """Borrows the guest's two cards, which are wired to each other."""
    cards = {"eth0": host, "eth1": peer}
    for card, end in cards.items():
        move = ("ip", "link", "set", card, "netns", end.name, "name", name)
        run("nsenter", f"--net={GUEST_NET}", *move)
        bring_up(end, name)
    try:
        yield
    finally:
        for card, end in cards.items():
            end.ip(f"link set {name} netns {GUEST_NET} name {card}")


def add_vlan(host: Namespace, peer: Namespace, parent: str, tag: int) -> None:
    for end in (host, peer):
        end.ip(f"link add link {parent} name {parent}.{tag} type vlan id {tag}")
        bring_up(end, f"{parent}.{tag}")


def add_bond(host: Namespace, peer: Namespace, name: str, *ports: str) -> None:
    """The first port is the active one."""
    for port in ports:
        connect(host, peer, port)
    for end in (host, peer):
        end.ip(f"link add {name} type bond mode active-backup miimon 100")
        bring_up(end, name)
        for port in ports:
            end.ip(f"link set {port} down", f"link set {port} master {name}")


def add_wireguard(host: Namespace, peer: Namespace, name: str) -> None:
    connect(host, peer, "outer0")
    addresses = {host: "10.77.0.1", peer: "10.77.0.2"}
    keys = {end: run("wg", "genkey").stdout for end in addresses}
    for end, other in ((host, peer), (peer, host)):
        add_addresses(end, "outer0", f"{addresses[end]}/24")
        end.ip(f"link add {name} type wireguard")
        settings = f"""
            [Interface]
            PrivateKey = {keys[end]}
            ListenPort = {WIREGUARD_PORT}
            [Peer]
            PublicKey = {run("wg", "pubkey", input=keys[other]).stdout}
            Endpoint = {addresses[other]}:{WIREGUARD_PORT}
            AllowedIPs = 0.0.0.0/0, ::/0
        """
        run(*end.enter, "wg", "setconf", name, "/dev/stdin", input=settings)
        end.ip(f"link set {name} up")
