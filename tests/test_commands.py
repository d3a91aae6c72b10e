# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What load, reload, unload and status do."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.checks import assert_frames
from support.packets import frame, ip
from support.process import background, mounted, run, wait_until
from support.product import BPFFS, PIN_DIR

A, B, C = "192.0.2.1", "192.0.2.3", "192.0.2.5"
KERNEL_MODE = {"native": 1, "generic": 2}


@pytest.fixture
def a(write_list):
    return write_list("a", A)


@pytest.fixture
def b(write_list):
    return write_list("b", B)


def loaded_lists(interface):
    return {item["name"]: item["action"] for item in interface.status()["lists"]}


@pytest.mark.guest
def test_status_describes_the_filter(bloomxdp, eth0, a, write_list):
    flag = write_list("flag", B, "198.51.100.0/24", "2001:db8::1-2001:db8::9")
    eth0.load(a, "--flag", flag)

    status = eth0.status()
    assert status["attached"] is True
    assert status["kernel_bytes"] > status["bloom"]["bits"] / 8
    assert status["last_reload"]
    assert status["spared"] == []
    assert [(x["name"], x["action"], x["addresses"]) for x in status["lists"]] == [
        (str(a), "drop", 1),
        (str(flag), "flag", 3),
    ]
    text = bloomxdp("status").stdout
    assert all(part in text for part in ("eth0", "native", str(a), str(flag)))


def test_nothing_loaded_is_no_error(bloomxdp):
    assert bloomxdp.report("status") == bloomxdp.report("stats") == {}


@pytest.mark.parametrize(
    "asked, mode", [("auto", "native"), ("native", "native"), ("generic", "generic")]
)
def test_the_mode_is_applied_and_remembered(eth0, a, asked, mode):
    eth0.load("--mode", asked, a)
    eth0.reload()
    assert eth0.link()["xdp"]["mode"] == KERNEL_MODE[mode]
    assert eth0.status()["mode"] == mode


@pytest.mark.guest
def test_a_second_load_can_change_the_mode(eth0, a):
    for mode in ("native", "generic", "native"):
        eth0.load("--mode", mode, a)
        assert eth0.link()["xdp"]["mode"] == KERNEL_MODE[mode]
        assert eth0.dropped(A, B) == [A]


def test_auto_mode_works_without_driver_support(bloomxdp, host, a):
    host.ip("link add br0 type bridge")
    bloomxdp("load", "br0", a)
    status = bloomxdp.report("status")["br0"]
    assert status["attached"] and status["mode"] != "native"


def test_a_second_load_replaces_every_list_and_keeps_the_program(eth0, a, b):
    eth0.load(a, "--allow", b)
    program_id = eth0.program_id()
    eth0.load(b)
    assert eth0.dropped(A, B) == [B]
    assert loaded_lists(eth0) == {str(b): "drop"}
    assert eth0.program_id() == program_id


def test_an_edit_takes_effect_at_reload(eth0, a):
    eth0.load(a)
    a.write_text(f"{B}\n")
    assert eth0.dropped(A, B) == [A]
    eth0.reload()
    assert eth0.dropped(A, B) == [B]


@pytest.mark.parametrize(
    "option", ["approximate 0.01", "mark 7", "bogons", "silent", "outbound", "allow-replies"]
)
def test_reload_forgets_one_option(eth0, a, option):
    def options():
        keys = "approximate", "mark", "bogons", "silent", "outbound", "allow_replies"
        return {key.replace("_", "-") for key in keys if eth0.status()[key]}

    name = option.split()[0]
    eth0.load(a, *"--approximate 0.01 --mark 7 --bogons --silent --outbound --allow-replies".split())
    every = options()
    eth0.reload("--without", name)
    eth0.reload()
    assert options() == every - {name}
    eth0.reload(*f"--{option}".split())
    assert options() == every


def test_reload_forgets_a_kind_of_list_but_not_the_last(bloomxdp, eth0, a, b, tmp_path):
    bloomxdp("build", b, "-o", tmp_path / "snapshot")
    eth0.load("--snapshot", tmp_path / "snapshot", "--flag", a, "--allow", b)
    assert f"no longer using the allow list {b}" in eth0.reload("--without", "allow").stdout
    assert eth0.dropped(A, B) == [B]
    eth0.reload("--without", "snapshot")
    assert loaded_lists(eth0) == {str(a): "flag"}
    assert "unload" in eth0.reload("--without", "flag", status=1).stderr
    assert loaded_lists(eth0) == {str(a): "flag"}


