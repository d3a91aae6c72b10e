# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Comparisons of what the kernel did with what it should have done."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from .addresses import IPV4, IPV6, Span, edges, show
from .model import LOCAL_USE, Listed, Model
from .packets import DATAGRAM, UDP, frame, ip
from .product import COUNTER_OF, XDP_DROP, XDP_PASS, Interface, list_arguments

Totals = Counter[tuple[str | None, str]]


def assert_frames(
    interface: Interface,
    frames: Sequence[bytes],
    action: str,
    unreadable: bool | None = False,
    first_buffer: int = 0,
) -> None:
    """Each frame gets this verdict and is counted once. None leaves `unreadable` unchecked."""
    before = interface.counters()
    verdicts = interface.run_frames(frames, first_buffer)
    counted = interface.counters() - before

    want = XDP_DROP if action == "drop" else XDP_PASS
    wrong = [data[:120].hex() for data, got in zip(frames, verdicts, strict=True) if got != want]
    assert not wrong, f"{len(wrong)} of {len(frames)} frames did not get '{action}': {wrong[:3]}"

    by_verdict = {k: n for k, n in counted.items() if k.split("_")[0] in COUNTER_OF.values()}
    assert by_verdict == {
        f"{COUNTER_OF[action]}_packets": len(frames),
        f"{COUNTER_OF[action]}_bytes": sum(map(len, frames)),
    }
    if unreadable is not None:
        assert counted["unreadable_packets"] == (len(frames) if unreadable else 0)


def totals(interface: Interface) -> Totals:
    """Packets and bytes, by verdict and by list."""
    stats = interface.stats()
    found: Totals = Counter()
    for unit in ("packets", "bytes"):
        for action, counter in COUNTER_OF.items():
            found[action, unit] = stats[f"{counter}_{unit}"]
        for item in stats["lists"]:
            found[item["name"], unit] = item[unit]
    return found


def assert_matches_model(interface: Interface, model: Model, sources: Sequence[int]) -> None:
    # Only counters tell flag from pass, or one list from another. Frames differ in length
    # so that two mistakes which cancel in the packet counts still show in the byte counts.
    frames = [frame(ip(source, UDP, DATAGRAM + bytes(i % 61))) for i, source in enumerate(sources)]
    before = totals(interface)
    verdicts = interface.run_frames(frames)

    wrong = []
    expected: Totals = Counter()
    for source, data, got in zip(sources, frames, verdicts, strict=True):
        want = model.judge(source)
        if got != (XDP_DROP if want.action == "drop" else XDP_PASS):
            wrong.append(f"{show(source)} should be {want}")
        for name in filter(None, want):
            expected[name, "packets"] += 1
            expected[name, "bytes"] += len(data)

    assert not wrong, f"{len(wrong)} of {len(sources)} verdicts are wrong: {wrong[:5]}"
    assert dict(totals(interface) - before) == dict(expected)


def probes(entries: Iterable[Span], strangers: int = 500) -> list[int]:
    """The edges of each entry, local-use block and address family, and some random addresses."""
    rng = random.Random(0)
    spaces = [Span(family.first, family.last) for family in (IPV4, IPV6)]
    sources = {source for span in (*entries, *LOCAL_USE, *spaces) for source in edges(span)}
    sources.update(rng.randint(*space) for space in spaces for _ in range(strangers))
    return sorted(sources)


def assert_enforces(interface: Interface, lists: Sequence[Listed], bogons: bool = False) -> Model:
    """Load the lists, and compare the kernel with the model around every entry."""
    interface.load(*list_arguments(lists), *(["--bogons"] if bogons else []))
    model = Model(lists, bogons)
    assert_matches_model(interface, model, probes(model.entries))
    return model
