# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""The installed completions, driven by typing at real shells on a terminal."""

import os
from contextlib import suppress

import pytest
from support.installing import commands, make, options, values
from support.process import background, wait_until

INSERT_ALL, LINE_START, LINE_END = "\x1b*", "\x01", "\x05"
STARTUP = {
    "bash": ". /usr/share/bash-completion/bash_completion",
    "zsh": """
        fpath=($XDG_DATA_DIRS/zsh/site-functions $fpath)
        autoload compinit && compinit -u
        insert_all() { _main_complete; compstate[insert]=all }
        zle -C insert-all complete-word insert_all
        bindkey -e
        bindkey '\\e*' insert-all
    """,
}
FILES = {"drop.txt", "two words.txt"}
INTERFACES = {"lo", "eth0", "eth1"}


@pytest.fixture(scope="module", params=STARTUP)
def home(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / request.param
    make("install", PREFIX=folder)
    (folder / f".{request.param}rc").write_text(f"{STARTUP[request.param]}\nPS1='ready> '\n")
    (folder / "work").mkdir()
    for name in FILES:
        (folder / "work" / name).touch()
    return folder


@pytest.fixture
def complete(home, host, add_interface, tmp_path):
    """Gives the words that a shell offers for the end of a line."""
    add_interface("eth0")
    add_interface("eth1")
    keyboard, terminal = os.openpty()
    os.set_blocking(keyboard, False)
    screen, result = bytearray(), tmp_path / "words"

    def shows(text):
        with suppress(BlockingIOError):
            screen.extend(os.read(keyboard, 65536))
        return text in screen

    def offers(line):
        screen.clear()
        record = f"{LINE_START}printf '%s\\n' {LINE_END} >{result}; echo do''ne\n"
        os.write(keyboard, f"bloomxdp {line}{INSERT_ALL}{record}".encode())
        wait_until(lambda: shows(b"done") and b"ready> " in screen.split(b"done")[-1], "it ends")
        assert b"bloomxdp:" not in screen and b"_arguments:" not in screen
        return set(result.read_text().splitlines()[len(f"bloomxdp {line}".split(" ")) - 1 :])

    env = {"HOME": home, "XDG_DATA_DIRS": home / "share", "TERM": "vt100"}
    env["PATH"] = f"{home}/bin:/usr/sbin:/usr/bin"
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with background(
        *host.enter, "setsid", "--ctty", home.name, "-i", cwd=home / "work", env=env, **streams
    ):
        wait_until(lambda: shows(b"ready> "), "the shell starts")
        yield offers
    os.close(terminal)
    os.close(keyboard)


def test_commands(complete):
    assert complete("") - {"--help", "--version"} == commands()
    assert complete("un") == {"unban", "unload"}
    assert complete("--") == {"--help", "--version"}


def test_each_command_has_its_own_options(complete):
    for command in commands():
        assert {word.rstrip("=") for word in complete(f"{command} --")} == options(command)


def test_option_values(complete):
    for option in ("--mode", "--without"):
        assert complete(f"reload eth0 {option} ") == values(option)
    assert complete("load eth0 --mode=na") == {"--mode=native"}
    assert complete("why --iface ") == INTERFACES
    for line in ("load --allow ", "why --list ", "check --snapshot ", "build drop.txt -o "):
        assert complete(line) == FILES, line


def test_interfaces(complete):
    for line in ("load ", "unload ", "load --mode tc ", "load --silent ", "load --mode=tc "):
        assert complete(line) == INTERFACES, line
    assert complete("load eth0,l") == {"eth0,lo"}


def test_files(complete):
    for line in ("load eth0 ", "reload eth0 - ", "load --mode tc eth0 a b ", "scan ", "build a "):
        assert complete(line) == FILES, line


def test_nothing_is_offered_where_nothing_fits(complete):
    for line in ("ban ", "why ", "bans ", "status eth0 ", "load eth0 --mark ", "nonsense "):
        assert not complete(line) & (FILES | INTERFACES), line
