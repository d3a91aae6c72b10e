# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""`watch` and `top`."""

import json
import re
import signal
import socket
import subprocess
from contextlib import ExitStack
from datetime import datetime

import pytest
from support.addresses import parse
from support.awkward import AWKWARD, assert_is_text, file_name
from support.lan import OTHER_V4, PEER_V4, REMOTE_V4, REMOTE_V6
from support.messages import dns_message, request
from support.packets import HOST_V4, HOST_V6, ICMP, frame, icmp, ip
from support.process import TIMEOUT_S
from support.watchers import top_tables, watching

FLOOD = range(parse("2001:db8:f::"), parse("2001:db8:f::") + 20_000)
MAX_WATCHERS = 4
EMPTY_TABLES = {"SOURCE": [], "NAME": [], "LIST": [], "UNLISTED SOURCE": []}


@pytest.fixture
def listed(eth0, write_list):
    path = write_list("drop", "198.51.100.0/24", "2001:db8::/32")
    eth0.load(path)
    return str(path)


def ask(sender, source, server, name):
    with sender.udp_socket(source) as udp:
        udp.sendto(dns_message(name), (server, 53))
        return udp.getsockname()[1]


def assert_has(event, **fields):
    assert {key: event.get(key) for key in fields} == fields


@pytest.mark.guest
def test_text_lines(bloomxdp, eth0, listed):
    with watching(bloomxdp, "watch") as watch:
        eth0.dropped(REMOTE_V4, "203.0.113.1", REMOTE_V6)
        eth0.run_frames([frame(ip(OTHER_V4, ICMP, icmp(8)))])
        rows = [line.split(" ", 1) for line in watch.stop().splitlines()]
    assert [rest for _, rest in rows] == [
        f"eth0 in drop udp {REMOTE_V4}:40000 > {HOST_V4}:9 - {listed}",
        f"eth0 in drop udp [{REMOTE_V6}]:40000 > [{HOST_V6}]:9 - {listed}",
        f"eth0 in drop icmp {OTHER_V4} > {HOST_V4} - {listed}",
    ]
    assert all(datetime.fromisoformat(time).tzinfo for time, _ in rows)


@pytest.mark.parametrize("source, to", [(REMOTE_V4, HOST_V4), (REMOTE_V6, HOST_V6)])
@pytest.mark.parametrize("verdict", ["drop", "flag"])
def test_json_fields_of_an_address(bloomxdp, eth0, write_list, verdict, source, to):
    path = write_list("list", source)
    eth0.load(*(["--flag"] if verdict == "flag" else []), path)
    with watching(bloomxdp, "watch", "--json") as watch:
        eth0.dropped(source)
        event = json.loads(watch.stop())
    assert datetime.fromisoformat(event.pop("time")).tzinfo
    assert event == {
        "interface": "eth0",
        "direction": "in",
        "verdict": verdict,
        "kind": "address",
        "protocol": "udp",
        "source": source,
        "destination": to,
        "source_port": 40000,
        "destination_port": 9,
        "name": None,
        "list": str(path),
    }


def test_a_ban_is_named_in_place_of_a_list(bloomxdp, eth0, listed):
    with watching(bloomxdp, "watch", "--json") as watch:
        bloomxdp("ban", "203.0.113.7")
        eth0.dropped("203.0.113.7")
        assert_has(json.loads(watch.stop()), verdict="drop", source="203.0.113.7", list="(bans)")


@pytest.mark.guest
@pytest.mark.parametrize("direction", ["in", "out"])
def test_json_fields_of_a_name(bloomxdp, lan, write_list, direction):
    path = write_list("names", "blocked.test")
    lan.interface.load(path)
    sender, source, server = (
        (lan.peer, PEER_V4, HOST_V4) if direction == "in" else (lan.host, HOST_V4, PEER_V4)
    )
    with watching(bloomxdp, "watch", "--json") as watch:
        port = ask(sender, source, server, "WWW.blocked.test")
        watch.wait_for("\n")
        event = json.loads(watch.stop())
    assert_has(event, direction=direction, kind="dns", name="www.blocked.test", list=str(path))
    assert_has(event, source=source, source_port=port, destination=server, destination_port=53)


@pytest.mark.guest
def test_an_outbound_address(bloomxdp, lan, write_list):
    lan.interface.load("--outbound", write_list("drop", REMOTE_V4))
    with watching(bloomxdp, "watch", "--json") as watch:
        ask(lan.host, HOST_V4, REMOTE_V4, "clean.test")
        watch.wait_for("\n")
        event = json.loads(watch.stop())
    assert_has(event, direction="out", verdict="drop", source=HOST_V4, destination=REMOTE_V4)


