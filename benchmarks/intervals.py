#!/usr/bin/env python3
"""Accuracy of modulus maps, and coverage of their 90% intervals, on random phantoms."""

import argparse
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from harness import print_head, print_row, scratch_folder
from numpy.typing import NDArray
from phantoms import NOISE_LEVELS, Map, errors, on_truth, random_scene, reconstruct, region_rows, simulate

DIAMETERS = [2.0, 4.0, 8.0, 26.0]


@dataclass
class Lesion:
    diameter: float
    # The diameter over the distance between measurements.
    samples: float
    error: float
    found: bool
    # Whether the interval of the found lesion's mean holds the modulus of a lesion that has a sharp edge.
    covered: bool | None


@dataclass
class Outcome:
    noise: float
    error: float
    # For each cell of the truth.
    covered: NDArray[np.bool_]
    in_lesion: NDArray[np.bool_]
    half_width: Map
    # For each box drawn in the study.
    boxes_covered: list[bool]
    lesions: list[Lesion]
    false_lesions: int
    is_uniform: bool


def holds(row: dict[str, str], modulus: float) -> bool:
    return float(row["mean_low_kpa"]) <= modulus <= float(row["mean_high_kpa"])


def draw_boxes(folder: Path, truth: dict[str, Map]) -> list[float]:
    """Adds six boxes to the study as regions, and returns their true means."""
    random = np.random.default_rng(0)
    text = (folder / "study.toml").read_text().split("\n[[region]]")[0]
    x, z = truth["x"], truth["z"]
    half = (x[1] - x[0]) / 2
    means = []
    for side in (4, 6, 8, 10, 12, 16):
        i, j = random.integers(len(x) - side), random.integers(len(z) - side)
        corners = [[float(x[i] - half), float(z[j] - half)], [float(x[i + side] - half), float(z[j + side] - half)]]
        text += f"\n[[region]]\nbox = {corners}"
        means.append(float(truth["youngs_modulus"][j : j + side, i : i + side].mean()))
    (folder / "study.toml").write_text(text)
    return means


def is_within(row: dict[str, str], center: list[float], radius: float) -> bool:
    return math.dist((float(row["x_mm"]), float(row["z_mm"])), center) < radius


def assess(folder: Path) -> Outcome:
    scene = tomllib.loads((folder / "scene.toml").read_text())
    truth = dict(np.load(folder / "truth.npz"))
    box_means = draw_boxes(folder, truth)
    out = reconstruct(folder)
    maps, rows = dict(np.load(out / "maps.npz")), region_rows(out)
    exact, labels = truth["youngs_modulus"], truth["region"]
    estimate, low, high = (on_truth(maps, truth, f"youngs_modulus{end}") for end in ("", "_low", "_high"))
    found = [row for row in rows if row["lesion"] == "yes"]
    press = scene["press"][0]

    lesions = []
    for label, number in enumerate(truth["region_number"]):
        if number == 0:
            continue
        region, inside = scene["region"][int(number) - 1], labels == label
        row = next((row for row in found if is_within(row, region["center"], region["radius"])), None)
        diameter = 2 * region["radius"]
        error = abs(estimate[inside].mean() / exact[inside].mean() - 1)
        covered = holds(row, region["youngs_modulus"]) if row and region["profile"] == "sharp" else None
        lesions.append(Lesion(diameter, diameter / press["view"]["spacing"], error, row is not None, covered))
    real = [any(is_within(row, region["center"], region["radius"]) for region in scene["region"]) for row in found]
    return Outcome(
        noise=min(NOISE_LEVELS, key=lambda level: abs(level - scene["noise"]["axial"] / press["travel"][-1])),
        error=errors(folder, out)["error"],
        covered=((low <= exact) & (exact <= high)).ravel(),
        in_lesion=(labels > 0).ravel(),
        half_width=np.log(high / low).ravel() / 2,
        boxes_covered=[holds(row, mean) for row, mean in zip(rows[1:], box_means, strict=False)],
        lesions=lesions,
        false_lesions=real.count(False),
        is_uniform=not scene["region"],
    )


def print_coverage(name: str, outcomes: list[Outcome]) -> None:
    lesions = [lesion for outcome in outcomes for lesion in outcome.lesions]
    shares = [
        np.concatenate([outcome.covered for outcome in outcomes]).mean(),
        np.concatenate([outcome.covered[outcome.in_lesion] for outcome in outcomes]).mean(),
        np.mean([outcome.boxes_covered for outcome in outcomes]),
        np.mean([lesion.covered for lesion in lesions if lesion.covered is not None]),
    ]
    width = np.median(np.concatenate([outcome.half_width for outcome in outcomes]))
    error = np.median([outcome.error for outcome in outcomes])
    print_row(name, len(outcomes), f"{error:.1%}", f"±{width:.2%}", *(f"{share:.0%}" for share in shares))


def print_tables(outcomes: list[Outcome]) -> None:
    print_head("Noise", "Phantoms", "Median error", "Median interval", "Points", "In lesions", "Boxes", "Lesion means")
    for level in NOISE_LEVELS:
        print_coverage(f"{level:.2%}", [outcome for outcome in outcomes if outcome.noise == level])
    print_coverage("All", outcomes)
    print_head("Diameter (mm)", "Lesions", "Found", "Median error of the mean")
    for low, high in zip(DIAMETERS, DIAMETERS[1:], strict=False):
        group = [lesion for outcome in outcomes for lesion in outcome.lesions if low <= lesion.diameter < high]
        found, error = sum(lesion.found for lesion in group), np.median([lesion.error for lesion in group])
        print_row(f"{low:g} to {high:g}", len(group), found, f"{error:.1%}")
    uniform = [outcome.false_lesions for outcome in outcomes if outcome.is_uniform]
    total = sum(outcome.false_lesions for outcome in outcomes)
    print(f"\nFalse lesions: {total}, of which {sum(uniform)} in the {len(uniform)} uniform bodies")


def draw(outcomes: list[Outcome], file: Path) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), layout="constrained")
    for level, color in zip(NOISE_LEVELS, ["#0072b2", "#009e73", "#e69f00", "#d55e00"], strict=True):
        group = [outcome for outcome in outcomes if outcome.noise == level]
        left.loglog([100 * level] * len(group), [100 * outcome.error for outcome in group], "o", color=color, alpha=0.6)
        for lesion in (lesion for outcome in group for lesion in outcome.lesions):
            fill = color if lesion.found else "none"
            right.loglog(lesion.samples, max(100 * lesion.error, 0.1), "o", color=color, markerfacecolor=fill)
    left.set(xlabel="Axial noise (% of the probe's travel)", ylabel="Mean error of the map (%)")
    right.set(xlabel="Lesion diameter, in measurements (hollow: not found)", ylabel="Error of the lesion's mean (%)")
    left.set_xticks([100 * level for level in NOISE_LEVELS])
    right.set_xticks([2, 5, 10, 20])
    for axis in (left.xaxis, left.yaxis, right.xaxis, right.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    figure.savefig(file, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--figure", type=Path)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    with scratch_folder() as scratch:
        outcomes = [assess(simulate(random_scene(seed), scratch / str(seed))) for seed in seeds]
    print_tables(outcomes)
    if options.figure:
        draw(outcomes, options.figure)


if __name__ == "__main__":
    main()
