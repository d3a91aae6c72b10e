# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""`ban`, `unban` and `bans`."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from random import Random

import pytest
from support import bans, ssh
from support.addresses import IPV4, IPV6, edges, network
from support.bans import expiries, feed
from support.lan import OTHER_V4, OTHER_V6, PEER_V4, PEER_V6, REMOTE_V4, REMOTE_V6
from support.process import run, wait_until
from support.product import BPFFS, Answer
from support.web import Reply

A, B, C, A6, LISTED = "192.0.2.1", "192.0.2.2", "192.0.2.200", "2001:db8::1", "203.0.113.99"
REMOTES, OTHERS = (REMOTE_V4, REMOTE_V6), (OTHER_V4, OTHER_V6)
FIRST_GROWTH, CAPACITY = 32_768, 1_000_000
guest = pytest.mark.guest


@pytest.fixture
def listed(write_list):
    return write_list("list", LISTED)


@pytest.fixture
def loaded(eth0, listed):
    eth0.load(listed)
    return eth0


def reboot(bloomxdp):
    run("umount", "--lazy", BPFFS)
    run("mount", "-t", "bpf", "bpf", BPFFS)
    wait_until(lambda: "xdp" not in bloomxdp.namespace.link("eth0"), "the filter has gone")


def before_expiry(ban_and_check):
    """A check that fails after its ban's time is up proves nothing, so it gets a longer ban."""
    for seconds in (2, 8):
        # Expiry is rounded to milliseconds.
        deadline = time.monotonic() + seconds - 0.01
        try:
            return ban_and_check(f"{seconds}s")
        except AssertionError:
            if time.monotonic() < deadline:
                raise
    return ban_and_check("60s")


def assert_enforced(interface, model, around):
    sources = [address for ban in around for address in edges(network(*ban))]
    assert interface.dropped(*sources) == [s for s in sources if bans.covers(model, s)]


@pytest.mark.parametrize("mode", [pytest.param("native", marks=guest), "generic", "tc"])
def test_a_ban_stops_real_traffic_until_it_is_lifted(bloomxdp, eth0, lan, listed, mode):
    eth0.load("--mode", mode, listed)
    for source, other in zip(REMOTES, OTHERS):
        lan.assert_reachable(source)
        bloomxdp("ban", source)
        lan.assert_blocked(source)
        lan.assert_reachable(other)
        bloomxdp("unban", source)
        lan.assert_reachable(source)


def test_bans_cover_every_interface_even_a_later_one(bloomxdp, loaded, add_interface, listed):
    eth1, eth2 = add_interface("eth1"), add_interface("eth2")
    eth1.load(listed)
    bloomxdp("ban", A, A6)
    eth2.load(listed)
    for interface in (loaded, eth1, eth2):
        assert interface.dropped(A, B, A6) == [A, A6]
    bloomxdp("unload", "eth0")
    bloomxdp("unban", A)
    for interface in (eth1, eth2):
        assert interface.dropped(A, B, A6) == [A6]


def test_a_ban_expires_with_no_process_running(bloomxdp, loaded, lan):
    def ban_and_check(duration):
        bloomxdp("ban", "--for", duration, *REMOTES)
        assert run("ip", "netns", "pids", "host").stdout == ""
        for source in REMOTES:
            lan.assert_blocked(source)

    before_expiry(ban_and_check)
    wait_until(lambda: not loaded.dropped(*REMOTES), "the bans expire")
    for source in REMOTES:
        lan.assert_reachable(source)
    assert bloomxdp.verdicts(REMOTES) == ["pass", "pass"]
    assert expiries(bloomxdp) == {}


def test_bans_survive_reload_load_and_reboot(bloomxdp, loaded, lan, listed):
    bloomxdp("ban", REMOTE_V4, OTHER_V4)
    bloomxdp("ban", "--for", "1h", REMOTE_V6)
    bloomxdp("unban", OTHER_V4)
    before = expiries(bloomxdp)
    for change in (
        loaded.reload,
        lambda: loaded.load("--outbound", listed),
        lambda: (reboot(bloomxdp), bloomxdp("restore")),
        lambda: (bloomxdp("unload"), loaded.load(listed)),
    ):
        change()
        for source in REMOTES:
            lan.assert_blocked(source)
        assert loaded.dropped(*OTHERS) == []
        assert expiries(bloomxdp) == before