def test_repeats_are_left_out_and_counted(bloomxdp, eth0, listed):
    eth0.dropped(*[OTHER_V4] * 7)
    with watching(bloomxdp, "watch", "--json") as watch:
        eth0.dropped(*[REMOTE_V4] * 50, OTHER_V4)
        watch.stop()
        assert [event["source"] for event in watch.events()] == [REMOTE_V4, OTHER_V4]
        assert watch.left_out() == 49


@pytest.mark.guest
def test_every_match_of_a_flood_is_shown_or_counted(bloomxdp, eth0, listed):
    with watching(bloomxdp, "watch", "--json") as watch:
        assert len(eth0.dropped(*FLOOD)) == len(FLOOD)
        watch.stop()
        sources = [parse(event["source"]) for event in watch.events()]
        assert len(sources) + watch.left_out() == len(FLOOD)
    assert 0 < len(sources) < len(FLOOD) / 2
    assert len(set(sources)) == len(sources) and set(sources) <= set(FLOOD)


def test_a_flood_of_addresses_does_not_hide_a_name(bloomxdp, lan, write_list):
    lan.interface.load(write_list("drop", "2001:db8:f::/48", "blocked.test"))
    with watching(bloomxdp, "watch") as watch:
        lan.interface.dropped(*FLOOD)
        ask(lan.host, HOST_V4, PEER_V4, "blocked.test")
        watch.wait_for(" blocked.test ")


@pytest.mark.guest
def test_watching_goes_on_across_a_reload(bloomxdp, eth0, listed, write_list):
    second = write_list("second", OTHER_V4)
    with watching(bloomxdp, "watch", "--json") as watch:
        eth0.dropped(REMOTE_V4)
        watch.wait_for(REMOTE_V4)
        eth0.reload(second)
        eth0.dropped(REMOTE_V4, OTHER_V4)
        watch.stop()
        shown = [(event["source"], event["list"]) for event in watch.events()]
    assert shown == [(REMOTE_V4, listed), (OTHER_V4, str(second))]


def test_an_interface_loaded_later_is_watched(bloomxdp, listed, add_interface):
    with watching(bloomxdp, "watch") as watch:
        eth1 = add_interface("eth1")
        eth1.load(listed)
        watch.wait_for(" eth1 ", lambda: eth1.dropped(REMOTE_V4))


def test_counts_stay_true_when_an_interface_is_loaded_afresh(bloomxdp, eth0, listed, add_interface):
    add_interface("eth1").load(listed)
    eth0.dropped(*[OTHER_V4] * 100)
    with watching(bloomxdp, "top", "--for", "1h") as top:
        bloomxdp("unload", "eth0")
        eth0.load(listed)
        eth0.dropped(*[REMOTE_V4] * 10)
        output = top.stop()
    assert re.search(r" of 10 matches", output), output


@pytest.mark.guest
def test_four_watchers_all_see_a_match_and_a_killed_one_makes_room(bloomxdp, eth0, listed):
    with ExitStack() as stack:
        watchers = [stack.enter_context(watching(bloomxdp, "watch")) for _ in range(MAX_WATCHERS)]
        assert "running already" in bloomxdp("top", status=1).stderr
        killed = watchers.pop(1).process
        killed.kill()
        killed.wait()
        assert eth0.dropped(OTHER_V4)
        watchers.append(stack.enter_context(watching(bloomxdp, "watch")))
        eth0.dropped(REMOTE_V4)
        outputs = [watcher.stop() for watcher in watchers]
    assert [output.count(REMOTE_V4) for output in outputs] == [1] * MAX_WATCHERS
    assert OTHER_V4 not in outputs[-1]


def test_a_closed_pipe_ends_watch_quietly(bloomxdp, eth0, listed):
    with watching(bloomxdp, "watch", stdout=subprocess.PIPE) as watch:
        watch.process.stdout.close()
        eth0.dropped(REMOTE_V4)
        assert watch.process.wait(TIMEOUT_S) in (0, -signal.SIGPIPE)
        assert "pipe" not in watch.messages().lower()


def test_a_full_disk_is_a_failure(bloomxdp, eth0, listed):
    with open("/dev/full", "wb") as full, watching(bloomxdp, "watch", stdout=full) as watch:
        eth0.dropped(REMOTE_V4)
        watch.process.send_signal(signal.SIGINT)
        assert watch.process.wait(TIMEOUT_S) == 1


def test_watch_fails_when_the_last_filter_is_unloaded(bloomxdp, listed):
    with watching(bloomxdp, "watch") as watch:
        bloomxdp("unload")
        status = watch.process.wait(TIMEOUT_S)
        assert "unloaded" in watch.messages()
    assert status == 1


