"""Times `palpate fit` beside FElupe's fitter, on Treloar's three tests and on long simulated ones.

Both run on one thread, and neither time holds start-up, reading or writing. FElupe starts from its default
parameters, and fits only; palpate's time includes its search, intervals and stability check.
"""

import json
import time
import warnings
from pathlib import Path
from typing import Any

import felupe
import numpy as np
from harness import print_head, print_row, reference_folder, run, scratch_folder, stage_seconds
from numpy.typing import NDArray

MODES = {"ux": "uni", "bx": "equibi", "ps": "pure_shear"}
PEERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "neo-hookean": (felupe.neo_hooke, {}),
    "mooney-rivlin": (felupe.mooney_rivlin, {}),
    "yeoh": (felupe.yeoh, {}),
    "arruda-boyce": (felupe.arruda_boyce, {}),
    "ogden-2": (felupe.ogden, {}),
    "ogden-3": (felupe.ogden, {"mu": [1.0, 1.0, 1.0], "alpha": [2.0, -2.0, 4.0]}),
}
Tests = dict[str, NDArray[np.float64]]


def treloar(reference: Path) -> Tests:
    folder = reference / "tensile" / "hyperelastic"
    return {key: np.loadtxt(folder / f"treloar_{name}.csv", delimiter=",", skiprows=1).T for key, name in MODES.items()}


def simulated(rows: int) -> Tests:
    random = np.random.default_rng(0)
    stretch = np.linspace(1, 3, rows)
    tests = {}
    for key, thinning in {"ux": -0.5, "bx": -2.0, "ps": -1.0}.items():
        terms = [(0.3, 1.5), (0.01, 5.5), (0.02, -2.5)]
        stress = sum(2 * mu / alpha * (stretch**alpha - stretch ** (thinning * alpha)) / stretch for mu, alpha in terms)
        tests[key] = np.array([stretch, stress * random.normal(1, 0.005, rows)])
    return tests


def time_palpate(folder: Path, law: str) -> tuple[float, float]:
    options = ["--threads", "1", "--up-to", "end", *(["--laws", law] if law else [])]
    seconds = []
    for _ in range(5):
        run("fit", folder / "tests", "--out", folder / "out", *options)
        seconds.append(stage_seconds(folder / "out", "fit"))
    fit = json.loads((folder / "out" / "material.json").read_text())["material"]["fit"]
    return min(seconds), float(np.mean(fit["r_squared"]))


def time_felupe(tests: Tests, law: str) -> tuple[float, float]:
    energy, start = PEERS[law]
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < 1:
        material = felupe.Hyperelastic(energy, **start)
        began = time.perf_counter()
        _, result = material.optimize(**tests, incompressible=True)
        seconds.append(time.perf_counter() - began)
    stresses = [tests[key][1] for key in ("ux", "bx", "ps")]
    residuals = np.split(result.fun, np.cumsum([len(stress) for stress in stresses])[:-1])
    return min(seconds), float(
        np.mean([1 - np.mean(r**2) / np.var(s) for r, s in zip(residuals, stresses, strict=True)])
    )


def compare(title: str, tests: Tests) -> None:
    print_head(title, "palpate (ms)", "Mean R²", "FElupe (ms)", "Mean R²", "Ratio")
    with scratch_folder() as folder:
        (folder / "tests").mkdir()
        for key, test in tests.items():
            file = folder / "tests" / f"{MODES[key]}.csv"
            np.savetxt(file, test.T, delimiter=",", header="stretch,stress (MPa)", comments="")
        for law in PEERS:
            (ours, our_fit), (theirs, their_fit) = time_palpate(folder, law), time_felupe(tests, law)
            peer = f"{1000 * theirs:.0f}", f"{their_fit:.4f}", f"{theirs / ours:.0f}"
            print_row(law, f"{1000 * ours:.2f}", f"{our_fit:.4f}", *peer)
        ours, our_fit = time_palpate(folder, "")
        print_row("All twelve laws", f"{1000 * ours:.2f}", f"{our_fit:.4f}", "", "", "")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # FElupe 11.3's fitter expects these three in another order than its view gives them.
    felupe.ViewMaterialIncompressible.evaluate = lambda view: [view.uniaxial(), view.biaxial(), view.planar()]
    if reference := reference_folder():
        compare("Treloar's three tests", treloar(reference))
    compare("Three simulated tests of 2,000 rows", simulated(2000))
