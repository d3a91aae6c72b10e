# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Taking over another version's filter, and refusing a system that cannot run one."""

import json
import os
import shutil
import struct

import pytest
from support.conversations import ask
from support.delivery import LISTED, assert_filters, steady_traffic
from support.lan import OTHER_V6, REMOTE_V4, REMOTE_V6
from support.process import run
from support.product import PIN_DIR, dump_per_cpu
from support.wire import NOERROR, NXDOMAIN

guest = pytest.mark.guest
SHARED = PIN_DIR / "shared_by_all_interfaces"
BPF_F_MMAPABLE = 1 << 10
OLD_KERNEL = ("setarch", "--uname-2.6")


@pytest.fixture
def listed(write_list):
    return write_list("listed", *LISTED)


def without(capability):
    return "setpriv", f"--bounding-set=-{capability}", f"--inh-caps=-{capability}"


def value_size(pin):
    return json.loads(run("bpftool", "--json", "map", "show", "pinned", pin).stdout)["bytes_value"]


def replace_map(pin, kind, size, key=4, entries=1, flags=0):
    """Pins a map such as another version might have. Running programs keep the one they had."""
    pin.unlink()
    shape = f"type {kind} key {key} value {size} entries {entries} flags {flags} name other"
    run("bpftool", "map", "create", pin, *shape.split())


@pytest.mark.parametrize("mode", [pytest.param("native", marks=guest), "generic", "tc"])
def test_another_binary_takes_over_with_no_gap(bloomxdp, eth0, lan, write_list, tmp_path, mode):
    old_binary = shutil.copy(shutil.which("bloomxdp"), tmp_path)
    old = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    path = write_list("list", REMOTE_V6, "evil.example")
    eth0.load("--mode", mode, path, env=old)
    bloomxdp("ban", "--for", "1h", REMOTE_V4, env=old)
    lan.assert_blocked(REMOTE_V6)
    program, bans = eth0.program_id(), bloomxdp("bans", env=old).stdout

    with steady_traffic(lan, blocked=REMOTE_V4) as tally:
        os.unlink(old_binary)
        eth0.reload()
    assert (tally.leaked, tally.lost) == (0, 0)
    assert eth0.counters()["dropped_packets"] == 1 + tally.rounds
    assert eth0.list_hits()[str(path)][0] == 1
    assert eth0.program_id() == program
    assert bloomxdp("bans").stdout.split("\t")[:2] == bans.split("\t")[:2]
    assert_filters(lan)


@pytest.mark.parametrize("size", [pytest.param(32, marks=guest), 1024])
def test_counters_of_another_size_are_carried_over(eth0, listed, size):
    eth0.load(listed)
    pin = PIN_DIR / "eth0" / "counters"
    usual, cpus = value_size(pin), len(dump_per_cpu(pin)[0])
    replace_map(pin, "percpu_array", size)
    # bpftool gives every CPU this value.
    value = struct.pack("=4Q", 5, 500, 7, 700).ljust(size, b"\0")
    run("bpftool", "map", "update", "pinned", pin, "key", *"0000", "value", *map(str, value))
    assert eth0.stats()["dropped_packets"] == 7 * cpus

    eth0.reload()
    assert value_size(pin) == usual
    assert +eth0.counters() == {
        "passed_packets": 5 * cpus,
        "passed_bytes": 500 * cpus,
        "dropped_packets": 7 * cpus,
        "dropped_bytes": 700 * cpus,
    }
    assert eth0.dropped(REMOTE_V4) == [REMOTE_V4]
    assert eth0.stats()["dropped_packets"] == 7 * cpus + 1


@pytest.mark.parametrize("mode", ["native", "generic"])
def test_list_hits_of_another_size_are_labelled_again(eth0, listed, mode):
    eth0.load(listed)
    pin = PIN_DIR / "eth0" / "list_hits"
    replace_map(pin, "percpu_array", 8, entries=len(dump_per_cpu(pin)))

    eth0.reload("--mode", mode)
    assert eth0.dropped(REMOTE_V4) == [REMOTE_V4]
    assert eth0.list_hits()[str(listed)][0] == 1
    assert "(bans)" in [cpus[0]["name"] for cpus in dump_per_cpu(pin)]


