# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What bans and watchers cost."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import product
from addresses import Blocklist, clean_sources, flood_sources, random_list
from driver import drive
from loading import MILLION, ipset_restore, ipset_script, medians, time_ms
from sandbox import BUILD, PEER_INTERFACE, pin_folder, run
from table import Lines, Row, Table, at_least, at_most

BANS = 20_000
MAX_GROWTH_KB = 256


def ban_file() -> Path:
    """Addresses of a block that no benchmark sends from."""
    path = Path("bans")
    path.write_text("".join(f"10.{n * 7919 % 256}.{n >> 8}.{n & 255}\n" for n in range(BANS)))
    return path


def timed_ban(*targets: str, stdin: Path | None = None) -> float:
    ms = time_ms(partial(product.bloomxdp, "ban", *targets, stdin=stdin))
    product.bloomxdp("unban", *targets, stdin=stdin)
    return ms


def batch() -> Lines:
    bans = ban_file()
    script = ipset_script(bans)
    with product.loaded(*random_list(4, MILLION).files):
        ours, peer = medians(partial(timed_ban, "-", stdin=bans), lambda: ipset_restore(script).ms)
    ratio = peer / ours
    cells = [f"{ours:.1f} ms", f"ipset: {peer:.1f} ms", f"{ratio:.2f}×"]
    yield ["20,000 bans from stdin", *cells, *at_least(ratio, 2, "×")]


def single() -> Lines:
    bans = ban_file()
    with product.loaded(*random_list(4, 10 * MILLION).files):
        product.bloomxdp("ban", "-", stdin=bans)
        (ms,) = medians(partial(timed_ban, "192.0.2.1"))
        product.bloomxdp("unban", "-", stdin=bans)
    measure = "One more ban, beside 10M entries"
    yield [measure, f"{ms:.1f} ms", "", "", *at_most(ms, 30, " ms")]


@contextmanager
def twins(blocklist: Blocklist) -> Iterator[tuple[list[Path], list[str | Path]]]:
    """Two installations with one list: their programs, and the command of the second."""
    with pin_folder() as folder, product.loaded(*blocklist.files):
        settings = [f"BLOOMXDP_PIN_DIR={folder}/twin", f"BLOOMXDP_STATE_DIR={Path.cwd()}/twin"]
        twin: list[str | Path] = ["env", *settings, BUILD / "bloomxdp"]
        run(*twin, "load", PEER_INTERFACE, *blocklist.files)
        (link,) = json.loads(run("ip", "-json", "link", "show", PEER_INTERFACE))
        product.pin_attached_program(folder / "plain")
        run("bpftool", "prog", "pin", "id", str(link["xdp"]["prog"]["id"]), folder / "busy")
        try:
            yield [folder / "plain", folder / "busy"], twin
        finally:
            run(*twin, "unload")
            run("rm", "-r", "twin")


def extra_time(pins: list[Path], sources: bytes, listed: bool, target: float) -> list[str]:
    plain, busy = drive("time", 4, sources, pins)
    plain.check(listed)
    busy.check(listed)
    extra = busy.gross_ns - plain.gross_ns
    cells = [f"{busy.net_ns:.1f} ns", f"without: {plain.net_ns:.1f} ns", f"{extra:+.1f} ns"]
    return [*cells, *at_most(extra, target, " ns")]


def clean_traffic() -> Lines:
    blocklist = random_list(4, MILLION)
    with twins(blocklist) as (pins, twin):
        run(*twin, "ban", "-", stdin=ban_file())
        cells = extra_time(pins, clean_sources(blocklist.prefixes), False, 5)
    yield ["A clean packet with 20,000 bans", *cells]


def resident_kb(processes: list[subprocess.Popen[bytes]]) -> int:
    if any(process.poll() is not None for process in processes):
        sys.exit("watch or top ended early")
    statuses = "".join(Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(map(int, re.findall(r"VmRSS:\s*(\d+)", statuses)))


def watched_flood() -> Lines:
    blocklist = random_list(4, MILLION)
    sources = flood_sources(blocklist.prefixes)
    with twins(blocklist) as (pins, twin), ExitStack() as stack:
        watchers = []
        for command in ("watch", "top"):
            words = [*twin, command, "--for", "10m"]
            process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            watchers.append(stack.enter_context(process))
            stack.callback(process.terminate)
        time.sleep(1)
        # Enough to touch every page of the rings and filters, whose size is fixed.
        for _ in range(4):
            drive("time", 4, sources, pins[1:])
        before = resident_kb(watchers)
        cells = extra_time(pins, sources, True, 10)
        after = resident_kb(watchers)
    yield ["A drop under `watch` and `top`", *cells]
    sizes = [f"{after} kB", f"before: {before} kB", f"{after - before:+} kB"]
    growth = at_most(after - before, MAX_GROWTH_KB, " kB")
    yield ["Their memory, later in the flood", *sizes, *growth]


TABLE = Table(
    "Bans and watchers, with 1M IPv4 addresses loaded. Packet times are net.",
    ["Measure", "bloomxdp", "Against", "Difference", "Target", "Result"],
    [
        Row("ban-20k", batch),
        Row("ban-one", single),
        Row("ban-clean", clean_traffic),
        Row("watch-flood", watched_flood),
    ],
)
