"""Five planned image planes against five evenly spaced ones, on random volumes.

Each volume has two lesions. The planned planes start with the middle one.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from harness import print_head, print_row, run, scratch_folder
from phantoms import Map, Table, reconstruct, simulate

# The probe can go from y = 6 to 42 mm, which is the part of the body that is scored.
MIDDLE = 24.0
EVEN = {
    "Even, from end to end": [6.0, 15.0, 24.0, 33.0, 42.0],
    "Even, each in the middle of its fifth": [9.6, 16.8, 24.0, 31.2, 38.4],
}


def scene(seed: int, planes: list[float]) -> Table:
    random = np.random.default_rng(seed)
    lesions = [
        {"center": random.uniform([11, 12, 10], [25, 36, 20]).tolist(), "radius": 5.5, "youngs_modulus": modulus}
        for modulus in (20.0, 30.0)
    ]
    presses = [
        {"probe": {"center": [18.0, y], "width": [30.0, 12.0]}, "travel": [0.9], "view": {"spacing": 1.0}}
        for y in planes
    ]
    return {
        "seed": seed,
        "body": {"size": [36.0, 48.0, 30.0], "model": "3d"},
        "material": {"youngs_modulus": 10.0},
        "region": lesions,
        "press": presses,
        "noise": {"axial": 0.002, "lateral": 0.02, "force": 0.003},
        "solver": {"cell_size": 1.7},
    }


def extend(seed: int, planes: list[float], count: int, folder: Path) -> list[float]:
    study = simulate(scene(seed, planes), folder) / "study.toml"
    run("plan", study, "--count", count, "--out", folder / "plan")
    with (folder / "plan" / "sequence.csv").open(encoding="utf-8-sig") as file:
        return planes + [float(row["y_mm"]) for row in csv.DictReader(file)]


def assess(folder: Path, truth: dict[str, Map]) -> list[float]:
    """The mean relative error, and the share of all points and of those in lesions that the intervals hold.

    Beyond the end of the map, the nearest mapped value stands.
    """
    maps = np.load(reconstruct(folder, "--cell-size", "3") / "maps.npz")
    nearest = np.ix_(*[np.abs(maps[axis] - truth[axis][:, None]).argmin(1) for axis in "zyx"])
    estimate, low, high = (maps[f"youngs_modulus{end}"][nearest] for end in ("", "_low", "_high"))
    exact = truth["youngs_modulus"]
    covered = (low <= exact) & (exact <= high)
    return [np.abs(estimate / exact - 1).mean(), covered.mean(), covered[exact > 10.5].mean()]


def compare(seed: int, folder: Path) -> dict[str, list[float]]:
    at_once = extend(seed, [MIDDLE], 4, folder / "1")
    in_turn = at_once[:2]
    while len(in_turn) < 5:
        in_turn = extend(seed, in_turn, 1, folder / str(len(in_turn)))
    choices = EVEN | {"Planned all at once": at_once, "Planned press by press": in_turn}
    studies = {name: simulate(scene(seed, planes), folder / name) for name, planes in choices.items()}
    truth = dict(np.load(next(iter(studies.values())) / "truth.npz"))
    return {name: assess(study, truth) for name, study in studies.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--volumes", type=int, default=6)
    with scratch_folder() as scratch:
        volumes = [compare(seed, scratch / str(seed)) for seed in range(200, 200 + parser.parse_args().volumes)]
    print_head("Planes", "Mean error", "Best in", "Points in interval", "In lesions")
    winners = [min(volume, key=volume.__getitem__) for volume in volumes]
    for name in volumes[0]:
        error, *coverage = np.mean([volume[name] for volume in volumes], 0)
        print_row(name, f"{error:.2%}", f"{winners.count(name)} of {len(volumes)}", *(f"{c:.0%}" for c in coverage))
