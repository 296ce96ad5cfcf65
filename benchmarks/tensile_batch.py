"""Times `palpate tensile` on a large batch beside the same steps in pandas, SciPy and scikit-learn.

Both use every core. Both checksum and read each file, smooth it, apply six rules, pick with trees on the same
kinds of features, measure the properties, and write the processed curve, results.csv, results.xlsx and the
report's data. The peer is spared the search for columns, units, signs, cycles and holds. Its time is in proportion to
the files, so it is run on a sample of them.
"""

import argparse
import base64
import hashlib
import io
import shutil
import time
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_head, print_row, run, scratch_folder, timed
from numpy.typing import NDArray
from playwright.sync_api import sync_playwright
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks, savgol_filter
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

Values = NDArray[np.float64]
Row = dict[str, float | str]

WIDTH, THICKNESS, GAUGE_LENGTH = 4.0, 1.5, 20.0
PANEL_GAINS, PANEL_SLOPES = np.linspace(0.08, 0.22, 24), np.linspace(0.76, 0.86, 24)[:, None]


def write_test(folder: Path, rows: int, index: int) -> None:
    """Slack, a toe, a linear stretch, damage and a ragged rupture, as a machine would log them."""
    random = np.random.default_rng(index)
    span = random.uniform(0.1, 0.6)
    strain = np.linspace(0, 1.7 * span, rows)
    place = strain / span - random.uniform(0, 0.2)
    slope = np.interp(place, [0, 0.3, random.uniform(0.5, 0.8), 1], [0, 1, 1, random.uniform(0, 0.5)])
    intact = np.prod([np.where(place > at, 0.6, 1) for at in random.uniform(1, 1.4, 4)], axis=0)
    force = np.cumsum(slope) * intact
    force = random.uniform(5, 50) * (force / force.max() + random.normal(0, 5e-4, rows))
    table = np.column_stack([np.arange(rows) / 10, strain * GAUGE_LENGTH, force])
    lines = ("%.2f,%.5f,%.5f\n" * rows) % tuple(table.flat)
    (folder / f"test-{index:05}.csv").write_text("Time (s),Extension (mm),Load (N)\n" + lines)


def write_tests(folder: Path, count: int, rows: int) -> list[Path]:
    folder.mkdir()
    with Pool() as pool:
        pool.map(partial(write_test, folder, rows), range(count))
    return sorted(folder.iterdir())


def apply_rules(strain: Values, stress: Values, slope: Values) -> dict[str, int]:
    """Each rule's pick, as an index of a curve that ends at its maximum."""
    steepest = int(slope.argmax())
    line = stress[steepest] + slope[steepest] * (strain - strain[steepest])
    secant = (stress - stress[0]) / np.maximum(strain, strain[-1] / 10)
    averaged = uniform_filter1d(secant, 13)
    peaks = find_peaks(averaged, prominence=0.03 * averaged.max())[0]

    def first(condition: NDArray[np.bool_]) -> int:
        return steepest + int(np.append(condition[steepest:-1], True).argmax())

    return {
        "slope_drop": first(slope < 0.8 * slope[steepest]),
        "max_secant": int(secant.argmax()),
        "elastic": int(min([secant.argmax(), *peaks])),
        "christensen": first(line > 1.05 * stress),
        "offset": first(line - 0.002 * slope[steepest] > stress),
        "inflection": steepest,
    }


def paper_features(strain: Values, stress: Values, slope: Values, picks: dict[str, int]) -> Values:
    """Those of Chung et al., at every other point of the rise."""
    curvature = np.gradient(slope, strain)
    energy = cumulative_trapezoid(stress, strain, initial=0)
    tension = stress * np.sqrt(1 + strain)
    columns = [stress, stress / stress[-1], energy, energy / energy[-1], stress / np.maximum(strain, 1e-3)]
    columns += [strain / strain[-1], tension, np.gradient(tension, strain), np.cumsum(tension), slope, curvature]
    columns += [np.roll(values, shift) for values in (slope, curvature, np.gradient(energy)) for shift in (-1, 1)]
    columns += [strain - strain[picks[rule]] for rule in ("elastic", "max_secant", "christensen")]
    return np.column_stack(columns)[::2]


def climb_slopes(level: Values, gains: Values) -> Values:
    """For each gain and each point, the mean slope of the next so much of the rise."""
    steps = np.arange(len(level))
    reached = np.interp(level + gains[:, None], level, steps, right=np.inf)
    return np.asarray(gains[:, None] / np.maximum(reached - steps, 1e-9))


