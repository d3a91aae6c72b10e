# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""xdp-tools' own xdp-filter as a peer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import product
from sandbox import BPFFS, INTERFACE, run

MAX_ENTRIES = 10_000
MATCH_SOURCE = "1 0 0 0 0 0 0 0"


@contextmanager
def pinned(file: Path, pin: Path) -> Iterator[None]:
    """It takes one address a command, so all but the first go straight into its map."""
    first, *rest = file.read_text().split()
    # Behind libxdp's dispatcher it could not be tail-called, and would be slower.
    command = ["env", "LIBXDP_SKIP_DISPATCHER=1", "xdp-filter"]
    run(*command, "load", "--features", "ipv4", INTERFACE)
    run(*command, "ip", "--mode", "src", first)
    batch, table = Path("batch"), BPFFS / "xdp-filter/filter_ipv4"
    keys = (host.replace(".", " ") for host in rest)
    lines = (f"map update pinned {table} key {key} value {MATCH_SOURCE}\n" for key in keys)
    batch.write_text("".join(lines))
    run("bpftool", "batch", "file", batch)
    product.pin_attached_program(pin)
    yield
    run(*command, "unload", INTERFACE)
