# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""QUIC over real links: ngtcp2, Chromium, and Initials sent through sockets."""

import base64
import hashlib
import json
import os
import re
import socket
import ssl
import struct
from contextlib import contextmanager

import pytest
from support.clients import REFUSED, Client, url
from support.lan import OTHER_V4, REMOTE_V4, readable
from support.process import background, mounted, run, wait_until
from support.quic import V1, V2, ack, crypto, initial, open_initial
from support.routes import PLACES, VERSIONS
from support.servers import hosting_quic
from support.wire import hello, tapping

guest = pytest.mark.guest
everywhere = pytest.mark.parametrize("place", [pytest.param(PLACES[0], marks=guest), *PLACES[1:]])
both_versions = pytest.mark.parametrize("version", VERSIONS)

LISTED, UNLISTED = "evil.example", "notevil.example"
SERVED = "served /"
UDP_SEGMENT, UDP_GRO = 103, 104
DATAGRAM_BYTES = 1200
# CONNECTION_CLOSE with CONNECTION_REFUSED. The rest of the frame is zeros, like padding.
CLOSE = b"\x1c\x02"
CLOSE_RECEIVED = "QUIC_SESSION_CONNECTION_CLOSE_FRAME_RECEIVED"


@pytest.fixture
def version():
    return 4


@pytest.fixture
def client(route, version, write_list):
    hosts = write_list("hosts", f"{route.addresses[version]} {LISTED} www.{LISTED} {UNLISTED}")
    with mounted("/etc/hosts", "--bind", hosts):
        yield Client(route, version)


@pytest.fixture
def blocklist(write_list):
    return write_list("drop", LISTED, REMOTE_V4)


@pytest.fixture
def loaded(route, blocklist):
    route.interface.load(blocklist)
    return route.interface


@pytest.fixture
def retry():
    return False


@pytest.fixture
def quic_site(route, version, retry, tmp_path):
    with hosting_quic(route, version, tmp_path, retry) as server:
        yield server


@pytest.fixture
def one_cpu():
    """Budgets and receive queues are per CPU, and a veth link works on the sender's."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    yield
    os.sched_setaffinity(0, allowed)


def flight(name, packets=1, version=V1, dcid=None, scid=b"client"):
    """A new connection's Initials. Only the last one completes the name."""
    dcid, message = dcid or os.urandom(8), hello(name)[5:]
    starts = [0, *(message.index(name.encode()) + 1 + cut for cut in range(packets - 1))]
    parts = zip(starts, [*starts[1:], None], strict=True)
    return [
        initial(dcid, scid, crypto(start, message[start:end]), number=number, version=version)
        for number, (start, end) in enumerate(parts)
    ]


@contextmanager
def sockets(route, version=4):
    """The client's, connected, and the server's."""
    with (
        route.client.udp_socket({4: "0.0.0.0", 6: "::"}[version]) as near,
        route.server.udp_socket(route.addresses[version]) as far,
    ):
        near.connect(far.getsockname())
        yield near, far


def send_batch(udp, datagrams):
    size = (socket.SOL_UDP, UDP_SEGMENT, struct.pack("H", DATAGRAM_BYTES))
    udp.sendmsg([b"".join(datagrams)], [size])


def delivered(near, far):
    """What the server has been sent, up to a marker that follows it."""
    near.send(b"end")
    return list(iter(lambda: far.recv(1 << 16), b"end"))


@pytest.mark.parametrize(
    "place, version, retry",
    [
        pytest.param(place, version, retry, marks=[guest] * ((place, version) == ("lan", 4)))
        for place in PLACES
        for version in VERSIONS
        for retry in (False, True)
    ],
)
def test_ngtcp2(loaded, quic_site, client, retry):
    assert client.ngtcp2(LISTED) == REFUSED
    assert client.ngtcp2("www.EVIL.example") == REFUSED
    assert quic_site.handshakes() == 0
    assert client.ngtcp2(UNLISTED) == SERVED
    assert quic_site.handshakes() == 1
    assert ("Sending Retry" in quic_site.log.read_text()) == retry
    assert loaded.counters()["quic_blocked"] == 2


