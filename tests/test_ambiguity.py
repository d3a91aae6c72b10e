# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Lines that could be read in two ways are never widened, and never lost in silence."""

import zipfile

import pytest
from support.model import Listed
from support.process import run
from support.questions import assert_verdicts, counts

MORE = "\n203.0.113.1\n203.0.113.2\n203.0.113.3"
PICKED = "2: ", "several columns hold entries"
SECOND = "1: ", "only the first counts"
NO_NETWORK = "does not start a network"
NOT_HOSTS = "the address counts and not the name"
UNCLOSED = "2: ", "a quote is not closed"
NO_ENTRY = "the indicator column holds no"
HOSTS = "0.0.0.0 a.test\n0.0.0.0 b.test\n"
TSV = "name\tip\treporter\nx\t45.1.1.1\tr.test\n"
TYPED = "type,value\ndomain,a.test\n{}\ndomain,b.test\nip,45.1.1.1"

# Each has a text, what it drops and passes, and any parts of the one message about it.
CASES = {
    "empty prefix cell": ("ip,prefix,reports\n45.1.1.9,,3", "45.1.1.9", "40.1.1.1"),
    "empty end cell": ("start,end,by\n45.1.1.9,,198.51.100.1", "45.1.1.9", "46.1.1.1 198.51.100.1"),
    "empty quoted cell": ('"ip","prefix","n"\n"45.0.0.0","","8"', "45.0.0.0", "45.0.0.1"),
    "length of something else": ("ip,length\n45.1.1.9,7" + MORE, "", "44.1.1.1", NO_NETWORK),
    "prefix cells": ("ip,mask\n45.1.1.0,/24\n46.1.1.0,24.0", "45.1.1.9 46.1.1.9", "45.1.2.0"),
    "bad prefix cell": ("ip,mask\n45.1.1.0,24x" + MORE, "", "45.1.1.9", "no prefix length"),
    "end before start": ("end,note,start\n45.1.1.9,x,45.1.1.1", "45.1.1.5", "45.1.1.10"),
    "words after a range table": ("start,end\n45.1.1.1 46.1.1.1", "45.1.1.1", "45.1.1.2"),
    "words for a prefix": ("ip,cidr\n45.1.1.0,n/a", "45.1.1.0", "45.1.1.1"),
    "spaced netmask": ("45.1.1.9 / 255.255.255.0", "45.1.1.255", "45.1.2.0"),
    "netmask as a subnet": ("ip,subnet\n45.1.1.0,255.255.255.0", "45.1.1.255", "45.1.2.0"),
    "count after a slash": ("45.1.1.9 / 3 tries" + MORE, "", "40.1.1.1", NO_NETWORK),
    "spaced prefix": ("45.1.1.0 / 24", "45.1.1.255", "45.1.2.0"),
    "range in a comment": ("45.1.1.9 # seen:45.0.0.0-46.0.0.0", "45.1.1.9", "45.1.1.10"),
    "en dash": ("45.1.1.1 \u2013 45.1.1.9", "45.1.1.5", "45.1.1.10"),
    "remark after an en dash": ("45.1.1.1 \u2013 2nd office", "45.1.1.1", "45.1.1.2"),
    "address in such a remark": ("45.1.1.1 \u2013 99.1.1.1 once", "45.1.1.1", "46.1.1.1", *SECOND),
    "the word netmask": ("45.1.1.0 netmask 255.255.255.0", "45.1.1.255", "45.1.2.0"),
    "the word to": ("45.1.1.1 to 46.1.1.1", "45.1.1.1", "45.1.1.2", *SECOND),
    "two names": ("a.test,b.test", "a.test", "b.test", *SECOND),
    "two addresses after a title": ("Bad\n45.1.1.1 45.1.1.3", "45.1.1.1", "45.1.1.3", SECOND[1]),
    "names and a last comma": ("a.test, b.test, c.test,", "a.test b.test c.test", "d.test"),
    "names and a comment": ("a.test b.test ; as c.test", "a.test b.test", "c.test"),
    "mistyped first address": ("45.1.1.*" + MORE, "", "45.1.1.1", '1: "45.1.1.*"'),
    "first address after a word": ("deny 45.1.1.1;" + MORE, "", "45.1.1.1", '1: "deny'),
    "first name after a number": ("1. a.test" + MORE, "", "a.test", '1: "1. a.test"'),
    "name before a title": ("a.test blocklist\nb.test", "b.test", "a.test", "1: ", "a title"),
    "title with a version": ("Blocklist v1.2.3 of 01.03.2024\na.test", "a.test", "b.test"),
    "title with a name": ("For a.test\nBy us\n45.1.1.1", "45.1.1.1", "a.test", '1: "For a.test"'),
    "title with a comma": ("Bad, do not remove\n45.1.1.1 45.1.1.3 45.1.1.5", "45.1.1.5", ""),
    "padded header": ("Fake;Real;By;;\na.test;b.test;c.test;;", "a.test", "b.test", *PICKED),
    "empty last cell": ("a.test,r.test,s.test,x\nb.test,r.test,s.test,", "b.test", "r.test"),
    "empty first cell": ("Site,By\n,r.test\na.test,s.test", "", "", "3: ", PICKED[1]),
    "serial numbers": ("S.No.,IP Address\n1,45.1.1.1", "45.1.1.1", "s.no"),
    "inventory": ("Host Name,IP Address\nweb01,45.1.1.1", "45.1.1.1", "45.1.1.2"),
    "home page": ("domain,url\na.test,https://www.a.test/", "a.test x.a.test", "b.test"),
    "URL first": ("url,domain,ip\nhttp://a.test/x,a.test,45.1.1.1", "http://a.test/x", "a.test"),
    "JSON with no URL": ('{"host_name":"s.test","ip":"45.1.1.1","url":""}', "45.1.1.1", "s.test"),
    "spaced header": ("Domain Name,Target,By\na.test,b.test,c.test", "a.test", "b.test c.test"),
    "later spaced header": ("Seen by,Source IP\nr.example,45.1.1.9", "45.1.1.9", "r.example"),
    "spaced range header": ("Start IP,End IP\n45.1.1.10,45.1.1.90", "45.1.1.50", "45.1.1.91"),
    "spaced prefix header": ("IP Address,Prefix Length\n45.1.1.0,24", "45.1.1.50", "45.1.2.0"),
    "unknown header": ("Bad,Aim,Via\n45.1.1.9,46.1.1.1,47.1.1.1", "45.1.1.9", "46.1.1.1", *PICKED),
    "unknown header of names": ("Fake,Real,By\na.test,b.test,c.test", "a.test", "b.test", *PICKED),
    "unknown header, one entry": ("Day,Attacker\n1,45.1.1.9\n2,45.1.1.7", "45.1.1.7", "45.1.1.8"),
    "unknown header of a URL": ("Link,Kind\nhttp://a.test/x,bad", "http://a.test/x", "a.test"),
    "two known columns": ("hostname,ip\na.test,45.1.1.9", "a.test", "45.1.1.9", *PICKED),
    "a URL's host": ("domain,url\na.test,http://www.a.test/x", "http://www.a.test/x", "a.test"),
    "a URL's address": ("ip,url\n45.1.1.9,http://45.1.1.9:81/x", "http://45.1.1.9/x", "45.1.1.9"),
    "a link": ("domain,url\na.test,http://ba.test/1", "a.test", "http://ba.test/1", *PICKED),
    "JSON host": ('{"domain":"a.test","url":"http://a.test/x"}', "http://a.test/x", "a.test"),
    "JSON link": ('{"ip":"45.1.1.9","url":"http://p.example/1"}', "45.1.1.9", "", PICKED[1]),
    "URL rows of two widths": (
        "http://a.test/1,bad\nhttp://a.test/2,bad\nhttp://a.test/3,bad,worse",
        "http://a.test/1 http://a.test/3",
        "a.test",
    ),
    "URL and a comment": ("http://a.test/x // as b.test", "http://a.test/x", "b.test"),
    "hosts comment after a tab": ("0.0.0.0 a.test\t; as b.test", "a.test", "b.test"),
    "hosts comment with no gap": ("0.0.0.0 a.test;as b.test", "a.test", "b.test"),
    "hosts comment with slashes": ("0.0.0.0 a.test // as b.test", "a.test", "b.test"),
    "hosts in columns": ("ip;host\n0.0.0.0;a.test;b.test\n0.0.0.0;c.test", "b.test c.test", ""),
    "hosts in columns after names": ("a.test\nb.test\n0.0.0.0,c.test", "c.test", ""),
    "hosts after a table": ("ip,n\n45.1.1.1,x\n45.1.1.3,x\n0.0.0.0\ta.test", "a.test", "0.0.0.0"),
    "own sink in columns": ("::1,localhost" + "\n45.1.1.1,a.test" * 3, "a.test", "45.1.1.1"),
    **{
        f"sink in a feed, {name}": (
            f"{header}45.1.1.9,r.example\n127.0.0.1,s.example\n45.1.1.7,t.example".replace(",", by),
            "45.1.1.9 45.1.1.7",
            "r.example s.example t.example",
            NOT_HOSTS,
        )
        for name, header, by in [
            ("CSV", "ip,source\n", ","),
            ("TSV", "ip,source\n", "\t"),
            ("no header", "", ","),
        ]
    },
    "one address, three reporters": ("45.1.1.9,r.test\n" * 3, "45.1.1.9", "r.test", NOT_HOSTS),
    "hosts names between semicolons": ("0.0.0.0 a.test;b.test;c.test", "a.test c.test", ""),
    "stray quotes": (
        'ip,note\n45.1.1.1,"stray\n45.1.1.2,x\n45.1.1.3,"two\nlines"' + MORE,
        "45.1.1.3 203.0.113.1",
        "",
        *UNCLOSED,
    ),
    "stray quote in a first row": ('a.test, "the bank\nb.test', "a.test b.test", "c.test"),
    "inches": ('ip,n\n45.1.1.1,"x\n45.1.1.3,27" screen' + MORE, "45.1.1.3", "", *UNCLOSED),
    "line break in a first row": ('45.1.1.1,"as\na.test\ndid"\n45.1.1.3,x', "45.1.1.1", "a.test"),
    "bracket in an SOA comment": (
        "@ SOA ns.example. root.example. ( 1 ; serial (daily)\n 2 3 4 5 )\na.test CNAME .",
        "a.test",
        "ns.example",
    ),
    "sunk address": (HOSTS + "0.0.0.0 185.1.2.255 # c2", "185.1.2.255", "8.8.4.4 0.0.0.0"),
    "sunk addresses alone": ("127.0.0.1 45.1.1.1\n127.0.0.1 127.0.0.1", "45.1.1.1", "127.0.0.1"),
    "sunk address and more": (HOSTS + "0.0.0.0 185.1.2.255 c.test", "", "8.8.4.4", SECOND[1]),
    "range from a sink": ("start,end\n0.0.0.0,45.1.1.1", "8.8.4.4", "45.1.1.2"),
    "machines in a hosts file": (
        "10.1.1.1 a.lan\n127.0.0.1 localhost\n10.1.1.2 tv\n10.1.1.3 nas\n0.0.0.0 a.test",
        "a.test",
        "10.1.1.1 10.1.1.2 10.1.1.3",
    ),
    "remarks after a hosts file": (HOSTS + "45.1.1.1 scanner", "45.1.1.1", ""),
    "localhost in a feed": ("45.1.1.1 r.test\n45.1.1.2 localhost", "45.1.1.1", "r.test"),
    "range or sunk address": ("0.0.0.0\t9.255.255.255", "", "8.8.4.4", *SECOND),
    "unevenly indented table": (
        "\tip\tby\n  45.1.1.1\tr.test\n45.1.1.3\tr.test",
        "45.1.1.1 45.1.1.3",
        "r.test",
    ),
    "cosmetic rule after a table": (
        "id,domain\n1,a.test\nb.test,c.test##.ad",
        "a.test",
        "b.test c.test",
    ),
    "quoted comment": ('"id","ip"\n"# office",""\n"1","45.1.1.1"', "45.1.1.1", ""),
    "shared address": ("45.1.1.1 a.test\n" * 3, "a.test", "45.1.1.1", "1: ", "the names count"),
    "empty first tab cell": (TSV + "\t45.1.1.3\ts.test", "45.1.1.3", "s.test"),
    "empty tab cells, padded": (TSV + "\t45.1.1.3\ts.test\t\t", "45.1.1.3", "s.test"),
    "empty last tab cells": (TSV + "s.test\t\t", "45.1.1.1", "s.test", "3: ", NO_ENTRY),
    "empty indicator first": ("ip\tby\n\ts.test" + MORE, "", "s.test", "2: ", NO_ENTRY),
    "empty quoted cells": ('by,ip\n"s.test",""' + MORE, "", "s.test", "2: ", NO_ENTRY),
    "rows quoted whole": ('"id,ip",,\n"1,45.1.1.1",,', "45.1.1.1", "45.1.1.2"),
    "unnamed index column": ("\tip\tby\n0\t45.1.1.1\tr.test", "45.1.1.1", "r.test"),
    "indented table": ("\tip\tby\n\t45.1.1.1\tr.test\n\t45.1.1.3", "45.1.1.1 45.1.1.3", "r.test"),
    "semicolon starts a row": (
        "name;ip\n;45.1.1.1\n; 45.1.1.2\n;x;45.1.1.3\n#x;45.1.1.4",
        "45.1.1.1",
        "45.1.1.2 45.1.1.3 45.1.1.4",
    ),
    "comment after a table": ("id,domain\n1,a.test\nb.test # x,c.test", "b.test", "c.test"),
    "comma in a tab cell": (TSV + "Acme, Inc.\t45.1.1.3\ts.test", "45.1.1.3", "s.test"),
    "keywords in a cell": ("n,domain\nSwap it,a.test\nPublished ads,b.test", "a.test b.test", ""),
    **{
        f"bad row {row}": (TYPED.format(row), "a.test b.test 45.1.1.1", "", f'3: "{row}"')
        for row in ["ip,1.2.3", "domain,"]
    },
    "bad row of words": (TYPED.format("url,none"), "b.test 45.1.1.1", "", "4: ", "row before"),
    "second table": (
        TYPED.format("domain,c.test") + "\nip,by\n45.1.1.3,r.test",
        "45.1.1.3",
        "r.test",
    ),
    "bad first row": ("ip,note\n45.1.2,x\n45.1.1.1,y", "45.1.1.1", "", "2: ", NO_ENTRY),
    "names under a title": ("Domains\na.test, b.test, c.test", "a.test b.test c.test", ""),
    "bad range end": ("from,to\n45.1.1.0,45.1.1.256" + MORE, "", "45.1.1.0", "end is no address"),
    "date last seen": ("ip,last\n45.1.1.0,01.03.2024", "45.1.1.0", "45.1.1.1"),
    "wildcard mask": ("ip,mask\n45.1.1.0,0.0.0.255" + MORE, "", "45.1.1.0", "no prefix length"),
    "JSON range": ('{"end":"45.1.1.9","start":"45.1.1.1"}', "45.1.1.1", "45.1.1.5", "FIRST-LAST"),
    "JSON prefix length": ('{"ip":"45.1.1.0","prefix":24}', "45.1.1.0", "45.1.1.1", "/LENGTH"),
    "rival after an empty cell": ("ip,domain\n45.1.1.1,\n45.1.1.3,a.test", "", "a.test", "3: "),
    "link after a page": (
        "domain,url\na.test,http://a.test/x\nb.test,http://c.test/x",
        "b.test",
        "a.test",
        "3: ",
        PICKED[1],
    ),
    "padded ipset": ("add set 45.1.1.1,,\nadd set 45.1.1.3;;", "45.1.1.1 45.1.1.3", "45.1.1.2"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_line_with_two_readings(write_list, name):
    text, dropped, passed, *said = CASES[name]
    path = write_list("list", text)
    assert_verdicts(path, {"drop": dropped, "pass": passed})
    messages = run("bloomxdp", "check", path).stderr.splitlines()
    assert len(messages) == bool(said), messages
    assert [part for part in said if part not in messages[0]] == []


def test_an_allow_list_keeps_its_machines(write_list):
    allowed = write_list("allowed", "10.1.1.1 office", "127.0.0.1 localhost")
    assert_verdicts([Listed("allow", allowed)], {"allow": "10.1.1.1"})


def test_every_line_after_a_stray_quote_is_counted(write_list):
    path = write_list("list", "ip,note", MORE, '45.1.1.1,"stray', "45.1.1.2,x")
    assert counts(path).rejected == 2


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_each_file_of_an_archive_has_its_own_format(tmp_path):
    members = {
        "adblock": "! Title: ads\n||a.test^",
        "wildcards": "*.b.test",
        "hosts": "0.0.0.0 c.test",
        "annotated": "45.1.1.9 r.example",
        "licensed-proxies": "45.1.1.7",
        "license-servers.txt": "45.1.1.5",
        "LICENSE-MIT": "l.example",
        "LICENSE-MPL": "l.example",
        "lists/.github/notes": "g.example",
    }
    assert_verdicts(
        write_zip(tmp_path / "list", members),
        {
            "drop": "a.test b.test c.test 45.1.1.9 45.1.1.7 45.1.1.5",
            "pass": "r.example l.example g.example",
        },
    )


@pytest.mark.parametrize("second_header", ["", "# ip,reporter\n"])
def test_a_table_in_several_files(tmp_path, second_header):
    row = "45.1.1.3,s.test" if second_header else "s.test,45.1.1.3"
    members = {"a": "# reporter,ip\nr.test,45.1.1.1", "b": second_header + row}
    assert_verdicts(
        write_zip(tmp_path / "list", members),
        {"drop": "45.1.1.1 45.1.1.3", "pass": "r.test s.test"},
    )


def test_a_header_reaches_the_next_file_only_if_it_fits_and_says_so(bloomxdp, tmp_path):
    members = {"a": "id,ip\n1,45.1.1.1", "b": "r.test,45.1.1.3", "c": "a.test,b.test,c.test"}
    path = write_zip(tmp_path / "list", members)
    assert_verdicts(path, {"drop": "45.1.1.3 a.test b.test c.test", "pass": "r.test"})
    assert "by the header of the file before" in bloomxdp("check", path).stderr


@pytest.mark.parametrize(
    "members, cause",
    [({"list.old": "a.test"}, "left out"), ({"sheet1.xml": '<?xml version="1.0"?>'}, "as CSV")],
)
def test_an_archive_with_no_list_fails(bloomxdp, tmp_path, members, cause):
    assert cause in bloomxdp("check", write_zip(tmp_path / "list", members), status=1).stderr
