# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The Bloom filter errs as often as predicted, and its errors drop nothing."""

import math

import pytest
from support.addresses import IPV4, IPV6, show
from support.packets import arp, frame, ip
from support.random_lists import spaced_addresses


def load_and_probe(eth0, write_list, addresses, keys):
    eth0.load(write_list("list", *map(show, addresses[:keys])))
    assert eth0.dropped(*addresses[keys:]) == []
    return eth0.counters()["bloom_false_positives"]


@pytest.mark.parametrize(
    "family, keys, dense",
    [
        pytest.param(IPV4, 20_000, False, id="ipv4-20k"),
        pytest.param(IPV4, 200_000, False, id="ipv4-200k"),
        pytest.param(IPV4, 50_000, True, id="ipv4-dense"),
        pytest.param(IPV6, 50_000, False, id="ipv6-50k"),
        pytest.param(IPV6, 50_000, True, id="ipv6-dense"),
    ],
)
def test_the_observed_rate_agrees_with_the_prediction(eth0, write_list, family, keys, dense):
    trials = 200_000
    errors = load_and_probe(eth0, write_list, spaced_addresses(family, keys + trials, dense), keys)
    bloom = eth0.status()["bloom"]

    # Five standard deviations of sampling noise, and a tenth for how one filter happens to fill.
    expected = bloom["predicted_rate"] * trials
    assert expected > 100, "too few trials to judge a rate this low"
    assert abs(errors - expected) < 5 * math.sqrt(expected) + expected / 10
    assert bloom["observed_rate"] == pytest.approx(errors / trials, rel=0.01)


def test_the_filter_is_sized_from_the_entries(eth0, write_list):
    for keys in (1000, 10_000, 100_000):
        eth0.load(write_list(f"list{keys}", *map(show, spaced_addresses(IPV4, keys))))
        bloom = eth0.status()["bloom"]
        textbook = (1 - math.exp(-bloom["hashes"] * keys / bloom["bits"])) ** bloom["hashes"]

        assert bloom["keys"] == keys
        assert 4 <= bloom["bits"] / keys <= 64
        # Blocking can only make a filter worse than the textbook one.
        assert textbook < bloom["predicted_rate"] < 0.05


@pytest.mark.guest
def test_the_observed_rate_restarts_at_a_reload_and_the_counter_does_not(eth0, write_list):
    errors = load_and_probe(eth0, write_list, spaced_addresses(IPV4, 25_000), 5000)
    assert errors > 0
    assert eth0.status()["bloom"]["observed_rate"] > 0

    eth0.reload()
    assert not eth0.status()["bloom"]["observed_rate"]
    assert eth0.counters()["bloom_false_positives"] == errors


def test_frames_that_meet_no_bloom_filter_do_not_dilute_the_observed_rate(eth0, write_list):
    load_and_probe(eth0, write_list, spaced_addresses(IPV4, 25_000), 5000)
    before = eth0.status()["bloom"]["observed_rate"]
    eth0.run_frames([frame(arp("192.0.2.1")), frame(ip("192.0.2.1"))[:20]] * 1000)
    assert eth0.status()["bloom"]["observed_rate"] == before > 0


def test_true_hits_are_not_false_positives(eth0, write_list):
    listed = spaced_addresses(IPV4, 1000) + spaced_addresses(IPV6, 1000)
    eth0.load(write_list("list", *map(show, listed)))
    assert eth0.dropped(*listed) == listed
    assert eth0.counters()["bloom_false_positives"] == 0


def test_each_image_has_its_own_hash_key(eth0, write_list):
    addresses = spaced_addresses(IPV4, 22_000)
    totals = [0] + [load_and_probe(eth0, write_list, addresses, 2000) for _ in range(8)]
    assert len({after - before for before, after in zip(totals, totals[1:])}) > 1
