"""Files as version 1 of each format has them must open for good, and mean what they meant.

Never rewrite tests/stored. When a format gains a version, add a sample of it beside the old one.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

STORED = Path(__file__).parents[1] / "stored"
EXPECTED = json.loads((STORED / "expected.json").read_text())
GEOMETRY = "--area", 2, "--gauge-length", 20


@pytest.fixture
def stored(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    record = tmp_path / "results/run.json"
    record.write_text(record.read_text().replace("/stored", str(tmp_path)))
    np.savez(tmp_path / "f.npz", deformation=[[[1.1, 0.05, 0], [0, 0.95, 0], [0.02, 0, 0.96]]] * 2, time=[0, 3])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def results(folder="out"):
    return pd.read_csv(f"{folder}/results.csv", index_col="specimen")


@pytest.mark.parametrize("choice", EXPECTED["stress"])
def test_materials_give_the_same_stress(palpate, stored, choice):
    palpate("stress", *f"materials/{choice}".split(), "f.npz", "--out", "out.npz")
    np.testing.assert_allclose(np.load("out.npz")["stress"][1, 0], EXPECTED["stress"][choice], rtol=1e-7, atol=1e-9)


def test_a_map_still_explains_the_study_that_it_came_from(palpate, stored):
    palpate("reconstruct", "study/study.toml", "--material", "materials/map.json", "--out", "out")
    maps = np.load("out/maps.npz")
    for x, z, modulus in [(7, 6, 30), (13, 3, 10)]:
        found = maps["youngs_modulus"][np.abs(maps["z"] - z).argmin(), np.abs(maps["x"] - x).argmin()]
        assert found == pytest.approx(modulus, rel=0.1)


def test_a_scene_gives_the_same_study(palpate, stored):
    palpate("simulate", "scene.toml", "--out", "out")
    now, then = np.load("out/press.npz"), np.load("study/press.npz")
    for name in ("x", "z", "force", "axial"):
        np.testing.assert_allclose(now[name], then[name], rtol=0.01, atol=0.003)


def test_a_model_picks_the_same_points(palpate, stored):
    palpate("tensile", "tests", *GEOMETRY, "--model", "model.json", "--out", "out")
    np.testing.assert_allclose(results().yield_strain, EXPECTED["model"], rtol=1e-3)


def test_a_run_s_record_and_both_kinds_of_picks_are_read(palpate, stored):
    assert "1 added" in palpate("review", "results", "--import", "picks.json").stdout
    picks = pd.read_csv("results/picks.csv", index_col="rater")
    displacement = pd.read_csv("tests/donor01-1.csv")["Displacement (mm)"]
    assert picks.yield_strain["D"] == pytest.approx((displacement[89] - displacement[0]) / 20)
    palpate("tensile", "tests", *GEOMETRY, "--out", "results")
    assert results("results").yield_strain["donor07-1"] == pytest.approx(0.3824385)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("model.json", "tensile tests --model model.json --out out"),
        ("materials/fit.json", "export materials/fit.json --to febio"),
        ("materials/map.json", "reconstruct study/study.toml --material materials/map.json --out out"),
        ("study/study.toml", "reconstruct study/study.toml --out out"),
        ("scene.toml", "simulate scene.toml --out out"),
        ("picks.json", "review results --import picks.json"),
        ("results/picks.csv", "tensile tests --out results"),
        ("results/run.json", "review results --export page.html"),
        ("results/run.json", "tensile . --out out"),
    ],
)
def test_a_newer_version_is_refused(palpate, stored, name, command):
    text = re.sub(r'(version"? ?[:=] ?|palpate-picks-)1', r"\g<1>2", Path(name).read_text())
    Path(name).write_text(text)
    message = palpate(*command.split(), status=2).stderr
    assert name in message
    assert "update palpate" in message
    assert Path(name).read_text() == text
