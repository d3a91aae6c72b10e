# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The model is the judge of other tests, so it is checked against worked examples."""

import pytest
from support.addresses import parse
from support.model import PASS, Listed, Model, Verdict


@pytest.mark.parametrize(
    "entry, source, action",
    [
        ("192.0.2.0/24", "192.0.2.255", "drop"),
        ("192.0.2.0/24", "192.0.3.0", "pass"),
        ("192.0.2.5-192.0.2.9 ; note", "192.0.2.4", "pass"),
        ("192.0.2.5-192.0.2.9 ; note", "192.0.2.5", "drop"),
        ("::/0", "192.0.2.1", "pass"),
        ("::/0", "::1", "pass"),
        ("::/0", "::2", "drop"),
        ("::ffff:192.0.2.1", "192.0.2.1", "drop"),
        ("10.0.0.0/8", "10.1.2.3", "pass"),
        ("10.0.0.0/9", "10.1.2.3", "drop"),
        ("10.0.0.0/7", "11.0.0.0", "drop"),
        ("9.0.0.0-10.255.255.254", "10.1.2.3", "drop"),
    ],
)
def test_judges_one_entry(write_list, entry, source, action):
    model = Model([Listed("drop", write_list("list", entry))])
    assert model.judge(parse(source)).action == action


def test_ranks_allow_then_lifelines_then_drop_then_flag(write_list):
    flag = write_list("flag", "192.0.2.1-192.0.2.5")
    first = write_list("first", "192.0.2.1-192.0.2.3")
    second = write_list("second", "192.0.2.1-192.0.2.4")
    allow = write_list("allow", "192.0.2.1")
    lists = [("flag", flag), ("drop", first), ("drop", second), ("allow", allow)]
    model = Model([Listed(*item) for item in lists], lifelines=["192.0.2.1", "192.0.2.2"])

    assert [model.judge(parse(f"192.0.2.{n}")) for n in range(1, 7)] == [
        Verdict("allow", str(allow)),
        PASS,
        Verdict("drop", str(first)),
        Verdict("drop", str(second)),
        Verdict("flag", str(flag)),
        PASS,
    ]
