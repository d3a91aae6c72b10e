# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Runs the benchmark rows whose names match a pattern, and prints Markdown tables."""

import argparse
import re
import sys

import approximate
import bulk
import commands
import crafted
import formats
import initials
import layouts
import live
import loading
import name_packets
import packets
import resolver
import sandbox
import sizes
import variety
import why
from table import Table

TABLES = [
    formats.TABLE,
    loading.TABLE,
    crafted.TABLE,
    resolver.TABLE,
    bulk.TABLE,
    why.TABLE,
    approximate.TABLE,
    name_packets.DNS_TABLE,
    name_packets.OTHER_TABLE,
    initials.TABLE,
    initials.FLOOD_TABLE,
    live.TABLE,
    commands.TABLE,
    variety.PACKET_TABLE,
    variety.MODE_TABLE,
    packets.TABLE,
    sizes.TABLE,
    layouts.TABLE,
]


def print_matching(table: Table, patterns: list[str]) -> bool:
    """Measures and prints the chosen rows, and says whether there were any."""
    rows = [row for row in table.rows if any(re.search(p, row.name) for p in patterns)]
    if rows:
        table.print(rows)
    return bool(rows)


def main() -> None:
    names = ", ".join(row.name for table in TABLES for row in table.rows)
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__, epilog=names)
    parser.add_argument("patterns", nargs="*", metavar="ROW-PATTERN", help="a regular expression")
    # The layouts are a design study, so they run only when asked for.
    patterns = parser.parse_args().patterns or ["^(?!layouts)"]
    with sandbox.prepared():
        print(sandbox.describe_machine())
        if not any([print_matching(table, patterns) for table in TABLES]):
            sys.exit(f"no row matches; there are {names}")


if __name__ == "__main__":
    main()
