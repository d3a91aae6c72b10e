# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Kernel verdicts and counters equal the model's, at and around every entry."""

from random import Random

import pytest
from support import random_lists
from support.addresses import IPV4, IPV6, parse
from support.checks import assert_enforces, assert_matches_model, probes
from support.model import Listed, Model
from support.product import list_arguments
from support.random_lists import SHAPES, cidr, lines

ACTIONS = ("flag", "drop", "allow", "drop", "flag", "allow", "drop")


def name_of(shape):
    return shape.__name__


@pytest.fixture
def draw(request, write_list):
    """Writes one random list for each action. The test's name is the seed."""
    rng = Random(request.node.name)

    def write(actions, shape, count, *families):
        return [
            Listed(action, write_list(f"{action}{i}", *lines(rng, shape, count, *families)))
            for i, action in enumerate(actions)
        ]

    return write


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES, ids=name_of)
def test_several_lists_of_each_kind(eth0, draw, shape, seed):
    for count in (2, 20, 200):
        assert_enforces(eth0, draw(ACTIONS, shape, count), bogons=seed == 0)
        # The update guards would hold back the next lists, which have the same paths.
        eth0.bloomxdp("unload")


@pytest.mark.guest
def test_every_shape_at_once(eth0, draw):
    def mixed(rng, family):
        return rng.choice([s for s in SHAPES if s is not random_lists.any_size])(rng, family)

    assert_enforces(eth0, draw(ACTIONS, mixed, 150))


@pytest.mark.parametrize("family", [IPV4, IPV6], ids=["ipv4", "ipv6"])
@pytest.mark.parametrize("shape", [random_lists.hosts, random_lists.scattered], ids=name_of)
def test_sizes_around_powers_of_two(eth0, draw, shape, family):
    for count in (1, 2, 3, 7, 8, 9, 15, 16, 17, 63, 64, 65, 255, 256, 257, 1025, 4097):
        assert_enforces(eth0, draw(["drop"], shape, count, family))


@pytest.mark.parametrize(
    "shape", [random_lists.hosts, random_lists.scattered, random_lists.clustered], ids=name_of
)
def test_200k_entries(eth0, draw, shape):
    lists = draw(["drop", "flag"], shape, 100_000)
    eth0.load(*list_arguments(lists))
    model = Model(lists)

    # Every entry is probed once, and a sample of them at every edge.
    sources = [entry.last for entry in model.entries] + probes(model.entries[::20])
    assert_matches_model(eth0, model, sources)


@pytest.mark.parametrize("bogons", [False, True], ids=["sparing", "bogons"])
@pytest.mark.parametrize("family", [IPV4, IPV6], ids=["ipv4", "ipv6"])
def test_every_prefix_length_nested(eth0, write_list, family, bogons):
    address = random_lists.CROWDED[family]
    lists = [
        Listed("drop", write_list(f"p{prefix}", cidr(address, prefix)))
        for prefix in range(family.bits, -1, -1)
    ]
    assert_enforces(eth0, lists, bogons)


@pytest.mark.parametrize(
    "entry",
    [
        "0.0.0.0",
        "255.255.255.255",
        "0.0.0.0/0",
        "0.0.0.0-255.255.255.255",
        "0.0.0.1-255.255.255.254",
        "127.255.255.255-128.0.0.0",
        "::",
        "::1",
        "::/0",
        "::/1",
        "8000::/1",
        "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
        "::1-ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe",
        "2001:db8::/63",
        "2001:db8::/64",
        "2001:db8::/65",
        "2001:db8:0:0:8000::/65",
        "2001:db8::/96",
        "2001:db8::/127",
        "2001:db8::ffff:ffff:ffff:ffff-2001:db8:0:1::",
        "2001:db8::1-2001:db8:0:2:ffff:ffff:ffff:fffe",
    ],
)
def test_one_entry_alone(eth0, write_list, entry):
    for bogons in (False, True):
        assert_enforces(eth0, [Listed("drop", write_list("list", entry))], bogons)


def test_a_run_of_hosts_that_alternates_between_lists(eth0, write_list):
    lists = [
        Listed(action, write_list(action, *(f"198.51.100.{n}" for n in range(start, 256, 3))))
        for start, action in enumerate(["drop", "flag", "allow"])
    ]
    assert_enforces(eth0, lists)


@pytest.mark.parametrize("largest", range(3))
@pytest.mark.parametrize("prefix, length", [("198.51.100.", 28), ("2a00::", 124)])
def test_hosts_of_the_largest_list_among_others(eth0, write_list, largest, prefix, length):
    def entries(number):
        hosts = (f"{prefix}{n}" for n in range(0, 200, 1 if number == largest else 3 + number))
        return *hosts, f"{prefix}{80 * number}/{length}"

    actions = enumerate(["allow", "drop", "flag"])
    assert_enforces(eth0, [Listed(a, write_list(a, *entries(n))) for n, a in actions])


def test_the_families_do_not_alias(eth0, write_list):
    eth0.load(write_list("list", "192.0.2.1", "::c633:6401", "cb00:7101::"))
    assert eth0.dropped("::c000:201", "c000:201::", "198.51.100.1", "203.0.113.1") == []


def test_an_ipv4_mapped_address_means_the_ipv4_host(eth0, write_list):
    eth0.load(write_list("list", "::ffff:192.0.2.1"))
    assert eth0.dropped("192.0.2.0", "192.0.2.1", "192.0.2.2") == ["192.0.2.1"]


def test_250_lists(eth0, draw):
    def mixed(rng, family):
        return rng.choice([random_lists.hosts, random_lists.clustered])(rng, family)

    model = assert_enforces(eth0, draw((ACTIONS * 36)[:250], mixed, 6))
    assert len({model.judge(entry.first) for entry in model.entries}) == 250


def test_250_lists_replace_250_others(eth0, write_list):
    for subnet in ("192.0.2", "198.51.100"):
        hosts = [f"{subnet}.{n}" for n in range(250)]
        model = assert_enforces(eth0, [Listed("drop", write_list(h, h)) for h in hosts])
        assert model.judge(parse(hosts[-1])).action == "drop"


@pytest.mark.parametrize(
    "name",
    [
        "firehol_level1.netset",
        "firehol_level3.netset",
        "ip-abuseipdb-90d.txt",
        "spamhaus-drop.txt",
        "spamhaus-dropv6.txt",
        "country-cn-v4.txt",
        "country-cn-v6.txt",
        "country-us-v4.txt",
        "country-us-v6.txt",
        "fullbogons-ipv4.txt",
        "fullbogons-ipv6.txt",
    ],
)
def test_a_real_list(eth0, real_list, name):
    model = assert_enforces(eth0, [Listed("drop", real_list(name))])
    assert [item["addresses"] for item in eth0.status()["lists"]] == [len(model.entries)]


@pytest.mark.parametrize("bogons", [False, True], ids=["sparing", "bogons"])
def test_real_lists_together(eth0, real_list, bogons):
    names = [
        ("flag", "country-cn-v4.txt"),
        ("flag", "country-cn-v6.txt"),
        ("drop", "spamhaus-drop.txt"),
        ("drop", "spamhaus-dropv6.txt"),
        ("drop", "firehol_level1.netset"),
        ("drop", "firehol_level3.netset"),
        ("drop", "fullbogons-ipv4.txt"),
        ("allow", "benign-google-v4.txt"),
        ("allow", "benign-aws-v4.txt"),
    ]
    assert_enforces(eth0, [Listed(action, real_list(name)) for action, name in names], bogons)