def shape_features(stress: Values) -> Values:
    """Slopes at several scales, whether the curve climbs again, and the picks of a panel of readings."""
    share = (stress - stress[0]) / (stress.max() - stress[0])
    level = np.maximum.accumulate(share)
    steps = np.arange(len(level))
    climbs = climb_slopes(level, PANEL_GAINS)
    steepest = climbs.max(axis=1, keepdims=True)
    last_steep = np.where(climbs >= 0.85 * steepest, steps, 0).max(axis=1, keepdims=True)
    heights = np.where(steps >= last_steep, level - PANEL_SLOPES * steepest * steps, -np.inf)
    panel = np.sort(heights.argmax(axis=1))
    columns = [level.take(steps + reach, mode="clip") - level for reach in (-30, -12, -4, 4, 12, 30)]
    columns += [savgol_filter(share, width, 1, deriv=1) for width in (21, 41, 71)]
    columns += list(np.maximum.accumulate(climbs[::8, ::-1], axis=1)[:, ::-1])
    columns += [level, level - share, np.maximum.accumulate(level - share)]
    columns += [np.searchsorted(panel, steps + reach) for reach in (-10, -4, 0, 4, 10)]
    columns += [steps - pick for pick in panel[::3]]
    return np.column_stack(columns)[::2]


def describe_point(name: str, strain: float, nominal: float, energy: float) -> Row:
    force = nominal * WIDTH * THICKNESS / 1000
    return {
        f"{name}_strain": strain,
        f"{name}_stress_kpa": nominal * (1 + strain),
        f"{name}_tension_n_per_mm": force * (1 + strain) ** 0.5 / WIDTH,
        f"{name}_energy_kj_per_m3": energy,
        f"{name}_displacement_mm": strain * GAUGE_LENGTH,
        f"{name}_force_n": force,
        f"{name}_work_mj": energy * WIDTH * THICKNESS * GAUGE_LENGTH / 1000,
    }


def analyse(path: Path, out: Path) -> tuple[Row, Values, Values]:
    """A test's row of results, its features, and the strain, stress and energy at which they were taken."""
    content = path.read_bytes()
    test = pd.read_csv(io.BytesIO(content)).to_numpy()
    strain, force = (test[:, 1] - test[0, 1]) / GAUGE_LENGTH, test[:, 2]
    nominal = 1000 * force / (WIDTH * THICKNESS)
    cauchy = nominal * (1 + strain)
    grid = np.arange(0, strain[-1], strain[force.argmax()] / 200)
    even = np.interp(grid, strain, nominal)
    smooth, slope = savgol_filter(even, 21, 3), savgol_filter(even, 21, 3, deriv=1, delta=grid[1])
    pd.DataFrame(
        {
            "row": np.arange(len(test)) + 1,
            "time_s": test[:, 0],
            "displacement_mm": test[:, 1],
            "force_n": force,
            "nominal_strain": strain,
            "nominal_stress_kpa": nominal,
            "cauchy_stress_kpa": cauchy,
            "tension_n_per_mm": force * np.sqrt(1 + strain) / WIDTH,
            "smooth_cauchy_stress_kpa": np.interp(strain, grid, smooth * (1 + grid)),
            "tangent_modulus_kpa": np.interp(strain, grid, slope * (1 + grid) + smooth),
        }
    ).to_csv(out / path.name, index=False, float_format="%.7g")

    grid, smooth, slope = grid[:201], smooth[:201], slope[:201]
    picks = apply_rules(grid, smooth, slope)
    linear = slice(max(picks["inflection"] - 10, 0), picks["inflection"] + 10)
    energy = cumulative_trapezoid(nominal, strain, initial=0)
    row: Row = {"specimen": path.stem, "rows": len(test), "preload_n": force[0]}
    row |= {f"yield_strain_{rule}": grid[pick] for rule, pick in picks.items()}
    row |= {f"yield_displacement_{rule}_mm": grid[pick] * GAUGE_LENGTH for rule, pick in picks.items()}
    row["sha256"] = hashlib.sha256(content).hexdigest()
    row["sketch"] = base64.b64encode(np.array([strain[::8], cauchy[::8]], np.float32).tobytes()).decode()
    row["slack_mm"] = test[(force > 0.005 * force.max()).argmax(), 1]
    lines = [np.polyfit(grid[region], smooth[region], 1) for region in (slice(30), linear)]
    for name, region, line in zip(("toe", "linear"), (slice(30), linear), lines, strict=True):
        row[f"{name}_modulus_kpa"] = np.polyfit(grid[region], (smooth * (1 + grid))[region], 1)[0]
        row[f"{name}_stiffness_n_per_mm"] = line[0] * WIDTH * THICKNESS / GAUGE_LENGTH / 1000
    row["tears"] = len(find_peaks(smooth, prominence=0.02 * smooth.max())[0])
    meeting = (lines[0][1] - lines[1][1]) / (lines[1][0] - lines[0][0])
    landmarks = {
        "transition": np.searchsorted(strain[:-1], meeting),
        "ultimate": cauchy.argmax(),
        "rupture": np.flatnonzero(force > force.max() / 2)[-1],
    }
    for name, at in landmarks.items():
        row |= describe_point(name, strain[at], nominal[at], energy[at])
    features = np.hstack([paper_features(grid, smooth, slope, picks), shape_features(smooth)])
    return row, features, np.column_stack([grid, smooth, np.interp(grid, strain, energy)])[::2]


