# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Runs pinned programs under the driver, and checks their verdicts."""

import sys
from dataclasses import dataclass, replace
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

    def times(self, packets: int) -> "Result":
        """The time of a message that takes several packets."""
        return replace(self, gross_ns=self.gross_ns * packets, empty_ns=self.empty_ns * packets)

    def cell(self) -> str:
        return f"{self.net_ns:.1f} ({self.gross_ns:.1f})"

    def check(self, listed: bool, false_positive_rate: float = 0) -> None:
        """Ends the run unless listed packets were all dropped, or unlisted ones passed."""
        fewest = self.sent if listed else 0
        most = self.sent if listed else self.sent * false_positive_rate
        if self.dropped + self.passed != self.sent or not fewest <= self.dropped <= most:
            sys.exit(
                f"wrong verdicts: of {self.sent} {'listed' if listed else 'unlisted'} packets, "
                f"{self.name} dropped {self.dropped} and passed {self.passed}"
            )


def drive(
    mode: str, version: int, sources: bytes, pins: list[Path], shape: str = ""
) -> list[Result]:
    """One result a pin. See race.h for the modes, and driver.c for the shapes."""
    path = Path("sources")
    path.write_bytes(sources)
    output = run(TOOLS / "driver", mode, f"{version}{shape}", path, *pins)
    path.unlink()
    return parse_results(output, pins)


def drive_tc(
    mode: str,
    frames: list[bytes],
    pins: list[Path],
    clear: Path | None = None,
    words: int = 0,
) -> list[Result]:
    """The frames go in order, again and again. See tc_driver.c for the pinned map `clear`."""
    path, size = Path("frames"), (max(map(len, frames)) + 7) // 8 * 8
    with path.open("wb") as file:
        file.writelines(frame.ljust(size, b"\0") for frame in frames)
    output = run(TOOLS / "tc_driver", mode, str(size), path, clear or "-", str(words), *pins)
    path.unlink()
    return parse_results(output, pins)


def parse_results(output: str, pins: list[Path]) -> list[Result]:
    empty, *lines = (line.split() for line in output.splitlines())
    return [
        Result(pin.name, float(ns), float(empty[0]), *map(int, counts))
        for pin, (ns, *counts) in zip(pins, lines, strict=True)
    ]
