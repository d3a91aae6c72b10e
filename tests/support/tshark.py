# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The names that tshark finds in clients' requests. It is slow to start, so it is run only once."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .process import run

# A request line with no version is not HTTP/1, although tshark reads a Host header after it.
REQUESTS = (
    "(dns.flags.response == 0 && dns.flags.opcode == 0 && (udp.dstport == 53 || tcp.dstport == 53))"
    ' || (tcp && tls.handshake.type == 1) || (tcp && upper(http.request.version) contains "HTTP/")'
)
NAME_FIELDS = {
    "dns": "dns.qry.name",
    "tls": "tls.handshake.extensions_server_name",
    "http": "http.host",
}
OTHER_FIELDS = (
    "frame.number",
    "frame.protocols",
    "http.request.method",
    "http.request.uri",
    "tcp.payload",
    "tcp.reassembled.data",
)
OUT_OF_REACH = {"mpls", "icmp", "icmpv6", "gre", "vxlan", "geneve", "gtp", "teredo"}

Layers = dict[str, list[str]]


class Request(NamedTuple):
    kind: str
    name: str
    # The TCP bytes from the start of the message; empty for a datagram.
    stream: bytes


def host_of(authority: str) -> str:
    return re.sub(r":\d*$", "", authority).rstrip(".").lower()


def in_reach(layers: Layers) -> bool:
    protocols = layers["frame.protocols"][0].split(":")
    ip_headers = protocols.count("ip") + protocols.count("ipv6")
    return ip_headers == 1 and not OUT_OF_REACH & set(protocols)


def requests_in(layers: Layers) -> Iterator[Request]:
    stream = bytes.fromhex(layers.get("tcp.reassembled.data", layers.get("tcp.payload", [""]))[0])
    for kind, field in NAME_FIELDS.items():
        names = layers.get(field, [])
        if kind == "http" and layers.get("http.request.method") == ["CONNECT"]:
            names = layers["http.request.uri"]
        yield from (Request(kind, host_of(name), stream) for name in names)


def dissect(captures: Sequence[Path], folder: Path) -> dict[Path, list[Request]]:
    merged = folder / "merged.pcapng"
    run("mergecap", "-a", "-w", merged, *captures)
    counts = run("capinfos", "-T", "-r", "-c", "-M", *captures).stdout.splitlines()
    owners = [
        capture
        for capture, line in zip(captures, counts, strict=True)
        for _ in range(int(line.split("\t")[1]))
    ]
    fields = [f"-e{field}" for field in (*NAME_FIELDS.values(), *OTHER_FIELDS)]
    found: dict[Path, list[Request]] = {capture: [] for capture in captures}
    # Some captures hold the same connection, which then looks like a retransmission.
    options = ("-n", "-otcp.analyze_sequence_numbers:FALSE", "-Tjson")
    output = run("tshark", "-r", merged, "-Y", REQUESTS, *options, *fields).stdout
    for packet in json.loads(output):
        layers = packet["_source"]["layers"]
        if in_reach(layers):
            found[owners[int(layers["frame.number"][0]) - 1]] += requests_in(layers)
    return found