def test_flow_tables_of_another_size_are_replaced(eth0, route, resolver, write_list):
    eth0.load(write_list("names", "evil.example"))
    assert ask(route, "evil.example") == NXDOMAIN
    pins = [PIN_DIR / "eth0" / name for name in ("flows_in", "flows_out", "flow_texts")]
    usual = [value_size(pin) for pin in pins]
    for pin in pins:
        replace_map(pin, "lru_hash", 8, key=40, entries=256)

    eth0.reload()
    assert [value_size(pin) for pin in pins] == usual
    assert (ask(route, "evil.example"), ask(route, "notevil.example")) == (NXDOMAIN, NOERROR)
    assert eth0.counters()["dns_blocked"] == 2


@pytest.mark.parametrize("size", [pytest.param(64, marks=guest), 1 << 20])
def test_bans_outlive_a_live_map_of_another_size(
    bloomxdp, eth0, lan, add_interface, write_list, size
):
    eth1 = add_interface("eth1")
    bloomxdp("load", "eth0,eth1", write_list("list", "192.0.2.1"))
    bloomxdp("ban", REMOTE_V4, f"{REMOTE_V6}/127")
    pin = SHARED / "live_map"
    usual = value_size(pin)
    replace_map(pin, "array", size, flags=BPF_F_MMAPABLE)

    with steady_traffic(lan) as tally:
        bloomxdp("reload")
    assert (tally.leaked, tally.lost) == (0, 0)
    assert value_size(pin) == usual
    assert_filters(lan)

    bloomxdp("ban", OTHER_V6)
    for interface in (eth0, eth1):
        assert interface.dropped(*LISTED, OTHER_V6) == [*LISTED, OTHER_V6]


def test_bans_outlive_a_ban_table_of_another_shape(bloomxdp, eth0, write_list):
    eth0.load(write_list("list", "192.0.2.1"))
    bloomxdp("ban", f"{REMOTE_V4}/31")
    replace_map(SHARED / "ban_table", "hash", 8)
    eth0.reload()
    assert eth0.dropped(REMOTE_V4) == [REMOTE_V4]


def test_a_ban_before_the_takeover_is_kept_or_refused(bloomxdp, eth0, write_list):
    eth0.load(write_list("list", "192.0.2.1"))
    replace_map(SHARED / "live_map", "array", 64, flags=BPF_F_MMAPABLE)
    result = bloomxdp("ban", *LISTED, status=None)
    assert result.returncode in (0, 1, 3)
    assert result.returncode == 0 or "reload" in result.stderr

    eth0.reload()
    assert eth0.dropped(*LISTED) == ([] if result.returncode == 1 else [*LISTED])


@pytest.mark.parametrize(
    "under, words",
    [
        (OLD_KERNEL, ["Linux 2.6", "6.1 or later"]),
        (without("sys_admin"), ["CAP_SYS_ADMIN"]),
        (without("net_admin"), ["CAP_NET_ADMIN"]),
    ],
    ids=["old kernel", "no CAP_SYS_ADMIN", "no CAP_NET_ADMIN"],
)
def test_an_unfit_system_gets_one_clear_line(bloomxdp, eth0, listed, write_list, under, words):
    eth0.load(listed)
    before = eth0.status()
    other = write_list("other", OTHER_V6)
    for command in (["load", "eth0", other], ["reload"], ["restore"], ["ban", OTHER_V6]):
        result = bloomxdp(*command, under=under, status=1)
        [line] = result.stderr.splitlines()
        assert [word for word in words if word not in line] == []
        assert result.stdout == ""
    assert eth0.status() == before
    assert eth0.dropped(*LISTED, OTHER_V6) == [*LISTED]


def test_lists_can_be_checked_and_built_on_an_old_kernel(bloomxdp, eth0, listed, tmp_path):
    bloomxdp("check", listed, under=OLD_KERNEL)
    bloomxdp("build", listed, "-o", tmp_path / "snapshot", under=OLD_KERNEL)
    eth0.load("--snapshot", tmp_path / "snapshot")
    assert eth0.dropped(*LISTED, OTHER_V6) == [*LISTED]
