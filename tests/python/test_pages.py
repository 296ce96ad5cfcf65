"""What holds for every kind of page, on a screen as narrow as a phone's. `open_page` fails on a console error."""

from pathlib import Path

import pytest
from imaging_support import SCENE, simulate
from mesh_support import pulled_block
from test_track import ECHO_SCENE
from test_volumes import BLOCK, LESION, press

FAULTS = Path(__file__).with_name("page_faults.js").read_text()
RELAXING = SCENE.replace(
    "youngs_modulus = 30.0", 'youngs_modulus = 30.0\nlaw = "demiray"\nparameters = { b = 5.0, g1 = 0.4, tau1 = 1.0 }'
).replace("travel = [0.15, 0.3]", "travel = [1.0, 2.0, 3.0, 3.0, 3.0]\ntime = [0.1, 0.2, 0.3, 1.0, 3.0]")


def strips(palpate, folder, count):
    scene = f"[tensile]\nspecimens = {count}"
    simulate(palpate, folder, scene)
    return folder / "tests", "--specimens", folder / "specimens.csv"


def solved(scene, *options, command="reconstruct"):
    return lambda palpate, folder: (command, simulate(palpate, folder, scene), *options)


def simulated(palpate, folder):
    return "simulate", simulate(palpate, folder).with_name("scene.toml")


def trained(palpate, folder):
    quick = "--learners", "bagged-trees", "--windows", 0.03
    return "train", *strips(palpate, folder, 12), "--labels", folder / "labels.csv", *quick


def studies(palpate, folder):
    simulate(palpate, folder / "good")
    return "reconstruct", folder, "--check"


JOBS = {
    "one test": lambda palpate, folder: ("tensile", *strips(palpate, folder, 1)),
    "a thousand tests": lambda palpate, folder: ("tensile", *strips(palpate, folder, 1000)),
    "train": trained,
    "fit": lambda palpate, folder: ("fit", *strips(palpate, folder, 4), "--laws", "demiray,yeoh"),
    "simulate": simulated,
    "track": solved(ECHO_SCENE, command="track"),
    "echoes": solved(ECHO_SCENE),
    "laws": solved(RELAXING + "[solver]\ncell_size = 1.5", "--cell-size", 3, "--behavior", "hyperviscoelastic"),
    "volume": solved(BLOCK + LESION + press(15.0, "y = [6.0, 24.0], spacing = 3.0"), "--cell-size", 4),
    "mesh": lambda _, folder: ("reconstruct", pulled_block(folder)),
    "check": lambda _, folder: ("reconstruct", pulled_block(folder, "tetra"), "--check"),
    "batch": studies,
    "plan": solved(SCENE.replace("width = 24.0", "width = 15.0"), "--count", 1, command="plan"),
}


def open_narrow(open_page, path):
    page = open_page("about:blank")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(path.as_uri())
    return page


@pytest.mark.parametrize("kind", JOBS)
def test_a_report_is_labelled_fits_the_screen_and_takes_keys(palpate, open_page, tmp_path, kind):
    palpate(*JOBS[kind](palpate, tmp_path / "in"), "--out", tmp_path / "out")
    page = open_narrow(open_page, tmp_path / "out" / "report.html")
    assert page.locator(".js-plotly-plot, table").count() > 0
    assert page.evaluate(FAULTS) == []


def test_the_review_page_is_labelled_fits_the_screen_and_takes_keys(palpate, open_page, tmp_path):
    palpate("tensile", *strips(palpate, tmp_path / "in", 2), "--out", tmp_path / "out")
    palpate("review", tmp_path / "out", "--export", tmp_path / "page.html", "--rater", "Ana")
    page = open_narrow(open_page, tmp_path / "page.html")
    page.locator(".js-plotly-plot").wait_for()
    assert page.evaluate(FAULTS) == []
