#!/usr/bin/env python3
"""Runs the benchmarks in turn, saves what each prints, and goes on after a failure. Use a quiet machine."""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from harness import BENCHMARKS, ROOT

# Figures that are a pass or a failure.
CHECKS = [
    "test_tensile.py::test_every_reference_curve_gets_a_row",
    "test_tensile_files.py::test_machines_exports_match_their_listing",
    "test_reconstruct_input.py",
    "test_materials.py::test_stress_agrees_with_felupe",
    "test_simulate.py::test_a_mesh_too_large_for_the_memory_is_refused_with_one_that_fits",
    "test_volumes.py::test_a_mesh_too_large_for_the_memory_is_refused",
    "test_package.py::test_tensile_gives_the_command_lines_numbers_from_files_and_arrays",
    "test_package.py::test_reconstruct_gives_the_command_lines_numbers_from_files_and_arrays",
    "test_cohort.py::test_every_result_arrives_once_though_a_worker_is_killed",
]

# What is timed comes first, so that the machine need be quiet only until `two-maps` ends.
PARTS = {
    "studies": "studies.py",
    "baseline": "imaging_speed.py baseline",
    "torch-fem": "imaging_speed.py torch-fem",
    "autoprogressive": "autoprogressive.py",
    "forward": "forward.py",
    "tensile-batch": "tensile_batch.py",
    "training": "yield_training.py",
    "fit": "fit.py",
    "reading": "reading.py",
    "tracking": "tracking.py speed",
    "tracking-memory": "tracking.py memory",
    "python": "python_overhead.py",
    "commands": "commands.py",
    "review": "review.py",
    "scaling": "imaging_speed.py scaling",
    "plates": "meshes.py --case plates",
    "two-maps": "meshes.py --case two-maps",
    "bar": "meshes.py --case bar",
    "yield": "yield_accuracy.py",
    "real-tensile": "real_tensile.py",
    "real-echoes": "real_echoes.py",
    "skips": "tracking.py skips --draws 3",
    "intervals": "intervals.py --first-seed 300",
    "fresh-phantoms": "fresh_phantoms.py",
    "laws": "laws.py --spacing 1 --seed 20 --draws 1",
    "planning": "planning.py",
    "checks": "pytest",
}


def command_of(name: str) -> list[str]:
    if name == "checks":
        return [sys.executable, "-m", "pytest", "-q", *(f"{ROOT}/tests/python/{test}" for test in CHECKS)]
    script, *options = PARTS[name].split()
    return [sys.executable, str(BENCHMARKS / script), *options]


def run_part(name: str, out: Path) -> bool:
    """Whether it succeeded."""
    paths = [str(ROOT / "build" / "python"), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONUNBUFFERED": "1"}
    print(f"\n## {name}: {PARTS[name]}", flush=True)
    start = time.perf_counter()
    with (
        (out / f"{name}.md").open("w", buffering=1) as saved,
        subprocess.Popen(
            command_of(name), env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process,
    ):
        for line in process.stdout or []:
            saved.write(line)
            print(line, end="", flush=True)
    print(f"\n{name} {'FAILED after' if process.returncode else 'took'} {time.perf_counter() - start:.0f} s")
    return process.returncode == 0


def write_docs(name: str, out: Path) -> None:
    """The paragraph under the line `<!-- name 2 -->` becomes the second one that the part printed."""
    printed = (out / f"{name}.md").read_text()
    if "is not set" in printed:
        return
    paragraphs = printed.strip().split("\n\n")
    marked = re.compile(rf"^(<!-- {name} (\d+) -->\n\n)(?:.+\n)+", re.MULTILINE)
    for page in (ROOT / "docs").glob("*.md"):
        text = page.read_text()
        if marked.search(text):
            page.write_text(marked.sub(lambda match: f"{match[1]}{paragraphs[int(match[2]) - 1]}\n", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--skip", nargs="+", choices=PARTS, default=[], metavar="PART")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "benchmarks", help="a file for each part")
    parser.add_argument("--write-docs", action="store_true", help="put the new tables into the docs")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in (name for name in options.only if name not in options.skip):
        if not run_part(name, options.out):
            failed.append(name)
        elif options.write_docs:
            write_docs(name, options.out)
    sys.exit(f"failed: {' '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