def test_a_restored_ban_still_expires(bloomxdp, loaded):
    def ban_and_check(duration):
        bloomxdp("ban", "--for", duration, A)
        bloomxdp("ban", "--for", "0.1s", B)
        reboot(bloomxdp)
        time.sleep(0.1)
        bloomxdp("restore")
        assert loaded.dropped(A, B) == [A]

    before_expiry(ban_and_check)
    wait_until(lambda: not loaded.dropped(A), "the ban expires")


def test_with_no_filter_a_ban_is_saved_for_the_next(bloomxdp, eth0, listed):
    bloomxdp("ban", A, B, status=3)
    bloomxdp("unban", B)
    eth0.load(listed)
    assert eth0.dropped(A, B) == [A]


@pytest.mark.parametrize("order", [1, -1], ids=["short first", "long first"])
def test_banning_again_keeps_the_later_expiry(bloomxdp, loaded, order):
    start = time.time()
    for duration in ("1s", "2h")[::order]:
        bloomxdp("ban", "--for", duration, A)
    for options in (["--for", "1s"], [])[::order]:
        bloomxdp("ban", *options, B)
    bloomxdp("ban", "--for", "1s", C)
    wait_until(lambda: not loaded.dropped(C), "the short ban expires")

    assert loaded.dropped(A, B) == [A, B]
    left = expiries(bloomxdp)
    assert start <= datetime.fromisoformat(left[A]).timestamp() - 7200 <= time.time() + 1
    assert left[B] == "never"
    assert json.loads(bloomxdp("bans", "--json").stdout)["bans"] == [
        {"target": A, "expires": left[A]},
        {"target": B, "expires": None},
    ]


def test_lifting_a_ban_leaves_an_overlapping_one(bloomxdp, loaded):
    bloomxdp("ban", A, B, "192.0.2.0/24")
    assert "192.0.2.0/24" in bloomxdp("unban", A).stderr
    assert loaded.dropped(A, B, C) == [A, B, C]
    bloomxdp("unban", "192.0.2.0/24")
    assert loaded.dropped(A, B, C) == [B]


@guest
@pytest.mark.parametrize("address, family", [(A, IPV4), (A6, IPV6)], ids=["ipv4", "ipv6"])
def test_expired_narrow_bans_do_not_hide_a_wide_one(bloomxdp, loaded, address, family):
    number, _ = bans.read(address)
    wide, *narrow = (bans.text(bans.ban_around(number, n)) for n in range(1, family.bits + 1))
    bloomxdp("ban", wide)
    bloomxdp("ban", "--for", "1s", *narrow, "11.0.0.1" if family is IPV4 else "8000::1")
    wait_until(lambda: not loaded.dropped("11.0.0.1", "8000::1"), "the narrow bans expire")
    assert loaded.dropped(address) == [address]
    assert bloomxdp.why([address]) == [Answer("drop", "(bans)", wide)]


def test_a_narrow_ban_outlasts_a_wide_one(bloomxdp, loaded):
    bloomxdp("ban", A)
    bloomxdp("ban", "--for", "1s", "192.0.2.0/24")
    wait_until(lambda: not loaded.dropped(B), "the wide ban expires")
    assert loaded.dropped(A) == [A]


@pytest.mark.parametrize("family", [IPV4, IPV6], ids=["ipv4", "ipv6"])
def test_every_prefix_length(bloomxdp, loaded, family):
    rng = Random(family.bits)
    for prefix in range(family.bits + 1):
        ban = bans.ban_around(bans.random_address(rng, family), prefix)
        bloomxdp("ban", bans.text(ban))
        assert_enforced(loaded, {ban}, [ban, bans.read(A), bans.read(A6)])
        bloomxdp("unban", bans.text(ban))


@pytest.mark.parametrize("seed", range(3))
def test_random_changes_across_growth_match_the_model(bloomxdp, loaded, seed):
    rng, model = Random(seed), set()
    for size in (40, 10, FIRST_GROWTH - 1, FIRST_GROWTH, FIRST_GROWTH + 1, 20_000, 45_000, 50, 0):
        changed = set(rng.sample(sorted(model), max(len(model) - size, 0)))
        command = "unban" if changed else "ban"
        model -= changed
        while len(model) < size:
            changed.add(ban := bans.random_ban(rng))
            model.add(ban)
        feed(bloomxdp, command, map(bans.text, changed))
        if rng.random() < 0.3:
            reboot(bloomxdp)
            bloomxdp("restore")
        for group in (changed, model):
            assert_enforced(loaded, model, rng.sample(sorted(group), min(len(group), 150)))
        assert set(map(bans.read, expiries(bloomxdp))) == model