@pytest.mark.parametrize("command", ["watch", "top"])
def test_nothing_to_watch(bloomxdp, command):
    assert "bloomxdp load" in bloomxdp(command, status=1).stderr


def test_piped_top_prints_one_plain_table(bloomxdp, listed):
    output = bloomxdp("top").stdout
    assert output.count("INTERFACE") == 1 and "\033" not in output
    assert output.splitlines()[1].split() == ["eth0", "0", "0", "0", "0"]
    assert top_tables(output) == EMPTY_TABLES


@pytest.mark.guest
def test_top_shows_heavy_sources_and_not_those_seen_once(bloomxdp, eth0, listed):
    # Among thousands of sources, the Bloom filter of `top` may take a new one for a repeat.
    heavy = [REMOTE_V4] * 40 + [OTHER_V4] * 10
    mixed = [source for spoofed in FLOOD[:500] for source in (spoofed, *heavy)]
    with watching(bloomxdp, "top", "--for", "1h") as top:
        eth0.dropped(*mixed)
        output = top.stop()
    assert top_tables(output) == EMPTY_TABLES | {"SOURCE": [REMOTE_V4, OTHER_V4], "LIST": [listed]}
    assert re.search(rf"[1-9][\d,]* of {len(mixed):,} matches sampled away; [1-9]", output)


@pytest.mark.guest
def test_top_ranks_unlisted_sources_and_watch_never_gets_them(bloomxdp, eth0, listed):
    heavy, light = "203.0.113.7", "2a00::7"
    with watching(bloomxdp, "top", "--for", "1h") as top, watching(bloomxdp, "watch") as watch:
        eth0.dropped(*[heavy] * 30, *[light] * 10, "203.0.113.8", REMOTE_V4, REMOTE_V4)
        tables = top_tables(top.stop())
        assert [line.split()[3] for line in watch.stop().splitlines()] == ["drop"]
    assert (tables["SOURCE"], tables["UNLISTED SOURCE"]) == ([REMOTE_V4], [heavy, light])

    with watching(bloomxdp, "top", "--for", "1h") as killed:
        killed.process.kill()
        killed.process.wait()
    with watching(bloomxdp, "watch") as watch:
        eth0.dropped(heavy, REMOTE_V4)
        assert [line.split()[3] for line in watch.stop().splitlines()] == ["drop"]


@pytest.mark.parametrize("case", AWKWARD)
def test_a_list_name_stays_text(bloomxdp, eth0, write_list, case):
    eth0.load(write_list(file_name(case), REMOTE_V4))
    with (
        watching(bloomxdp, "watch") as text,
        watching(bloomxdp, "watch", "--json") as as_json,
        watching(bloomxdp, "top", "--for", "1h") as top,
    ):
        eth0.dropped(REMOTE_V4, REMOTE_V4)
        for watcher in (text, as_json, top):
            assert_is_text(watcher.stop())
        assert as_json.events()[0]["list"].endswith("-end")


@pytest.mark.parametrize("case", AWKWARD)
def test_a_name_in_a_packet_stays_text(bloomxdp, lan, write_list, case):
    lan.interface.load(write_list("names", "blocked.test"))
    name = f"start-{AWKWARD[case].decode('latin-1')}-end.blocked.test"
    with (
        watching(bloomxdp, "watch") as text,
        watching(bloomxdp, "watch", "--json") as as_json,
        watching(bloomxdp, "top", "--for", "1h") as top,
    ):
        ask(lan.host, HOST_V4, PEER_V4, name)
        text.wait_for("\n")
        for watcher in (text, as_json, top):
            assert_is_text(watcher.stop())
        assert len(text.output().split(" ")) == 10
        assert top_tables(top.output())["NAME"] == [as_json.events()[0]["name"]]


@pytest.mark.parametrize("case", ["quotes", "c1-escape", "invalid-utf8", "format"])
def test_a_path_in_a_packet_stays_text(bloomxdp, lan, write_list, case):
    lan.interface.load(write_list("urls", "http://blocked.test/folder/"))
    target = f"/folder/start-{AWKWARD[case].decode('latin-1')}-end"
    with lan.peer.entered():
        server = socket.create_server((PEER_V4, 80))
    with lan.host.entered():
        client = socket.create_connection((PEER_V4, 80))
    with server, client, watching(bloomxdp, "watch", "--json") as watch:
        client.send(request("blocked.test", target))
        watch.wait_for("\n")
        event = json.loads(watch.stop())
    assert_has(event, kind="http", protocol="tcp", direction="out")
    assert_is_text(event["name"])
