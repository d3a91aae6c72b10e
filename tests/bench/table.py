# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Rows of measurements, printed as Markdown as soon as each is known."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

Lines = Iterator[list[str]]
NO_TARGET = ["none", ""]


class Skipped(Exception):
    """A row lacks something that it needs; the message says what."""


@dataclass
class Row:
    """What can be run alone. It may give several lines, each headed by its name."""

    name: str
    measure: Callable[[], Lines]


@dataclass
class Table:
    caption: str
    columns: list[str]
    rows: list[Row]

    def print(self, rows: list[Row]) -> None:
        print(f"\n{self.caption}\n")
        print_line(["Row", *self.columns])
        print_line(["---"] * (1 + len(self.columns)))
        for row in rows:
            try:
                for line in row.measure():
                    print_line([row.name, *line])
            except Skipped as reason:
                print_line([row.name, f"skipped: {reason}"])


def print_line(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def at_least(value: float, target: float | None, unit: str) -> list[str]:
    """The target and result cells."""
    if target is None:
        return NO_TARGET
    return [f"≥ {target:g}{unit}", "met" if value >= target else "**missed**"]


def at_most(value: float, target: float | None, unit: str) -> list[str]:
    """The target and result cells."""
    if target is None:
        return NO_TARGET
    return [f"≤ {target:g}{unit}", "met" if value <= target else "**missed**"]
