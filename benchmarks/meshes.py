#!/usr/bin/env python3
"""Accuracy and time on other people's specimens: nine plates, a real bar, and two maps at once.

PALPATE_REFERENCE names the folder that holds them, under outside/, and the scorer.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import meshio
import numpy as np
from phantoms import PROGRAM

TWO_MAPS_STUDY = """
[body]
mesh = "mesh.vtu"
model = "plane-stress"
thickness = 1.0
poisson = "estimate"

[[acquisition]]
data = "loads.npz"
nodal_force = "nodal_force"
grips = [{ at = { x = 0.0 }, holds = "x" }, { at = { x = 0.0, y = 256.0 }, holds = "y" }]
"""


def run(*arguments: object) -> float:
    """Returns the seconds taken."""
    start = time.perf_counter()
    subprocess.run([str(PROGRAM), *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def score(study: Path, out: Path) -> dict[str, dict[str, float]]:
    return dict(json.loads(subprocess.check_output([sys.executable, str(study.parents[1] / "score.py"), study, out])))


def plates(outside: Path, out: Path) -> None:
    print("| Plate | Method | Stress error | Deviatoric error | Fibre angles | Laws named | Seconds |")
    for method, plate in itertools.product(["model-based", "autoprogressive"], sorted(outside.glob("plate-*"))):
        seconds = run("reconstruct", plate / "study.toml", "--method", method, "--out", out)
        run("stress", out / "material.json", plate / "truth.npz", "--out", out / "stress.npz")
        errors = score(plate, out)["stress"]
        found = json.loads((out / "material.json").read_text())
        parameters = found["material"]["parameters"]
        laws = ", ".join(named["law"] for named in found["tissues"][0].get("alternatives", []))
        angles = ", ".join(f"{value:.1f}" for name, value in parameters.items() if name.startswith("angle"))
        cells = [plate.name, method, f"{errors['error']:.1%}", f"{errors['deviatoric_error']:.1%}", angles, laws]
        print("|", " | ".join(cells), f"| {seconds:.1f} |", flush=True)


def some_loads(bar: Path, steps: slice, folder: Path) -> Path:
    folder.mkdir(parents=True)
    data = np.load(bar / "steps.npz")
    chosen = {"displacement": data["displacement"][steps], "pull": data["pull"][steps]}
    np.savez(folder / "steps.npz", points=data["points"], **chosen)
    for name in ("mesh.vtu", "study.toml"):
        (folder / name).write_bytes((bar / name).read_bytes())
    return folder / "study.toml"


def bar(outside: Path, out: Path) -> None:
    """Learns from the first three loads, and predicts the fourth from the motion of its grips."""
    seen = some_loads(outside / "bar-3d", slice(3), out / "seen")
    held_out = some_loads(outside / "bar-3d", slice(3, 4), out / "held-out")
    measured = np.load(held_out.parent / "steps.npz")
    print(f"| Law | Force, against {measured['pull'][0]:.0f} N | Displacement error (root mean square) | Seconds |")
    for law in ("neural", "neo-hookean"):
        seconds = run("reconstruct", seen, "--law", law, "--out", out / law)
        run("reconstruct", held_out, "--material", out / law / "material.json", "--out", out / f"{law}-fourth")
        fitted = np.load(out / f"{law}-fourth" / "fitted_1.npz")
        error = np.sqrt(np.mean((fitted["displacement"] - measured["displacement"]) ** 2))
        print(f"| {law} | {fitted['grip_force'][0, 1, 2]:.0f} N | {error:.4f} mm | {seconds:.1f} |")


def two_maps(outside: Path, out: Path) -> None:
    out.mkdir()
    x, y = np.meshgrid(np.arange(257.0), np.arange(257.0))
    corners = (257 * np.arange(256)[:, None] + np.arange(256)).reshape(-1, 1) + [0, 1, 258, 257]
    meshio.write_points_cells(out / "mesh.vtu", np.c_[x.ravel(), y.ravel(), 0 * x.ravel()], [("quad", corners)])
    (out / "loads.npz").write_bytes((outside / "two-maps" / "loads.npz").read_bytes())
    (out / "study.toml").write_text(TWO_MAPS_STUDY)
    seconds = run("reconstruct", out / "study.toml", "--out", out / "maps")
    errors = score(outside / "two-maps", out / "maps")
    print(
        f"two-maps: modulus error {errors['youngs_modulus']['error']:.1%}, "
        f"Poisson's ratio error {errors['poisson']['absolute_error']:.3f}, {seconds:.0f} s"
    )
    maps, truth = np.load(out / "maps" / "maps.npz"), np.load(outside / "two-maps" / "truth.npz")
    for name in ("youngs_modulus", "poisson"):
        inside = (maps[f"{name}_low"] <= truth[name]) & (truth[name] <= maps[f"{name}_high"])
        print(f"the 90% interval of {name} holds {inside.mean():.0%} of the cells")


def main() -> None:
    cases = {"plates": plates, "bar": bar, "two-maps": two_maps}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=cases, help="only this one")
    chosen = parser.parse_args().case
    if "PALPATE_REFERENCE" not in os.environ:
        print("PALPATE_REFERENCE is not set: other people's specimens are skipped")
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name in [chosen] if chosen else cases:
            cases[name](Path(os.environ["PALPATE_REFERENCE"]) / "outside", Path(scratch) / name)


if __name__ == "__main__":
    main()
