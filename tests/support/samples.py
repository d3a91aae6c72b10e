# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A small list in each format, with what it holds and the verdicts that it must give."""

from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from .questions import Counts, assert_verdicts, counts


class Sample(NamedTuple):
    indented: str
    holds: Counts
    dropped: str
    passed: str

    @property
    def text(self) -> str:
        return dedent(self.indented).strip("\n") + "\n"

    def assert_read_from(self, path: Path) -> None:
        assert_verdicts(path, {"drop": self.dropped, "pass": self.passed})
        assert counts(path) == self.holds


SAMPLES = {
    "addresses": Sample(
        """
        192.0.2.1
        192.0.2.16/28
        192.0.2.40-192.0.2.42
        2001:db8::a
        2001:db8:f::/48
        """,
        Counts(addresses=5),
        "192.0.2.1 192.0.2.31 192.0.2.41 2001:db8::a 2001:db8:f::1",
        "192.0.2.2 192.0.2.32 192.0.2.43 2001:db8::b",
    ),
    "spamhaus": Sample(
        """
        ; Spamhaus DROP List - (c) https://publisher.example/
        198.18.0.0/24 ; SBL1
        2001:db8:1::/48 ; SBL2
        """,
        Counts(addresses=2),
        "198.18.0.255 2001:db8:1::1",
        "198.18.1.0 publisher.example",
    ),
    "spamhaus-json": Sample(
        """
        {"cidr":"198.18.2.0/24","sblid":"SBL1","rir":"arin"}
        {"rir": null, "cidr": "2001:db8:2::\\/48"}
        {"type":"metadata","timestamp":1,"records":2,"terms":"https://publisher.example/"}
        """,
        Counts(addresses=2),
        "198.18.2.255 2001:db8:2::1",
        "198.18.3.0 publisher.example",
    ),
    "ipsum": Sample(
        """
        # IP\tnumber of (black)lists
        198.18.4.1\t10
        198.18.4.3\t24
        """,
        Counts(addresses=2),
        "198.18.4.1 198.18.4.3",
        "198.18.4.2",
    ),
    "dshield": Sample(
        """
        Start\tEnd\tNetmask\tAttacks\tName\tCountry\temail
        198.18.6.0\t198.18.6.255\t24\t170\tNET-AS net.example, Inc.\tUS\tabuse@publisher.example
        198.018.008.000\t198.018.008.255\t24\t169\t-\t-\t-
        """,
        Counts(addresses=2),
        "198.18.6.0 198.18.6.255 198.18.8.77",
        "198.18.7.0 net.example publisher.example",
    ),
    "tor": Sample(
        """
        ExitNode 0123456789ABCDEF0123456789ABCDEF01234567
        Published 2024-03-11 13:07:19
        LastStatus 2024-03-12 08:00:00
        ExitAddress 198.18.10.1 2024-03-12 08:10:51
        ExitAddress 198.18.10.3 2024-03-12 08:10:51
        """,
        Counts(addresses=2),
        "198.18.10.1 198.18.10.3",
        "198.18.10.2",
    ),
    "peerguardian": Sample(
        """
        Some Company, Inc:198.18.12.0-198.18.12.9
        Office #2; floor: 3:198.18.12.20-198.18.12.29
        198.18.13.1 scanner:198.18.12.40-198.18.12.49
        label.example:198.18.12.60-198.18.12.69
        http://label.example/x:198.018.012.080-198.018.012.089
        198.18.13.0-198.18.13.9:198.18.12.100-198.18.12.109
        """,
        Counts(addresses=6),
        "198.18.12.9 198.18.12.25 198.18.12.45 198.18.12.65 198.18.12.85 198.18.12.105",
        "198.18.12.10 198.18.13.1 label.example",
    ),
    "emule": Sample(
        """
        198.018.014.000 - 198.018.014.010 , 000 , label:AS64496
        198.18.14.20 - 198.18.14.29 , 100 , label.example
        198.18.14.40 - 198.18.14.40 , 0 ,
        """,
        Counts(addresses=3),
        "198.18.14.10 198.18.14.25 198.18.14.40",
        "198.18.14.11 198.18.14.41 label.example",
    ),
    "ipset": Sample(
        """
        create bad hash:net family inet hashsize 1024 maxelem 65536 timeout 600 comment
        add bad 198.18.16.0/24
        add bad 198.18.18.1 timeout 300 comment "seen with 198.18.18.2"
        create bad6 hash:net family inet6
        add bad6 2001:db8:3::/48
        """,
        Counts(addresses=3),
        "198.18.16.255 198.18.18.1 2001:db8:3::1",
        "198.18.17.0 198.18.18.2",
    ),
    "csv-addresses": Sample(
        """
        first_seen_utc,dst_ip,dst_port,as_name,malware
        2021-01-17 07:44:46,198.18.20.1,4643,net.example,Dridex
        2021-01-18 07:44:46,2001:db8:4::1,443,NET-AS,win.qakbot
        """,
        Counts(addresses=2),
        "198.18.20.1 2001:db8:4::1",
        "198.18.20.2 net.example win.qakbot",
    ),
    "csv-urls": Sample(
        """
        id,dateadded,url,url_status,urlhaus_link,reporter
        1,2025-04-21 12:35:06,http://csv.test/a.exe,online,https://publisher.example/1/,r.example
        2,2025-04-21 12:35:07,http://198.18.22.1:81/i,online,https://publisher.example/2/,someone
        """,
        Counts(urls=2),
        "http://csv.test/a.exe http://198.18.22.1/i",
        "csv.test 198.18.22.1 https://publisher.example/1/ r.example",
    ),
    "csv-names": Sample(
        """
        reporter,domain,added
        r.example,one.csv.test,2024-01-01
        someone,two.csv.test,2024-01-02
        """,
        Counts(names=2),
        "one.csv.test x.two.csv.test",
        "r.example csv.test",
    ),
    "hosts": Sample(
        """
        127.0.0.1 localhost localhost.localdomain
        255.255.255.255 broadcasthost
        ::1 ip6-localhost ip6-loopback
        fe80::1%lo0 localhost
        ff02::1 ip6-allnodes
        0.0.0.0 0.0.0.0
        0.0.0.0 one.hosts.test # not comment.example
        127.0.0.1\ttwo.hosts.test three.hosts.test
        :: four.hosts.test
        """,
        Counts(names=4),
        "one.hosts.test two.hosts.test three.hosts.test four.hosts.test",
        "x.one.hosts.test comment.example 127.0.0.1 255.255.255.255 ff02::1 localhost.localdomain",
    ),
    "domains": Sample(
        """
        one.plain.test
        *.two.plain.test
        .three.plain.test
        0.0.0.0.plain.test
        bücher.plain.test
        """,
        Counts(names=5),
        "x.one.plain.test two.plain.test three.plain.test 0.0.0.0.plain.test bücher.plain.test",
        "plain.test 0.0.0.0",
    ),
    "adblock": Sample(
        """
        [Adblock Plus 2.0]
        ! Homepage: https://publisher.example/
        ||one.adblock.test^
        ||two.adblock.test^$important
        @@||ok.one.adblock.test^|
        ||three.adblock.test^$third-party
        four.adblock.test##.ad
        ||five.adblock.test/a.exe^$all
        ||198.18.24.1^
        """,
        Counts(addresses=1, names=2, urls=1, exceptions=1, skipped=2),
        "x.one.adblock.test two.adblock.test http://five.adblock.test/a.exe 198.18.24.1",
        "ok.one.adblock.test three.adblock.test four.adblock.test five.adblock.test",
    ),
    "dnsmasq": Sample(
        """
        address=/one.dnsmasq.test/#
        address=/two.dnsmasq.test/0.0.0.0
        local=/three.dnsmasq.test/
        server=/four.dnsmasq.test/
        address=/five.dnsmasq.test/six.dnsmasq.test/::
        """,
        Counts(names=6),
        "x.one.dnsmasq.test two.dnsmasq.test three.dnsmasq.test four.dnsmasq.test six.dnsmasq.test",
        "dnsmasq.test 0.0.0.0",
    ),
    "unbound": Sample(
        """
        server:
          local-zone: "one.unbound.test." always_null
          local-zone: "two.unbound.test" always_nxdomain
          local-zone: three.unbound.test refuse
        """,
        Counts(names=3),
        "x.one.unbound.test two.unbound.test three.unbound.test",
        "unbound.test",
    ),
    "rpz": Sample(
        """
        $TTL 300
        @ SOA localhost. root.localhost. 1 43200 3600 86400 300
          NS  localhost.
        one.rpz.test CNAME .
        *.two.rpz.test 300 IN CNAME . ; comment
        ok.two.rpz.test CNAME rpz-passthru.
        """,
        Counts(names=2, exceptions=1),
        "one.rpz.test x.two.rpz.test",
        "x.one.rpz.test two.rpz.test ok.two.rpz.test root.localhost",
    ),
    "urls": Sample(
        """
        http://one.url.test/a.exe
        https://two.url.test/
        https://three.url.test/kit/?id=1
        """,
        Counts(urls=3),
        "http://one.url.test/a.exe two.url.test http://three.url.test/kit/?id=1",
        "one.url.test x.two.url.test http://three.url.test/kit/",
    ),
}


def joined(samples: list[Sample]) -> Sample:
    """The samples in one file. No two of them share an entry."""
    return Sample(
        "".join(sample.text for sample in samples),
        Counts(*map(sum, zip(*(sample.holds for sample in samples), strict=True))),
        " ".join(sample.dropped for sample in samples),
        " ".join(sample.passed for sample in samples),
    )
