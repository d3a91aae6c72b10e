# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A second host at the far end of the sandbox's veth pair. Neither has a route beyond it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox import INTERFACE, PEER_INTERFACE, run

HOST_ADDRESS, PEER_ADDRESS = "10.99.0.1", "10.99.0.2"
START_TIMEOUT_S = 30


@contextmanager
def serving(*command: str | Path, ready: Callable[[], bool]) -> Iterator[int]:
    """Gives the server's process id as soon as it is ready."""
    deadline = time.monotonic() + START_TIMEOUT_S
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not ready():
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"did not start: {' '.join(map(str, command))}")
                time.sleep(0.001)
            yield server.pid
        finally:
            server.kill()


@contextmanager
def connected() -> Iterator[list[str]]:
    """Gives the words that run a command on the peer."""
    namespace = Path("peer-namespace").resolve()
    namespace.touch()
    run("unshare", f"--net={namespace}", "true")
    on_peer = ["nsenter", f"--net={namespace}"]
    try:
        run("ip", "link", "set", PEER_INTERFACE, "netns", namespace)
        run(*on_peer, "ip", "address", "add", f"{PEER_ADDRESS}/24", "dev", PEER_INTERFACE)
        run(*on_peer, "ip", "link", "set", PEER_INTERFACE, "up")
        run("ip", "address", "add", f"{HOST_ADDRESS}/24", "dev", INTERFACE)
        yield on_peer
        run("ip", "-4", "address", "flush", "dev", INTERFACE)
        run(*on_peer, "ip", "link", "set", PEER_INTERFACE, "netns", str(os.getpid()), "up")
    finally:
        run("umount", namespace)
