# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A list that is broken, or changes too much at once, keeps its last good copy."""

import gzip
from random import Random

import pytest

A, NEW, C, D = "198.18.0.0", "192.0.2.1", "192.0.2.3", "192.0.2.5"


def hosts(count):
    return [f"198.18.{n // 128}.{n % 128 * 2}" for n in range(count)]


def text(*lines):
    return "".join(f"{line}\n" for line in lines).encode()


BROKEN = {
    "html": (text("<html>", NEW, "</html>"), "HTML"),
    "binary": (Random(0).randbytes(4000), "binary"),
    "zeros": (bytes(4096), "binary"),
    "zeroed-tail": (text(NEW, *hosts(20_000)) + bytes(4096), "binary"),
    "wrong-checksum": (gzip.compress(text(NEW, *hosts(500)), 0).replace(b"1", b"2", 9), "damaged"),
    "cut-off-header": (gzip.compress(text(NEW, *hosts(500))) + gzip.compress(b"")[:5], "cut off"),
    "cut-off": (gzip.compress(text(NEW, *hosts(500)))[:-20], "cut off"),
    "prose": (text(NEW, *["Too many requests, so try again later"] * 3), "not understood"),
}
SUSPICIOUS = {
    "shrinks": (hosts(101), [NEW, *hosts(9)[1:]], "entries"),
    "names-shrink": ([A, *(f"n{n}.example" for n in range(200))], [NEW], "entries"),
    "ipv4-widens": ([A], [NEW, "32.0.0.0/4"], "IPv4"),
    "ipv4-widens-in-pieces": ([A], [NEW, *(f"{n}.0.0.0/8" for n in range(32, 64, 2))], "IPv4"),
    "ipv6-widens": ([A], [NEW, "2400::/6"], "IPv6"),
    "first-tld": ([A, "ads.example"], [NEW, "||com^"], "top-level"),
    "first-wildcard-tld": ([A, "ads.example"], [NEW, "*.com"], "top-level"),
}
ORDINARY = {
    "100-entries-go": (hosts(100), []),
    "90-percent-go": (hosts(200), hosts(19)),
    "grows": ([A], hosts(5000)),
    "ipv4-widens-less": ([A], ["32.0.0.0/5"]),
    "duplicates": ([A], ["32.0.0.0/6", "32.0.0.0/7", "32.0.0.0/6", "32.0.0.0/6"] * 5),
    "was-wide": (["32.0.0.0/4"], ["32.0.0.0/4", "64.0.0.0/6"]),
    "local-use": ([A], ["224.0.0.0/4", "10.0.0.0/8", "fc00::/7"]),
    "second-tld": (["||zip^"], ["||zip^", "||mov^"]),
}


@pytest.mark.parametrize("content, cause", BROKEN.values(), ids=BROKEN)
def test_a_broken_list_keeps_its_copy_even_under_force(eth0, write_list, content, cause):
    path = write_list("list", A)
    eth0.load(path)
    path.write_bytes(content)
    for options in ([], ["--force"]):
        message = eth0.reload(*options, status=1).stderr
        assert str(path) in message and cause in message.replace(str(path), "")
        assert eth0.dropped(A, NEW) == [A]


@pytest.mark.parametrize("before, after, cause", SUSPICIOUS.values(), ids=SUSPICIOUS)
def test_a_suspicious_change_takes_force(eth0, write_list, before, after, cause):
    path = write_list("list", *before)
    eth0.load(path)
    path.write_bytes(text(*after))
    for result in (eth0.reload(status=1), eth0.load(path, status=1)):
        assert all(word in result.stderr for word in (str(path), cause, "--force"))
    assert eth0.dropped(A, NEW) == [A]

    eth0.reload("--force")
    eth0.reload()
    assert eth0.dropped(A, NEW) == [NEW]


