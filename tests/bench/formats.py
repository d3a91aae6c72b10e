# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Lines a second through `bloomxdp check`, which reads a list, sorts it and compiles it."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import product
from addresses import random_list
from loading import MILLION, median_ms
from names import random_names
from sandbox import run
from table import Lines, Row, Table, at_least

# The values for a template's fields, for each of a number of entries.
Fields = Iterator[tuple[str, ...]]


def hosts(version: int, count: int) -> Fields:
    with random_list(version, MILLION).files[0].open() as file:
        yield from ((line.strip(),) for line in islice(file, count))


def networks(count: int, digits: int = 1) -> Fields:
    """The first three octets."""
    for (host,) in hosts(4, count):
        yield (".".join(octet.zfill(digits) for octet in host.split(".")[:3]),)


def names(count: int) -> Fields:
    return ((name,) for name in random_names(count))


@dataclass
class Format:
    fields: Callable[[int], Fields]
    template: str
    kind: str  # what `check` must count each entry as
    header: str = ""

    def write(self, path: Path, encoding: str = "utf-8") -> int:
        """Writes a million lines after the header, and returns the number of entries."""
        entries = MILLION // (self.template.count("\n") + 1)
        template = self.template + "\n"
        lines = (template.format(*fields, n=n) for n, fields in enumerate(self.fields(entries)))
        path.write_text(self.header + "".join(lines), encoding)
        return entries


ipv4 = partial(Format, partial(hosts, 4), kind="addresses")
subnets = partial(Format, networks, kind="addresses")
domains = partial(Format, names, kind="names")
urls = partial(Format, names, kind="urls")

FORMATS = {
    "ipv4": ipv4("{0}"),
    "ipv6": Format(partial(hosts, 6), "{0}", "addresses"),
    "cidr": subnets("{0}.0/24"),
    "ranges": subnets("{0}.10-{0}.200"),
    "spamhaus": subnets("{0}.0/24 ; SBL{n}"),
    "spamhaus-json": subnets('{{"cidr":"{0}.0/24","sblid":"SBL{n}","rir":"ripencc"}}'),
    "json-hosts": ipv4('{{"ip":"{0}","port":443,"malware":"QakBot"}}'),
    "ipsum": ipv4("{0}\t3"),
    "dshield": subnets(
        "{0}.0\t{0}.255\t24\t170\tEXAMPLE-AS\tUS\tabuse@example.net",
        header="Start\tEnd\tNetmask\tAttacks\tName\tCountry\temail\n",
    ),
    "tor": ipv4(
        "ExitNode {n:040X}\nPublished 2024-03-11 13:07:19\nLastStatus 2024-03-12 08:00:00\n"
        "ExitAddress {0} 2024-03-12 08:10:51"
    ),
    "peerguardian": subnets("Example Networks, Inc:{0}.0-{0}.255"),
    "emule": Format(
        partial(networks, digits=3), "{0}.000 - {0}.255 , 000 , Example Networks", "addresses"
    ),
    "ipset": ipv4("add blocklist {0}", header="create blocklist hash:ip family inet\n"),
    "csv-addresses": ipv4(
        '"2024-01-17 07:44:46","{0}","443","online","2024-03-12","QakBot"',
        header='"first_seen_utc","dst_ip","dst_port","c2_status","last_online","malware"\n',
    ),
    "csv-urls": urls(
        '"{n}","2025-04-21 12:35:06","http://{0}/files/{n}/setup.exe","online",'
        '"2025-04-21 12:35:06","malware_download","32-bit,elf,mips",'
        '"https://feed.example/url/{n}/","reporter"',
        header="# id,dateadded,url,url_status,last_online,threat,tags,link,reporter\n",
    ),
    "hosts": domains("0.0.0.0 {0}"),
    "domains": domains("{0}"),
    "wildcards": domains("*.{0}"),
    "adblock": domains("||{0}^", header="[Adblock Plus 2.0]\n"),
    "dnsmasq": domains("address=/{0}/#"),
    "unbound": domains('local-zone: "{0}." always_null', header="server:\n"),
    "rpz": domains("{0} CNAME .", header="$TTL 300\n@ SOA localhost. root.localhost. 1 2 3 4 5\n"),
    "urls": urls("http://{0}/files/{n}/setup.exe"),
}

# Each command packs the file `list` into `list.SUFFIX`.
PACKERS = {
    "gz": ["gzip"],
    "zip": ["zip", "--move", "list.zip"],
    "xz": ["xz", "--threads=0"],
    "zst": ["zstd", "--rm"],
}


def rate(path: Path, kind: str, entries: int) -> Lines:
    (report,) = json.loads(product.bloomxdp("check", "--json", path))["lists"]
    if report[kind] != entries or report["rejected"]:
        sys.exit(f"wrong counts: wrote {entries} {kind}, and check reports {report}")
    ms = median_ms(partial(product.bloomxdp, "check", path))
    line_bytes, millions = path.stat().st_size / MILLION, 1e3 / ms
    path.unlink()
    yield [f"{line_bytes:.0f}", f"{ms:.0f} ms", f"{millions:.2f}M", *at_least(millions, 2, "M")]


def as_text(form: Format, encoding: str = "utf-8") -> Lines:
    path = Path("list")
    return rate(path, form.kind, form.write(path, encoding))


def packed(form: Format, suffix: str) -> Lines:
    entries = form.write(Path("list"))
    run(*PACKERS[suffix], "list")
    return rate(Path(f"list.{suffix}"), form.kind, entries)


TABLE = Table(
    "`bloomxdp check` on a million unsorted lines, from start to exit.",
    ["Bytes a line", "Time", "Lines a second", "Target", "Result"],
    [
        *(Row(f"read-{name}", partial(as_text, form)) for name, form in FORMATS.items()),
        *(Row(f"read-ipv4.{end}", partial(packed, FORMATS["ipv4"], end)) for end in PACKERS),
        Row("read-ipv4-utf16", partial(as_text, FORMATS["ipv4"], "utf-16")),
    ],
)
