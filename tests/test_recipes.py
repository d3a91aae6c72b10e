# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Each page of docs/recipes, followed from top to bottom."""

import json
import re
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.bans import expiries
from support.clients import RESET, Client, url
from support.lan import REMOTE_V4, REMOTE_V6
from support.machine import PATH, enabled_units, impersonating, private_machine, replace
from support.metrics import needs_promtool
from support.network import add_addresses
from support.packets import HOST_V4
from support.process import background, run, wait_until
from support.product import PIN_DIR
from support.recipes import ADMIN, RECIPES, Recipe

STRANGER, CUSTOMER = "198.51.100.33", "198.51.100.77"
DAY_S = 86400
TEXTFILES = Path("/var/lib/prometheus/node-exporter")

DROP_V4 = "https://www.spamhaus.org/drop/drop_v4.json"
SNAPSHOT = "https://builder.example/bloomxdp/fleet.snapshot"
# The first holds the administrator as well as REMOTE_V4.
FEEDS = {
    DROP_V4: b'{"cidr":"198.51.100.8/29"}\n',
    "https://www.spamhaus.org/drop/drop_v6.json": b'{"cidr":"2001:db8:9::/64"}\n',
    "https://iplists.firehol.org/files/firehol_level1.netset": b"192.168.0.0/16\n192.0.2.0/24\n",
    "https://raw.githubusercontent.com/StevenBlack/hosts/master/hosts": (
        b"0.0.0.0 ad.doubleclick.net\n0.0.0.0 shop.example\n"
    ),
    "https://urlhaus.abuse.ch/downloads/hostfile/": b"127.0.0.1\tmalware.example\n",
}
LISTS_THE_STRANGER = FEEDS[DROP_V4] + b'{"cidr":"%s/32"}\n' % STRANGER.encode()


@pytest.fixture
def recipe(request, bloomxdp, lan, tmp_path, open_folder):
    """The page that the test is named after. The test must run all of its commands."""
    page = Recipe(request.node.originalname.removeprefix("test_"), lan, open_folder)
    add_addresses(lan.peer, "eth0", STRANGER, CUSTOMER)
    # The pages use the default state folder, which is private here.
    bloomxdp.settings.clear()
    with private_machine(tmp_path):
        yield page
    assert not page.not_run


@pytest.fixture
def internet(recipe, peer, tmp_path):
    with impersonating(peer, [*FEEDS, SNAPSHOT], tmp_path) as server:
        for address, body in FEEDS.items():
            server.publish(address, body)
        yield server


def start_unit(host, unit, status=0):
    """As systemd would, with no SSH client in sight."""
    run(*host.enter, "env", f"PATH={PATH}", "systemctl", "start", unit, status=status)


def lose_the_filter(eth0):
    shutil.rmtree(PIN_DIR)
    wait_until(lambda: not eth0.program_id(), "the program is detached")


def reboot(eth0):
    lose_the_filter(eth0)
    for unit in enabled_units():
        if unit.endswith(".service"):
            start_unit(eth0.bloomxdp.namespace, unit)


def assert_rolls_back_until_kept(recipe, eth0, heading="Keep it"):
    assert eth0.status()["rolls_back"]
    recipe.follow(heading)
    assert not eth0.status()["rolls_back"]


@contextmanager
def repeating(namespace, *command):
    """Traffic that lasts while a page's commands look at it."""
    loop = ("sh", "-c", 'for _ in $(seq 1000); do "$@" >/dev/null; sleep 0.1; done', "sh")
    with background(*namespace.enter, *loop, *command):
        yield


def flooding(peer):
    options = ("-q", "-c", "20", "-i", "0.002", "-W", "0.1")
    return repeating(peer, "ping", *options, "-I", REMOTE_V4, HOST_V4)


def test_every_page_has_a_test():
    assert {f"test_{page.stem}" for page in RECIPES.iterdir()} <= set(globals())


def test_server(recipe, internet, lan, eth0):
    recipe.follow("Load the feeds")
    assert_rolls_back_until_kept(recipe, eth0)
    assert enabled_units() == {"bloomxdp.service", "bloomxdp-reload.timer"}
    lan.assert_blocked(REMOTE_V4)
    lan.assert_blocked(REMOTE_V6)
    lan.assert_reachable(STRANGER)

    internet.publish(DROP_V4, LISTS_THE_STRANGER)
    assert f"{REMOTE_V4}\tdrop\t{DROP_V4}:1" in recipe.follow("See that it works")
    lan.assert_blocked(STRANGER)

    internet.publish(DROP_V4, b"<html>Down for maintenance</html>")
    start_unit(lan.host, "bloomxdp-reload.service", status=1)
    internet.publish(DROP_V4, LISTS_THE_STRANGER)
    reboot(eth0)
    lan.assert_blocked(REMOTE_V4)
    recipe.follow("Let an address in")
    lan.assert_reachable(REMOTE_V4)

    recipe.follow("Undo")
    assert "bloomxdp-reload.timer" not in enabled_units()
    start_unit(lan.host, "bloomxdp.service")
    lan.assert_reachable(STRANGER)


