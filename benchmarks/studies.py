#!/usr/bin/env python3
"""`palpate reconstruct`, with no setting, on other people's studies: errors by their scorer, time and memory.

PALPATE_REFERENCE names the folder that holds them.
"""

import argparse
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
from harness import Usage, print_head, print_row, reference_folder, run, score, scratch_folder
from phantoms import STANDARD_KINDS, on_truth, toml_text

ERRORS = "Errors: mean, worst region, inside lesions"
ONE_PLANE = "phantoms/volume, plane4.npz alone"
STUDIES = [
    *(f"phantoms/{name}" for name in (*STANDARD_KINDS, "rf", "nonlinear", "viscoelastic", "volume")),
    ONE_PLANE,
    *(f"outside/{name}" for name in ("rose", "rose-noisy", "tiger-noisy")),
]


def one_plane(volume: Path, folder: Path) -> Path:
    folder.mkdir()
    study = tomllib.loads((volume / "study.toml").read_text())
    study["acquisition"] = [plane for plane in study["acquisition"] if plane["data"] == "plane4.npz"]
    (folder / "study.toml").write_text(toml_text(study))
    shutil.copy(volume / "plane4.npz", folder)
    return folder


def background(volume: Path, out: Path) -> str:
    truth = dict(np.load(volume / "truth.npz"))
    estimate, exact = on_truth(np.load(out / "maps.npz"), truth), truth["youngs_modulus"]
    inside = truth["region"] == 0
    return f"background {estimate[inside].mean():.2f} kPa for {exact[inside].mean():.2f}"


def errors(study: Path, out: Path) -> str:
    scores = score(study, out)
    tracking = scores.pop("tracking", None)
    parts = [f"{name} " + ", ".join(f"{error:.1%}" for error in own.values()) for name, own in scores.items()]
    if tracking:
        parts.append("axial {axial_um:.2f} µm, lateral {lateral_um:.1f} µm, strain {strain:.5f}".format(**tracking))
    return "; ".join(parts)


def named_laws(out: Path) -> str:
    tissues = json.loads((out / "material.json").read_text())["tissues"]
    names = (", ".join(named["law"] for named in tissue.get("alternatives", [])) for tissue in tissues)
    return f"{len(tissues)} tissues: " + "; ".join(names)


def print_costs(usages: dict[str, Usage]) -> None:
    print_head("Study", "Time (s)", "Memory (MB)")
    for name, usage in usages.items():
        print_row(name, f"{usage.seconds:.2f}", f"{usage.megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=STUDIES)
    names = parser.parse_args().studies
    if not (reference := reference_folder()):
        return
    print_head("Study", ERRORS)
    usages = {}
    for name in names:
        with scratch_folder() as scratch:
            study, out = reference / name.split(",")[0], scratch / "out"
            given = one_plane(study, scratch / "plane") if name == ONE_PLANE else study
            usages[name] = run("reconstruct", given / "study.toml", "--out", out)
            found = background(study, out) if name == ONE_PLANE else errors(study, out)
            if name == "phantoms/nonlinear":
                found += f"; {named_laws(out)}"
            print_row(name, found)
    print_costs(usages)


if __name__ == "__main__":
    main()