@pytest.mark.parametrize("before, after", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_change_is_taken(eth0, write_list, before, after):
    path = write_list("list", *before)
    eth0.load(path)
    path.write_bytes(text(NEW, *after))
    eth0.reload()
    assert eth0.dropped(NEW, C) == [NEW]


def test_force_is_not_remembered(eth0, write_list):
    path = write_list("list", A)
    eth0.load("--force", path)
    path.write_bytes(text("0.0.0.0/0"))
    eth0.reload(status=1)
    assert eth0.dropped(A, NEW) == [A]


@pytest.mark.parametrize("content", [b"", b"# nothing yet\n"], ids=["empty", "comments"])
def test_a_small_file_may_be_emptied(eth0, write_list, content):
    path = write_list("list", A)
    eth0.load(path)
    path.write_bytes(content)
    eth0.reload()
    assert eth0.dropped(A) == []


def test_an_allow_list_is_guarded_too(eth0, write_list):
    allow = write_list("allow", C)
    eth0.load(write_list("drop", A, C), "--allow", allow)
    allow.write_bytes(text("0.0.0.0/0"))
    eth0.reload(status=1)
    assert eth0.dropped(A, C) == [A]


def test_a_missing_list_keeps_its_copy_while_the_others_update(bloomxdp, eth0, write_list):
    gone, other = write_list("gone", "# heading", A), write_list("other", C)
    eth0.load(gone, other)
    gone.unlink()
    other.write_text(D)
    assert str(gone) in eth0.reload(status=3).stderr
    assert eth0.dropped(A, C, D) == [A, D]
    assert bloomxdp.why([A]) == [("drop", f"{gone}:2", A)]


def test_new_options_apply_although_a_list_fails(eth0, write_list):
    path = write_list("list", "10.0.0.0/8")
    eth0.load(path)
    path.unlink()
    eth0.reload("--bogons", status=3)
    assert eth0.dropped("10.0.0.1") == ["10.0.0.1"]


def test_a_new_gateway_is_spared_although_a_list_fails(host, eth0, write_list):
    path = write_list("list", "192.0.2.0/24")
    eth0.load(path)
    path.unlink()
    host.ip("address add 192.0.2.200/24 dev eth0", f"route add default via {NEW}")
    assert eth0.reload(status=None).returncode in (1, 3)
    assert eth0.dropped(NEW, C) == [C]


def test_a_filter_that_has_gone_comes_back_from_its_copies(host, eth0, add_interface, write_list):
    path = write_list("list", A)
    eth0.load(path)
    path.unlink()
    host.ip("link delete eth0")
    add_interface("eth0")
    eth0.reload(status=3)
    assert eth0.dropped(A, C) == [A]


@pytest.mark.parametrize("names", ["eth1,eth0", "eth0,eth1"])
def test_loading_with_a_new_interface_is_guarded(bloomxdp, eth0, add_interface, write_list, names):
    add_interface("eth1")
    path = write_list("list", A)
    eth0.load(path)
    path.write_bytes(text("0.0.0.0/0"))
    bloomxdp("load", names, path, status=3)
    assert eth0.dropped(A, C) == [A]


def test_a_broken_file_in_a_directory_keeps_its_copy(eth0, write_list):
    broken, other = write_list("broken", A), write_list("other", C)
    eth0.load(broken.parent)
    broken.write_bytes(BROKEN["html"][0])
    other.write_text(D)
    assert str(broken) in eth0.reload(status=3).stderr
    assert eth0.dropped(A, C, D) == [A, D]


def test_a_missing_directory_keeps_its_copies(eth0, write_list, tmp_path):
    folder = write_list("list", A).parent
    eth0.load(folder)
    folder.rename(tmp_path / "moved")
    assert str(folder) in eth0.reload(status=1).stderr
    assert eth0.dropped(A, C) == [A]


def test_a_directory_that_loses_every_entry_takes_force(eth0, write_list):
    """That is how a share looks when it is not mounted."""
    path = write_list("list", *hosts(200))
    eth0.load(path.parent)
    path.unlink()
    assert "--force" in eth0.reload(status=1).stderr
    assert eth0.dropped(A) == [A]

    eth0.reload("--force")
    assert eth0.dropped(A) == []


def test_a_line_of_64_kib_is_read(eth0, write_list):
    eth0.load(write_list("list", A, f"{C} #".ljust(64 * 1024, "x"), D))
    assert eth0.dropped(A, NEW, C, D) == [A, C, D]


def test_an_allow_list_of_exceptions_is_guarded_against_shrinking(eth0, write_list):
    allow = write_list("allow", *(f"@@||n{n}.example^" for n in range(200)))
    eth0.load(write_list("drop", A), "--allow", allow)
    allow.write_bytes(text("@@||n0.example^"))
    assert "--force" in eth0.reload(status=1).stderr