@pytest.mark.parametrize("place", ["lan"])
def test_router(route, resolver, site, recipe, internet, eth0):
    device = Client(route, 4)
    replace("/etc/resolv.conf", f"nameserver {device.address}\n")
    assert "status: REFUSED" in recipe.follow_on_peer("Try it from a device")

    recipe.follow("Load the lists")
    assert "status: NXDOMAIN" in recipe.follow_on_peer("Try it from a device")
    assert device.curl(url("https", "malware.example")) == RESET
    assert device.curl(url("https", "games.example")) == "served games.example/"
    assert_rolls_back_until_kept(recipe, eth0)
    assert "bloomxdp.service" in enabled_units()

    with repeating(route.client, "dig", "shop.example"):
        seen = recipe.follow("See what is blocked")
    assert re.search(r"192\.168\.77\.2:\d+ .* shop\.example .*StevenBlack", seen)

    recipe.follow("Allow or block a name")
    assert device.dig("shop.example") == ["NOERROR"]
    assert device.dig("www.games.example") == ["NXDOMAIN"]

    recipe.follow("Undo")
    assert enabled_units() == {"bloomxdp.service"}
    assert device.curl(url("https", "malware.example")) == "served malware.example/"


@pytest.fixture
def auth_log(recipe, host):
    """The log of the sshd jail of a running fail2ban, set up as its package leaves it."""
    log = Path("/var/log/auth.log")
    log.touch()
    Path("/run/fail2ban").mkdir(exist_ok=True)
    replace("/etc/fail2ban/jail.d/sshd.conf", "[sshd]\nenabled = true\nbackend = polling\n")
    with background(*host.enter, "env", f"PATH={PATH}", "fail2ban-server", "-xf", "start"):
        wait_until(
            lambda: run("fail2ban-client", "status", "sshd", status=None).returncode == 0,
            "the jail starts",
        )
        yield log


def fail_to_log_in(log, *sources):
    prefix = f"{time.strftime('%b %e %T')} host sshd[1]: Failed password for root from"
    with log.open("a") as file:
        file.writelines(f"{prefix} {source} port 40000 ssh2\n" * 5 for source in sources)


def test_fail2ban(recipe, auth_log, bloomxdp, lan):
    recipe.follow("Attach a filter")
    recipe.follow("Switch the action")
    fail_to_log_in(auth_log, ADMIN, STRANGER)
    wait_until(lambda: STRANGER in expiries(bloomxdp), "the stranger is banned")
    lan.assert_blocked(STRANGER)

    assert f"{REMOTE_V4}\t" in recipe.follow("See that it works")
    lan.assert_blocked(REMOTE_V4)
    recipe.follow("Lift a ban")
    lan.assert_reachable(REMOTE_V4)
    assert set(expiries(bloomxdp)) == {STRANGER}

    recipe.follow("Undo")
    assert not expiries(bloomxdp)
    wait_until(
        lambda: STRANGER in run(*lan.host.enter, "iptables-save").stdout, "iptables has the ban"
    )


def test_flood(recipe, lan, eth0, peer):
    recipe.follow("Attach a filter")
    usual_lists = eth0.status()["lists"]
    with flooding(peer):
        assert re.search(rf"UNLISTED SOURCE\n +\S+ +{REMOTE_V4}\n", recipe.follow("Find the sources"))
        assert eth0.counters()["dropped_packets"] == 0
        recipe.follow("Ban them")
        assert re.search(r"LIST\n +\S+ +\(bans\)\n", recipe.follow("See that it works"))
    lan.assert_blocked(REMOTE_V4)
    lan.assert_blocked(REMOTE_V6)
    lan.assert_reachable(STRANGER)

    recipe.follow("If the sources are forged")
    assert eth0.status()["rolls_back"]
    lan.assert_blocked(STRANGER)
    lan.assert_reachable(CUSTOMER)
    run(*lan.host.enter, "ping", "-c", "1", STRANGER)

    recipe.follow("Undo")
    assert eth0.status()["lists"] == usual_lists
    for source in (REMOTE_V4, REMOTE_V6, STRANGER):
        lan.assert_reachable(source)


