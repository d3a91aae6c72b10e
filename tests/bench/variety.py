# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What has no target: every command, other options and modes, and other kinds of traffic."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen

import netfilter
import numpy as np
import product
from addresses import SEED, Blocklist, clean_sources, flood_sources, random_list
from driver import Result, drive, parse_results
from loading import MILLION, median_ms
from names import name_list
from sandbox import INTERFACE, TOOLS, pin_folder
from table import Lines, Row, Skipped, Table

Words = Sequence[str | Path]
MAX_LISTS = 250


def commands() -> Lines:
    lists = [*random_list(4, MILLION).files, name_list(MILLION)]
    timed: dict[str, Words] = {
        "check": ["check", *lists],
        "build": ["build", *lists, "-o", "snapshot"],
        "load": ["load", INTERFACE, *lists],
        "reload": ["reload"],
        "load --snapshot": ["load", INTERFACE, "--snapshot", "snapshot"],
        "restore": ["restore"],
        "status": ["status"],
        "stats --prometheus": ["stats", "--prometheus"],
        "why": ["why", "192.0.2.1"],
        "bans": ["bans"],
    }
    with product.loaded(*lists):
        for label, words in timed.items():
            yield [f"`{label}`", f"{median_ms(partial(product.bloomxdp, *words)):.1f} ms"]


def time_packets(words: Words, version: int, traffic: dict[str, bytes], shape: str = "") -> Lines:
    with pin_folder() as folder, product.loaded(*words):
        product.pin_attached_program(folder / "bloomxdp")
        for kind, sources in traffic.items():
            (result,) = drive("time", version, sources, [folder / "bloomxdp"], shape)
            check(result, kind)
            yield [kind, result.cell()]


def check(result: Result, kind: str) -> None:
    if kind != "half and half":
        result.check(listed=kind != "clean")
    elif abs(result.dropped / result.sent - 0.5) > 0.01:
        sys.exit(f"wrong verdicts: {result.dropped} of {result.sent} mixed packets were dropped")


def plain_traffic(blocklist: Blocklist) -> dict[str, bytes]:
    return {"clean": clean_sources(blocklist.prefixes), "flood": flood_sources(blocklist.prefixes)}


def with_options(version: int, options: Words, shape: str = "") -> Lines:
    blocklist = random_list(version, MILLION)
    yield from time_packets([*blocklist.files, *options], version, plain_traffic(blocklist), shape)


def many_lists() -> Lines:
    blocklist, folder = random_list(4, MILLION), Path("many")
    hosts = blocklist.files[0].read_text().split()
    folder.mkdir()
    for number in range(MAX_LISTS):
        (folder / str(number)).write_text("\n".join(hosts[number::MAX_LISTS]))
    yield from time_packets([folder], 4, plain_traffic(blocklist))


def uneven_traffic() -> Lines:
    blocklist, random = random_list(4, MILLION), np.random.default_rng(SEED)
    clean, flood = (np.frombuffer(data, np.uint32) for data in plain_traffic(blocklist).values())
    mixed = np.where(random.random(len(flood)) < 0.5, clean, flood)
    skewed = flood[random.zipf(1.1, len(flood)) % len(flood)]
    traffic = {"half and half": mixed.tobytes(), "flood, Zipf 1.1": skewed.tobytes()}
    yield from time_packets(blocklist.files, 4, traffic)


def two_cores() -> Lines:
    cpus, blocklist = sorted(os.sched_getaffinity(0))[:2], random_list(4, MILLION)
    if len(cpus) < 2:
        raise Skipped("it takes two CPUs")
    Path("flood").write_bytes(flood_sources(blocklist.prefixes))
    with pin_folder() as folder, product.loaded(*blocklist.files):
        pins = [folder / "bloomxdp"]
        product.pin_attached_program(pins[0])
        words: Words = [TOOLS / "driver", "time", "4", "flood", *pins]
        for used in (cpus[:1], cpus):
            drivers = [
                Popen(["taskset", "-c", str(cpu), *words], stdout=PIPE, text=True)
                for cpu in used
            ]
            results = [parse_results(driver.communicate()[0], pins)[0] for driver in drivers]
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
    "outbound": partial(with_options, 4, ["--outbound"]),
    "allow-replies": partial(with_options, 4, ["--allow-replies"]),
    "250-lists": many_lists,
    "uneven": uneven_traffic,
    "two-cores": two_cores,
}

COMMAND_TABLE = Table(
    "Each command, with 1M addresses and 1M names.",
    ["Command", "Time"],
    [Row("commands", commands)],
)
PACKET_TABLE = Table(
    "Nanoseconds an incoming packet with 1M addresses, net (gross).",
    ["Traffic", "bloomxdp"],
    [Row(name, measure) for name, measure in PACKET_ROWS.items()],
)
MODE_TABLE = Table(
    "Nanoseconds a packet of a flood over veth with 1M addresses, the sender's time included.",
    ["Filter", "Gross"],
    [Row("modes", modes)],
)
