#!/usr/bin/env python3
"""Accuracy and time on other people's specimens: nine plates, a real bar, and two maps at once.

PALPATE_REFERENCE names the folder that holds them, under outside/, and the scorer.
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import meshio
import numpy as np
from harness import print_head, print_row, reference_folder, run, score, scratch_folder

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


def plates(outside: Path, out: Path, method: str = "model-based") -> None:
    print_head(f"Plate, {method}", "Stress", "Deviatoric stress", "Fibre angles", "Laws named", "Time (s)", "CPU (s)")
    for plate in sorted(outside.glob("plate-*")):
        usage = run("reconstruct", plate / "study.toml", "--method", method, "--out", out)
        run("stress", out / "material.json", plate / "truth.npz", "--out", out / "stress.npz")
        errors = (f"{error:.1%}" for error in score(plate, out)["stress"].values())
        found = json.loads((out / "material.json").read_text())
        parameters = found["material"]["parameters"]
        angles = ", ".join(f"{value:.1f}" for name, value in parameters.items() if name.startswith("angle"))
        laws = ", ".join(named["law"] for named in found["tissues"][0].get("alternatives", []))
        print_row(plate.name, *errors, angles, laws, f"{usage.seconds:.1f}", f"{usage.cpu_seconds:.1f}")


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
    print_head(
        "Law", f"Force, against {measured['pull'][0]:.0f} N", "Displacement error (root mean square)", "Time (s)"
    )
    for law in ("neural", "neo-hookean"):
        usage = run("reconstruct", seen, "--law", law, "--out", out / law)
        run("reconstruct", held_out, "--material", out / law / "material.json", "--out", out / f"{law}-fourth")
        fitted = np.load(out / f"{law}-fourth" / "fitted_1.npz")
        error = np.sqrt(np.mean((fitted["displacement"] - measured["displacement"]) ** 2))
        print_row(law, f"{fitted['grip_force'][0, 1, 2]:.0f} N", f"{error:.4f} mm", f"{usage.seconds:.1f}")


def two_maps(outside: Path, out: Path) -> None:
    out.mkdir()
    x, y = np.meshgrid(np.arange(257.0), np.arange(257.0))
    corners = (257 * np.arange(256)[:, None] + np.arange(256)).reshape(-1, 1) + [0, 1, 258, 257]
    meshio.write_points_cells(out / "mesh.vtu", np.c_[x.ravel(), y.ravel(), 0 * x.ravel()], [("quad", corners)])
    (out / "loads.npz").write_bytes((outside / "two-maps" / "loads.npz").read_bytes())
    (out / "study.toml").write_text(TWO_MAPS_STUDY)
    usage = run("reconstruct", out / "study.toml", "--out", out / "maps")
    errors = score(outside / "two-maps", out / "maps")
    maps, truth = np.load(out / "maps" / "maps.npz"), np.load(outside / "two-maps" / "truth.npz")
    print_head("Map", "Mean error", "Cells within the 90% interval", "Time (s)", "CPU (s)", "Memory (MB)")
    for name, error in {
        "youngs_modulus": f"{errors['youngs_modulus']['error']:.1%}",
        "poisson": f"{errors['poisson']['absolute_error']:.4f}",
    }.items():
        inside = (maps[f"{name}_low"] <= truth[name]) & (truth[name] <= maps[f"{name}_high"])
        costs = (f"{cost:.0f}" for cost in (usage.seconds, usage.cpu_seconds, usage.megabytes))
        print_row(name, error, f"{inside.mean():.0%}", *costs)


def main() -> None:
    cases: dict[str, Callable[[Path, Path], None]] = {
        "plates": plates,
        "plates-autoprogressive": partial(plates, method="autoprogressive"),
        "bar": bar,
        "two-maps": two_maps,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=cases, help="only this one")
    chosen = parser.parse_args().case
    if not (reference := reference_folder()):
        return
    with scratch_folder() as scratch:
        for name in [chosen] if chosen else cases:
            cases[name](reference / "outside", scratch / name)


if __name__ == "__main__":
    main()
