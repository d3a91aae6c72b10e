# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The documented name and URL rules, written as plainly as they can be.

The model never parses a list: each rule is made together with the line that means it. It tries
every rule against every query, so it has no algorithm in common with the product.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .model import STRONGEST_FIRST, Listed


class Subject(NamedTuple):
    """A canonical name, with a path and a query if it comes from a URL."""

    host: str
    path: str = ""
    query: str = ""

    def __str__(self) -> str:
        if not self.path:
            return self.host
        return f"http://{self.host}{self.path}" + (f"?{self.query}" if self.query else "")


def is_within(name: str, zone: str) -> bool:
    return f".{name}".endswith(f".{zone}")


class Rule(NamedTuple):
    text: str
    subject: Subject
    # For a name: "exact", "zone" (with its subdomains) or "below" (subdomains only).
    reach: str = "exact"
    # "block", "important", "exception", "passthru", or "badfilter" with the text that it cancels.
    role: str = "block"
    cancels: str = ""
    denyallow: tuple[str, ...] = ()

    def covers(self, asked: Subject) -> bool:
        if any(is_within(asked.host, zone) for zone in self.denyallow):
            return False
        return self.covers_host(asked.host) and self.covers_path(asked)

    def covers_host(self, host: str) -> bool:
        if host == self.subject.host:
            return self.reach != "below"
        return self.reach != "exact" and is_within(host, self.subject.host)

    def covers_path(self, asked: Subject) -> bool:
        _, path, query = self.subject
        if query:
            return (asked.path, asked.query) == (path, query)
        if path in ("", "/"):
            return True
        return asked.path.startswith(path) if path.endswith("/") else asked.path == path

    def lifts(self, block: "Rule") -> bool:
        """Whether this rule overrides a block of the same list, where both cover a query."""
        if self.role == "passthru":
            return is_within(self.subject.host, block.subject.host)
        return self.role == "exception" and block.role != "important"


class RuleList(NamedTuple):
    action: str
    path: Path
    rules: Sequence[Rule]

    def write(self) -> Listed:
        self.path.write_text("".join(f"{rule.text}\n" for rule in self.rules), encoding="utf-8")
        return Listed(self.action, self.path)

    def deciding_lines(self, asked: Subject) -> list[int]:
        cancelled = {rule.cancels for rule in self.rules}
        covering = {
            line: rule
            for line, rule in enumerate(self.rules, 1)
            if rule.role != "badfilter" and rule.text not in cancelled and rule.covers(asked)
        }
        if self.action == "allow":
            return list(covering)
        return [
            line
            for line, rule in covering.items()
            if rule.role in ("block", "important")
            and not any(other.lifts(rule) for other in covering.values())
        ]


class Judgement(NamedTuple):
    verdict: str
    # Each LIST:LINE that may be given as the cause.
    origins: tuple[str, ...] = ()


def judge(lists: Sequence[RuleList], asked: Subject) -> Judgement:
    for item in sorted(lists, key=lambda item: STRONGEST_FIRST.index(item.action)):
        if lines := item.deciding_lines(asked):
            return Judgement(item.action, tuple(f"{item.path}:{line}" for line in lines))
    return Judgement("pass")
