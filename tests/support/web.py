# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A web server inside a test's namespace, which answers as well or as badly as it is told to."""

import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import NamedTuple

from .network import Namespace
from .process import TIMEOUT_S, run

VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Reply(NamedTuple):
    body: bytes = b""
    status: int | None = 200  # None sends nothing at all
    headers: Mapping[str, str] = {}
    stall: bool = False  # holds the connection open afterwards


class Exchange(NamedTuple):
    target: str
    headers: Message
    status: int | None


def listing(*lines: str, headers: Mapping[str, str] | None = None) -> Reply:
    return Reply("".join(f"{line}\n" for line in lines).encode(), headers=headers or {})


def redirect(location: str) -> Reply:
    return Reply(b"<html>Moved</html>", 302, {"Location": location})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: "Server"

    def choose_reply(self) -> Reply:
        reply = self.server.replies.get(self.path.partition("?")[0], Reply(status=404))
        for validator, condition in VALIDATORS.items():
            if validator in reply.headers and condition in self.headers:
                same = reply.headers[validator] == self.headers[condition]
                return Reply(status=304) if same else reply
        return reply

    def do_GET(self) -> None:
        reply = self.choose_reply()
        self.server.exchanges.append(Exchange(self.path, self.headers, reply.status))
        self.close_connection = True
        if reply.status:
            self.send_response_only(reply.status)
            chunked = "Transfer-Encoding" in reply.headers
            length = {} if chunked else {"Content-Length": str(len(reply.body))}
            for name, value in {"Connection": "close", **length, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            # The client hangs up as soon as it sees that the body is no list.
            with suppress(OSError):
                self.wfile.write(reply.body)
        if reply.stall:
            self.server.stopping.wait(TIMEOUT_S)


class Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, address: str, certificate: Path | None) -> None:
        super().__init__((address, 0), Handler)
        self.replies: dict[str, Reply] = {}
        self.exchanges: list[Exchange] = []
        self.stopping = threading.Event()
        self.origin = f"{'https' if certificate else 'http'}://{address}:{self.server_address[1]}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def put(self, path: str, reply: Reply) -> str:
        """Answer so from now on, and return the URL."""
        self.replies[path] = reply
        return self.origin + path


@contextmanager
def serving(
    namespace: Namespace, address: str = "127.0.0.1", certificate: Path | None = None
) -> Iterator[Server]:
    namespace.ip("link set lo up")
    with namespace.entered():
        server = Server(address, certificate)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()


def make_certificate(path: Path, address: str | None = None, issuer: Path | None = None) -> Path:
    """An authority's own certificate, or one that `issuer` gives to `address`."""
    options = ["-subj", f"/CN={path.stem}", "-keyout", str(path.with_suffix(".key"))]
    if issuer:
        options += ["-CA", str(issuer), "-CAkey", str(issuer.with_suffix(".key"))]
        options += ["-addext", f"subjectAltName=IP:{address}"]
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
    run("openssl", "req", "-x509", "-days", "2", *key, *options, "-out", path)
    return path
