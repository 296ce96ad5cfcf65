#!/usr/bin/env python3
"""Forward solves of a block under a probe: `palpate simulate` beside DOLFINx and torch-fem, on all cores.

palpate's time is its whole process. The peers' leave out imports, compilation, meshing and output. A peer's solver
is stopped once it is slower than the best so far. PALPATE_DOLFINX_PYTHON and PALPATE_TORCH_PYTHON name their
interpreters.
"""

import argparse
import itertools
import json
import signal
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from forward_case import LESION, LESION_MODULUS, MODULUS, NOT_CONVERGED, PROBE, SIDE, TRAVEL, Case, Request
from harness import BENCHMARKS, CORES, fastest, measure, peer_python, print_head, print_row, run, scratch_folder
from phantoms import Table, write_scene
from scipy.spatial import KDTree

SOLVERS = {"DOLFINx": ["GAMG", "MUMPS", "CHOLMOD", "Hypre", "ICC", "Jacobi"], "torch-fem": ["AMG", "direct", "Jacobi"]}
# The others were slower wherever they were tried.
USUAL_BEST = {"DOLFINx": ["GAMG", "Jacobi", "ICC"], "torch-fem": ["AMG"]}
LONGEST_SECONDS = 600.0


@dataclass
class Answer:
    solver: str
    seconds: float
    megabytes: float
    # Relative to palpate's force, and to the probe's travel.
    force_difference: float
    displacement_difference: float


def scene(case: Case) -> Table:
    """palpate ends a probe 0.14 of a cell short of its edge, so one that is wider by as much has the peers' mesh."""
    size = SIDE / case.cells
    law = {} if case.law == "linear" else {"law": case.law, "parameters": {}}
    inner_nodes = [size / 2, SIDE - size / 2]
    view = {"x": inner_nodes, "y": SIDE / 2, "z": inner_nodes, "spacing": size}
    probe = {"width": [width + 0.28 * size for width in PROBE], "contact": "sliding"}
    return {
        "body": {"size": [SIDE] * 3, "model": "3d", "poisson": case.poisson, "base": "bonded"},
        "material": {"youngs_modulus": MODULUS} | law,
        "region": [{"box": list(map(list, LESION)), "youngs_modulus": LESION_MODULUS} | law],
        "press": [{"probe": probe, "travel": [TRAVEL], "view": view, "relative_to": "lab"}],
        "solver": {"cell_size": size},
    }


def run_peer(peer: str, python: Path, request: Request, folder: Path) -> Answer | None:
    """Nothing if its time ran out, or if it did not converge."""
    ranks = CORES if peer == "DOLFINx" and request.solver != "CHOLMOD" else 1
    launcher = [python.with_name("mpiexec"), "-n", ranks] if ranks > 1 else []
    script = BENCHMARKS / f"forward_{peer.lower().replace('-', '_')}.py"
    threads = {f"{library}_NUM_THREADS": str(CORES // ranks) for library in ("OMP", "OPENBLAS", "MKL")}
    try:
        usage = measure(*launcher, python, script, json.dumps(asdict(request)), environment=threads)
    except subprocess.CalledProcessError as error:
        if error.returncode % 128 in (signal.SIGALRM, NOT_CONVERGED):
            return None
        raise
    theirs, ours = np.load(request.out), np.load(folder / "press.npz")
    x, z = np.meshgrid(ours["x"], ours["z"])
    distance, nodes = KDTree(theirs["points"]).query(np.c_[x.ravel(), np.full(x.size, SIDE / 2), z.ravel()])
    assert np.max(distance) < 1e-6
    difference = theirs["displacement"][nodes][:, [0, 2]] - np.c_[ours["lateral"].ravel(), ours["axial"].ravel()]
    return Answer(
        request.solver,
        float(theirs["seconds"]),
        ranks * usage.megabytes,
        float(abs(theirs["force"] / ours["force"][0] - 1)),
        float(np.abs(difference).max() / TRAVEL),
    )


def compare(case: Case, pythons: dict[str, Path], all_solvers: bool, folder: Path) -> None:
    ours = fastest(3, lambda: run("simulate", write_scene(scene(case), folder), "--out", folder))
    cells = [f"{3 * (case.cells + 1) ** 3:,}", case.law, case.poisson, f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB"]
    limit, winner = LONGEST_SECONDS, None
    for peer, python in pythons.items():
        best = None
        for solver in (SOLVERS if all_solvers else USUAL_BEST)[peer]:
            answer = run_peer(peer, python, Request(case, solver, limit, str(folder / "peer.npz")), folder)
            if answer and answer.seconds < limit:
                best, winner, limit = answer, answer, answer.seconds
        cells.append(
            f"{best.seconds:.2f} s, {best.megabytes:.0f} MB ({best.solver})" if best else f"No answer in {limit:.2f} s"
        )
    if winner:
        differences = f"{winner.force_difference:.0e}, {winner.displacement_difference:.0e}"
        cells += [f"{winner.seconds / ours.seconds:.1f}", differences]
    print_row(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, nargs="+", default=[20, 40], help="along each side; a multiple of 20")
    parser.add_argument("--laws", nargs="+", choices=["linear", "neo-hookean"], default=["linear", "neo-hookean"])
    parser.add_argument("--poisson", type=float, nargs="+", default=[0.495, 0.3])
    parser.add_argument("--all-solvers", action="store_true", help="try every solver, not only the usual best")
    options = parser.parse_args()
    variables = {"DOLFINx": "PALPATE_DOLFINX_PYTHON", "torch-fem": "PALPATE_TORCH_PYTHON"}
    pythons = {peer: python for peer, variable in variables.items() if (python := peer_python(variable))}
    comparison = ["Ratio", "Difference in force, displacement"] if pythons else []
    print_head("Unknowns", "Law", "Poisson's ratio", "palpate", *pythons, *comparison)
    for cells, law, poisson in itertools.product(options.cells, options.laws, options.poisson):
        with scratch_folder() as folder:
            compare(Case(cells, law, poisson), pythons, options.all_solvers, folder)


if __name__ == "__main__":
    main()
