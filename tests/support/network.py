# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Throw-away network namespaces, joined by veth and with no route out."""

import ctypes
import fcntl
import json
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .addresses import family_of, parse
from .process import TIMEOUT_S, run

CLONE_NEWNET = 0x40000000
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000
libc = ctypes.CDLL(None, use_errno=True)


def setns(fd: int) -> None:
    if libc.setns(fd, CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class Namespace:
    def __init__(self, name: str) -> None:
        self.name = name
        self.path = Path("/run/netns", name)
        # Unlike `ip netns exec`, this leaves the mounts alone, and with them bpffs.
        self.enter = ("nsenter", f"--net={self.path}")
        run("ip", "netns", "add", name)

    def delete(self) -> None:
        run("ip", "netns", "delete", self.name)

    def ip(self, *commands: str) -> None:
        run(*self.enter, "ip", "-batch", "-", input="\n".join(commands) + "\n")

    def link(self, interface: str) -> Any:
        return json.loads(run(*self.enter, "ip", "-json", "link", "show", interface).stdout)[0]

    @contextmanager
    def entered(self) -> Iterator[None]:
        with open("/proc/thread-self/ns/net", "rb") as home, self.path.open("rb") as target:
            setns(target.fileno())
            try:
                yield
            finally:
                setns(home.fileno())

    def set(self, setting: str, value: int) -> None:
        """Change one of this namespace's own settings under /proc/sys/net."""
        with self.entered():
            Path("/proc/sys/net", setting).write_text(str(value))

    def udp_socket(self, address: str) -> socket.socket:
        """A socket on a free port of one of this namespace's addresses."""
        with self.entered():
            udp = socket.socket(family_of(parse(address)).code, socket.SOCK_DGRAM)
        udp.settimeout(TIMEOUT_S)
        udp.bind((address, 0))
        return udp

    def add_tun(self, name: str) -> BinaryIO:
        """A device with no link header, which receives each packet written to the file."""
        with self.entered():
            tun = open("/dev/net/tun", "r+b", buffering=0)
        fcntl.ioctl(tun, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
        self.ip(f"link set {name} up")
        return tun


def connect(one: Namespace, other: Namespace, interface: str) -> None:
    """Join two namespaces by a link that stays silent until it is given addresses."""
    one.ip(f"link add {interface} type veth peer name {interface} netns {other.name}")
    for end in (one, other):
        end.ip(f"link set {interface} addrgenmode none", f"link set {interface} up")


def add_addresses(namespace: Namespace, interface: str, *addresses: str) -> None:
    namespace.ip(
        *(
            f"address add {address} dev {interface} {'nodad' if ':' in address else ''}"
            for address in addresses
        )
    )
