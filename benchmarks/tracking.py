#!/usr/bin/env python3
"""Speed and error of palpate track beside OpenCV's DIS optical flow, cycle skips, and memory.

PALPATE_REFERENCE, if set, names a folder whose phantoms/rf is compared too.
"""

import argparse
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import cv2
import numpy as np
from harness import print_head, print_row, reference_folder, run, scratch_folder, stage_seconds
from phantoms import Map, echo_scene, errors, reconstruct, repeat_frames, simulate
from scipy.ndimage import map_coordinates
from scipy.signal import hilbert

# In mm: between samples and between lines, the first line, and half the carrier's period.
SAMPLE, LINE, FIRST_LINE, HALF_PERIOD = 0.01925, 0.2, 5.1, 0.0513
Fields = dict[str, Map]


def track(study: Path, out: Path, threads: int = 0) -> tuple[Fields, float]:
    """The result, and the seconds spent reading frames and tracking them."""
    run("track", study, "--out", out, "--threads", threads)
    return dict(np.load(out / "displacement.npz")), stage_seconds(out, "track")


def sample(field: Map, rows: Map, columns: Map) -> Map:
    return np.asarray(map_coordinates(field, [rows, columns], order=1, mode="nearest"))


def dis_flow(rf: Map, finest_scale: int | None, threads: int) -> tuple[Fields, float]:
    """The medium preset on the log envelope, then on the RF; pairs are composed. Only OpenCV's calls are timed."""
    cv2.setNumThreads(threads)
    level = np.log(np.abs(hilbert(rf, axis=1)) + 0.02 * rf.std())
    envelopes = (255 * (level - level.min()) / np.ptp(level)).astype(np.uint8)
    signals = np.clip(128 + 40 * rf / rf.std(), 0, 255).astype(np.uint8)
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    if finest_scale is not None:
        solver.setFinestScale(finest_scale)
    rows, columns = np.indices(rf.shape[1:], dtype=float)
    totals, seconds = [np.zeros((2, *rf.shape[1:]))], 0.0
    for frame in range(len(rf) - 1):
        flow = np.zeros((*rf.shape[1:], 2), np.float32)
        start = time.perf_counter()
        for images in (envelopes, signals):
            flow = np.asarray(solver.calc(images[frame], images[frame + 1], flow), np.float32)
        seconds += time.perf_counter() - start
        across, down = totals[-1]
        steps = [sample(flow[..., axis].astype(float), rows + down, columns + across) for axis in (0, 1)]
        totals.append(totals[-1] + steps)
    moved = np.array(totals[1:])
    axes = {"x": FIRST_LINE + LINE * columns[0], "z": SAMPLE * rows[:, 0]}
    return axes | {"lateral": LINE * moved[:, 0], "axial": SAMPLE * moved[:, 1]}, seconds


def error_maps(result: Mapping[str, Map], truth: Mapping[str, Map], name: str) -> Map:
    indices = [np.interp(truth[axis], result[axis], np.arange(len(result[axis]))) for axis in "zx"]
    rows, columns = np.meshgrid(*indices, indexing="ij")
    return np.array([sample(field, rows, columns) for field in result[name]]) - truth[name]


def error_cells(result: Mapping[str, Map], truth: Mapping[str, Map]) -> str:
    """Root mean squares; the strain is taken over the truth's cells."""
    axial, lateral = (error_maps(result, truth, name) for name in ("axial", "lateral"))
    strain = np.diff(axial, axis=1) / (truth["z"][1] - truth["z"][0])
    sizes = [np.sqrt(np.nanmean(error**2)) for error in (axial, lateral, strain)]
    return f"{1000 * sizes[0]:.2f} | {1000 * sizes[1]:.1f} | {sizes[2]:.5f}"


