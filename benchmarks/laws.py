#!/usr/bin/env python3
"""Nonlinear and viscoelastic imaging on fresh simulations: maps, named laws, assumed laws and held-out steps."""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import report_data, run, scratch_folder
from phantoms import Table, on_truth, scatter, simulate

LAWS = ["neo-hookean", "demiray", "veronda-westmann", "mooney-rivlin"]
RAMP_AND_HOLD = [0.125, 0.25, 0.375, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0]


def four_tissues(seed: int, spacing: float) -> Table:
    """A 50 mm slab pressed by 20%. The first inclusion is invisible at small strain."""
    random = np.random.default_rng(seed)
    modulus = random.uniform(9, 12)
    moduli = [modulus * ratio * random.uniform(0.9, 1.1) for ratio in (1, 1.6, 2.5)]
    regions = scatter(random, [50, 50], random.uniform(4.8, 6.0, 3).tolist(), moduli)
    shapes = [{"b": random.uniform(16, 24)}, {"b": random.uniform(5, 8)}, {"c01": random.uniform(0.7, 1.3)}]
    return {
        "seed": seed,
        "body": {"size": [50.0, 50.0], "model": "plane-stress", "thickness": 10.0, "poisson": 0.5, "base": "sliding"},
        "material": {"youngs_modulus": modulus, "law": LAWS[0], "parameters": {}},
        "region": [
            at | {"law": law, "parameters": own} for at, law, own in zip(regions, LAWS[1:], shapes, strict=True)
        ],
        "press": [{"probe": {"width": 80.0}, "travel": list(range(1, 11)), "view": {"spacing": spacing}}],
        "noise": {"axial": 0.002, "lateral": 0.02, "force": 0.003},
        "maps": {"strain_levels": [-0.05, -0.1]},
        "solver": {"cell_size": 0.62 * spacing if spacing > 0.7 else 0.43},
    }


def quadratic_tissues(seed: int, spacing: float) -> Table:
    """The same, with two inclusions of Yeoh's law, which a network of one unit only comes near."""
    scene = four_tissues(seed, spacing)
    for tissue, c20 in zip(scene["region"], (10.0, 25.0), strict=False):
        tissue |= {"law": "yeoh", "parameters": {"c10": 1.0, "c20": c20, "c30": 0.0}}
    return scene


def relaxing_tissues(seed: int, spacing: float) -> Table:
    """The same, pressed in half a second and held, with a relaxation of its own in each tissue."""
    scene = four_tissues(seed, spacing)
    terms = [(0.2, 1.5), (0.6, 3.0), (0.1, 2.0), (0.45, 1.0)]
    for tissue, (fraction, time) in zip([scene["material"], *scene["region"]], terms, strict=True):
        tissue["parameters"] |= {"g1": fraction, "tau1": time}
    scene["press"][0] |= {"time": RAMP_AND_HOLD, "travel": [min(20 * time, 10.0) for time in RAMP_AND_HOLD]}
    scene["maps"]["relaxation_times"] = [1.0, 3.0, 8.0]
    return scene


def reconstruct(study: Path, out: Path, *options: str | Path) -> bool:
    """Whether it converged to a map."""
    try:
        run("reconstruct", study, "--out", out, *options)
    except subprocess.CalledProcessError:
        return False
    return True


def map_errors(folder: Path, out: Path) -> str:
    """For each kind of map: the mean error, the worst region's, and the mean inside inclusions."""
    truth, maps = dict(np.load(folder / "truth.npz")), dict(np.load(out / "maps.npz"))
    region, cells = truth["region"], []
    for name in ("youngs_modulus", "secant_modulus", "relaxation_modulus"):
        if name not in truth or name not in maps:
            continue
        layers = maps[name].reshape(-1, *maps[name].shape[-2:])
        ratio = np.array([on_truth(maps | {name: layer}, truth, name) for layer in layers]) / truth[name]
        worst = max(np.abs(ratio[:, region == label].mean(1) - 1).max() for label in range(region.max() + 1))
        error = np.abs(ratio - 1)
        cells.append(f"{name} {error.mean():.1%}, {worst:.1%}, {error[:, region > 0].mean():.1%}")
    low, high = (f"youngs_modulus_{side}" for side in ("low", "high"))
    if low in maps:
        exact = truth["youngs_modulus"]
        inside = (on_truth(maps, truth, low) <= exact) & (exact <= on_truth(maps, truth, high))
        cells.append(f"interval covers {inside.mean():.0%}, {inside[region > 0].mean():.0%} of inclusions")
    return " | ".join(cells)


