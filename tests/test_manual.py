# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""bloomxdp(8), as man shows it once it is installed."""

import os
import re

import pytest
from support.installing import CHECKOUT, commands, make, options, values, version
from support.process import run


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    make("install", PREFIX=prefix)
    # man finds the page from the binary's place on the path.
    env = {"PATH": f"{prefix}/bin:{os.defpath}", "MANWIDTH": "80", "LC_ALL": "C.UTF-8"}
    assert run("man", "--where", "8", "bloomxdp", env=env).stdout.startswith(str(prefix))
    result = run("man", "--warnings=w", "8", "bloomxdp", env=env)
    assert result.stderr == ""
    return result.stdout


def entries(section):
    """The words that head the entries of a section of the page's source."""
    source = (CHECKOUT / "packaging/man/bloomxdp.8").read_text()
    body = source.split(f".SH {section}\n")[1].split("\n.SH ")[0]
    return {word.replace("\\-", "-") for word in re.findall(r"^\.TP\n\\fB(.+?)\\fR", body, re.M)}


def test_it_has_the_commands_that_exist():
    assert entries("COMMANDS") == commands()


def test_it_has_the_options_that_exist():
    assert entries("OPTIONS") == {"--version"}.union(*map(options, commands()))


@pytest.mark.parametrize("option", ["--mode", "--without"])
def test_it_has_every_value(page, option):
    entry = re.search(rf"^ +{option} .*?\n\n", page, re.M | re.S)[0]
    assert values(option) <= set(re.findall(r"[\w-]+", entry))


def test_it_has_every_variable_and_unit(page):
    sources = "".join(path.read_text() for path in CHECKOUT.glob("user/**/*.c"))
    variables = set(re.findall(r'"(BLOOMXDP_[A-Z_]+)"', sources))
    assert variables
    wanted = variables | {"bloomxdp.service", "bloomxdp@", "bloomxdp-reload.timer"}
    assert [word for word in wanted if word not in page] == []


def test_it_has_the_version_of_the_binary(page):
    assert page.splitlines()[-1].startswith(f"bloomxdp {version()} ")
