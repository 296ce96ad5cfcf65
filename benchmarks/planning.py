"""Five planned image planes against five evenly spaced ones, on random volumes.

Each volume has two lesions. The planned planes start with the middle one.
"""

import argparse
import csv
import tomllib
from pathlib import Path

import numpy as np
from harness import print_head, print_row, run, scratch_folder
from phantoms import Table, reconstruct, simulate, toml_value

SIZE = [36.0, 48.0, 30.0]
# Where the probe can go, and so the part of the body that is scored.
PLANES = np.linspace(6, 42, 13)
EVEN = {"Even, from end to end": [0, 3, 6, 9, 12], "Even, over the middle": [2, 4, 6, 8, 10]}


def scene(seed: int) -> Table:
    random = np.random.default_rng(seed)
    lesions = [
        {"center": random.uniform([11, 12, 10], [25, 36, 20]).tolist(), "radius": 5.5, "youngs_modulus": modulus}
        for modulus in (20.0, 30.0)
    ]
    presses = [
        {"probe": {"center": [18.0, y], "width": [30.0, 12.0]}, "travel": [0.9], "view": {"spacing": 1.0}}
        for y in PLANES.tolist()
    ]
    return {
        "seed": seed,
        "body": {"size": SIZE, "model": "3d"},
        "material": {"youngs_modulus": 10.0},
        "region": lesions,
        "press": presses,
        "noise": {"axial": 0.002, "lateral": 0.02, "force": 0.003},
        "solver": {"cell_size": 2.2},
    }


def write_study(folder: Path, whole: Table, planes: list[int]) -> None:
    study = whole | {"acquisition": [whole["acquisition"][plane] for plane in planes]}
    (folder / "study.toml").write_text("".join(f"{key} = {toml_value(value)}\n" for key, value in study.items()))


def plan(folder: Path, table: str, count: int) -> list[int]:
    """The planes nearest to the rows of one of the plan's tables, at the present load."""
    run("plan", folder / "study.toml", "--count", count, "--out", folder / "plan")
    with (folder / "plan" / table).open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["load"] == "1"]
    return [int(np.abs(PLANES - float(row["y_mm"])).argmin()) for row in rows]


def assess(folder: Path) -> list[float]:
    """The mean relative error, and the share of all points and of those in lesions that the intervals hold."""
    maps, truth = np.load(reconstruct(folder, "--cell-size", "3") / "maps.npz"), np.load(folder / "truth.npz")
    nearest = np.ix_(*[np.abs(maps[axis] - truth[axis][:, None]).argmin(1) for axis in "zyx"])
    estimate, low, high = (maps[f"youngs_modulus{end}"][nearest] for end in ("", "_low", "_high"))
    exact = truth["youngs_modulus"]
    covered = (low <= exact) & (exact <= high)
    return [np.abs(estimate / exact - 1).mean(), covered.mean(), covered[exact > 10.5].mean()]


def compare(seed: int, folder: Path) -> dict[str, list[float]]:
    whole = tomllib.loads((simulate(scene(seed), folder) / "study.toml").read_text())
    planned = [6]
    write_study(folder, whole, planned)
    at_once = planned + plan(folder, "sequence.csv", 4)
    while len(planned) < 5:
        write_study(folder, whole, planned)
        planned.append(next(plane for plane in plan(folder, "ranking.csv", 1) if plane not in planned))
    results = {}
    for name, planes in ({"Planned press by press": planned, "Planned all at once": at_once} | EVEN).items():
        write_study(folder, whole, planes)
        results[name] = assess(folder)
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--volumes", type=int, default=6)
    with scratch_folder() as scratch:
        volumes = [compare(seed, scratch / str(seed)) for seed in range(100, 100 + parser.parse_args().volumes)]
    print_head("Planes", "Mean error", "Best in", "Points in interval", "In lesions")
    winners = [min(volume, key=volume.__getitem__) for volume in volumes]
    for name in volumes[0]:
        error, *coverage = np.mean([volume[name] for volume in volumes], 0)
        print_row(name, f"{error:.2%}", f"{winners.count(name)} of {len(volumes)}", *(f"{c:.0%}" for c in coverage))
