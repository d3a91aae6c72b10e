# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A million names in bloomxdp against the same names in dnsmasq."""

import re
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import frames
import peer
import product
from loading import MILLION, Cost, alternate, cost_lines, load, medians
from names import name_list
from sandbox import run
from table import Lines, Row, Table, at_least

NXDOMAIN = 3
ROUND_S = 1.5
OUTSTANDING = 100  # queries a sender, which is dnsperf's default


@cache
def names_as(file_name: str, template: str) -> Path:
    path = Path(file_name).resolve()
    path.write_text("".join(map(template.format, name_list(MILLION).read_text().split())))
    return path


def blocks_first_name() -> bool:
    """With no upstream server, dnsmasq says REFUSED to any name that it does not block."""
    with name_list(MILLION).open() as file, socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(peer.START_TIMEOUT_S)
        client.connect((peer.HOST_ADDRESS, 53))
        client.send(frames.dns_query(file.readline().strip()))
        try:
            return client.recv(512)[3] & 0xF == NXDOMAIN
        except ConnectionRefusedError:
            return False


@contextmanager
def dnsmasq() -> Iterator[Cost]:
    """Gives the time to its first answer, and its resident memory."""
    rules = names_as("dnsmasq.conf", "address=/{}/\n")
    command = [
        *("dnsmasq", f"--conf-file={rules}", "--keep-in-foreground", "--no-resolv", "--no-hosts"),
        *(f"--listen-address={peer.HOST_ADDRESS}", "--bind-interfaces", "--user=root"),
        *("--pid-file=", f"--log-facility={rules.with_suffix('.log')}"),
    ]
    start = time.perf_counter()
    with peer.serving(*command, ready=blocks_first_name) as pid:
        ms = (time.perf_counter() - start) * 1e3
        (kibibytes,) = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        yield Cost(ms, int(kibibytes) * 1024 / 1e6)


def start_dnsmasq() -> Cost:
    with dnsmasq() as cost:
        return cost


def loading() -> Lines:
    with peer.connected():
        ours, theirs = alternate(partial(load, [name_list(MILLION)]), start_dnsmasq)
    yield from cost_lines(ours, "dnsmasq", theirs, speedup=2, megabytes=20)


def dnsperf(on_peer: list[str], senders: int) -> tuple[float, int]:
    """Answers a second, and in all."""
    options = "-s", peer.HOST_ADDRESS, "-l", str(ROUND_S), "-t", "1"
    threads = "-T", str(senders), "-c", str(senders), "-q", str(OUTSTANDING * senders)
    queries = names_as("dnsperf-queries", "{} A\n")
    report = run(*on_peer, "dnsperf", *options, *threads, "-d", queries)
    codes = re.search(r"Response codes:\s+NXDOMAIN (\d+) \(100.00%\)\n", report)
    if not codes:
        sys.exit(f"wrong answers: not all are NXDOMAIN\n{report}")
    (rate,) = re.findall(r"Queries per second:\s+([\d.]+)", report)
    return float(rate), int(codes[1])


def filtered_rate(ask: Callable[[], tuple[float, int]]) -> float:
    with product.loaded(name_list(MILLION)):
        rate, answers = ask()
        if (ours := product.counters()["refusals_sent"]) < answers:
            sys.exit(f"wrong answers: of {answers}, bloomxdp sent only {ours}")
    return rate


def answering(senders: int) -> Lines:
    """Over veth, bloomxdp answers on the sender's CPU, so the senders limit its rate."""
    with peer.connected() as on_peer, dnsmasq():
        ask = partial(dnsperf, on_peer, senders)
        ours, theirs = medians(partial(filtered_rate, ask), lambda: ask()[0])
    yield [
        f"Blocked answers a second, under `dnsperf -T {senders}`",
        *(f"{ours:,.0f}", f"dnsmasq: {theirs:,.0f}", f"{ours / theirs:.2f}×"),
        *at_least(ours / theirs, 2, "×"),
    ]


TABLE = Table(
    "1M names. dnsmasq is timed from its start to its first answer, and its memory is resident.",
    ["Measure", "bloomxdp", "Against", "Ratio", "Target", "Result"],
    [
        Row("load-names-1m", loading),
        Row("dns-answers-1", partial(answering, senders=1)),
        Row("dns-answers-2", partial(answering, senders=2)),
    ],
)
