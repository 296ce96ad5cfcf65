import gc
import inspect
import re
import signal
import subprocess
import threading
import time
import tomllib

import meshio
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from conftest import ROOT
from package_support import BODY, pull, python_process, save_pull, scene

import palpate as pp

SIZES = {"area": 4.0, "gauge_length": 20.0}
SIZE_WORDS = ["--area", 4, "--gauge-length", 20]


@pytest.fixture(scope="module")
def phantom():
    return pp.simulate(scene())


@pytest.fixture(scope="module")
def maps(phantom):
    return pp.reconstruct(phantom)


def study_of(data):
    return {"body": BODY, "acquisition": [{"data": data, "probe": {"width": 20.0}, "relative_to": "probe"}]}


def test_every_command_is_a_function_with_its_options(palpate):
    commands = re.findall(r"^  ([a-z]+) ", palpate("--help").stdout.split("Subcommands:")[1], re.MULTILINE)
    assert {"tensile", "reconstruct", "track", "review"} <= set(commands)
    for command in commands:
        function = getattr(pp, command)
        parameters = {name.rstrip("_") for name in inspect.signature(function).parameters}
        options = re.findall(r"^  --([a-z-]+)", palpate(command, "--help").stdout, re.MULTILINE)
        assert {option.replace("-", "_") for option in options} - {"out"} <= parameters
        assert all(name in function.__doc__ for name in parameters)
    assert pp.__version__ == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_tensile_gives_the_command_lines_numbers_from_files_and_arrays(palpate, tmp_path):
    displacement, force = pull()
    file = save_pull(tmp_path / "007.csv", displacement, force)
    palpate("tensile", file, *SIZE_WORDS, "--out", tmp_path / "command")
    from_file = pp.tensile(file, **SIZES)
    assert (from_file / "results.csv").read_bytes() == (tmp_path / "command/results.csv").read_bytes()
    from_arrays = pp.tensile({"007": pp.Recording(displacement=displacement, force=force)}, **SIZES)
    tables = [result.to_pandas().drop(columns=["file", "columns_read"]) for result in (from_file, from_arrays)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    assert float(from_arrays.to_xarray()["yield_strain"].sel(specimen="007")) == pytest.approx(0.4, abs=0.03)


def test_arrays_take_units_gaps_and_a_sheet():
    displacement, force = pull()
    clean = pp.tensile(pp.Recording(displacement=displacement[1:], force=force[1:], **SIZES)).to_pandas()
    gapped = np.ma.masked_array(1000 * force, mask=np.arange(len(force)) == 0)
    sheet = pd.DataFrame({"specimen": ["=a"], "area (mm2)": [4.0], "gauge length (mm)": [20.0], "group": ["NA"]})
    test = pp.Recording(displacement=pd.Series(displacement), force=gapped, name="=a")
    row = pp.tensile(test, force_unit="mN", specimens=sheet).to_pandas().iloc[0]
    assert row["yield_stress_kpa"] == pytest.approx(clean["yield_stress_kpa"][0])
    assert (row["specimen"], row["group"]) == ("=a", "NA")
    assert "1 of 300 rows" in row["message"]


def test_a_result_of_arrays_feeds_the_next_job():
    displacement, force = pull()
    sheet = {"specimen": ["a"], "area (mm2)": [4.0], "gauge length (mm)": [20.0]}
    tests = {"a": pp.Recording(displacement=displacement, force=force)}
    chained = pp.fit(pp.tensile(tests, specimens=sheet), laws="yeoh")
    assert chained.material["material"] == pp.fit(tests, laws="yeoh", **SIZES).material["material"]


def test_fit_and_stress_on_arrays(palpate, tmp_path):
    stretch = np.linspace(1, 2, 20)
    tests = [
        pp.Recording(strain=stretch - 1, stress=7 * (stretch - stretch**-power), name=f"gel {mode}")
        for mode, power in (("uniaxial", 2), ("equibiaxial", 5))
    ]
    law = pp.fit(tests, laws=["neo-hookean"])
    shear = np.tile(np.eye(3), (2, 5, 1, 1))
    shear[..., 0, 1] = amounts = np.linspace(0, 0.5, 10).reshape(2, 5)
    stress = pp.stress(law.material, shear, poisson=0.49)
    assert stress[..., 0, 1] == pytest.approx(7 * amounts)
    np.savez(tmp_path / "in.npz", deformation=shear.reshape(-1, 3, 3))
    palpate("stress", law.folder, tmp_path / "in.npz", "--poisson", 0.49, "--out", tmp_path / "out.npz")
    assert np.array_equal(pp.stress(law, tmp_path / "in.npz", poisson=0.49), np.load(tmp_path / "out.npz")["stress"])
    assert pp.export(law, to="febio", stress_unit="MPa", poisson=0.49).text.count("<material") == 1


def test_reconstruct_gives_the_command_lines_numbers_from_files_and_arrays(palpate, phantom, maps, tmp_path, sanitized):
    if sanitized:
        pytest.skip("the sanitized command comes from another compiler than the package, and rounds differently")
    palpate("reconstruct", phantom / "study.toml", "--out", tmp_path)
    dataset = phantom.to_xarray("press")
    by_arrays = pp.reconstruct(study_of(dict(np.load(phantom / "press.npz"))))
    by_dataset = pp.reconstruct(study_of(dataset.transpose("x", "step", "z")))
    for name, expected in np.load(tmp_path / "maps.npz").items():
        for result in (maps, by_arrays, by_dataset):
            np.testing.assert_array_equal(result[name], expected)


def test_maps_have_named_axes(maps):
    dataset = maps.to_xarray()
    assert isinstance(dataset, xr.Dataset)
    assert float(dataset["youngs_modulus"].sel(x=10, z=9, method="nearest")) == pytest.approx(36, rel=0.15)
    assert dataset["youngs_modulus"].attrs["units"] == "kPa"
    assert float(dataset["strain"].sel(component="zz").mean()) == pytest.approx(-0.01, rel=0.15)
    assert maps.to_pandas().set_index("region")["mean_kpa"]["background"] == pytest.approx(12, rel=0.05)


def test_tracked_arrays_feed_reconstruct_as_a_result_or_a_dataset():
    scan = {"sampling_mhz": 40.0, "line_spacing": 0.2}
    echoes = scene()
    echoes["press"] = [{"probe": {"width": 20.0}, "travel": [0.2], "rf": scan | {"center_mhz": 7.5}}]
    frames = pp.simulate(echoes | {"noise": {}}).to_xarray("press")
    log = {"file": pd.DataFrame({"Load (N)": frames["force"]})}
    acquisition = {"data": {"rf": frames["rf"].T}, "rf": scan, "force": log, "probe": {"width": 20.0}}
    motion = pp.track({"acquisition": [acquisition]})
    assert float(motion.to_xarray()["strain"].median()) == pytest.approx(-0.01, rel=0.2)
    first, second = (pp.reconstruct(study_of(data))["youngs_modulus"] for data in (motion, motion.to_xarray()))
    np.testing.assert_array_equal(first, second)
    assert np.nanmedian(first) == pytest.approx(12, rel=0.1)


def test_a_notebook_shows_the_report(maps, open_page, tmp_path):
    (tmp_path / "cell.html").write_text('<meta charset="utf-8">' + maps._repr_html_())
    open_page(tmp_path / "cell.html").frame_locator("iframe").locator(".main-svg").first.wait_for()


def test_a_result_without_a_folder_leaves_nothing_unless_saved(phantom, tmp_path):
    result = pp.reconstruct(phantom, check=True)
    folder = result.folder
    result.save(tmp_path / "kept")
    with pytest.raises(pp.InputError, match="not empty"):
        result.save(tmp_path / "kept")
    del result
    gc.collect()
    assert not folder.exists() and (tmp_path / "kept/report.html").exists()


def test_a_replaced_result_does_not_pass_for_the_earlier_one(tmp_path):
    displacement, force = pull()
    test = pp.Recording(displacement=displacement, force=force, gauge_length=20)
    earlier, later = (pp.tensile(test, area=area, out=tmp_path) for area in (1, 2))
    assert later.to_pandas()["area_mm2"][0] == 2
    with pytest.raises(pp.Error, match="replaced"):
        earlier.to_pandas()


def test_a_meshio_mesh_is_a_body():
    """A plate of 20 kPa, stretched evenly by 0.5%."""
    x, y = np.meshgrid(np.linspace(0, 10, 11), np.linspace(0, 5, 6))
    points = np.c_[x.ravel(), y.ravel()]
    corners = np.arange(66).reshape(6, 11)[:-1, :-1].ravel()
    mesh = meshio.Mesh(points, [("quad", corners[:, None] + [0, 1, 12, 11])])
    displacement = points * [0.005, -0.3 * 0.005] + np.random.default_rng(1).normal(0, 1e-5, points.shape)
    data = {"points": points, "displacement": displacement[None], "right": [20 * 0.005 * 5 * 2 / 1000]}
    grips = [{"at": {"x": 0.0}, "holds": "xy"}, {"at": {"x": 10.0}, "holds": "x", "force": {"x": "right"}}]
    body = {"mesh": mesh, "model": "plane-stress", "thickness": 2.0, "poisson": 0.3}
    maps = pp.reconstruct({"body": body, "acquisition": [{"data": data, "grips": grips}]}).to_xarray()
    assert maps["youngs_modulus"].dims == ("y", "x")
    assert float(maps["youngs_modulus"].median()) == pytest.approx(20, rel=0.02)


def test_errors_have_the_command_lines_messages(palpate, tmp_path):
    (tmp_path / "study.toml").write_text("[bodie]\n")
    message = palpate("reconstruct", tmp_path / "study.toml", "--out", tmp_path / "out", status=2).stderr
    with pytest.raises(pp.InputError) as raised:
        pp.reconstruct(tmp_path / "study.toml")
    assert f"palpate: {raised.value}\n" == message
    with pytest.raises(pp.InputError, match="no such file"):
        pp.tensile(tmp_path / "latin\udce9.csv")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"force": [1, 2, 3]}, "needs force or stress, and displacement"),
        ({"force": [1, 2, 3], "displacement": [1, 2]}, "one length"),
        ({"force": [1, 2, np.inf], "displacement": [1, 2, 3]}, "infinite"),
        ({"force": [1, 2, 3j], "displacement": [1, 2, 3]}, "real numbers"),
        ({"force": [1, 2, np.nan], "displacement": [1, 2, 3]}, "three rows"),
        ({"force": [1, 2, 3], "displacement": [1, 2, 3], "area": -1}, "above zero"),
        ({"force": [1, 2, 3], "displacement": [1, 2, 3], "name": "../a"}, "slash"),
    ],
)
def test_unusable_arrays_are_refused(fields, message):
    with pytest.raises(pp.InputError, match=message):
        pp.tensile(pp.Recording(**fields))


