# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Cost a packet, load time and memory against list size, for every peer, as a table and charts."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import charts
import netfilter
import product
import xdp_filter
from addresses import Blocklist, plain_traffic, random_list
from driver import drive
from loading import MILLION, Cost, load
from packets import pin_baselines
from sandbox import BUILD, pin_folder
from table import Lines, Row, Skipped, Table

SIZES = {"1k": 1_000, "10k": 10_000, "100k": 100_000, "1m": MILLION, "10m": 10 * MILLION}
MAPS = ("BPF hash", "BPF Bloom + hash", "BPF LPM trie", "bloomxdp")
MEASURES = ("clean", "flood", "ms", "megabytes")
# Past this, nft takes minutes and gigabytes. Below the other, its memory is lost in the noise.
NFT_MAX_ENTRIES, NFT_MIN_WEIGHED = MILLION, 100_000

results: dict[str, charts.Series] = {measure: defaultdict(dict) for measure in MEASURES}


def note_cost(name: str, size: int, cost: Cost) -> None:
    results["ms"][name][size] = cost.ms
    if not name.startswith("nftables") or size >= NFT_MIN_WEIGHED:
        results["megabytes"][name][size] = cost.megabytes


def race(pins: dict[str, Path], size: int, traffic: dict[str, bytes], shape: str = "") -> None:
    for kind, sources in traffic.items():
        for name, result in zip(pins, drive("time", 4, sources, list(pins.values()), shape)):
            result.check(listed=kind == "flood")
            results[kind][name][size] = result.net_ns


def measure_programs(blocklist: Blocklist, size: int, traffic: dict[str, bytes]) -> None:
    with pin_folder() as folder:
        if size <= xdp_filter.MAX_ENTRIES:
            with xdp_filter.pinned(blocklist.files[0], folder / "xdp-filter"):
                race({"xdp-filter": folder / "xdp-filter"}, size, traffic, shape="l")
        with product.loaded(*blocklist.files):
            pins = [*pin_baselines(blocklist.prefixes, folder), folder / "bloomxdp"]
            product.pin_attached_program(pins[-1])
            race(dict(zip(MAPS, pins)), size, traffic)


def measure_netfilter(file: Path, size: int, traffic: dict[str, bytes]) -> None:
    peers = {"ipset": netfilter.ipset(file)}
    if size <= NFT_MAX_ENTRIES:
        peers["nftables"] = netfilter.nftables(file, intervals=False)
        peers["nftables, intervals"] = netfilter.nftables(file, intervals=True)
    for name, context in peers.items():
        with context as cost:
            note_cost(name, size, cost)
            for kind, sources in traffic.items():
                results[kind][name][size] = netfilter.net_ns(sources, kind == "flood")


def measure(size: int) -> Lines:
    blocklist = random_list(4, size)
    traffic = plain_traffic(blocklist)
    netfilter.settled_kernel_bytes()
    note_cost("bloomxdp", size, load(blocklist.files))
    measure_netfilter(blocklist.files[0], size, traffic)
    measure_programs(blocklist, size, traffic)
    for name in charts.STYLES:
        costs = [results[kind].get(name, {}).get(size) for kind in MEASURES]
        if costs[0] is not None:
            yield [name, *("" if cost is None else f"{cost:,.1f}" for cost in costs)]


def in_order(measure_name: str) -> charts.Series:
    series = results[measure_name]
    return {name: series[name] for name in charts.STYLES if name in series}


def write_charts() -> Lines:
    if not results["clean"]:
        raise Skipped("no size has been measured")
    packets = {"Clean traffic": in_order("clean"), "Flood of listed sources": in_order("flood")}
    charts.draw(BUILD / "packets.svg", "Nanoseconds a packet", packets)
    charts.draw(BUILD / "load.svg", "Milliseconds", {"File to enforced": in_order("ms")})
    charts.draw(BUILD / "memory.svg", "Megabytes", {"Kernel memory": in_order("megabytes")})
    yield ["packets.svg, load.svg and memory.svg are in the build folder"]


TABLE = Table(
    "Every peer at every size. Packet times are net nanoseconds, and each list is loaded once.",
    ["Filter", "Clean", "Flood", "Load, ms", "Kernel MB"],
    [Row(f"size-{label}", partial(measure, size)) for label, size in SIZES.items()]
    + [Row("size-charts", write_charts)],
)
