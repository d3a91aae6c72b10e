# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""--rollback-after, `confirm` and `restore`."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest
from support.lan import OTHER_V4, REMOTE_V4, REMOTE_V6, Lan
from support.process import background, run, wait_until
from support.product import PIN_DIR

NEVER = ("--rollback-after", "1h")
SOON = ("--rollback-after", "1s")
SOURCES = (REMOTE_V4, OTHER_V4, REMOTE_V6)


def timers():
    found = run("pgrep", "--full", "^bloomxdp rollback-timer", status=None).stdout
    return [int(pid) for pid in found.split()]


def wait_for_timers():
    wait_until(lambda: not timers(), "every timer has ended")


def kill_timers():
    """The tests have a PID namespace of their own, so these are all theirs."""
    for pid in timers():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_for_timers()


def reboot(interface):
    kill_timers()
    run("rm", "-r", PIN_DIR)
    wait_until(lambda: not interface.program_id(), "the filter has gone")


def said(result):
    return result.stdout + result.stderr


def assert_blocks_only(lan, *blocked):
    for source in SOURCES:
        (lan.assert_blocked if source in blocked else lan.assert_reachable)(source)


@pytest.fixture(autouse=True)
def no_timer_outlives_its_test(bloomxdp):
    yield
    kill_timers()


@pytest.fixture
def old(eth0, write_list):
    path = write_list("old", REMOTE_V4)
    eth0.load(path)
    return path


@pytest.fixture
def new(write_list):
    return write_list("new", OTHER_V4)


def load_and_kill_the_session(bloomxdp, *arguments):
    script = 'bloomxdp load eth0 "$@" >&2; echo $?; sleep 1h'
    command = (*bloomxdp.namespace.enter, "sh", "-c", script, "sh", *arguments)
    options = {"env": os.environ | bloomxdp.settings, "stdout": subprocess.PIPE}
    with background(*command, start_new_session=True, **options) as shell:
        assert shell.stdout.readline() == b"0\n"
        run("pkill", "-KILL", "--session", str(shell.pid))


def test_the_timer_outlives_its_session(bloomxdp, lan, old, new):
    load_and_kill_the_session(bloomxdp, new, *NEVER)
    assert_blocks_only(lan, OTHER_V4)
    assert len(timers()) == 1


@pytest.mark.guest
def test_a_change_is_rolled_back_after_its_session_is_killed(bloomxdp, lan, old, new):
    load_and_kill_the_session(bloomxdp, new, *SOON)
    wait_for_timers()
    assert_blocks_only(lan, REMOTE_V4)
    assert bloomxdp.why([REMOTE_V4])[0].place == f"{old}:1"
    assert "rolled back" in bloomxdp("confirm", status=1).stderr


@pytest.mark.guest
def test_confirm_keeps_a_change(bloomxdp, eth0, lan, old, new):
    assert "confirm" in said(eth0.load(new, *NEVER))
    assert "confirm" in said(bloomxdp("status"))
    assert len(timers()) == 1
    assert_blocks_only(lan, OTHER_V4)
    bloomxdp("confirm")
    wait_for_timers()
    reboot(eth0)
    bloomxdp("restore")
    assert_blocks_only(lan, OTHER_V4)


def test_a_first_load_is_unloaded(bloomxdp, eth0, lan, new):
    eth0.load(new, *SOON)
    wait_for_timers()
    assert eth0.program_id() is None
    bloomxdp("restore")
    assert bloomxdp.report("status") == {}
    assert_blocks_only(lan)


def test_a_second_change_goes_back_to_the_confirmed_state(eth0, lan, old, new, write_list):
    eth0.load(new, *NEVER)
    eth0.reload(write_list("third", REMOTE_V6), *SOON)
    wait_for_timers()
    assert_blocks_only(lan, REMOTE_V4)


def test_a_plain_change_in_the_meantime_is_undone_too(bloomxdp, eth0, lan, old, new, write_list):
    eth0.load(new, *NEVER)
    eth0.reload(write_list("third", REMOTE_V6))
    assert len(timers()) == 1
    assert_blocks_only(lan, REMOTE_V6)
    bloomxdp("restore")
    wait_for_timers()
    assert_blocks_only(lan, REMOTE_V4)


@pytest.mark.parametrize("options", [["--mode", "tc"], ["--mode", "generic"], ["--outbound"]])
def test_options_and_remembered_lists_are_rolled_back(eth0, lan, old, new, options):
    before = eth0.status()
    eth0.load(new, *options, *SOON)
    wait_for_timers()
    eth0.reload()
    after = eth0.status()
    for key in ("mode", "hooks", "outbound", "rolls_back"):
        assert after[key] == before[key]
    assert_blocks_only(lan, REMOTE_V4)


