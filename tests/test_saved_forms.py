# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""A list means the same however an editor or a spreadsheet saved it."""

import csv
import io

import pytest
from support.questions import why
from support.samples import SAMPLES

TABLES = [name for name in SAMPLES if name.startswith("csv-")]
COLUMNS = ["addresses", "domains", "urls"]
ANY_TEXT = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16le"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16be"),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
    "trailing-spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "upper-case": lambda text: text.upper().encode(),
    "blank-rows": lambda text: ("\n" + text.replace("\n", "\n\n \n")).encode(),
    "title": lambda text: f"Blocked by the security team\n{text}".encode(),
    "long-title": lambda text: f"Blocklist\nExported 1 March, 2024\n\n{text}".encode(),
}
SPREADSHEET = {
    "semicolons": lambda rows: table(rows, delimiter=";"),
    "tabs": lambda rows: table(rows, delimiter="\t"),
    "quotes": lambda rows: table(rows, quoting=csv.QUOTE_ALL),
    "quotes-and-semicolons": lambda rows: table(rows, delimiter=";", quoting=csv.QUOTE_ALL),
    "empty-rows": lambda rows: table(each for row in rows for each in (row, [""] * len(row))),
    "padded-title": lambda rows: table([["Our blocklist"] + [""] * (len(rows[0]) - 1), *rows]),
    "empty-last-column": lambda rows: table([*row, ""] for row in rows),
    "empty-first-column": lambda rows: table(["", *row] for row in rows),
    "separator-hint": lambda rows: "sep=;\r\n" + table(rows, delimiter=";"),
}


def table(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


@pytest.mark.parametrize("form", ANY_TEXT)
@pytest.mark.parametrize("name", SAMPLES)
def test_saved_by_an_editor(tmp_path, name, form):
    text = SAMPLES[name].text
    if (name, form) == ("spamhaus-json", "upper-case"):
        text = text.replace("null", "0")
    (tmp_path / "list").write_bytes(ANY_TEXT[form](text))
    SAMPLES[name].assert_read_from(tmp_path / "list")


@pytest.mark.parametrize("form", SPREADSHEET)
@pytest.mark.parametrize("name", TABLES + COLUMNS)
def test_saved_by_a_spreadsheet(tmp_path, name, form):
    rows = list(csv.reader(SAMPLES[name].text.splitlines()))
    (tmp_path / "list").write_bytes(SPREADSHEET[form](rows).encode())
    SAMPLES[name].assert_read_from(tmp_path / "list")


@pytest.mark.parametrize("form", ["crlf", "bom", "utf-16le", "utf-16be", "no-final-newline"])
def test_line_numbers_hold_in_a_long_list(tmp_path, form):
    names = [f"ü{number}.test" for number in range(1, 30001)]
    path = tmp_path / "list"
    path.write_bytes(ANY_TEXT[form]("".join(f"{name}\n" for name in names)))
    origins = [answer.origin for answer in why(path, names)]
    assert origins == [f"{path}:{line}" for line in range(1, len(names) + 1)]
