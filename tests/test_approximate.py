# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Approximate mode drops strangers no more often than asked, and keeps all else exact."""

import math
import struct

import pytest
from support.addresses import IPV4, IPV6, parse, show
from support.checks import assert_frames
from support.faults import tracing
from support.packets import frame, ip
from support.random_lists import spaced_addresses

# At this rate, a rule that a false positive could break would break within a few hundred probes.
LOOSE = ("--approximate", "0.1")


def run_of(first, count=1000):
    return [parse(first) + 2 * n for n in range(count)]


def frames(sources):
    return [frame(ip(source)) for source in sources]


@pytest.fixture(scope="module")
def crowd():
    """Enough hosts to fill the smallest filter, which would otherwise hardly ever err."""
    return spaced_addresses(IPV4, 100_000) + spaced_addresses(IPV6, 20_000)


@pytest.fixture
def listed(crowd):
    return crowd[::100]


@pytest.fixture(scope="module")
def hosts(tmp_path_factory, crowd):
    path = tmp_path_factory.mktemp("crowd") / "hosts"
    path.write_text("\n".join(map(show, crowd)))
    return path


@pytest.fixture
def strangers():
    return run_of("198.18.0.0") + run_of("3fff::")


@pytest.mark.parametrize(
    "family, keys, rate, dense",
    [
        (IPV4, 150_000, 0.01, False),
        (IPV4, 60_000, 0.001, True),
        (IPV4, 40_000, 0.0001, False),
        (IPV4, 30, 0.01, False),
        (IPV6, 60_000, 0.001, False),
        (IPV6, 100_000, 0.01, True),
    ],
)
def test_no_listed_address_passes_and_the_rate_holds(eth0, write_list, family, keys, rate, dense):
    trials = 200_000
    addresses = spaced_addresses(family, keys + trials, dense)
    eth0.load("--approximate", str(rate), write_list("list", *map(show, addresses[:keys])))
    assert eth0.dropped(*addresses[:keys]) == addresses[:keys]
    assert 0 < eth0.status()["approximate_bloom"]["predicted_rate"] <= rate

    # Four standard deviations of sampling noise.
    assert len(eth0.dropped(*addresses[keys:])) <= rate * trials + 4 * math.sqrt(rate * trials)


def test_a_hash_key_that_crowds_a_dense_list_is_replaced(eth0, write_list, tmp_path):
    keys, trials, log = 60_000, 200_000, tmp_path / "calls"
    addresses = spaced_addresses(IPV4, keys + trials, dense=True)
    arguments = "--approximate", "0.001", write_list("list", *map(show, addresses[:keys]))
    strace = tracing(log, "getrandom")

    def key_draws():
        return [n for n, call in enumerate(log.read_text().splitlines(), 1) if ", 16, 0)" in call]

    eth0.load(*arguments, under=strace)
    weak = struct.pack("<QQ", 0, 0xF7592FBD).hex()
    poke = f"inject=getrandom:poke_exit=@arg1={weak}:when={key_draws()[0]}"
    eth0.load(*arguments, under=(*strace, "-e", poke))
    assert len(key_draws()) > 2
    assert len(eth0.dropped(*addresses[keys:])) < 0.0015 * trials


@pytest.mark.guest
def test_hits_name_no_list_but_those_on_ranges_do(eth0, hosts, listed, strangers, write_list):
    ranges = write_list("ranges", "203.0.113.0/24")
    eth0.load(*LOOSE, hosts, ranges)
    assert_frames(eth0, frames(listed), "drop")
    assert 0 < len(eth0.dropped(*strangers)) < len(strangers) / 5

    assert_frames(eth0, frames(run_of("203.0.113.0", 128)), "drop")
    hits = {item["name"]: item["packets"] for item in eth0.stats()["lists"]}
    assert hits == {str(hosts): 0, str(ranges): 128}


@pytest.mark.parametrize("action", ["allow", "flag"])
@pytest.mark.parametrize("as_ranges", [False, True], ids=["hosts", "ranges"])
def test_other_lists_stay_exact(eth0, hosts, strangers, write_list, action, as_ranges):
    entries = ["198.18.0.0/16", "3fff::/64"] if as_ranges else map(show, strangers)
    eth0.load(*LOOSE, hosts, f"--{action}", write_list("other", *entries))
    assert_frames(eth0, frames(strangers), action)

    eth0.run_frames(frames(run_of("198.19.0.0") + run_of("3fff:1::")))
    assert eth0.stats()["lists"][1]["packets"] == len(strangers)


@pytest.mark.parametrize("options", [[], ["--bogons"]], ids=["default", "bogons"])
def test_local_use_blocks_meet_no_false_positive(eth0, hosts, write_list, options):
    eth0.load(*LOOSE, *options, hosts, write_list("own", "10.0.0.1", "fd00::1"))
    blocks = ("10.0.0.0", "192.168.0.0", "169.254.0.0", "224.0.0.0", "fd00::", "fe80::")
    assert_frames(eth0, frames(source for first in blocks for source in run_of(first)), "pass")
    assert_frames(eth0, frames(["10.0.0.1", "fd00::1"]), "drop")


def test_lifelines_meet_no_false_positive(host, eth0, hosts):
    gateways = [show(address) for address in run_of("198.18.0.2", 200)]
    routes = [f"route add default via {via} metric {n}" for n, via in enumerate(gateways)]
    host.ip("address add 198.18.0.1/16 dev eth0", *routes)
    eth0.load(*LOOSE, hosts)
    assert_frames(eth0, frames(gateways), "pass")


def test_a_listed_host_inside_a_flagged_range_is_dropped(eth0, hosts, listed, write_list):
    eth0.load(*LOOSE, hosts, "--flag", write_list("flag", "0.0.0.0/0", "::/0"))
    assert_frames(eth0, frames(listed), "drop")


def test_it_lasts_through_reloads_until_the_next_load(eth0, hosts, strangers):
    eth0.load(*LOOSE, hosts)
    eth0.reload()
    assert eth0.dropped(*strangers)
    eth0.load(hosts)
    assert not eth0.dropped(*strangers)


def test_why_knows_the_false_positives(bloomxdp, eth0, hosts, listed, strangers):
    eth0.load(*LOOSE, hosts)
    sources = listed[:50] + strangers
    verdicts = bloomxdp.verdicts([*map(show, sources)])
    assert [s for s, got in zip(sources, verdicts) if got == "drop"] == eth0.dropped(*sources)


@pytest.mark.parametrize("rate", ["0", "1", "-0.1", "nan", "0.01x", ""])
def test_a_rate_that_makes_no_sense_is_wrong_usage(eth0, hosts, rate):
    assert "--approximate" in eth0.load("--approximate", rate, hosts, status=2).stderr