def train_forest(paths: list[Path], out: Path) -> HistGradientBoostingClassifier:
    """As many trees as the built-in model has, trained before the clock starts."""
    tests = [analyse(path, out) for path in paths]
    labels = [abs(points[:, 0] / float(row["yield_strain_slope_drop"]) - 1) < 0.04 for row, _, points in tests]
    forest = HistGradientBoostingClassifier(max_iter=100, max_leaf_nodes=16, early_stopping=False)
    with threadpool_limits(1):  # A process that has started OpenMP's threads cannot fork.
        return forest.fit(np.vstack([features for _, features, _ in tests]), np.concatenate(labels))


def analyse_chunk(forest: HistGradientBoostingClassifier, out: Path, paths: list[Path]) -> list[Row]:
    """One call of the forest serves many tests, which is much the fastest way to use it."""
    tests = [analyse(path, out) for path in paths]
    scores = forest.predict_proba(np.vstack([features for _, features, _ in tests]))[:, 1]
    for (row, _, points), score in zip(tests, np.split(scores, len(tests)), strict=True):
        row |= describe_point("yield", *points[uniform_filter1d(score, 7).argmax()])
        cumulative = np.cumsum(score + 1e-9)
        interval = np.interp([0.05, 0.95], cumulative / cumulative[-1], points[:, 0])
        row["yield_strain_low"], row["yield_strain_high"] = interval
    return [row for row, _, _ in tests]


def run_peer(forest: HistGradientBoostingClassifier, paths: list[Path], out: Path) -> None:
    with Pool(initializer=threadpool_limits, initargs=(1,)) as pool:
        chunks = [paths[start : start + 100] for start in range(0, len(paths), 100)]
        rows = [row for chunk in pool.map(partial(analyse_chunk, forest, out), chunks, 1) for row in chunk]
    results = pd.DataFrame(rows)
    results.to_json(out / "report.json", orient="values")
    results = results.drop(columns=["sketch", "sha256"])
    results.to_csv(out / "results.csv", index=False)
    results.to_excel(out / "results.xlsx", index=False)


def seconds_to_open(report: Path) -> float:
    """Until the first test's figures are drawn."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector(".main-svg")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10000)
    parser.add_argument("--rows", type=int, default=600)
    parser.add_argument("--sample", type=int, default=2000, help="the files that the peer analyses")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        tests, ours, theirs = (scratch / name for name in ("tests", "palpate", "peer"))
        theirs.mkdir()
        sample = write_tests(tests, options.files, options.rows)[: options.sample]
        forest = train_forest(sample[:50], theirs)
        geometry = ["--width", WIDTH, "--thickness", THICKNESS, "--gauge-length", GAUGE_LENGTH]
        own = run("tensile", tests, "--out", ours, *geometry)
        peer, scale = timed(partial(run_peer, forest, sample, theirs)), options.files / len(sample)
        print_head(f"{options.files:,} files", "Time (s)", "CPU (s)")
        print_row("`palpate tensile`", f"{own.seconds:.1f}", f"{own.cpu_seconds:.1f}")
        seconds, cpu_seconds = scale * peer.seconds, scale * peer.cpu_seconds
        print_row(f"pandas, SciPy and scikit-learn, from {len(sample):,} files", f"{seconds:.1f}", f"{cpu_seconds:.1f}")
        print_row("Ratio", f"{seconds / own.seconds:.1f}", f"{cpu_seconds / own.cpu_seconds:.1f}")
        strengths = [pd.read_csv(out / "results.csv").ultimate_stress_kpa for out in (ours, theirs)]
        report = ours / "report.html"
        print(
            f"\npalpate peaks at {own.megabytes:.0f} MB.",
            f"The strengths agree to {(strengths[0] / strengths[1] - 1).abs().max():.0e}.",
            f"The report of {report.stat().st_size / 1e6:.0f} MB opens in {seconds_to_open(report):.1f} s.",
        )


if __name__ == "__main__":
    main()
