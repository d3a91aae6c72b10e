# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""--outbound, --allow-replies and --mark, with real traffic."""

import json
import socket
from contextlib import ExitStack

import pytest
from support.lan import OTHER_V4, OTHER_V6, PEER_V4, PEER_V6, REMOTE_V4, REMOTE_V6, readable
from support.messages import dns_message
from support.packets import HOST_V4, HOST_V6
from support.process import TIMEOUT_S, run, wait_until
from support.product import PIN_DIR
from support.routes import VERSIONS, WAN_ROUTER

guest = pytest.mark.guest
MODES = ("native", "generic", "tc")
CLIENT = {"client": {4: HOST_V4, 6: HOST_V6}, "wan": {4: PEER_V4, 6: PEER_V6}}
FILTERED = {"client": CLIENT["client"], "wan": WAN_ROUTER}
FAMILY = {4: socket.AF_INET, 6: socket.AF_INET6}
MARK = 0x8000002A
COUNT_MARKS = f"""
table inet marks {{
    counter marked {{}}
    chain in {{ type filter hook prerouting priority 0; meta mark {MARK} counter name marked; }}
}}
"""

as_host_and_router = pytest.mark.parametrize("place", ["client", "wan"])
in_both_families = pytest.mark.parametrize("version", VERSIONS)


def passes(interface, send, receiver):
    """Whether what `send` sends reaches the receiver, as against being counted as dropped."""
    before = interface.counters()["dropped_packets"]
    send()
    wait_until(
        lambda: readable(receiver) or interface.counters()["dropped_packets"] > before,
        "the packet is dropped or delivered",
    )
    return readable(receiver)


def carries(interface, sender, receiver, size=32):
    message = b"x" * size
    if not passes(interface, lambda: sender.send(message), receiver):
        return False
    assert receiver.recv(size) == message
    return True


class Ends:
    """Sockets on our side and on that of the route's server, which is the listed peer."""

    def __init__(self, route, place, version, stack):
        self.route, self.version, self.stack = route, version, stack
        self.interface = route.interface
        self.listed, self.ours = route.addresses[version], CLIENT[place][version]
        self.filtered = FILTERED[place][version]

    def socket(self, namespace, address, kind=socket.SOCK_DGRAM, port=0):
        with namespace.entered():
            made = self.stack.enter_context(socket.socket(FAMILY[self.version], kind))
        made.settimeout(TIMEOUT_S)
        made.bind((address, port))
        return made

    def listener(self, namespace, address):
        made = self.socket(namespace, address, socket.SOCK_STREAM)
        made.listen()
        return made

    def udp_out(self):
        ours = self.socket(self.route.client, self.ours)
        theirs = self.socket(self.route.server, self.listed)
        ours.connect(theirs.getsockname())
        ours.send(b"?")
        theirs.connect(theirs.recvfrom(1)[1])
        return ours, theirs

    def tcp(self, caller, listener):
        assert passes(self.interface, lambda: self.call(caller, listener), listener)
        caller.settimeout(TIMEOUT_S)
        return caller, self.stack.enter_context(listener.accept()[0])

    def tcp_out(self):
        caller = self.socket(self.route.client, self.ours, socket.SOCK_STREAM)
        return self.tcp(caller, self.listener(self.route.server, self.listed))

    def tcp_stranger(self):
        """Their socket, and a listener on the filtered machine."""
        caller = self.socket(self.route.server, self.listed, socket.SOCK_STREAM)
        return caller, self.listener(self.interface.bloomxdp.namespace, self.filtered)

    @staticmethod
    def call(caller, listener):
        caller.setblocking(False)
        caller.connect_ex(listener.getsockname())


@pytest.fixture
def ends(route, place, version):
    with ExitStack() as stack:
        yield Ends(route, place, version, stack)


@pytest.fixture
def listed(ends, write_list):
    return write_list("list", ends.listed)


def ping(namespace, address, *options, status=0):
    run(*namespace.enter, "ping", "-n", "-c1", *options, address, status=status)


