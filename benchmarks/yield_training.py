#!/usr/bin/env python3
"""Times the fit of 50 bagged trees beside scikit-learn's forest of the same size, on the same rows."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from harness import CORES, print_head, print_row, run, scratch_folder, stage_seconds, timed
from phantoms import simulate
from sklearn.ensemble import RandomForestClassifier


def compare(specimens: int, work: Path) -> None:
    batch = simulate({"tensile": {"tissue": "mixed", "specimens": specimens, "seed": 7}}, work / "batch")
    out = work / "out"
    inputs = [batch / "tests", "--specimens", batch / "specimens.csv", "--labels", batch / "labels.csv"]
    options = ["--learners", "bagged-trees", "--windows", "0.02", "--folds", "2", "--save-features"]
    for threads in sorted({1, CORES}):
        run("train", *inputs, *options, "--threads", threads, "--out", out)
        ours = stage_seconds(out, "fit")
        model = json.loads((out / "model.json").read_text())
        columns = range(2, 4 + len(model["features"]))
        table = np.loadtxt(out / "features.csv", np.float32, delimiter=",", skiprows=1, usecols=columns)

        # Its trees never reach the cap on splits, and setting one would switch it to a slower builder.
        forest = RandomForestClassifier(50, n_jobs=threads, random_state=1)
        theirs = timed(partial(forest.fit, table[:, 2:], table[:, 0])).seconds
        our_nodes = np.mean([len(tree["feature"]) for tree in model["trees"]])
        their_nodes = np.mean([tree.tree_.node_count for tree in forest.estimators_])
        times = f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}"
        print_row(specimens, f"{len(table):,}", threads, *times, f"{our_nodes:.0f}, {their_nodes:.0f}")


def main() -> None:
    print_head("Curves", "Rows", "Threads", "palpate (s)", "scikit-learn (s)", "Ratio", "Nodes in a tree of each")
    for specimens in (40, 279):
        with scratch_folder() as work:
            compare(specimens, work)


if __name__ == "__main__":
    main()
