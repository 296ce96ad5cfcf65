#!/usr/bin/env python3
"""Time and memory to read, analyse and report one long test, beside pandas only reading it."""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd
from harness import print_head, print_row, run, scratch_folder, timed


def write_test(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write("Time (s),Extension (mm),Load (N)\n")
        for row in range(rows):
            x = row / rows
            file.write(f"{row / 5000:.4f},{10 * x:.7f},{200 * x * x * (1 - x):.5f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 500_000, 5_000_000])
    sizes = parser.parse_args().rows
    print_head("Rows", "File (MB)", "`palpate tensile` (s)", "Its memory (MB)", "`pandas.read_csv` (s)")
    with scratch_folder() as folder:
        path = folder / "test.csv"
        for rows in sizes:
            write_test(path, rows)
            ours = run("tensile", path, "--area", 2, "--gauge-length", 20, "--out", folder / "out")
            theirs = timed(partial(pd.read_csv, path))
            size = f"{path.stat().st_size / 1e6:.1f}"
            print_row(f"{rows:,}", size, f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", f"{theirs.seconds:.2f}")


if __name__ == "__main__":
    main()