@pytest.mark.parametrize("mode", [pytest.param("native", marks=guest), "generic", "tc"])
def test_outbound_judges_destinations(bloomxdp, eth0, lan, write_list, mode):
    def leaves(destination):
        with lan.sockets(destination) as (theirs, ours):
            return carries(eth0, ours, theirs)

    everyone = (REMOTE_V4, REMOTE_V6, OTHER_V4, OTHER_V6, PEER_V4, PEER_V6)
    drop = write_list("drop", "198.51.100.0/24", "2001:db8:9::/64", "192.168.0.0/16", "fc00::/7")
    lists = ("--mode", mode, drop, "--allow", write_list("allow", OTHER_V4, OTHER_V6))
    eth0.load(*lists, "--outbound")
    eth0.reload()
    assert [*filter(leaves, everyone)] == [OTHER_V4, OTHER_V6, PEER_V4, PEER_V6]
    lan.assert_blocked(REMOTE_V4)

    bloomxdp("ban", *everyone)
    lan.forget_neighbours()
    assert [*filter(leaves, everyone)] == [OTHER_V4, OTHER_V6]

    eth0.load(*lists)
    assert all(map(leaves, everyone))


@as_host_and_router
@in_both_families
@pytest.mark.parametrize("options", [[], ["--allow-replies"]], ids=["alone", "with replies"])
def test_outbound_cuts_an_open_flow(ends, listed, options):
    ours, theirs = ends.udp_out()
    ends.interface.load(listed, "--outbound", *options)
    assert not carries(ends.interface, ours, theirs)
    assert not carries(ends.interface, theirs, ours)


def assert_replies_get_in(ends):
    interface = ends.interface
    ours, theirs = ends.tcp_out()
    assert carries(interface, theirs, ours)
    ours, theirs = ends.udp_out()
    assert carries(interface, theirs, ours)
    assert carries(interface, theirs, ours, size=5000)
    for size in ("56", "4000"):
        ping(ends.route.client, ends.listed, "-W30", "-s", size)

    theirs.close()
    assert passes(interface, lambda: ours.send(b"?"), ours)
    with pytest.raises(ConnectionRefusedError):
        ours.recv(1)
    assert interface.counters()["dropped_packets"] == 0


@as_host_and_router
@in_both_families
@pytest.mark.parametrize("mode", MODES)
def test_replies_get_in(ends, listed, mode):
    ends.interface.load(listed, "--allow-replies", "--mode", mode)
    assert_replies_get_in(ends)


@guest
@pytest.mark.parametrize("version, mode", [(4, "tc"), (6, "native")])
def test_replies_get_in_until_the_option_goes(ends, listed, mode):
    ends.interface.load(listed, "--allow-replies", "--mode", mode)
    assert_replies_get_in(ends)
    ours, theirs = ends.udp_out()
    ends.interface.load(listed, "--mode", mode)
    assert not carries(ends.interface, theirs, ours)


@as_host_and_router
@in_both_families
@pytest.mark.parametrize("mode", ["native", "tc"])
def test_strangers_stay_out(ends, listed, mode):
    interface, server = ends.interface, ends.route.server
    interface.load(listed, "--allow-replies", "--mode", mode)
    ours, theirs = ends.udp_out()
    ping(ends.route.client, ends.listed, "-W30")

    other_port = ends.socket(server, ends.listed)
    other_port.connect(theirs.getpeername())
    assert not carries(interface, other_port, ours)
    other_port.send(bytes(5000))
    wait_until(lambda: interface.counters()["dropped_packets"] == 5, "all four fragments drop")

    # On a router, a random port could be the one that the open flow is masqueraded to.
    unopened = ends.socket(interface.bloomxdp.namespace, ends.filtered, port=9)
    theirs.connect(unopened.getsockname())
    assert not carries(interface, theirs, unopened)
    ping(server, ends.filtered, "-W0.2", status=1)
    assert interface.counters()["dropped_packets"] == 7
    caller, listener = ends.tcp_stranger()
    assert not passes(interface, lambda: ends.call(caller, listener), listener)


@as_host_and_router
@in_both_families
def test_a_peer_that_called_before_it_was_listed_is_cut_off(ends, listed, write_list):
    ends.interface.load(write_list("none", "192.0.2.1"), "--allow-replies")
    theirs, ours = ends.tcp(*ends.tcp_stranger())
    ends.interface.reload(listed)
    ours.send(b"!")
    assert theirs.recv(1) == b"!"
    wait_until(lambda: ends.interface.counters()["dropped_packets"], "their ACK is dropped")
    assert not carries(ends.interface, theirs, ours)


