#!/usr/bin/env python3
"""Shifts and relative moduli from other people's echoes, beside what a simple tracker finds in them.

PALPATE_REFERENCE names the folder that holds them, under outside/.
"""

from pathlib import Path

import numpy as np
from harness import print_head, print_row, reference_folder, run, scratch_folder

# Between samples, in mm.
SPACING, ARM_SPACING = 0.01925, 0.02


def shifts(out: Path, sample: int, spacing: float) -> str:
    """In samples, over the middle half of the lines."""
    motion = np.load(out / "displacement.npz")
    quarter = len(motion["x"]) // 4
    row = np.abs(motion["z"] - sample * spacing).argmin()
    return ", ".join(f"{shift:.2f}" for shift in np.nanmedian(motion["axial"][:, row, quarter:-quarter], 1) / spacing)


def relative_map(study: Path, out: Path) -> tuple[np.ndarray, ...]:
    run("reconstruct", study, "--out", out)
    maps = np.load(out / "maps.npz")
    return maps["relative_modulus"], *np.meshgrid(maps["x"], maps["z"])


def phantom(study: Path, out: Path) -> None:
    modulus, x, z = relative_map(study, out)
    found = ", ".join(shifts(out, sample, SPACING) for sample in (576, 1152, 1728))
    print_row(study.name, "Shifts at samples 576, 1152 and 1728", found, "-1.5, -4.0, -5.3")
    lesion, sides = np.hypot(x - 18.8, z - 25.6) < 3.5, (abs(z - 25.6) < 3.5) & (abs(x - 18.8) > 7)
    for title, first, second, expected in [
        ("Lesion over its sides", lesion, sides, "2.3 to 4.5"),
        ("Background at 33-39 mm over 8-15 mm", (z > 33) & (z < 39), (z > 8) & (z < 15), "1"),
    ]:
        print_row(study.name, title, f"{np.nanmean(modulus[first]) / np.nanmean(modulus[second]):.2f}", expected)


def soft_inclusion(study: Path, out: Path) -> None:
    modulus, x, z = relative_map(study, out)
    print_row(study.name, "Shifts at sample 936", shifts(out, 936, SPACING), "-9.86, -19.71")
    sides = np.nanmean(modulus[abs(x - 7) > 4.5])
    bands = ", ".join(f"{np.nanmean(modulus[(abs(x - 7) < 2) & band]) / sides:.2f}" for band in (z < 6.5, z > 14))
    print_row(study.name, "Above and below the inclusion, over the sides", bands, "1, 1")


def arm(study: Path, out: Path) -> None:
    run("track", study, "--out", out)
    print_row(study.name, "Shifts at sample 1500", shifts(out, 1500, ARM_SPACING), "-3.0, -5.6, -8.4, -11.6, -13.8")


def main() -> None:
    if not (reference := reference_folder()):
        return
    print_head("Frames", "Figure", "palpate", "Expected")
    for name, report in {"rf-phantom": phantom, "rf-soft-inclusion": soft_inclusion, "rf-arm": arm}.items():
        with scratch_folder() as out:
            report(reference / "outside" / name, out)


if __name__ == "__main__":
    main()
