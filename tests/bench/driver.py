# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Runs pinned programs under the driver, and checks their verdicts."""

import sys
from dataclasses import dataclass
from pathlib import Path

from sandbox import TOOLS, run


@dataclass
class Result:
    name: str
    gross_ns: float
    empty_ns: float
    sent: int
    dropped: int
    passed: int

    @property
    def net_ns(self) -> float:
        return self.gross_ns - self.empty_ns

    def cell(self) -> str:
        return f"{self.net_ns:.1f} ({self.gross_ns:.1f})"

    def check(self, listed: bool, false_positive_rate: float = 0) -> None:
        """Ends the run unless listed sources were all dropped, or unlisted ones passed."""
        fewest = self.sent if listed else 0
        most = self.sent if listed else self.sent * false_positive_rate
        if self.dropped + self.passed != self.sent or not fewest <= self.dropped <= most:
            sys.exit(
                f"wrong verdicts: of {self.sent} {'listed' if listed else 'unlisted'} packets, "
                f"{self.name} dropped {self.dropped} and passed {self.passed}"
            )


def drive(mode: str, version: int, sources: bytes, pins: list[Path]) -> list[Result]:
    """One result a pin. See driver.c for the modes."""
    path = Path("sources")
    path.write_bytes(sources)
    output = run(TOOLS / "driver", mode, str(version), path, *pins)
    path.unlink()
    empty, *lines = (line.split() for line in output.splitlines())
    return [
        Result(pin.name, float(ns), float(empty[0]), *map(int, counts))
        for pin, (ns, *counts) in zip(pins, lines, strict=True)
    ]
