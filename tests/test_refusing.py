# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The NXDOMAIN answers and resets that blocked clients get, and when they get none."""

import select
import socket
import struct

import pytest
from support.conversations import ask, connected, open_socket
from support.lan import PEER_V4, PEER_V6, REMOTE_V4, REMOTE_V6, host_address_for, readable
from support.network import add_addresses
from support.packets import FRAGMENT, HOST_V4, HOST_V6, MORE_FRAGMENTS, TCP, UDP
from support.process import TIMEOUT_S, wait_until
from support.product import Interface
from support.routes import PLACES, VERSIONS, Route, disable_offload
from support.servers import resolving
from support.wire import (
    ACK,
    NOERROR,
    NXDOMAIN,
    RST,
    Seen,
    datagram,
    get,
    hello,
    query,
    response_code,
    sealed,
    segment,
    tapping,
)

guest = pytest.mark.guest
both_versions = pytest.mark.parametrize("version", VERSIONS)

QUERY = query("evil.example")
LONG_NAME = f"{'x' * 59}." * 4 + "evil.example"
ASKED = datagram(QUERY)
GET = get("evil.example")
STREAMS = {
    "dns": (53, len(QUERY).to_bytes(2, "big") + QUERY),
    "tls": (8443, hello("evil.example")),
    "http": (8080, GET),
}


@pytest.fixture
def blocklist(write_list):
    return write_list("drop", "evil.example")


def assert_both_ends_are_reset(route, version, request=GET):
    with connected(route, version) as (client, server):
        client.sendall(request)
        for end in (client, server):
            with pytest.raises(ConnectionResetError):
                end.recv(1)


# With offload at the client alone, the router has to finish the checksum that the filter began.
@pytest.mark.parametrize(
    "place, offload",
    [
        pytest.param(place, offload, marks=[guest] * (place == "lan" and offload != "on"))
        for place in PLACES
        for offload in ("on", "off", "client only")
    ],
)
def test_refusals_have_correct_checksums(lan, route, blocklist, offload):
    links = {(lan.host, "eth0"), (lan.peer, "eth0"), (route.server, route.server_link)}
    links.add((lan.host, route.server_link))
    kept = {"on": links, "off": set(), "client only": {(route.client, "eth0")}}[offload]
    for link in links - kept:
        disable_offload(*link)
    route.interface.load(blocklist)

    for version in VERSIONS:
        with tapping(route.client, "eth0") as near, tapping(route.server, route.server_link) as far:
            for name in ("evil.example", "xy.evil.example", LONG_NAME):
                assert ask(route, name, version) == NXDOMAIN
                near.refusal().assert_sound()
            # The second is large enough for segmentation offload.
            for request in (GET, GET + bytes(5001)):
                assert_both_ends_are_reset(route, version, request)
                near.refusal().assert_sound()
                far.refusal().assert_sound()


def edns(options=b""):
    record = struct.pack("!xHHIH", 41, 4096, 0, len(options)) + options
    return QUERY[:10] + b"\0\1" + QUERY[12:] + record


@pytest.mark.parametrize("source", [PEER_V4, PEER_V6])
def test_a_refusal_is_no_larger_than_its_request(eth0, lan, blocklist, source):
    eth0.load(blocklist)
    padded = edns(struct.pack("!HH", 12, 900) + bytes(900))
    requests = [(UDP, datagram(asked)) for asked in (QUERY, edns(), edns()[:-3], padded)]
    requests += [(TCP, segment(asked)) for asked in (GET, hello("evil.example"))]
    with tapping(lan.peer, "eth0") as tap:
        for request in requests:
            packet = sealed(source, host_address_for(source), *request)
            tap.send(packet, eth0.link()["address"])
            answer = tap.refusal()
            answer.assert_sound()
            assert answer.ports == Seen(packet.data).ports[::-1]
            assert len(answer.data) <= len(packet.data)
    assert eth0.counters()["refusals_sent"] == len(requests)


def test_a_query_cut_short_gets_no_larger_answer(eth0, lan, blocklist):
    eth0.load(blocklist)
    for missing in range(1, 6):
        cut = sealed(PEER_V4, HOST_V4, UDP, datagram(QUERY[:-missing]))
        assert answers_to(lan, cut) == []


