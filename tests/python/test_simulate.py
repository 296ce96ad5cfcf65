import os
import re
import resource
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
from imaging_support import SCENE, simulate

BLOCK = """
[body]
{body}
poisson = {poisson}
base = "sliding"
[material]
{material}
[solver]
cell_size = 2.0
[[press]]
probe = {{ width = {width} }}
relative_to = "lab"
view = {{ spacing = 1.0 }}
{steps}
"""
SLAB = 'size = [20.0, 10.0]\nthickness = 5.0\nmodel = "plane-stress"'


def press_block(
    palpate, folder, body=SLAB, width="30.0", poisson=0.3, material="youngs_modulus = 12.0", steps="travel = 0.1"
):
    """Between sliding platens the stress is uniaxial, over 100 mm² of a block 10 mm high."""
    simulate(palpate, folder, BLOCK.format(body=body, width=width, poisson=poisson, material=material, steps=steps))
    return np.load(folder / "press.npz")


@pytest.mark.parametrize(
    ("body", "width", "stiffening", "spreading"),
    [
        (SLAB, "30.0", 1, 0.3),
        (SLAB.replace("stress", "strain"), "30.0", 1 / 0.91, 0.3 / 0.7),
        ("size = [20.0, 5.0, 10.0]", "[30.0, 30.0]", 1, 0.3),
    ],
)
def test_uniform_block_follows_hooke(palpate, tmp_path, body, width, stiffening, spreading):
    data = press_block(palpate, tmp_path, body, width)
    np.testing.assert_allclose(data["force"], [stiffening * 12 * 0.01 * 100 / 1000], rtol=1e-6)
    np.testing.assert_allclose(data["axial"].squeeze()[:, 3], 0.01 * (10 - data["z"]), atol=1e-8)
    np.testing.assert_allclose(data["lateral"].squeeze()[3], spreading * 0.01 * (data["x"] - 10), atol=1e-8)


def test_a_finely_meshed_block_follows_hooke_at_every_step(palpate, tmp_path):
    scene = BLOCK.format(
        body="size = [10.0, 10.0, 10.0]",
        width="[30.0, 30.0]",
        poisson=0.495,
        material="youngs_modulus = 12.0",
        steps="travel = [0.0, 0.1, -0.2]",
    )
    simulate(palpate, tmp_path, scene.replace("cell_size = 2.0", "cell_size = 0.45"))
    data = np.load(tmp_path / "press.npz")
    np.testing.assert_allclose(data["force"], [0, 0.012, -0.024], rtol=1e-6)
    np.testing.assert_allclose(data["lateral"][2, 3, 0], -0.495 * 0.02 * (data["x"] - 5), atol=1e-6)


