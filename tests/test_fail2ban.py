# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A real fail2ban, with the shipped action."""

import os
import shutil
import time
from contextlib import contextmanager
from datetime import datetime

import pytest
from support.bans import expiries
from support.lan import OTHER_V4, REMOTE_V4, REMOTE_V6
from support.process import background, run, wait_until

SERVER = """
[Definition]
loglevel = INFO
logtarget = {folder}/fail2ban.log
syslogsocket = auto
allowipv6 = yes
socket = {folder}/socket
pidfile = {folder}/pid
dbfile = {folder}/database
dbpurgeage = 1d
"""
JAIL = """
[login]
enabled = true
backend = polling
usedns = no
ignoreself = false
filter =
failregex = failure from <ADDR>$
datepattern = {{^LN-BEG}}EPOCH
logpath = {folder}/login.log
maxretry = 2
findtime = 10m
bantime = {bantime}
action = bloomxdp
"""


class Fail2ban:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0):
        return run("fail2ban-client", "-c", self.folder, *arguments, status=status)

    def log(self):
        return (self.folder / "fail2ban.log").read_text()

    def fail_twice(self, source):
        with (self.folder / "login.log").open("a") as log:
            log.write(f"{int(time.time())} failure from {source}\n" * 2)


@pytest.fixture
def fail2ban(bloomxdp, tmp_path_factory, pytestconfig):
    @contextmanager
    def running(bantime, env=None):
        folder = tmp_path_factory.mktemp("fail2ban")
        shutil.copytree(pytestconfig.rootpath / "packaging/fail2ban", folder / "action.d")
        (folder / "fail2ban.conf").write_text(SERVER.format(folder=folder))
        (folder / "jail.conf").write_text(JAIL.format(folder=folder, bantime=bantime))
        (folder / "login.log").touch()
        client = Fail2ban(folder)
        command = (*bloomxdp.namespace.enter, "fail2ban-server", "-f", "-c", folder, "start")
        with background(*command, env=os.environ | bloomxdp.settings | (env or {})) as server:
            wait_until(
                lambda: server.poll() is not None
                or client("status", "login", status=None).returncode == 0,
                "the jail starts",
            )
            assert server.poll() is None
            yield client
            client("stop")
        assert "ERROR" not in client.log()

    return running


@pytest.fixture
def loaded(eth0, write_list):
    eth0.load(write_list("list", "192.0.2.1"))
    return eth0


def wait_for_ban(bloomxdp, client, source):
    wait_until(lambda: source in expiries(bloomxdp) or "ERROR" in client.log(), "the action runs")
    assert source in expiries(bloomxdp), client.log()


def test_failures_in_a_log_ban_and_the_client_unbans(bloomxdp, loaded, lan, fail2ban):
    # As if it had been started from a session of the address that it comes to ban.
    with fail2ban("1h", {"SSH_CONNECTION": f"{REMOTE_V4} 40000 192.168.77.1 22"}) as client:
        for source in (REMOTE_V4, REMOTE_V6):
            start = time.time()
            client.fail_twice(source)
            wait_for_ban(bloomxdp, client, source)
            lan.assert_blocked(source)
            lan.assert_reachable(OTHER_V4)
            expiry = datetime.fromisoformat(expiries(bloomxdp)[source]).timestamp()
            assert start - 2 <= expiry - 3600 <= time.time() + 1

            client("set", "login", "unbanip", source)
            lan.assert_reachable(source)


def test_a_permanent_ban_lasts_until_fail2ban_stops(bloomxdp, loaded, fail2ban):
    with fail2ban("-1") as client:
        client.fail_twice(REMOTE_V4)
        wait_for_ban(bloomxdp, client, REMOTE_V4)
        assert expiries(bloomxdp) == {REMOTE_V4: "never"}
        assert loaded.dropped(REMOTE_V4) == [REMOTE_V4]
    assert loaded.dropped(REMOTE_V4) == []


def test_a_ban_that_the_kernel_has_ended_is_no_error(bloomxdp, loaded, fail2ban):
    with fail2ban("4") as client:
        client("set", "login", "banip", REMOTE_V4)
        wait_for_ban(bloomxdp, client, REMOTE_V4)
        wait_until(lambda: f"Unban {REMOTE_V4}" in client.log(), "fail2ban lifts the ban")
    assert loaded.dropped(REMOTE_V4) == []


def test_a_ban_before_the_filter_is_loaded_is_kept(bloomxdp, eth0, write_list, fail2ban):
    with fail2ban("1h") as client:
        client("set", "login", "banip", "198.51.100.0/24")
        wait_for_ban(bloomxdp, client, "198.51.100.0/24")
        eth0.load(write_list("list", "192.0.2.1"))
        assert eth0.dropped(REMOTE_V4) == [REMOTE_V4]
