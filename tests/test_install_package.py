# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The Debian package in a new Debian root, and an install from a clone."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support.delivery import LISTED, assert_filters, assert_open, steady_traffic
from support.installing import CHECKOUT, OUTSIDE_MAKE, version
from support.lan import OTHER_V6, REMOTE_V4, REMOTE_V6
from support.process import AS_NOBODY, run, wait_until
from support.product import BPFFS, PIN_DIR

DEB = os.environ.get("BLOOMXDP_TEST_DEB")
ROOT = Path(os.environ.get("BLOOMXDP_TEST_ROOT", "/nonexistent"))
STATE = ROOT / "var/lib/bloomxdp"
pytestmark = pytest.mark.skipif(not DEB, reason="needs a Debian root; run 'make test-package'")


@pytest.fixture
def debian(host, lan):
    """Runs a command in the root, on the filtered host, with the package installed."""

    def inside(*command, **options):
        return run(*host.enter, CHECKOUT / "scripts/debian-root", "run", ROOT, *command, **options)

    shutil.copy(DEB, ROOT / "bloomxdp.deb")
    (ROOT / "list").write_text(f"{REMOTE_V4}\nevil.example\n")
    inside("dpkg", "--install", "/bloomxdp.deb")
    yield inside
    inside("dpkg", "--purge", "bloomxdp")


@pytest.fixture
def loaded(debian, lan):
    debian("bloomxdp", "load", "eth0", "/list")
    debian("bloomxdp", "ban", REMOTE_V6)
    assert_filters(lan)


def enabled_units():
    return list(ROOT.glob("etc/systemd/system/*.wants/bloomxdp*"))


def boot(debian):
    """Runs what systemd would."""
    for link in enabled_units():
        unit = debian("cat", link.readlink()).stdout
        debian(*re.search("^ExecStart=(.*)", unit, re.M)[1].split())


def test_lintian_passes():
    run("lintian", "--fail-on", "error,warning", DEB)


def test_it_has_the_version_of_the_binary():
    assert run("dpkg-deb", "--field", DEB, "Version").stdout.strip() == version()


def test_it_filters_with_no_compiler_present(debian, loaded):
    tools = ("cc", "gcc*", "clang*", "llc*", "as", "ld", "make", "bpftool")
    assert [path for tool in tools for path in ROOT.glob(f"usr/*bin/{tool}")] == []
    answer = debian(*AS_NOBODY, "bloomxdp", "why", "--list", "/list", REMOTE_V4)
    assert answer.stdout.split()[1] == "drop"


def test_installing_filters_nothing_and_enables_only_the_restore(debian, lan):
    assert [link.name for link in enabled_units()] == ["bloomxdp.service"]
    boot(debian)
    assert lan.interface.program_id() is None
    assert_open(lan)


def test_a_filter_comes_back_at_boot(debian, loaded, lan):
    run("rm", "-r", PIN_DIR)
    wait_until(lambda: lan.interface.program_id() is None, "the kernel drops the filter")
    boot(debian)
    assert_filters(lan)


def test_an_upgrade_leaks_and_loses_nothing(debian, loaded, lan, tmp_path):
    run("dpkg-deb", "--raw-extract", DEB, tmp_path / "next")
    run("sed", "-i", "/^Version:/s/$/.1/", tmp_path / "next/DEBIAN/control")
    run("dpkg-deb", "--build", tmp_path / "next", ROOT / "next.deb")
    eth0 = lan.interface
    program, dropped = eth0.program_id(), eth0.counters()["dropped_packets"]

    with steady_traffic(lan) as tally:
        debian("dpkg", "--install", "/next.deb")
        (ROOT / "list").write_text(f"{REMOTE_V4}\n{OTHER_V6}\n")
        assert eth0.dropped(OTHER_V6) == []
        debian("bloomxdp", "reload")
    assert (tally.leaked, tally.lost) == (0, 0)
    assert debian("dpkg-query", "--show", "bloomxdp").stdout.split()[1] == f"{version()}.1"
    assert eth0.counters()["dropped_packets"] == dropped + tally.rounds
    assert eth0.program_id() == program
    assert eth0.dropped(*LISTED, OTHER_V6) == [*LISTED, OTHER_V6]


def test_removing_detaches_and_keeps_lists_and_bans(debian, loaded, lan):
    debian("dpkg", "--remove", "bloomxdp")
    assert lan.interface.program_id() is None
    assert_open(lan)

    (ROOT / "list").unlink()
    debian("dpkg", "--install", "/bloomxdp.deb")
    assert_open(lan)
    boot(debian)
    assert_filters(lan)


def test_removing_undoes_an_unconfirmed_change(debian, loaded, lan):
    debian("bloomxdp", "load", "eth0", "-", "--rollback-after", "1h", input=OTHER_V6)
    assert list(STATE.glob("*.pending"))
    debian("dpkg", "--remove", "bloomxdp")
    assert not list(STATE.glob("*.pending"))
    assert lan.interface.program_id() is None


def test_purging_leaves_nothing(debian, loaded, lan):
    debian("dpkg", "--purge", "bloomxdp")
    assert_open(lan)
    assert list(BPFFS.glob("bloomxdp/*")) == []
    assert run("find", ROOT, "-mindepth", "2", "-name", "*bloomxdp*").stdout == ""


def test_an_install_from_a_clone_outlives_the_clone(lan, write_list, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    # Under sudo, the checkout is another user's.
    trusting = os.environ | {"GIT_CONFIG_GLOBAL": str(write_list("git", "[safe]", "directory = *"))}
    run("git", "clone", CHECKOUT.resolve().as_uri(), clone, env=trusting)
    run(*OUTSIDE_MAKE, "make", "-C", clone, f"-j{os.cpu_count()}", "install", f"PREFIX={prefix}")
    shutil.rmtree(clone)

    only_installed = ("env", f"PATH={prefix}/bin")
    lan.interface.load(write_list("list", *LISTED), under=only_installed, cwd="/")
    assert_filters(lan)
