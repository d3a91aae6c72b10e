# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""dig, curl and Chromium against real servers, with the filter on a host or on a router."""

import pytest
from support.clients import RESET, Client, url
from support.routes import PLACES, VERSIONS, disable_offload
from support.wire import get, hello

guest = pytest.mark.guest
everywhere = pytest.mark.parametrize("place", PLACES)
both_versions = pytest.mark.parametrize("version", VERSIONS)
KINDS = ("dns", "tls", "http")


@pytest.fixture
def version():
    return 4


@pytest.fixture
def client(route, version):
    return Client(route, version)


@pytest.fixture
def blocklist(write_list):
    return write_list("drop", "evil.example", "http://files.example/bad.sh")


@pytest.fixture
def loaded(route, blocklist):
    route.interface.load(blocklist)
    return route.interface


def outcomes(client, name):
    """What becomes of one request of each kind."""
    return [*client.dig(name), *(client.curl(url(scheme, name)) for scheme in ("https", "http"))]


def served(name):
    return ["NOERROR", f"served {name}/", f"served {name}/"]


REFUSED = ["NXDOMAIN", RESET, RESET]


@everywhere
@both_versions
def test_dig(loaded, resolver, client):
    for options in ([], ["+noedns"], ["+dnssec", "+padding=128"], ["-t", "AAAA"]):
        assert client.dig(*options, "evil.example") == ["NXDOMAIN"]
        assert client.dig(*options, "notevil.example") == ["NOERROR"]
    assert client.dig("WWW.eViL.example.") == ["NXDOMAIN"]
    assert client.dig("+tcp", "evil.example") == [RESET]
    assert client.dig("+tcp", "notevil.example") == ["NOERROR"]
    # The host of a listed URL is not itself listed.
    several = client.dig("+tcp", "+keepopen", "files.example", "notevil.example", "evil.example")
    assert several == ["NOERROR", "NOERROR", RESET]
    assert resolver.names() == {"notevil.example", "files.example"}


@everywhere
@both_versions
def test_curl_by_name(loaded, site, client):
    for scheme in ("http", "https"):
        assert client.curl(url(scheme, "evil.example")) == RESET
        assert client.curl(url(scheme, "www.EVIL.example/page")) == RESET
        assert client.curl(url(scheme, "notevil.example")) == "served notevil.example/"
    assert client.curl("--tls-max", "1.2", url("https", "evil.example")) == RESET
    assert set(site.requests) == {"notevil.example/"}
    assert site.hellos == ["notevil.example"]


@everywhere
@both_versions
def test_curl_by_url(loaded, site, client):
    good, bad = url("http", "files.example/good.sh"), url("http", "files.example/bad.sh")
    assert client.curl(bad) == RESET
    assert client.curl(f"{bad}?any=query") == RESET
    assert client.curl("--path-as-is", url("http", "files.example/a/../%62ad.sh")) == RESET
    assert client.curl(good) == "served files.example/good.sh"
    assert client.curl(good, bad) == f"served files.example/good.sh{RESET}", "kept alive"
    assert set(site.requests) == {"files.example/good.sh"}
    assert client.curl(url("https", "files.example/bad.sh")) == "served files.example/bad.sh"


def test_curl_through_a_proxy(loaded, site, client):
    proxy = ("--noproxy", "", "--proxy", url("http", client.address))
    assert client.curl(*proxy, "http://files.example/bad.sh", resolve=True) == RESET
    assert client.curl(*proxy, "https://evil.example/", resolve=True) == RESET
    assert client.curl(*proxy, "http://files.example/good.sh", resolve=True).startswith("served")


@pytest.mark.parametrize("place", ["client", "lan", "wan"])
@both_versions
def test_chromium(loaded, route, site, client, version):
    # Its hello is longer than a segment: IPv4 shows it whole to the filter, and IPv6 in parts.
    if version == 6:
        route.client.ip("link set eth0 gso_max_segs 1")
    assert client.chromium(url("https", "evil.example")) == RESET
    assert client.chromium(url("https", "notevil.example")) == "served notevil.example/"
    assert client.chromium(url("http", "files.example/bad.sh")) == RESET
    assert client.chromium(url("http", "files.example/good.sh")) == "served files.example/good.sh"
    assert set(site.hellos) == {"notevil.example"}
    assert "files.example/bad.sh" not in site.requests


