# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""One host builds a snapshot, and others enforce it."""

import shutil
from pathlib import Path
from random import Random

import pytest
from support import random_lists
from support.checks import assert_frames
from support.packets import frame, ip
from support.process import AS_NOBODY
from support.web import Reply, listing

# Format 1 as it was first written. Never make these again: users have files like them.
FIXTURES = Path(__file__).parent / "fixtures"

A, B, C, D = "192.0.2.1", "192.0.2.3", "192.0.2.5", "192.0.2.7"
MANY = [f"198.18.0.{2 * n}" for n in range(120)]
MIXED = [
    A,
    "2001:db8::1",
    "198.51.100.0/24",
    "2001:db8:1::5-2001:db8:1::9",
    "||ads.example^",
    "@@||good.ads.example^",
    "0.0.0.0 exact.example",
    "http://files.example/bad/",
]
VERDICTS = {
    A: "drop",
    B: "pass",
    "2001:db8::1": "drop",
    "198.51.100.255": "drop",
    "2001:db8:1::9": "drop",
    "2001:db8:1::a": "pass",
    "www.ads.example": "drop",
    "good.ads.example": "pass",
    "exact.example": "drop",
    "www.exact.example": "pass",
    "http://files.example/bad/x": "drop",
    "files.example": "pass",
}


@pytest.fixture
def snapshot(tmp_path):
    (tmp_path / "built").mkdir()
    return tmp_path / "built/snapshot"


@pytest.fixture
def build(bloomxdp, snapshot):
    return lambda *arguments, **options: bloomxdp("build", *arguments, "-o", snapshot, **options)


@pytest.mark.parametrize("by_url", [False, True], ids=["file", "url"])
def test_a_snapshot_stands_in_for_its_lists(
    bloomxdp, eth0, web, build, snapshot, write_list, by_url
):
    path = write_list("list", *MIXED)
    answers = bloomxdp.why(list(VERDICTS), "--list", path)
    assert [answer.verdict for answer in answers] == list(VERDICTS.values())
    build(path)
    path.unlink()

    eth0.load("--snapshot", web.put("/s", Reply(snapshot.read_bytes())) if by_url else snapshot)
    eth0.reload()
    assert bloomxdp.why(list(VERDICTS)) == answers
    assert eth0.dropped(A, B, "198.51.100.255") == [A, "198.51.100.255"]


def test_lists_keep_their_kinds_and_merge_with_others(eth0, build, snapshot, write_list):
    build(write_list("d", A, B), "--flag", write_list("f", C), "--allow", write_list("a", D))
    eth0.load("--snapshot", snapshot, write_list("own", D), "--allow", write_list("mine", B))
    for source, action in {A: "drop", B: "allow", C: "flag", D: "allow"}.items():
        assert_frames(eth0, [frame(ip(source))], action)


def test_a_local_list_is_not_hidden_by_a_namesake_in_a_snapshot(eth0, build, snapshot, write_list):
    build(write_list("list", A))
    path = write_list("list", B)
    for arguments in (["--snapshot", snapshot, path], [path, "--snapshot", snapshot]):
        eth0.load(*arguments)
        eth0.reload()
        assert eth0.dropped(A, B, C) == [A, B]


def test_snapshots_that_were_each_built_from_stdin_merge(bloomxdp, eth0, build, snapshot, tmp_path):
    build("-", input=A)
    bloomxdp("build", "-", "-o", tmp_path / "second", input=B)
    eth0.load("--snapshot", snapshot, "--snapshot", tmp_path / "second")
    eth0.reload()
    assert eth0.dropped(A, B, C) == [A, B]


def test_a_snapshot_can_be_built_on_another(bloomxdp, eth0, build, snapshot, write_list, tmp_path):
    bloomxdp("build", write_list("a", A), "-o", tmp_path / "base")
    build("--snapshot", tmp_path / "base", write_list("b", B))
    eth0.load("--snapshot", snapshot)
    assert eth0.dropped(A, B, C) == [A, B]


