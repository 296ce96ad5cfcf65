"""`palpate fit` on files whose right answers have closed forms, and on published data."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

THINNING = {"uniaxial": -0.5, "equibiaxial": -2.0, "pure_shear": -1.0}


def ogden(stretch, mode="uniaxial", mu=12.0, alpha=5.0):
    return 2 * mu / alpha * (stretch**alpha - stretch ** (THINNING[mode] * alpha)) / stretch


def save(path, columns):
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


@pytest.fixture
def fit(palpate, tmp_path):
    def run(*arguments):
        palpate("fit", *arguments, "--out", tmp_path / "out")
        return json.loads((tmp_path / "out" / "material.json").read_text())

    return run


def assert_is_ogden(tissue, mu=12.0, tolerance=1e-5):
    assert tissue["material"]["law"] == "ogden"
    assert tissue["material"]["parameters"] == pytest.approx({"mu": mu, "alpha": 5}, rel=tolerance)


def test_names_say_the_modes_and_which_tests_belong_together(fit, tmp_path):
    stretch = np.linspace(1.1, 1.6, 12)
    for name, mu in [("soft", 12.0), ("stiff", 40.0)]:
        for mode in THINNING:
            save(
                tmp_path / "in" / f"{name}_{mode}.csv",
                {"stretch": stretch, "stress (MPa)": ogden(stretch, mode, mu) / 1000},
            )
    soft, stiff = fit(tmp_path / "in")["tissues"]
    assert (soft["name"], len(soft["tests"])) == ("soft", 3)
    assert_is_ogden(soft)
    assert_is_ogden(stiff, 40)


def test_options_say_what_files_do_not(palpate, fit, tmp_path):
    stretch = np.linspace(1, 1.6, 12)
    files = [
        save(tmp_path / f"{name}.csv", {"stretch": stretch, "stress": ogden(stretch, mode)})
        for name, mode in [("a", "uniaxial"), ("shear", "pure_shear")]
    ]
    assert "--stress-unit" in palpate("fit", *files, "--out", tmp_path / "out", status=2).stderr
    assert (
        "--mode pure-shear"
        in palpate("fit", files[1], "--stress-unit", "kPa", "--out", tmp_path / "out", status=2).stderr
    )
    assert_is_ogden(fit(*files, "--stress-unit", "kPa", "--mode", "uniaxial", "--mode", "pure-shear"))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("true", [False, True])
@pytest.mark.parametrize("rows", [15, 200])
def test_compression_in_either_sign_and_measure(fit, tmp_path, sign, true, rows):
    stretch = np.linspace(1, 0.6, rows)
    columns = {"strain (%)": 100 * (stretch - 1), "stress (kPa)": ogden(stretch)}
    if true:
        columns = {"true strain": np.log(stretch), "true stress (kPa)": ogden(stretch) * stretch}
    path = save(
        tmp_path / ("gel.csv" if sign == 1 else "gel compression.csv"),
        {name: sign * values for name, values in columns.items()},
    )
    assert_is_ogden(fit(path, "--laws", "ogden"))


def test_a_gelatin_cylinder_gives_youngs_and_shear_modulus(palpate, fit, tmp_path):
    travel = np.linspace(0, 4, 300)
    force = ogden(1 - travel / 20, mu=5, alpha=2) * np.pi * 15**2 / 1000 + np.random.default_rng(0).normal(
        0, 0.003, 300
    )
    path = save(tmp_path / "gelatin.csv", {"Time (s)": travel * 10, "Displacement (mm)": -travel, "Load (N)": force})
    geometry = ["--diameter", 30, "--gauge-length", 20]
    assert "--mode compression" in palpate("fit", path, *geometry, "--out", tmp_path / "out", status=2).stderr
    material = fit(path, *geometry, "--mode", "compression")["material"]
    assert material["law"] == "neo-hookean"
    assert material["fit"]["estimates"]["youngs_modulus"]["value"] == pytest.approx(15, rel=0.002)
    assert material["fit"]["estimates"]["shear_modulus"]["value"] == pytest.approx(5, rel=0.002)


def test_a_workbook_of_tests_side_by_side(fit, tmp_path):
    stretch, shear = np.linspace(0.8, 1.2, 21), np.linspace(0, 0.4, 9)
    principal = shear / 2 + np.sqrt(1 + shear**2 / 4)
    book = openpyxl.Workbook()
    for first, (name, mu) in zip((1, 6), [("liver", 12.0), ("=kidney<b>", 40.0)], strict=True):
        shear_stress = 2 * mu / 5 * (principal**5 - principal**-5) / (principal + 1 / principal)
        columns = [
            ["lambda", "-", *stretch],
            ["P", "kPa", *ogden(stretch, mu=mu)],
            ["gamma", "-", *shear],
            ["P", "kPa", *shear_stress],
        ]
        for column, cells in enumerate(columns, first):
            for row, value in enumerate([name, *cells], 1):
                book.active.cell(row, column, value).data_type = "s" if isinstance(value, str) else "n"
    book.save(tmp_path / "organs.xlsx")
    liver, kidney = fit(tmp_path / "organs.xlsx")["tissues"]
    assert (liver["name"], len(liver["tests"])) == ("liver", 3)
    assert_is_ogden(liver)
    assert_is_ogden(kidney, 40)
    assert "\n=" not in (tmp_path / "out" / "fits.csv").read_text()


def torn_strip(path, mu):
    strain = np.linspace(0, 1.1, 600)
    stress = ogden(1 + np.minimum(strain, 0.7), mu=mu) * np.interp(strain, [0.7, 0.85, 1.1], [1, 1.1, 0.05])
    return save(path, {"Displacement (mm)": 10 * strain, "Force (N)": stress * 4 / 1000})


def test_tensile_curves_are_fitted_up_to_yield_by_every_route(palpate, fit, tmp_path):
    torn_strip(tmp_path / "in" / "a.csv", 12)
    torn_strip(tmp_path / "in" / "b.csv", 40)
    (tmp_path / "in" / "c.csv").write_text("nothing here\n")
    settings = ["--area", 4, "--gauge-length", 10, "--laws", "ogden"]
    palpate("tensile", tmp_path / "in", *settings, "--fit", "--out", tmp_path / "batch", status=1)
    batch = json.loads((tmp_path / "batch" / "material.json").read_text())
    assert_is_ogden(batch["tissues"][0], tolerance=0.02)
    assert_is_ogden(batch["tissues"][1], 40, tolerance=0.02)
    for arguments in ([tmp_path / "in", *settings], [tmp_path / "batch", "--laws", "ogden"]):
        assert "c.csv" in palpate("fit", *arguments, "--out", tmp_path / "out", status=1).stderr
        assert json.loads((tmp_path / "out" / "material.json").read_text()) == batch


def test_a_donors_strips_are_fitted_together(fit, tmp_path):
    # Fibres along x alone, with no dispersion: the strip across them is neo-Hookean.
    stretch = np.linspace(1, 1.3, 25)
    matrix = ogden(stretch, mu=20, alpha=2)
    fibers = 4 * 50 * (stretch**2 - 1) * np.exp(3 * (stretch**2 - 1) ** 2) * stretch
    for name, stress in [("s1", matrix), ("s2", matrix + fibers), ("s3", 9 * matrix)]:
        save(tmp_path / "in" / f"{name}.csv", {"stretch": stretch, "stress (kPa)": stress})
    sheet = {
        "specimen": ["s1", "s2", "s3"],
        "donor": ["D7"] * 3,
        "direction": ["Longitudinal", "circ", "circ"],
        "exclude": ["", "", "yes"],
    }
    result = fit(tmp_path / "in", "--specimens", save(tmp_path / "sheet.csv", sheet), "--laws", "hgo,demiray")
    assert (result["name"], result["tests"]) == ("D7", ["s1", "s2"])
    estimates = result["material"]["fit"]["estimates"]
    assert min(result["material"]["fit"]["r_squared"]) > 0.99999
    assert estimates["mu"]["value"] == pytest.approx(20, rel=1e-3)
    assert estimates["youngs_modulus"]["low"] < 3 * 20 + 8 * 50 < estimates["youngs_modulus"]["high"]
    # Fibres that stay slack in one strip leave angle and dispersion to trade off.
    assert estimates["angle"]["low"] is None


def test_a_donors_repeats_are_pooled_only_if_asked(palpate, tmp_path):
    stretch = np.linspace(1, 1.3, 25)
    for name, mu in {"a1": 10, "a2": 10, "b1": 40, "b2": 40}.items():
        save(tmp_path / "in" / f"{name}.csv", {"stretch": stretch, "stress (kPa)": ogden(stretch, mu=mu)})
    sheet = {"specimen": ["a1", "a2", "b1", "b2"], "donor": ["D7"] * 4, "direction": ["circ", "long", "0", "90"]}

    def fitted(*options):
        inputs = tmp_path / "in", "--specimens", save(tmp_path / "sheet.csv", sheet), "--laws", "ogden"
        palpate("fit", *inputs, *options, "--out", tmp_path / "out")
        return pd.read_csv(tmp_path / "out/fits.csv").set_index("tissue")["shear_modulus_kpa"].to_dict()

    assert fitted() == pytest.approx({"a1+a2": 10, "b1+b2": 40}, rel=1e-4)
    assert list(fitted("--fit-by", "donor")) == ["D7"]


def test_a_relaxation_gives_its_prony_series(palpate, fit, tmp_path):
    time = np.linspace(0, 100, 5001)
    stress = ogden(1.1, alpha=2) * (0.5 + 0.3 * np.exp(-time / 0.5) + 0.2 * np.exp(-time / 20))
    columns = {"time (s)": time, "stress (kPa)": stress + np.random.default_rng(0).normal(0, 0.001, time.size)}
    bare = save(tmp_path / "bare.csv", columns)
    assert "--held-strain" in palpate("fit", bare, "--out", tmp_path / "out", status=2).stderr
    for arguments in ([bare, "--held-strain", 0.1], [save(tmp_path / "full.csv", columns | {"strain": 0.1})]):
        material = fit(*arguments, "--laws", "neo-hookean,demiray")["material"]
        assert material["parameters"] == pytest.approx({"mu": 12}, rel=0.005)
        assert material["prony"] == [
            pytest.approx(term, rel=0.02) for term in ({"g": 0.3, "tau": 0.5}, {"g": 0.2, "tau": 20})
        ]


def test_the_formula_shown_is_the_law_fitted(fit, tmp_path, open_page):
    stretch = np.linspace(1, 1.6, 25)
    measured = ogden(stretch) * (1 + 0.05 * np.sin(8 * stretch))
    result = fit(save(tmp_path / "<img src=x>.csv", {"stretch": stretch, "stress (kPa)": measured}))
    for material in [result["material"], *result["alternatives"]]:
        if "I4" not in material["formula"]:
            along = stretch + 1e-30j
            names = {
                "l1": along,
                "l2": along**-0.5,
                "l3": along**-0.5,
                "I1": along**2 + 2 / along,
                "I2": 2 * along + along**-2,
            }
            stress = eval(material["fit"]["energy"], names | {"exp": np.exp, "log": np.log}).imag * 1e30
            assert 1 - np.mean((stress - measured) ** 2) / np.var(measured) == pytest.approx(
                material["fit"]["r_squared"][0], abs=1e-7
            )
    page = open_page(tmp_path / "out" / "report.html")
    assert result["material"]["fit"]["energy"] in page.inner_text("main")
    page.get_by_role("button", name="yeoh").click()
    assert page.inner_text("h2 >> nth=0").startswith("<img src=x>: yeoh")


def test_treloars_three_tests(fit, reference):
    files = sorted((reference / "tensile" / "hyperelastic").glob("treloar_*.csv"))
    r_squared = fit(*files, "--stress-unit", "MPa")["material"]["fit"]["r_squared"]
    assert len(r_squared) == 3
    assert min(r_squared) >= 0.998


def test_the_four_brain_regions(fit, reference):
    tissues = fit(reference / "tensile" / "hyperelastic" / "brain.xlsx")["tissues"]
    assert [tissue["name"] for tissue in tissues] == ["CX", "CR", "BG", "CC"]
    for tissue in tissues:
        assert len(tissue["tests"]) == 3
        assert min(tissue["material"]["fit"]["r_squared"]) >= 0.95
