# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Counters, as bpftool and `stats` show them."""

import os

import pytest
from support.packets import frame, ip
from support.process import run
from support.product import PIN_DIR

A, B, C, UNLISTED = "192.0.2.1", "192.0.2.3", "192.0.2.5", "192.0.2.7"
SIZE = len(frame(ip(A)))


def hits(packets):
    return packets, packets * SIZE


@pytest.fixture
def lists(write_list):
    return write_list("a", A), write_list("b", B), write_list("c", C)


@pytest.mark.guest
def test_bpftool_and_stats_show_the_same_counts(eth0, lists):
    a, b, c = lists
    eth0.load(a, "--flag", b, "--allow", c)
    eth0.dropped(A, *[B] * 2, *[C] * 3, *[UNLISTED] * 4)

    counters, stats = eth0.counters(), eth0.stats()
    for name, packets in {"dropped": 1, "flagged": 2, "allowed": 3, "passed": 4}.items():
        assert (counters[f"{name}_packets"], counters[f"{name}_bytes"]) == hits(packets)
    assert {field: stats[field] for field in counters} == dict(counters)

    assert eth0.list_hits() == {str(a): hits(1), str(b): hits(2), str(c): hits(3)}
    assert {x["name"]: (x["action"], x["packets"], x["bytes"]) for x in stats["lists"]} == {
        str(a): ("drop", *hits(1)),
        str(b): ("flag", *hits(2)),
        str(c): ("allow", *hits(3)),
    }


def test_plain_bpftool_output_has_names(eth0, lists):
    eth0.load(lists[0])
    dump = ("bpftool", "map", "dump", "pinned")
    assert '"dropped_packets": 0' in run(*dump, PIN_DIR / "eth0/counters").stdout
    assert f'"name": "{lists[0]}"' in run(*dump, PIN_DIR / "eth0/list_hits").stdout


def test_plain_stats_show_each_list_and_its_count(bloomxdp, eth0, lists):
    eth0.load(*lists)
    eth0.dropped(*[B] * 137)
    [row] = [line for line in bloomxdp("stats").stdout.splitlines() if str(lists[1]) in line]
    assert "137" in row.split()


def test_stats_add_up_every_cpu(eth0, lists):
    eth0.load(lists[0])
    cpus = os.sched_getaffinity(0)
    try:
        for cpu in cpus:
            os.sched_setaffinity(0, {cpu})
            eth0.dropped(A)
    finally:
        os.sched_setaffinity(0, cpus)

    stats = eth0.stats()
    assert stats["dropped_packets"] == stats["lists"][0]["packets"] == len(cpus)


def test_totals_survive_a_reload_and_a_second_load(eth0, lists):
    eth0.load(lists[0])
    eth0.dropped(A, UNLISTED)
    before = eth0.counters()

    eth0.reload()
    eth0.load(lists[1])
    assert eth0.counters() == before
    assert before["dropped_packets"] == 1


@pytest.mark.guest
def test_counters_follow_a_list_as_others_come_and_go(eth0, lists):
    a, b, c = lists
    eth0.load(a, b)
    eth0.dropped(A, B, B)

    eth0.reload(b)
    assert eth0.list_hits() == {str(b): hits(2)}

    eth0.reload(c, b)
    assert eth0.list_hits() == {str(b): hits(2), str(c): hits(0)}

    eth0.dropped(A, B, C)
    assert eth0.list_hits() == {str(b): hits(3), str(c): hits(1)}


def test_a_new_list_starts_at_zero_however_many_came_before(eth0, write_list):
    kept = write_list("kept", B)
    for turn in range(4):
        passing = {write_list(f"{turn}-{n}", f"198.51.100.{n}"): n for n in range(150)}
        eth0.load(*passing, kept)
        eth0.dropped(B, *(f"198.51.100.{n}" for n in passing.values()))
        expected = {str(path): hits(1) for path in passing} | {str(kept): hits(turn + 1)}
        assert eth0.list_hits() == expected


def test_long_names_that_differ_only_in_the_middle_count_apart(eth0, tmp_path):
    paths = [tmp_path / ("d" * 200) / middle / ("f" * 200) for middle in "ab"]
    for path, address in zip(paths, (A, B)):
        path.parent.mkdir(parents=True)
        path.write_text(f"{address}\n")
    eth0.load(*paths)
    eth0.dropped(A, B, B)

    eth0.reload(*reversed(paths))
    counted = {item["name"]: item["packets"] for item in eth0.stats()["lists"]}
    assert counted == {str(paths[0]): 1, str(paths[1]): 2}


def test_interfaces_count_apart(bloomxdp, eth0, add_interface, lists):
    eth1 = add_interface("eth1")
    bloomxdp("load", "eth0,eth1", lists[0])
    eth1.dropped(A)
    assert [x.counters()["dropped_packets"] for x in (eth0, eth1)] == [0, 1]


def test_unload_forgets_the_counts(bloomxdp, eth0, lists):
    eth0.load(lists[0])
    eth0.dropped(A)
    bloomxdp("unload")
    eth0.load(lists[0])
    assert eth0.counters().total() == 0
    assert eth0.list_hits() == {str(lists[0]): hits(0)}