def test_a_second_load_names_the_lists_that_it_replaces(eth0, a, b):
    eth0.load(a, b)
    assert eth0.load(b).stdout.splitlines()[1:] == [f"  no longer using the drop list {a}"]


def test_reload_replaces_only_the_kinds_of_list_that_it_names(eth0, a, b, write_list):
    flag, allow = write_list("flag", C), write_list("allow", B)
    eth0.load(a, "--flag", flag, "--allow", allow)

    eth0.reload(b)
    assert loaded_lists(eth0) == {str(b): "drop", str(flag): "flag", str(allow): "allow"}
    assert eth0.dropped(A, B, C) == []

    eth0.reload("--allow", a)
    eth0.reload()
    assert loaded_lists(eth0) == {str(b): "drop", str(flag): "flag", str(a): "allow"}
    assert eth0.dropped(A, B, C) == [B]
    assert_frames(eth0, [frame(ip(C))], "flag")


def test_reload_acts_on_one_interface_or_on_all(bloomxdp, eth0, add_interface, a):
    eth1 = add_interface("eth1")
    bloomxdp("load", "eth0,eth1", a)
    a.write_text(f"{B}\n")
    eth0.reload()
    assert (eth0.dropped(A, B), eth1.dropped(A, B)) == ([B], [A])

    a.write_text(f"{C}\n")
    bloomxdp("reload")
    assert eth0.dropped(A, B, C) == eth1.dropped(A, B, C) == [C]


def test_a_relative_path_is_remembered_absolute(eth0, a):
    eth0.load(a.name, cwd=a.parent)
    a.write_text(f"{B}\n")
    eth0.reload(cwd="/")
    assert eth0.dropped(A, B) == [B]
    assert loaded_lists(eth0) == {str(a): "drop"}


def test_a_symlink_is_followed_anew_at_each_reload(eth0, a, b, tmp_path):
    current = tmp_path / "current"
    current.symlink_to(a)
    eth0.load(current)
    current.unlink()
    current.symlink_to(b)
    eth0.reload()
    assert eth0.dropped(A, B) == [B]
    assert loaded_lists(eth0) == {str(current): "drop"}


@pytest.mark.parametrize("name", ["-", "/dev/stdin"], ids=["stdin", "pipe"])
def test_a_stream_is_remembered_as_a_copy(eth0, b, name):
    eth0.load(name, b, input=f"{A}\n")
    b.write_text(f"{C}\n")
    for _ in range(2):
        eth0.reload(input=f"{B}\n")
        assert eth0.dropped(A, B, C) == [A, C]


def test_one_stream_serves_several_interfaces(bloomxdp, eth0, add_interface):
    eth1 = add_interface("eth1")
    bloomxdp("load", "eth0,eth1", "-", input=f"{A}\n")
    assert eth0.dropped(A, B) == eth1.dropped(A, B) == [A]


@pytest.mark.guest
def test_unload_detaches_and_forgets_one_interface_or_all(bloomxdp, eth0, add_interface, a):
    eth1, eth2 = add_interface("eth1"), add_interface("eth2")
    bloomxdp("load", "eth0,eth1,eth2", a)

    bloomxdp("unload", "eth0")
    assert eth0.program_id() is None
    assert not (PIN_DIR / "eth0").exists()
    assert set(bloomxdp.report("status")) == {"eth1", "eth2"}
    eth0.reload(status=1)
    assert eth1.dropped(A) == [A]

    bloomxdp("unload")
    assert eth1.program_id() is eth2.program_id() is None
    assert bloomxdp.report("status") == {}


def test_names_with_dots_do_not_collide(bloomxdp, add_interface, write_list):
    sources = {"eth0.7": A, "eth0_7": B, "eth0-7": C}
    interfaces = [add_interface(name) for name in sources]
    for interface in interfaces:
        interface.load(write_list(interface.name, sources[interface.name]))

    bloomxdp("reload")
    assert set(bloomxdp.report("status")) == set(sources)
    assert [interface.dropped(A, B, C) for interface in interfaces] == [[A], [B], [C]]


def test_status_fails_once_the_filter_is_detached(bloomxdp, eth0, a):
    eth0.load(a)
    run("rm", "-r", PIN_DIR / "eth0")
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False


