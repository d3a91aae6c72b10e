# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Reading names out of DNS, TLS and HTTP, however the bytes are cut and carried."""

from random import Random

import pytest
from support import random_names as make
from support.flows import ACK, FIN, RST, SYN, Flow, query
from support.messages import (
    DNS_PORT,
    DNS_RESPONSE,
    LONGEST_NAME,
    PADDING,
    POST_QUANTUM_KEY_BYTES,
    chunked_post,
    client_hello,
    dns_message,
    dns_over_tcp,
    extension,
    hello_of,
    records,
    request,
    server_name,
)
from support.name_model import Subject, judge
from support.packets import (
    DESTINATION_OPTIONS,
    ETH_8021AD,
    ETH_8021Q,
    HOP_BY_HOP,
    ROUTING,
    TCP,
    UDP,
    Packet,
    ipv4,
    ipv6,
    pppoe,
    vlan,
)
from support.product import list_arguments
from support.scanning import Case, Scanner

EVIL, GOOD = "evil.test", "notevil.test"
DNS, TLS, HTTP, BAD_URL = f"dns {EVIL}", f"tls {EVIL}", f"http {EVIL}/", "http site.test/bad.sh"
LONG_PATH = "/" + "p" * (2048 - len("http://site.test/"))
QUERY, HELLO, GET = dns_message(EVIL), records(client_hello(EVIL)), request(EVIL)
BIG_HELLO = records(client_hello(EVIL, key_bytes=POST_QUANTUM_KEY_BYTES))
CONNECT = request(f"{GOOD}:443", f"{GOOD}:443", "CONNECT")
COOKIE = "Cookie: " + "c" * 1500

