"""The same jobs from Python and from the command line, in turn, each writing the same files.

Python is timed as in a session, after its imports. The least of the repeats is given.
"""

import argparse
import shutil
import sys
import tomllib
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, fastest, measure, print_head, print_row, run, scratch_folder, timed

import palpate

BODY = {"size": [50.0, 50.0], "model": "plane-stress", "thickness": 10.0}
PROBE = {"width": 40.0}
Way = Callable[[Path], object]


def command(*words: object) -> Way:
    return lambda out: run(*words, "--out", out)


def tensile_ways(folder: Path, specimens: int) -> list[Way]:
    folder.mkdir()
    tests = {}
    random = np.random.default_rng(1)
    for index in range(specimens):
        strain = np.linspace(0, 1, 600)
        rows = np.c_[10 * strain, 200 * strain**2 * (1 - strain) + random.normal(0, 0.02, 600)].round(4)
        np.savetxt(folder / f"{index}.csv", rows, "%.4f", ",", header="Extension (mm),Load (N)", comments="")
        tests[str(index)] = palpate.Recording(displacement=rows[:, 0], force=rows[:, 1])
    return [
        command("tensile", folder, "--area", 2, "--gauge-length", 20),
        lambda out: palpate.tensile(folder, area=2, gauge_length=20, out=out),
        lambda out: palpate.tensile(tests, area=2, gauge_length=20, out=out),
    ]


def imaging_ways(folder: Path, spacing: float) -> list[Way]:
    scene = {
        "body": BODY,
        "material": {"youngs_modulus": 12.0},
        "region": [{"center": [20.0, 20.0], "radius": 6.0, "youngs_modulus": 30.0}],
        "press": [{"probe": PROBE, "travel": [0.25, 0.5], "view": {"spacing": spacing}}],
        "noise": {"axial": 0.002, "lateral": 0.02},
    }
    data = dict(np.load(palpate.simulate(scene, out=folder) / "press.npz"))
    study = {"body": BODY, "acquisition": [{"data": data, "probe": PROBE, "relative_to": "probe"}]}
    return study_ways(folder, study)


def echo_ways(folder: Path) -> list[Way]:
    palpate.simulate(ROOT / "examples/echoes.toml", out=folder)
    study = tomllib.loads((folder / "study.toml").read_text())
    study["acquisition"][0]["data"] = dict(np.load(folder / "press.npz"))
    return study_ways(folder, study)


def study_ways(folder: Path, study: dict[str, Any]) -> list[Way]:
    return [
        command("reconstruct", folder),
        lambda out: palpate.reconstruct(folder, out=out),
        lambda out: palpate.reconstruct(study, out=out),
    ]


def compare(name: str, ways: list[Way], out: Path, repeats: int) -> None:
    seconds = np.empty((repeats, len(ways)))
    for repeat in range(repeats):
        for index, way in enumerate(ways):
            seconds[repeat, index] = timed(partial(way, out)).seconds
            shutil.rmtree(out)
    line, files, arrays = seconds.min(axis=0)
    print_row(name, f"{line:.3f}", f"{files / line - 1:+.0%}", f"{arrays / line - 1:+.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    warnings.simplefilter("ignore", palpate.PalpateWarning)
    print_head("Job", "Command line (s)", "Python on files", "Python on arrays")
    with scratch_folder() as folder:
        for name, ways in {
            "`tensile`, one test": tensile_ways(folder / "one", 1),
            "`tensile`, 2,000 tests": tensile_ways(folder / "many", 2000),
            "`reconstruct`, data every 2 mm": imaging_ways(folder / "coarse", 2.0),
            "`reconstruct`, data every 0.25 mm": imaging_ways(folder / "fine", 0.25),
            "`reconstruct`, from RF": echo_ways(folder / "echoes"),
        }.items():
            compare(name, ways, folder / "out", repeats)
    bare, loaded = (fastest(repeats, partial(measure, sys.executable, "-c", code)) for code in ("", "import palpate"))
    print(f"\nStarting Python takes {bare.seconds:.3f} s, and `import palpate` {loaded.seconds - bare.seconds:.3f} s.")


if __name__ == "__main__":
    main()
