# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Which URLs an entry covers, and how both sides are canonicalised."""

import os
import re
from random import Random

import pytest
from support import random_names as make
from support.model import Listed
from support.name_model import Subject
from support.process import run
from support.questions import Counts, assert_verdicts, counts, parse_answers, report, why

DEEP = "http://a.test" + "/d" * 12


@pytest.fixture
def vectors(real_list):
    def read(name):
        lines = real_list(f"../vectors/safebrowsing-{name}.tsv").read_text().splitlines()
        rows = [line.split("\t") for line in lines if not line.startswith("# ")]
        assert rows
        return rows

    return read


def unescape(text):
    return text.encode().decode("unicode_escape").encode("latin-1")


def verdict(path, query):
    """Asked as an argument, since a vector may hold a newline."""
    command = ("bloomxdp", "why", "--list", path, "--", os.fsdecode(query))
    answers = parse_answers(run(*command, status=None, errors="replace").stdout)
    return "".join(answer.verdict for answer in answers)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize(
    "makers", [[make.url], [make.url, make.url, make.plain, make.adblock]], ids=["alone", "mixed"]
)
def test_random_lists_match_the_model(tmp_path, makers, seed):
    random = Random(seed)
    subjects = make.URLS + [Subject(host) for host in make.URL_HOSTS]
    make.assert_why_matches_model(random, make.random_lists(random, tmp_path, makers), subjects)


@pytest.mark.parametrize(
    "entry, dropped, passed",
    [
        (
            "https://a.test:8443/x#top",
            "http://a.test/x ftp://A.test:21/X?q a.test/x http://u:p@a.test/x#other",
            "a.test http://a.test/ http://a.test/x/ http://a.test/xy http://b.a.test/x",
        ),
        ("http://a.test/x?q=1", "http://a.test/x?Q=1", "http://a.test/x http://a.test/x?q=1&r"),
        ("http://a.test/x/", "http://a.test/x/ http://a.test/x/y/z?q", "http://a.test/x a.test"),
        ("http://a.test/x/?q", "http://a.test/x/?q", "http://a.test/x/ http://a.test/x/y?q"),
        ("http://a.test/", "a.test http://a.test/x", "b.a.test http://b.a.test/"),
        ("http://a.test", "a.test http://a.test/x", "b.a.test"),
        ("http://a.test/?q", "http://a.test/?q http://a.test?q", "a.test http://a.test/"),
        ("a.test/x", "http://a.test/x", "a.test"),
        ("http://b.test@a.test/x", "http://a.test/x", "b.test http://b.test/x"),
        ("http://a.test/x@b.test/", "http://a.test/x@b.test/", "a.test b.test"),
        ("http://a.test/x,y;z", "http://a.test/x,y;z", "http://a.test/x http://a.test/x,y"),
        ("http://a.test/,x", "http://a.test/,x", "a.test"),
        ("http://a.test/;x", "http://a.test/;x", "a.test"),
        ("http://a.test/$x|y", "http://a.test/$x|y", "a.test"),
        ("http://a.test/%23x", "http://a.test/%23x", "a.test"),
        ("http://a.test/é", "http://a.test/%C3%A9", "http://a.test/e"),
        ("http://192.0.2.1/x", "http://192.0.2.1:81/x http://0xc0000201/x", "192.0.2.1"),
        ("http://192.0.2.1:81/", "http://192.0.2.1/x", "192.0.2.1"),
        ("http://192.0.2.010/x", "http://192.0.2.8/x", "http://192.0.2.10/x"),
        ("http://[2001:DB8:0::1]:81/x", "http://[2001:db8::1]/x", "2001:db8::1"),
        ("||a.test/x^$all", "http://a.test/x", "a.test http://a.test/y"),
        (f"{DEEP}/", f"{DEEP}/x/y", f"{DEEP} {DEEP[:-2]}/x"),
        (f"{DEEP}/{'x' * 2400}", f"{DEEP}/{'x' * 2400}", f"{DEEP}/{'x' * 2399}y"),
    ],
    ids=lambda value: value[:24],
)
def test_what_an_entry_covers(write_list, entry, dropped, passed):
    path = write_list("list", entry)
    assert counts(path) == Counts(urls=1)
    assert_verdicts(path, {"drop": dropped, "pass": passed})


def test_https_entries_with_a_path_are_counted(write_list):
    entries = ("https://a.test/x", "HTTPS://a.test/?q", "https://b.test/", "http://a.test/y")
    reported = report(write_list("list", *entries))
    assert (reported["urls"], reported["https_urls"]) == (4, 2)


def test_a_literal_host_is_judged_as_an_address_first(write_list):
    urls, addresses = write_list("urls", "http://192.0.2.1/x"), write_list("hosts", "192.0.2.1")
    [answer] = why([Listed("drop", urls), Listed("drop", addresses)], ["http://192.0.2.1/x"])
    assert answer[1:3] == ("drop", f"{addresses}:1")


@pytest.mark.parametrize(
    "blocked, allowed",
    [("http://192.0.2.1/x", "192.0.2.1"), ("192.0.2.1", "http://192.0.2.1/x")],
)
def test_an_allowed_entry_lifts_only_its_own_kind(write_list, blocked, allowed):
    lists = [Listed("drop", write_list("d", blocked)), Listed("allow", write_list("a", allowed))]
    assert_verdicts(lists, {"drop": "http://192.0.2.1/x"})


def test_safe_browsing_queries_match_their_canonical_form(vectors, write_list):
    missed = [
        written
        for written, canonical in vectors("canonical-url")
        if canonical != "INVALID"
        and verdict(write_list("list", canonical), unescape(written)) != "drop"
    ]
    assert missed == []


def test_safe_browsing_entries_match_their_canonical_form(vectors, tmp_path):
    path, missed = tmp_path / "list", []
    for written, canonical in vectors("canonical-url"):
        # A list line cannot hold blanks or control bytes, and needs a scheme before an odd host.
        if canonical == "INVALID" or re.search(r"\\t|\\x01|// |^%", written):
            continue
        path.write_bytes(unescape(written) + b"\n")
        query = "".join(written.partition("?")[1:])
        if verdict(path, canonical + query) != "drop":
            missed.append(written)
    assert missed == []


def test_safe_browsing_urls_with_no_host_are_invalid(vectors, write_list):
    path = write_list("list", "google.com")
    queries = [written for written, canonical in vectors("canonical-url") if canonical == "INVALID"]
    assert {query: verdict(path, query) for query in queries} == dict.fromkeys(queries, "invalid")


def test_safe_browsing_address_hosts(vectors, write_list):
    wrong = []
    for host, address in vectors("ip-hosts"):
        listed = "0.0.0.0/0" if address == "NOT-AN-IP" else f"http://{address}/x"
        dropped = verdict(write_list("list", listed), f"http://{host}/x") == "drop"
        if dropped != (address != "NOT-AN-IP"):
            wrong.append(host)
    assert wrong == []


def test_safe_browsing_expressions_match_on_the_exact_host_only(vectors, write_list):
    for url, expressions in vectors("expressions"):
        host = url.split("://")[-1].split("/")[0]
        for expression in set(expressions.split()) - {"INVALID"}:
            expected = "drop" if expression.startswith(f"{host}/") else "pass"
            assert verdict(write_list("list", f"http://{expression}"), url) == expected, expression
