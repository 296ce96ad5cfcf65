#!/usr/bin/env python3
"""A peer: torch-fem's adjoint gradients with L-BFGS and total variation, on a standard plane-stress phantom.

torch_fem_inversion.py STUDY_DIR OUT_DIR ERROR SECONDS stops when its map is within ERROR of the truth, or when the
time is up. It is given the noise levels and a weight that was tuned against the truth. Prints its best error,
and the seconds since its imports.
"""

import contextlib
import sys
import time
from pathlib import Path

import numpy as np
import torch
from phantoms import errors
from torchfem import Planar
from torchfem.materials import IsotropicElasticityPlaneStress

SIDE = 50
THICKNESS = 10.0
AXIAL_NOISE, LATERAL_NOISE = 0.002, 0.02
VARIATION_WEIGHT = 10.0


def pressed_slab() -> tuple[Planar, torch.Tensor]:
    """Cells of 1 mm and 1 kPa under a probe that has moved 1 mm, and the probe's nodes."""
    lines = torch.arange(SIDE + 1.0)
    nodes = torch.cartesian_prod(lines, lines).flip(1)
    number = torch.arange(len(nodes)).reshape(SIDE + 1, SIDE + 1)
    cells = torch.stack([number[:-1, :-1], number[:-1, 1:], number[1:, 1:], number[1:, :-1]], -1).reshape(-1, 4)
    model = Planar(nodes, cells, IsotropicElasticityPlaneStress(1.0, 0.495))
    probe = number[0, 5:-5]
    model.constraints[number[-1]] = True
    model.constraints[probe, 1] = True
    model.displacements[probe, 1] = 1.0
    return model, probe


def main() -> None:
    study, out, wanted, seconds = Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4])
    start = time.perf_counter()
    torch.set_default_dtype(torch.float64)
    out.mkdir(parents=True, exist_ok=True)
    data = {name: torch.tensor(array, dtype=torch.float64) for name, array in np.load(study / "press.npz").items()}
    load = data["axial"].mean((1, 2))
    load /= load.norm() * load[-1].sign()
    noise = torch.tensor([LATERAL_NOISE, AXIAL_NOISE])[:, None, None]
    measured = torch.einsum("s,cszx->czx", load, torch.stack([data["lateral"], data["axial"]])) / noise
    points = torch.stack(torch.meshgrid(data["x"], data["z"], indexing="xy"), -1)[None] * 2 / SIDE - 1
    model, probe = pressed_slab()
    log_modulus = torch.zeros(SIDE, SIDE, requires_grad=True)
    best = np.inf

    def cost() -> torch.Tensor:
        nonlocal best
        log_modulus.grad = None
        model.thickness = stiffness = log_modulus.exp().ravel()
        displacement, force, *_ = model.solve(method="direct", differentiable_parameters=stiffness)
        field = (displacement - torch.tensor([0.0, 1.0])).T.reshape(1, 2, SIDE + 1, SIDE + 1)
        unit = torch.nn.functional.grid_sample(field, points, align_corners=True)[0] / noise
        travel = (unit * measured).sum() / unit.square().sum()
        across = log_modulus.diff(dim=1, append=log_modulus[:, -1:])
        down = log_modulus.diff(dim=0, append=log_modulus[-1:])
        total = (travel * unit - measured).square().sum() / 2
        total = total + VARIATION_WEIGHT * (across**2 + down**2 + 1e-4).sqrt().sum()
        total.backward()

        scale = 1000 * (load @ data["force"]) / (THICKNESS * travel * force[probe, 1].sum())
        centers = np.arange(SIDE) + 0.5
        np.savez(out / "maps.npz", x=centers, z=centers, youngs_modulus=(scale * log_modulus.exp()).detach().numpy())
        best = min(best, errors(study, out)["error"])
        if best <= wanted or time.perf_counter() > start + seconds:
            raise StopIteration
        return total

    optimizer = torch.optim.LBFGS([log_modulus], max_iter=10**5, history_size=30, line_search_fn="strong_wolfe")
    with contextlib.suppress(StopIteration):
        optimizer.step(cost)
    print(best, time.perf_counter() - start)


if __name__ == "__main__":
    main()
