# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Pulls the entries out of a published list, given a pattern for that one file.

The product has to recognise a format by itself. These patterns are told the format, and know
only what the real files hold.
"""

import re
from collections.abc import Iterator
from pathlib import Path

HOST = r"[\w-]+(?:\.[\w-]+)+"
QUAD = r"\d+\.\d+\.\d+\.\d+"
FIRST_WORD = r"\s*([^\s#;,]+).*"
RANGE = rf"({QUAD})\s*[-\t]\s*({QUAD})"
PATTERNS = {
    "plain": FIRST_WORD,
    "wildcard": r"\*\.(.+)",
    "json": r'\{"cidr":"([^"]+)".*',
    "tor": r"ExitAddress (\S+) .*",
    "ipset": r"add \S+ (\S+)",
    "ranges": rf"{RANGE}\s.*",
    "peerguardian": rf".*:{RANGE}\s*",
    "qbittorrent": r"([^-]+)(?:-(.+))?",
    "csv-address": rf'[^#,]*,"?({QUAD})"?,.*',
    "urlhaus": r'"\d+","[^"]*","(.*?)","o(?:n|ff)line".*',
    "phishtank": r'\d+,"?(.*?)"?,http://www.phishtank.com/phish_detail.*',
    "urls": r"(http.*)",
    "hosts": r"\s*0\.0\.0\.0\s+(?!0\.0\.0\.0$)([^#]+).*",
    "dnsmasq": r"\w+=/([^/]+)/.*",
    "unbound": r'local-zone: "(.+?)\.?" \w+',
    "rpz": r"(\S+) CNAME \.",
    "adblock": r"\|\|((?:\*\.)?[\w.-]+\w(?:/[^*^]*)?)\^(?:\$all|\$denyallow=.*)?",
    "exceptions": rf"@@\|\|?({HOST})\^?\|?",
}


def unpadded(address: str) -> str:
    return re.sub(r"\b0+(?=\d)", "", address)


def entries(path: Path, kind: str) -> Iterator[str]:
    """Addresses, CIDRs, `first-last` ranges, names and URLs, with `*.` kept where it narrows."""
    pattern = re.compile(PATTERNS[kind])
    for line in path.read_text(encoding="utf-8-sig", errors="replace").split("\n"):
        if not (match := pattern.fullmatch(line.rstrip())):
            continue
        if kind == "hosts":
            yield from match[1].split()
        elif match.lastindex == 2:
            yield f"{unpadded(match[1])}-{unpadded(match[2])}"
        else:
            yield match[1]
