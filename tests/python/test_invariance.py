"""On seeded random experiments: units, sampling, mirror images and threads change no result, and results read back."""

import json

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.signal

import palpate as pp

pytestmark = [pytest.mark.filterwarnings("ignore::palpate.PalpateWarning"), pytest.mark.parametrize("seed", range(3))]

UNITS = [
    {"Time (min)": 60, "Displacement (in)": 25.4, "Force (lbf)": 4.4482216152605},
    {"Time (ms)": 1e-3, "Displacement (um)": 1e-3, "Force (gf)": 9.80665e-3},
    {"Time (h)": 3600, "Displacement (m)": 1e3, "Force (kN)": 1e3},
]


class Batch:
    """Simulated strips of every tissue, with the machine's faults."""

    def __init__(self, seed, folder, count):
        self.folder, self.units = folder, UNITS[seed % len(UNITS)]
        self.made = pp.simulate({"tensile": {"tissue": "mixed", "specimens": count, "seed": 1000 + seed}})
        self.tests, self.sheet = self.made / "tests", self.made / "specimens.csv"

    def changed(self, change):
        folder = self.folder / change.__name__
        folder.mkdir()
        for file in self.tests.iterdir():
            change(pd.read_csv(file)).to_csv(folder / file.name, index=False)
        return folder

    def in_other_units(self, table):
        return table.set_axis(list(self.units), axis=1) / list(self.units.values())


def reversed_signs(table):
    return table * [1, -1, -1]


def with_twice_the_rows(table):
    return table.set_axis(2 * table.index).reindex(range(2 * len(table) - 1)).interpolate()


def test_tensile(seed, tmp_path):
    batch = Batch(seed, tmp_path, 40)

    def numbers(tests, **options):
        return pp.tensile(tests, specimens=batch.sheet, **options).to_pandas().select_dtypes("number")

    result = pp.tensile(batch.tests, specimens=batch.sheet)
    first = result.to_pandas().select_dtypes("number")
    pd.testing.assert_frame_equal(numbers(batch.tests, threads=1), first, check_exact=True)
    for change in (batch.in_other_units, reversed_signs):
        pd.testing.assert_frame_equal(numbers(batch.changed(change)), first, rtol=1e-5, obj=change.__name__)

    finer = numbers(batch.changed(with_twice_the_rows))
    assert np.mean((finer.yield_strain - first.yield_strain).abs() > 0.02 * first.highest_strain) <= 0.05
    for name, tolerance in {"highest_stress_kpa": 1e-3, "linear_modulus_kpa": 0.03}.items():
        assert np.mean((finer[name] / first[name] - 1).abs() > tolerance) <= 0.05, name

    workbook = pd.read_excel(result / "results.xlsx")[first.columns]
    pd.testing.assert_frame_equal(workbook, first, check_dtype=False, rtol=1e-5)
    again = pp.tensile(result / "processed").to_pandas()
    np.testing.assert_allclose(again.highest_stress_kpa, first.highest_stress_kpa, rtol=1e-4)


def test_train(seed, tmp_path):
    batch = Batch(seed, tmp_path, 16)
    learner = ["bagged-trees", "xgboost", "adapted"][seed % 3]

    def train(tests, **options):
        labels = batch.made / "labels.csv"
        return pp.train(tests, specimens=batch.sheet, labels=labels, learners=learner, windows=0.03, folds=2, **options)

    def picks(model):
        return pp.tensile(batch.tests, specimens=batch.sheet, model=model).to_pandas().yield_strain

    model = train(batch.tests)
    first = picks(model)
    assert (train(batch.tests, threads=1) / "model.json").read_bytes() == (model / "model.json").read_bytes()
    np.testing.assert_array_equal(picks(json.loads((model / "model.json").read_text())), first)
    np.testing.assert_array_equal(picks(train(batch.changed(reversed_signs))), first)
    # A split may fall on the other side of a rounding error, so the trees are alike but not the same.
    for change in (batch.in_other_units, with_twice_the_rows):
        assert np.nanmedian(np.abs(picks(train(batch.changed(change))) / first - 1)) < 0.01, change.__name__


