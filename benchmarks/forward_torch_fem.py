"""A peer of forward.py: torch-fem 0.14, with PARDISO if pypardiso is installed.

Its hexahedra are fully integrated, so near incompressibility they lock and give another answer. The clock starts
after the mesh is made and a small block has been solved.
"""

from dataclasses import replace

import torch
from forward_case import SIDE, STEP_TOLERANCE, TOLERANCE, TRAVEL, Case, Request, on_base, under_probe
from torchfem import Solid
from torchfem.materials import Hyperelastic3D, IsotropicElasticity3D
from torchfem.mesh import cube_hexa

SOLVERS = {
    "direct": {"method": "direct"},
    "AMG": {"method": "cg", "preconditioner": "amg"},
    "Jacobi": {"method": "cg", "preconditioner": "jacobi"},
}


def neo_hookean(stretch: torch.Tensor, moduli: torch.Tensor) -> torch.Tensor:
    volume = stretch[0] @ torch.linalg.cross(stretch[1], stretch[2])
    return moduli[0] / 2 * (volume ** (-2 / 3) * stretch.square().sum() - 3) + moduli[1] / 2 * (volume - 1) ** 2


def solve(case: Case, solver: str, nodes: torch.Tensor, cells: torch.Tensor) -> tuple[float, torch.Tensor]:
    shear = torch.tensor(case.shear_moduli(nodes[cells].mean(1).numpy()))
    if case.law == "linear":
        material = IsotropicElasticity3D(2 * (1 + case.poisson) * shear, torch.full_like(shear, case.poisson))
    else:
        material = Hyperelastic3D(neo_hookean, torch.stack([shear, case.bulk_over_shear * shear], 1))
    model = Solid(nodes, cells, material)
    pressed = torch.tensor(under_probe(nodes.numpy()))
    model.constraints[torch.tensor(on_base(nodes.numpy()))] = True
    model.constraints[pressed, 2] = True
    model.displacements[pressed, 2] = TRAVEL
    step_tolerance = TOLERANCE / 2 if case.law == "linear" else STEP_TOLERANCE
    displacement, force, *_ = model.solve(max_iter=20, rtol=TOLERANCE, stol=step_tolerance, **SOLVERS[solver])
    return float(force[pressed, 2].sum()), displacement


def main() -> None:
    request = Request.read()
    torch.set_default_dtype(torch.float64)
    small, full = (cube_hexa(*[cells + 1] * 3, SIDE, SIDE, SIDE) for cells in (4, request.case.cells))
    solve(replace(request.case, poisson=0.3), request.solver, *small)
    start = request.start_clock()
    force, displacement = solve(request.case, request.solver, *full)
    request.answer(request.stop_clock(start), force, full[0].numpy(), displacement.numpy())


if __name__ == "__main__":
    main()
