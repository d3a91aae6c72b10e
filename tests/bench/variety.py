# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What has no target: other options and modes, and other kinds of traffic."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

import frames
import netfilter
import numpy as np
import product
from addresses import SEED, flood_sources, plain_traffic, random_list
from driver import drive, drive_tc, parse_results
from loading import MILLION
from sandbox import TOOLS, pin_folder
from table import Lines, Row, Skipped, Table

Words = Sequence[str | Path]
MAX_LISTS = 250


def time_packets(words: Words, version: int, traffic: dict[str, bytes], shape: str = "") -> Lines:
    with pin_folder() as folder, product.loaded(*words):
        product.pin_attached_program(folder / "bloomxdp")
        for kind, sources in traffic.items():
            (result,) = drive("time", version, sources, [folder / "bloomxdp"], shape)
            result.check(listed=kind != "clean")
            yield [kind, result.cell()]


def with_options(version: int, options: Words, shape: str = "") -> Lines:
    blocklist = random_list(version, MILLION)
    yield from time_packets([*blocklist.files, *options], version, plain_traffic(blocklist), shape)


def frames_with(peers: bytes) -> list[bytes]:
    """The peer is both source and destination, so a frame serves either direction."""
    before, _, after = frames.udp(0, 9, bytes(18)).partition(frames.ADDRESSES)
    return [before + 2 * peers[at : at + 4] + after for at in range(0, len(peers), 4)]


def at_tc(direction: str, options: Words) -> Lines:
    blocklist = random_list(4, MILLION)
    with pin_folder() as folder, product.loaded(*blocklist.files, *options):
        product.pin_tc_program(folder / "bloomxdp", direction)
        for kind, peers in plain_traffic(blocklist).items():
            (result,) = drive_tc("time", frames_with(peers), [folder / "bloomxdp"])
            result.check(listed=kind == "flood")
            yield [kind, result.cell()]


def replies_at_worst() -> Lines:
    blocklist = random_list(4, MILLION)
    listed = flood_sources(blocklist.prefixes)
    with pin_folder() as folder, product.loaded(*blocklist.files, "--allow-replies"):
        product.pin_tc_program(folder / "out", "egress")
        product.pin_attached_program(folder / "in")
        (opening,) = drive_tc("time", frames_with(listed), [folder / "out"])
        opening.check(listed=False)
        yield ["outgoing, each a new flow to a listed peer", opening.cell()]
        (flood,) = drive("time", 4, listed, [folder / "in"])
        flood.check(listed=True)
        yield ["flood, once those have filled the tables", flood.cell()]


