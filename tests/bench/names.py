# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Made-up domain names, about as long as those of published lists."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from addresses import SEED

SUBDOMAINS = ("", "", "", "www.", "ads.", "cdn.", "metrics.")
# Reserved or made up, so that no name is anyone's.
TOP_LEVELS = ("zzc", "zzc", "zzn", "zzo", "test", "example", "zz", "co.zz")
SHORTEST, LONGEST = 8, 18


def random_names(count: int, seed: int = SEED) -> Iterator[str]:
    random = np.random.default_rng(seed)
    letters = random.integers(ord("a"), ord("z") + 1, count * LONGEST, np.uint8).tobytes().decode()
    for index, length in enumerate(random.integers(SHORTEST, LONGEST + 1, count).tolist()):
        label = letters[index * LONGEST : index * LONGEST + length]
        yield f"{SUBDOMAINS[index % len(SUBDOMAINS)]}{label}.{TOP_LEVELS[index % len(TOP_LEVELS)]}"


def unlisted_names(count: int) -> Iterator[str]:
    return random_names(count, SEED + 1)


@cache
def name_list(count: int) -> Path:
    path = Path(f"names-{count}.txt").resolve()
    with path.open("w") as file:
        file.writelines(f"{name}\n" for name in random_names(count))
    return path
