# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A command that cannot work says why in one line, and changes nothing."""

import time
from contextlib import contextmanager

import pytest
from support.process import AS_NOBODY
from support.product import BPFFS, PIN_DIR, Bloomxdp, Interface

A, B = "192.0.2.1", "192.0.2.3"
BOUND_BY_FILE_MODES = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")


def observe(interface):
    """All that a refused command must leave alone."""
    status = interface.bloomxdp.report("status")
    for described in status.values():
        del described["bloom"]["observed_rate"]
    program_id = interface.program_id()
    return status, program_id, program_id and interface.dropped(A, B), set(PIN_DIR.glob("*/*"))


@contextmanager
def unchanged(interface):
    before = observe(interface)
    yield
    assert observe(interface) == before


def assert_one_line(result, *words):
    [line] = result.stderr.splitlines()
    assert line.startswith("bloomxdp: ")
    assert [word for word in words if str(word) not in line] == []
    assert result.stdout == ""


@pytest.fixture(params=["fresh", "loaded"])
def untouched(request, eth0, write_list):
    """Holds a test to changing nothing, on a bare interface and on a filtered one."""
    if request.param == "loaded":
        eth0.load(write_list("loaded", A))
    return unchanged(eth0)


@pytest.fixture
def b(write_list):
    return write_list("b", B)


def test_without_root(bloomxdp, untouched):
    with untouched:
        for command in (["load", "eth0", "-"], ["reload"], ["unload"], ["status"], ["stats"]):
            assert_one_line(bloomxdp(*command, under=AS_NOBODY, input=B, status=1), "root", "sudo")


@pytest.mark.parametrize("names", ["nosuch0", "eth0,nosuch0"])
def test_an_unknown_interface(bloomxdp, untouched, b, names):
    with untouched:
        assert_one_line(bloomxdp("load", names, b, status=1), "nosuch0", "ip ")


def test_an_interface_that_is_not_loaded(bloomxdp, untouched, add_interface):
    add_interface("eth1")
    with untouched:
        assert_one_line(bloomxdp("reload", "eth1", status=1), "eth1", "load")


def test_a_name_that_is_a_path_reaches_no_other_interface(bloomxdp, untouched):
    with untouched:
        for name in (".", "..", "../bloomxdp/eth0", "eth0/"):
            assert bloomxdp("unload", name, status=None).returncode in (1, 2)


def test_a_missing_file(eth0, untouched, b, tmp_path):
    with untouched:
        result = eth0.load(b, tmp_path / "missing", status=1)
        assert_one_line(result, tmp_path / "missing", "No such file")


def test_an_unreadable_file(eth0, untouched, b):
    b.chmod(0)
    with untouched:
        assert_one_line(eth0.load(b, under=BOUND_BY_FILE_MODES, status=1), b, "Permission denied")


def test_a_remembered_file_that_has_gone(eth0, b):
    eth0.load(b)
    b.unlink()
    with unchanged(eth0):
        assert str(b) in eth0.reload(status=1).stderr


def test_251_lists(eth0, untouched, write_list):
    with untouched:
        assert_one_line(eth0.load(*(write_list(f"l{n}", B) for n in range(251)), status=1), "250")


def test_a_251st_list_added_by_reload(eth0, write_list, b):
    eth0.load(*(write_list(f"l{n}", A) for n in range(250)))
    with unchanged(eth0):
        assert_one_line(eth0.reload("--flag", b, status=1), "250")


def test_wrong_usage_exits_2(bloomxdp, untouched, b):
    mistakes = [
        [],
        ["lode"],
        ["load"],
        ["load", "eth0"],
        ["load", "eth0", b, "--nonsense"],
        ["load", "eth0", b, "--mode", "fast"],
        ["load", "eth0", b, "--allow"],
        ["unload", "eth0", b],
        ["status", "--bogons"],
    ]
    with untouched:
        for arguments in mistakes:
            result = bloomxdp(*arguments, status=2)
            assert result.stderr and not result.stdout


