# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Finding the system calls by which a command changes things, and spoiling one with strace."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

FILE_CALLS = (
    "?mkdir,mkdirat,?rmdir,?rename,?renameat,renameat2,?unlink,unlinkat,?link,linkat,"
    "?symlink,symlinkat,fsync,fdatasync,fchmod,flock,write,openat"
)
TRACED = f"{FILE_CALLS},bpf,sendto,clone,clone3"
ERRORS = ("ENOSPC", "ENOMEM", "EPERM")

# Calls that only read, that print, or that find nothing to do.
HARMLESS = re.compile(
    r"openat\((?!.*O_CREAT)|write\([12],|sendto\((?!.*RTM_(NEW|SET|DEL))|.* = -1 E(NOENT|EXIST) "
    r"|bpf\(BPF_(OBJ_GET|\w+_GET_|\w+_LOOKUP_|\w+_QUERY|BTF_LOAD|PROG_BIND_MAP)"
    # libbpf's probes of the kernel's features
    r'|bpf\(BPF_(PROG_LOAD|MAP_CREATE)(?!.*_name="(?!libbpf_|"))'
)
# What these make ends with the process, so a kill here is the same as one at the next call.
FLEETING = re.compile(r"bpf\(BPF_(PROG_LOAD|MAP_CREATE|MAP_FREEZE)|flock")
# Questions about interfaces, namespaces, hooks, links and maps.
QUERY_CALLS = "bpf,sendto,ioctl,getsockopt"
QUERY = re.compile(
    r"bpf\(BPF_(OBJ_GET_INFO|\w+_GET_FD_BY_ID|MAP_LOOKUP)|sendto\(.*RTM_GET(LINK|TFILTER)"
    r"|ioctl\(.*SIOCGIFINDEX|getsockopt\(.*SO_NETNS_COOKIE"
)
HOOK_CHANGE = re.compile(r"bpf\(BPF_LINK_(DETACH|CREATE)|sendto\(.*RTM_(SETLINK|(NEW|DEL)TFILTER)")
PROGRAM_LOAD = re.compile(r'bpf\(BPF_PROG_LOAD.*prog_name="(?!libbpf_|")')


class Call(NamedTuple):
    name: str
    nth: int  # among the calls of that name, from 1
    line: str


class Fault(NamedTuple):
    call: Call
    error: str | None  # None kills

    def __str__(self) -> str:
        name, nth, line = self.call
        return f"{self.error or 'a kill'} at {name} #{nth}: {line:.150}"

    def strace(self, log: Path, calls: str = "") -> tuple[str, ...]:
        effect = f"error={self.error}" if self.error else "signal=KILL"
        name, nth, _ = self.call
        return (*tracing(log, calls or name), "-e", f"inject={name}:{effect}:when={nth}")

    def struck(self, log: Path) -> bool:
        """Whether it hit the call that it was meant for."""
        hit = [call.line for call in calls_in(log) if call[:2] == self.call[:2]]
        sign = "(INJECTED)" if self.error else "= ?"
        return bool(hit) and hit[0].endswith(sign) and kind(hit[0]) == kind(self.call.line)


def kind(line: str) -> list[str]:
    return re.findall(r"^\w+\((?:BPF_\w+)?", line)


def tracing(log: Path, calls: str = TRACED) -> tuple[str, ...]:
    return ("strace", "-o", str(log), "-e", f"trace={calls}", "-e", "signal=none")


def calls_in(log: Path) -> Iterator[Call]:
    seen: Counter[str] = Counter()
    for line in log.read_text().splitlines():
        if match := re.match(r"(\w+)\(", line):
            seen[match[1]] += 1
            yield Call(match[1], seen[match[1]], line)


def changes_in(log: Path) -> list[Call]:
    """Of a run of writes to one file, the first two and the last stand for all."""
    calls = [call for call in calls_in(log) if not HARMLESS.match(call.line)]
    return [
        call
        for at, call in enumerate(calls)
        if at < 2 or [near.name for near in calls[at - 2 : at + 2]] != ["write"] * 4
    ]


def kills(log: Path) -> list[Fault]:
    return [Fault(call, None) for call in changes_in(log) if not FLEETING.match(call.line)]


def failures(log: Path) -> list[Fault]:
    """The errors take turns, unless BLOOMXDP_EVERY_FAULT asks for each of them at each call."""
    turns = len(ERRORS) if os.environ.get("BLOOMXDP_EVERY_FAULT") else 1
    return [
        Fault(call, ERRORS[(at + turn) % len(ERRORS)])
        for at, call in enumerate(changes_in(log))
        for turn in range(turns)
    ]


def failed_queries(log: Path) -> list[Fault]:
    """The hooks are settled before a reload's first program is loaded, so later ones are left."""
    calls = takewhile(lambda call: not PROGRAM_LOAD.match(call.line), calls_in(log))
    return [Fault(call, "ENOMEM") for call in calls if QUERY.match(call.line)]


def hook_changes(log: Path) -> list[Call]:
    return [call for call in calls_in(log) if HOOK_CHANGE.match(call.line)]
