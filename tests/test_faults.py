# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Commands that are killed or refused at each step, and saved files that are damaged."""

import json
import shutil
import signal
import socket
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from support.bans import hosts
from support.devices import add_refusing_veth
from support.faults import (
    QUERY_CALLS,
    Fault,
    failed_queries,
    failures,
    hook_changes,
    kills,
    tracing,
)
from support.lan import OTHER_V4, PEER_V4, REMOTE_V4
from support.messages import dns_message
from support.packets import HOST_V4
from support.process import TIMEOUT_S, wait_until
from support.product import PIN_DIR, Interface
from support.tc import bpf_filters, has_tcx

NAME = "ads.example.com"
SUBJECTS = (REMOTE_V4, OTHER_V4, NAME)
FIRST_BAN_CAPACITY = 32768
XDP_MODES = {1: "native", 2: "generic"}
PENDING = "load eth0 new --rollback-after 1h"

# The commands that set the scene, then the one that is spoilt.
STORIES = {
    "first-load": ("load eth0 new",),
    "reload": ("load eth0 old", "reload eth0 new"),
    "add-names": ("load eth0 old", "reload eth0 new names"),
    "remove-names": ("load eth0 old names", "reload eth0 new"),
    "native-to-generic": ("load eth0 old", "load eth0 new --mode generic"),
    "tc-to-native": ("load eth0 old --mode tc", "load eth0 new --mode native"),
    "rollback-after": ("load eth0 old", PENDING),
    "confirm": ("load eth0 old", PENDING, "confirm"),
    "restore": ("load eth0 old", PENDING, "restore"),
    "first-ban": ("load eth0 old", f"ban {OTHER_V4}"),
    "ban": ("load eth0 old", "ban 192.0.2.1", f"ban {OTHER_V4} 192.0.2.128/25"),
    "ban-that-grows": ("load eth0 old", "ban -", f"ban {OTHER_V4}"),
    "unban": ("load eth0 old", f"ban {OTHER_V4} 192.0.2.1", f"unban {OTHER_V4}"),
    "unload": ("load eth0 old", "unload eth0"),
}


class View(NamedTuple):
    blocked: set
    mode: str | None = None
    pending: bool = False


class Scene:
    def __init__(self, lan, folder, stack):
        self.interface, self.bloomxdp, self.folder = lan.interface, lan.interface.bloomxdp, folder
        self.senders = {
            source: stack.enter_context(lan.peer.udp_socket(source))
            for source in (REMOTE_V4, OTHER_V4, PEER_V4)
        }
        with lan.host.entered():
            self.server = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.server.settimeout(TIMEOUT_S)
        self.server.bind((HOST_V4, 53))
        self.many_bans = "\n".join(hosts(FIRST_BAN_CAPACITY))

    def run(self, command, **options):
        stdin = self.many_bans if command.endswith(" -") else ""
        return self.bloomxdp(*command.split(), cwd=self.folder, input=stdin, **options)

    def blocked(self):
        """Which subjects' queries are lost. A last one, which nothing lists, ends the wait."""
        queries = {
            REMOTE_V4: (REMOTE_V4, dns_message("one.example.org")),
            OTHER_V4: (OTHER_V4, dns_message("two.example.org")),
            NAME: (PEER_V4, dns_message(NAME)),
        }
        last = dns_message("last.example.org")
        for source, query in (*queries.values(), (PEER_V4, last)):
            self.senders[source].sendto(query, (HOST_V4, 53))
        arrived = list(iter(lambda: self.server.recv(512), last))
        return {subject for subject, (_, query) in queries.items() if query not in arrived}

    def view(self):
        """What is enforced, having checked that `status` and `why` say the same as traffic."""
        before = self.blocked()
        status = self.run("status --json", status=None)
        shown = json.loads(status.stdout)["interfaces"]
        if not (shown and shown[0]["attached"]):
            assert not before, "status shows no filter, but traffic meets one"
            self.run(f"why {OTHER_V4}", status=1)
            return View(before)
        assert status.returncode == 0, status.stderr
        verdicts = dict(zip(SUBJECTS, self.bloomxdp.verdicts(SUBJECTS)))
        # `why` first makes the kernel follow the saved bans, if a kill left the two out of step.
        blocked = self.blocked()
        assert {subject for subject in SUBJECTS if verdicts[subject] == "drop"} == blocked
        assert before == blocked or (self.bloomxdp.state_dir / "bans.lock").exists()
        lists = [self.folder / item["name"] for item in shown[0]["lists"]]
        listed = {entry for path in lists for entry in path.read_text().split()}
        assert listed | (set(self.run("bans").stdout.split()) & set(SUBJECTS)) == blocked
        mode = shown[0]["mode"]
        assert mode == "tc" or mode == XDP_MODES[self.interface.link()["xdp"]["mode"]]
        return View(blocked, mode, bool(shown[0]["rolls_back"]))

    def clear(self):
        """`unload` must leave nothing but the bans, whatever came before."""
        self.run("unload")
        assert not list(PIN_DIR.glob("*"))
        for path in self.bloomxdp.state_dir.iterdir():
            assert path.name.startswith("bans")
            path.unlink()

    def set(self, commands):
        for command in commands:
            self.run(command)

    def reboot(self):
        shutil.rmtree(PIN_DIR)
        wait_until(lambda: not self.interface.program_id(), "the filter has gone")


