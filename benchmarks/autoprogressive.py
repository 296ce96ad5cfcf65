#!/usr/bin/env python3
"""The autoprogressive method on other people's studies: errors and times, and whether its networks are the model.

PALPATE_REFERENCE names the folder that holds the studies.
"""

import argparse
from pathlib import Path

import numpy as np
from harness import print_head, print_row, reference_folder, report_data, run, scratch_folder
from studies import ERRORS, errors, print_costs

NETWORKS = ("--method", "autoprogressive")
VARIED = ["phantoms/inclusions", "phantoms/smooth"]


def vary_settings(study: Path, scratch: Path) -> None:
    def solve(name: str, *options: object) -> dict[str, np.ndarray]:
        run("reconstruct", study / "study.toml", "--out", scratch / name, *options)
        return dict(np.load(scratch / name / "maps.npz"))

    def largest_change(other: dict[str, np.ndarray]) -> str:
        return f"{np.nanmax(np.abs(other['youngs_modulus'] / usual['youngs_modulus'] - 1)):.3%}"

    usual = solve("usual", *NETWORKS)
    median = np.nanmedian(usual["youngs_modulus"])
    pretrained = [solve("other", *NETWORKS, "--pretrain-modulus", factor * median) for factor in (0.1, 10)]
    reloaded = solve("other", "--material", scratch / "usual" / "material.json")
    misses = (1000 * report_data(scratch / name)["fits"][-1]["residual"][-1] for name in ("other", "usual"))
    solve("plain", *NETWORKS, "--plain-loop")
    changes = map(largest_change, [*pretrained, reloaded])
    print_row(study.name, *changes, "{:.3f} ({:.3f})".format(*misses), errors(study, scratch / "plain"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=[*VARIED, "outside/rose-noisy", "phantoms/nonlinear"])
    names = parser.parse_args().studies
    if not (reference := reference_folder()):
        return
    with scratch_folder() as scratch:
        print_head("Study", ERRORS)
        usages = {}
        for name in names:
            usages[name] = run("reconstruct", reference / name / "study.toml", "--out", scratch / name, *NETWORKS)
            print_row(name, errors(reference / name, scratch / name))
        print_costs(usages)
        changes = ["Largest change of the map: pretrained 10 times too soft", "Too stiff", "From material.json alone"]
        print_head("Study", *changes, "Its axial miss in µm (as trained)", "Errors with `--plain-loop`")
        for name in sorted(set(VARIED) & set(names)):
            vary_settings(reference / name, scratch)


if __name__ == "__main__":
    main()
