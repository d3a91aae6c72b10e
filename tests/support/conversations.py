# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Sockets at both ends of a route, for tests that choose every byte."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from .network import Namespace
from .process import TIMEOUT_S
from .routes import Route
from .wire import query, response_code

FAMILIES = {4: socket.AF_INET, 6: socket.AF_INET6}


def open_socket(namespace: Namespace, version: int, kind: socket.SocketKind) -> socket.socket:
    with namespace.entered():
        opened = socket.socket(FAMILIES[version], kind)
    opened.settimeout(TIMEOUT_S)
    return opened


@contextmanager
def connected(
    route: Route, version: int, port: int = 8080, mss: int = 0
) -> Iterator[tuple[socket.socket, socket.socket]]:
    """The client's and the server's ends of a TCP connection."""
    with (
        open_socket(route.server, version, socket.SOCK_STREAM) as listener,
        open_socket(route.client, version, socket.SOCK_STREAM) as client,
    ):
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((route.addresses[version], port))
        listener.listen()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, mss)
        client.connect(listener.getsockname())
        with listener.accept()[0] as server:
            server.settimeout(TIMEOUT_S)
            yield client, server


def ask(route: Route, name: str, version: int = 4) -> int:
    """The response code for one query, which is never sent again."""
    with open_socket(route.client, version, socket.SOCK_DGRAM) as udp:
        udp.connect((route.addresses[version], 53))
        udp.send(query(name))
        return response_code(udp.recv(512))
