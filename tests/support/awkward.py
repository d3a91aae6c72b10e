# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Text that could be taken for something other than text."""

import os
import unicodedata

AWKWARD = {
    "quotes": b"a\"b'c\\d",
    "newline": b"a\nforged 1",
    "return": b"a\rb",
    "tab": b"a\tb",
    "escape": b"a\033[31mb",
    "bell-and-backspace": b"a\a\bb",
    "c1-escape": "a\u009b31mb".encode(),
    "invalid-utf8": b"a\xff\xc3b",
    "format": b"a%s%nb",
}


def file_name(case: str) -> str:
    return os.fsdecode(b"start-" + AWKWARD[case] + b"-end")


def assert_is_text(output: str, separators: str = "\n") -> None:
    """No control codes, and whatever began with `start-` ends on the same line."""
    controls = {c for c in output if unicodedata.category(c) == "Cc"} - set(separators)
    assert not controls, f"{controls} in {output!r}"
    assert "start-" in output
    for line in output.split("\n"):
        assert line.count("start-") == line.count("-end"), line