def test_a_mesh_too_large_for_the_memory_is_refused_with_one_that_fits(program, tmp_path, sanitized):
    if sanitized:
        pytest.skip("the sanitizers cannot start under a cap on memory")

    def run(cell_size):
        scene = BLOCK.format(body=SLAB, width=30, poisson=0.3, material="youngs_modulus = 12.0", steps="travel = 0.1")
        (tmp_path / "scene.toml").write_text(scene.replace("cell_size = 2.0", f"cell_size = {cell_size}"))
        return subprocess.run(
            [program, "simulate", tmp_path / "scene.toml", "--out", tmp_path / "out", "--threads", "1"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
            capture_output=True,
            text=True,
        )

    refusal = run(0.01)
    assert refusal.returncode == 2
    fitting = re.search(r"solver.cell_size: .* cells of (\S+) mm would fit", refusal.stderr)[1]
    assert run(fitting).returncode == 0


def test_a_law_is_solved_at_finite_strain(palpate, tmp_path):
    material = 'law = "neo-hookean"\nparameters = { mu = 4.0 }\n[maps]\nstrain_levels = [-0.2]'
    data = press_block(palpate, tmp_path, poisson=0.5, material=material, steps="travel = [1.0, 2.0]")
    stretch = np.array([0.9, 0.8])
    stress = 4 * (stretch**-2 - stretch)
    np.testing.assert_allclose(data["force"], stress / 10, rtol=1e-5)
    np.testing.assert_allclose(np.load(tmp_path / "truth.npz")["secant_modulus"], stress[1] / 0.2, rtol=1e-5)
    assert tomllib.loads((tmp_path / "study.toml").read_text())["material"]["behavior"] == "hyperelastic"


def test_force_relaxes_after_a_step(palpate, tmp_path):
    material = "youngs_modulus = 12.0\nparameters = { g1 = 0.4, tau1 = 2.0 }"
    steps = "travel = [0.1, 0.1, 0.1]\ntime = [1e-6, 1.0, 5.0]"
    data = press_block(palpate, tmp_path, poisson=0.5, material=material, steps=steps)
    np.testing.assert_allclose(data["force"], 0.012 * (0.6 + 0.4 * np.exp(-data["time"] / 2)), rtol=1e-4)


def test_noise_outliers_and_holes_are_as_asked(palpate, tmp_path):
    quiet = SCENE.split("[noise]")[0]
    faulty = (
        quiet + "holes = [{ center = [20, 15], radius = 3 }]\n[noise]\naxial = 0.002\noutliers = 0.05\noutlier_size = 5"
    )
    exact, noisy = (
        np.load(simulate(palpate, tmp_path / n, s).parent / "press.npz") for n, s in [("a", quiet), ("b", faulty)]
    )
    error = noisy["axial"] - exact["axial"]
    in_hole = np.hypot(exact["x"] - 20, exact["z"][:, None] - 15) <= 3
    assert (np.isnan(error) == in_hole).all()
    error = error[:, ~in_hole]
    assert np.mean(np.abs(error) > 0.01) == pytest.approx(0.05, abs=0.01)
    assert error[np.abs(error) < 0.01].std() == pytest.approx(0.002, rel=0.05)


def test_truth_follows_the_profiles(palpate, tmp_path):
    ramp = '[[region]]\nbox = [[0, 0], [30, 24]]\nprofile = "ramp"\nyoungs_modulus = 22.0\n'
    ramp += '[[region]]\nprofile = "gaussian"'
    truth = np.load(simulate(palpate, tmp_path, SCENE.replace("[[region]]", ramp)).parent / "truth.npz")
    x, z = truth["x"], truth["z"][:, None]
    under = 10 + z / 2
    expected = under + (30 - under) * np.exp(-((x - 12) ** 2 + (z - 10) ** 2) / 32)
    np.testing.assert_allclose(truth["youngs_modulus"], expected, rtol=2e-3)


def test_labels_leave_out_edges_and_unseen_regions(palpate, tmp_path):
    unseen = "[[region]]\ncenter = [0.5, 20]\nradius = 0.4\nyoungs_modulus = 5.0\n[[region]]"
    truth = np.load(simulate(palpate, tmp_path, SCENE.replace("[[region]]", unseen)).parent / "truth.npz")
    assert truth["region_number"].tolist() == [0, 2]
    for label, modulus in enumerate([10, 30]):
        np.testing.assert_allclose(truth["youngs_modulus"][truth["region"] == label], modulus, rtol=1e-6)


def test_a_rerun_repeats_itself_but_spares_an_edited_study(palpate, tmp_path):
    study = simulate(palpate, tmp_path)
    first = (tmp_path / "press.npz").read_bytes()
    palpate("simulate", tmp_path / "scene.toml", "--out", tmp_path, "--threads", 1)
    assert (tmp_path / "press.npz").read_bytes() == first
    study.write_text("# mine")
    os.utime(study, (study.stat().st_mtime + 1,) * 2)
    assert "would be overwritten" in palpate("simulate", tmp_path / "scene.toml", "--out", tmp_path, status=2).stderr
    assert study.read_text() == "# mine"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("radius", "radios", "did you mean 'radius'"),
        ("width = 24.0", "width = 4.0, center = 90.0", "off the body"),
        ("youngs_modulus = 30.0", 'law = "demirey"', "demiray"),
        ("youngs_modulus = 30.0", "youngs_modulus = 3.0\nparameters = { g1 = 0.3, tau1 = 1.0 }", "'time' is missing"),
        ("spacing = 0.5", "spacing = 0.0001", "raise the view's spacing"),
    ],
)
def test_a_bad_scene_is_refused(palpate, tmp_path, old, new, cause):
    (tmp_path / "scene.toml").write_text(SCENE.replace(old, new))
    assert cause in palpate("simulate", tmp_path / "scene.toml", "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "scene", sorted((Path(__file__).parents[2] / "examples").glob("*.toml")), ids=lambda path: path.stem
)
def test_examples_run_and_their_pages_open(palpate, open_page, tmp_path, scene):
    palpate("simulate", scene, "--out", tmp_path)
    assert "Simulated" in open_page(tmp_path / "report.html").inner_text("h1")