def named_laws(scene: Table, folder: Path, out: Path) -> str:
    """The number of tissues found, and the true laws that were not named."""
    truth, maps = dict(np.load(folder / "truth.npz")), dict(np.load(out / "maps.npz"))
    tissues = json.loads((out / "material.json").read_text())["tissues"]
    labels = on_truth(maps, truth, "tissue")
    missed = []
    for region, law in enumerate(own["law"] for own in [scene["material"], *scene["region"]]):
        tissue = tissues[int(np.median(labels[truth["region"] == region]))]
        if law not in [named["law"] for named in tissue.get("alternatives", [])]:
            missed.append(law)
    return f"{len(tissues)} tissues | missed: {', '.join(missed) or 'none'}"


def draws(scene_of: Callable[[int, float], Table], seeds: range, spacing: float, scratch: Path) -> None:
    for seed in seeds:
        scene = scene_of(seed, spacing)
        folder = simulate(scene, scratch / f"{scene_of.__name__}-{seed}")
        out = folder / "maps"
        solved = reconstruct(folder / "study.toml", out)
        found = f"{map_errors(folder, out)} | {named_laws(scene, folder, out)}" if solved else "no map"
        print(f"| {seed} | {found} |")


def assumed_laws(seed: int, spacing: float, scratch: Path) -> None:
    folder = simulate(four_tissues(seed, spacing), scratch / "assumed")
    for law in ("neural", "demiray", "ogden", "veronda-westmann", "neo-hookean", "mooney-rivlin"):
        solved = reconstruct(folder / "study.toml", folder / law, "--law", law)
        errors = map_errors(folder, folder / law) if (folder / law / "maps.npz").exists() else "no map"
        print(f"| {law}{'' if solved else ', not converged'} | {errors} |")


def study_of_steps(folder: Path, name: str, steps: list[int]) -> Path:
    (folder / name).mkdir(exist_ok=True)
    data = dict(np.load(folder / "press.npz"))
    np.savez(folder / name / "press.npz", **(data | {key: data[key][steps] for key in ("axial", "lateral", "force")}))
    (folder / name / "study.toml").write_text((folder / "study.toml").read_text())
    return folder / name / "study.toml"


def held_out_steps(seed: int, spacing: float, scratch: Path) -> None:
    """Of a held-out step only the probe's travel is fitted."""
    scene = four_tissues(seed, spacing)
    folder = simulate(scene, scratch / "held-out")
    reconstruct(study_of_steps(folder, "training", [0, 1, 2, 3, 5, 6, 7, 8]), folder / "model")
    force = np.load(folder / "press.npz")["force"]
    for step in (4, 9):
        reconstruct(study_of_steps(folder, "test", [step]), folder / "prediction", "--material", folder / "model")
        fit = report_data(folder / "prediction")["fits"][0]
        lateral, axial = fit["residual"]
        noise = scene["noise"]
        misses = [
            axial / noise["axial"],
            lateral / noise["lateral"],
            (fit["force"][0] - force[step]) / (noise["force"] * force[-1]),
        ]
        print("| step {} | over the noise: axial {:.2f}, lateral {:.2f}, force {:+.1f} |".format(step + 1, *misses))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=["draws", "assumed", "held-out", "both", "quadratic"])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--spacing", type=float, default=0.5, help="of the measurements, in mm")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the studies and results")
    given = parser.parse_args()
    with scratch_folder() as temporary:
        scratch, seeds = given.keep or temporary, range(given.seed, given.seed + given.draws)
        parts: dict[str, Callable[[], None]] = {
            "draws": lambda: draws(four_tissues, seeds, given.spacing, scratch),
            "assumed": lambda: assumed_laws(given.seed, given.spacing, scratch),
            "held-out": lambda: held_out_steps(given.seed, given.spacing, scratch),
            "both": lambda: draws(relaxing_tissues, seeds[:1], given.spacing, scratch),
            "quadratic": lambda: draws(quadratic_tissues, seeds[:1], given.spacing, scratch),
        }
        for name in given.parts or parts:
            print(f"{name} (errors: mean, worst region, inside inclusions)", flush=True)
            parts[name]()


if __name__ == "__main__":
    main()