def test_native_mode_without_driver_support(bloomxdp, host, untouched, b):
    host.ip("link add br0 type bridge")
    with untouched:
        assert_one_line(bloomxdp("load", "br0", "--mode", "native", b, status=1), "br0", "--mode")


def test_a_failed_change_of_mode_keeps_the_filter(bloomxdp, host, b):
    host.ip("link add br0 type bridge")
    br0 = Interface(bloomxdp, "br0")
    br0.load("--mode", "generic", b)
    before = br0.status()
    time.sleep(1)  # the time of the last reload is in whole seconds

    # A change of mode may replace the program, so only its effect is compared.
    br0.load("--mode", "native", "-", input=A, status=1)
    assert br0.status() == before
    assert br0.dropped(A, B) == [B]


def test_ip_netns_exec_where_pins_would_vanish(bloomxdp, host, eth0, untouched, b):
    with untouched:
        result = eth0.load(b, under=("ip", "netns", "exec", host.name), status=1)
        assert_one_line(result, "nsenter")


def test_a_pin_folder_that_is_not_on_bpffs(eth0, untouched, b, tmp_path):
    with untouched:
        result = eth0.load(b, env={"BLOOMXDP_PIN_DIR": str(tmp_path / "pins")}, status=1)
        assert_one_line(result, "bpf")


@pytest.mark.parametrize("theirs", ["native", "generic"])
def test_another_xdp_program_is_not_evicted(host, eth0, write_list, b, tmp_path, theirs):
    # With pins and state of its own, a second installation is a stranger to the first.
    stranger = Bloomxdp(host, tmp_path / "stranger")
    stranger.settings["BLOOMXDP_PIN_DIR"] = str(BPFFS / "stranger")
    stranger("load", "eth0", "--mode", theirs, write_list("a", A))
    with unchanged(eth0):
        for mode in ("native", "generic"):
            assert_one_line(eth0.load("--mode", mode, b, status=1), "eth0", "XDP")


def test_a_namesake_in_another_namespace_is_not_confused(bloomxdp, eth0, peer, write_list, b):
    namesake = Interface(Bloomxdp(peer, bloomxdp.state_dir), "eth0")
    eth0.load(write_list("a", A))
    with unchanged(eth0):
        namesake.reload(b, status=1)
        namesake.bloomxdp("unload", "eth0", status=None)
        if namesake.load(b, status=None).returncode == 0:
            assert namesake.dropped(A, B) == [B]
        else:
            assert namesake.program_id() is None


def test_reload_refuses_state_left_by_another_namespace(bloomxdp, host, eth0, peer, b):
    eth0.load(b)
    host.ip("link delete eth0")
    peer.ip("link add eth0 type bridge")
    namesake = Interface(Bloomxdp(peer, bloomxdp.state_dir), "eth0")
    assert_one_line(namesake.reload(status=1), "eth0", "namespace")
    assert namesake.program_id() is None


@pytest.mark.parametrize("again", [["-"], ["--allow", "-"], ["/dev/stdin"]], ids=" ".join)
def test_standard_input_named_twice(eth0, untouched, again):
    with untouched:
        assert_one_line(eth0.load("-", *again, input=B, status=2), "once")


def test_a_line_past_64_kib(eth0, untouched, write_list):
    path = write_list("long", B, "#" * (64 * 1024 + 1))
    with untouched:
        assert_one_line(eth0.load(path, status=1), path, "64 KiB")


def test_an_endless_line(eth0, untouched):
    endless = ("sh", "-c", 'yes | tr -d "\\n" | "$@"', "sh")
    with untouched:
        assert_one_line(eth0.load("-", under=endless, status=1), "64 KiB")


def test_a_directory_of_251_lists(eth0, untouched, tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for n in range(251):
        (folder / f"l{n}").write_text(B)
    with untouched:
        assert_one_line(eth0.load(folder, status=1), "250")