def forced_onto_quic(client, site, name, log):
    """What Chromium shows, and the errors with which its peers closed QUIC connections."""
    key = run("openssl", "x509", "-pubkey", "-noout", "-in", site.certificate).stdout
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(key.replace("PUBLIC KEY", "CERTIFICATE")))
    page = url("https", name)
    options = (
        f"--origin-to-force-quic-on={page.split('/')[2]}",
        f"--ignore-certificate-errors-spki-list={base64.b64encode(digest.digest()).decode()}",
        f"--log-net-log={log}",
    )
    shown = client.chromium(page, options)
    # One event a line, in a file that Chromium may leave unfinished.
    lines = log.read_text().splitlines()
    events = [json.loads(line.rstrip(",]")) for line in lines if '"close_type":' in line]
    kind = json.loads(lines[0].rstrip(",") + "}")["constants"]["logEventTypes"][CLOSE_RECEIVED]
    closes = [event["params"] for event in events if event["type"] == kind]
    return shown, [close.get("quic_wire_error") for close in closes]


@pytest.mark.parametrize(
    "place, version, retry",
    [("client", 4, False), ("client", 6, True), ("lan", 6, False), ("wan", 4, True)],
)
def test_chromium(loaded, quic_site, client, tmp_path):
    shown, closes = forced_onto_quic(client, quic_site, LISTED, tmp_path / "listed.json")
    assert "ERR_QUIC" in shown
    assert CLOSE[1] in closes
    assert quic_site.handshakes() == 0
    assert forced_onto_quic(client, quic_site, UNLISTED, tmp_path / "unlisted.json")[0] == SERVED


@everywhere
@pytest.mark.parametrize("quic_version", [V1, V2])
@both_versions
def test_the_refusal_is_a_servers_initial(loaded, route, version, quic_version):
    with tapping(route.client, "eth0") as tap:
        for dcid_bytes, scid_bytes in ((8, 0), (8, 8), (9, 3), (17, 16), (20, 20)):
            dcid, scid = os.urandom(dcid_bytes), os.urandom(scid_bytes)
            [request] = flight(LISTED, version=quic_version, dcid=dcid, scid=scid)
            with sockets(route, version) as (near, far):
                near.send(request)
                refusal = near.recv(1 << 16)
                assert delivered(near, far) == []
            next(tap.arrivals()).assert_sound()
            assert len(refusal) <= len(request)
            assert refusal[0] >> 4 == request[0] >> 4 and refusal[1:5] == request[1:5]
            assert refusal[5:].startswith(bytes([scid_bytes]) + scid)
            assert open_initial(refusal, dcid, "server").frames.rstrip(b"\0") == CLOSE


@everywhere
def test_a_silent_block_outlasts_ngtcp2s_retransmissions(
    route, blocklist, quic_site, client, tmp_path
):
    route.interface.load("--silent", blocklist)
    log = tmp_path / "client.log"
    command = client.ngtcp2_command(LISTED, "--initial-rtt=20ms")
    with (
        log.open("wb") as output,
        background(*route.client.enter, *command, stderr=output) as process,
    ):
        wait_until(
            lambda: log.read_text().count("Sent packet") >= 4 or process.poll() is not None,
            "the client has retransmitted",
        )
        assert process.poll() is None, log.read_text()
    assert "Received packet" not in log.read_text() + quic_site.log.read_text()
    assert client.ngtcp2(UNLISTED) == SERVED
    assert "Received packet" in quic_site.log.read_text()


@pytest.mark.parametrize("place, retry", [("client", False), ("lan", True)])
def test_a_silent_block_outlasts_chromium(route, blocklist, quic_site, client, tmp_path):
    route.interface.load("--silent", blocklist)
    shown, closes = forced_onto_quic(client, quic_site, LISTED, tmp_path / "listed.json")
    assert "ERR_QUIC" in shown and not closes
    assert quic_site.handshakes() == 0
    assert route.interface.counters()["quic_blocked"] > 0


@everywhere
@pytest.mark.parametrize("name", [LISTED, UNLISTED])
@pytest.mark.parametrize("is_rest_sent_early", [False, True])
def test_a_silent_block_follows_a_change_of_id(
    one_cpu, route, blocklist, name, is_rest_sent_early
):
    route.interface.load("--silent", blocklist)
    first_id, server_id, message = os.urandom(8), os.urandom(18), hello(name)[5:]
    cut = message.index(name.encode()) + 1
    start, rest = crypto(0, message[:cut]), crypto(cut, message[cut:])

    def arrives(dcid, frames, number):
        request = initial(dcid, b"client", frames, number, first_dcid=first_id)
        near.send(request)
        return delivered(near, far) == [request]

    with sockets(route) as (near, far):
        near.send(initial(first_id, b"client", start))
        _, sender = far.recvfrom(1 << 16)
        if is_rest_sent_early:
            assert arrives(first_id, rest, 1) == (name == UNLISTED)
        answer = initial(b"client", server_id, ack(), side="server", first_dcid=first_id)
        far.sendto(answer, sender)
        assert near.recv(1 << 16) == answer
        for number, frames in enumerate((ack() + rest, rest, rest + start), 2):
            assert arrives(server_id, frames, number) == (name == UNLISTED)
        assert not readable(near)


