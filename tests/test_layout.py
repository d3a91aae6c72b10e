# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The tree is as the manual draws it, and the manual's links lead somewhere."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def includes(path):
    return re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)


@pytest.mark.parametrize("top", ["bpf", "user"])
def test_a_folder_includes_only_from_those_above_it(top):
    page = (ROOT / "docs/architecture.md").read_text()
    order = re.findall(rf"^\| `{top}/(\w+)/` \|", page, re.MULTILINE)
    assert sorted(order) == sorted(path.name for path in (ROOT / top).iterdir() if path.is_dir())
    upward = [
        f"{path.relative_to(ROOT)} includes {header}"
        for path in (ROOT / top).glob("*/*.[ch]")
        for header in includes(path)
        if "/" in header and order.index(header.split("/")[0]) > order.index(path.parent.name)
    ]
    assert upward == []


@pytest.mark.parametrize("top", ["bpf", "include", "user"])
def test_no_header_leads_back_to_itself(top):
    graph = {str(path.relative_to(ROOT / top)): includes(path) for path in (ROOT / top).rglob("*.h")}
    assert graph
    TopologicalSorter(graph).prepare()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_reach_every_page():
    reached = {ROOT / "README.md"}
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}"
            reached.add(target)
    assert set(PAGES) - reached == set()
