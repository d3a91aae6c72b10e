# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The private machine that the benchmarks run on: mounts, a veth pair and scratch space."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
TOOLS = BUILD / "tests/bench"
DATA = Path(os.environ.get("BLOOMXDP_DATA", ROOT.parent / "shared/data")).resolve()
BPFFS = Path("/sys/fs/bpf")
INTERFACE, PEER_INTERFACE = "bench0", "peer0"


def run(*command: str | Path, stdin: Path | None = None) -> str:
    """Returns the command's output. If it fails, so does the whole run."""
    words = [str(word) for word in command]
    with open(stdin or os.devnull, "rb") as source:
        done = subprocess.run(words, stdin=source, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(words)}: exit status {done.returncode}\n{done.stderr}")
    return done.stdout


def hide_lifelines() -> None:
    """A listed resolver or SSH client would be spared, and so count as a wrong verdict."""
    for name in ("SSH_CLIENT", "SSH_CONNECTION"):
        os.environ.pop(name, None)
    if Path("/etc/resolv.conf").exists():
        # Not /dev/null: glibc would read that anew for each address, slowing ipset threefold.
        blank = Path("resolv.conf")
        blank.write_text("# No resolvers.\n")
        run("mount", "--bind", blank, "/etc/resolv.conf")


@contextmanager
def prepared() -> Iterator[None]:
    """Sets the namespaces up, and works in a scratch folder."""
    if os.getpid() != 1:
        sys.exit("start the benchmarks with tests/bench/run, which makes their namespaces")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    run("mount", "-t", "sysfs", "sysfs", "/sys")
    run("mount", "-t", "bpf", "bpf", BPFFS)
    run("ip", "link", "add", INTERFACE, "up", "type", "veth", "peer", "name", PEER_INTERFACE)
    run("ip", "link", "set", PEER_INTERFACE, "up")
    run("ip", "link", "set", "lo", "up")
    # /tmp is often in memory, where saving state would cost nothing.
    with tempfile.TemporaryDirectory(prefix="bloomxdp-bench-", dir="/var/tmp") as scratch:
        os.environ["BLOOMXDP_STATE_DIR"] = f"{scratch}/state"
        os.chdir(scratch)
        hide_lifelines()
        yield


@contextmanager
def pin_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="bench-", dir=BPFFS) as folder:
        yield Path(folder)


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    system = os.uname()
    return f"{model[1] if model else system.machine}, {os.cpu_count()} CPUs, Linux {system.release}"
