"""Five planned image planes against five evenly spaced ones, on random volumes.

Each volume has two lesions. The planned planes start with the middle one; each later one follows from those so far.
"""

import argparse
import csv
import subprocess
import tempfile
import tomllib
from pathlib import Path

import numpy as np
from phantoms import PROGRAM, Table, reconstruct, simulate, toml_value

SIZE = [36.0, 48.0, 30.0]
# Where the probe can go, and so the part of the body that is scored.
PLANES = np.linspace(6, 42, 13)
EVEN = [[0, 3, 6, 9, 12], [2, 4, 6, 8, 10]]
RESULT = "planned {:.2%}, even from end to end {:.2%}, even over the middle {:.2%}"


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


def next_plane(folder: Path, taken: list[int]) -> int:
    command = [PROGRAM, "plan", folder / "study.toml", "--count", "1", "--out", folder / "plan"]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    with (folder / "plan" / "ranking.csv").open() as file:
        ranked = [np.abs(PLANES - float(row["y_mm"])).argmin() for row in csv.DictReader(file) if row["load"] == "1"]
    return next(int(plane) for plane in ranked if plane not in taken)


def error(folder: Path) -> float:
    """The mean relative error. Beyond the end of the map, the nearest mapped value stands."""
    maps, truth = np.load(reconstruct(folder, "--cell-size", "3") / "maps.npz"), np.load(folder / "truth.npz")
    nearest = [np.abs(maps[axis] - truth[axis][:, None]).argmin(1) for axis in "zyx"]
    return float(np.mean(np.abs(maps["youngs_modulus"][np.ix_(*nearest)] / truth["youngs_modulus"] - 1)))


def compare(seed: int, folder: Path) -> list[float]:
    whole = tomllib.loads((simulate(scene(seed), folder) / "study.toml").read_text())
    planned = [6]
    while len(planned) < 5:
        write_study(folder, whole, planned)
        planned.append(next_plane(folder, planned))
    errors = []
    for planes in (planned, *EVEN):
        write_study(folder, whole, planes)
        errors.append(error(folder))
    print(f"{seed}: {RESULT.format(*errors)}; planned y = {PLANES[planned]}", flush=True)
    return errors


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--volumes", type=int, default=6)
    with tempfile.TemporaryDirectory() as scratch:
        errors = [compare(seed, Path(scratch) / str(seed)) for seed in range(100, 100 + parser.parse_args().volumes)]
    print("mean error:", RESULT.format(*np.mean(errors, 0)))
