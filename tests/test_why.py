# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""`why` and `check` tell the truth about what the kernel does, or would do."""

import json
from random import Random

import pytest
from support import random_lists
from support.addresses import IPV4, parse, parse_span, show
from support.checks import assert_matches_model, probes
from support.model import PASS, Listed, Model
from support.process import AS_NOBODY
from support.product import Answer, list_arguments
from support.web import listing

A, B, C, RESOLVER = "192.0.2.1", "192.0.2.3", "192.0.2.5", "198.51.100.53"


@pytest.mark.parametrize(
    "template, count", [("11.{}.{}.{}", 600_000), ("2a00::{:x}:{:x}:{:x}", 200_000)]
)
def test_a_list_too_large_to_sort_by_copying(bloomxdp, write_list, template, count):
    numbers = Random(count).choices(range(count * 2), k=count)
    hosts = [template.format(*number.to_bytes(3, "big")) for number in numbers]
    path = write_list("list", "\n".join(hosts))
    first_lines = dict(zip(reversed(hosts), range(count, 0, -1)))
    answers = bloomxdp.why(hosts[::10], "--list", path)
    assert [a.place for a in answers] == [f"{path}:{first_lines[host]}" for host in hosts[::10]]


@pytest.mark.parametrize("bogons", [False, True], ids=["default", "bogons"])
@pytest.mark.parametrize("shape", random_lists.SHAPES, ids=lambda shape: shape.__name__)
def test_why_agrees_with_the_kernel_and_the_model(bloomxdp, eth0, write_list, shape, bogons):
    rng = Random(shape.__name__)
    sizes = [("flag", 60), ("drop", 40), ("allow", 8), ("drop", 40)]
    lists = [
        Listed(action, write_list(f"l{n}", *random_lists.lines(rng, shape, count)))
        for n, (action, count) in enumerate(sizes)
    ]
    eth0.load(*list_arguments(lists), *(["--bogons"] if bogons else []))
    model, unspared = Model(lists, bogons), Model(lists, bogons=True)
    sources = probes(model.entries)
    assert_matches_model(eth0, model, sources)

    lines = {str(path): path.read_text().splitlines() for _, path in lists}
    for source, answer in zip(sources, bloomxdp.why([*map(show, sources)]), strict=True):
        want = model.judge(source)
        if unspared.judge(source) == PASS:
            assert answer == Answer("pass"), show(source)
            continue
        name, _, line = answer.place.rpartition(":")
        assert answer.verdict == ("spared" if want == PASS else want.action), show(source)
        assert want == PASS or name == want.list_name, show(source)
        for entry in map(parse_span, (lines[name][int(line) - 1], answer.entry)):
            assert entry.first <= source <= entry.last, (show(source), answer)


@pytest.mark.parametrize("loaded", [True, False], ids=["loaded", "lists"])
def test_each_verdict_names_its_line(bloomxdp, eth0, write_list, set_resolvers, loaded):
    set_resolvers(RESOLVER)
    drop = write_list("drop", "# heading", A, B, "10.0.0.0/8", "198.51.100.0/24")
    flag, allow = write_list("flag", A, C), write_list("allow", "", B)
    others = ["--flag", flag, "--allow", allow]
    if loaded:
        eth0.load(drop, *others)
        drop.write_text("")
    expected = {
        A: Answer("drop", f"{drop}:2", A),
        B: Answer("allow", f"{allow}:2", B),
        C: Answer("flag", f"{flag}:2", C),
        "10.1.2.3": Answer("spared", f"{drop}:4", "10.0.0.0/8"),
        RESOLVER: Answer("spared", f"{drop}:5", "198.51.100.0/24"),
        "192.168.0.1": Answer("pass"),
        "unlisted.example": Answer("pass"),
        "192.0.2.256": Answer("invalid"),
        "two words": Answer("invalid"),
    }
    answers = bloomxdp.why(list(expected), *([] if loaded else ["--list", drop, *others]))
    assert dict(zip(expected, answers)) == expected


def test_why_knows_which_lifelines_are_blocked_after_all(
    bloomxdp, host, eth0, write_list, set_resolvers
):
    host.ip("address add 192.0.2.200/24 dev eth0", f"route add default via {A}")
    set_resolvers(B)
    named = write_list("named", A)
    eth0.load(write_list("wide", "192.0.2.0/24"), named)
    set_resolvers(C)
    assert eth0.dropped(A, B, C) == [A, C]
    assert bloomxdp.verdicts([A, B, C]) == ["drop", "spared", "drop"]


def test_why_tells_downloads_from_local_files(bloomxdp, eth0, web, write_list):
    url, path = web.put("/feed", listing("10.0.0.2", "10.0.0.4")), write_list("list", "10.0.0.4")
    eth0.load(url, path)
    assert bloomxdp.why(["10.0.0.2", "10.0.0.4"]) == [
        Answer("spared", f"{url}:1", "10.0.0.2"),
        Answer("drop", f"{path}:1", "10.0.0.4"),
    ]


def test_many_queries_come_back_in_order(bloomxdp, eth0, write_list):
    queries = [show(address) for address in random_lists.spaced_addresses(IPV4, 300_000)]
    path = write_list("list", *queries[::3])
    eth0.load(path)
    listed = {q: Answer("drop", f"{path}:{n}", q) for n, q in enumerate(queries[::3], 1)}
    answers = bloomxdp.why(queries)
    assert [q for q, got in zip(queries, answers) if got != listed.get(q, Answer("pass"))] == []


