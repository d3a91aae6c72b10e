# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The scan command: its rows, the files that it reads, and files that it must refuse."""

from random import Random

import pytest
from support.flows import Flow, query
from support.messages import (
    PADDING,
    client_hello,
    dns_message,
    dns_over_tcp,
    extension,
    hello_of,
    records,
    request,
    server_name,
)
from support.packets import ETH_8021Q, HOP_BY_HOP, TCP, frame, ipv4, ipv6, pppoe, vlan
from support.pcap import LINKS, Link, bare, pcap, pcapng
from support.process import run
from support.scanning import Case, Row, Scanner, parse_rows

EVIL = "evil.test"
QUERY, HELLO, GET = dns_message(EVIL), records(client_hello(EVIL)), request(EVIL, "/a?b")
HUGE_HELLO = records(hello_of([extension(PADDING, bytes(30000)), server_name(EVIL)]))


@pytest.fixture
def scanner(tmp_path):
    return Scanner(tmp_path)


@pytest.fixture
def evil(write_list):
    return write_list("evil", EVIL)


def one_of_each(version):
    return [query(QUERY, version), *Flow(443, version).cut(HELLO), *Flow(80, version).cut(GET)]


def rows_of_each(path):
    subjects = [("dns", EVIL), ("tls", EVIL), ("http", f"{EVIL}/a")]
    return [Row(number, "drop", *found, str(path)) for number, found in enumerate(subjects, 1)]


@pytest.mark.parametrize(
    "name, version",
    [(name, v) for name in LINKS for v in (4, 6) if name not in {"ipv4", "ipv6"} - {f"ipv{v}"}],
)
def test_link_types(scanner, evil, name, version):
    link = LINKS[name]
    capture = pcap(map(link.wrap, one_of_each(version)), link)
    assert scanner.file(capture, evil) == rows_of_each(evil)


@pytest.mark.parametrize(
    "write", [pcapng, lambda frames: pcap(frames, order=">")], ids=["pcapng", "big-endian"]
)
def test_file_formats(scanner, evil, write):
    assert scanner.file(write(map(frame, one_of_each(4))), evil) == rows_of_each(evil)


def test_a_row_names_the_frame_that_completes_the_name(scanner, evil):
    frames = [b"", *map(frame, Flow().cut(GET, [10, GET.index(b"Accept")]))]
    assert [row.frame for row in scanner.file(pcap(frames), evil)] == [3]


@pytest.mark.guest
def test_addresses_are_judged_first_and_lift_no_name(scanner, write_list):
    drop = write_list("drop", "198.51.100.0/24", "2001:db8:bad::/48", EVIL)
    flag = write_list("flag", "192.0.2.1", "odd.test", EVIL)
    allow = write_list("allow", "198.51.100.7", f"ok.{EVIL}")
    blocked = ("drop", "dns", EVIL, drop)
    rows = [
        ("198.51.100.1", EVIL, [("drop", "address", "198.51.100.1", drop)]),
        ("2001:db8:bad::1", f"ok.{EVIL}", [("drop", "address", "2001:db8:bad::1", drop)]),
        ("198.51.100.7", EVIL, [("allow", "address", "198.51.100.7", allow), blocked]),
        ("192.0.2.1", EVIL, [("flag", "address", "192.0.2.1", flag), blocked]),
        ("192.0.2.2", "odd.test", [("flag", "dns", "odd.test", flag)]),
        ("192.0.2.2", f"ok.{EVIL}", [("allow", "dns", f"ok.{EVIL}", allow)]),
        ("192.0.2.2", "good.test", []),
    ]
    groups = [
        [(ipv6 if ":" in source else ipv4)(source, payload=Flow(53).udp(dns_message(name)))]
        for source, name, _ in rows
    ]
    found = scanner.groups(groups, drop, "--flag", flag, "--allow", allow)
    assert [[row[1:] for row in group] for group in found] == [
        [tuple(map(str, row)) for row in expected] for *_, expected in rows
    ]


def test_a_list_of_addresses_alone(scanner, write_list):
    path = write_list("list", "192.0.2.1")
    packets = [query(QUERY), ipv4("192.0.2.1", TCP, Flow().tcp(bytes(20000)))]
    expected = [Row(2, "drop", "address", "192.0.2.1", str(path))]
    assert scanner.file(pcap(map(frame, packets)), path) == expected


@pytest.mark.guest
def test_oversized_frames(scanner, evil):
    found, cases = [f"tls {EVIL}"], []
    for version in (4, 6):
        tagged = vlan(pppoe(Flow(443, version).segment(HUGE_HELLO)), ETH_8021Q)
        cases += [
            Case("hello", [Flow(443, version).segment(HUGE_HELLO)], found),
            Case("tagged", [tagged], found),
            Case("datagram", [query(QUERY + bytes(9000), version)], [f"dns {EVIL}"]),
            Case("pipeline", [Flow(80, version).segment(GET * 1000)], [f"http {EVIL}/a"] * 1000),
        ]
    scanner.check(cases, evil)


