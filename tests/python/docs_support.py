"""Small versions of the files and arrays that the docs expect a reader to have."""

import shutil

import matplotlib
import numpy as np
import pandas as pd
import scipy.io
from conftest import ROOT
from imaging_support import SCENE, simulate
from mesh_support import block
from package_support import pull

import palpate as package

IMPORTS = "picks-Ben.json"
SLAB = (
    SCENE.replace("[30.0, 24.0]", "[50.0, 50.0]")
    .replace("width = 24.0", "width = 40.0")
    .replace("spacing = 0.5", "spacing = 2.5")
)


def write_tests(palpate, folder):
    (folder / "strips.toml").write_text("[tensile]\nspecimens = 8\nspecimens_per_donor = 2\nslack = false")
    palpate("simulate", folder / "strips.toml", "--out", folder)
    for name in ("my-tests", "more-tests"):
        (folder / name).symlink_to("tests")
    palpate("tensile", folder / "tests", "--specimens", folder / "specimens.csv", "--out", folder / "results")

    displacement, force = pull()
    (folder / "curves").mkdir()
    np.savetxt(folder / "curves/tendon.txt", np.c_[1 + displacement / 20, force])
    pd.DataFrame({"Displacement (mm)": displacement[:100], "Force (N)": force[:100]}).to_csv(
        folder / "gelatin.csv", index=False
    )
    stretch = np.linspace(1, 3, 20)
    for mode, power in {"uniaxial": 2, "pure_shear": 3, "equibiaxial": 5}.items():
        table = pd.DataFrame({"stretch": stretch, "stress": 0.4 * (stretch - stretch**-power)})
        table.to_csv(folder / f"rubber_{mode}.csv", index=False)
    palpate("fit", folder / "rubber_uniaxial.csv", "--stress-unit", "MPa", "--laws", "yeoh", "--out", folder / "fit")
    np.savez(folder / "deformations.npz", deformation=np.diag([1.1, 1, 1 / 1.1])[None])


def write_inputs(palpate, folder):
    (folder / "examples").symlink_to(ROOT / "examples")
    write_tests(palpate, folder)
    study = simulate(palpate, folder / "scans" / "first", SLAB)
    for name in ("study.toml", "press.npz"):
        shutil.copy(study.parent / name, folder)
    (folder / "patients").symlink_to("scans")
    simulate(
        palpate, folder / "echoes", SCENE.replace("spacing = 0.5 }", "z = [0.0, 12.0] }\nrf = {}").split("[noise]")[0]
    )
    return folder


def python_names():
    """Run in the folder of inputs."""
    matplotlib.use("agg")
    knees = np.linspace(0.3, 0.5, 6)
    curves = [np.c_[pull(knee)] / [20, 1] for knee in knees]
    travel, load = pull()
    strips = {"curves": curves, "new_curves": curves[:2], "yield_strains": knees, "donors": list("aabbcc")}
    others = {"np": np, "palpate": package, "travel": travel, "load": load, "deformation": np.eye(3)}
    return {**np.load("press.npz"), **strips, **others}


def write_frames():
    frames = np.load("echoes/press.npz")["rf"]
    for name, frame in zip(("before", "after"), frames, strict=False):
        scipy.io.savemat(f"{name}.mat", {"rf": frame})


def write_plate():
    plate = block("quad", cells=2)
    plate.points *= 4
    plate.write("plate.vtu")
    points, strains = plate.points[:, :2], np.array([0.005, 0.01])
    displacement = strains[:, None, None] * points * [1, 0] + np.random.default_rng(0).normal(
        0, 1e-4, (2, *points.shape)
    )
    np.savez("steps.npz", points=points, displacement=displacement, pull=6 * strains)


# These pages show a study file, and then run it.
OWN_STUDY_DATA = {"ultrasound.md": write_frames, "meshes.md": write_plate}
