# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Popular lists cover private networks and more. Loading them must not cut a machine off."""

import shutil

import pytest
from support import ssh
from support.lan import OTHER_V4, OTHER_V6, PEER_V4, PEER_V6, REMOTE_V4, REMOTE_V6


@pytest.fixture(params=["small", "real"])
def bogon_lists(request, write_list, real_list):
    if request.param == "real":
        return real_list("firehol_level1.netset"), real_list("fullbogons-ipv6.txt")
    return (
        write_list("v4", "0.0.0.0/8", "192.168.0.0/16", "198.51.100.0/24", "224.0.0.0/3"),
        write_list("v6", "::/10", "2001:db8::/32", "8000::/1"),
    )


def assert_only_distant_hosts_are_blocked(lan):
    lan.forget_neighbours()
    lan.assert_reachable(PEER_V4)
    lan.assert_reachable(PEER_V6)
    lan.assert_blocked(OTHER_V4)
    lan.assert_blocked(OTHER_V6)


def test_the_lan_and_neighbour_discovery_keep_working(eth0, lan, bogon_lists):
    eth0.load(*bogon_lists)
    assert_only_distant_hosts_are_blocked(lan)


def test_bogons_does_block_the_lan(eth0, lan, bogon_lists):
    eth0.load("--bogons", *bogon_lists)
    lan.assert_blocked(PEER_V4)
    lan.assert_blocked(PEER_V6)


@pytest.mark.parametrize("client", [REMOTE_V4, REMOTE_V6], ids=["ipv4", "ipv6"])
@pytest.mark.parametrize("user, sudo", [("root", []), ("tester", ["sudo"])], ids=["root", "sudo"])
def test_an_open_ssh_connection_keeps_working(bloomxdp, eth0, lan, bogon_lists, user, sudo, client):
    settings = [f"{name}={value}" for name, value in bloomxdp.settings.items()]
    with ssh.login(lan, user, client) as session:
        # sudo hides the connection from the command's own environment.
        assert ("SSH_CONNECTION" in session.run(*sudo, "env")) == (not sudo)

        command = (*sudo, "env", *settings, shutil.which("bloomxdp"))
        assert client in session.run(*command, "load", "eth0", *bogon_lists)
        assert_only_distant_hosts_are_blocked(lan)
        assert session.run("echo", "after load") == "after load\n"

        # A timer's reload has no SSH client of its own.
        eth0.reload()
        assert session.run("echo", "after reload") == "after reload\n"