def beside_dis(title: str, folder: Path, frames: str, out: Path) -> None:
    truth, rf = np.load(folder / "truth.npz"), np.load(folder / frames)["rf"].astype(float)
    print_head(title, "ms a pair, 1 thread", "2 threads", "Axial error (µm)", "Lateral (µm)", "Strain")
    trackers: dict[str, Callable[[int], tuple[Fields, float]]] = {
        "palpate": lambda threads: track(folder / "study.toml", out, threads),
        "DIS, full resolution": lambda threads: dis_flow(rf, 0, threads),
        "DIS, half resolution": lambda threads: dis_flow(rf, None, threads),
    }
    for name, tracker in trackers.items():
        runs = [min((tracker(threads) for _ in range(3)), key=lambda pair: pair[1]) for threads in (1, 2)]
        times = " | ".join(f"{1000 * seconds / (len(rf) - 1):.1f}" for _, seconds in runs)
        print_row(name, times, error_cells(runs[0][0], truth))


def speed(scratch: Path, _draws: int) -> None:
    if reference := reference_folder():
        beside_dis("From another simulator", reference / "phantoms/rf", "frames.npz", scratch / "out")
    beside_dis("Simulated", simulate(echo_scene(0, [0.01, 0.02, 0.03]), scratch), "press.npz", scratch / "out")


def skips(scratch: Path, draws: int) -> None:
    print_head("Strain", "Echoes", "Points a cycle off", "Masked", "Axial error (µm)", "Lateral (µm)")
    noisy = {"snr_db": 6, "decorrelation": 0.15}
    for strain, rf in [*((strain, {}) for strain in (0.001, 0.005, 0.02, 0.04, 0.06, -0.06)), (0.02, noisy)]:
        found = []
        for seed in range(draws):
            truth = np.load(simulate(echo_scene(seed, [strain], rf), scratch) / "truth.npz")
            result, _ = track(scratch / "study.toml", scratch / "out")
            found.append([error_maps(result, truth, name).ravel() for name in ("axial", "lateral")])
        axial, lateral = np.concatenate(found, axis=1)
        sizes = " | ".join(f"{1000 * np.sqrt(np.nanmean(error**2)):.2f}" for error in (axial, lateral))
        counts = f"{(np.abs(axial) > HALF_PERIOD).sum()} of {axial.size} | {np.isnan(axial).mean():.1%}"
        print_row(f"{strain:.1%}", "noisy" if rf else "usual", counts, sizes)


def modulus(scratch: Path, draws: int) -> None:
    print_head("Draw", "Axial error (µm)", "Lateral (µm)", "Strain", "Modulus", "Worst region")
    for seed in range(draws):
        out = reconstruct(simulate(echo_scene(seed, [0.01, 0.02, 0.03]), scratch))
        motion = error_cells(np.load(out / "displacement.npz"), np.load(scratch / "truth.npz"))
        print_row(seed, motion, "{error:.1%} | {worst_region:.1%}".format(**errors(scratch, out)))


def memory(scratch: Path, _draws: int) -> None:
    simulate(echo_scene(0, [0.003 * step for step in range(1, 6)]), scratch)
    study, out = scratch / "long", scratch / "out"
    print_head("Frames", "Input (MB)", "Output (MB)", "Peak memory (MB)", "ms a frame")
    for count in (10, 100, 300):
        repeat_frames(scratch, count, study)
        usage = run("track", study / "study.toml", "--out", out)
        sizes = (f"{file.stat().st_size / 1e6:.0f}" for file in (study / "press.npz", out / "displacement.npz"))
        print_row(count, *sizes, f"{usage.megabytes:.0f}", f"{1000 * stage_seconds(out, 'track') / count:.1f}")


def main() -> None:
    parts = {part.__name__: part for part in (speed, skips, modulus, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--draws", type=int, default=5)
    arguments = parser.parse_args()
    with scratch_folder() as scratch:
        parts[arguments.part](scratch, arguments.draws)


if __name__ == "__main__":
    main()
