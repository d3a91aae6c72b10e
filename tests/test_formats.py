# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Each list format, as its own documentation defines it."""

import gzip
import io
import lzma
import subprocess
import zipfile

import pytest
from support.process import run
from support.questions import Counts, assert_verdicts, counts, parse_answers
from support.samples import SAMPLES, Sample, joined

MIXED = joined(list(SAMPLES.values()))
ADDRESS, NAME, URL = Counts(addresses=1), Counts(names=1), Counts(urls=1)
# Entries come first, so that the line under test is neither a title nor most of its list.
CONTEXT = ["203.0.113.1", "203.0.113.2", "203.0.113.3"]


def zipped(*members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, data in enumerate(members):
            archive.writestr(f"folder/{number}.txt", data)
    return output.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "zstd": lambda data: subprocess.check_output(["zstd", "--quiet"], input=data),
    "zip": zipped,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_format(write_list, name):
    SAMPLES[name].assert_read_from(write_list("list", SAMPLES[name].text))


@pytest.mark.parametrize("first", SAMPLES)
def test_any_format_can_follow_another(write_list, first):
    misread = []
    # Under an Adblock header, "*.name" and ".name" are fragments.
    for second in sorted(set(SAMPLES) - {first, "domains" if first == "adblock" else first}):
        both = joined([SAMPLES[first], SAMPLES[second]])
        if (found := counts(write_list("list", both.text))) != both.holds:
            misread.append((second, found, both.holds))
    assert misread == []


def test_all_formats_in_one_file(write_list):
    MIXED.assert_read_from(write_list("list", MIXED.text))


def test_all_formats_loaded(bloomxdp, eth0, write_list):
    eth0.load(*(write_list(name, sample.text) for name, sample in SAMPLES.items()))
    for verdict, queries in ("drop", MIXED.dropped), ("pass", MIXED.passed):
        answers = parse_answers(bloomxdp("why", *queries.split()).stdout)
        assert [answer[:2] for answer in answers] == [(query, verdict) for query in queries.split()]
    assert eth0.dropped("198.18.6.77", "198.18.22.1", "198.18.24.1") == [
        "198.18.6.77",
        "198.18.24.1",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("packer", PACKERS)
def test_packed(tmp_path, packer, encoding):
    sample = joined([SAMPLES[name] for name in ("addresses", "hosts", "csv-urls", "adblock")])
    (tmp_path / "list").write_bytes(PACKERS[packer](sample.text.encode(encoding)))
    sample.assert_read_from(tmp_path / "list")


@pytest.mark.parametrize("packer", ["gzip", "xz", "zstd"])
def test_packed_streams_joined_end_to_end(tmp_path, packer):
    (tmp_path / "list").write_bytes(PACKERS[packer](b"a.test\n") + PACKERS[packer](b"b.test\n"))
    assert_verdicts(tmp_path / "list", {"drop": "a.test b.test"})


def test_gzip_within_gzip(tmp_path):
    (tmp_path / "list").write_bytes(gzip.compress(gzip.compress(b"a.test\n")))
    assert_verdicts(tmp_path / "list", {"drop": "a.test"})


def test_every_member_of_a_zip_is_read(tmp_path):
    (tmp_path / "list").write_bytes(zipped(b"a.test", b"b.test"))
    assert_verdicts(tmp_path / "list", {"drop": "a.test b.test"})


@pytest.mark.parametrize(
    "text, holds, dropped, passed",
    [
        ("192.0.2.1:8080", ADDRESS, "192.0.2.1", "192.0.2.2"),
        ("[2001:db8::1]:443", ADDRESS, "2001:db8::1", "2001:db8::1:443"),
        ("192.0.2.0/255.255.255.128", ADDRESS, "192.0.2.127", "192.0.2.128"),
        ("192.0.2.0 255.255.255.128", ADDRESS, "192.0.2.127", "192.0.2.128"),
        ("192.000.002.010:80", ADDRESS, "192.0.2.10", "192.0.2.8"),
        ("192.0.2.1;SBL1", ADDRESS, "192.0.2.1", ""),
        ("192.0.2.1#4#2#Malicious Host#US#Town#1.0,2.0#3", ADDRESS, "192.0.2.1", ""),
        ("192.0.2.1 # 2024-01-01, host.example, US", ADDRESS, "192.0.2.1", "host.example"),
        ("192.0.2.1\t\t# 2024-01-01 10:00:00\t\t25\t1234", ADDRESS, "192.0.2.1", ""),
        ("192.0.2.0 , 192.0.2.9 , 000 , label", ADDRESS, "192.0.2.9", "192.0.2.10"),
        ("192.0.2.0 - 192.0.2.9 , 200 , allowed", Counts(skipped=1), "", "192.0.2.5"),
        ("label:192.0.2.0 - 192.0.2.9", ADDRESS, "192.0.2.9", "192.0.2.10"),
        ("[label] @@||x:192.0.2.0-192.0.2.9", ADDRESS, "192.0.2.9", "192.0.2.10"),
        ("add it, Inc:192.0.2.0-192.0.2.9", ADDRESS, "192.0.2.9", "192.0.2.10"),
        ("# label:192.0.2.0-192.0.2.9", Counts(), "", "192.0.2.9"),
        ("add set 192.0.2.0-192.0.2.9", ADDRESS, "192.0.2.9", "192.0.2.10"),
        ("add set 192.0.2.1 packets 0 bytes 0", ADDRESS, "192.0.2.1", ""),
        ("0.0.0.0 a.test#comment", NAME, "a.test", ""),
        ("::1 a.test", NAME, "a.test", "::1"),
        ("0 a.test", NAME, "a.test", "x.a.test"),
        ("0.0.0.0 localhost.a.test", NAME, "localhost.a.test", ""),
        ("127.0.0.1 localhost a.test", NAME, "a.test", "127.0.0.1"),
        ("a.test # see b.test", NAME, "a.test", "b.test"),
        ("1.2.3.4.a.test", NAME, "1.2.3.4.a.test", "1.2.3.4"),
        ("192.0.2.1-a.test", NAME, "192.0.2.1-a.test", "192.0.2.1"),
        ("dead.beef.cafe", NAME, "dead.beef.cafe", ""),
        ("||a.test^|", NAME, "x.a.test", ""),
        ("||a.test^$all", NAME, "x.a.test", ""),
        ("||a.test$important", NAME, "x.a.test", ""),
        ("||a.test", NAME, "x.a.test", "a.tests"),
        ("||a.test.^", NAME, "a.test", ""),
        ("|a.test^", NAME, "a.test", "x.a.test"),
        ("://a.test^", NAME, "a.test", "x.a.test"),
        ("||192.0.2.1^$all", ADDRESS, "192.0.2.1", ""),
        ("||[2001:db8::1]^", ADDRESS, "2001:db8::1", ""),
        ("address=/a.test/", NAME, "x.a.test", ""),
        ("address=/.a.test/127.0.0.1", NAME, "x.a.test", "127.0.0.1"),
        ("address=/a.test/0.0.0.0 # comment", NAME, "a.test", ""),
        ('local-zone: "a.test" static', NAME, "x.a.test", ""),
        ('local-zone:"a.test" deny # comment', NAME, "x.a.test", ""),
        ('local-data: "a.test. IN A 0.0.0.0"', NAME, "a.test", "x.a.test"),
        ("a.test CNAME *.", NAME, "a.test", "x.a.test"),
        ("a.test\tIN\t1h\tCNAME\trpz-drop.", NAME, "a.test", "x.a.test"),
        ("a.test A 0.0.0.0", NAME, "a.test", "x.a.test"),
        ("$ORIGIN rpz.example.\na.test.rpz.example. CNAME .", NAME, "a.test", "rpz.example"),
        ("$ORIGIN rpz.example.\na.test CNAME .", NAME, "a.test", "a.test.rpz.example"),
        (
            "@ IN SOA ns.example. admin.example. (\n 1 ; serial\n 3600\n 600\n 86400\n 60 )\n"
            "@ IN NS ns.example.\na.test CNAME .",
            NAME,
            "a.test",
            "ns.example admin.example",
        ),
        (
            "  SOA ns.example. admin.example. (\n 1 ; serial\n 3600\n 600\n 86400\n 60 )\n"
            "a.test CNAME .",
            NAME,
            "a.test",
            "ns.example admin.example",
        ),
        (
            "rpz.example. 60 IN SOA ns.example. admin.example. 1 2 3 4 5\n"
            "rpz.example. 60 IN NS ns.example.\na.test.rpz.example. 60 IN CNAME .",
            NAME,
            "a.test",
            "rpz.example ns.example",
        ),
    ],
)
def test_other_ways_to_write_an_entry(write_list, text, holds, dropped, passed):
    holds = holds._replace(addresses=holds.addresses + len(CONTEXT))
    Sample(text, holds, dropped, passed).assert_read_from(write_list("list", *CONTEXT, text))


FEEDS = {
    "commented-header": Sample(
        """
        # id,dateadded,url,url_status,tags,urlhaus_link,reporter
        "1","2025-04-21","http://a.test/x,y","online","a,""b"",c","https://p.example/1/","r"
        """,
        URL,
        "http://a.test/x,y",
        "http://a.test/x https://p.example/1/",
    ),
    "threatfox": Sample(
        """
        # "first_seen_utc","ioc_id","ioc_value","ioc_type","fk_malware","reference"
        "2024-01-01 10:00:00", "1", "192.0.2.1:443", "ip:port", "win.remcos", "https://p.example/"
        "2024-01-01 10:00:00", "2", "a.test", "domain", "win.remcos", "https://p.example/"
        "2024-01-01 10:00:00", "3", "http://b.test/x", "url", "win.remcos", "None"
        """,
        Counts(addresses=1, names=1, urls=1),
        "192.0.2.1 a.test http://b.test/x",
        "win.remcos p.example b.test",
    ),
    "publisher-link-first": Sample(
        """
        phish_detail_url,url,target
        https://p.example/1,http://a.test/x,bank.example
        """,
        URL,
        "http://a.test/x",
        "https://p.example/1 bank.example",
    ),
    "url-first": Sample(
        """
        url,added
        http://a.test/x,2024-01-01
        """,
        URL,
        "http://a.test/x",
        "a.test",
    ),
    "no-header": Sample(
        """
        2024-01-01 10:00:00,192.0.2.1,443,net.example
        2024-01-01 10:00:00,192.0.2.3,443,net.example
        """,
        Counts(addresses=2),
        "192.0.2.1 192.0.2.3",
        "net.example",
    ),
    "no-header-with-a-link": Sample(
        """
        a.test,Domain used by a botnet,2024-01-01 10:00,http://p.example/manual.txt
        b.test,Domain used by a botnet,2024-01-01 10:00,http://p.example/manual.txt
        """,
        Counts(names=2),
        "a.test b.test",
        "http://p.example/manual.txt",
    ),
    "ranked": Sample("1,a.test\n2,b.test", Counts(names=2), "a.test b.test", "c.test"),
    "range-columns": Sample(
        """
        start_ip,end_ip,country
        192.0.2.0,192.0.2.9,US
        """,
        ADDRESS,
        "192.0.2.0 192.0.2.9",
        "192.0.2.10",
    ),
    "source-and-sensor": Sample(
        """
        ip,sensor,count
        192.0.2.1,192.0.2.200,7
        """,
        ADDRESS,
        "192.0.2.1",
        "192.0.2.2 192.0.2.200",
    ),
    "line-break-in-a-cell": Sample(
        """
        ip,comment
        192.0.2.1,"scanned
        victim.example
        twice"
        192.0.2.3,once
        """,
        Counts(addresses=2),
        "192.0.2.1 192.0.2.3",
        "victim.example",
    ),
    "bad-indicator": Sample(
        """
        ip,reporter
        192.0.2.1,r.example
        192.0.2.3,r.example
        192.0.2.256,r.example
        """,
        Counts(addresses=2, rejected=1),
        "192.0.2.1 192.0.2.3",
        "r.example",
    ),
}


@pytest.mark.parametrize("name", FEEDS)
def test_only_the_indicator_column_counts(write_list, name):
    FEEDS[name].assert_read_from(write_list("list", FEEDS[name].text))


@pytest.mark.parametrize(
    "rule",
    [
        "||a.test^$third-party",
        "||a.test^$important,script",
        "||a.test^$domain=b.test|~c.test",
        "||a.test^$client=192.0.2.1",
        "||a.test^$dnstype=AAAA",
        "||a.test^$removeparam=id",
        "||a.test^$dnsrewrite=b.test",
        "||a.test/x$image",
        "||192.0.2.1^$third-party",
        "|http://a.test/$popup",
        "a.test$script",
        "a.test##.ad",
        "a.test,b.test##.ad",
        "a.test###ad",
        "a.test#@#.ad",
        "a.test#?#div:has(> .ad)",
        "a.test#$#body { color: red; }",
        "a.test#%#//scriptlet('x')",
        "a.test$$script[tag-content='x']",
        "~a.test##.ad",
        "/^a\\.test$/",
        "/a.test/",
        "||x*.a.test^",
        "||a.*.test^",
        "||a.test*.example^",
        "||a.test/*/x",
        "||a.test.",
        "-a.test/ads/*",
        "server=/a.test/192.0.2.1",
        'local-zone: "a.test" inform',
        "32.1.2.0.192.rpz-nsip CNAME .",
        "a.test.rpz-nsdname CNAME .",
        "a.test CNAME rpz-tcp-only.",
        "a.test CNAME b.test.",
    ],
)
def test_a_rule_that_cannot_be_honoured_is_skipped(write_list, rule):
    path = write_list("list", *CONTEXT, rule)
    assert_verdicts(path, {"pass": "a.test x.a.test b.test http://a.test/x 192.0.2.1"})
    assert counts(path) == Counts(addresses=len(CONTEXT), skipped=1)


@pytest.mark.parametrize(
    "line",
    [
        'local-zone: "a.test" transparent',
        'local-zone: "a.test" always_transparent',
        'local-zone: "a.test" nodefault',
        "add set 192.0.2.0/25 nomatch",
        "server=/a.test/#",
        "||192.0.2.1^$badfilter",
    ],
)
def test_a_rule_that_lets_traffic_through_blocks_nothing(write_list, line):
    assert_verdicts(write_list("list", *CONTEXT, line), {"pass": "a.test 192.0.2.1"})


@pytest.mark.parametrize("fragment", [".ads.css", "-banner.gif", ".ad.footer.", "_ad.png"])
def test_an_unanchored_fragment_of_an_adblock_list_is_no_name(write_list, fragment):
    assert counts(write_list("list", "[Adblock Plus 2.0]", fragment, "||a.test^")) == Counts(
        names=1, skipped=1
    )


@pytest.mark.parametrize(
    "line",
    [
        "attacker",
        "1.2.3",
        "1.2.3.256",
        "1.2.3.4.5",
        "192.0.2.0/255.0.255.0",
        "192.0.2.0/2x",
        "192.0.2.0 - 192.0.2.256",
        "label:192.0.2.9-192.0.2.1",
        "192.0.2.9 - 192.0.2.1 , 0 , label",
        "a..test",
        "a" * 64 + ".test",
        "a." * 126 + "test",
        "abuse@a.test",
        "http:///x",
        '{"cidr":"192.0.2.0/33"}',
        "ExitAddress 192.0.2",
    ],
    ids=lambda line: line[:40],
)
def test_a_line_that_is_not_understood_is_rejected(write_list, line):
    path = write_list("list", *CONTEXT, line)
    assert counts(path) == Counts(addresses=len(CONTEXT), rejected=1)
    result = run("bloomxdp", "check", path)
    assert f"{path}:4: " in result.stdout + result.stderr


def test_ipset_entries_are_not_widened_in_silence(bloomxdp, write_list):
    path = write_list(
        "sets",
        "add ports 192.0.2.5,tcp:22",
        "add ports 192.0.2.6 timeout 0",
        "add ports 192.0.2.7 timeout 599",
        "add friends 192.0.2.8 timeout 599",
        "add others 192.0.2.9",
    )
    addresses = [f"192.0.2.{host}" for host in range(5, 10)]
    assert bloomxdp.verdicts(addresses, "--list", path) == ["pass", *["drop"] * 4]
    assert bloomxdp.verdicts(addresses[:1], "--allow", path) == ["allow"]
    timeouts, sets = bloomxdp("check", path).stderr.splitlines()
    assert f"{path}:3: " in timeouts and "never time out" in timeouts
    assert f"{path}:4: " in sets and "another set" in sets
