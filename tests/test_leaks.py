# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What reloads leave behind, in the kernel and on disk."""

import json
import re

from support.faults import calls_in, tracing
from support.lan import OTHER_V4, REMOTE_V4
from support.process import run, wait_until
from support.product import PIN_DIR

RELOADS = 1000
OBJECT_ID = re.compile(r"^(map|prog|link)_id:\s*(\d+)", re.MULTILINE)


def shown(kind):
    return json.loads(run("bpftool", "--json", kind, "show", status=None).stdout)


def pinned_map_ids(name):
    pins = [PIN_DIR / name / pin for pin in ("counters", "dispatch", "tc_dispatch")]
    commands = [("bpftool", "--json", "map", "show", "pinned", pin) for pin in pins]
    return {json.loads(run(*command).stdout)["id"] for command in commands}


def objects_around(own_maps):
    """The programs that use one of these maps, and all their maps. Other filters' do not count."""
    programs = [each for each in shown("prog") if own_maps & set(each.get("map_ids", ()))]
    maps = own_maps.union(*(each["map_ids"] for each in programs))
    return {("prog", each["id"]) for each in programs} | {("map", number) for number in maps}


def alive(objects):
    return objects & {(kind, each.get("id")) for kind in ("prog", "map") for each in shown(kind)}


def files(bloomxdp):
    return sorted(path for root in (PIN_DIR, bloomxdp.state_dir) for path in root.rglob("*"))


def held_objects():
    """BPF descriptors that processes hold. The tests have a PID namespace of their own."""
    notes = run("sh", "-c", "cat /proc/[0-9]*/fdinfo/*", status=None).stdout
    assert "pos:" in notes
    return OBJECT_ID.findall(notes)


def test_a_thousand_reloads_leak_nothing(bloomxdp, eth0, write_list):
    lists = [write_list("one", REMOTE_V4), write_list("two", OTHER_V4)]
    names = write_list("names", "ads.example.com")
    eth0.load(lists[0])
    bloomxdp("ban", "192.0.2.1")
    own_maps = pinned_map_ids("eth0")
    first = objects_around(own_maps)
    before = files(bloomxdp), held_objects(), eth0.status()["kernel_bytes"]
    ever = set(first)

    for number in range(1, RELOADS + 1):
        with_names = number % 100 == 50
        eth0.reload(lists[number % 2], *([names] if with_names else []))
        if number % 50 == 0:
            ever |= objects_around(own_maps)

    assert eth0.dropped(REMOTE_V4, OTHER_V4) == [REMOTE_V4]
    assert (files(bloomxdp), held_objects(), eth0.status()["kernel_bytes"]) == before
    assert len(ever) > len(first) > 0
    # The kernel frees them after a grace period.
    wait_until(lambda: len(alive(ever | objects_around(own_maps))) == len(first), "old ones go")
    bloomxdp("unload")
    wait_until(lambda: not alive(ever | objects_around(own_maps)), "the last ones go")


def test_descriptors_do_not_pile_up(bloomxdp, add_interface, write_list, tmp_path):
    def highest_descriptor():
        bloomxdp("reload", under=tracing(log, "bpf,openat,fcntl"))
        lines = [call.line for call in calls_in(log) if "F_GET" not in call.line]
        return max(int(number) for number in re.findall(r"= (\d+)$", "\n".join(lines), re.M))

    log, path = tmp_path / "trace", write_list("one", REMOTE_V4)
    add_interface("eth0").load(path)
    with_one = highest_descriptor()
    for number in range(1, 6):
        add_interface(f"eth{number}").load(path)
    assert highest_descriptor() == with_one
