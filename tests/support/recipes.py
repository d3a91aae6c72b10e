# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The commands of a page in docs/recipes, run as written by someone who works over SSH."""

import re
from pathlib import Path

from .lan import OTHER_V4, Lan
from .machine import PATH
from .process import Argument, run
from .ssh import login

RECIPES = Path(__file__).parents[2] / "docs/recipes"
ADMIN = OTHER_V4
# Under sshd, bash would read the machine's bashrc.
SHELL = ("bash", "--norc", "-euo", "pipefail", "-c")


def commands_by_heading(page: str) -> dict[str, str]:
    commands: dict[str, str] = {}
    heading = ""
    for title, block in re.findall(r"^## ([^\n]+)|^```sh\n(.*?)^```", page, re.M | re.S):
        heading = title or heading
        if block:
            commands[heading] = commands.get(heading, "") + block
    return commands


class Recipe:
    def __init__(self, name: str, lan: Lan, home: Path) -> None:
        self.commands = commands_by_heading((RECIPES / f"{name}.md").read_text())
        self.not_run = set(self.commands)
        self.lan = lan
        self.home = home

    def take(self, heading: str) -> str:
        self.not_run.discard(heading)
        return self.commands[heading]

    def over_ssh(self, *command: Argument) -> str:
        """Each call logs in anew, which proves that the last one locked nobody out."""
        with login(self.lan, "tester", ADMIN) as session:
            return session.run("env", f"--chdir={self.home}", f"PATH={PATH}", *command)

    def follow(self, heading: str) -> str:
        return self.over_ssh(*SHELL, self.take(heading))

    def follow_on_peer(self, heading: str) -> str:
        return run(*self.lan.peer.enter, *SHELL, self.take(heading)).stdout

    def run_cron_job(self, name: str) -> None:
        """Run the one job of a file in /etc/cron.d, as its user and with only its settings."""
        *settings, job = Path("/etc/cron.d", name).read_text().splitlines()
        user, command = job.split(maxsplit=6)[5:]
        assert "%" not in command, "cron would end the command there"
        as_user = ("sudo", "setpriv", f"--reuid={user}")
        self.over_ssh(*as_user, "env", "-i", *settings, "/bin/sh", "-c", command)
