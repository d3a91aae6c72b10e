# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Lists from web servers, which fail in many ways. None of them may cost the old entries."""

import base64
import gzip
import json

import pytest
from support.lan import REMOTE_V4
from support.web import Reply, listing, make_certificate, redirect, serving

A, NEW, C, D = "198.18.0.0", "192.0.2.1", "192.0.2.3", "192.0.2.5"
OLD = [f"198.18.0.{2 * n}" for n in range(120)]
BODY = listing(NEW, *OLD[1:]).body
PAGE = b"<!DOCTYPE html>\n<html><body>\n192.0.2.1\n</body></html>\n"
LONGER = {"Content-Length": str(len(BODY) + 100)}
PACKED = gzip.compress(BODY)
IMPATIENT = {"BLOOMXDP_TIMEOUT": "1"}
MONDAY, TUESDAY = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"

FAULTS = {
    "404": (Reply(BODY, 404), "404"),
    "500": (Reply(BODY, 500), "500"),
    "partial-content": (Reply(BODY, 206), "206"),
    "unasked-304": (Reply(status=304), "304"),
    "html": (Reply(PAGE), "HTML"),
    "cut-off": (Reply(BODY, headers=LONGER), "cut off"),
    "cut-off-chunks": (
        Reply(b"%x\r\n%s\r\n" % (len(BODY), BODY), headers={"Transfer-Encoding": "chunked"}),
        "cut off",
    ),
    "cut-off-gzip": (Reply(PACKED[:-40]), "cut off"),
    "cut-off-encoding": (Reply(PACKED[:-40], headers={"Content-Encoding": "gzip"}), "cut off"),
    "hang-up": (Reply(status=None), "download"),
    "stall-at-once": (Reply(status=None, stall=True), "stall"),
    "stall-midway": (Reply(BODY[:50], headers=LONGER, stall=True), "stall"),
    "redirect-loop": (redirect("/feed"), "redirect"),
    "emptied": (Reply(), "empty"),
    "only-comments": (listing("# back soon"), "entries"),
    "everything": (listing(NEW, *OLD, "0.0.0.0/0"), "IPv4"),
}


@pytest.fixture
def feed(web):
    return web.put("/feed", listing(*OLD))


@pytest.mark.parametrize("reply, cause", FAULTS.values(), ids=FAULTS)
def test_a_bad_update_leaves_the_old_entries_enforced(eth0, web, feed, reply, cause):
    eth0.load(feed)
    web.put("/feed", reply)
    message = eth0.reload(env=IMPATIENT if reply.stall else {}, status=1).stderr
    assert feed in message and cause in message
    assert eth0.dropped(NEW, C, *OLD) == OLD


def test_other_lists_update_while_one_fails_and_then_it_recovers(eth0, web, feed, write_list):
    other = write_list("other", C)
    eth0.load(feed, other)
    web.put("/feed", Reply(status=500))
    other.write_text(D)
    assert feed in eth0.reload(status=3).stderr
    assert eth0.dropped(A, NEW, C, D) == [A, D]

    eth0.reload(status=1)
    web.put("/feed", Reply(BODY))
    eth0.reload()
    assert eth0.dropped(A, NEW, C, D) == [NEW, D]


@pytest.mark.parametrize("fault", ["404", "html", "cut-off", "emptied"])
def test_with_no_good_copy_the_command_fails(eth0, web, write_list, fault):
    reply, cause = FAULTS[fault]
    eth0.load(write_list("old", C))
    assert cause in eth0.load(write_list("new", D), web.put("/feed", reply), status=1).stderr
    assert eth0.dropped(NEW, C, D) == [C]


def test_force_accepts_an_empty_download_but_no_error(eth0, web, feed):
    eth0.load(feed)
    web.put("/feed", Reply(status=404))
    eth0.reload("--force", status=1)
    assert eth0.dropped(A) == [A]

    web.put("/feed", Reply())
    eth0.reload("--force")
    assert eth0.dropped(A) == []


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}], ids=["file", "encoding"])
def test_a_packed_download_is_unpacked(eth0, web, headers):
    eth0.load(web.put("/feed", Reply(PACKED, headers=headers)))
    assert eth0.dropped(A, NEW, OLD[-1]) == [NEW, OLD[-1]]


