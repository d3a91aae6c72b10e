# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Charts of a cost against the size of the list."""

from pathlib import Path

from matplotlib import rc_context  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]
from matplotlib.ticker import EngFormatter, FuncFormatter  # type: ignore[import]

# For each contestant, its cost at each size.
Series = dict[str, dict[int, float]]

STYLES = {
    "bloomxdp": ("#d55e00", "o"),
    "BPF hash": ("#0072b2", "s"),
    "BPF Bloom + hash": ("#56b4e9", "D"),
    "BPF LPM trie": ("#009e73", "^"),
    "xdp-filter": ("#000000", "x"),
    "ipset": ("#cc79a7", "v"),
    "nftables": ("#e69f00", "P"),
    "nftables, intervals": ("#777777", "*"),
}


def draw(path: Path, unit: str, panels: dict[str, Series]) -> None:
    figure = Figure(figsize=(2.2 + 4 * len(panels), 3.8), layout="constrained")
    (row,) = figure.subplots(1, len(panels), sharey=True, squeeze=False)
    for axes, (title, series) in zip(row, panels.items()):
        for name, costs in series.items():
            colour, marker = STYLES[name]
            width = 3 if name == "bloomxdp" else 1.2
            axes.loglog(*zip(*costs.items()), color=colour, marker=marker, lw=width, label=name)
        axes.set(title=title, xlabel="IPv4 addresses in the list")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axes.grid(color="#dddddd")
    row[0].set_ylabel(f"{unit} (lower is better)")
    row[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
