# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The time that `why` takes to answer from the loaded filter."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import product
from addresses import random_list
from loading import MILLION, median_ms
from names import name_list
from table import Lines, Row, Table, at_most

ENTRIES = 10 * MILLION


def check_answers(answers: str, listed: int, unlisted: int) -> None:
    found = answers.count("\tdrop\t"), answers.count("\tpass\t")
    if found != (listed, unlisted):
        sys.exit(f"wrong verdicts: (drop, pass) are {found}, not {(listed, unlisted)}")


def measure(make_list: Callable[[], Path], unlist: Callable[[int, str], str]) -> Lines:
    """`unlist` makes a query that no entry covers, from a number and an entry."""
    path, queries = make_list(), Path("queries")
    with path.open() as file:
        listed = [line.strip() for line in islice(file, MILLION // 2)]
    queries.write_text("".join(f"{entry}\n{unlist(n, entry)}\n" for n, entry in enumerate(listed)))
    ask_one = partial(product.bloomxdp, "why", listed[0])
    ask_all = partial(product.bloomxdp, "why", "-", stdin=queries)
    with product.loaded(path):
        check_answers(ask_one(), 1, 0)
        ms = median_ms(ask_one)
        yield ["One, listed", f"{ms:.1f} ms", *at_most(ms, 30, " ms")]
        check_answers(ask_all(), len(listed), len(listed))
        yield ["A million on stdin, half listed", f"{median_ms(ask_all):.0f} ms", "none", ""]


def address_list() -> Path:
    return random_list(4, ENTRIES).files[0]


def reserved_address(number: int, _entry: str) -> str:
    return f"240.{number >> 16}.{number >> 8 & 255}.{number & 255}"


def reserved_name(_number: int, entry: str) -> str:
    return f"{entry}.test"


TABLE = Table(
    "`bloomxdp why` with 10M entries loaded, from start to exit.",
    ["Queries", "Time", "Target", "Result"],
    [
        Row("why-ipv4", partial(measure, address_list, reserved_address)),
        Row("why-names", partial(measure, partial(name_list, ENTRIES), reserved_name)),
    ],
)
