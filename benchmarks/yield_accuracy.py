#!/usr/bin/env python3
"""The built-in yield model on real curves: accuracy beside the rules, intervals, flags and invariance.

PALPATE_REFERENCE names a folder with score_yield.py, tensile/curves and tensile/labels.csv.
"""

import csv
import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import measure, print_head, print_row, reference_folder, run, scratch_folder
from numpy.typing import NDArray

RULES = ["slope-drop", "max-secant", "elastic", "christensen", "offset", "inflection"]

# Rows of strain and stress.
Curve = NDArray[np.float64]
Results = dict[str, dict[str, str]]


def rows_by_specimen(file: Path) -> Results:
    with file.open(encoding="utf-8-sig") as text:
        return {row["specimen"]: row for row in csv.DictReader(text)}


def analyse(folder: Path, out: Path, *options: str) -> Results:
    run("tensile", folder, "--out", out, *options)
    return rows_by_specimen(out / "results.csv")


def peak_strain(curve: Curve) -> float:
    return float(curve[curve[:, 1].argmax(), 0])


def tripled(curve: Curve) -> Curve:
    rows = np.arange(len(curve))
    return np.column_stack([np.interp(np.arange(3 * rows[-1] + 1) / 3, rows, column) for column in curve.T])


def slackened(curve: Curve) -> Curve:
    slack = 0.3 * peak_strain(curve)
    travel = curve[0, 0] + np.linspace(0, slack, len(curve) // 4, endpoint=False)
    return np.vstack([np.column_stack([travel, np.full_like(travel, curve[0, 1])]), curve + np.array([slack, 0])])


def noisy(seed: int) -> Callable[[Curve], Curve]:
    random = np.random.default_rng(seed)
    return lambda curve: curve + np.outer(random.normal(0, 0.002 * curve[:, 1].max(), len(curve)), [0, 1])


def print_accuracy(reference: Path, work: Path) -> None:
    methods = {"built-in model": [], "--preset chung2024": ["--preset", "chung2024"]}
    print_head("Method", "Hit rate", "Mean strain error", "Median stress error")
    for name, options in (methods | {rule: ["--yield-method", rule] for rule in RULES}).items():
        analyse(reference / "tensile" / "curves", work / "method", *options)
        score = json.loads(measure(sys.executable, reference / "score_yield.py", work / "method/results.csv").output)
        print_row(name, *(f"{score[key]:.1%}" for key in ("hit_rate", "mean_strain_error", "median_stress_error")))


def print_doubt(results: Results, labels: Results) -> None:
    held = sum(
        float(results[name]["yield_strain_low"] or "nan")
        <= float(label["yield_strain"])
        <= float(results[name]["yield_strain_high"] or "nan")
        for name, label in labels.items()
    )
    flagged = sum(row["needs_review"] == "true" for row in results.values())
    print(f"\nIntervals hold {held} of {len(labels)} labels; {flagged} of {len(results)} curves are flagged")


def print_invariance(curves: dict[str, Curve], results: Results, work: Path) -> None:
    changes: dict[str, Callable[[Curve], Curve]] = {
        "half the rows": lambda curve: curve[::2],
        "three times the rows": tripled,
        "% and MPa": lambda curve: curve * np.array([100, 1e-3]),
        "30% slack": slackened,
        "15% preload": lambda curve: curve + np.array([0, 0.15 * curve[:, 1].max()]),
    } | {f"0.2% noise, draw {seed}": noisy(seed) for seed in range(1, 6)}
    (work / "changed").mkdir()
    print_head("Change to all curves", "Picks that move by under 2% of the strain at the maximum")
    for title, change in changes.items():
        header = "Strain (%),Stress (MPa)" if title == "% and MPa" else "Strain,Stress (kPa)"
        for name, curve in curves.items():
            np.savetxt(work / "changed" / f"{name}.csv", change(curve), "%.8g", ",", header=header, comments="")
        changed = analyse(work / "changed", work / "moved")
        steady = 0
        for name, curve in curves.items():
            peak = peak_strain(curve)
            shift = 0.3 * peak if change is slackened else 0
            # A curve with no yield point counts as picking its maximum.
            before = float(results[name]["yield_strain"] or peak)
            after = float(changed[name]["yield_strain"] or peak + shift) - shift
            steady += abs(after - before) < 0.02 * peak
        print_row(title, f"{steady / len(curves):.1%}")


def main() -> None:
    if not (reference := reference_folder()):
        return
    folder = reference / "tensile" / "curves"
    curves = {file.stem: np.loadtxt(file, delimiter=",", skiprows=1) for file in sorted(folder.glob("*.csv"))}
    with scratch_folder() as work:
        results = analyse(folder, work / "plain")
        print_accuracy(reference, work)
        print_doubt(results, rows_by_specimen(reference / "tensile" / "labels.csv"))
        print_invariance(curves, results, work)


if __name__ == "__main__":
    main()
