# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Whatever a table's other cells hold, its entries are exactly those of the named column."""

import csv
import random

import pytest
from support.questions import assert_verdicts, counts

ROWS = 40
BYSTANDERS = ["r.example", "198.51.100.9", "https://p.example/1"]
OTHER_CELLS = [
    *BYSTANDERS,
    *["", "", "", "7", "2024-03-12 08:10:51", "domain", "url", "Acme, Inc.", "a; b", "a | b"],
    *["Add this", "Swap scam", "Published ads", "Case #4", '27" screen'],
]
ENTRIES = {"ip": "45.1.1.{}", "domain": "n{}.test", "url": "http://u.test/{}/x"}


@pytest.mark.parametrize("seed", range(60))
def test_only_the_named_column_counts(tmp_path, seed):
    rng = random.Random(seed)
    name, template = rng.choice(sorted(ENTRIES.items()))
    others = rng.sample(["id", "seen", "type", "reporter", "note"], rng.randint(1, 5))
    place = rng.randint(0, len(others))
    entries = [template.format(row) if rng.random() < 0.9 else "" for row in range(ROWS)]
    path = tmp_path / "table"
    with path.open("w", newline="") as file:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(file, delimiter=rng.choice(",;\t"), quoting=quoting)
        writer.writerow([*others[:place], name, *others[place:]])
        for entry in entries:
            cells = rng.choices(OTHER_CELLS, k=len(others))
            writer.writerow([*cells[:place], entry, *cells[place:]])
    listed = [entry for entry in entries if entry]
    found = counts(path)
    assert found.addresses + found.names + found.urls == len(listed), path.read_text()
    assert_verdicts(path, {"drop": " ".join(listed), "pass": " ".join(BYSTANDERS)})
