# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Local-use blocks and lifelines stay reachable, unless blocking them was meant."""

import pytest
from support.addresses import parse_span, show
from support.checks import assert_enforces, assert_frames, assert_matches_model, probes
from support.model import LOCAL_USE, LOCAL_USE_BLOCKS, Listed, Model
from support.network import add_addresses
from support.packets import frame, ip
from support.web import listing

GATEWAY_V4, GATEWAY_V6 = "203.0.113.1", "2001:db8:1::1"
DISTANT_V4, DISTANT_V6 = "192.0.2.53", "2001:db8:53::53"
EVERYTHING = ("0.0.0.0/0", "::/0")


def over_ssh(client):
    return {"SSH_CONNECTION": f"{client} 50000 203.0.113.200 22"}


def said(result):
    return result.stdout + result.stderr


@pytest.fixture
def subnet(host, eth0):
    add_addresses(host, "eth0", "203.0.113.200/24", "2001:db8:1::200/64")


@pytest.fixture
def gateways(host, subnet):
    host.ip(f"route add default via {GATEWAY_V4}", f"route add ::/0 via {GATEWAY_V6}")
    return [GATEWAY_V4, GATEWAY_V6]


@pytest.fixture
def everything(write_list):
    return write_list("everything", *EVERYTHING)


def assert_spares_only(eth0, path, lifelines, former=()):
    model = Model([Listed("drop", path)], lifelines=lifelines)
    assert_matches_model(eth0, model, probes(map(parse_span, [*lifelines, *former]), strangers=0))


@pytest.mark.parametrize("action", ["drop", "flag"])
@pytest.mark.parametrize("entries", [LOCAL_USE_BLOCKS, EVERYTHING], ids=["exact", "wider"])
def test_an_entry_does_not_apply_to_a_block_that_it_covers_whole(eth0, write_list, entries, action):
    assert_enforces(eth0, [Listed(action, write_list("list", *entries))])
    assert_frames(eth0, [frame(ip(end)) for block in LOCAL_USE for end in block], "pass")


@pytest.mark.parametrize("trim", [(1, 0), (0, 1)], ids=["but-the-first", "but-the-last"])
def test_an_entry_one_address_short_of_a_block_is_enforced(eth0, write_list, trim):
    spans = [(first + trim[0], last - trim[1]) for first, last in LOCAL_USE if first < last]
    entries = [f"{show(first)}-{show(last)}" for first, last in spans]
    assert_enforces(eth0, [Listed("drop", write_list("list", *entries))])
    assert_frames(eth0, [frame(ip(end)) for span in spans for end in span], "drop")


def test_narrow_entries_are_enforced_beside_one_that_covers_the_block(eth0, write_list):
    eth0.load(write_list("list", "10.0.0.0/8", "10.0.0.2", "10.1.0.0/16"))
    assert eth0.dropped("10.0.0.1", "10.0.0.2", "10.1.2.3", "10.2.0.0") == ["10.0.0.2", "10.1.2.3"]


def test_entries_that_cover_a_block_only_together_are_enforced(eth0, write_list):
    eth0.load(write_list("list", "10.0.0.0/9", "10.128.0.0/9"))
    assert eth0.dropped("10.0.0.1", "10.200.0.1") == ["10.0.0.1", "10.200.0.1"]


def test_an_allow_list_applies_to_whole_blocks(eth0, write_list):
    eth0.load(write_list("drop", "10.0.0.2"), "--allow", write_list("allow", "10.0.0.0/8"))
    assert_frames(eth0, [frame(ip("10.0.0.2"))], "allow")


def test_load_says_what_it_spared_and_how_to_override_that(eth0, write_list):
    path = write_list("list", "192.0.2.1", "192.168.0.0/16")
    message = said(eth0.load(path))
    assert "192.168.0.0/16" in message and "--bogons" in message
    [spared] = eth0.status()["spared"]
    assert (spared["address"], spared["list"], spared["line"]) == ("192.168.0.0/16", str(path), 2)


def test_bogons_lasts_through_reloads_until_the_next_load(eth0, write_list):
    path = write_list("list", "10.0.0.0/8")
    eth0.load("--bogons", path)
    eth0.reload()
    assert eth0.dropped("10.0.0.1") == ["10.0.0.1"]
    eth0.load(path)
    assert eth0.dropped("10.0.0.1") == []


@pytest.mark.guest
def test_default_gateways_are_spared(eth0, gateways, everything):
    message = said(eth0.load(everything))
    assert_spares_only(eth0, everything, gateways)

    spared = {item["address"]: (item["list"], item["line"]) for item in eth0.status()["spared"]}
    for line, gateway in enumerate(gateways, 1):
        assert gateway in message
        assert spared[gateway] == (str(everything), line)