def test_a_list_served_with_the_wrong_type_is_read(eth0, web):
    eth0.load(web.put("/feed", listing(A, headers={"Content-Type": "text/html"})))
    assert eth0.dropped(A, NEW) == [A]


def test_a_redirect_is_followed_and_the_list_keeps_its_name(eth0, web, feed):
    url = web.put("/latest", redirect(feed))
    eth0.load(url)
    assert eth0.dropped(A, NEW) == [A]
    assert [item["name"] for item in eth0.status()["lists"]] == [url]


def test_a_redirect_to_a_file_is_refused(eth0, web, write_list):
    url = web.put("/feed", redirect(write_list("local", A).as_uri()))
    assert "redirect" in eth0.load(url, status=1).stderr
    assert eth0.program_id() is None


@pytest.fixture
def authority(tmp_path):
    return make_certificate(tmp_path / "authority.pem")


@pytest.fixture
def secure_web(request, host, authority, tmp_path):
    address = getattr(request, "param", "127.0.0.1")
    certificate = make_certificate(tmp_path / "server.pem", address, authority)
    with serving(host, certificate=certificate) as server:
        yield server


def trusting(authority):
    return {"SSL_CERT_FILE": str(authority)}


def test_https_needs_a_trusted_certificate(eth0, secure_web, authority, tmp_path):
    url = secure_web.put("/feed", listing(A))
    for env in ({}, trusting(make_certificate(tmp_path / "stranger.pem"))):
        assert "certificate" in eth0.load("--force", url, env=env, status=1).stderr
    assert secure_web.exchanges == []

    eth0.load(url, env=trusting(authority))
    assert eth0.dropped(A, NEW) == [A]


@pytest.mark.parametrize("secure_web", ["127.0.0.2"], indirect=True)
def test_https_needs_a_certificate_for_that_host(eth0, secure_web, authority):
    url = secure_web.put("/feed", listing(A))
    assert "certificate" in eth0.load(url, env=trusting(authority), status=1).stderr


@pytest.mark.parametrize("starts_plain", [False, True], ids=["https", "http-https"])
def test_https_is_never_redirected_to_http(eth0, web, feed, secure_web, authority, starts_plain):
    url = secure_web.put("/feed", redirect(feed))
    if starts_plain:
        url = web.put("/start", redirect(url))
    assert "redirect" in eth0.load(url, env=trusting(authority), status=1).stderr
    assert "/feed" not in [exchange.target for exchange in web.exchanges]


@pytest.mark.parametrize(
    "header, first, second", [("ETag", '"1"', 'W/"2"'), ("Last-Modified", MONDAY, TUESDAY)]
)
def test_only_changes_are_downloaded(eth0, web, header, first, second):
    eth0.load(web.put("/feed", listing(A, headers={header: first})))
    eth0.reload()
    eth0.reload()
    assert eth0.dropped(A, NEW) == [A]

    web.put("/feed", listing(NEW, headers={header: second}))
    eth0.reload()
    eth0.reload()
    assert eth0.dropped(A, NEW) == [NEW]
    assert [exchange.status for exchange in web.exchanges] == [200, 304, 304, 200, 304]


def test_a_refused_version_is_not_taken_for_the_current_one(eth0, web):
    eth0.load(web.put("/feed", listing(*OLD, headers={"ETag": '"1"'})))
    web.put("/feed", listing(NEW, headers={"ETag": '"2"'}))
    eth0.reload(status=1)
    eth0.reload(status=1)
    eth0.reload("--force")
    assert eth0.dropped(A, NEW) == [NEW]