SHORT_HEADER = b"\x40".ljust(DATAGRAM_BYTES, b"x")
BATCHES = {
    "one hello": lambda name: flight(name, packets=3),
    "backwards": lambda name: flight(name, packets=3)[::-1],
    "first": lambda name: [*flight(name), SHORT_HEADER, SHORT_HEADER[:100]],
    "last": lambda name: [SHORT_HEADER, SHORT_HEADER, *flight(name)],
    "middle": lambda name: [SHORT_HEADER, *flight(name), SHORT_HEADER],
    "second connection": lambda name: [*flight(UNLISTED), *flight(name)],
}
every_batch = pytest.mark.parametrize(
    "batch",
    [
        pytest.param(make, id=name, marks=[guest] * (name in ("one hello", "last")))
        for name, make in BATCHES.items()
    ],
)


def assert_batches_are_judged(route, version, batch):
    """A socket with UDP_GRO gets a batch in one piece only if the filter saw it in one piece."""
    for name in (UNLISTED, LISTED):
        with sockets(route, version) as (near, far):
            far.setsockopt(socket.SOL_UDP, UDP_GRO, 1)
            assert delivered(near, far) == [], "the neighbours know each other"
            datagrams = batch(name)
            send_batch(near, datagrams)
            if name == UNLISTED:
                assert far.recv(1 << 16) == b"".join(datagrams)
            else:
                assert sum(map(len, delivered(near, far))) == 0
                assert len(near.recv(1 << 16)) < DATAGRAM_BYTES
    assert route.interface.counters()["quic_blocked"] == 1


@every_batch
@both_versions
def test_batches_sent_with_segmentation_offload(one_cpu, loaded, route, version, batch):
    assert_batches_are_judged(route, version, batch)


@every_batch
@both_versions
@pytest.mark.parametrize("place", ["server", "lan"])
def test_batches_made_by_receive_offload(one_cpu, lan, loaded, route, version, batch):
    # Checksum offload stays on, since Linux 6.1 takes no batch without it.
    run(*route.client.enter, "ethtool", "--offload", "eth0", "tx-udp-segmentation", "off")
    features = ("gro", "on", "rx-udp-gro-forwarding", "on")
    run(*lan.host.enter, "ethtool", "--offload", "eth0", *features)
    assert_batches_are_judged(route, version, batch)


@everywhere
def test_unknown_versions_pass_and_are_counted(one_cpu, loaded, route):
    [known] = flight(LISTED)
    numbers = (2, 0x1A2A3A4A, 0x709A50C4, 0xFF00001D)
    requests = [known[:1] + number.to_bytes(4, "big") + known[5:] for number in numbers]
    with sockets(route) as (near, far):
        for request in (*requests, SHORT_HEADER, known):
            near.send(request)
        assert delivered(near, far) == [*requests, SHORT_HEADER]
    assert loaded.stats()["quic_unknown_versions"] == len(numbers)


def test_a_client_that_negotiates_its_way_to_version_1_is_judged(loaded, quic_site, client):
    options = ("--version=0x1a2a3a4a", "--preferred-versions=v1")
    assert client.ngtcp2(LISTED, *options) == REFUSED
    assert client.ngtcp2(UNLISTED, *options) == SERVED
    assert loaded.counters()["quic_unknown_versions"] >= 2


@guest
def test_an_incoming_flood_spends_only_its_own_budget(one_cpu, lan, loaded, route):
    # The filter remembers one ID a flow, so nearly all of these ask to be decrypted.
    flood = [flight(UNLISTED)[0] for _ in range(100)] * 100
    for _ in range(5):
        [own], before = flight(LISTED), loaded.counters()
        with (
            lan.sockets(OTHER_V4) as (flooder, _flooded),
            lan.sockets(REMOTE_V4) as (listed, target),
            sockets(route) as (near, far),
        ):
            for request in flood:
                flooder.send(request)
            near.send(own)
            listed.send(flood[0])
            assert delivered(near, far) == []
            assert readable(near), "no refusal"
            lan.assert_reachable(OTHER_V4)
            assert not readable(target)
        counted = loaded.counters() - before
        assert counted["quic_over_budget"] > 0
        assert counted["quic_blocked"] == 1
