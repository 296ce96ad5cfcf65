"""Random phantoms for the imaging benchmarks: their scenes, and how a map compares with their truth."""

import csv
import itertools
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from harness import run
from numpy.typing import NDArray

STANDARD_KINDS = ["inclusions", "incompressible", "smooth", "noisy", "partial-view"]
# Axial noise, as a share of the probe's travel.
NOISE_LEVELS = [0.0003, 0.0013, 0.005, 0.015]

Table = dict[str, Any]
Map = NDArray[np.float64]


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)


def toml_text(table: Table) -> str:
    return "".join(f"{key} = {toml_value(value)}\n" for key, value in table.items())


def write_scene(scene: Table, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scene.toml").write_text(toml_text(scene))
    return folder / "scene.toml"


def simulate(scene: Table, folder: Path) -> Path:
    run("simulate", write_scene(scene, folder), "--out", folder)
    return folder


def reconstruct(folder: Path, *options: str) -> Path:
    """Raises CalledProcessError if the study is rejected."""
    run("reconstruct", folder / "study.toml", "--out", folder / "maps", *options)
    return folder / "maps"


def disc(x: float, z: float, radius: float, modulus: float) -> Table:
    return {"center": [x, z], "radius": radius, "youngs_modulus": modulus}


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def scatter(random: np.random.Generator, size: list[float], radii: list[float], moduli: list[float]) -> list[Table]:
    """Discs that keep clear of each other and lie under a probe of 80% of the width."""
    while True:
        discs = [
            disc(
                random.uniform(0.14 * size[0] + radius, 0.86 * size[0] - radius),
                random.uniform(0.12 * size[1] + radius, 0.88 * size[1] - radius),
                radius,
                modulus,
            )
            for radius, modulus in zip(radii, moduli, strict=True)
        ]
        pairs = itertools.combinations(discs, 2)
        if all(math.dist(a["center"], b["center"]) > a["radius"] + b["radius"] + 0.04 * size[1] for a, b in pairs):
            return discs


def slab(size: list[float], modulus: float, regions: list[Table], noise: float, seed: int) -> Table:
    """Pressed by 3% in three steps. Lateral noise is ten times the axial."""
    travel = 0.03 * size[1]
    return {
        "seed": seed,
        "body": {"size": size, "model": "plane-stress", "thickness": 10.0},
        "material": {"youngs_modulus": modulus},
        "region": regions,
        "press": [{"probe": {"width": 0.8 * size[0]}, "travel": [travel / 3, 2 * travel / 3, travel]}],
        "noise": {"axial": noise * travel, "lateral": 10 * noise * travel, "force": 0.003},
    }


def standard_scene(kind: str, seed: int) -> Table:
    """A 50 mm phantom with lesions about 10 mm across."""
    random = np.random.default_rng([seed, STANDARD_KINDS.index(kind)])
    modulus = random.uniform(9, 12)
    moduli = [modulus * ratio * random.uniform(0.88, 1.12) for ratio in (2, 4, 0.5)]
    regions = scatter(random, [50, 50], random.uniform(4.5, 6.2, 3).tolist(), moduli)
    scene = slab([50.0, 50.0], modulus, regions, 0.0067 if kind == "noisy" else 0.0013, seed)
    if kind == "smooth":
        ramp = {"box": [[0, 0], [50, 50]], "profile": "ramp", "youngs_modulus": 1.3 * modulus}
        bumps = zip(regions, (2.1, 2.8), strict=False)
        scene["region"] = [ramp] + [at | {"profile": "gaussian", "youngs_modulus": k * modulus} for at, k in bumps]
    if kind == "noisy":
        scene["noise"]["outliers"] = 0.02
        scene["press"][0]["holes"] = [{"center": random.uniform(10, 40, 2).tolist(), "radius": 1.9} for _ in range(3)]
    if kind in ("incompressible", "partial-view"):
        scene["body"]["model"] = "plane-strain"
    if kind == "partial-view":
        scene["body"]["size"] = [90.0, 50.0]
        scene["press"][0]["view"] = {"x": [26.0, 64.0], "z": [1.0, 36.0], "spacing": 0.5}
        scene["region"] = [
            disc(45, random.uniform(-113, -110), 120, 0.65 * modulus),
            {"box": [[0, random.uniform(40, 44)], [90, 50]], "youngs_modulus": 3 * modulus},
            disc(random.uniform(39, 51), random.uniform(20, 25), random.uniform(6, 7.2), moduli[1]),
        ]
    return scene


def echo_scene(seed: int, strains: list[float], rf: Table | None = None) -> Table:
    """Three lesions in frames of 2400 x 200."""
    scene = standard_scene("inclusions", seed)
    scene["press"][0] |= {"travel": [50 * strain for strain in strains], "view": {"z": [0, 46.21]}, "rf": rf or {}}
    return scene


def repeat_frames(simulated: Path, count: int, folder: Path) -> None:
    """Writes a study of any length, in which a simulated press is made and released again and again."""
    rf = (1000 * np.load(simulated / "press.npz")["rf"]).astype(np.int16)
    steps = len(rf) - 1
    folder.mkdir(exist_ok=True)
    np.savez(folder / "press.npz", rf=rf[steps - np.abs(np.arange(count) % (2 * steps) - steps)])
    (folder / "study.toml").write_text((simulated / "study.toml").read_text())


def random_scene(seed: int) -> Table:
    """Any size, stiffness, supports and sampling, with up to three lesions; every tenth body is uniform."""
    random = np.random.default_rng(seed)
    depth = log_uniform(random, 12, 100)
    size = [depth * random.uniform(0.8, 1.5), depth]
    modulus = log_uniform(random, 0.5, 500)
    count = 0 if seed % 10 == 9 else int(random.integers(1, 4))
    radii = [log_uniform(random, 1, 0.13 * depth) for _ in range(count)]
    regions = scatter(random, size, radii, [modulus * log_uniform(random, 0.1, 20) for _ in range(count)])
    for region in regions:
        region["profile"] = "gaussian" if random.random() < 0.2 else "sharp"
    scene = slab(size, modulus, regions, NOISE_LEVELS[(seed + seed // 10) % len(NOISE_LEVELS)], seed)
    scene["body"]["model"] = str(random.choice(["plane-stress", "plane-strain"]))
    scene["body"]["base"] = str(random.choice(["bonded", "sliding"]))
    press = scene["press"][0]
    press["probe"]["contact"] = str(random.choice(["bonded", "sliding"]))
    press["relative_to"] = str(random.choice(["probe", "lab"]))
    press["view"] = {"spacing": depth / random.uniform(60, 120)}
    press["components"] = ["axial"] if random.random() < 0.25 else ["lateral", "axial"]
    scene["noise"]["outliers"] = 0.02 if random.random() < 0.25 else 0.0
    return scene


def on_truth(maps: Mapping[str, Map], truth: Mapping[str, Map], name: str = "youngs_modulus") -> Map:
    """A map's mean over each cell of the truth."""

    def nearest(axis: str) -> list[NDArray[np.intp]]:
        points, centers = maps[axis], truth[axis]
        offsets = np.array([-3, -1, 1, 3]) / 8 * (centers[1] - centers[0])
        return [np.abs(points - (centers + offset)[:, None]).argmin(1) for offset in offsets]

    values = maps[name]
    picks = itertools.product(*(nearest(axis) for axis in "zyx" if axis in truth))
    return np.asarray(np.mean([values[np.ix_(*at)] for at in picks], 0))


def errors(folder: Path, out: Path) -> dict[str, float]:
    """The mean relative error over the view and inside lesions, and the largest error of a region's mean."""
    truth = dict(np.load(folder / "truth.npz"))
    estimate, exact, region = on_truth(np.load(out / "maps.npz"), truth), truth["youngs_modulus"], truth["region"]
    error = np.abs(estimate / exact - 1)
    means = [estimate[region == label].mean() / exact[region == label].mean() for label in range(int(region.max()) + 1)]
    return {
        "error": float(error.mean()),
        "worst_region": float(np.abs(np.array(means) - 1).max()),
        "lesion_error": float(error[region > 0].mean()) if region.max() > 0 else math.nan,
    }


def region_rows(out: Path) -> list[dict[str, str]]:
    with (out / "regions.csv").open(encoding="utf-8-sig") as text:
        return list(csv.DictReader(text))
