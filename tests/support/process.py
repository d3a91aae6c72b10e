# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Running commands and waiting for events."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Only a failing test waits this long, so it can suit an emulated CPU.
TIMEOUT_S = 180

AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")

Argument = str | Path
Result = subprocess.CompletedProcess[str]


def run(*command: Argument, status: int | None = 0, **options: Any) -> Result:
    """Run a command and insist on its exit status, unless that is None."""
    options.setdefault("input", "")
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False, **options
    )
    assert status in (None, result.returncode), (
        f"{' '.join(map(str, command))[:400]} exited {result.returncode}, not {status}:\n"
        f"{result.stdout}{result.stderr}"
    )
    return result


def wait_until(condition: Callable[[], object], event: str) -> None:
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {event}"
        time.sleep(0.02)


@contextmanager
def background(*command: Argument, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def mounted(target: Argument, *source: Argument) -> Iterator[None]:
    """Cover a path, in the test run's own mount namespace."""
    run("mount", *source, target)
    try:
        yield
    finally:
        run("umount", "--lazy", target)