def test_arguments_and_stdin_mix_in_order(bloomxdp, eth0, write_list):
    eth0.load(write_list("list", B))
    output = bloomxdp("why", A, "-", C, input=f"{B}\r\n{A}").stdout
    rows = [line.split("\t")[:2] for line in output.splitlines()]
    assert rows == [[A, "pass"], [B, "drop"], [A, "pass"], [C, "pass"]]


@pytest.mark.parametrize("query", ["a\tb", "\x1b[2J", "a\nb", "x" * 70_000], ids=range(4))
def test_an_odd_query_gives_one_clean_row(bloomxdp, write_list, query):
    output = bloomxdp("why", "--list", write_list("list", A), query, A).stdout
    rows = [line.split("\t") for line in output.splitlines()]
    assert [(len(row), row[1]) for row in rows] == [(4, "invalid"), (4, "drop")]
    assert "\x1b" not in output


def test_spellings_of_one_address_get_one_verdict(bloomxdp, write_list):
    path = write_list("list", A, "2001:db8::a")
    queries = ["192.000.002.001", "2001:DB8:0:0:0:0:0:A", f"::ffff:{A}"]
    assert bloomxdp.verdicts(queries, "--list", path) == ["drop"] * 3


def test_iface_picks_the_filter(bloomxdp, eth0, add_interface, write_list):
    eth0.load(write_list("a", A))
    add_interface("eth1").load(write_list("b", B))
    assert bloomxdp.verdicts([A, B], "--iface", "eth0") == ["drop", "pass"]
    assert bloomxdp.verdicts([A, B], "--iface", "eth1") == ["pass", "drop"]
    assert "eth2" in bloomxdp("why", "--iface", "eth2", A, status=1).stderr


def test_why_with_nothing_to_ask_says_what_to_do(bloomxdp):
    result = bloomxdp("why", A, status=1)
    assert "--list" in result.stderr and not result.stdout
    bloomxdp("why", status=2)


def test_why_fails_once_the_filter_has_gone(bloomxdp, host, eth0, write_list):
    eth0.load(write_list("list", A))
    host.ip("link delete eth0")
    assert "eth0" in bloomxdp("why", A, status=1).stderr


def test_stdin_cannot_hold_both_a_list_and_queries(bloomxdp):
    assert not bloomxdp("why", "--list", "-", "-", input=A, status=2).stdout


def test_lists_can_be_asked_and_checked_without_root(bloomxdp, eth0, write_list, open_folder):
    eth0.load(write_list("loaded", B))
    path = open_folder / "list"
    path.write_text(A)
    assert bloomxdp.verdicts([A, B], "--list", path, under=AS_NOBODY) == ["drop", "pass"]
    assert str(path) in bloomxdp("check", path, under=AS_NOBODY).stdout
    assert "root" in bloomxdp("why", A, under=AS_NOBODY, status=1).stderr


@pytest.fixture
def mixed(write_list):
    addresses = [A, "192.168.0.0/16", "198.51.100.0/24"]
    names = ["||ads.example^", "0.0.0.0 exact.example", "https://files.example/bad.exe"]
    return write_list(
        "mixed", *addresses, *names, "||cdn.example^$third-party", "a.example##.ad", f"{B}/33"
    )


def test_check_counts_each_list_and_changes_nothing(bloomxdp, eth0, mixed, write_list):
    allow = write_list("allow", B)
    report = json.loads(bloomxdp("check", "--json", mixed, "--allow", allow).stdout)
    keys = ("name", "addresses", "names", "urls", "skipped", "rejected")
    assert [[item[key] for key in keys] for item in report["lists"]] == [
        [str(mixed), 3, 2, 1, 2, 1],
        [str(allow), 1, 0, 0, 0, 0],
    ]
    assert not bloomxdp.state_dir.exists() and bloomxdp.report("status") == {}


def test_check_gives_causes_and_what_would_be_spared(bloomxdp, mixed, set_resolvers):
    set_resolvers(RESOLVER)
    result = bloomxdp("check", mixed)
    assert f'{mixed}:9: "{B}/33": ' in result.stderr
    words = ("192.168.0.0/16", "--bogons", RESOLVER, "cosmetic", "modifier", "HTTP")
    assert [word for word in words if word not in result.stdout] == []

    spared = json.loads(bloomxdp("check", "--json", mixed).stdout)["spared"]
    assert {parse_span(item["address"]).first: item["line"] for item in spared} == {
        parse("192.168.0.0"): 2,
        parse(RESOLVER): 3,
    }


def test_check_reports_every_list_that_fails(bloomxdp, mixed, write_list, tmp_path):
    page, missing = write_list("page", "<html></html>"), tmp_path / "missing"
    result = bloomxdp("check", page, mixed, missing, status=None)
    assert result.returncode in (1, 3)
    assert str(page) in result.stderr and str(missing) in result.stderr


def test_text_from_lists_is_escaped(bloomxdp, write_list):
    path = write_list('odd\t"\x1b[2J', A, B, "\x1b]0;title\x07")
    for command in (["check", path], ["check", "--json", path], ["why", "--list", path, A]):
        result = bloomxdp(*command)
        assert not {"\x1b", "\x07"} & set(result.stdout + result.stderr)
    assert bloomxdp.verdicts([A], "--list", path) == ["drop"]
