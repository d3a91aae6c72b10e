# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Real lists, as their publishers ship them. Nothing that they name is ever contacted."""

from random import Random

import pytest
from support.addresses import edges, parse_span, show
from support.model import AddressSet, Listed, without_whole_blocks
from support.published import entries
from support.questions import Counts, assert_verdicts, counts, why

# The counts were made with grep and the patterns in support/published.py, not with the product.
FILES = {
    "abusech-feodo.csv": ("csv-address", Counts(addresses=750)),
    "abusech-sslbl.csv": ("csv-address", Counts(addresses=114)),
    "abusech-urlhaus.csv": ("urlhaus", Counts(urls=11125)),
    "adblock-hagezi-allow.txt": ("exceptions", Counts(exceptions=437, skipped=53)),
    "adblock-hagezi-fake.txt": ("adblock", Counts(names=14797)),
    "adblock-hagezi-spam-tlds.txt": ("adblock", Counts(names=421, exceptions=521)),
    "adblock-urlhaus-paths.txt": ("adblock", Counts(addresses=2234, names=620, urls=3509)),
    "benign-alexa-100k.txt": ("plain", Counts(names=99997)),
    "benign-aws-v4.txt": ("plain", Counts(addresses=7904)),
    "benign-aws-v6.txt": ("plain", Counts(addresses=3108)),
    "benign-cloudflare-v4.txt": ("plain", Counts(addresses=15)),
    "benign-cloudflare-v6.txt": ("plain", Counts(addresses=7)),
    "benign-google-v4.txt": ("plain", Counts(addresses=1109)),
    "benign-google-v6.txt": ("plain", Counts(addresses=257)),
    "benign-tranco-10k.txt": ("plain", Counts(names=9997)),
    "country-cn-v4.txt": ("plain", Counts(addresses=5501)),
    "country-cn-v6.txt": ("plain", Counts(addresses=2024)),
    "country-us-v4.txt": ("plain", Counts(addresses=29133)),
    "country-us-v6.txt": ("plain", Counts(addresses=10277)),
    "dnsmasq-address-hagezi.conf": ("dnsmasq", Counts(names=714)),
    "dnsmasq-address-urlhaus.conf": ("dnsmasq", Counts(names=2689)),
    "dnsmasq-local-hagezi.conf": ("dnsmasq", Counts(names=14797)),
    "domains-and-ips-urlhaus.txt": ("plain", Counts(addresses=2234, names=619)),
    "domains-hagezi-light.txt": ("plain", Counts(names=103108)),
    "dshield-block-2023.txt": ("ranges", Counts(addresses=20)),
    "dshield-block.txt": ("ranges", Counts(addresses=20)),
    "firehol_level1.netset": ("plain", Counts(addresses=2517)),
    "firehol_level3.netset": ("plain", Counts(addresses=17897)),
    "fullbogons-ipv4.txt": ("plain", Counts(addresses=703)),
    "fullbogons-ipv6.txt": ("plain", Counts(addresses=143544)),
    "hosts-hagezi-compressed.txt": ("hosts", Counts(names=17901)),
    "hosts-someonewhocares.txt": ("hosts", Counts(names=11751)),
    "hosts-stevenblack.txt": ("hosts", Counts(names=116377)),
    "ip-abuseipdb-90d.txt": ("plain", Counts(addresses=201641)),
    "ip-blocklist-de.ipset": ("plain", Counts(addresses=30928)),
    "ip-c2-30day.csv": ("plain", Counts(addresses=1318)),
    "ip-cins-army.ipset": ("plain", Counts(addresses=15000)),
    "ip-doh-servers-mixed.txt": ("plain", Counts(addresses=62790)),
    "ip-hand-kept.txt": ("plain", Counts(addresses=50)),
    "ip-stopforumspam-180d.ipset": ("plain", Counts(addresses=275236)),
    "ip-threatfox.txt": ("plain", Counts(addresses=19863)),
    "ipfilter-emule-zero-padded.dat": ("ranges", Counts(addresses=30)),
    "ipfilter-qbittorrent.dat": ("qbittorrent", Counts(addresses=665, rejected=17)),
    "ipfilter-unpadded.dat": ("ranges", Counts(addresses=29665)),
    "ipset-restore-v4.ipset": ("ipset", Counts(addresses=6083)),
    "ipset-restore-v6.ipset": ("ipset", Counts(addresses=1997)),
    "ipsum.txt": ("plain", Counts(addresses=120430)),
    "peerguardian-guarding.p2p": ("peerguardian", Counts(addresses=3408)),
    "rpz-hagezi-fake.zone": ("rpz", Counts(names=29594)),
    "rpz-hagezi-spam-tlds.zone": ("rpz", Counts(names=143)),
    "spamhaus-drop.txt": ("plain", Counts(addresses=1699)),
    "spamhaus-drop_v4.json": ("json", Counts(addresses=1670)),
    "spamhaus-dropv6.txt": ("plain", Counts(addresses=91)),
    "tor-exit-addresses.txt": ("tor", Counts(addresses=2378)),
    "unbound-hagezi.conf": ("unbound", Counts(names=7355)),
    "unbound-urlhaus.conf": ("unbound", Counts(names=619)),
    "url-openphish.txt": ("urls", Counts(urls=300)),
    "url-phishing-mixed.txt": ("urls", Counts(urls=69674)),
    "url-phishtank.csv": ("phishtank", Counts(urls=1067)),
    "url-urlhaus.txt": ("urls", Counts(urls=12191)),
    "wildcard-hagezi-fake.txt": ("wildcard", Counts(names=14797)),
}
# Too varied for one pattern. Their rules were sorted by shape and counted; ";" starts a comment.
BROWSER_LISTS = {
    "adblock-adguard-dns.txt": Counts(names=46070, exceptions=116, skipped=312),
    "adblock-easylist.txt": Counts(18, names=11694, urls=971, exceptions=45, skipped=43739),
}
SAMPLE_SIZE = 400
SHARED_HOSTS = "github.com amazonaws.com s3.amazonaws.com cloudfront.net raw.githubusercontent.com"
PUBLISHERS = (
    "abuse.ch urlhaus.abuse.ch feodotracker.abuse.ch www.phishtank.com openphish.com easylist.to "
    "adguard.com www.spamhaus.org someonewhocares.org gitlab.com dshield.org iplists.firehol.org"
)


