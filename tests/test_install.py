# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""make install and make uninstall."""

import os
import stat
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.delivery import LISTED
from support.installing import CHECKOUT, files_under, make, version
from support.process import AS_NOBODY, mounted, run

UNITS = [path.name for path in (CHECKOUT / "packaging/systemd").iterdir()]
ACTION = "etc/fail2ban/action.d/bloomxdp.conf"


@pytest.fixture
def install_for_real(tmp_path):
    """Installs over /usr and /etc, as only this test run sees them."""

    def install(**variables):
        stage = tmp_path / "stage"
        make("install", DESTDIR=stage, **variables)
        for name in ("usr", "etc"):
            layers = f"lowerdir={stage}/{name}:/{name}"
            mounts.enter_context(mounted(f"/{name}", "-t", "overlay", "-o", layers, "overlay"))

    with ExitStack() as mounts:
        yield install


@pytest.mark.parametrize("prefix", ["/usr/local", "/usr", "/opt/filter"])
def test_uninstall_removes_what_install_placed_and_no_more(tmp_path, prefix):
    stage = tmp_path / "a stage"
    neighbour = Path(f"{stage}{prefix}/bin/other")
    neighbour.parent.mkdir(parents=True)
    neighbour.touch()
    make("install", DESTDIR=stage, PREFIX=prefix)
    assert version() in run(neighbour.with_name("bloomxdp"), "--version").stdout
    make("uninstall", DESTDIR=stage, PREFIX=prefix)
    assert files_under(stage) == {str(neighbour.relative_to(stage))}


def test_a_private_prefix_holds_everything_and_names_its_own_binary(tmp_path):
    make("install", DESTDIR=tmp_path, PREFIX="/opt/filter")
    prefix = tmp_path / "opt/filter"
    assert len(files_under(tmp_path)) == len(files_under(prefix))
    assert "\nbloomxdp = /opt/filter/bin/bloomxdp\n" in (prefix / ACTION).read_text()
    for unit in UNITS:
        text = (prefix / "lib/systemd/system" / unit).read_text()
        assert unit.endswith(".timer") or "\nExecStart=/opt/filter/bin/bloomxdp " in text


def test_a_strict_umask_hides_nothing_from_users(tmp_path):
    usual = os.umask(0o077)
    try:
        make("install", DESTDIR=tmp_path)
    finally:
        os.umask(usual)
    for path in tmp_path.rglob("*"):
        runs = path.is_dir() or path.parent.name == "bin"
        assert stat.S_IMODE(path.stat().st_mode) == (0o755 if runs else 0o644), path


@pytest.mark.parametrize("variables", [{}, {"PREFIX": "/usr"}], ids=["default", "usr"])
def test_each_consumer_finds_its_file(install_for_real, write_list, variables):
    install_for_real(**variables)
    prefix = variables.get("PREFIX", "/usr/local")

    def as_user(*command):
        return run(*AS_NOBODY, *command, env={"PATH": "/usr/local/bin:/usr/bin"}, cwd="/").stdout

    assert f"{prefix}/bin/bloomxdp" in as_user("which", "-a", "bloomxdp").split()
    assert any(page.startswith(prefix) for page in as_user("man", "-aw", "bloomxdp").split())
    load = ". /usr/share/bash-completion/bash_completion; _completion_loader bloomxdp; complete -p"
    assert "-F _bloomxdp bloomxdp" in as_user("bash", "-c", load)
    load = "autoload compinit; compinit -D -u; echo $_comps[bloomxdp]"
    assert as_user("zsh", "-fc", load) == "_bloomxdp\n"
    for unit in UNITS:
        result = run("systemd-analyze", "verify", unit.replace("@", "@ppp0"), cwd="/")
        assert "bloomxdp" not in result.stdout + result.stderr

    jail = ("[t]", "enabled = true", "filter =", "action = bloomxdp", "logpath = /etc/passwd")
    with mounted("/etc/fail2ban/jail.d", "--bind", write_list("t.conf", *jail).parent):
        assert f"{prefix}/bin/bloomxdp ban " in run("fail2ban-client", "--dump").stdout


def test_udev_asks_for_a_restore_only_where_a_filter_is_saved(
    install_for_real, add_interface, host, write_list
):
    def wanted(interface):
        # Only a sysfs mounted in the namespace shows its interfaces.
        test = ("udevadm", "test", "--action=add", f"/sys/class/net/{interface}")
        lines = run("ip", "netns", "exec", host.name, *test).stdout.splitlines()
        return [line for line in lines if line.startswith("SYSTEMD_WANTS=")]

    install_for_real()
    add_interface("eth0")
    with mounted("/var/lib", "-t", "tmpfs", "tmpfs"):
        add_interface("br-lan.7").load(write_list("list", *LISTED), env={"BLOOMXDP_STATE_DIR": ""})
        assert wanted("br-lan.7") == [r"SYSTEMD_WANTS=bloomxdp@br\x2dlan.7.service"]
        assert wanted("eth0") == []
