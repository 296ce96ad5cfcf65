"""Specimens on a mesh, against closed forms and scikit-fem."""

import json

import meshio
import numpy as np
import pytest
import skfem
from mesh_support import GRIPS, block, maps_of, pulled_block, write_study
from skfem.helpers import ddot, sym_grad, trace

SYMMETRY = 'grips = [{ at = { x = 0.0 }, holds = "x" }, { at = { y = 0.0 }, holds = "y" }]\n'


@pytest.mark.parametrize("kind", ["triangle", "quad", "tetra", "hexahedron"])
def test_each_kind_of_cell_finds_both_constants_from_inner_points(palpate, tmp_path, kind):
    maps = maps_of(palpate, pulled_block(tmp_path, kind))
    assert np.nanmean(maps["youngs_modulus"]) == pytest.approx(200, rel=0.005)
    assert np.nanmean(maps["poisson"]) == pytest.approx(0.3, abs=0.005)
    assert np.nanmean(maps["youngs_modulus_low"]) < 200 < np.nanmean(maps["youngs_modulus_high"])


@pytest.mark.parametrize("poisson", ["poisson = 0.499", ""])
def test_triangles_do_not_lock_in_a_pressurised_tube(palpate, tmp_path, poisson):
    mesh = block("triangle", cells=6)
    radius, angle = 4 + 0.8 * mesh.points[:, 1], np.pi / 20 * mesh.points[:, 0]
    points = mesh.points[:, :2] = radius[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    # Lamé's solution for radii of 4 and 8 mm, 1 kPa inside, and 100 kPa.
    outward = 1.499 / 100 * 16 / 48 * (0.002 * radius + 64 / radius)
    study = write_study(
        tmp_path,
        mesh,
        f'model = "plane-strain"\nthickness = 3.0\n{poisson}',
        "uniform = true",
        SYMMETRY + "pressures = [{ at = { x = [0.0, 4.0], y = [0.0, 4.0] }, pressure = [1.0] }]",
        points=points,
        displacement=(outward / radius)[:, None] * points,
    )
    assert np.nanmean(maps_of(palpate, study)["youngs_modulus"]) == pytest.approx(100, rel=0.02)


@pytest.mark.parametrize("kind", ["tetra", "hexahedron"])
def test_a_pressure_follows_the_surface_at_finite_strain(palpate, tmp_path, kind):
    mesh = block(kind, cells=2)
    stretch = np.array([0.9, 0.8, 0.7])
    study = write_study(
        tmp_path,
        mesh,
        "poisson = 0.5",
        "uniform = true",
        SYMMETRY.replace("]", ', { at = { z = 0.0 }, holds = "z" }]')
        + 'pressures = [{ at = { z = 2.0 }, pressure = "load" }]',
        points=mesh.points,
        displacement=(np.c_[stretch**-0.5, stretch**-0.5, stretch] - 1)[:, None] * mesh.points,
        load=10 * (1 / stretch - stretch**2),
    )
    assert np.nanmean(maps_of(palpate, study)["youngs_modulus"]) == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize("method", ["model-based", "autoprogressive"])
def test_each_region_gets_its_own_law(palpate, tmp_path, method):
    mesh = block("quad")
    x, y = mesh.points[:, :2].T
    # In series, and with ratios that make both halves narrow alike.
    displacement = np.c_[np.minimum(x, 5) / 100 + np.maximum(x - 5, 0) / 300, -0.001 * y]
    study = write_study(
        tmp_path,
        mesh,
        'model = "plane-stress"\nthickness = 2.0',
        'uniform = "regions"',
        GRIPS % "" + '\n[[region]]\nname = "stiff"\nbox = [[5.0, 0.0], [10.0, 5.0]]',
        points=np.c_[x, y],
        displacement=displacement,
        pull=[0.01],
    )
    maps = maps_of(palpate, study, "--method", method)
    np.testing.assert_array_equal(maps["tissue"][0], maps["x"] > 5)
    np.testing.assert_allclose(maps["youngs_modulus"][0], np.where(maps["x"] > 5, 300, 100), rtol=0.01)
    np.testing.assert_allclose(maps["poisson"][0], np.where(maps["x"] > 5, 0.3, 0.1), atol=0.005)


def test_modulus_and_poissons_ratio_are_mapped_from_nodal_forces(palpate, tmp_path):
    grid = skfem.MeshTri.init_tensor(*2 * [np.linspace(0, 10, 21)]).oriented()
    basis = skfem.Basis(grid, skfem.ElementVector(skfem.ElementTriP1()))

    def truth(x, y):
        return np.where(np.maximum(abs(x - 4), abs(y - 5)) < 2, 20, 10), np.where(x > 7, 0.4, 0.2)

    @skfem.BilinearForm
    def stiffness(u, v, w):
        modulus, poisson = truth(*w.x)
        volume = poisson / (1 - poisson) * trace(sym_grad(u)) * trace(sym_grad(v))
        return modulus / 1000 / (1 + poisson) * (ddot(sym_grad(u), sym_grad(v)) + volume)

    forces = np.zeros((2, grid.nvertices, 2))
    for axis in (0, 1):
        forces[axis, grid.p[axis] == 10, axis] = 5e-5
    held = np.flatnonzero(grid.p.T.ravel() == 0)
    moved = [skfem.solve(*skfem.condense(stiffness.assemble(basis), force.ravel(), D=held)) for force in forces]
    study = write_study(
        tmp_path,
        meshio.Mesh(np.c_[grid.p.T, 0 * grid.p[0]], [("triangle", grid.t.T)]),
        'model = "plane-stress"\nthickness = 1.0\npoisson = "estimate"',
        "",
        SYMMETRY + 'nodal_force = "loads"',
        points=grid.p.T,
        displacement=np.reshape(moved, forces.shape) + np.random.default_rng(0).normal(0, 2e-5, forces.shape),
        loads=forces,
    )
    maps = maps_of(palpate, study)
    modulus, poisson = truth(*np.meshgrid(maps["x"], maps["y"]))
    assert np.abs(maps["youngs_modulus"] / modulus - 1).mean() < 0.05
    assert np.abs(maps["poisson"] - poisson).mean() < 0.03
    assert ((maps["poisson_low"] <= poisson) & (poisson <= maps["poisson_high"])).mean() > 0.8
    assert np.median(maps["poisson_high"] - maps["poisson_low"]) < 0.1


def test_faults_of_the_mesh_and_the_supports_are_named(palpate, tmp_path):
    def message(mesh=None, old="", new=""):
        study = pulled_block(tmp_path, mesh=mesh)
        study.write_text(study.read_text().replace(old, new))
        return palpate("reconstruct", study, "--out", tmp_path / "out", status=2).stderr

    inverted = block("quad")
    inverted.cells[0].data[7] = inverted.cells[0].data[7, ::-1]
    assert "is inverted" in message(inverted)
    apart = block("quad")
    cells = apart.cells[0].data.copy()
    points = np.vstack([apart.points, apart.points[cells[7]]])
    cells[7] = len(apart.points) + np.arange(4)
    assert "cell 7 (counted from 0)" in message(meshio.Mesh(points, [("quad", cells)]))
    assert "free to move along y" in message(old='{ at = { y = 0.0 }, holds = "y" },')
    assert "grip 3: 'at' picks no node" in message(old="10.0", new="11.0")
    one_point = 'grips = [{ at = { x = 0.0, y = 0.0 }, holds = "xy" }]'
    assert "free to turn about z" in message(old=GRIPS % "", new=one_point)


def test_a_force_of_the_wrong_sign_gives_no_law(palpate, tmp_path):
    study = pulled_block(tmp_path)
    data = dict(np.load(tmp_path / "steps.npz"))
    np.savez(tmp_path / "steps.npz", **data | {"pull": -data["pull"]})
    assert "wrong sign" in palpate("reconstruct", study, "--out", tmp_path / "out", status=1).stderr


def test_a_plate_gives_its_fibre_angle_and_a_law_that_exports(palpate, reference, tmp_path):
    plate, material = reference / "outside" / "plate-anisotropy-60", tmp_path / "material.json"
    palpate("reconstruct", plate / "study.toml", "--out", tmp_path)
    assert json.loads(material.read_text())["material"]["parameters"]["angle1"] == pytest.approx(60, abs=2)
    palpate("stress", material, plate / "truth.npz", "--out", tmp_path / "stress.npz")
    exact = np.load(plate / "truth.npz")["in_plane_stress"]
    error = np.load(tmp_path / "stress.npz")["stress"][:, :2, :2] - exact
    assert np.linalg.norm(error) < 0.02 * np.linalg.norm(exact)
    assert "<material" in palpate("export", material, "--to", "febio").stdout
