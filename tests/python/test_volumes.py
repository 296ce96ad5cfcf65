"""3-D bodies, on meshes coarse enough to be quick."""

import numpy as np
import pytest
from imaging_support import rows, simulate

BLOCK = """
[body]
size = [30.0, 30.0, 24.0]
model = "3d"
[material]
youngs_modulus = 10.0
[noise]
axial = 0.001
lateral = 0.01
[solver]
cell_size = 2.0
"""
LESION = "[[region]]\ncenter = [15.0, 15.0, 12.0]\nradius = 6.0\nyoungs_modulus = 25.0\n"
COARSE = ("--cell-size", 3)


def press(y, view="spacing = 1.0"):
    return f"[[press]]\nprobe = {{ center = [15.0, {y}], width = [24.0, 12.0] }}\ntravel = [0.6]\nview = {{ {view} }}\n"


def at(maps, name, x, y, z):
    return maps[name][tuple(np.abs(maps[axis] - value).argmin() for axis, value in zip("zyx", (z, y, x), strict=True))]


@pytest.fixture(scope="module")
def one_plane(palpate, tmp_path_factory):
    return simulate(palpate, tmp_path_factory.mktemp("plane"), BLOCK + press(15.0))


@pytest.mark.parametrize(
    "presses",
    [press(9.0) + press(15.0) + press(21.0), press(15.0, "y = [6.0, 24.0], spacing = 1.5")],
    ids=["planes", "throughout"],
)
@pytest.mark.parametrize("method", ["model-based", "autoprogressive"])
def test_a_ball_is_found_and_its_model_reloads(palpate, tmp_path, presses, method):
    study = simulate(palpate, tmp_path / "study", BLOCK + LESION + presses)
    palpate("reconstruct", study, "--out", tmp_path / "fit", "--method", method, *COARSE)
    maps = np.load(tmp_path / "fit" / "maps.npz")
    assert at(maps, "youngs_modulus", 15, 15, 12) == pytest.approx(25, rel=0.2)
    assert at(maps, "youngs_modulus", 5, 15, 19) == pytest.approx(10, rel=0.06)
    assert np.isfinite(maps["youngs_modulus"]).any(axis=(0, 2)).all()

    palpate(
        "reconstruct", study, "--out", tmp_path / "again", *COARSE, "--material", tmp_path / "fit" / "material.json"
    )
    np.testing.assert_allclose(np.load(tmp_path / "again" / "maps.npz")["youngs_modulus"], maps["youngs_modulus"])


def test_one_plane_is_extended_with_intervals_that_widen(palpate, one_plane, tmp_path):
    palpate("reconstruct", one_plane, "--out", tmp_path, *COARSE)
    maps = np.load(tmp_path / "maps.npz")
    assert at(maps, "youngs_modulus", 15, 15, 12) == pytest.approx(10, rel=0.05)
    assert at(maps, "youngs_modulus", 15, 2, 12) == pytest.approx(at(maps, "youngs_modulus", 15, 15, 12))
    assert at(maps, "youngs_modulus_high", 15, 2, 12) > 1.03 * at(maps, "youngs_modulus_high", 15, 15, 12)


def test_a_narrow_probe_on_a_2d_study_is_solved_in_3d(palpate, one_plane, tmp_path):
    data = np.load(one_plane.parent / "press.npz")
    flat = {name: data[name][:, :, 0] for name in ("axial", "lateral")}
    np.savez(tmp_path / "press.npz", x=data["x"], z=data["z"], force=data["force"], **flat)
    (tmp_path / "study.toml").write_text(
        '[body]\nsize = [30.0, 24.0]\nmodel = "plane-stress"\nthickness = 30.0\n'
        '[[acquisition]]\ndata = "press.npz"\nprobe = { width = [24.0, 12.0] }\nrelative_to = "probe"\n'
    )
    process = palpate("reconstruct", tmp_path / "study.toml", "--out", tmp_path / "out", *COARSE)
    assert "solved in 3-D" in process.stderr
    maps = np.load(tmp_path / "out" / "maps.npz")
    assert maps["youngs_modulus"].shape == (len(maps["z"]), len(maps["x"]))
    assert maps["strain"].shape[1] == 3
    assert np.median(maps["youngs_modulus"]) == pytest.approx(10, rel=0.05)


@pytest.mark.parametrize("method", ["model-based", "autoprogressive"])
def test_bonded_probes_on_a_sliding_incompressible_block(palpate, tmp_path, method):
    scene = BLOCK.replace('model = "3d"', 'model = "3d"\nbase = "sliding"\npoisson = 0.5') + press(7.0) + press(23.0)
    study = simulate(palpate, tmp_path / "study", scene.replace("12.0] }", '12.0], contact = "bonded" }'))
    palpate("reconstruct", study, "--out", tmp_path / "fit", "--method", method, "--cell-size", 4)
    assert np.nanmedian(np.load(tmp_path / "fit" / "maps.npz")["youngs_modulus"]) == pytest.approx(10, rel=0.05)


def test_a_wrong_contact_is_named_and_the_right_one_is_not_doubted(palpate, tmp_path):
    study = simulate(palpate, tmp_path / "study", BLOCK + LESION + press(10.0) + press(14.0) + press(20.5))
    assert "contact" not in palpate("reconstruct", study, "--out", tmp_path / "right", *COARSE).stderr
    study.write_text(study.read_text().replace('contact = "sliding"', 'contact = "bonded"'))
    refusal = palpate("reconstruct", study, "--out", tmp_path / "wrong", *COARSE, status=1)
    assert 'try contact = "sliding"' in refusal.stderr


def test_a_mesh_too_large_for_the_memory_is_refused(palpate, one_plane, tmp_path):
    assert "would fit" in palpate("reconstruct", one_plane, "--out", tmp_path, "--cell-size", 0.02, status=2).stderr


def test_plan_goes_to_the_region_of_interest(palpate, one_plane, tmp_path, open_page):
    study = one_plane.with_name("aimed.toml")
    study.write_text(one_plane.read_text() + '\n[[region]]\nname = "aim"\ncenter = [15.0, 22.5, 12.0]\nradius = 3.0\n')
    palpate("plan", study, "--count", 2, "--out", tmp_path)
    assert float(rows(tmp_path / "sequence.csv")[0]["y_mm"]) == pytest.approx(22.5, abs=2.5)
    best = rows(tmp_path / "ranking.csv")[0]
    assert float(best["load"]) > 1
    assert open_page(tmp_path / "report.html").locator(".scatterlayer .trace").count() == 2
