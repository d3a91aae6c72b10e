# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Help, suggestions, and what a terminal gets that a pipe does not."""

import os
import pty
import re
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support.process import background, run

WIPE = b"\r\x1b[K"


def test_every_command_has_help_with_an_example_that_parses():
    commands = re.findall(r"^  (\w+) ", run("bloomxdp", "--help").stdout, re.MULTILINE)
    assert {"load", "reload", "unload", "status", "stats", "why", "restore"} <= set(commands)
    for command in commands:
        text = run("bloomxdp", command, "--help").stdout
        example = shlex.split(text.partition("Example:\n")[2].replace("sudo ", ""))
        assert example[:2] == ["bloomxdp", command]
        assert run(*example, "--help").stdout == run("bloomxdp", "help", command).stdout == text


@pytest.mark.parametrize("word", ["--version", "version"])
def test_the_version_is_the_changelogs_latest(pytestconfig, word):
    changelog = (pytestconfig.rootpath / "CHANGELOG.md").read_text()
    assert run("bloomxdp", word).stdout.split() == ["bloomxdp", re.findall(r"## (.*)", changelog)[0]]


@pytest.mark.parametrize(
    "typed, advice",
    [
        ("lod eth0 list", "did you mean `bloomxdp load`?"),
        ("statsu", "did you mean `bloomxdp status`?"),
        ("RELOAD", "did you mean `bloomxdp reload`?"),
        ("conf", "did you mean `bloomxdp confirm`?"),
        ("add 192.0.2.1", "did you mean `bloomxdp ban`?"),
        ("--status", "did you mean `bloomxdp status`?"),
        ("--json status", "the command comes before"),
        ("frobnicate", "see `bloomxdp --help`"),
        ("rollback-timr", "see `bloomxdp --help`"),
        ("x" * 5000, "see `bloomxdp --help`"),
        ("load eth0 list --outbond", "did you mean --outbound?"),
        ("load eth0 --allow_replies list", "did you mean --allow-replies?"),
        ("load eth0 --alow=partners list", "did you mean --allow?"),
        ("status eth0 -json", '"-json"; did you mean --json?'),
        ("reload --no-silent", "did you mean --without silent?"),
        ("reload --no-force", "see `bloomxdp reload --help`"),
        ("reload --with allow", "did you mean --without?"),
        ("reload --for eth0", "reload does not take --for"),
        ("reload --without everything", "approximate, bogons"),
        ("load eth0 list --json", "load does not take --json"),
        ("status --json=yes", "--json takes no value"),
        ("load eth0 list --mode", "--mode needs a value"),
        ("status --frobnicate", "see `bloomxdp status --help`"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_gets_advice(bloomxdp, typed, advice):
    result = bloomxdp(*typed.split(), status=2)
    [line] = result.stderr.splitlines()
    assert advice in line
    assert result.stdout == ""


def read_all(descriptor):
    blocks = []
    # A terminal reports its end as an error.
    with suppress(OSError), open(descriptor, "rb", buffering=0) as stream:
        while block := stream.read(4096):
            blocks.append(block)
    return b"".join(blocks)


def slow_load(bloomxdp, ends, term):
    """All that a load prints when its list comes slowly."""
    reader, writer = ends
    command = (*bloomxdp.namespace.enter, "bloomxdp", "load", "eth0", "-")
    settings = os.environ | bloomxdp.settings | {"TERM": term}
    streams = {"stdin": subprocess.PIPE, "stdout": writer, "stderr": writer}
    with ThreadPoolExecutor() as pool, background(*command, env=settings, **streams) as process:
        os.close(writer)
        output = pool.submit(read_all, reader)
        for _ in range(2):
            process.stdin.write(b"192.0.2.1\n" * 200_000)
            time.sleep(0.4)
        process.communicate(b"192.0.2.256\n")
        assert process.returncode == 0
    return output.result()


def test_a_slow_load_shows_progress_on_a_terminal_and_wipes_it(bloomxdp, eth0):
    output = slow_load(bloomxdp, pty.openpty(), "xterm")
    assert re.search(rb"[\d,]{7} lines", output)
    assert b"attaching" in output
    remaining = [line.rpartition(WIPE)[2] for line in output.split(b"\r\n")]
    assert remaining == slow_load(bloomxdp, os.pipe(), "xterm").split(b"\n")


@pytest.mark.parametrize("ends, term", [(os.pipe, "xterm"), (pty.openpty, "dumb")])
def test_pipes_and_dumb_terminals_get_plain_lines(bloomxdp, eth0, ends, term):
    output = slow_load(bloomxdp, ends(), term)
    assert b"enforcing" in output
    assert not re.search(rb"\x1b|\r(?!\n)", output)