def clustered() -> Lines:
    """Half of the hosts in each of some /24s are listed, and clean traffic is from the rest."""
    random, path = np.random.default_rng(SEED), Path("clustered")
    anchors = np.frombuffer(flood_sources(random_list(4, MILLION).prefixes), ">u4")
    subnets = np.unique(anchors[: 2 * MILLION // 256] & 0xFFFFFF00)
    hosts = random.permutation((subnets[:, None] + np.arange(256)).ravel()).astype(">u4")
    listed, clean = np.split(hosts, 2)
    np.savetxt(path, listed.view(np.uint8).reshape(-1, 4), "%d", ".")
    yield from time_packets([path], 4, {"clean": clean.tobytes(), "flood": listed.tobytes()})


def many_lists() -> Lines:
    blocklist, folder = random_list(4, MILLION), Path("many")
    hosts = blocklist.files[0].read_text().split()
    folder.mkdir()
    for number in range(MAX_LISTS):
        (folder / str(number)).write_text("\n".join(hosts[number::MAX_LISTS]))
    yield from time_packets([folder], 4, plain_traffic(blocklist))


def uneven_traffic(entries: int) -> Lines:
    blocklist, random = random_list(4, entries), np.random.default_rng(SEED)
    clean, flood = (np.frombuffer(data, np.uint32) for data in plain_traffic(blocklist).values())
    skewed = flood[random.zipf(1.1, len(flood)) % len(flood)]
    yield from time_packets(blocklist.files, 4, {"flood, Zipf 1.1": skewed.tobytes()})
    with pin_folder() as folder, product.loaded(*blocklist.files):
        product.pin_attached_program(folder / "bloomxdp")
        for share in (0.1, 0.5, 0.9):
            listed = random.random(len(flood)) < share
            mixed = np.where(listed, flood, clean).tobytes()
            (once,) = drive("count", 4, mixed, [folder / "bloomxdp"])
            if (once.dropped, once.passed) != (listed.sum(), (~listed).sum()):
                sys.exit(f"wrong verdicts: {once}, though {listed.sum()} sources were listed")
            yield [f"{share:.0%} listed", drive("time", 4, mixed, [folder / "bloomxdp"])[0].cell()]


def two_cores() -> Lines:
    cpus, blocklist = sorted(os.sched_getaffinity(0))[:2], random_list(4, MILLION)
    if len(cpus) < 2:
        raise Skipped("it takes two CPUs")
    Path("flood").write_bytes(flood_sources(blocklist.prefixes))
    with pin_folder() as folder, product.loaded(*blocklist.files):
        # Many turns for the filter to each of the empty program, so that the two cores overlap.
        pins = [folder / "bloomxdp"] * 9
        product.pin_attached_program(pins[0])
        words: Words = [TOOLS / "driver", "time", "4", "flood", *pins]
        for used in (cpus[:1], cpus):
            drivers = [
                Popen(["taskset", "-c", str(cpu), *words], stdout=PIPE, text=True)
                for cpu in used
            ]
            results = [parse_results(driver.communicate()[0], pins)[4] for driver in drivers]
            for result in results:
                result.check(listed=True)
            yield [f"flood on {len(used)} at once", ", ".join(result.cell() for result in results)]


def modes() -> Lines:
    blocklist = random_list(4, MILLION)
    flood = flood_sources(blocklist.prefixes)
    for mode in ("native", "generic", "tc"):
        with product.loaded(*blocklist.files, "--mode", mode):
            ((ns, sent),) = netfilter.send(flood, netfilter.LOOKUP)
            if (dropped := product.counters()["dropped_packets"]) != sent:
                sys.exit(f"wrong verdicts: {mode} mode dropped {dropped} of {sent}")
        yield [f"`--mode {mode}`", f"{ns:.0f}"]
    with netfilter.ipset(blocklist.files[0]):
        (floor, _), (gross, _) = netfilter.send(flood, netfilter.FLOOR, netfilter.LOOKUP)
    yield ["iptables, dropping everything", f"{floor:.0f}"]
    yield ["iptables with ipset", f"{gross:.0f}"]


PACKET_ROWS: dict[str, Callable[[], Lines]] = {
    "ipv6-vlans": partial(with_options, 6, [], "v"),
    "outbound-in": partial(with_options, 4, ["--outbound"]),
    "outbound-out": partial(at_tc, "egress", ["--outbound"]),
    "mode-tc": partial(at_tc, "ingress", ["--mode", "tc"]),
    "allow-replies": partial(with_options, 4, ["--allow-replies"]),
    "allow-replies-worst": replies_at_worst,
    "250-lists": many_lists,
    "clustered": clustered,
    "uneven-1m": partial(uneven_traffic, MILLION),
    "uneven-10m": partial(uneven_traffic, 10 * MILLION),
    "two-cores": two_cores,
}

PACKET_TABLE = Table(
    "Nanoseconds a packet with 1M addresses unless the row says, net (gross).",
    ["Traffic", "bloomxdp"],
    [Row(name, measure) for name, measure in PACKET_ROWS.items()],
)
MODE_TABLE = Table(
    "Nanoseconds a packet of a flood over veth with 1M addresses, the sender's time included.",
    ["Filter", "Gross"],
    [Row("modes", modes)],
)
