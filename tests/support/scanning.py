# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Running `scan` over many cases at once, since each run has to load the programs."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from .packets import Packet, frame
from .pcap import pcap
from .process import Argument, run


class Row(NamedTuple):
    frame: int
    verdict: str
    kind: str
    subject: str
    list_name: str


class Case(NamedTuple):
    """Some packets, and what must be reported for them, in order, as "KIND SUBJECT"."""

    label: str
    packets: Sequence[Packet]
    expected: Sequence[str] = ()


def parse_rows(output: str) -> list[Row]:
    lines = (line.split("\t") for line in output.split("\n")[:-1])
    return [Row(int(number), *columns) for number, *columns in lines]


def scan(capture: Path, *lists: Argument) -> list[Row]:
    return parse_rows(run("bloomxdp", "scan", capture, *lists).stdout)


class Scanner:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "capture"

    def file(self, content: bytes, *lists: Argument) -> list[Row]:
        self.path.write_bytes(content)
        rows = scan(self.path, *lists)
        # Some captures are large, and the folder is in memory.
        self.path.unlink()
        return rows

    def groups(self, groups: Sequence[Sequence[Packet]], *lists: Argument) -> list[list[Row]]:
        """The rows for each group of packets."""
        owners = [number for number, group in enumerate(groups) for _ in group]
        found: list[list[Row]] = [[] for _ in groups]
        for row in self.file(pcap(frame(packet) for group in groups for packet in group), *lists):
            found[owners[row.frame - 1]].append(row)
        return found

    def check(self, cases: Iterable[Case], *lists: Argument, repeats: bool = False) -> None:
        """With `repeats`, a message that is sent twice may be reported twice."""
        cases, wrong = list(cases), []
        assert cases
        found = self.groups([case.packets for case in cases], *lists)
        for case, rows in zip(cases, found, strict=True):
            got = [f"{row.kind} {row.subject}" for row in rows]
            if (list(dict.fromkeys(got)) if repeats else got) != list(case.expected):
                wrong.append(f"{case.label}: got {got!s:.200}, not {case.expected!s:.200}")
        assert not wrong, "\n".join([f"{len(wrong)} of {len(cases)} cases:", *wrong[:20]])
