# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""ipset and nftables as peers. Packets reach them over the veth, and all are dropped in the end."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from loading import Cost, ipset_script, time_ms
from sandbox import INTERFACE, PEER_INTERFACE, TOOLS, run

# Packets for the first address are dropped at once, and those for the second after the lookup.
FLOOR, LOOKUP = "10.99.0.11", "10.99.0.12"
SETTLED_BYTES = 100_000


@dataclass
class Peer:
    cost: Cost
    matches: Callable[[], int]


@contextmanager
def receiving() -> Iterator[None]:
    for address in (FLOOR, LOOKUP):
        run("ip", "address", "add", address, "dev", INTERFACE)
    yield
    run("ip", "-4", "address", "flush", "dev", INTERFACE)


def send(sources: bytes, *destinations: str) -> list[tuple[float, int]]:
    """Nanoseconds a packet, and packets sent, for each destination."""
    path = Path("sources")
    path.write_bytes(sources)
    with receiving():
        output = run(TOOLS / "sender", PEER_INTERFACE, path, *destinations)
    path.unlink()
    return [(float(ns), int(sent)) for ns, sent in map(str.split, output.splitlines())]


def net_ns(peer: Peer, sources: bytes, listed: bool) -> float:
    before = peer.matches()
    (floor, _), (gross, sent) = send(sources, FLOOR, LOOKUP)
    if (matched := peer.matches() - before) != sent * listed:
        sys.exit(f"wrong verdicts: netfilter matched {matched} of {sent} packets")
    return gross - floor


@contextmanager
def ipset(file: Path) -> Iterator[Peer]:
    def matches() -> int:
        return int(run("iptables", "-t", "raw", "-vxnL", "PREROUTING", "2").split()[0])

    ms = time_ms(partial(run, "ipset", "restore", "-file", ipset_script(file)))
    (size,) = re.findall(r"Size in memory: (\d+)", run("ipset", "list", "-terse", "bench"))
    for rule in (f"-d {FLOOR}", "-m set --match-set bench src", ""):
        run("iptables", "-t", "raw", "-A", "PREROUTING", *rule.split(), "-j", "DROP")
    yield Peer(Cost(ms, int(size) / 1e6), matches)
    run("iptables", "-t", "raw", "-F")
    settled_kernel_bytes()
    run("ipset", "destroy", "bench")


def kernel_bytes() -> int:
    sizes = re.findall(r"(?:SUnreclaim|VmallocUsed):\s*(\d+)", Path("/proc/meminfo").read_text())
    return 1024 * sum(map(int, sizes))


def settled_kernel_bytes() -> int:
    """nftables does not report its memory, and the kernel frees what went before it lazily."""
    now = kernel_bytes()
    for _ in range(100):
        time.sleep(0.2)
        before, now = now, kernel_bytes()
        if abs(now - before) < SETTLED_BYTES:
            break
    return now


@contextmanager
def nftables(file: Path, intervals: bool) -> Iterator[Peer]:
    def matches() -> int:
        # Without --terse, nft fetches the whole set first, which takes minutes.
        listing = json.loads(run("nft", "--terse", "--json", "list", "table", "ip", "bench"))
        (counter,) = (item["counter"] for item in listing["nftables"] if "counter" in item)
        return int(counter["packets"])

    script = Path("nft-script")
    script.write_text(
        f"""table ip bench {{
        counter matches {{ }}
        set listed {{ type ipv4_addr; {"flags interval;" if intervals else ""}
            elements = {{ {",".join(file.read_text().split())} }} }}
        chain early {{ type filter hook prerouting priority raw; policy drop;
            ip daddr {FLOOR} drop
            ip saddr @listed counter name matches drop
        }}
        }}\n"""
    )
    before = settled_kernel_bytes()
    ms = time_ms(partial(run, "nft", "--file", script))
    yield Peer(Cost(ms, (settled_kernel_bytes() - before) / 1e6), matches)
    run("nft", "delete", "table", "ip", "bench")
