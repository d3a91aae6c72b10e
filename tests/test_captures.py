# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Real captures: scan must find the names that tshark finds, however the requests are cut."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support.flows import Flow
from support.messages import DNS_PORT
from support.process import run
from support.scanning import Scanner, scan
from support.tshark import dissect

DATA = Path(__file__).parent.parent / os.environ.get("BLOOMXDP_DATA", "../shared/data")
CAPTURES = sorted((DATA / "pcaps").resolve().glob("*.pcap*"))
LISTABLE = re.compile(r"[\w-]+(\.[\w-]+)+")
QUIC_HELLOS = "quic.version in {1, 0x6b3343cf} && tls.handshake.type == 1 && !icmp && !icmpv6"

pytestmark = [
    pytest.mark.skipif(not CAPTURES, reason="needs pcaps/ under BLOOMXDP_DATA"),
    pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark"),
]


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    """By capture. A list cannot hold a name of one label, such as "localhost"."""
    found = dissect(CAPTURES, tmp_path_factory.mktemp("tshark"))
    return {
        capture: [item for item in items if LISTABLE.fullmatch(item.name)]
        for capture, items in found.items()
    }


@pytest.fixture(scope="module")
def names(requests):
    return sorted({item.name for items in requests.values() for item in items})


def exact_entries(names):
    """A URL with no path is the one form that also takes an address as a host."""
    return [f"http://{name}/" for name in names]


def reported(rows):
    return {(row.kind, row.subject.split("/")[0]) for row in rows if row.kind != "quic"}


def test_tshark_finds_each_protocol(requests):
    kinds = {(item.kind, bool(item.stream)) for items in requests.values() for item in items}
    assert kinds == {("dns", False), ("dns", True), ("tls", True), ("http", True)}


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
def test_scan_finds_what_tshark_finds(requests, names, write_list, capture):
    """Half of the names are only flagged, so a match on the wrong entry shows too."""
    dropped, flagged = names[::2], names[1::2]
    lists = [write_list("d", *exact_entries(dropped)), write_list("f", *exact_entries(flagged))]
    rows = scan(capture, lists[0], "--flag", lists[1])
    assert reported(rows) == {(item.kind, item.name) for item in requests[capture]}
    for row in rows:
        assert row.subject.split("/")[0] in {"drop": dropped, "flag": flagged}[row.verdict]


def test_near_misses_of_the_names_match_nothing(requests, names, write_list):
    near = {miss for name in names for miss in (f"x{name}", f"{name}x", f"x.{name}", name[1:])}
    path = write_list("near", *exact_entries(filter(LISTABLE.fullmatch, near - set(names))))
    busiest = sorted(CAPTURES, key=lambda capture: len({item.name for item in requests[capture]}))
    assert [row for capture in busiest[-8:] for row in scan(capture, path)] == []


@pytest.mark.parametrize("kind", ["dns", "tls", "http"])
def test_each_request_cut_at_every_offset(requests, names, write_list, tmp_path, kind):
    path, port = write_list("list", *exact_entries(names)), DNS_PORT if kind == "dns" else 8080
    expected = {}
    for item in (item for items in requests.values() for item in items):
        if item.kind == kind and item.stream:
            expected.setdefault(item.stream, set()).add((kind, item.name))
    cuts = [(stream, at) for stream in expected for at in range(1, len(stream))]
    assert cuts
    wrong = {}
    for start in range(0, len(cuts), 40000):
        batch = cuts[start : start + 40000]
        found = Scanner(tmp_path).groups([Flow(port).cut(data, [at]) for data, at in batch], path)
        for (stream, at), rows in zip(batch, found, strict=True):
            if reported(rows) != expected[stream]:
                wrong.setdefault(stream, []).append(at)
    assert not wrong, "\n".join(f"{data[:60]} cut at {at[:5]}" for data, at in wrong.items())


@pytest.mark.guest
def test_scan_finds_the_quic_names_that_tshark_finds(write_list, tmp_path):
    merged = tmp_path / "merged"
    run("mergecap", "-a", "-w", merged, *CAPTURES)
    fields = ("-Tfields", "-etls.handshake.extensions_server_name")
    expected = set(run("tshark", "-nr", merged, "-Y", QUIC_HELLOS, *fields).stdout.split())
    assert expected
    path = write_list("list", *expected)
    rows = [row for capture in CAPTURES for row in scan(capture, path)]
    assert {row.subject for row in rows if row.kind == "quic"} == expected