def test_reload_follows_a_rebuilt_snapshot(eth0, build, snapshot, write_list):
    build(write_list("a", A))
    eth0.load("--snapshot", snapshot, write_list("c", C))
    build(write_list("b", B))
    eth0.reload(write_list("d", D))
    assert eth0.dropped(A, B, C, D) == [B, D]


def test_the_same_input_gives_the_same_bytes(build, snapshot, web, write_list):
    lines = [*MIXED, *random_lists.lines(Random(1), random_lists.scattered, 2000)]
    lists = [write_list("list", *lines), "--flag", web.put("/feed", listing(*lines))]
    build(*lists)
    first = snapshot.read_bytes()
    build(*lists)
    assert snapshot.read_bytes() == first

    # A later clock, a fresh copy of the list and no earlier output must not show either.
    snapshot.unlink()
    write_list("list", *lines)
    build(*lists, under=("sh", "-c", 'sleep 1; exec "$@"', "sh"))
    assert snapshot.read_bytes() == first


def test_build_needs_no_root_and_its_output_can_be_served(bloomxdp, eth0, open_folder):
    output = open_folder / "snapshot"
    bloomxdp("build", "-", "-o", output, input=A, under=AS_NOBODY)
    assert output.stat().st_mode & 0o777 == 0o644
    eth0.load("--snapshot", output)
    assert eth0.dropped(A, B) == [A]


def test_the_existing_file_is_the_last_good_copy(eth0, build, snapshot, write_list):
    big, other = write_list("big", *MANY), write_list("other", A)
    build(big, other)
    before = snapshot.read_bytes()
    big.write_text(C)
    assert str(big) in build(big, other, status=1).stderr
    assert snapshot.read_bytes() == before

    other.write_text(B)
    build(big, other, status=3)
    eth0.load("--snapshot", snapshot)
    assert eth0.dropped(A, B, C, *MANY) == [B, *MANY]

    build("--force", big, other)
    eth0.reload("--force")
    assert eth0.dropped(A, B, C, *MANY) == [B, C]
    assert list(snapshot.parent.iterdir()) == [snapshot]


def test_a_failed_first_build_writes_nothing(build, snapshot, write_list, tmp_path):
    build(write_list("a", A), tmp_path / "missing", status=1)
    assert list(snapshot.parent.iterdir()) == []


def test_build_does_not_overwrite_a_file_that_is_no_snapshot(bloomxdp, write_list):
    path = write_list("list", A)
    assert str(path) in bloomxdp("build", path, "-o", path, status=1).stderr
    assert path.read_text() == f"{A}\n"


def test_build_needs_lists_and_an_output(bloomxdp, build, write_list):
    assert "-o" in bloomxdp("build", write_list("a", A), status=2).stderr
    build(status=2)


def test_only_the_snapshot_option_accepts_one(eth0, web, build, snapshot, write_list):
    path = write_list("a", A)
    build("--allow", path)
    url = web.put("/s", Reply(snapshot.read_bytes()))
    for arguments in ([snapshot], [url], ["--flag", snapshot], [snapshot.parent]):
        assert "--snapshot" in eth0.load(*arguments, status=1).stderr
    eth0.load("--snapshot", path, status=1)
    assert eth0.program_id() is None