def test_a_batch_warns_of_what_failed(tmp_path):
    save_pull(tmp_path / "good.csv", *pull())
    (tmp_path / "bad.csv").write_text("nothing here\n")
    with pytest.warns(pp.PalpateWarning, match="bad.csv"):
        result = pp.tensile(tmp_path, **SIZES)
    assert (result.status, list(result.to_pandas()["status"])) == (1, ["error", "ok"])


def test_a_map_that_must_not_be_used_raises(phantom):
    data = dict(np.load(phantom / "press.npz"))
    data["axial"] = data["axial"] + 0.05 * np.sin(data["x"] / 1.5) * np.sin(data["z"] / 1.5)[:, None]
    with pytest.raises(pp.ConvergenceError) as raised:
        pp.reconstruct(study_of(data))
    assert raised.value.result.report.exists()


LONG_SCENE = {"tensile": {"specimens": 20000}}


def test_other_threads_run_during_a_job_and_a_listener_can_stop_it(tmp_path):
    fractions = []

    def listener(stage, fraction):
        assert threading.current_thread() is threading.main_thread()
        fractions.append(fraction)
        if fraction > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        pp.simulate(LONG_SCENE, out=tmp_path / "out", progress=listener)
    assert 0 < fractions[-1] < 1 and not (tmp_path / "out").exists()


def test_ctrl_c_stops_a_job_and_writes_nothing(tmp_path):
    code = f"import palpate; palpate.simulate({LONG_SCENE}, out={str(tmp_path / 'out')!r}, progress=True)"
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
    with subprocess.Popen(**python_process("-c", restore + code), stderr=subprocess.PIPE) as process:
        assert b"%" in process.stderr.read(6)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert not (tmp_path / "out").exists()


def test_review_prints_its_address_and_ends_on_ctrl_c(capsys):
    displacement, force = pull()
    result = pp.tensile(pp.Recording(displacement=displacement, force=force, **SIZES))
    deadline = time.monotonic() + 60

    def interrupt(*_):
        assert time.monotonic() < deadline
        if "http://127.0.0.1:" in capsys.readouterr().out:
            raise KeyboardInterrupt

    assert "Stopped" in pp.review(result, no_open=True, progress=interrupt).text
