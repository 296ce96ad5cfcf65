#!/usr/bin/env python3
"""Whole-process times of `palpate reconstruct`: beside two peers, and against the number of cells.

For the peers, PALPATE_REFERENCE names a folder with baseline.py and the studies phantoms/*. PALPATE_BASELINE_PYTHON
names an interpreter with SciPy and scikit-sparse 0.5, and PALPATE_TORCH_PYTHON one with torch-fem.
"""

import argparse
from functools import partial
from pathlib import Path

from harness import (
    BENCHMARKS,
    Usage,
    fastest,
    measure,
    peer_python,
    print_head,
    print_row,
    reference_folder,
    run,
    scratch_folder,
)
from phantoms import STANDARD_KINDS, errors, simulate, standard_scene


def own_run(study: Path, out: Path, *options: object) -> Usage:
    return run("reconstruct", study / "study.toml", "--out", out, *options)


def baseline(options: argparse.Namespace, scratch: Path) -> None:
    reference, python = reference_folder(), peer_python("PALPATE_BASELINE_PYTHON")
    if not reference or not python:
        return
    print_head("Phantom", "palpate (s)", "Its error", "The script (s)", "Its error", "Ratio", "Ratio of CPU time")
    for kind in STANDARD_KINDS:
        study, own, peer = reference / "phantoms" / kind, scratch / "own", scratch / "peer"
        ours = fastest(options.repeats, partial(own_run, study, own))
        theirs = fastest(options.repeats, partial(measure, python, reference / "baseline.py", study, peer))
        print_row(
            kind,
            *(f"{ours.seconds:.2f}", f"{errors(study, own)['error']:.1%}"),
            *(f"{theirs.seconds:.2f}", f"{errors(study, peer)['error']:.1%}"),
            *(f"{theirs.seconds / ours.seconds:.1f}", f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}"),
        )


def torch_fem(options: argparse.Namespace, scratch: Path) -> None:
    reference, python = reference_folder(), peer_python("PALPATE_TORCH_PYTHON")
    if not reference or not python:
        return
    study = reference / "phantoms" / "inclusions"
    ours = fastest(options.repeats, partial(own_run, study, scratch / "own"))
    error = errors(study, scratch / "own")["error"]
    limit = options.patience * ours.seconds
    theirs = measure(python, BENCHMARKS / "torch_fem_inversion.py", study, scratch, error, limit)
    reached, seconds = map(float, theirs.output.split())
    ratio = f"{'over ' if reached > error else ''}{seconds / ours.seconds:.0f}"
    print_head("palpate (s)", "Its error", "torch-fem (s)", "Its error by then", "Ratio to the same error")
    print_row(f"{ours.seconds:.2f}", f"{error:.1%}", f"{seconds:.1f}", f"{reached:.1%}", ratio)


def scaling(options: argparse.Namespace, scratch: Path) -> None:
    print_head("Cells", "Time (s)", "CPU (s)", "Memory (MB)", "Error")
    for side in options.sides:
        scene = standard_scene("inclusions", 0)
        scene["press"][0] |= {"travel": [1.5], "view": {"spacing": 50 / side}}
        study = simulate(scene, scratch / str(side))
        usage = own_run(study, study / "maps", "--cell-size", 50 / side)
        times = (f"{seconds:.2f}" for seconds in (usage.seconds, usage.cpu_seconds))
        print_row(f"{side**2:,}", *times, f"{usage.megabytes:.0f}", f"{errors(study, study / 'maps')['error']:.1%}")


def main() -> None:
    parts = {"baseline": baseline, "torch-fem": torch_fem, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--patience", type=float, default=50, help="torch-fem stops at this many times palpate's time")
    parser.add_argument("--sides", type=int, nargs="+", default=[50, 158, 500], help="in cells, for the scaling")
    options = parser.parse_args()
    with scratch_folder() as scratch:
        parts[options.part](options, scratch)


if __name__ == "__main__":
    main()
