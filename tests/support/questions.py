# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Asking `check` and `why` about lists, which needs no interface."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from .model import Listed
from .process import Argument, run


class Counts(NamedTuple):
    addresses: int = 0
    names: int = 0
    urls: int = 0
    exceptions: int = 0
    skipped: int = 0
    rejected: int = 0


class Answer(NamedTuple):
    query: str
    verdict: str
    origin: str
    entry: str


def parse_answers(output: str) -> list[Answer]:
    return [Answer(*line.split("\t")) for line in output.split("\n")[:-1]]


def report(*arguments: Argument) -> dict[str, int]:
    """What `check --json` says of one list."""
    [only] = json.loads(run("bloomxdp", "check", "--json", *arguments).stdout)["lists"]
    return dict(only)


def counts(*arguments: Argument) -> Counts:
    reported = report(*arguments)
    return Counts(*(reported[field] for field in Counts._fields))


def why(lists: Path | Sequence[Listed], queries: Iterable[str]) -> list[Answer]:
    """Ask several lists, or one drop list."""
    asked = list(queries)
    options: list[Argument] = []
    for action, path in [Listed("drop", lists)] if isinstance(lists, Path) else lists:
        options += ["--list" if action == "drop" else f"--{action}", path]
    result = run("bloomxdp", "why", *options, "-", input="".join(f"{q}\n" for q in asked))
    answers = parse_answers(result.stdout)
    assert len(answers) == len(asked)
    return answers


def assert_verdicts(lists: Path | Sequence[Listed], expected: dict[str, str]) -> None:
    """Each verdict maps to the queries that must get it, separated by spaces."""
    wanted = {query: verdict for verdict, queries in expected.items() for query in queries.split()}
    answers = zip(wanted, why(lists, wanted), strict=True)
    assert {query: answer.verdict for query, answer in answers} == wanted