@everywhere
@pytest.mark.parametrize("version, offload", [(4, True), (6, False)])
@pytest.mark.parametrize("bait", [get, hello])
def test_large_transfers_are_untouched(loaded, route, site, client, tmp_path, offload, bait):
    if not offload:
        route.client.ip("link set eth0 gso_max_segs 1")
        route.server.ip(f"link set {route.server_link} gso_max_segs 1")
        disable_offload(route.client, "eth0")
    # An odd length brings the start of a copy to the start of a segment, again and again.
    copy = bait("evil.example")
    copy += b"\n" * (1 - len(copy) % 2)
    original, fetched = tmp_path / "original", tmp_path / "fetched"
    original.write_bytes(copy * (16_000_000 // len(copy)))

    for scheme in ("http", "https"):
        target = url(scheme, f"files.example/{scheme}")
        assert client.curl("--upload-file", original, target) == "stored"
        assert client.curl("--output", fetched, target) == ""
        intact = fetched.read_bytes() == original.read_bytes()
        assert intact
    assert loaded.counters()["dropped_packets"] == 0
    original.unlink()
    fetched.unlink()


@everywhere
@both_versions
def test_an_allowed_address_lifts_no_name(route, blocklist, write_list, resolver, site, client):
    ends = ("192.168.77.0/24", "fd77::/64", "203.0.113.0/24", "2001:db8:1::/64")
    route.interface.load(blocklist, "--allow", write_list("allow", *ends))
    assert outcomes(client, "evil.example") == REFUSED
    assert outcomes(client, "notevil.example") == served("notevil.example")
    assert route.interface.counters()["allowed_packets"] > 0


@both_versions
def test_a_spared_resolver_lifts_no_name(
    bloomxdp, route, write_list, set_resolvers, resolver, site, client
):
    set_resolvers(client.address)
    route.interface.load(write_list("drop", "evil.example", "192.168.77.0/24", "fd77::/64"))
    assert bloomxdp.verdicts([client.address]) == ["spared"]
    assert outcomes(client, "evil.example") == REFUSED
    assert "Could not resolve host" in client.curl(url("http", "evil.example"), resolve=True)
    assert client.curl(url("http", "notevil.example"), resolve=True) == "served notevil.example/"
    assert resolver.names() == {"notevil.example"}


@pytest.mark.parametrize("place", ["client", "lan"])
def test_flagged_and_allowed_names_are_served(route, blocklist, write_list, resolver, site, client):
    flag = write_list("flag", "odd.example", "evil.example")
    allow = write_list("allow", "ok.evil.example", "files.example")
    route.interface.load(blocklist, "--flag", flag, "--allow", allow)
    for name in ("odd.example", "ok.evil.example"):
        assert outcomes(client, name) == served(name)
    assert outcomes(client, "evil.example") == REFUSED
    assert client.curl(url("http", "files.example/bad.sh")) == "served files.example/bad.sh"

    stats = route.interface.stats()
    hits = {item["name"]: item["packets"] for item in stats["lists"]}
    assert hits == {str(blocklist): 3, str(flag): 3, str(allow): 4}
    assert [stats[f"{verdict}_packets"] for verdict in ("dropped", "flagged")] == [3, 3]


@pytest.mark.parametrize(
    "place, version",
    [
        pytest.param("client", 6, marks=guest),
        ("server", 4),
        ("lan", 6),
        pytest.param("wan", 4, marks=guest),
    ],
)
def test_each_request_is_counted_once(loaded, blocklist, resolver, site, client):
    assert outcomes(client, "evil.example") == REFUSED
    assert outcomes(client, "notevil.example") == served("notevil.example")

    expected = {f"{kind}_names": 2 for kind in KINDS} | {f"{kind}_blocked": 1 for kind in KINDS}
    expected |= {"dropped_packets": 3, "refusals_sent": 3, "unreadable_names": 0}
    counters = loaded.counters()
    for report in (counters, loaded.stats()):
        assert {name: report[name] for name in expected} == expected
    assert loaded.list_hits() == {str(blocklist): (3, counters["dropped_bytes"])}