def answers_to(lan, packet, to_mac=None):
    """All that comes back before the answer to a later query, which is always refused."""
    own_mac = lan.interface.link()["address"]
    answers = []
    with tapping(lan.peer, "eth0") as tap:
        tap.send(packet, to_mac or own_mac)
        tap.send(sealed(PEER_V4, HOST_V4, UDP, datagram(QUERY, port=40001)), own_mac)
        while (seen := next(tap.arrivals())).ports != (53, 40001):
            answers.append(seen.data.hex())
    return answers


FIRST_PART = datagram(QUERY + bytes(200))[:64]
FIRST_PART_V6 = struct.pack("!BxHI", UDP, 1, 7) + FIRST_PART
EVERYONE = "ff:ff:ff:ff:ff:ff"

# The packet, its link-layer destination if that is not the host, and whether it is a request.
UNANSWERED = {
    "off-link query": (sealed(REMOTE_V4, HOST_V4, UDP, ASKED), None, True),
    "off-link query, IPv6": (sealed(REMOTE_V6, HOST_V6, UDP, ASKED), None, True),
    "off-link GET": (sealed(REMOTE_V4, HOST_V4, TCP, segment(GET)), None, True),
    "off-link GET, IPv6": (sealed(REMOTE_V6, HOST_V6, TCP, segment(GET)), None, True),
    "broadcast": (sealed(PEER_V4, "255.255.255.255", UDP, ASKED), EVERYONE, True),
    "subnet broadcast": (sealed(PEER_V4, "192.168.77.255", UDP, ASKED), EVERYONE, True),
    "subnet broadcast, unicast frame": (sealed(PEER_V4, "192.168.77.255", UDP, ASKED), None, True),
    "broadcast frame": (sealed(PEER_V4, HOST_V4, UDP, ASKED), EVERYONE, True),
    "multicast": (sealed(PEER_V4, "224.0.0.1", UDP, ASKED), "01:00:5e:00:00:01", True),
    "multicast, unicast frame": (sealed(PEER_V4, "224.0.0.1", UDP, ASKED), None, True),
    "multicast, IPv6": (sealed(PEER_V6, "ff02::1", UDP, ASKED), "33:33:00:00:00:01", True),
    "fragment": (sealed(PEER_V4, HOST_V4, UDP, FIRST_PART, fragment=MORE_FRAGMENTS), None, True),
    "fragment, IPv6": (sealed(PEER_V6, HOST_V6, FRAGMENT, FIRST_PART_V6), None, True),
    "response": (
        sealed(PEER_V4, HOST_V4, UDP, datagram(query("evil.example", flags=0x8180))),
        None,
        False,
    ),
    "reset": (sealed(PEER_V4, HOST_V4, TCP, segment(GET, RST | ACK)), None, False),
}


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, marks=[guest] * (case in ("off-link query", "fragment, IPv6")))
        for case in UNANSWERED
    ],
)
def test_the_host_is_no_reflector(eth0, lan, blocklist, case):
    packet, to_mac, is_request = UNANSWERED[case]
    eth0.load(blocklist)
    assert answers_to(lan, packet, to_mac) == []
    counters = eth0.counters()
    assert (counters["refusals_sent"], counters["dropped_packets"]) == (1, 1 + is_request)


@pytest.mark.parametrize(
    "source, own",
    [
        ("10.9.9.9", None),
        ("fd99::9", None),
        ("203.0.113.2", "203.0.113.1/24"),
        ("2001:db8:1::2", "2001:db8:1::1/64"),
    ],
)
def test_private_and_on_link_sources_are_answered(eth0, lan, blocklist, source, own):
    add_addresses(lan.peer, "eth0", source)
    if own:
        add_addresses(lan.host, "eth0", own)
    eth0.load(blocklist)
    assert len(answers_to(lan, sealed(source, host_address_for(source), UDP, ASKED))) == 1


@pytest.mark.parametrize("place", ["client", "server"])
@both_versions
def test_silent_only_drops(route, blocklist, resolver, version):
    route.interface.load("--silent", blocklist)
    with open_socket(route.client, version, socket.SOCK_DGRAM) as udp:
        udp.connect((route.addresses[version], 53))
        udp.send(QUERY)
        udp.send(query("notevil.example", identifier=2))
        assert udp.recv(512)[:2] == b"\0\2"
    with connected(route, version) as (client, server):
        client.sendall(GET)
        wait_until(lambda: route.interface.counters()["http_blocked"], "the request is dropped")
        assert not readable(client) and not readable(server)
    counters = route.interface.counters()
    assert (counters["dns_blocked"], counters["refusals_sent"]) == (1, 0)
    assert resolver.names() == {"notevil.example"}