@pytest.mark.parametrize("status", [200, 403], ids=["accepted", "refused"])
def test_credentials_reach_the_server_and_nothing_else(bloomxdp, eth0, web, tmp_path, status):
    plain = web.put("/feed", listing(A, C, "10.0.0.0/8", "192.0.2.0/33"))
    url = plain.replace("://", "://hush-user:hush-word@") + "?key=hush-key"
    snapshot = tmp_path / "snapshot"
    results = [eth0.load(url), bloomxdp("build", url, "-o", snapshot)]
    assert web.exchanges[0].target == "/feed?key=hush-key"
    basic = base64.b64encode(b"hush-user:hush-word").decode()
    assert web.exchanges[0].headers["Authorization"] == f"Basic {basic}"

    web.put("/feed", web.replies["/feed"]._replace(status=status))
    commands = [["reload"], ["check", url], ["check", "--json", url], ["why", "--list", url, A]]
    results += [bloomxdp(*command, status=int(status != 200)) for command in commands]
    commands = [["status"], ["status", "--json"], ["stats"], ["stats", "--json"], ["why", A]]
    results += [bloomxdp(*command) for command in commands]
    assert web.exchanges[-1].headers["Authorization"] == f"Basic {basic}"

    [name] = eth0.list_hits()
    assert name.startswith(plain) and "hush" not in name
    assert [result.args for result in results if "hush" in result.stdout + result.stderr] == []
    assert b"hush" not in snapshot.read_bytes()


@pytest.mark.parametrize(
    "url",
    [
        "http://user:hush@127.0.0.1:9/feed",
        "http://user:hush/hush@127.0.0.1:9/feed",
        "http://user:hush@hush@127.0.0.1:9/feed",
        "http://user:hush#hush@127.0.0.1:9/feed",
        "HTTP://user:hush@127.0.0.1:9?key=hush",
        "ftp://user:hush@127.0.0.1:9/feed",
    ],
)
def test_a_url_that_cannot_work_is_reported_without_credentials(bloomxdp, host, url):
    host.ip("link set lo up")
    result = bloomxdp("check", url, status=None)
    assert result.returncode in (1, 2)
    assert result.stderr and "hush" not in result.stdout + result.stderr


def test_a_url_given_in_place_of_an_interface_is_reported_without_credentials(bloomxdp):
    for command in ("load", "reload"):
        result = bloomxdp(command, "http://user:hush@127.0.0.1:9/feed?key=hush", status=None)
        assert result.returncode in (1, 2)
        assert result.stderr and "hush" not in result.stderr


def test_credentials_do_not_follow_a_redirect_to_another_host(host, eth0, web):
    with serving(host, "127.0.0.2") as other:
        url = web.put("/feed", redirect(other.put("/feed", listing(A))))
        eth0.load(url.replace("://", "://user:hush@"))
    assert "Authorization" not in other.exchanges[0].headers


def test_urls_that_differ_only_in_their_query_are_two_lists(bloomxdp, web, feed):
    report = json.loads(bloomxdp("check", "--json", f"{feed}?id=1", f"{feed}?id=2").stdout)
    assert len({item["name"] for item in report["lists"]}) == 2


def test_a_download_that_the_filter_blocks_says_so(eth0, lan, peer, write_list):
    with serving(peer, REMOTE_V4) as server:
        culprit = write_list("culprit", C, REMOTE_V4)
        eth0.load(server.put("/feed", listing(A)), culprit)
        message = eth0.reload(env=IMPATIENT, status=1).stderr
    assert f"{culprit}:2" in message and "--allow" in message
    assert eth0.dropped(A) == [A]


def test_a_server_that_answers_is_not_said_to_be_blocked(eth0, web, feed, write_list):
    # The filter lists the server, but on an interface that the download does not cross.
    eth0.load(feed, write_list("local", "127.0.0.1"))
    web.put("/feed", Reply(status=404))
    message = eth0.reload(status=1).stderr
    assert "404" in message and "--allow" not in message


def test_urls_that_differ_only_in_their_user_are_refused_until_told_apart(bloomxdp, web, feed):
    one, two = (feed.replace("://", f"://{user}:word@") for user in ("one", "two"))
    message = bloomxdp("check", one, two, status=1).stderr
    assert "?2" in message and "word@" not in message
    bloomxdp("check", one, f"{two}?2")
    assert len({exchange.headers["Authorization"] for exchange in web.exchanges}) == 2


@pytest.mark.parametrize(
    "body",
    ["Forbidden", "Rate limit exceeded.", '{"error": "bad key"}', "error code: 1020", "[]", "null"],
)
def test_an_error_sent_with_status_200_does_not_replace_a_small_list(eth0, web, body):
    eth0.load(web.put("/feed", listing(A)))
    web.put("/feed", listing(body))
    eth0.reload(status=1)
    assert eth0.dropped(A) == [A]
