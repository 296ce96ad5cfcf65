#!/usr/bin/env python3
"""Errors of modulus maps on fresh draws of five standard phantoms: the mean over the draws, and the largest."""

import argparse

import numpy as np
from harness import print_head, print_row, scratch_folder
from phantoms import STANDARD_KINDS, errors, reconstruct, simulate, standard_scene


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--method", choices=["model-based", "autoprogressive"])
    options = parser.parse_args()
    method = ["--method", options.method] if options.method else []
    print_head("Phantom", "Mean error", "Worst region", "Inside lesions", "Draws with either over 3%")
    for kind in STANDARD_KINDS:
        with scratch_folder() as scratch:
            folders = [simulate(standard_scene(kind, seed), scratch / str(seed)) for seed in range(options.draws)]
            table = np.array([list(errors(folder, reconstruct(folder, *method)).values()) for folder in folders])
        cells = (f"{column.mean():.1%} ({column.max():.1%})" for column in table.T)
        print_row(kind, *cells, f"{(table[:, 1:].max(1) > 0.03).sum()} of {options.draws}")


if __name__ == "__main__":
    main()
