"""Small meshes and studies whose answers are known in closed form."""

import meshio
import numpy as np
import skfem
import skfem.io.meshio

GRIPS = """grips = [
  { at = { x = 0.0 }, holds = "x" },
  { at = { y = 0.0 }, holds = "y" },
  { at = { x = 10.0 }, holds = "x", force = { x = "pull" } },%s
]"""


def block(kind, cells=4):
    """10 by 5 (by 2) mm."""
    axes = [np.linspace(0, 10, 2 * cells + 1), np.linspace(0, 5, cells + 1), np.linspace(0, 2, 3)]
    shape = {"triangle": skfem.MeshTri, "quad": skfem.MeshQuad, "tetra": skfem.MeshTet, "hexahedron": skfem.MeshHex}
    grid = shape[kind].init_tensor(*axes[: 3 if kind in ("tetra", "hexahedron") else 2])
    if kind in ("triangle", "tetra"):
        grid = grid.oriented()
    mesh = skfem.io.meshio.to_meshio(grid)
    points = np.pad(mesh.points, ((0, 0), (0, 3 - mesh.points.shape[1])))
    return meshio.Mesh(points, [(kind, mesh.cells[0].data)])


def write_study(folder, mesh, body, material, loading, **arrays):
    folder.mkdir(parents=True, exist_ok=True)
    mesh.write(folder / "part.vtu")
    np.savez(folder / "steps.npz", **arrays)
    (folder / "study.toml").write_text(
        f'[body]\nmesh = "part.vtu"\n{body}\n[material]\n{material}\n[[acquisition]]\ndata = "steps.npz"\n{loading}\n'
    )
    return folder / "study.toml"


def pulled_block(folder, kind="quad", mesh=None):
    """Hooke's solid of 200 kPa and 0.3, measured with noise at points that stay clear of the edges."""
    size = np.array([10, 5, 2] if kind in ("tetra", "hexahedron") else [10, 5])
    random = np.random.default_rng(1)
    points = random.uniform(0.15, 0.85, (300, len(size))) * size
    strains = np.array([0.005, 0.01])
    displacement = strains[:, None, None] * points * [1, -0.3, -0.3][: len(size)]
    return write_study(
        folder,
        mesh or block(kind),
        'model = "plane-stress"\nthickness = 2.0' if len(size) == 2 else "",
        "uniform = true",
        GRIPS % ("" if len(size) == 2 else '{ at = { z = 0.0 }, holds = "z" }'),
        points=points,
        displacement=displacement + random.normal(0, 1e-4, displacement.shape),
        pull=0.2 * 10 * strains,
    )


def maps_of(palpate, study, *options):
    palpate("reconstruct", study, "--out", study.parent / "out", *options)
    return np.load(study.parent / "out" / "maps.npz")