def test_an_oversized_frame_with_an_extension_header(scanner, evil):
    flow = Flow(443, 6)
    packet = ipv6(flow.client, TCP, flow.tcp(HUGE_HELLO), extensions=[HOP_BY_HOP])
    scanner.check([Case("hop-by-hop", [packet], [f"tls {EVIL}"])], evil)


def test_a_frame_captured_before_segmentation_has_no_ip_length(scanner, evil):
    packets = [Flow(443).segment(hello) for hello in (HELLO, HUGE_HELLO)]
    blanked = [item._replace(data=item.data[:2] + bytes(2) + item.data[4:]) for item in packets]
    scanner.check([Case("no length", [packet], [f"tls {EVIL}"]) for packet in blanked], evil)


@pytest.mark.parametrize("write", [pcap, pcapng])
def test_a_cut_off_capture_is_scanned_in_part(tmp_path, evil, write):
    path = tmp_path / "cut"
    path.write_bytes(write(map(frame, one_of_each(4)))[:-10])
    result = run("bloomxdp", "scan", path, evil, status=3)
    assert parse_rows(result.stdout) == rows_of_each(evil)[:2]
    assert str(path) in result.stderr and "frame 2" in result.stderr


@pytest.mark.parametrize(
    "content",
    [None, b"", b"evil.test\n" * 10, pcap([])[:10], pcap([bytes(60)], Link(105, bare))],
    ids=["missing", "empty", "text", "half a header", "802.11"],
)
def test_what_is_not_a_readable_capture_is_refused(tmp_path, evil, content):
    path = tmp_path / "file"
    if content is not None:
        path.write_bytes(content)
    result = run("bloomxdp", "scan", path, evil, status=1)
    assert not result.stdout and str(path) in result.stderr


def test_a_capture_with_no_frames(scanner, evil):
    assert scanner.file(pcap([]), evil) == []


def test_scan_needs_a_capture_and_a_list(evil):
    assert "list" in run("bloomxdp", "scan", evil, status=2).stderr


def test_hostile_bytes_are_escaped(scanner, write_list):
    path, hostile = write_list("a\tb\n\x1b[2J", EVIL), "\x1b[2J\t\n\r\0\x7f\x9b\xff"
    packets = [
        query(dns_message(f"{hostile}.{EVIL}")),
        Flow(443).segment(records(client_hello(f"{hostile}.{EVIL}"))),
        Flow().segment(request(EVIL, "/%1b[2J%09%0a%00\x7f\x9b\xff")),
    ]
    rows = scanner.file(pcap(map(frame, packets)), path)
    assert [row.kind for row in rows] == ["dns", "tls", "http"]
    for row in rows:
        text = row.subject + row.list_name
        assert EVIL in row.subject and text.isascii() and text.isprintable()


def samples():
    """New flows at each call, so that no damaged frame continues another."""
    flow = Flow(443, 6)
    return [
        *one_of_each(4),
        *one_of_each(6),
        Flow(53).segment(dns_over_tcp(QUERY)),
        vlan(pppoe(query(QUERY, 6)), ETH_8021Q),
        ipv6(flow.client, TCP, flow.tcp(HELLO), extensions=[HOP_BY_HOP]),
        *Flow(80, 6).fragments(TCP, flow.tcp(GET), 200),
    ]


@pytest.mark.guest
def test_a_truncated_frame_matches_only_with_its_whole_name(scanner, write_list):
    path = write_list("list", EVIL, "evil.tes", "evil.te")
    longest = max(len(frame(packet)) for packet in samples())
    frames = [frame(packet)[:size] for size in range(longest + 1) for packet in samples()]
    rows = scanner.file(pcap(frames), path)
    assert {row.subject for row in rows} == {EVIL, f"{EVIL}/a"}
    assert all(b"test" in frames[row.frame - 1] for row in rows)
    assert len([row for row in rows if row.frame > len(frames) - len(samples())]) == len(samples())


def test_damaged_frames_leave_the_reader_working(scanner, evil):
    random, frames = Random(0), []
    for packet in (packet for _ in range(2000) for packet in samples()):
        data = bytearray(frame(packet))
        for _ in range(random.randint(1, 4)):
            data[random.randrange(len(data))] = random.choice((0, 255, random.randrange(256)))
        frames.append(bytes(data))
    rows = scanner.file(pcap([*frames, frame(query(QUERY))]), evil)
    assert rows[-1].frame == len(frames) + 1
    assert all(f".{row.subject.split('/')[0]}".endswith(f".{EVIL}") for row in rows)
