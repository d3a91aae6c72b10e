# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Servers for every made-up name, which record what reaches them."""

import re
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple

from .network import Namespace
from .process import background, run, wait_until
from .routes import Route
from .web import make_certificate

PORTS = {"http": 8080, "https": 8443}


class Resolver:
    def __init__(self, log: Path) -> None:
        self.log = log

    def names(self) -> set[str]:
        """All that dnsmasq has been asked about."""
        return {name.lower() for name in re.findall(r"query\[\w+\] (\S+)", self.log.read_text())}


@contextmanager
def resolving(route: Route, folder: Path) -> Iterator[Resolver]:
    """dnsmasq, with no upstream. It gives the server's addresses for all under .example."""
    log = folder / "dnsmasq.log"
    options = ["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--log-queries"]
    options += [f"--address=/example/{address}" for address in route.addresses.values()]
    options += ["--local=/example/", "--log-facility=-"]
    with (
        log.open("ab") as output,
        background(*route.server.enter, "dnsmasq", *options, stderr=output) as process,
    ):
        wait_until(lambda: "started" in log.read_text() or process.poll(), "dnsmasq starts")
        assert process.poll() is None, log.read_text()
        yield Resolver(log)


class Site:
    """Each page says "served HOST/PATH", unless it is one of `files`."""

    def __init__(self) -> None:
        self.requests: list[str] = []
        self.hellos: list[str] = []
        self.files: dict[str, bytes] = {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: "Server"

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        subject = self.headers.get("Host", "").partition(":")[0] + self.path
        self.server.site.requests.append(subject)
        self.reply(self.server.site.files.get(self.path, f"served {subject}".encode()))

    def do_PUT(self) -> None:
        self.server.site.files[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self.reply(b"stored")

    def reply(self, body: bytes) -> None:
        self.send_response_only(200)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingTCPServer):
    address_family = socket.AF_INET6
    daemon_threads = True

    def __init__(self, site: Site, port: int, tls: ssl.SSLContext | None) -> None:
        super().__init__(("::", port), Handler)
        self.site = site
        self.tls = tls

    def finish_request(self, request: Any, client_address: Any) -> None:
        # The handshake is in the connection's thread, so that a stalled one holds up no other.
        if self.tls:
            request = self.tls.wrap_socket(request, server_side=True, do_handshake_on_connect=False)
        with request:
            super().finish_request(request, client_address)


@contextmanager
def listening(namespace: Namespace, site: Site, port: int, tls: Any = None) -> Iterator[None]:
    with namespace.entered():
        server = Server(site, port, tls)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@contextmanager
def hosting(namespace: Namespace, folder: Path) -> Iterator[Site]:
    """HTTP and HTTPS, on both IP versions."""
    site = Site()
    certificate = make_certificate(folder / "site.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
    tls.sni_callback = lambda _socket, name, _context: site.hellos.append(name)
    with listening(namespace, site, PORTS["http"]), listening(namespace, site, PORTS["https"], tls):
        yield site


class QuicSite(NamedTuple):
    """Its one page says "served /"."""

    certificate: Path
    log: Path

    def handshakes(self) -> int:
        return self.log.read_text(errors="replace").count("QUIC handshake has completed")


@contextmanager
def hosting_quic(route: Route, version: int, folder: Path, retry: bool) -> Iterator[QuicSite]:
    """ngtcp2's HTTP/3 server, on the HTTPS port."""
    site = QuicSite(make_certificate(folder / "quic.pem"), folder / "quic.log")
    (folder / "index.html").write_text("served /\n")
    (folder / "types").write_text("text/html html\n")
    port, enter = str(PORTS["https"]), route.server.enter
    options = [f"--htdocs={folder}", f"--mime-types-file={folder}/types", "--no-quic-dump"]
    options += ["--validate-addr"] * retry + [route.addresses[version], port]
    files = (site.certificate.with_suffix(".key"), site.certificate)
    with (
        site.log.open("wb") as log,
        background(*enter, "gtlsserver", *options, *files, stdout=log, stderr=log) as process,
    ):
        wait_until(
            lambda: run(*enter, "ss", "-Hlun", f"sport = {port}").stdout or process.poll(),
            "gtlsserver listens",
        )
        assert process.poll() is None, site.log.read_text()
        yield site
