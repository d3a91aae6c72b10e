# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""ipset and nftables as peers. Packets reach them over the veth, and all are dropped in the end."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from loading import Cost, ipset_create, ipset_script, time_ms
from sandbox import INTERFACE, PEER_INTERFACE, TOOLS, run

# Packets for the first address are dropped at once, and those for the second after the lookup.
FLOOR, LOOKUP = "10.99.0.11", "10.99.0.12"
SETTLED_BYTES = 100_000


def drop_all(match: str) -> None:
    for rule in (f"-d {FLOOR}", match, ""):
        run("iptables", "-t", "raw", "-A", "PREROUTING", *rule.split(), "-j", "DROP")


def matches() -> int:
    return int(run("iptables", "-t", "raw", "-vxnL", "PREROUTING", "2").split()[0])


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


def net_ns(sources: bytes, listed: bool) -> float:
    before = matches()
    (floor, _), (gross, sent) = send(sources, FLOOR, LOOKUP)
    if (matched := matches() - before) != sent * listed:
        sys.exit(f"wrong verdicts: netfilter matched {matched} of {sent} packets")
    return gross - floor


@contextmanager
def ipset(file: Path) -> Iterator[Cost]:
    cost = ipset_create(ipset_script(file))
    drop_all("-m set --match-set bench src")
    yield cost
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
def nftables(file: Path, intervals: bool) -> Iterator[Cost]:
    """It marks its matches for iptables to count, as nft takes minutes to list a large table."""
    script = Path("nft-script")
    script.write_text(
        f"""table ip bench {{
        set listed {{ type ipv4_addr; {"flags interval;" if intervals else ""}
            elements = {{ {",".join(file.read_text().split())} }} }}
        chain early {{ type filter hook prerouting priority raw - 1;
            ip daddr {FLOOR} accept
            ip saddr @listed meta mark set 1
        }}
        }}\n"""
    )
    before = settled_kernel_bytes()
    ms = time_ms(partial(run, "nft", "--file", script))
    cost = Cost(ms, (settled_kernel_bytes() - before) / 1e6)
    drop_all("-m mark --mark 1")
    yield cost
    run("nft", "flush", "ruleset")
