# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""`stats --prometheus`, and awkward list names in every report."""

import json
import time

import pytest
from support.awkward import AWKWARD, assert_is_text, file_name
from support.metrics import Metrics, needs_promtool
from support.packets import frame, ip
from support.process import run, wait_until
from support.product import PIN_DIR

DROPPED, FLAGGED, ALLOWED, BANNED, CLEAN = (f"198.51.100.{host}" for host in range(1, 6))
FRAME_BYTES = len(frame(ip(CLEAN)))


@needs_promtool
def test_values(bloomxdp, eth0, add_interface, write_list):
    drop = write_list("drop", DROPPED, "blocked.test", "http://host.test/path")
    flag, allow = write_list("flag", FLAGGED), write_list("allow", ALLOWED)
    eth0.load(drop, "--flag", flag, "--allow", allow)
    add_interface("eth1").load(drop)
    bloomxdp("ban", BANNED, "203.0.113.0/24")
    eth0.dropped(*[DROPPED] * 2, *[FLAGGED] * 3, *[ALLOWED] * 5, *[BANNED] * 7, *[CLEAN] * 11)
    metrics = Metrics(bloomxdp)

    for verdict, count in {"dropped": 9, "flagged": 3, "allowed": 5, "passed": 11}.items():
        assert metrics.values("packets_total", verdict=verdict) == [count, 0]
        assert metrics.values("bytes_total", verdict=verdict) == [count * FRAME_BYTES, 0]
    for path, count, entries in ((drop, 2, 3), (flag, 3, 1), (allow, 5, 1)):
        labels = {"interface": "eth0", "list": str(path), "action": path.name}
        assert metrics.values("list_packets_total", **labels) == [count]
        assert metrics.values("list_bytes_total", **labels) == [count * FRAME_BYTES]
        assert metrics.values("list_entries", **labels) == [entries]
    assert metrics.values("banned_packets_total") == [7, 0]
    assert metrics.values("banned_bytes_total") == [7 * FRAME_BYTES, 0]
    assert metrics.values("bans") == metrics.values("interfaces") == [2]
    assert metrics.values("attached") == [1, 1]


@needs_promtool
def test_a_failed_list_keeps_its_time_of_update(bloomxdp, eth0, write_list):
    good, lost = write_list("good", DROPPED), write_list("lost", FLAGGED)
    eth0.load(good, lost)

    def updated(path):
        return Metrics(bloomxdp).values("list_last_update_timestamp_seconds", list=str(path))

    [first] = updated(lost)
    lost.unlink()
    wait_until(lambda: time.time() > first + 1.1, "the clock has moved on")
    write_list("good", DROPPED, CLEAN)
    eth0.reload(status=3)
    assert updated(lost) == [first] < updated(good)


@needs_promtool
def test_nothing_loaded(bloomxdp):
    assert Metrics(bloomxdp).samples == [("bans", {}, 0), ("interfaces", {}, 0)]


@needs_promtool
@pytest.mark.parametrize("lost", ["interface", "pins"])
def test_a_filter_that_has_gone_is_not_attached(bloomxdp, host, eth0, write_list, lost):
    eth0.load(write_list("drop", DROPPED))
    if lost == "interface":
        host.ip("link delete eth0")
    else:
        run("rm", "-r", PIN_DIR)
    metrics = Metrics(bloomxdp)
    assert metrics.values("attached", interface="eth0") == [0]
    assert metrics.values("list_entries") == [1]


@needs_promtool
def test_one_file_in_several_roles_gives_distinct_series(bloomxdp, eth0, write_list, tmp_path):
    path = write_list("list", DROPPED)
    bloomxdp("build", path, "-o", tmp_path / "snapshot")
    eth0.load(path, "--flag", path, "--snapshot", tmp_path / "snapshot")
    assert Metrics(bloomxdp).values("list_entries", list=str(path)) == [1, 1, 1]


@needs_promtool
@pytest.mark.parametrize("case", AWKWARD)
def test_a_list_name_stays_text_in_a_label(bloomxdp, eth0, write_list, case):
    eth0.load(write_list(file_name(case), DROPPED))
    metrics = Metrics(bloomxdp)
    assert metrics.values("list_entries") == [1]
    assert_is_text(metrics.text)


@pytest.mark.parametrize("case", AWKWARD)
def test_a_list_name_stays_text_in_reports(bloomxdp, eth0, write_list, case):
    path = write_list(file_name(case), DROPPED, FLAGGED, "192.168.0.0/16")
    with path.open("ab") as file:
        file.write(b"1.2.3.256" + AWKWARD[case] + b"\n")
    loaded = eth0.load(path)
    assert_is_text(loaded.stdout + loaded.stderr)
    for command in (["status"], ["stats"], ["check", path]):
        assert_is_text(bloomxdp(*command).stdout)
        document = bloomxdp(*command, "--json").stdout
        assert_is_text(document, separators="\n\t")
        assert "-end" in str(json.loads(document))
    answer = bloomxdp("why", DROPPED).stdout
    assert_is_text(answer, separators="\n\t")
    assert answer.count("\t") == 3