def assert_alerts(folder, expected, age_s=0):
    """What the page's rules make of the collector's files, once those are `age_s` old."""
    # promtool's clock starts at zero, and is read at ten minutes.
    shift_s = int(time.time()) + age_s - 600
    text = "".join(path.read_text() for path in TEXTFILES.glob("*.prom"))
    series = [
        {"series": name, "values": f"{int(value) - shift_s * ('_timestamp_' in name)}+0x10"}
        for name, value in re.findall(r"^(bloomxdp_.*) (\d+)$", text, re.M)
    ]
    query = {
        "expr": 'group by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "10m",
        "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in expected],
    }
    tests = [{"interval": "1m", "input_series": series, "promql_expr_test": [query]}]
    document = {"rule_files": ["/etc/prometheus/bloomxdp.rules.yml"], "tests": tests}
    (folder / "alerts.yml").write_text(json.dumps(document))
    run("promtool", "test", "rules", folder / "alerts.yml")


@needs_promtool
def test_fleet(recipe, internet, bloomxdp, lan, eth0, tmp_path):
    """One machine plays the builder, a host and the Prometheus server."""
    built = Path("/var/www/html/bloomxdp/fleet.snapshot")
    recipe.follow("Build the snapshot")
    assert built.stat().st_uid != 0
    internet.publish(SNAPSHOT, built.read_bytes())
    recipe.follow("Load it")
    assert_rolls_back_until_kept(recipe, eth0)
    assert bloomxdp.verdicts([ADMIN]) == ["allow"]
    lan.assert_blocked(REMOTE_V4)
    lan.assert_reachable(STRANGER)

    internet.publish(DROP_V4, LISTS_THE_STRANGER)
    recipe.run_cron_job("bloomxdp-build")
    internet.publish(SNAPSHOT, built.read_bytes())
    start_unit(lan.host, "bloomxdp-reload.service")
    lan.assert_blocked(STRANGER)

    recipe.follow("Alert")
    recipe.run_cron_job("bloomxdp-metrics")
    assert 'bloomxdp_attached{interface="eth0"} 1' in recipe.follow("See that it works")
    assert_alerts(tmp_path, [], age_s=DAY_S)
    assert_alerts(tmp_path, ["BloomxdpListStale", "BloomxdpBuildStale"], age_s=3 * DAY_S)
    lose_the_filter(eth0)
    recipe.run_cron_job("bloomxdp-metrics")
    assert_alerts(tmp_path, ["BloomxdpDetached"])
    bloomxdp("unload")
    recipe.run_cron_job("bloomxdp-metrics")
    assert_alerts(tmp_path, ["BloomxdpNotLoaded"])

    recipe.follow("Load it")
    recipe.follow("Undo on a host")
    recipe.follow("Undo on the builder")
    lan.assert_reachable(REMOTE_V4)
    assert not [*TEXTFILES.iterdir(), *Path("/etc/cron.d").iterdir()]


def dropped_by_rule(listing):
    return [int(count) for count in re.findall(r"^ *(\d+) .*match-set blocked", listing, re.M)]


def test_ipset(recipe, lan, eth0, host):
    def rule_counts():
        return dropped_by_rule(run(*host.enter, "iptables", "-L", "INPUT", "-nvx").stdout)

    def assert_the_rule_drops_its_first_packet():
        with lan.sockets(REMOTE_V4) as (theirs, _):
            theirs.send(b"x")
        wait_until(lambda: rule_counts() == [1], "the rule drops the datagram")

    entries = f"create blocked hash:net\nadd blocked {REMOTE_V4}\nadd blocked 198.51.100.64/26\n"
    run(*host.enter, "ipset", "restore", input=f"{entries}add blocked {CUSTOMER} nomatch\n")
    run(*host.enter, "iptables", *"-A INPUT -m set --match-set blocked src -j DROP".split())
    assert_the_rule_drops_its_first_packet()

    assert "blocked.ipset" in recipe.follow("Export the set")
    recipe.follow("Load it beside the rule")
    lan.assert_blocked(REMOTE_V4)
    assert dropped_by_rule(recipe.follow("See that it works")) == [1]

    assert_rolls_back_until_kept(recipe, eth0, "Keep it and remove the rule")
    assert rule_counts() == []
    reboot(eth0)
    lan.assert_blocked(REMOTE_V4)
    assert eth0.dropped("198.51.100.76", CUSTOMER, STRANGER) == ["198.51.100.76"]

    recipe.follow("Undo")
    assert_the_rule_drops_its_first_packet()


def test_bpftool(recipe, bloomxdp, lan, eth0, write_list):
    listed = write_list("drop.txt", REMOTE_V4)
    eth0.load(listed)
    bloomxdp("ban", STRANGER)
    for source in (REMOTE_V4, REMOTE_V4, STRANGER):
        lan.assert_blocked(source, size=58)  # a frame of 100 bytes

    assert f"id {eth0.program_id()}" in recipe.follow("Find the filter")
    totals = json.loads(recipe.follow("Totals"))
    assert (totals["dropped_packets"], totals["dropped_bytes"]) == (3, 300)
    hits = recipe.follow("Hits by list").splitlines()
    assert set(hits) == {f"2\t200\t{listed}", "1\t100\t(bans)"}
    assert recipe.follow("See that they agree") == "3\n"
