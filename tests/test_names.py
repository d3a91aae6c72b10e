# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Which names an entry covers, and which list wins."""

from random import Random

import pytest
from support import random_names as make
from support.model import Listed
from support.name_model import Subject, judge
from support.product import list_arguments
from support.questions import Counts, assert_verdicts, counts, parse_answers, why

SUBJECTS = [Subject(name) for name in make.NAMES]
DIALECTS = {
    "plain": [make.plain],
    "adblock": [make.adblock, make.adblock, make.plain],
    "badfilter": [make.adblock, make.adblock, make.cancelled],
    "denyallow": [make.adblock, make.narrowed, make.plain],
    "rpz": [make.rpz],
}
LONGEST = ".".join(["a" * 63] * 3 + ["b" * 56, "test"])


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_lists_match_the_model(tmp_path, dialect, seed):
    random = Random(f"{dialect}{seed}")
    lists = make.random_lists(random, tmp_path, DIALECTS[dialect])
    make.assert_why_matches_model(random, lists, SUBJECTS)


@pytest.mark.parametrize("seed", range(3))
def test_loaded_lists_match_the_model(bloomxdp, eth0, tmp_path, seed):
    makers = [make.plain, make.adblock, make.narrowed, make.cancelled, make.url]
    lists = make.random_lists(Random(seed), tmp_path, makers)
    eth0.load(*list_arguments(item.write() for item in lists))
    for item in lists:
        item.path.unlink()

    subjects = SUBJECTS + make.URLS
    output = bloomxdp("why", "-", input="".join(f"{subject}\n" for subject in subjects)).stdout
    for subject, answer in zip(subjects, parse_answers(output), strict=True):
        verdict, origins = judge(lists, subject)
        assert answer.verdict == verdict
        assert verdict == "pass" or answer.origin in origins


@pytest.mark.parametrize(
    "rules, dropped, passed",
    [
        (["a.test"], "a.test A.TEST. x.y.a.test", "aa.test a.test.example a.tests"),
        (["=a.test"], "a.test", "x.a.test"),
        (["||*.a.test^"], "x.a.test x.y.a.test", "a.test"),
        (["||zip^"], "a.zip a.b.zip", "a.gzip zip.test"),
        (["*.zip"], "a.zip", "a.gzip"),
        (["bücher.test"], "xn--bcher-kva.test BÜCHER.test x.bücher.test", "bucher.test"),
        (["xn--bcher-kva.test"], "bücher.test bu\u0308cher.test", "bucher.test"),
        (["faß.test"], "xn--fa-hia.test", "fass.test"),
        (["пример.рф"], "xn--e1afmkfd.xn--p1ai", "xn--80a.xn--p1ai"),
        (["_dmarc.a_b.test", "-a-.test"], "_dmarc.a_b.test -a-.test", "a_b.test"),
        (["_x.bücher.test"], "_x.xn--bcher-kva.test", "bücher.test"),
        ([LONGEST], LONGEST, LONGEST[1:]),
        (["a.test"], "x." * 123 + "a.test", "x." * 123 + "b.test"),
        (["=" + "x." * 40 + "test"], "x." * 40 + "test", "x." * 39 + "test"),
        (["||x.a.test^", "@@||a.test^", "b.test"], "b.test", "x.a.test a.test"),
        (["||a.test^$important", "@@||x.a.test^"], "x.a.test", ""),
        (["||a.test^$important", "@@||x.a.test^$important"], "a.test", "x.a.test"),
        (["||a.test^$badfilter", "||a.test^", "||x.a.test^"], "x.a.test", "a.test"),
        (["||a.test^$important", "||a.test^$badfilter"], "a.test", ""),
        (["||a.test^", "||a.test^$third-party,badfilter"], "a.test", ""),
        (["||a.test^", "@@||a.test^", "@@||a.test^$badfilter"], "a.test", ""),
        (["||a.test^", "@@||a.test^$third-party"], "a.test", ""),
        (["||*.test^$denyallow=a.test", "||x.a.test^"], "b.test x.a.test", "a.test y.a.test"),
        (["||a.test^$denyallow=a.test|b.test", "c.test"], "c.test", "a.test x.a.test"),
        (["||a.test^", "@@||a.test^$denyallow=x.a.test"], "x.a.test", "y.a.test"),
        (["*.a.test CNAME .", "x.a.test CNAME rpz-passthru."], "y.x.a.test", "a.test x.a.test"),
        (["*.a.test CNAME rpz-passthru.", "x.a.test CNAME ."], "x.a.test", "y.a.test"),
        (["||192.0.2.1^", "||192.0.2.2^", "||192.0.2.1^$badfilter"], "192.0.2.2", "192.0.2.1"),
        (["||192.0.2.1^", "||192.0.2.2^", "@@||192.0.2.1^"], "192.0.2.2", "192.0.2.1"),
    ],
)
def test_what_rules_cover(write_list, rules, dropped, passed):
    assert_verdicts(write_list("list", *rules), {"drop": dropped, "pass": passed})


@pytest.mark.parametrize(
    "rule", ["@@||a.test^", "a.test CNAME rpz-passthru.", "||a.test^$badfilter"]
)
def test_an_exception_does_not_reach_another_list(write_list, rule):
    first, second = write_list("first", rule), write_list("second", "||a.test^")
    [answer] = why([Listed("drop", first), Listed("drop", second)], ["a.test"])
    assert answer[1:3] == ("drop", f"{second}:1")


def test_exceptions_are_entries_of_an_allow_list(write_list):
    allowed = write_list("allowed", "@@||x.a.test^", "y.a.test CNAME rpz-passthru.")
    lists = [Listed("drop", write_list("list", "||a.test^$important")), Listed("allow", allowed)]
    assert_verdicts(lists, {"allow": "x.a.test z.x.a.test y.a.test", "drop": "a.test z.y.a.test"})
    assert counts(allowed) == Counts(exceptions=2)
    assert counts("--allow", allowed).names == 2


def test_the_answer_gives_the_line_and_the_normalised_entry(write_list):
    path = write_list("list", "# comment", "", "BÜCHER.Test.")
    assert why(path, ["X.bücher.test", "b.test"]) == [
        ("X.bücher.test", "drop", f"{path}:3", "xn--bcher-kva.test"),
        ("b.test", "pass", "-", "-"),
    ]


@pytest.mark.parametrize("query", ["1.2.3.256", "a..test", "a" * 64 + ".test", "a b", "?"])
def test_a_query_that_is_no_name_is_invalid(write_list, query):
    answers = why(write_list("list", "a.test"), [query, "a.test"])
    assert [answer.verdict for answer in answers] == ["invalid", "drop"]
