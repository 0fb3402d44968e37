#!/usr/bin/env python3
"""Draws how many times faster one driver's results are than another's, for each problem."""
import argparse
from pathlib import Path
from statistics import geometric_mean

from compare import read
from matplotlib import pyplot

PHASES = {"once": "First solve", "refactor": "Refactorization", "solve1": "Solve"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", type=Path)
    parser.add_argument("peer", type=Path)
    parser.add_argument("title")
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    ours, peer = read(args.ours), read(args.peer)
    names = sorted(ours.keys() & peer.keys(), key=lambda name: ours[name]["nnzL"])
    labels = [name.split(":", 1)[1].replace(".mtx", "") for name in names]

    figure, panels = pyplot.subplots(1, len(PHASES), sharex=True, sharey=True, figsize=(9, 3.8), layout="constrained")
    for panel, (column, phase) in zip(panels, PHASES.items()):
        ratios = [peer[name][column] / ours[name][column] for name in names]
        panel.barh(range(len(names)), ratios, color="#3b7ea1", tick_label=labels)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set_title(f"{phase}: {geometric_mean(ratios):.1f}×", fontsize=10)
        panel.tick_params(labelsize=7)
        panel.margins(y=0.01)
    figure.supxlabel(args.title, fontsize=9)
    figure.savefig(args.picture, dpi=110)


if __name__ == "__main__":
    main()
