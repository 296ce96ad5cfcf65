"""A peer of forward.py: DOLFINx 0.10 with PETSc.

The volume term is integrated at one point, so the cells do not lock. Newton's method takes the tangent at the
pressure of the last linear step, as palpate's does, which needs fewer steps. The clock starts after the mesh is
made and the forms are compiled.
"""

from typing import Any

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem import petsc
from forward_case import NOT_CONVERGED, SIDE, STEP_TOLERANCE, TOLERANCE, TRAVEL, Request, on_base, under_probe
from mpi4py import MPI
from petsc4py import PETSc

WORLD = MPI.COMM_WORLD
COMPILER = {"cffi_extra_compile_args": ["-O3", "-march=native", "-ffast-math"]}
GRADIENTS = "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_max_it 5000"
HYPRE = "-pc_hypre_boomeramg"
SOLVERS = {
    "MUMPS": "-ksp_type preonly -pc_type cholesky -pc_factor_mat_solver_type mumps -mat_mumps_icntl_7 5",
    "CHOLMOD": "-ksp_type preonly -pc_type cholesky -pc_factor_mat_solver_type cholmod",
    "GAMG": f"{GRADIENTS} -pc_type gamg -pc_gamg_coarse_eq_limit 1000 -pc_gamg_reuse_interpolation true"
    " -mg_levels_ksp_type chebyshev -mg_levels_pc_type jacobi -mg_levels_ksp_max_it 2",
    "Hypre": f"{GRADIENTS} -pc_type hypre {HYPRE}_strong_threshold 0.5 {HYPRE}_coarsen_type HMIS"
    f" {HYPRE}_interp_type ext+i {HYPRE}_P_max 4 {HYPRE}_no_CF",
    "ICC": f"{GRADIENTS} -pc_type bjacobi -sub_pc_type icc",
    "Jacobi": f"{GRADIENTS} -pc_type jacobi",
}


class Block:
    def __init__(self, request: Request) -> None:
        case = request.case
        box = mesh.create_box(WORLD, [np.zeros(3), np.full(3, SIDE)], [case.cells] * 3, mesh.CellType.hexahedron)
        space, constants = fem.functionspace(box, ("Lagrange", 1, (3,))), fem.functionspace(box, ("DG", 0))
        self.u, self.step = fem.Function(space), fem.Function(space)
        shear, self.pressure = fem.Function(constants), fem.Function(constants)
        shear.x.array[:] = case.shear_moduli(constants.tabulate_dof_coordinates())
        bulk = case.bulk_over_shear * shear
        test, trial = ufl.TestFunction(space), ufl.TrialFunction(space)
        full, center = (ufl.dx(metadata={"quadrature_degree": degree}) for degree in (3, 1))

        if case.law == "linear":
            strain = ufl.dev(ufl.sym(ufl.grad(self.u)))
            energy, change = shear * ufl.inner(strain, strain), ufl.div(self.u)
        else:
            stretch = ufl.Identity(3) + ufl.grad(self.u)
            energy = shear / 2 * (ufl.det(stretch) ** (-2 / 3) * ufl.inner(stretch, stretch) - 3)
            change = ufl.det(stretch) - 1

        def vary(form: object, direction: object) -> Any:  # noqa: ANN401
            return ufl.derivative(form, self.u, direction)

        # FFCx 0.10 gives a wrong vector for one form with both rules.
        self.residuals = [
            fem.form(vary(part, test), jit_options=COMPILER) for part in (energy * full, bulk / 2 * change**2 * center)
        ]
        tangent = vary(vary(energy * full + self.pressure * change * center, test), trial)
        tangent += bulk * vary(change, test) * vary(change, trial) * center
        self.tangent = fem.form(tangent, jit_options=COMPILER)
        self.next_pressure = fem.Expression(
            bulk * (change - vary(change, self.step)), constants.element.interpolation_points, jit_options=COMPILER
        )

        self.points, self.owned = space.tabulate_dof_coordinates(), space.dofmap.index_map.size_local
        self.pressed = under_probe(self.points)
        self.held = np.repeat(on_base(self.points)[:, None], 3, axis=1)
        self.held[self.pressed, 2] = True
        self.goal = fem.Function(space)
        self.goal.x.array.reshape(-1, 3)[self.pressed, 2] = TRAVEL
        pressed_dofs = (3 * np.flatnonzero(self.pressed) + 2).astype(np.int32)
        self.supports = [
            fem.dirichletbc(np.zeros(3), np.flatnonzero(on_base(self.points)).astype(np.int32), space),
            fem.dirichletbc(np.float64(TRAVEL), pressed_dofs, space.sub(2)),
        ]

    def rigid_motions(self) -> PETSc.NullSpace:
        coordinates = PETSc.Vec().createWithArray(self.points[: self.owned].ravel().copy(), bsize=3, comm=WORLD)
        return PETSc.NullSpace().createRigidBody(coordinates)

    def out_of_balance(self, is_first: bool) -> tuple[PETSc.Vec, float]:
        """And this process's part of the probe's force."""
        forces = petsc.assemble_vector(self.residuals[0])
        petsc.assemble_vector(forces, self.residuals[1])
        if is_first:
            petsc.apply_lifting(forces, [self.tangent], [self.supports], [self.u.x.petsc_vec], alpha=-1)
        forces.ghostUpdate(PETSc.InsertMode.ADD, PETSc.ScatterMode.REVERSE)
        force = forces.array.reshape(-1, 3)[self.pressed[: self.owned], 2].sum()
        petsc.set_bc(forces, self.supports, self.u.x.petsc_vec, -1)
        return forces, float(force)

    def solve(self, request: Request) -> float:
        """Returns the probe's force."""
        is_linear = request.case.law == "linear"
        matrix = petsc.create_matrix(self.tangent)
        matrix.setOption(PETSc.Mat.Option.SPD, True)
        matrix.setOption(PETSc.Mat.Option.SYMMETRY_ETERNAL, True)
        if request.solver == "GAMG":
            matrix.setNearNullSpace(self.rigid_motions())
        PETSc.Options().insertString(SOLVERS[request.solver])
        solver = PETSc.KSP().create(WORLD)
        solver.setFromOptions()
        forces, force = self.out_of_balance(True)
        enough = TOLERANCE * forces.norm()
        for _ in range(20):
            matrix.zeroEntries()
            petsc.assemble_matrix(matrix, self.tangent, self.supports).assemble()
            solver.setOperators(matrix)
            solver.setTolerances(rtol=0 if is_linear else STEP_TOLERANCE, atol=enough / 2)
            solver.solve(forces, self.step.x.petsc_vec)
            self.step.x.scatter_forward()
            # The held values exactly, however roughly the rest was solved.
            self.step.x.array[self.held.ravel()] = (self.u.x.array - self.goal.x.array)[self.held.ravel()]
            if not is_linear:
                self.pressure.interpolate(self.next_pressure)
            self.u.x.array[:] -= self.step.x.array
            forces, force = self.out_of_balance(False)
            if forces.norm() <= enough:
                return float(WORLD.allreduce(force))
        raise SystemExit(NOT_CONVERGED)


def main() -> None:
    request = Request.read()
    block = Block(request)
    WORLD.barrier()
    start = request.start_clock()
    force = block.solve(request)
    seconds = request.stop_clock(start)
    parts = [WORLD.gather(part[: block.owned]) for part in (block.points, block.u.x.array.reshape(-1, 3))]
    if WORLD.rank == 0:
        request.answer(seconds, force, np.vstack(parts[0]), np.vstack(parts[1]))


if __name__ == "__main__":
    main()
