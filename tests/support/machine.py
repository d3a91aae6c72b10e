# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A throw-away /etc and /var with bloomxdp installed, and web servers under public names."""

import shutil
import socket
import ssl
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .lan import PEER_V4
from .network import Namespace
from .process import mounted, run
from .servers import Site, listening

PACKAGING = Path(__file__).parents[2] / "packaging"
UNITS = Path("/etc/systemd/system")
PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# What this machine has in these must not show through the overlay.
EMPTIED = ("bloomxdp", "cron.d", "fail2ban/jail.d", "prometheus", "systemd/system")
BLANKED = ("environment", "fail2ban/jail.local", "resolv.conf")


def replace(path: str, text: str) -> None:
    """Write a file without following a link, which might lead out of the overlay."""
    Path(path).unlink(missing_ok=True)
    Path(path).write_text(text)


def reset_etc() -> None:
    for name in EMPTIED:
        run("rm", "-rf", f"/etc/{name}")
        Path("/etc", name).mkdir(parents=True)
    Path("/etc/bloomxdp").rmdir()
    for name in BLANKED:
        replace(f"/etc/{name}", "")
    # sudo complains if it cannot resolve the host name.
    replace("/etc/hosts", f"127.0.0.1 localhost {socket.gethostname()}\n")


def install() -> None:
    for program in ("bloomxdp", "bpftool"):
        Path("/usr/local/bin", program).symlink_to(f"/run/bin/{program}")
    shutil.copy(Path(__file__).with_name("systemctl"), "/usr/local/bin")
    shutil.copytree(PACKAGING / "systemd", UNITS, dirs_exist_ok=True)
    shutil.copytree(PACKAGING / "fail2ban", "/etc/fail2ban/action.d", dirs_exist_ok=True)


@contextmanager
def private_machine(folder: Path) -> Iterator[None]:
    upper, work = folder / "etc", folder / "etc.work"
    upper.mkdir()
    work.mkdir()
    layers = f"lowerdir=/etc,upperdir={upper},workdir={work}"
    empty = ("-t", "tmpfs", "-o", "mode=755", "tmpfs")
    with ExitStack() as stack:
        stack.enter_context(mounted("/etc", "-t", "overlay", "-o", layers, "overlay"))
        stack.enter_context(mounted("/usr/local/bin", *empty))
        reset_etc()
        install()
        stack.enter_context(mounted("/var", *empty))
        Path("/var/run").symlink_to("/run")
        for name in ("lib/fail2ban", "lib/prometheus/node-exporter", "log", "www/html"):
            Path("/var", name).mkdir(parents=True)
        yield


def enabled_units() -> set[str]:
    return {link.name for link in UNITS.glob("*.wants/*")}


class Internet(Site):
    def publish(self, url: str, body: bytes) -> None:
        self.files[urlsplit(url).path] = body


@contextmanager
def impersonating(peer: Namespace, urls: Iterable[str], folder: Path) -> Iterator[Internet]:
    """The peer serves HTTPS as the URLs' hosts, and the private machine trusts it."""
    hosts = sorted({urlsplit(url).netloc for url in urls})
    certificate, key = folder / "internet.pem", folder / "internet.key"
    names = "subjectAltName=" + ",".join(f"DNS:{host}" for host in hosts)
    request = ("req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=internet")
    run("openssl", *request, "-addext", names, "-keyout", key, "-out", certificate)
    # sudo and cron would drop SSL_CERT_FILE.
    replace("/etc/ssl/certs/ca-certificates.crt", certificate.read_text())
    with open("/etc/hosts", "a") as file:
        print(PEER_V4, *hosts, file=file)

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    internet = Internet()
    with listening(peer, internet, 443, tls):
        yield internet
