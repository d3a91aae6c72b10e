# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Input past each limit is refused with its cause, under caps on memory and CPU time."""

import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import pytest
from support.lan import OTHER_V4, REMOTE_V4

MIB = 1 << 20
# A command that passes a cap dies of a signal or says "out of memory", and so gives no cause.
CPU_SECONDS = 40
LONG_COMMENT = b"#" + b"x" * 4094 + b"\n"


def packed(block):
    return subprocess.run(["zstd", "-c"], input=block, stdout=subprocess.PIPE, check=True).stdout


def bomb(path, unit, size):
    """Frames of zstd may be joined, so one is packed and repeated."""
    block = unit * (16 * MIB // len(unit))
    path.write_bytes(packed(block) * -(-size // len(block)))
    return path


def pouring(unit):
    class Endless(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.end_headers()
            block = unit * (MIB // len(unit))
            with suppress(OSError):
                while True:
                    self.wfile.write(block)

    return Endless


@pytest.fixture
def assert_refused(eth0, write_list):
    eth0.load(write_list("old", REMOTE_V4))

    def check(cause, *lists, mebibytes=256):
        caps = ("prlimit", f"--data={mebibytes * MIB}", f"--cpu={CPU_SECONDS}", "--core=0")
        assert cause in eth0.load(*lists, under=caps, status=1).stderr
        assert eth0.dropped(REMOTE_V4, OTHER_V4) == [REMOTE_V4]

    return check


@pytest.mark.parametrize(
    "unit, cause",
    [
        pytest.param(b"\n", "more than 200,000,000 lines", id="blank-lines"),
        pytest.param(b"#\n", "more than 200,000,000 lines", id="short-comments"),
        pytest.param(LONG_COMMENT, "larger than 4 GiB", id="long-comments"),
        pytest.param(b"x", "longer than 64 KiB", id="one-line"),
        pytest.param(b"?!\n", "not understood", id="rubbish"),
    ],
)
def test_a_bomb_is_refused(assert_refused, tmp_path, unit, cause):
    assert_refused(cause, bomb(tmp_path / "bomb", unit, 64 << 30))


def test_a_bomb_of_entries_is_refused(assert_refused, tmp_path):
    path = bomb(tmp_path / "bomb", f"{OTHER_V4}\n".encode(), 64 << 30)
    assert_refused("more than 50,000,000 entries", path, mebibytes=1024)


@pytest.mark.parametrize(
    "unit, cause",
    [
        pytest.param(LONG_COMMENT, "larger than 4 GiB", id="comments"),
        pytest.param(b"x", "longer than 64 KiB", id="one-line"),
    ],
)
def test_an_endless_download_is_refused(assert_refused, web, unit, cause):
    web.RequestHandlerClass = pouring(unit)
    assert_refused(cause, f"{web.origin}/list")


def test_entries_are_counted_over_all_lists(assert_refused, tmp_path):
    unit = b"11.0.0.1\n"
    halves = [bomb(tmp_path / name, unit, 25_000_001 * len(unit)) for name in ("one", "two")]
    assert_refused("more than 50,000,000 entries in all", *halves, mebibytes=1024)


def test_too_many_lists_are_refused(assert_refused, write_list):
    assert_refused("more than 250 lists", *(write_list(f"{n}", OTHER_V4) for n in range(251)))


def test_too_large_an_image_is_refused(assert_refused, tmp_path):
    """IPv6 ranges that share no prefix take the most room for their number."""
    path = tmp_path / "ranges"
    block = "".join(f"2001:@:{n:x}::1:1:0/120\n" for n in range(1 << 16))
    with path.open("w") as file:
        file.writelines(block.replace("@", f"{n:x}") for n in range(96))
    assert_refused("more than 512 MiB in the kernel", path, mebibytes=4096)


def test_too_many_narrowed_rules_for_one_name(bloomxdp, assert_refused, write_list):
    rules = [f"||a.test^$denyallow=b{number}.a.test" for number in range(101)]
    most = write_list("most", *rules[:100])
    assert bloomxdp("why", "--list", most, "b1.a.test").stdout.split("\t")[1] == "drop"
    assert_refused("more than 100 $denyallow rules", write_list("more", *rules))
