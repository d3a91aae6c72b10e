# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""What Prometheus makes of `stats --prometheus`."""

import re
import shutil

import pytest

from .process import run
from .product import Bloomxdp

LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
SAMPLE = re.compile(r"bloomxdp_(\w+)(?:\{(.*)\})? (\d+)")

needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")


def parse_labels(text: str) -> dict[str, str]:
    return {
        name: re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], value)
        for name, value in LABEL.findall(text)
    }


class Metrics:
    def __init__(self, bloomxdp: Bloomxdp) -> None:
        self.text = bloomxdp("stats", "--prometheus").stdout
        run("promtool", "check", "metrics", input=self.text)
        self.samples = [
            (name, parse_labels(labels), int(value))
            for name, labels, value in SAMPLE.findall(self.text)
        ]
        # promtool accepts a repeated series, but node_exporter does not.
        series = [(name, *sorted(labels.items())) for name, labels, _ in self.samples]
        assert len(set(series)) == len(series)

    def values(self, metric: str, **wanted: str) -> list[int]:
        return [
            value
            for name, labels, value in self.samples
            if name == metric and wanted.items() <= labels.items()
        ]