def assert_retries_are_dropped(interface, server, request, retries):
    def delivered():
        return readable(server) and server.recv(len(request), socket.MSG_PEEK) == request

    for _ in range(retries):
        before = interface.counters()["dropped_packets"]
        wait_until(
            lambda: delivered() or interface.counters()["dropped_packets"] > before,
            "the client tries again",
        )
        assert not delivered(), "the whole request reached the server"


@pytest.mark.parametrize(
    "place, version, kind, cut",
    [
        pytest.param(*end, kind, cut, marks=[guest] * ((end[1], kind, cut) == (6, "tls", "split")))
        for end in (("client", 4), ("server", 6))
        for kind in STREAMS
        for cut in ("whole", "split", "small MSS", "small MSS, GSO")
        if kind != "dns" or "MSS" not in cut
    ],
)
def test_retransmissions_do_not_get_through(route, blocklist, write_list, version, kind, cut):
    port, request = STREAMS[kind]
    # With GSO the filter first meets the request whole, and then its segments, the last one first.
    if "GSO" not in cut:
        route.client.ip("link set eth0 gso_max_segs 1")
    # Native XDP on veth would make the peer give up GSO.
    route.interface.load("--silent", "--mode", "generic", blocklist)
    with connected(route, version, port, mss=88 * ("MSS" in cut)) as (client, server):
        first = request.index(b"evil") + 2 if cut == "split" else 0
        if first:
            client.sendall(request[:first])
            wait_until(lambda: readable(server), "the first part arrives")
        client.sendall(request[first:])
        assert_retries_are_dropped(route.interface, server, request, 2)
        route.interface.reload(write_list("other", "other.example"), blocklist)
        assert_retries_are_dropped(route.interface, server, request, 1)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", STREAMS)
def test_a_request_split_across_a_reload_is_refused(route, blocklist, kind):
    port, request = STREAMS[kind]
    first = request.index(b"evil") + 2
    route.interface.load(blocklist)
    with connected(route, 4, port) as (client, server):
        client.sendall(request[:first])
        assert server.recv(first) == request[:first]
        route.interface.reload()
        client.sendall(request[first:])
        for end in (client, server):
            with pytest.raises(ConnectionResetError):
                end.recv(1)


@guest
def test_loopback(bloomxdp, host, blocklist, tmp_path):
    host.ip("link set lo up")
    route = Route(Interface(bloomxdp, "lo"), host, host, "lo", {4: "127.0.0.1", 6: "::1"})
    route.interface.load(blocklist)
    assert route.interface.status()["hooks"] == ["tc-ingress"]
    with resolving(route, tmp_path) as resolver:
        for version in VERSIONS:
            assert ask(route, "evil.example", version) == NXDOMAIN
            assert ask(route, "notevil.example", version) == NOERROR
            assert_both_ends_are_reset(route, version)
        assert resolver.names() == {"notevil.example"}
    counters = route.interface.counters()
    assert (counters["dns_names"], counters["refusals_sent"]) == (4, 4)


def next_from(tun):
    while True:
        assert select.select([tun], [], [], TIMEOUT_S)[0], "nothing came out of the tunnel"
        if (seen := Seen(tun.read(2048))).protocol in (TCP, UDP):
            return seen


@guest
def test_tun(bloomxdp, host, blocklist):
    with host.add_tun("tun0") as tun:
        add_addresses(host, "tun0", f"{HOST_V4}/24", f"{HOST_V6}/64")
        Interface(bloomxdp, "tun0").load(blocklist)
        for far, own in ((PEER_V4, HOST_V4), (PEER_V6, HOST_V6)):
            for request in ((UDP, ASKED), (TCP, segment(GET))):
                tun.write(sealed(far, own, *request).data)
                answer = next_from(tun)
                assert answer.is_refusal and answer.protocol == request[0]
                answer.assert_sound()

            with host.udp_socket(own) as udp:
                udp.sendto(QUERY, (far, 53))
                assert response_code(udp.recv(512)) == NXDOMAIN
                udp.sendto(query("notevil.example"), (far, 53))
                assert next_from(tun).transport[8:] == query("notevil.example")