# Each is a port, a client's bytes, and what must be reported.
DNS_STREAMS = {
    "one query": (53, dns_over_tcp(QUERY), [DNS]),
    "several queries": (
        53,
        dns_over_tcp(dns_message(GOOD, edns=True), QUERY, *map(dns_message, ("", f"A.{EVIL}"))),
        [DNS, f"dns a.{EVIL}"],
    ),
    "longest name": (53, dns_over_tcp(dns_message(LONGEST_NAME)), [f"dns {LONGEST_NAME}"]),
    "query after a response": (53, dns_over_tcp(dns_message(EVIL, DNS_RESPONSE), QUERY), [DNS]),
}
TLS_STREAMS = {
    "hello": (443, HELLO, [TLS]),
    "unlisted name": (443, records(client_hello(GOOD)), []),
    "mixed case and a dot": (8443, records(client_hello("A.Evil.TEST.")), [f"tls a.{EVIL}"]),
    "longest name": (443, records(client_hello(LONGEST_NAME)), [f"tls {LONGEST_NAME}"]),
    "post-quantum": (443, BIG_HELLO, [TLS]),
    "no name": (443, records(client_hello(None)), []),
    "no extensions": (443, records(hello_of(None)), []),
    "no session": (443, records(hello_of([server_name(EVIL)], b"")), [TLS]),
    "name inside padding": (443, records(hello_of([extension(PADDING, server_name(EVIL))])), []),
    "ServerHello": (443, records(b"\2" + client_hello(EVIL)[1:]), []),
    "records of 1 byte": (443, records(client_hello(EVIL), 1), [TLS]),
    "records of 50 bytes": (443, records(client_hello(EVIL), 50), [TLS]),
    "after CONNECT": (3128, CONNECT + HELLO, [TLS]),
}
HTTP_REQUESTS = {
    "origin form": (GET, [HTTP]),
    "unlisted host": (request(GOOD), []),
    "port, case and a dot": (request("EVIL.test.:8080"), [HTTP]),
    "header spelling": (b"GET / HTTP/1.0\nhOsT:\tevil.test \n\n", [HTTP]),
    "other headers": (request(GOOD, headers=[f"X-Host: {EVIL}", f"Hostname: {EVIL}"]), []),
    "late Host": (request("site.test", "/bad.sh", headers=[COOKIE]), [BAD_URL]),
    "no Host": (request(None, "/bad.sh") + request("site.test"), []),
    "OPTIONS *": (request(EVIL, "*", "OPTIONS"), [HTTP]),
    "long method": (request(EVIL, method="VERSION-CONTROL"), [HTTP]),
    "absolute form": (request(GOOD, "http://site.test:81/bad.sh"), [BAD_URL]),
    "absolute form with no path": (request(None, f"HTTP://{EVIL}"), [HTTP]),
    "absolute form outranks Host": (request(EVIL, f"http://{GOOD}/"), []),
    "userinfo": (request(None, "http://user:secret@site.test/bad.sh"), [BAD_URL]),
    "listed userinfo": (request(None, f"http://{EVIL}@{GOOD}/"), []),
    "CONNECT": (request(f"{EVIL}:443", f"{EVIL}:443", "CONNECT"), [f"http {EVIL}"]),
    "IPv4 literal": (request("192.0.2.1:81", "/x"), ["http 192.0.2.1/x"]),
    "IPv6 literal": (request("[2001:DB8::1]:81", "/x"), ["http [2001:db8::1]/x"]),
    "absolute IPv6": (request(None, "http://[2001:db8::1]:81/x"), ["http [2001:db8::1]/x"]),
    "neighbour": (request("site.test", "/bad.sh2") + request("a.site.test", "/bad.sh"), []),
    "any query": (request("site.test", "/bad.sh?a=/../b"), [BAD_URL]),
    "listed query": (request("site.test", "/get?ID=1"), ["http site.test/get"]),
    "other query": (request("site.test", "/get?id=11") + request("site.test", "/get"), []),
    "folder": (request("site.test", "/dir/a/b"), ["http site.test/dir/a/b"]),
    "beside a folder": (request("site.test", "/dir") + request("site.test", "/dir/../a"), []),
    "dot segments": (request("site.test", "/a/../%62ad.sh"), [BAD_URL]),
    "nested escapes": (request("site.test", "//./a/%2e%2E/%2542AD.sh#top"), [BAD_URL]),
    "above the root": (request("site.test", "/../../bad.sh"), [BAD_URL]),
    "URL in a query": (request(GOOD, f"/go?to=http://{EVIL}/"), []),
    "2,048 bytes": (request("site.test", LONG_PATH), [f"http site.test{LONG_PATH}"]),
    "2,048 bytes, unlisted": (request("site.test", LONG_PATH[:-1] + "q"), []),
    "long query": (request("site.test", "/bad.sh?" + "q" * 2700), [BAD_URL]),
    "pipeline": (request(GOOD) + GET + request("site.test", "/bad.sh"), [HTTP, BAD_URL]),
    "request in a body": (request(GOOD, method="POST", body=GET), []),
    "hello in a body": (request(GOOD, method="POST", body=HELLO), []),
    "request after a body": (request(GOOD, method="POST", body=b"\0a=1") + GET, [HTTP]),
    "blank line after a body": (request(GOOD, method="POST", body=b"a") + b"\r\n" + GET, [HTTP]),
}
HTTP_STREAMS = {label: (8080, *row) for label, row in HTTP_REQUESTS.items()}
STREAMS = {"dns": DNS_STREAMS, "tls": TLS_STREAMS, "http": HTTP_STREAMS}
ONE_OF_EACH = [(53, dns_over_tcp(QUERY), [DNS]), (443, BIG_HELLO, [TLS]), (80, GET, [HTTP])]
each_protocol = pytest.mark.parametrize("streams", STREAMS.values(), ids=STREAMS.keys())


@pytest.fixture
def check(tmp_path, write_list):
    paths = ("/bad.sh", "/dir/", "/get?id=1", LONG_PATH)
    urls = [f"http://site.test{path}" for path in paths]
    literals = ("http://192.0.2.1/x", "http://[2001:db8::1]/x")
    path = write_list("list", EVIL, LONGEST_NAME, *urls, *literals)
    return lambda cases, **options: Scanner(tmp_path).check(cases, path, **options)