def test_each_interface_is_rolled_back(bloomxdp, eth0, add_interface, old, new):
    eth1 = add_interface("eth1")
    bloomxdp("load", "eth0,eth1", new, *SOON)
    wait_for_timers()
    assert eth0.dropped(*SOURCES) == [REMOTE_V4]
    assert eth1.program_id() is None


def test_a_failed_change_arms_nothing(bloomxdp, eth0, old, tmp_path):
    eth0.load(tmp_path / "missing", *NEVER, status=1)
    wait_for_timers()
    bloomxdp("confirm", status=1)
    assert eth0.dropped(*SOURCES) == [REMOTE_V4]


def test_a_change_that_cannot_attach_arms_nothing(bloomxdp, new):
    bloomxdp("load", "lo", "--mode", "native", new, *NEVER, status=1)
    wait_for_timers()
    bloomxdp("confirm", status=1)
    assert bloomxdp.report("status") == {}


def test_a_failed_change_leaves_the_running_timer_alone(bloomxdp, new):
    bloomxdp("load", "lo", "--mode", "generic", new, *NEVER)
    before = bloomxdp.report("status")["lo"]
    bloomxdp("load", "lo", "--mode", "native", new, "--rollback-after", "9h", status=1)
    after = bloomxdp.report("status")["lo"]
    assert after["rolls_back"] == before["rolls_back"]


@pytest.mark.guest
def test_a_reboot_undoes_a_pending_change(bloomxdp, eth0, lan, old, new):
    eth0.load(new, *NEVER)
    reboot(eth0)
    bloomxdp("restore")
    assert_blocks_only(lan, REMOTE_V4)
    bloomxdp("confirm", status=1)


def test_a_reboot_undoes_a_pending_first_load(bloomxdp, eth0, new):
    eth0.load(new, *NEVER)
    reboot(eth0)
    bloomxdp("restore")
    assert eth0.program_id() is None
    assert bloomxdp.report("status") == {}


def test_a_ban_outlives_a_rollback(bloomxdp, eth0, old, new):
    eth0.load(new, *NEVER)
    bloomxdp("ban", REMOTE_V6)
    bloomxdp("restore")
    assert eth0.dropped(*SOURCES) == [REMOTE_V4, REMOTE_V6]


def test_restore_needs_neither_network_nor_lists(bloomxdp, host, eth0, write_list):
    path = write_list("local", REMOTE_V4, "blocked.test")
    folder = write_list("remote", OTHER_V4).parent
    host.ip("link set lo up")
    server = ("/usr/bin/python3", "-u", "-m", "http.server", "-b", "127.0.0.1", "-d", folder, "80")
    with background(*host.enter, *server, stdout=subprocess.PIPE) as web:
        web.stdout.readline()
        eth0.load(path, "http://127.0.0.1/remote")
    path.unlink()
    host.ip("link set lo down", "link set eth0 down")
    reboot(eth0)
    bloomxdp("restore")
    assert eth0.dropped(*SOURCES) == [REMOTE_V4, OTHER_V4]
    assert bloomxdp.why(["blocked.test"])[0].place == f"{path}:2"


@pytest.mark.parametrize("missing", ["one", "all"])
def test_restore_leaves_a_missing_interface_for_later(
    bloomxdp, host, eth0, add_interface, old, missing
):
    add_interface("eth1").load(old)
    reboot(eth0)
    host.ip("link delete eth1", *["link delete eth0"] * (missing == "all"))
    assert "eth1" in bloomxdp("restore", status=3).stderr
    assert missing == "all" or eth0.dropped(*SOURCES) == [REMOTE_V4]
    bloomxdp("restore", "eth1", status=1)
    eth1 = add_interface("eth1")
    bloomxdp("restore", "eth1")
    assert eth1.dropped(*SOURCES) == [REMOTE_V4]


@pytest.mark.guest
@pytest.mark.parametrize("mode", ["native", "tc"])
def test_restore_on_an_interface_made_again(bloomxdp, host, peer, eth0, add_interface, new, mode):
    eth0.load(new, "--mode", mode)
    host.ip("link delete eth0")
    lan = Lan(add_interface("eth0"), peer)
    bloomxdp("status", status=1)
    bloomxdp("restore", "eth0")
    assert eth0.status()["mode"] == mode
    assert_blocks_only(lan, OTHER_V4)


def test_restore_of_a_running_filter_keeps_its_program_and_counters(bloomxdp, eth0, old):
    eth0.dropped(REMOTE_V4)
    program = eth0.program_id()
    bloomxdp("restore")
    assert (eth0.program_id(), eth0.counters()["dropped_packets"]) == (program, 1)