def sample(items):
    return items[:1] + Random(0).sample(items, min(len(items), SAMPLE_SIZE)) + items[-1:]


def split_by_kind(texts):
    spans, names, urls = [], [], []
    for text in texts:
        try:
            spans.append(parse_span(text))
        except (OSError, ValueError):
            (urls if "/" in text else names).append(text)
    return [span for span in spans if span.first <= span.last], names, urls


def suffixes(name):
    labels = name.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def address_verdicts(spans):
    enforced = AddressSet(part for span in spans for part in without_whole_blocks(span))
    return {show(near): near in enforced for span in sample(spans) for near in edges(span)}


def name_verdicts(names, kind):
    exact = {name.lower() for name in names if not name.startswith("*.")}
    below = {name[2:].lower() for name in names if name.startswith("*.")}
    if kind not in ("hosts", "rpz"):
        below |= exact
    bases = [name.lower().replace("*", "unlisted") for name in sample(names)]
    probes = [prefix + base for base in bases for prefix in ("", "zq.", "zq")]
    return {name: name in exact or not below.isdisjoint(suffixes(name)[1:]) for name in probes}


def test_the_table_names_every_file(real_list):
    assert {path.name for path in real_list(".").iterdir()} == {*FILES, *BROWSER_LISTS}


@pytest.mark.parametrize("name", FILES)
def test_counts(real_list, name):
    assert counts(real_list(name)) == FILES[name][1]


@pytest.mark.parametrize("name", FILES)
def test_entries_match_and_their_neighbours_do_not(real_list, name):
    path, kind = real_list(name), FILES[name][0]
    spans, names, urls = split_by_kind(entries(path, kind))
    expected = address_verdicts(spans) | name_verdicts(names, kind)
    expected |= dict.fromkeys(sample(urls), True)
    action = "allow" if kind == "exceptions" else "drop"

    answers = why([Listed(action, path)], expected)
    found = {query: answer.verdict for query, answer in zip(expected, answers, strict=True)}
    assert found
    assert {
        query: verdict
        for query, verdict in found.items()
        if verdict not in ((action,) if expected[query] else ("pass", "spared"))
    } == {}


@pytest.mark.parametrize("name", BROWSER_LISTS)
def test_every_browser_rule_is_used_or_skipped(real_list, name):
    assert counts(real_list(name)) == BROWSER_LISTS[name]


@pytest.mark.parametrize("name", BROWSER_LISTS)
def test_plain_browser_rules_block_unless_excepted(real_list, name):
    path = real_list(name)
    excepted = set(entries(path, "exceptions"))
    _, names, _ = split_by_kind(entries(path, "adblock"))
    blocked = [name for name in names if "*" not in name and excepted.isdisjoint(suffixes(name))]
    assert_verdicts(path, {"drop": " ".join(blocked)})


@pytest.mark.parametrize(
    "name, dropped, passed",
    [
        (
            "adblock-adguard-dns.txt",
            "lapsebreak.com deloton.com pixel.wp.pl mine.torrent.pw pxlk9.net",
            "rcdn.pro stat.tiara omniture.walmart.com core.crazyegg.com",
        ),
        ("adblock-easylist.txt", "http://akamaihd.net/lmedianet.js", "akamaihd.net google.com"),
        ("adblock-hagezi-spam-tlds.txt", "a.actor a.africa", "nation.africa www.nation.africa"),
        ("abusech-urlhaus.csv", "", "117.209.87.242 https://urlhaus.abuse.ch/url/3520667/"),
        ("url-phishtank.csv", "", "http://www.phishtank.com/phish_detail.php?phish_id=8504226"),
        ("url-urlhaus.txt", "http://61.3.159.173/Mozi.a", "61.3.159.173 crittersbythebay.com"),
        ("url-openphish.txt", "api.msuto.com", "msuto.com x.api.msuto.com netlify.app"),
        ("hosts-stevenblack.txt", "", "localhost.localdomain 255.255.255.255 ff02::1"),
        ("dshield-block.txt", "151.243.11.200", "rasana.net"),
    ],
)
def test_traps(real_list, name, dropped, passed):
    assert_verdicts(real_list(name), {"drop": dropped, "pass": passed})


def test_all_lists_together_leave_shared_hosts_and_publishers_alone(real_list):
    names = [name for name, (_, holds) in FILES.items() if holds.names or holds.urls]
    lists = [
        Listed("drop", real_list(name))
        for name in [*names, *BROWSER_LISTS]
        if not name.startswith("benign-")
    ]
    hosts = f"{SHARED_HOSTS} {PUBLISHERS}".split()
    assert_verdicts(lists, {"pass": " ".join(hosts + [f"https://{host}/" for host in hosts])})
