# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The bloomxdp command, and the filter that it leaves on an interface."""

import json
import os
import struct
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from .model import Listed
from .network import Namespace
from .packets import Address, frame, ip
from .process import TIMEOUT_S, Argument, Result, run

BPFFS = Path("/sys/fs/bpf")
PIN_DIR = BPFFS / "bloomxdp"
XDP_DROP, XDP_PASS = 1, 2
COUNTER_OF = {"pass": "passed", "drop": "dropped", "flag": "flagged", "allow": "allowed"}


class Answer(NamedTuple):
    """The columns that `why` prints after the query."""

    verdict: str
    place: str = "-"
    entry: str = "-"


def list_arguments(lists: Iterable[Listed]) -> list[Argument]:
    arguments: list[Argument] = []
    for action, path in lists:
        arguments += [path] if action == "drop" else [f"--{action}", path]
    return arguments


class Bloomxdp:
    """Runs the command in one namespace: `bloomxdp("load", "eth0", path, status=0)`."""

    def __init__(self, namespace: Namespace, state_dir: Path) -> None:
        self.namespace = namespace
        self.state_dir = state_dir
        self.settings = {"BLOOMXDP_STATE_DIR": str(state_dir)}

    def __call__(
        self,
        *arguments: Argument,
        under: Sequence[str] = (),
        env: dict[str, str] | None = None,
        **options: Any,
    ) -> Result:
        environment = os.environ | self.settings | (env or {})
        command = (*self.namespace.enter, *under, "bloomxdp", *arguments)
        return run(*command, env=environment, **options)

    def report(self, command: str, status: int = 0) -> dict[str, Any]:
        """The JSON of `status` or `stats`, by interface."""
        document = json.loads(self(command, "--json", status=status).stdout)
        return {interface["name"]: interface for interface in document["interfaces"]}

    def why(self, queries: Sequence[str], *arguments: Argument, **options: Any) -> list[Answer]:
        """The answers to queries on stdin, which must come back in order."""
        lines = "".join(f"{query}\n" for query in queries)
        output = self("why", *arguments, "-", input=lines, **options).stdout
        rows = [line.split("\t") for line in output.splitlines()]
        assert [row[0] for row in rows] == list(queries)
        return [Answer(*row[1:]) for row in rows]

    def verdicts(self, queries: Sequence[str], *arguments: Argument, **options: Any) -> list[str]:
        return [answer.verdict for answer in self.why(queries, *arguments, **options)]


def dump_per_cpu(pin: Path) -> list[list[dict[str, Any]]]:
    """Each entry's value on each CPU, with the field names that bpftool finds in BTF."""
    entries = json.loads(run("bpftool", "--json", "map", "dump", "pinned", pin).stdout)
    return [[cpu["value"] for cpu in entry["formatted"]["values"]] for entry in entries]


class Interface:
    def __init__(self, bloomxdp: Bloomxdp, name: str) -> None:
        self.bloomxdp = bloomxdp
        self.name = name

    def load(self, *arguments: Argument, **options: Any) -> Result:
        return self.bloomxdp("load", self.name, *arguments, **options)

    def reload(self, *arguments: Argument, **options: Any) -> Result:
        return self.bloomxdp("reload", self.name, *arguments, **options)

    def status(self) -> Any:
        return self.bloomxdp.report("status")[self.name]

    def stats(self) -> Any:
        return self.bloomxdp.report("stats")[self.name]

    def link(self) -> Any:
        return self.bloomxdp.namespace.link(self.name)

    def program_id(self) -> int | None:
        """The XDP program that the kernel has on this interface."""
        link = self.link()
        return int(link["xdp"]["prog"]["id"]) if "xdp" in link else None

    def run_frames(self, frames: Iterable[bytes], first_buffer: int = 0) -> list[int]:
        """The attached program's verdict on each frame. Nothing is sent."""
        program_id = self.program_id()
        assert program_id, f"{self.name} has no XDP program"
        stream = b"".join(struct.pack("=H", len(data)) + data for data in frames)
        command = ["xdp_run", str(program_id), str(first_buffer)]
        result = subprocess.run(command, input=stream, stdout=subprocess.PIPE, timeout=TIMEOUT_S)
        if result.returncode == os.EX_UNAVAILABLE:
            pytest.skip("this kernel cannot test-run a frame with a short first buffer")
        result.check_returncode()
        return list(result.stdout)

    def dropped(self, *sources: Address) -> list[Address]:
        """Those of the sources whose packets are dropped."""
        verdicts = self.run_frames(frame(ip(source)) for source in sources)
        assert set(verdicts) <= {XDP_DROP, XDP_PASS}
        pairs = zip(sources, verdicts, strict=True)
        return [source for source, verdict in pairs if verdict == XDP_DROP]

    def counters(self) -> Counter[str]:
        """The totals over all CPUs, read with bpftool."""
        [cpus] = dump_per_cpu(PIN_DIR / self.name / "counters")
        return Counter({field: sum(cpu[field] for cpu in cpus) for field in cpus[0]})

    def list_hits(self) -> dict[str, tuple[int, int]]:
        """Packets and bytes by list name, read with bpftool."""
        return {
            cpus[0]["name"]: (sum(c["packets"] for c in cpus), sum(c["bytes"] for c in cpus))
            for cpus in dump_per_cpu(PIN_DIR / self.name / "list_hits")
            if cpus[0]["name"] not in ("", "(bans)")
        }
