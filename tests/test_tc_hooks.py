# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Attaching at TC, through tcx or clsact, and living beside what else is there."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from support.conversations import ask
from support.lan import OTHER_V4, REMOTE_V4
from support.process import wait_until
from support.product import BPFFS, PIN_DIR, Bloomxdp, Interface
from support.tc import has_tcx, remove_hook, tc, tc_hooks
from support.wire import NOERROR, NXDOMAIN, query, tapping

guest = pytest.mark.guest
BOTH = ["tc-ingress", "tc-egress"]
# The hook that sees requests, for each place that the filter can have on a host.
EACH_HOOK = pytest.mark.parametrize("place, hook", [("server", "ingress"), ("client", "egress")])


@pytest.fixture
def names(write_list):
    return write_list("names", "evil.example")


@pytest.fixture
def addresses(write_list):
    return write_list("addresses", REMOTE_V4)


def assert_hooks(interface, expected):
    assert tc_hooks(interface) == expected
    assert interface.status()["hooks"] == ["xdp", *expected]


def assert_filtering(route):
    assert ask(route, "evil.example") == NXDOMAIN
    assert ask(route, "notevil.example") == NOERROR


@guest
def test_tc_is_attached_only_while_there_are_names(eth0, route, resolver, names, addresses):
    eth0.load(addresses)
    assert_hooks(eth0, [])
    program = eth0.program_id()

    eth0.reload(addresses, names)
    assert_hooks(eth0, BOTH)
    assert_filtering(route)

    names.write_text("# emptied\n")
    eth0.reload()
    assert_hooks(eth0, [])
    assert ask(route, "evil.example") == NOERROR
    assert eth0.program_id() == program


@pytest.mark.parametrize(
    "options, entry", [([], "http://files.example/bad.sh"), (["--flag"], "odd.example")]
)
def test_urls_and_flagged_names_need_tc(eth0, write_list, options, entry):
    eth0.load(*options, write_list("list", entry))
    assert_hooks(eth0, BOTH)


@guest
def test_unload_leaves_no_hook(bloomxdp, eth0, route, resolver, names):
    eth0.load(names)
    eth0.load(names)
    assert_hooks(eth0, BOTH)
    bloomxdp("unload")
    assert tc_hooks(eth0) == []
    assert not (PIN_DIR / "eth0").exists()
    assert ask(route, "evil.example") == NOERROR


@guest
@EACH_HOOK
@pytest.mark.parametrize("priority", [1, 100])
def test_other_filters_still_run(
    bloomxdp, eth0, add_interface, peer, route, resolver, names, hook, priority
):
    add_interface("mirror0")
    tc(eth0, "qdisc add clsact")
    mirror = "u32 match u32 0 0 action mirred egress mirror dev mirror0"
    tc(eth0, f"filter add {hook} prio {priority} protocol all {mirror}")
    filters = tc(eth0, f"filter show {hook}")

    if priority == 1 and not has_tcx(eth0):
        assert "priority 1" in eth0.load(names, status=1).stderr
        assert (eth0.program_id(), tc(eth0, f"filter show {hook}")) == (None, filters)
        return
    eth0.load(names)
    with tapping(peer, "mirror0") as tap:
        assert_filtering(route)
        assert any(seen.data.endswith(query("notevil.example")) for seen in tap.arrivals())
    bloomxdp("unload")
    assert tc(eth0, f"filter show {hook}") == filters


@guest
@EACH_HOOK
def test_reload_repairs_a_removed_hook(bloomxdp, eth0, route, resolver, names, hook):
    eth0.load(names)
    remove_hook(eth0, hook)
    assert ask(route, "evil.example") == NOERROR
    assert "eth0" in bloomxdp("status", status=1).stderr

    eth0.reload()
    assert_hooks(eth0, BOTH)
    assert_filtering(route)