@in_both_families
def test_a_udp_peer_that_is_listed_is_cut_off_until_sent_to(ends, listed, write_list):
    ends.interface.load(write_list("none", "192.0.2.1"), "--allow-replies")
    ours = ends.socket(ends.route.client, ends.ours)
    theirs = ends.socket(ends.route.server, ends.listed)
    theirs.connect(ours.getsockname())
    ours.connect(theirs.getsockname())
    assert carries(ends.interface, theirs, ours)
    ends.interface.reload(listed)
    assert not carries(ends.interface, theirs, ours)
    assert carries(ends.interface, ours, theirs)
    assert carries(ends.interface, theirs, ours)


@in_both_families
def test_flows_survive_a_reload_but_not_a_ban(bloomxdp, ends, listed):
    ends.interface.load(listed, "--allow-replies")
    flows = [ends.udp_out(), ends.tcp_out()]
    ends.interface.reload()
    for ours, theirs in flows:
        assert carries(ends.interface, theirs, ours)
    bloomxdp("ban", ends.listed)
    for ours, theirs in flows:
        assert not carries(ends.interface, theirs, ours)


@in_both_families
def test_flows_that_were_learnt_without_a_table_of_contacts_stay_open(ends, listed):
    ends.interface.load(listed, "--allow-replies")
    flows = [ends.udp_out(), ends.tcp_out()]
    [contacts] = PIN_DIR.rglob("contacts")
    contacts.unlink()
    for _ in range(2):
        ends.interface.reload()
        for ours, theirs in flows:
            assert carries(ends.interface, theirs, ours)


def test_only_flows_to_listed_peers_are_tracked(eth0, lan, write_list):
    def tracked():
        [pin] = PIN_DIR.rglob("replies")
        return len(json.loads(run("bpftool", "--json", "map", "dump", "pinned", pin).stdout))

    flag = write_list("flag", OTHER_V4, OTHER_V6)
    eth0.load(write_list("drop", REMOTE_V4, REMOTE_V6), "--flag", flag, "--allow-replies")
    for peer in (PEER_V4, PEER_V6, OTHER_V4, OTHER_V6):
        lan.assert_reachable(peer)
    assert tracked() == 0
    for peer in (REMOTE_V4, REMOTE_V6):
        with lan.sockets(peer) as (theirs, ours):
            assert carries(eth0, ours, theirs)
    assert tracked() == 2


@pytest.fixture
def marked(host):
    run(*host.enter, "nft", "-f", "-", input=COUNT_MARKS)

    def count():
        listing = run(*host.enter, "nft", "--json", "list", "counter", "inet", "marks", "marked")
        return json.loads(listing.stdout)["nftables"][-1]["counter"]["packets"]

    return count


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("mark", [str(MARK), hex(MARK)])
def test_nftables_counts_flagged_addresses(eth0, lan, write_list, marked, mode, mark):
    flag = write_list("flag", "198.51.100.0/24", "2001:db8:9::/64")
    allow = write_list("allow", OTHER_V4, OTHER_V6)
    eth0.load("--flag", flag, "--allow", allow, "--mark", mark, "--mode", mode)
    eth0.reload()
    for source in (PEER_V4, PEER_V6, OTHER_V4, OTHER_V6):
        lan.assert_reachable(source)
    assert marked() == 0
    for source in (REMOTE_V4, REMOTE_V6):
        lan.assert_reachable(source)
    assert marked() == eth0.counters()["flagged_packets"] == 2


@pytest.mark.parametrize("source, server", [(PEER_V4, HOST_V4), (PEER_V6, HOST_V6)])
def test_nftables_counts_flagged_names(eth0, lan, write_list, marked, source, server):
    eth0.load("--flag", write_list("flag", "flagged.example"), "--mark", str(MARK))
    with lan.host.entered():
        resolver = socket.socket(FAMILY[6 if ":" in server else 4], socket.SOCK_DGRAM)
    with resolver, lan.peer.udp_socket(source) as client:
        resolver.bind((server, 53))
        client.connect((server, 53))
        for name, count in (("clean.example", 0), ("www.flagged.example", 1), ("clean.example", 1)):
            assert passes(eth0, lambda: client.send(dns_message(name)), resolver)
            resolver.recv(512)
            assert marked() == count


@pytest.mark.parametrize("mark", ["-1", "4294967296", "red", "1x", ""])
def test_a_bad_mark_is_wrong_usage(eth0, write_list, mark):
    eth0.load("--flag", write_list("flag", REMOTE_V4), "--mark", mark, status=2)
    assert eth0.program_id() is None
