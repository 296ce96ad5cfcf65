#!/usr/bin/env python3
"""Laws fitted to other people's tests, and their tendons from a folder to a comparison.

PALPATE_REFERENCE names the folder that holds them, under tensile/.
"""

import json
from pathlib import Path

import pandas as pd
from harness import print_head, print_row, reference_folder, run, scratch_folder


def fitted_laws(folder: Path, out: Path) -> None:
    print_head("Data", "Chosen law", "R² of each test")
    sources: dict[str, list[object]] = {
        "Treloar": [*sorted(folder.glob("treloar_*.csv")), "--stress-unit", "MPa"],
        "Brain": [folder / "brain.xlsx"],
    }
    for name, inputs in sources.items():
        run("fit", *inputs, "--out", out)
        stored = json.loads((out / "material.json").read_text())
        for tissue in stored.get("tissues") or [stored]:
            material = tissue["material"]
            shares = ", ".join(f"{share:.4f}" for share in material["fit"]["r_squared"])
            print_row(f"{name} {tissue['name']}" if name == "Brain" else name, material["law"], shares)


def tendons(folder: Path, out: Path) -> None:
    sheet = pd.DataFrame({"specimen": [path.name for path in folder.glob("*.csv")]})
    sheet[["donor", "group"]] = sheet.specimen.str.extract(r"_([A-Z]\d+)_(NO|OPER)")
    sheet.to_csv(out / "sheet.csv", index=False)
    usage = run("tensile", folder, "--specimens", out / "sheet.csv", "--out", out / "results")
    comparisons = pd.read_csv(out / "results" / "comparisons.csv", index_col="property")
    print(f"\n{len(sheet)} tendons in {usage.seconds:.2f} s:", comparisons.loc["ultimate_force_n"].dropna().to_dict())


def main() -> None:
    if reference := reference_folder():
        with scratch_folder() as scratch:
            fitted_laws(reference / "tensile" / "hyperelastic", scratch / "fit")
            tendons(reference / "tensile" / "supraspinatus", scratch)


if __name__ == "__main__":
    main()