def test_every_default_gateway_is_spared_and_no_other_router(host, eth0, subnet, everything):
    host.ip(
        "route add default nexthop via 203.0.113.1 nexthop via 203.0.113.3",
        "route add default via 203.0.113.5 metric 200",
        "route add 198.51.100.0/24 via 203.0.113.7",
    )
    eth0.load(everything)
    lifelines = ["203.0.113.1", "203.0.113.3", "203.0.113.5"]
    assert_spares_only(eth0, everything, lifelines, former=["203.0.113.7"])


def test_bogons_does_not_block_a_private_gateway(host, eth0, write_list):
    add_addresses(host, "eth0", "10.0.0.200/24")
    host.ip("route add default via 10.0.0.1", "route add ::/0 via fe80::1 dev eth0")
    eth0.load("--bogons", write_list("list", "10.0.0.0/8", "fe80::/10"))
    assert eth0.dropped("10.0.0.1", "10.0.0.2", "fe80::1", "fe80::2") == ["10.0.0.2", "fe80::2"]


def test_a_lifeline_is_spared_from_flag_lists_and_yields_to_allow(
    eth0, gateways, everything, write_list
):
    eth0.load("--flag", everything, "--allow", write_list("allow", GATEWAY_V6))
    assert_frames(eth0, [frame(ip(GATEWAY_V4))], "pass")
    assert_frames(eth0, [frame(ip(GATEWAY_V6))], "allow")


def test_a_gateway_named_as_a_host_is_enforced_with_a_warning(eth0, gateways, write_list):
    warning = eth0.load(write_list("list", *gateways)).stderr
    assert eth0.dropped(*gateways) == gateways
    assert all(gateway in warning for gateway in gateways)


def test_gateways_are_found_anew_at_each_reload(host, eth0, gateways, everything):
    eth0.load(everything)
    host.ip("route replace default via 203.0.113.9")
    eth0.reload()
    assert_spares_only(eth0, everything, ["203.0.113.9", GATEWAY_V6], former=[GATEWAY_V4])


def test_saved_lifelines_stand_in_when_none_is_found(
    host, eth0, gateways, set_resolvers, everything
):
    set_resolvers(DISTANT_V4)
    eth0.load(everything, env=over_ssh(DISTANT_V6))
    host.ip("route delete default", "route delete ::/0")
    set_resolvers()
    eth0.reload()
    assert_spares_only(eth0, everything, [*gateways, DISTANT_V4, DISTANT_V6])


def test_resolvers_are_spared(eth0, set_resolvers, everything):
    set_resolvers(DISTANT_V4, DISTANT_V6)
    assert DISTANT_V4 in said(eth0.load(everything))
    assert_spares_only(eth0, everything, [DISTANT_V4, DISTANT_V6])


def test_resolvers_behind_a_local_stub_are_spared(eth0, set_resolvers, everything):
    set_resolvers("127.0.0.53", behind_stub=[DISTANT_V4, DISTANT_V6])
    eth0.load(everything)
    assert_spares_only(eth0, everything, [DISTANT_V4, DISTANT_V6])


def test_a_resolver_with_a_scope_is_spared(eth0, set_resolvers, write_list):
    set_resolvers("fe80::53%eth0")
    eth0.load(write_list("list", "fe80::/64"))
    assert eth0.dropped("fe80::53", "fe80::54") == ["fe80::54"]


def test_a_resolver_named_as_a_host_is_enforced_only_on_a_connected_subnet(
    eth0, gateways, set_resolvers, write_list
):
    resolvers = [DISTANT_V4, "203.0.113.53", DISTANT_V6]
    set_resolvers(*resolvers)
    assert "203.0.113.53" in eth0.load(write_list("list", *resolvers)).stderr
    assert eth0.dropped(*resolvers) == ["203.0.113.53"]


@pytest.mark.parametrize("client", [DISTANT_V4, DISTANT_V6, "203.0.113.22"])
def test_blocking_the_ssh_client_takes_force_every_time(eth0, subnet, write_list, client):
    path = write_list("list", client)
    message = said(eth0.load(path, env=over_ssh(client)))
    assert eth0.dropped(client) == []
    assert client in message and "--force" in message

    eth0.load("--force", path, env=over_ssh(client))
    assert eth0.dropped(client) == [client]

    eth0.reload(env=over_ssh(client))
    assert eth0.dropped(client) == []


def test_an_ssh_client_on_a_dual_stack_socket_is_spared(eth0, everything):
    eth0.load(everything, env=over_ssh(f"::ffff:{DISTANT_V4}"))
    assert_spares_only(eth0, everything, [DISTANT_V4])