@pytest.mark.guest
def test_dns_datagrams(check):
    rows = [
        ("query", QUERY, [DNS]),
        ("EDNS", dns_message(EVIL, edns=True), [DNS]),
        ("mixed case", dns_message("wWw.EviL.tEsT"), [f"dns www.{EVIL}"]),
        ("longest name", dns_message(LONGEST_NAME), [f"dns {LONGEST_NAME}"]),
        ("most labels", dns_message("a." * 122 + EVIL), [f"dns {'a.' * 122}{EVIL}"]),
        ("part of a label", dns_message(GOOD), []),
        ("listed prefix", dns_message(f"{EVIL}.example"), []),
        ("host of a listed URL", dns_message("site.test"), []),
        ("root", dns_message(""), []),
        ("response", dns_message(EVIL, DNS_RESPONSE), []),
        ("no question", QUERY[:4] + bytes(2) + QUERY[6:], []),
        ("pointer loop", QUERY[:12] + b"\xc0\x0c\0\1\0\1", []),
    ]
    cases = [Case(label, [query(data, v)], want) for label, data, want in rows for v in (4, 6)]
    other_port, from_server = Flow(5353).datagram(QUERY), Flow(53).datagram(QUERY, reply=True)
    check([*cases, Case("other ports", [other_port, from_server])])


@pytest.mark.guest
def test_streams_whole_and_in_small_segments(check):
    check(
        Case(f"{label}, by {size}", Flow(port, v).cut(data, range(size, len(data), size)), want)
        for streams in STREAMS.values()
        for label, (port, data, want) in streams.items()
        for v, size in ((4, 3000), (6, 37))
    )


@each_protocol
def test_streams_cut_at_every_offset(check, streams):
    check(
        Case(f"{label}, cut at {at}", Flow(port).cut(data, [at]), want)
        for label, (port, data, want) in streams.items()
        for at in range(1, len(data))
    )


@each_protocol
def test_streams_a_byte_at_a_time_across_the_sequence_wrap(check, streams):
    check(
        Case(label, Flow(port, 6, 2**32 - 20).cut(data, range(1, len(data))), want)
        for label, (port, data, want) in streams.items()
    )


@each_protocol
def test_streams_with_retransmissions_and_overlaps(check, streams):
    cases = [
        Case(f"{label}, seed {seed}", Flow(port).cut_badly(Random(seed), data), want)
        for label, (port, data, want) in streams.items()
        for seed in range(40)
    ]
    check(cases, repeats=True)


def test_an_old_segment_does_not_hide_the_next_request(check):
    cases = []
    for label, port, first, second, want in (
        ("dns", 53, dns_over_tcp(dns_message(GOOD)), dns_over_tcp(QUERY), DNS),
        ("http", 80, request(GOOD), GET, HTTP),
    ):
        for at in range(1, len(first)):
            start, rest, following = Flow(port).one_by_one(first[:at], first[at:], second)
            cases += [Case(f"{label}, cut at {at}", [start, rest, rest, following], [want])]
    check(cases)


@pytest.mark.guest
def test_lost_and_reordered_segments(check):
    one, two, three = Flow(443).cut(BIG_HELLO, [400, 800])
    lost = Case("gap inside the key", [one, three, two], [TLS])
    one, two, three = Flow().cut(GET, [8, 24])
    late = Case("sent again after a gap", [one, three, two, three], [HTTP])
    one, _, three = Flow().one_by_one(request(GOOD)[:20], request(GOOD)[20:], GET)
    check([lost, late, Case("new request after a gap", [one, three], [HTTP])])


@pytest.mark.guest
def test_connection_life_cycle(check):
    download, reused, opened, swapped = Flow(), Flow(), Flow(443), Flow()
    served = download.cut(b"HTTP/1.1 200 OK\r\n\r\n" + GET + HELLO, [19, 19 + len(GET)], True)
    unfinished = reused.cut(request(GOOD, method="POST", body=bytes(5000))[:200])
    turned = [swapped.segment(b"", -1, SYN, reply=True), swapped.segment(GET, reply=True)]
    check(
        [
            Case("download", [*download.handshake(), download.segment(request(GOOD)), *served]),
            Case("handshake", [*opened.handshake(), opened.segment(HELLO)], [TLS]),
            Case("new connection", [*unfinished, *reused.handshake(), *reused.cut(GET)], [HTTP]),
            Case("server turns client", [*swapped.handshake(), *turned], [HTTP]),
            Case("Fast Open", [Flow(443).segment(HELLO, -1, SYN)], [TLS]),
            Case("with FIN", [Flow().segment(GET, flags=ACK | FIN)], [HTTP]),
            Case("reset", [Flow().segment(GET, flags=RST)]),
            Case("STARTTLS", Flow(25).one_by_one(b"EHLO a\r\n", b"STARTTLS\r\n", HELLO), [TLS]),
            Case("keep-alive", Flow().one_by_one(GET, request(GOOD), GET), [HTTP, HTTP]),
        ]
    )