def test_any_damage_is_refused(bloomxdp, build, snapshot, write_list):
    build(write_list("list", *MIXED))
    good = snapshot.read_bytes()
    bloomxdp("check", "--snapshot", snapshot)
    places = sorted({*range(0, 64, 3), *range(0, len(good), len(good) // 60 | 1), len(good) - 1})
    flipped = [good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :] for at in places]
    for damaged in (*flipped, *(good[:at] for at in places[::4]), good[:-1], good + bytes(8)):
        snapshot.write_bytes(damaged)
        assert str(snapshot) in bloomxdp("check", "--snapshot", snapshot, status=1).stderr


def test_a_bad_download_keeps_the_last_good_snapshot(eth0, web, build, snapshot, write_list):
    build(write_list("list", *MANY))
    good = snapshot.read_bytes()
    url = web.put("/s", Reply(good))
    eth0.load("--snapshot", url)
    build("--force", write_list("list", "0.0.0.0/0"))
    for reply in (Reply(status=404), Reply(), Reply(good[:-9]), Reply(snapshot.read_bytes())):
        web.put("/s", reply)
        assert url in eth0.reload(status=1).stderr
        assert eth0.dropped(A, *MANY) == MANY


def test_an_unchanged_snapshot_is_not_downloaded_again(eth0, web, build, snapshot, write_list):
    build(write_list("a", A), write_list("b", B))
    eth0.load("--snapshot", web.put("/s", Reply(snapshot.read_bytes(), headers={"ETag": '"1"'})))
    eth0.reload()
    eth0.reload()
    assert [exchange.status for exchange in web.exchanges] == [200, 304, 304]
    assert eth0.dropped(A, B, C) == [A, B]


def test_what_came_by_url_never_applies_to_local_use_blocks(eth0, web, build, snapshot, write_list):
    build(write_list("list", "10.0.0.2"), web.put("/feed", listing("10.0.0.4", A)))
    eth0.load("--snapshot", snapshot)
    assert eth0.dropped("10.0.0.2", "10.0.0.4", A) == ["10.0.0.2", A]

    eth0.load("--snapshot", web.put("/s", Reply(snapshot.read_bytes())))
    assert eth0.dropped("10.0.0.2", "10.0.0.4", A) == [A]


def test_the_builders_lifelines_stay_out(eth0, build, snapshot, set_resolvers, write_list):
    set_resolvers(A)
    build(write_list("list", "192.0.2.0/24"))
    set_resolvers(B)
    eth0.load("--snapshot", snapshot)
    assert eth0.dropped(A, B) == [A]


def test_namesakes_in_a_snapshot_are_each_guarded_by_their_own_past(
    bloomxdp, eth0, build, snapshot, tmp_path
):
    bloomxdp("build", "-", "-o", tmp_path / "big", input="\n".join(MANY))
    bloomxdp("build", "-", "-o", tmp_path / "small", input=A)
    build("--snapshot", tmp_path / "big", "--snapshot", tmp_path / "small")
    eth0.load("--snapshot", snapshot)
    eth0.reload()
    assert eth0.dropped(A, B, *MANY) == [A, *MANY]


def test_renaming_a_list_takes_no_snapshot_past_the_guards(eth0, build, snapshot, write_list):
    build(write_list("monday", A))
    eth0.load("--snapshot", snapshot)
    build(write_list("tuesday", "0.0.0.0/0"))
    assert "IPv4" in eth0.reload(status=1).stderr
    assert eth0.dropped(A, B) == [A]


def assert_enforces_mixed(bloomxdp, eth0):
    assert bloomxdp.verdicts(list(VERDICTS)) == list(VERDICTS.values())
    assert bloomxdp.why(["www.ads.example"])[0].place == "-:5"
    assert eth0.dropped(A, B, "2001:db8:1::9") == [A, "2001:db8:1::9"]


def test_a_snapshot_of_format_1_still_loads(bloomxdp, eth0):
    """It is `build -` of MIXED."""
    eth0.load("--snapshot", FIXTURES / "format1.snapshot")
    assert_enforces_mixed(bloomxdp, eth0)


def test_saved_state_of_format_1_still_reloads(bloomxdp, eth0):
    """It is from `load eth0 --mode generic -` of MIXED, with 198.51.100.22 as the SSH client."""
    bloomxdp.state_dir.mkdir(0o700)
    shutil.copy(FIXTURES / "format1.state", bloomxdp.state_dir / "eth0.state")
    eth0.reload()
    assert_enforces_mixed(bloomxdp, eth0)
    assert eth0.status()["mode"] == "generic"
    assert eth0.dropped("198.51.100.22", "198.51.100.23") == ["198.51.100.23"]
