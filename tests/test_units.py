# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The systemd units, read as files. Nothing here talks to a running systemd."""

import shutil
from pathlib import Path

import pytest
from support.process import mounted, run

FOLDER = Path(__file__).parent.parent / "packaging/systemd"
UNITS = sorted(path.name for path in FOLDER.iterdir())
SERVICES = [name for name in UNITS if name.endswith(".service")]


def settings(unit):
    lines = (FOLDER / unit).read_text().splitlines()
    return [tuple(line.split("=", 1)) for line in lines if "=" in line and line[0] != "#"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("unit", UNITS)
def test_systemd_has_no_complaint(unit):
    # systemd looks for a bare command in fixed folders, and not in PATH.
    with mounted("/usr/local/sbin", "--bind", Path(shutil.which("bloomxdp")).parent):
        result = run("systemd-analyze", "verify", "--man=no", FOLDER / unit.replace("@", "@ppp0"))
    assert "bloomxdp" not in result.stdout + result.stderr


@pytest.mark.parametrize("unit", SERVICES)
def test_no_unit_unloads(unit):
    [(key, command)] = [pair for pair in settings(unit) if pair[0].startswith("Exec")]
    assert key == "ExecStart"
    assert command.split()[:2] in (["bloomxdp", "restore"], ["bloomxdp", "reload"])


@pytest.mark.parametrize("unit", SERVICES)
def test_no_unit_hides_its_pins_in_a_mount_namespace(unit):
    sandboxing = ("Private", "Protect", "ReadOnly", "ReadWrite", "Inaccessible", "DynamicUser")
    assert not [key for key, _ in settings(unit) if key.startswith(sandboxing)]


def test_the_boot_unit_runs_before_the_network_and_accepts_a_late_interface():
    wanted = {("Before", "network-pre.target"), ("Wants", "network-pre.target")}
    assert wanted | {("SuccessExitStatus", "3")} <= set(settings("bloomxdp.service"))


@pytest.mark.parametrize("unit", UNITS)
def test_each_unit_names_the_manual(unit):
    assert ("Documentation", "man:bloomxdp(8)") in settings(unit)