def test_a_hello_after_any_short_preamble(check):
    preambles = (b"\5\1\0", b"\0\0\0\x08\x04\xd2\x16\x2f", b"STLS\r\n", b"AUTH TLS\r\n", b"S")
    check(Case(str(first), Flow().one_by_one(first, HELLO), [TLS]) for first in preambles)


def test_the_second_hello_after_a_retry_request(check):
    change_cipher_spec = b"\x14\3\3\0\1\1"
    packets = Flow(443).one_by_one(HELLO, change_cipher_spec + HELLO)
    check([Case("after ChangeCipherSpec", packets, [TLS, TLS])])


def test_a_retransmitted_tail_is_not_a_dns_query(tmp_path, write_list):
    data, cases = dns_over_tcp(dns_message("aaaa.bbbb.cccc.site.test")), []
    for at in range(1, len(data)):
        start, rest = Flow(DNS_PORT).cut(data, [at])
        cases += [Case(f"cut at {at}", [start, rest, rest])]
    Scanner(tmp_path).check(cases, write_list("list", "=site.test"))


def test_a_keep_alive_probe_does_not_hide_the_next_query(check):
    """RFC 9293 lets a probe carry one byte of garbage."""
    flow, first = Flow(DNS_PORT), dns_over_tcp(dns_message(GOOD))
    before, after = flow.one_by_one(first, dns_over_tcp(QUERY))
    check([Case("probe", [before, flow.segment(b"\0", len(first) - 1), after], [DNS])])


def test_an_early_segment_does_not_erase_what_was_read(check):
    data = request("site.test", "/bad.sh", headers=["User-Agent: some client"])
    start = data.index(b"some")
    one, two, three, four = Flow().cut(data, [start - 5, start, start + 8])
    check([Case("third before second", [one, three, two, three, four], [BAD_URL])])


def test_a_chunked_body_is_not_a_request(check):
    data = chunked_post(GOOD, GET)
    check(Case(f"cut at {at}", Flow().cut(data, [at])) for at in range(1, len(data)))


def test_a_request_after_a_chunked_body(check):
    post = chunked_post(GOOD, b"a=1")
    apart = Case("in its own segment", Flow().one_by_one(post, GET), [HTTP])
    check([apart, Case("pipelined", Flow().cut(post + GET), [HTTP])])


def test_a_retransmitted_body_is_not_a_request(check):
    post = request(GOOD, method="POST", body=GET)
    head, body = Flow().cut(post, [len(post) - len(GET)])
    check([Case("body sent twice", [head, body, body])])


def test_a_header_that_resembles_content_length_hides_nothing(check):
    first = request(GOOD, headers=["Comment-Length: 500"])
    check([Case("Comment-Length", Flow().one_by_one(first, GET), [HTTP])])


def test_a_host_header_loses_its_extra_dots(check):
    hosts = ["evil.test..", ".evil..test"]
    check(Case(host, Flow().cut(request(host, "/")), [HTTP]) for host in hosts)


def test_interleaved_flows_keep_their_own_state(check):
    names = [f"n{number}.{EVIL}" for number in range(200)]
    hellos = [records(client_hello(name)) for name in names]
    halves = [Flow(443).cut(hello, [len(hello) - 8]) for hello in hellos]
    packets = [packet for half in zip(*halves, strict=True) for packet in half]
    check([Case("interleaved", packets, [f"tls {name}" for name in names])])


@pytest.mark.guest
def test_a_full_table_makes_room_for_new_flows(check):
    abandoned = [Flow().segment(GET[:-20]) for _ in range(7000)]
    check([Case("after a flood", abandoned + Flow().cut(GET, [25]), [HTTP])])


