# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""dig, curl, ngtcp2 and Chromium, each sent to a route's server whatever name it is given."""

import os
import re
from tempfile import TemporaryDirectory

from .process import TIMEOUT_S, Argument, Result, run
from .routes import Route
from .servers import PORTS

# Shorter than the limit on commands, so that a client reports its own time-out.
PATIENCE_S = TIMEOUT_S // 3
RESET, REFUSED = "reset", "refused"

CHROMIUM_OPTIONS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--ignore-certificate-errors",
)


def url(scheme: str, subject: str) -> str:
    host, _, path = subject.partition("/")
    return f"{scheme}://{host}:{PORTS[scheme]}/{path}"


class Client:
    """Its methods give what was served, RESET, REFUSED, or else the program's complaint."""

    def __init__(self, route: Route, version: int) -> None:
        self.namespace = route.client
        self.address = route.addresses[version]
        self.bracketed = f"[{self.address}]" if version == 6 else self.address

    def run(self, *command: Argument) -> Result:
        return run(*self.namespace.enter, *command, status=None)

    def dig(self, *arguments: str) -> list[str]:
        """The response code of each answer, then RESET if the connection ended in one."""
        options = ("-r", "+tries=1", f"+timeout={PATIENCE_S}", f"@{self.address}")
        output = self.run("dig", *options, *arguments).stdout
        assert "malformed" not in output and "mismatch" not in output, output
        codes = re.findall(r"status: (\w+)", output)
        return codes + [RESET] * ("connection reset" in output) or [output]

    def curl(self, *arguments: Argument, resolve: bool = False) -> str:
        """With `resolve`, names are looked up through /etc/resolv.conf."""
        options = ["-q", "--silent", "--show-error", "--insecure", "--max-time", str(PATIENCE_S)]
        options += [] if resolve else ["--connect-to", f"::{self.bracketed}:"]
        result = self.run("curl", *options, *arguments)
        return result.stdout + (RESET if "reset by peer" in result.stderr else result.stderr)

    def ngtcp2_command(self, name: str, *options: str) -> list[str]:
        """The name must be in /etc/hosts: given an address, gtlsclient ignores --sni."""
        limits = (f"--timeout={PATIENCE_S}s", f"--handshake-timeout={PATIENCE_S}s")
        options += (*limits, "--exit-on-all-streams-close", "--no-quic-dump")
        return ["gtlsclient", *options, name, str(PORTS["https"]), url("https", name)]

    def ngtcp2(self, name: str, *options: str) -> str:
        log = self.run(*self.ngtcp2_command(name, *options)).stderr
        if served := re.search(r"\|(served /)", log):
            return served[1]
        is_refused = re.search(r"frm rx \d+ Initial CONNECTION_CLOSE.*CONNECTION_REFUSED", log)
        return REFUSED if is_refused and "ERR_DRAINING" in log else log

    def chromium(self, page: str, options: tuple[str, ...] = ("--disable-quic",)) -> str:
        rules = f"--host-resolver-rules=MAP *.example {self.bracketed}, MAP * ~NOTFOUND"
        options += ("--no-sandbox",) if os.geteuid() == 0 else ()
        with TemporaryDirectory(ignore_cleanup_errors=True) as home:
            command = ("env", f"HOME={home}", "chromium", f"--user-data-dir={home}/profile")
            result = self.run(*command, *CHROMIUM_OPTIONS, *options, rules, "--dump-dom", page)
        output = result.stdout + result.stderr
        if served := re.search(r"served [^<\s]+", result.stdout):
            return served[0]
        errors = re.findall(r'(?:net::|"errorCode":")(ERR_\w+)', output)
        # Chromium 150 also reports having no route out, which says nothing about the page.
        errors = [error for error in errors if error != "ERR_INTERNET_DISCONNECTED"]
        return RESET if errors[:1] == ["ERR_CONNECTION_RESET"] else str(errors or output)