def test_fit(seed):
    random = np.random.default_rng(seed)
    mu, alpha, reach = 10 ** random.uniform(-1, 3), random.uniform(4, 12), random.uniform(0.15, 0.4)

    def fit(rows=30, factor=1.0, shear_sign=1, **options):
        strain = np.linspace(0, reach, rows)
        stretch, principal = 1 + strain, strain / 2 + np.hypot(1, strain / 2)
        pulled = 2 * mu / alpha * (stretch ** (alpha - 1) - stretch ** (-alpha / 2 - 1))
        sheared = 2 * mu / alpha * (principal**alpha - principal**-alpha) / (principal + 1 / principal)
        ripple = factor * (1 + 0.01 * np.sin(20 * strain / reach))
        tests = {
            "tension": pp.Recording(strain=strain, stress=ripple * pulled),
            "simple shear": pp.Recording(strain=shear_sign * strain, stress=shear_sign * ripple * sheared),
        }
        return pp.fit(tests, laws=["ogden", "demiray", "yeoh", "gent"], **options)

    def moduli(result):
        return result.to_pandas().set_index("law").sort_index().shear_modulus_kpa

    first = fit()
    assert moduli(first)["ogden"] == pytest.approx(mu, rel=0.03)
    assert fit(threads=1).material == first.material
    np.testing.assert_allclose(moduli(fit(factor=1e3, stress_unit="Pa")), moduli(first), rtol=1e-5)
    np.testing.assert_allclose(moduli(fit(factor=1e-4)), 1e-4 * moduli(first), rtol=1e-5)
    np.testing.assert_allclose(moduli(fit(shear_sign=-1)), moduli(first), rtol=1e-5)
    np.testing.assert_allclose(moduli(fit(rows=3000)), moduli(first), rtol=0.02)

    small_shear = np.eye(3) + [[0, 1e-6, 0], [0, 0, 0], [0, 0, 0]]
    for law, modulus in moduli(first).items():
        assert pp.stress(first, small_shear, law=law, poisson=0.49)[0, 1] == pytest.approx(1e-6 * modulus, rel=1e-4)


def random_scene(random, **press):
    size, modulus = random.uniform(18, 24, 2), 10 ** random.uniform(0, 2)
    lesion = {"center": size * random.uniform(0.35, 0.65, 2), "radius": 4.0, "youngs_modulus": 2.5 * modulus}
    return {
        "seed": int(random.integers(1000)),
        "body": {"size": size, "model": str(random.choice(["plane-stress", "plane-strain"])), "thickness": 10.0},
        "material": {"youngs_modulus": modulus},
        "region": [lesion],
        "press": [{"probe": {"width": 1.2 * size[0]}, "travel": [0.1, 0.2], **press}],
    }


def test_track(seed):
    made = pp.simulate(random_scene(np.random.default_rng(seed), rf={}, view={"z": [0.0, 15.0]}))
    frames = np.load(made / "press.npz")["rf"].astype(float)

    def track(frames, sampling_mhz=40.0, line_spacing=0.2, **options):
        rf = {"sampling_mhz": sampling_mhz, "line_spacing": line_spacing}
        return pp.track({"acquisition": [{"data": {"rf": frames}, "rf": rf}]}, **options).to_xarray()

    def difference(a, b):
        return float(np.sqrt(np.nanmean((np.asarray(a) - np.asarray(b)) ** 2)))

    first = track(frames)
    assert track(frames, threads=1).equals(first)
    # In mm, against a travel of 0.2 and an error of about 0.0005.
    assert difference(track(1e-9 * frames).axial, first.axial) < 1e-6
    assert difference(track(frames, 80.0, 0.1).axial * 2, first.axial) < 1e-6
    finer = track(scipy.signal.resample_poly(frames, 3, 2, axis=1), 60.0)
    assert difference(finer.axial.interp(z=first.z, x=first.x), first.axial) < 5e-4
    mirrored = track(frames[..., ::-1])
    mirrored = mirrored.assign_coords(x=0.2 * (frames.shape[2] - 1) - mirrored.x).interp(x=first.x)
    assert difference(mirrored.axial, first.axial) < 5e-4
    assert difference(-mirrored.lateral, first.lateral) < 5e-3


@pytest.mark.parametrize("method", ["model-based", "autoprogressive"])
def test_reconstruct(seed, method):
    scene = random_scene(np.random.default_rng(seed), view={"spacing": 0.5})
    scene["noise"] = {"axial": 0.0005, "lateral": 0.005}
    made = pp.simulate(scene)
    data, body, probe = dict(np.load(made / "press.npz")), scene["body"], scene["press"][0]["probe"]

    def solve(length=1.0, force=1.0, threads=0, material=None, **arrays):
        scaled = {name: (force if name == "force" else length) * values for name, values in (data | arrays).items()}
        study = {
            "body": body | {"size": length * body["size"], "thickness": length * body["thickness"]},
            "acquisition": [{"data": scaled, "probe": {"width": length * probe["width"]}, "relative_to": "probe"}],
        }
        return pp.reconstruct(study, threads=threads, **{"material": material} if material else {"method": method})

    def change(modulus):
        return np.nanmean(np.abs(np.asarray(modulus) / first["youngs_modulus"] - 1))

    first = solve()
    assert change(solve(threads=1)["youngs_modulus"]) == 0
    assert change(solve(length=0.1, force=0.07)["youngs_modulus"] / 7) < 2e-3
    mirrored = solve(x=body["size"][0] - data["x"], lateral=-data["lateral"])
    assert change(mirrored["youngs_modulus"][:, ::-1]) < 2e-3
    sparser = solve(z=data["z"][::2], axial=data["axial"][:, ::2], lateral=data["lateral"][:, ::2])
    assert list(sparser.to_pandas().mean_kpa) == pytest.approx(list(first.to_pandas().mean_kpa), rel=0.04)

    assert change(solve(material=first)["youngs_modulus"]) < 1e-9
    np.testing.assert_array_equal(scipy.io.loadmat(first / "maps.mat")["youngs_modulus"], first["youngs_modulus"])
