# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Reading plain lists."""

import pytest
from support.checks import assert_matches_model, probes
from support.model import Listed, Model

A, B = "192.0.2.1", "192.0.2.3"


@pytest.mark.parametrize(
    "text, meaning",
    [
        (b"192.0.2.1", "192.0.2.1"),
        (b"192.0.2.1\r\n", "192.0.2.1"),
        (b"\n \t\n \t192.0.2.1 \t\n\n", "192.0.2.1"),
        (b"# 192.0.2.2\n; 192.0.2.0\n192.0.2.1\n", "192.0.2.1"),
        (b"# caf\xe9 \xff\n192.0.2.1\n", "192.0.2.1"),
        (b"192.0.2.1 # not 192.0.2.2\n", "192.0.2.1"),
        (b"192.0.2.0/24 ; SBL1\n", "192.0.2.0/24"),
        (b"192.0.2.1\t7\n", "192.0.2.1"),
        (b"192.0.2.1 seen twice\n", "192.0.2.1"),
        (b"192.000.002.010\n", "192.0.2.10"),
        (b"192.0.2.77/24\n", "192.0.2.0/24"),
        (b"192.0.2.5 - 192.0.2.9\n", "192.0.2.5-192.0.2.9"),
        (b"2001:0DB8:0000:0000:0000:0000:0000:00AB\n", "2001:db8::ab"),
        (b"2001:db8::192.0.2.1\n", "2001:db8::c000:201"),
    ],
)
def test_ways_to_write_an_entry(eth0, write_list, text, meaning):
    path = write_list("list", meaning)
    model = Model([Listed("drop", path)])
    path.write_bytes(text)

    assert f"{path}:" not in eth0.load(path).stderr
    assert_matches_model(eth0, model, probes(model.entries, strangers=0))


@pytest.mark.parametrize(
    "line",
    [
        "192.0.2.0/33",
        "192.0.2.0/4294967320",
        "192.0.2.256",
        "192.0.2",
        "192.0.2.9-192.0.2.5",
        "192.0.2.0-2001:db8::9",
        "2001:db8::/129",
        "2001:db8:::1",
    ],
)
def test_a_bad_line_is_reported_and_the_rest_loads(eth0, write_list, line):
    path = write_list("list", "# comment", A, line, B)
    assert f'{path}:3: "{line}": ' in eth0.load(path).stderr
    assert eth0.dropped("192.0.2.0", A, "192.0.2.2", B, "192.0.2.7", "2001:db8::") == [A, B]


def test_many_bad_lines_are_reported_as_a_few_and_a_count(eth0, write_list):
    good = [f"198.51.100.{n}" for n in range(256)]
    report = eth0.load(write_list("list", *good, *["192.0.2.0/33"] * 100)).stderr
    shown = report.count("192.0.2.0/33")
    assert 1 <= shown <= 20
    assert {"100", str(100 - shown)} & set(report.split())


def test_text_from_a_list_is_escaped(eth0, write_list):
    report = eth0.load(write_list("list", A, B, "192.0.2.\x1b[2J")).stderr
    assert "list:3:" in report and "\x1b" not in report


def test_an_awkward_name_is_escaped_and_remembered(bloomxdp, eth0, write_list):
    path = write_list('a "b"\\\n\x1b[2Jé', A)
    eth0.load(path)
    eth0.reload()
    for command in ("status", "stats"):
        assert bloomxdp.report(command)["eth0"]["lists"][0]["name"] == str(path)
        assert "\x1b" not in bloomxdp(command).stdout


@pytest.mark.guest
@pytest.mark.parametrize("lines", [[], ["# nothing yet"]], ids=["empty", "comments"])
def test_an_empty_list_is_valid(eth0, write_list, lines):
    eth0.load("--bogons", write_list("list", *lines))
    assert eth0.dropped(A, "0.0.0.0", "255.255.255.255", "::", "2001:db8::1") == []
    assert eth0.status()["lists"][0]["addresses"] == 0