@pytest.mark.parametrize("batches", [pytest.param(1, marks=guest), 17])
def test_growth_leaves_no_gap(bloomxdp, loaded, batches):
    banned = bans.hosts(500, "12.0.0.0") + bans.hosts(500, "2001:db8::")
    feed(bloomxdp, "ban", banned)
    more = bans.hosts(batches * FIRST_GROWTH)

    def grow():
        for batch in range(batches):
            feed(bloomxdp, "ban", more[batch::batches])
        feed(bloomxdp, "unban", more[1:])

    with ThreadPoolExecutor() as pool:
        growing = pool.submit(grow)
        while not growing.done():
            assert loaded.dropped(A, A6, *banned) == banned
        growing.result()
    assert loaded.dropped(*more[:1000], *banned) == [more[0], *banned]


def test_a_million_fit_and_more_are_refused_whole(bloomxdp, loaded):
    *fitting, extra = bans.hosts(CAPACITY + 1)
    sample = fitting[::997]
    feed(bloomxdp, "ban", [*fitting, extra], status=1)
    assert loaded.dropped(*sample, extra) == []

    feed(bloomxdp, "ban", fitting[1:])
    bloomxdp("ban", fitting[0], extra, status=1)
    assert loaded.dropped(fitting[0], extra) == []
    bloomxdp("ban", fitting[0], fitting[1])
    assert loaded.dropped(*sample, extra) == sample


def test_allow_outranks_a_ban_and_a_ban_outranks_the_rest(
    bloomxdp, eth0, lan, write_list, set_resolvers
):
    set_resolvers(OTHER_V4)
    drop = write_list("drop", "192.168.0.0/16", "fc00::/7", "198.51.100.0/24")
    eth0.load(drop, "--allow", write_list("allow", *REMOTES), "--flag", write_list("f", OTHER_V6))
    weaker = (PEER_V4, PEER_V6, *OTHERS)
    assert bloomxdp.verdicts(weaker) == ["spared", "spared", "spared", "flag"]

    bloomxdp("ban", *REMOTES, *weaker)
    for source in REMOTES:
        lan.assert_reachable(source)
    for source in weaker:
        lan.assert_blocked(source)
    assert bloomxdp.verdicts([*REMOTES, *weaker]) == ["allow"] * 2 + ["drop"] * 4


@pytest.mark.parametrize(
    "client, target", [(A, A), (A, "0.0.0.0/0"), (A6, "2001:db8::/32"), (f"::ffff:{A}", A)]
)
def test_banning_the_ssh_client_takes_force(bloomxdp, loaded, client, target):
    env = {"SSH_CONNECTION": f"{client} 40000 192.168.77.1 22"}
    source = client.removeprefix("::ffff:")
    assert "--force" in bloomxdp("ban", C, target, env=env, status=1).stderr
    assert loaded.dropped(source, C) == []
    bloomxdp("ban", "--force", target, env=env)
    assert loaded.dropped(source) == [source]
    bloomxdp("unban", target, env=env)
    assert loaded.dropped(source) == []


def test_a_real_ssh_client_is_protected_under_sudo(bloomxdp, loaded, lan):
    settings = [f"{name}={value}" for name, value in bloomxdp.settings.items()]
    command = ("sudo", "env", *settings, shutil.which("bloomxdp"), "ban")
    with ssh.login(lan, "tester", REMOTE_V4) as session:
        with pytest.raises(AssertionError, match="your SSH client"):
            session.run(*command, "198.51.100.0/24")
        session.run(*command, OTHER_V4)
    assert list(expiries(bloomxdp)) == [OTHER_V4]


@pytest.mark.parametrize(
    "line",
    [
        "example.com",
        "192.0.2.256",
        "192.0.2.0/33",
        "2001:db8::/129",
        "192.0.2.9/",
        "192.0.2.9/-1",
        "192.0.2.9-192.0.2.11",
        "192.0.2.9 192.0.2.10",
        "192.0.2.9\0",
        "\x1b[2J",
        pytest.param("9" * 100_000, id="long"),
    ],
)
def test_a_bad_line_refuses_the_whole_batch(bloomxdp, loaded, line):
    bloomxdp("ban", C)
    for command in ("ban", "unban"):
        message = feed(bloomxdp, command, [A, C, line, B], status=1).stderr
        assert message.replace("\n", "").isprintable() and 0 < len(message) < 1000
    assert loaded.dropped(A, B, C) == [C]
    assert list(expiries(bloomxdp)) == [C]


