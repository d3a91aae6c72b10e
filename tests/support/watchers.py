# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""`watch` and `top`, running in the background."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .process import TIMEOUT_S, background, wait_until
from .product import Bloomxdp


class Watcher:
    def __init__(self, process: "subprocess.Popen[bytes]", folder: Path) -> None:
        self.process, self.folder = process, folder

    def output(self) -> str:
        return (self.folder / "out").read_bytes().decode()

    def messages(self) -> str:
        return (self.folder / "err").read_bytes().decode()

    def events(self) -> list[Any]:
        return [json.loads(line) for line in self.output().split("\n")[:-1]]

    def left_out(self) -> int:
        counts = re.findall(r"([\d,]+) more match", self.messages())
        return sum(int(count.replace(",", "")) for count in counts)

    def is_listening(self) -> bool:
        """It first sleeps once its ring is mapped and in place."""
        assert self.process.poll() is None, self.messages()
        maps = Path(f"/proc/{self.process.pid}/maps").read_text()
        asleep = "nanosleep" in Path(f"/proc/{self.process.pid}/wchan").read_text()
        return "bpf-map" in maps and asleep

    def wait_for(self, text: str, cause: Callable[[], object] = lambda: None) -> None:
        """Any one match may be sampled away, so `cause` is repeated until it shows."""

        def shown() -> bool:
            assert self.process.poll() is None, self.messages()
            cause()
            return text in self.output()

        wait_until(shown, f"{text} is shown")

    def stop(self) -> str:
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(TIMEOUT_S) == 0, self.messages()
        return self.output()


@contextmanager
def watching(bloomxdp: Bloomxdp, *arguments: str, **options: Any) -> Iterator[Watcher]:
    command = (*bloomxdp.namespace.enter, "bloomxdp", *arguments)
    with (
        TemporaryDirectory(dir="/run") as folder,
        Path(folder, "out").open("wb") as out,
        Path(folder, "err").open("wb") as err,
        background(
            *command, env=os.environ | bloomxdp.settings, **{"stdout": out, "stderr": err} | options
        ) as process,
    ):
        watcher = Watcher(process, Path(folder))
        wait_until(watcher.is_listening, "the watcher listens")
        yield watcher


def top_tables(output: str) -> dict[str, list[str]]:
    """The keys under each heading, heaviest first."""
    tables = [
        [line.split(None, 1)[1] for line in block.split("\n")]
        for block in output.split("\n\n")[1:-1]
    ]
    return {title: keys for title, *keys in tables}
