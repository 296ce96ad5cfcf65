#!/usr/bin/env python3
"""Time and peak memory of every command, on small inputs, usual ones and ten times the usual, all freshly simulated.

Each runs from the command line, and in a new Python process, where both the call and the whole script are timed.
"""

import argparse
import itertools
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, Usage, measure, measure_start, print_head, print_row, run, scratch_folder
from phantoms import Table, echo_scene, repeat_frames, simulate, standard_scene, write_scene

SIZES = ["small", "usual", "large"]
SCRIPT = """
import json, sys, time, warnings, palpate
warnings.simplefilter("ignore")
command, paths, options = json.loads(sys.argv[1])
start = time.perf_counter()
getattr(palpate, command)(*paths, **options)
print(time.perf_counter() - start)
"""


@dataclass
class Job:
    description: str
    paths: list[Path]
    options: dict[str, object] = field(default_factory=dict)


class Inputs:
    """Each method gives a job of its command, for the index of a size."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed, self.out = folder, seed, folder / "out"
        self.simulated: Callable[[str], Path] = cache(self.simulate_once)

    def simulate_once(self, scene: str) -> Path:
        return simulate(json.loads(scene), self.folder / f"study{hash(scene)}")

    def batch(self, count: int) -> Path:
        return self.simulated(json.dumps({"tensile": {"tissue": "mixed", "specimens": count, "seed": self.seed}}))

    def on_batch(self, count: int) -> Job:
        batch = self.batch(count)
        return Job(
            f"{count:,} test" + "s" * (count > 1),
            [batch / "tests"],
            {"specimens": batch / "specimens.csv", "out": self.out},
        )

    def slab(self, size: int) -> tuple[str, Table]:
        side = (25, 100, 316)[size]
        scene = standard_scene("inclusions", self.seed)
        scene["press"][0]["view"] = {"spacing": 50 / side}
        return f"{side} × {side} points", scene

    def material(self) -> Path:
        batch = self.batch(1)
        run("fit", batch / "tests", "--specimens", batch / "specimens.csv", "--out", batch / "fit")
        return batch / "fit"

    def tensile(self, size: int) -> Job:
        return self.on_batch((1, 100, 1000)[size])

    def review(self, size: int) -> Job:
        job, results = self.tensile(size), self.folder / f"results{size}"
        run("tensile", *job.paths, "--specimens", job.options["specimens"], "--out", results)
        return Job(job.description, [results], {"no_open": True})

    def train(self, size: int) -> Job:
        job = self.on_batch((10, 40, 400)[size])
        job.options["labels"] = job.paths[0].parent / "labels.csv"
        return job

    def fit(self, size: int) -> Job:
        return self.on_batch((1, 20, 200)[size])

    def track(self, size: int) -> Job:
        frames, study = (2, 10, 100)[size], self.folder / f"frames{size}"
        repeat_frames(self.simulated(json.dumps(echo_scene(self.seed, [0.003, 0.006, 0.009]))), frames, study)
        return Job(f"{frames} frames of 2400 × 200", [study / "study.toml"], {"out": self.out})

    def reconstruct(self, size: int) -> Job:
        description, scene = self.slab(size)
        return Job(description, [self.simulated(json.dumps(scene)) / "study.toml"], {"out": self.out})

    def plan(self, size: int) -> Job:
        return self.reconstruct(size)

    def simulate(self, size: int) -> Job:
        description, scene = self.slab(size)
        return Job(description, [write_scene(scene, self.folder / "scene")], {"out": self.out})

    def stress(self, size: int) -> Job:
        count, file = (100, 100_000, 1_000_000)[size], self.folder / "gradients.npz"
        np.savez(file, deformation=np.eye(3) + np.random.default_rng(self.seed).normal(0, 0.02, (count, 3, 3)))
        return Job(f"{count:,} gradients", [self.material(), file], {"out": self.out / "stress.npz", "poisson": 0.49})

    def export(self, _size: int) -> Job:
        options = {"to": "abaqus", "law": "yeoh", "out": self.out / "tissue.inp"}
        return Job("One material", [self.material()], options)

    def demo(self, _size: int) -> Job:
        return Job("", [], {"out": self.out})


COMMANDS = ["tensile", "review", "train", "fit", "track", "reconstruct", "plan", "simulate", "stress", "export", "demo"]
ONE_SIZE = {"export", "demo"}


def words(job: Job) -> Iterator[object]:
    yield from job.paths
    for name, value in job.options.items():
        yield "--" + name.replace("_", "-")
        if value is not True:
            yield value


def quickest(work: Callable[[], Usage], out: Path) -> Usage:
    """Of up to five runs, or as many as start within a second."""
    runs: list[Usage] = []
    while len(runs) < 5 and sum(usage.seconds for usage in runs) < 1:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        runs.append(work())
    return min(runs, key=lambda usage: usage.seconds)


def time_job(command: str, job: Job, out: Path) -> None:
    # In Python, stress returns its array.
    options = {name: value for name, value in job.options.items() if (command, name) != ("stress", "out")}
    call = json.dumps([command, job.paths, options], default=str)
    timer = partial(
        measure_start if command == "review" else measure, environment={"PYTHONPATH": f"{ROOT}/build/python"}
    )
    line = quickest(lambda: timer(PROGRAM, command, *words(job)), out)
    script = quickest(lambda: timer(sys.executable, "-c", SCRIPT, call), out)
    print_row(
        f"`{command}`" + (", to its first line" if command == "review" else ""),
        job.description,
        *(f"{seconds:.3f}" for seconds in (line.seconds, line.cpu_seconds)),
        f"{line.megabytes:.0f}",
        "" if command == "review" else f"{float(script.output):.3f}",
        f"{script.seconds:.3f}",
        f"{script.megabytes:.0f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    print_head("Command", "Input", "Time (s)", "CPU (s)", "Memory (MB)", "Python call (s)", "Script (s)", "Memory (MB)")
    with scratch_folder() as folder:
        inputs = Inputs(folder, options.seed)
        for command, size in itertools.product(options.commands, options.sizes):
            if command not in ONE_SIZE or size == options.sizes[0]:
                time_job(command, getattr(inputs, command)(SIZES.index(size)), inputs.out)


if __name__ == "__main__":
    main()