@pytest.mark.parametrize("duration", ["0", "-5", "soon", "1x", "", "1.2.3s"])
def test_a_bad_time_is_wrong_usage(bloomxdp, loaded, duration):
    bloomxdp("ban", "--for", duration, A, status=2)
    assert loaded.dropped(A) == []


def test_a_mapped_address_bans_its_ipv4_host(bloomxdp, loaded):
    """A dual-stack server logs its IPv4 clients in this form."""
    bloomxdp("ban", f"::ffff:{A}")
    assert loaded.dropped(A, B) == [A]


def test_standard_input_may_come_from_windows(bloomxdp, loaded):
    lines = f"\ufeff{A}\r\n\r\n \t\r\n  {A6} \r\n\n{B}"
    bloomxdp("ban", "-", input=lines)
    assert loaded.dropped(A, A6, B, C) == [A, A6, B]
    bloomxdp("unban", "-", input=lines)
    assert expiries(bloomxdp) == {}


def test_a_ban_does_not_wait_for_a_download(bloomxdp, loaded, web):
    url = web.put("/list", Reply(status=None, stall=True))
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(loaded.load, url, env={"BLOOMXDP_TIMEOUT": "100"}, status=1)
        try:
            wait_until(lambda: web.exchanges, "the download starts")
            bloomxdp("ban", A, B)
            bloomxdp("unban", B)
            assert list(expiries(bloomxdp)) == loaded.dropped(A, B) == [A]
            assert not loading.done()
        finally:
            web.stopping.set()
        loading.result()
    assert loaded.dropped(A, LISTED) == [A, LISTED]


@pytest.mark.parametrize("first_load", [False, True], ids=["reload", "first load"])
def test_concurrent_commands_lose_no_ban(bloomxdp, eth0, listed, first_load):
    new, old = bans.hosts(20), bans.hosts(5, "12.0.0.0")
    if not first_load:
        eth0.load(listed)
    bloomxdp("ban", *old, status=3 if first_load else 0)
    commands = [("ban", target) for target in new] + [("unban", target) for target in old]
    Random(1).shuffle(commands)
    with ThreadPoolExecutor(len(commands) + 1) as pool:
        loading = pool.submit(eth0.load, listed)
        results = list(pool.map(lambda command: bloomxdp(*command, status=None), commands))
        loading.result()
    assert {result.returncode for result in results} <= ({0, 3} if first_load else {0})
    assert eth0.dropped(*new, *old) == new
    assert set(expiries(bloomxdp)) == set(new)


def test_why_and_stats_put_a_hit_down_to_the_ban(bloomxdp, loaded, listed):
    bloomxdp("ban", "192.0.2.0/25", A6, LISTED)
    assert bloomxdp.why([A, A6, LISTED, C, f"http://{A}/x"]) == [
        Answer("drop", "(bans)", "192.0.2.0/25"),
        Answer("drop", "(bans)", A6),
        Answer("drop", "(bans)", LISTED),
        Answer("pass"),
        Answer("drop", "(bans)", "192.0.2.0/25"),
    ]
    assert bloomxdp.verdicts([A], "--list", listed) == ["pass"]
    assert loaded.dropped(A, LISTED) == [A, LISTED]
    assert loaded.counters()["dropped_packets"] == 2
    assert loaded.list_hits()[str(listed)] == (0, 0)


def test_unban_reads_what_bans_prints(bloomxdp, eth0, write_list):
    eth0.load(write_list("list", "198.51.100.1"))
    bloomxdp("ban", "--for", "1h", "192.0.2.0/29", "2001:db8::7")
    assert "kept 2 bans" in bloomxdp("unload").stdout
    printed = bloomxdp("bans").stdout
    # Banning them again would silently lose their expiry.
    bloomxdp("ban", "-", input=printed, status=1)
    bloomxdp("unban", "-", input=printed)
    assert "kept" not in bloomxdp("unload").stdout
    eth0.load(write_list("list", "198.51.100.1"))
    assert eth0.dropped("192.0.2.1", "2001:db8::7") == []


def test_a_remark_may_follow_a_target_but_not_a_second_target(bloomxdp, eth0, write_list):
    path = write_list("list", "198.51.100.1")
    eth0.load(path)
    bloomxdp("ban", "-", input="192.0.2.1 ; scanner\n192.0.2.2 # scanner\n")
    bloomxdp("ban", "192.0.2.3;192.0.2.4", status=1)
    assert "- <FILE" in bloomxdp("ban", path, status=1).stderr
    assert eth0.dropped("192.0.2.1", "192.0.2.2", "192.0.2.3") == ["192.0.2.1", "192.0.2.2"]