@guest
def test_a_second_installation_evicts_nothing(host, eth0, lan, addresses, write_list, tmp_path):
    eth0.load("--mode", "tc", addresses)
    second = Bloomxdp(host, tmp_path / "second")
    second.settings["BLOOMXDP_PIN_DIR"] = str(BPFFS / "second")

    other = write_list("other", OTHER_V4)
    result = Interface(second, "eth0").load("--mode", "tc", other, status=None)
    assert eth0.status()["attached"]
    lan.assert_blocked(REMOTE_V4)
    if has_tcx(eth0):
        assert result.returncode == 0
    else:
        assert result.returncode == 1 and "only one bloomxdp filter" in result.stderr

    second("unload")
    assert tc_hooks(eth0) == ["tc-ingress"]
    lan.assert_blocked(REMOTE_V4)


@guest
@pytest.mark.parametrize("lost", ["control", "every pin"])
def test_a_stub_that_has_lost_its_pins_is_replaced(eth0, lan, addresses, lost):
    eth0.load("--mode", "tc", addresses)
    if lost == "control":
        (PIN_DIR / "eth0" / "control").unlink()
    else:
        shutil.rmtree(PIN_DIR)

    # The kernel lets go of unpinned objects a moment later.
    wait_until(lambda: not eth0.reload(status=None).returncode, "the stub is replaced")
    wait_until(lambda: tc_hooks(eth0) == ["tc-ingress"], "one stub is left")
    lan.assert_blocked(REMOTE_V4)


def test_status_names_the_hooks_that_are_left(bloomxdp, eth0, names):
    eth0.load(names)
    remove_hook(eth0, "egress")
    assert bloomxdp.report("status", status=1)["eth0"]["hooks"] == ["xdp", "tc-ingress"]


@pytest.mark.parametrize(
    "place, reloads", [("client", 30), ("wan", 30), pytest.param("server", 3, marks=guest)]
)
def test_reloads_leak_and_lose_no_query(route, resolver, names, write_list, reloads):
    route.interface.load(names)
    done = Event()

    def keep_asking():
        rounds = 0
        while not done.is_set():
            assert_filtering(route)
            rounds += 1
        return rounds

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            for turn in range(reloads):
                others = (f"n{number}.test" for number in range(1 + turn % 2 * 5000))
                route.interface.load(write_list(f"other{turn % 2}", *others), names)
        finally:
            done.set()
        rounds = asking.result()

    counters = route.interface.counters()
    assert rounds > reloads
    assert (counters["dns_names"], counters["dns_blocked"]) == (2 * rounds, rounds)
    assert route.interface.list_hits()[str(names)][0] == rounds
    assert resolver.names() == {"notevil.example"}


def test_tcx_works_beside_a_plain_ingress_qdisc(eth0, route, resolver, names):
    if not has_tcx(eth0):
        pytest.skip("needs tcx, from Linux 6.6")
    tc(eth0, "qdisc add ingress")
    eth0.load(names)
    assert_hooks(eth0, BOTH)
    assert_filtering(route)


@guest
def test_without_tcx_a_plain_ingress_qdisc_is_refused(bloomxdp, eth0, names, addresses):
    if has_tcx(eth0):
        pytest.skip("needs a kernel without tcx; run 'make test-guest'")
    tc(eth0, "qdisc add ingress")
    qdiscs = tc(eth0, "qdisc show")

    complaint = eth0.load(names, status=1).stderr
    assert "ingress qdisc" in complaint and "clsact" in complaint
    assert (eth0.program_id(), tc_hooks(eth0), bloomxdp.report("status")) == (None, [], {})

    eth0.load(addresses)
    before = eth0.status()
    assert "ingress qdisc" in eth0.reload(names, status=1).stderr
    assert eth0.status() == before
    assert (tc_hooks(eth0), tc(eth0, "qdisc show")) == ([], qdiscs)
    assert eth0.dropped(REMOTE_V4) == [REMOTE_V4]