@pytest.fixture
def scene(lan, write_list):
    write_list("old", REMOTE_V4)
    write_list("new", OTHER_V4)
    with ExitStack() as stack:
        made = Scene(lan, write_list("names", NAME).parent, stack)
        yield made
        made.run("unload")


def check_outcome(fault, result, seen, old, new):
    assert seen.blocked in (old.blocked, new.blocked)
    if new.pending and seen.blocked == new.blocked:
        assert seen.pending, "the change is in force, and nothing will roll it back"
    if old.pending and old.blocked == seen.blocked != new.blocked:
        assert seen.pending, "the rollback was given up"
    if not fault.error:
        assert result.returncode == -signal.SIGKILL
    elif result.returncode == 3:
        assert seen.blocked == new.blocked and seen != old and result.stderr
    elif result.returncode == 1:
        assert seen == old and result.stderr
    else:
        # --mode auto takes TC, and says so, when the kernel refuses XDP.
        assert result.returncode == 0
        assert seen == (new._replace(mode="tc") if "using TC" in result.stderr else new)


@pytest.mark.parametrize("faults_in", [kills, failures])
@pytest.mark.parametrize("story", STORIES)
def test_a_fault_leaves_the_old_filter_or_the_new(scene, tmp_path, story, faults_in):
    *setting, command = STORIES[story]
    log = tmp_path / "trace"
    scene.set(setting)
    old = scene.view()
    scene.run(command, under=tracing(log))
    new = scene.view()
    faults = faults_in(log)
    assert old != new and faults
    scene.clear()

    for fault in faults:
        scene.set(setting)
        result = scene.run(command, under=fault.strace(log), status=None)
        print(f"{fault}\n  exit {result.returncode}: {result.stderr}")
        assert fault.struck(log)
        seen = scene.view()
        check_outcome(fault, result, seen, old, new)
        # These two refuse when nothing is left to do.
        is_over = story in ("confirm", "unload") and seen == new
        assert scene.run(command, status=None).returncode in ((0, 1) if is_over else (0,))
        assert scene.blocked() == new.blocked
        scene.clear()


@pytest.mark.parametrize("faults_in", [kills, failures])
def test_a_fault_leaves_the_old_snapshot_or_the_new(scene, tmp_path, faults_in):
    log, output = tmp_path / "trace", scene.folder / "out"
    scene.run("build old -o out")
    old = output.read_bytes()
    scene.run("build new -o out", under=tracing(log))
    new = output.read_bytes()
    faults = faults_in(log)
    assert old != new and faults

    for fault in faults:
        output.write_bytes(old)
        result = scene.run("build new -o out", under=fault.strace(log), status=None)
        assert fault.struck(log)
        assert output.read_bytes() in {0: [new], 1: [old], -9: [old, new]}[result.returncode], fault
        assert not (fault.error and list(scene.folder.glob("out.*"))), fault
        scene.run("build new -o out")
        assert output.read_bytes() == new