def fragment_cases(protocol, rows, sizes):
    for port, data, want in rows:
        for flow, size in ((Flow(port, version), size) for version in (4, 6) for size in sizes):
            payload = flow.tcp(data) if protocol == TCP else flow.udp(data)
            label = f"IPv{flow.version} to port {port}, by {size}"
            yield Case(label, flow.fragments(protocol, payload, size), want)


@pytest.mark.guest
def test_ip_fragments(check):
    datagram = (53, dns_message(EVIL, edns=True) + bytes(1500), [DNS])
    # The newlines keep the name out of a last fragment that is shorter than any Ethernet frame.
    segments = [(port, data + b"\n" * 64, want) for port, data, want in ONE_OF_EACH]
    cases = [*fragment_cases(TCP, segments, (32, 48)), *fragment_cases(UDP, [datagram], [1232])]
    check(cases)


def test_a_name_that_ends_in_a_tiny_last_fragment(check):
    check(fragment_cases(TCP, ONE_OF_EACH, (32, 48)))


def carriers(flow, protocol, payload):
    extensions = (HOP_BY_HOP, DESTINATION_OPTIONS, ROUTING)
    if flow.version == 4:
        yield "options", ipv4(flow.client, protocol, payload, options=b"\1" * 40)
    else:
        yield "extension headers", ipv6(flow.client, protocol, payload, extensions=extensions)
    packet = flow.carry(protocol, payload)
    yield "VLAN", vlan(packet, ETH_8021Q)
    yield "four tags", vlan(packet, ETH_8021AD, *[ETH_8021Q] * 3)
    yield "PPPoE", pppoe(packet)
    yield "PPPoE in QinQ", vlan(pppoe(packet), ETH_8021AD, ETH_8021Q)


@pytest.mark.guest
def test_link_and_ip_headers(check):
    cases = []
    for flow in (Flow(DNS_PORT, 4), Flow(DNS_PORT, 6)):
        for protocol, payload in ((UDP, flow.udp(QUERY)), (TCP, flow.tcp(dns_over_tcp(QUERY)))):
            cases += [Case(label, [p], [DNS]) for label, p in carriers(flow, protocol, payload)]
        segments = Flow(80, flow.version).cut(GET, [24])
        padded = [Packet(packet.ethertype, packet.data + b"x" * 6) for packet in segments]
        cases += [Case("Ethernet trailer", padded, [HTTP])]
    check(cases)


def random_stream(random, kind, subject):
    host = "".join(random.choice((letter, letter.upper())) for letter in subject.host)
    if kind == "dns":
        return dns_over_tcp(dns_message(host, edns=random.random() < 0.5))
    if kind == "tls":
        hello = client_hello(host, random, random.choice((32, POST_QUANTUM_KEY_BYTES)))
        return records(hello, random.choice((16384, 16384, 100)))
    path = subject.path.replace("p", random.choice(("p", "P", "%70", "%2570")))
    target = random.choice(("", "/.", "/x/..", "/")) + path + f"?{subject.query}".rstrip("?")
    host += random.choice(("", ".", ":8080"))
    return request(host, random.choice(("", f"http://{host}")) + target)


def random_flow(random, kind, subject):
    flow = Flow(DNS_PORT if kind == "dns" else random.randint(54, 65535), random.choice((4, 6)))
    return flow.cut_badly(random, random_stream(random, kind, subject))


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.guest), *range(1, 12)])
def test_random_lists_match_the_model(tmp_path, seed):
    random = Random(seed)
    makers = [make.url, make.url, make.plain, make.adblock, make.narrowed]
    lists = make.random_lists(random, tmp_path, makers if seed % 4 < 3 else [make.rpz])
    asked = [(kind, Subject(name)) for kind in ("dns", "tls") for name in make.NAMES]
    asked += [("http", subject) for subject in make.URLS]
    groups = [random_flow(random, kind, subject) for kind, subject in asked]
    found = Scanner(tmp_path).groups(groups, *list_arguments(item.write() for item in lists))
    for (kind, subject), rows in zip(asked, found, strict=True):
        verdict, origins = judge(lists, subject)
        shown = subject.host + subject.path
        expected = {(verdict, kind, shown, origin.rpartition(":")[0]) for origin in origins}
        assert {row[1:] for row in rows} == expected, subject