def test_an_interface_that_was_made_again_can_be_loaded_again(
    bloomxdp, host, eth0, add_interface, a
):
    eth0.load(a)
    host.ip("link delete eth0")
    add_interface("eth0")
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False

    eth0.load(a)
    assert eth0.dropped(A, B) == [A]


def test_a_deleted_interface_can_be_unloaded(bloomxdp, host, eth0, a):
    eth0.load(a)
    host.ip("link delete eth0")
    bloomxdp("unload", "eth0")
    assert bloomxdp.report("status") == {}


def test_concurrent_commands_take_turns(eth0, write_list):
    sources = [f"192.0.2.{n}" for n in range(8)]
    paths = {source: write_list(source, source) for source in sources}
    with ThreadPoolExecutor(len(sources)) as pool:
        list(pool.map(eth0.load, paths.values()))

    [winner] = eth0.dropped(*sources)
    assert loaded_lists(eth0) == {str(paths[winner]): "drop"}


def test_state_is_saved_in_var_lib_for_root_alone(bloomxdp, eth0, a):
    bloomxdp.settings.clear()
    with mounted("/var/lib", "-t", "tmpfs", "tmpfs"):
        eth0.load(a)
        state = Path("/var/lib/bloomxdp")
        assert list(state.iterdir())
        assert state.stat().st_mode & 0o077 == 0


def test_the_pin_folder_can_be_moved(eth0, a):
    eth0.load(a, env={"BLOOMXDP_PIN_DIR": str(BPFFS / "elsewhere")})
    assert (BPFFS / "elsewhere/eth0/counters").exists()
    assert not PIN_DIR.exists()


@pytest.mark.guest
def test_bpffs_is_mounted_when_missing(eth0, a):
    run("umount", BPFFS)
    eth0.load(a)
    assert os.path.ismount(BPFFS)
    assert eth0.dropped(A, B) == [A]
    assert eth0.counters()["dropped_packets"] == 1


@pytest.mark.parametrize("pin", ["control", "dispatch", "counters", "list_hits", "xdp_link"])
def test_status_fails_and_load_repairs_when_a_pin_is_missing(bloomxdp, eth0, a, b, pin):
    eth0.load(a)
    (PIN_DIR / "eth0" / pin).unlink()
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False

    if pin == "xdp_link":
        wait_until(lambda: not eth0.program_id(), "the kernel lets go of the link")
    eth0.load(b)
    assert eth0.status()["attached"] is True
    assert_frames(eth0, [frame(ip(B))], "drop")
    assert_frames(eth0, [frame(ip(A))], "pass")


@pytest.mark.parametrize("change", ["name eth9", "netns peer name eth9"], ids=["renamed", "moved"])
def test_status_fails_once_the_interface_has_left_its_name(bloomxdp, host, eth0, a, change):
    eth0.load(a)
    host.ip("link set eth0 down", f"link set eth0 {change}")
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False

    host.ip("link add eth0 type bridge")
    assert bloomxdp.report("status", status=1)["eth0"]["attached"] is False


def test_a_named_pipe_is_remembered_as_a_copy(eth0, a, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with background("cp", a, pipe):
        eth0.load(pipe)
    eth0.reload()
    assert eth0.dropped(A, B) == [A]


def test_a_new_stream_replaces_the_remembered_one(eth0):
    eth0.load("-", input=A)
    eth0.reload("-", input=B)
    assert eth0.dropped(A, B) == [B]


def test_a_directory_is_rescanned(eth0, a):
    eth0.load(a.parent)
    assert eth0.dropped(A, B) == [A]

    (a.parent / "new").write_text(B)
    eth0.reload()
    assert eth0.dropped(A, B) == [A, B]

    a.unlink()
    eth0.reload()
    assert eth0.dropped(A, B) == [B]


def test_a_directory_is_read_without_dotfiles_and_backups(eth0, a, write_list):
    for name in (".hidden", ".a.swp", "a~", "#a#", "a.bak", "a.orig", "a.dpkg-old"):
        write_list(name, B)
    (a.parent / ".git").mkdir()
    write_list(".git/config", B)
    eth0.load(a.parent)
    assert eth0.dropped(A, B) == [A]


def test_a_directory_follows_links_to_files(eth0, a, tmp_path):
    (tmp_path / "enabled").mkdir()
    (tmp_path / "enabled/a").symlink_to(a)
    eth0.load(tmp_path / "enabled")
    assert eth0.dropped(A, B) == [A]
