# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A real OpenSSH login from the peer to the filtered host, as a user who may sudo."""

import select
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .lan import Lan, host_address_for
from .process import TIMEOUT_S, Argument, background, mounted, run, wait_until

END = b"exit status: "

# These cover the machine's own files in the test run's mount namespace, and nowhere else.
ACCOUNT_FILES = {
    "passwd": "root:x:0:0::/:/bin/sh\nsshd:x:60998:65534::/:/bin/false\n"
    "tester:x:60999:65534::/:/bin/sh\n",
    "shadow": "root:*:19000::::::\ntester:*:19000::::::\n",
    "sudoers": "Defaults env_reset, !fqdn, !syslog\ntester ALL=(root) NOPASSWD: ALL\n",
}


class Session:
    """One shell, on one connection that stays open."""

    def __init__(self, client: "subprocess.Popen[bytes]") -> None:
        assert client.stdin and client.stdout
        self.input, self.output = client.stdin, client.stdout

    def run(self, *command: Argument) -> str:
        line = shlex.join(map(str, command)).encode()
        self.input.write(b'%s 2>&1 </dev/null; echo "%s$?"\n' % (line, END))
        received = b""
        while END not in received or not received.endswith(b"\n"):
            assert select.select([self.output], [], [], TIMEOUT_S)[0], "the connection hangs"
            chunk = self.output.read(4096)
            assert chunk, "the connection closed"
            received += chunk
        output, _, status = received.rpartition(END)
        assert int(status) == 0, output
        return output.decode()


def server_command(folder: Path) -> list[Argument]:
    server = shutil.which("sshd")
    assert server, "sshd is missing; run scripts/install-deps test"
    Path("/run/sshd").mkdir(exist_ok=True)
    settings = [f"AuthorizedKeysFile={folder}/key.pub", "StrictModes=no", "PidFile=none"]
    options = [f"-o{setting}" for setting in settings]
    return [server, "-D", "-e", "-f", "/dev/null", "-h", folder / "key", *options]


def client_command(folder: Path, user: str, source: str) -> list[Argument]:
    known_hosts = folder / "known_hosts"
    known_hosts.write_text("* " + (folder / "key.pub").read_text())
    options = ["-oBatchMode=yes", f"-oUserKnownHostsFile={known_hosts}", "-b", source, "-l", user]
    return ["ssh", "-F", "none", "-i", folder / "key", *options, host_address_for(source), "sh"]


@contextmanager
def login(lan: Lan, user: str, source: str) -> Iterator[Session]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(dir="/run")))
        folder.chmod(0o755)
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key")
        for name, text in ACCOUNT_FILES.items():
            (folder / name).write_text(text)
            stack.enter_context(mounted(f"/etc/{name}", "--bind", folder / name))

        stack.enter_context(background(*lan.host.enter, *server_command(folder)))
        wait_until(
            lambda: run(*lan.host.enter, "ss", "-Hltn").stdout.count(":22 ") == 2,
            "sshd listens on both families",
        )
        command = (*lan.peer.enter, *client_command(folder, user, source))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        yield Session(stack.enter_context(background(*command, bufsize=0, **pipes)))