def load_under_clsact(eth0, path, log):
    """Refuses the tcx link, as a kernel without tcx does."""
    arguments = ("--mode", "tc", path)
    if has_tcx(eth0):
        eth0.load(*arguments, under=tracing(log, "bpf"))
        refusal = Fault(hook_changes(log)[0], "EINVAL")
        eth0.bloomxdp("unload")
        eth0.load(*arguments, under=refusal.strace(log))
    else:
        eth0.load(*arguments)
    assert bpf_filters(eth0, "ingress")


@pytest.mark.parametrize("hooks", ["xdp-and-tc", "fallen-back-to-tc", "clsact"])
def test_a_failed_query_leaves_the_hooks_alone(
    bloomxdp, host, peer, add_interface, write_list, tmp_path, hooks
):
    log, path = tmp_path / "trace", write_list("list", REMOTE_V4)
    if hooks == "fallen-back-to-tc":
        add_refusing_veth(host, peer, "eth0")
        eth0 = Interface(bloomxdp, "eth0")
        assert "using TC" in eth0.load(path).stderr
    elif hooks == "clsact":
        eth0 = add_interface("eth0")
        load_under_clsact(eth0, path, log)
    else:
        eth0 = add_interface("eth0")
        eth0.load("--outbound", path)
    eth0.reload(under=tracing(log, QUERY_CALLS))
    faults = failed_queries(log)
    assert faults and not hook_changes(log)

    for fault in faults:
        # Which side is live decides how many questions are asked.
        eth0.reload()
        before = (bloomxdp.state_dir / "eth0.state").read_bytes()
        result = eth0.reload(under=fault.strace(log, QUERY_CALLS), status=None)
        assert fault.struck(log), fault
        assert not hook_changes(log), fault
        if result.returncode:
            assert result.returncode == 1 and result.stderr, fault
            assert (bloomxdp.state_dir / "eth0.state").read_bytes() == before, fault
            eth0.reload()
    assert eth0.status()["attached"]


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "longer": lambda data: data + bytes(8),
    "first-bit": lambda data: flip(data, 0),
    "middle-bit": lambda data: flip(data, len(data) // 2),
    "last-bit": lambda data: flip(data, -1),
}


def damage(path, how):
    path.write_bytes(DAMAGE[how](path.read_bytes()))
    return str(path)


@pytest.mark.parametrize("how", DAMAGE)
def test_damaged_state_is_reported_and_a_load_replaces_it(scene, how):
    scene.run("load eth0 old")
    [saved] = scene.bloomxdp.state_dir.glob("eth0*")
    path = damage(saved, how)
    for command in ("reload", "restore"):
        assert path in scene.run(command, status=1).stderr
        assert scene.blocked() == {REMOTE_V4}
    assert path in scene.run("load eth0 new").stderr
    assert scene.view().blocked == {OTHER_V4}
    assert not scene.run("reload").stderr


def test_damage_to_an_unconfirmed_change_does_not_stop_its_rollback(scene):
    scene.run("load eth0 old")
    [saved] = scene.bloomxdp.state_dir.glob("eth0*")
    scene.run(PENDING)
    assert damage(saved, "cut") in scene.run("restore").stderr
    assert scene.view() == View({REMOTE_V4}, "native")


@pytest.mark.parametrize("how", DAMAGE)
def test_damaged_bans_are_reported_and_do_not_keep_the_lists_out(scene, how):
    scene.set(["load eth0 old", f"ban {OTHER_V4} 192.0.2.1"])
    saved = scene.bloomxdp.state_dir / "bans"
    path = damage(saved, how)
    for command in ("bans", "ban 192.0.2.2", f"unban {OTHER_V4}", f"why {OTHER_V4}"):
        assert path in scene.run(command, status=1).stderr
        assert scene.blocked() == {REMOTE_V4, OTHER_V4}
    for command in ("restore", "load eth0 old"):
        scene.reboot()
        assert path in scene.run(command, status=3).stderr
        assert scene.blocked() == {REMOTE_V4}
    saved.unlink()
    scene.run(f"ban {OTHER_V4}")
    assert scene.view().blocked == {REMOTE_V4, OTHER_V4}