def test_only_the_last_ssh_client_is_spared(eth0, everything):
    eth0.load(everything, env=over_ssh(DISTANT_V4))
    eth0.reload(env=over_ssh("192.0.2.99"))
    assert_spares_only(eth0, everything, ["192.0.2.99"], former=[DISTANT_V4])


def test_force_keeps_sparing_an_ssh_client_that_no_list_covers(eth0, write_list):
    path = write_list("list", "198.51.100.1")
    eth0.load("--force", path, env=over_ssh(DISTANT_V4))
    path.write_text("192.0.2.0/24\n")
    eth0.reload()
    assert eth0.dropped(DISTANT_V4, "192.0.2.54") == ["192.0.2.54"]


@pytest.mark.parametrize("names", ["eth1,eth0", "eth0,eth1"])
def test_loading_with_a_new_interface_keeps_saved_lifelines(
    bloomxdp, eth0, add_interface, everything, names
):
    add_interface("eth1")
    eth0.load(everything, env=over_ssh(DISTANT_V4))
    bloomxdp("load", names, everything)
    assert_spares_only(eth0, everything, [DISTANT_V4])


def test_a_saved_ipv6_gateway_stands_in_beside_a_new_ipv4_one(host, eth0, gateways, everything):
    eth0.load(everything)
    host.ip("route delete ::/0", "route replace default via 203.0.113.9")
    eth0.reload()
    assert_spares_only(eth0, everything, ["203.0.113.9", GATEWAY_V6], former=[GATEWAY_V4])


def test_no_entry_of_a_download_applies_to_a_local_use_block(eth0, web):
    local = [show(end) for block in LOCAL_USE for end in block]
    spans = ["10.1.0.0/16", "172.15.255.0-172.16.0.9", "fd00::/64"]
    inside = [*local, "10.1.2.3", "172.16.0.5", "fd00::5"]
    url = web.put("/list", listing(*local, *spans, DISTANT_V4))
    assert "--bogons" in said(eth0.load(url))
    assert eth0.dropped(*inside, "172.15.255.255", DISTANT_V4) == ["172.15.255.255", DISTANT_V4]

    eth0.load("--bogons", url)
    assert eth0.dropped(*inside) == inside


def test_a_download_does_not_hide_a_local_files_entry(eth0, web, write_list):
    url = web.put("/list", listing("10.0.0.2", "10.0.0.4", "10.1.0.0/16"))
    eth0.load(url, write_list("list", "10.0.0.2", "10.1.1.0/24"))
    assert eth0.dropped("10.0.0.2", "10.0.0.4", "10.1.1.1", "10.1.2.1") == ["10.0.0.2", "10.1.1.1"]


def test_a_downloaded_allow_list_applies_to_local_use_blocks(eth0, web, write_list):
    eth0.load(write_list("list", "10.0.0.2"), "--allow", web.put("/allow", listing("10.0.0.2")))
    assert_frames(eth0, [frame(ip("10.0.0.2"))], "allow")


def test_a_download_cannot_block_a_gateway_by_naming_it(eth0, web, gateways):
    eth0.load(web.put("/list", listing(*gateways, DISTANT_V4)))
    assert eth0.dropped(*gateways, DISTANT_V4) == [DISTANT_V4]


def test_forcing_an_update_does_not_block_the_ssh_client(eth0, web):
    eth0.load(web.put("/list", listing("198.51.100.1")), env=over_ssh(DISTANT_V4))
    web.put("/list", listing("0.0.0.0/0"))
    eth0.reload("--force", env=over_ssh(DISTANT_V4))
    assert eth0.dropped(DISTANT_V4, "192.0.2.54") == ["192.0.2.54"]


def test_many_local_use_blocks_share_a_line_in_a_load(bloomxdp, eth0, gateways, everything):
    [blocks] = [line for line in eth0.load(everything).stdout.splitlines() if "local use" in line]
    assert "10.0.0.0/8" in blocks and "fe80::/10" in blocks and "--bogons" in blocks
    assert f"10.0.0.0/8 (local use) from {everything}:1" in bloomxdp("status").stdout


def test_a_ban_that_takes_in_a_lifeline_says_so(bloomxdp, eth0, gateways, set_resolvers, write_list):
    set_resolvers(DISTANT_V4)
    eth0.load(write_list("list", "198.51.100.1"))
    assert bloomxdp("ban", "198.51.100.2").stderr == ""
    gateway, resolver = bloomxdp("ban", "203.0.113.0/29", DISTANT_V4).stderr.splitlines()
    assert GATEWAY_V4 in gateway and "gateway" in gateway
    assert DISTANT_V4 in resolver and "resolver" in resolver
