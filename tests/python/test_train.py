import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

QUICK = ("--windows", 0.03, "--folds", 3)


def simulate(palpate, folder, specimens, seed):
    scene = folder / "scene.toml"
    scene.write_text(f'[tensile]\ntissue = "mixed"\nspecimens = {specimens}\nspecimens_per_donor = 2\nseed = {seed}\n')
    batch = folder / "batch"
    palpate("simulate", scene, "--out", batch)
    palpate("tensile", batch / "tests", "--specimens", batch / "specimens.csv", "--out", batch / "results")
    return batch


def inputs(batch, labels=None):
    return batch / "tests", "--specimens", batch / "specimens.csv", "--labels", labels or batch / "labels.csv"


@pytest.fixture(scope="module")
def batch(palpate, tmp_path_factory):
    return simulate(palpate, tmp_path_factory.mktemp("lab"), 60, 101)


@pytest.fixture(scope="module")
def other(palpate, tmp_path_factory):
    return simulate(palpate, tmp_path_factory.mktemp("other"), 60, 102)


@pytest.fixture(scope="module")
def trained(palpate, batch, other, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    test = "--test", other / "results", "--test-labels", other / "labels.csv"
    palpate("train", batch / "results", "--labels", batch / "labels.csv", *test, *QUICK, "--out", out)
    return out


def test_statistics_agree_with_scipy(trained):
    predictions = pd.read_csv(trained / "predictions.csv")
    scores = pd.read_csv(trained / "scores.csv")
    assert set(scores.by) == {"all", "group", "direction"}
    assert {"bagged-trees", "xgboost", "adapted", "elastic", "max-secant", "christensen"} < set(scores.method)
    for row in scores[scores.curves > 3].itertuples():
        curves = predictions[predictions.set == row.set]
        curves = curves if row.by == "all" else curves[curves[row.by] == row.level]
        label, pick = curves.label, curves[row.method]
        expected = {"mean": pick.mean(), "median": pick.median(), "sd": pick.std(), "skewness": stats.skew(pick)}
        expected["kurtosis"] = stats.kurtosis(pick, fisher=False)
        if row.method != "label":
            expected["t"], expected["t_p"] = stats.ttest_rel(pick, label)
            expected["pearson_r"], expected["pearson_p"] = stats.pearsonr(pick, label)
            expected["slope_through_origin"] = np.linalg.lstsq(label.to_frame(), pick, rcond=None)[0][0]
            expected["upper_limit"] = (pick - label).mean() + 1.96 * (pick - label).std()
            expected["mean_strain_error"] = (pick / label - 1).abs().mean()
            expected["hit_rate"] = ((pick - label).abs() <= 0.03 * curves.peak_strain).mean()
        assert {name: getattr(row, name) for name in expected} == pytest.approx(expected, rel=1e-4, abs=1e-8)


def test_a_donor_stays_in_one_fold_and_the_best_candidate_is_kept(trained):
    predictions = pd.read_csv(trained / "predictions.csv").query("set == 'training'")
    assert predictions.groupby("donor").fold.nunique().max() == 1
    assert predictions.fold.nunique() == 3
    candidates = pd.read_csv(trained / "candidates.csv")
    assert candidates[candidates.kept].mean_strain_error.item() == candidates.mean_strain_error.min()
    record = json.loads((trained / "model.json").read_text())["training"]
    assert [each["specimen"] for each in record["specimens"]] == list(predictions.specimen)


def test_tensile_makes_the_picks_that_were_scored(palpate, trained, other, tmp_path):
    options = "--specimens", other / "specimens.csv", "--model", trained / "model.json"
    palpate("tensile", other / "tests", *options, "--out", tmp_path)
    results = pd.read_csv(tmp_path / "results.csv", index_col="specimen").yield_strain
    scored = pd.read_csv(trained / "predictions.csv", index_col="specimen").query("set == 'test'").yield_strain
    differences = (results - scored).dropna()
    assert len(differences) > 30
    assert differences.abs().max() < 1e-6


def test_the_report_draws_every_method(trained, open_page):
    page = open_page(trained / "report.html")
    page.get_by_label("Method").first.select_option(label="Christensen")
    assert page.locator(".js-plotly-plot").count() == 7
    assert page.locator(".ytitle", has_text="Christensen").count() == 1


@pytest.mark.parametrize("learner", ["bagged-trees", "xgboost"])
def test_the_seed_decides_the_model_and_threads_do_not(palpate, batch, tmp_path, learner):
    def model(*options):
        palpate("train", *inputs(batch), "--learners", learner, *QUICK, *options, "--out", tmp_path)
        return json.loads((tmp_path / "model.json").read_text())

    first = model("--threads", 1)
    assert model("--threads", 2) == first
    assert model("--seed", 2)["trees"] != first["trees"]


def predict(model, rows):
    """model.json, read as docs/yield-model.md describes it."""
    total = np.zeros(len(rows))
    for tree in model["trees"]:
        feature, value = np.array(tree["feature"]), np.array(tree["value"], np.float32)
        first_child = 2 * np.cumsum(feature >= 0) - 1
        node = np.zeros(len(rows), int)
        while (splits := feature[node] >= 0).any():
            child = first_child[node] + (rows[np.arange(len(rows)), feature[node]] >= value[node])
            node = np.where(splits, child, node)
        total += value[node]
    return 1 / (1 + np.exp(-total)) if model["link"] == "logistic" else total


@pytest.mark.parametrize("preset", [(), ("--preset", "chung2024")])
def test_bagged_trees_agree_with_scikit_learn(palpate, batch, other, tmp_path, preset):
    for each, out in (batch, tmp_path / "seen"), (other, tmp_path / "new"):
        palpate("train", *inputs(each), "--learners", "bagged-trees", *QUICK, *preset, "--save-features", "--out", out)
    model = json.loads((tmp_path / "seen/model.json").read_text())
    seen, new = (pd.read_csv(tmp_path / name / "features.csv") for name in ("seen", "new"))
    seen_rows, new_rows = (table[model["features"]].to_numpy(np.float32) for table in (seen, new))
    assert len(model["trees"]) == 50
    assert predict(model, seen_rows) == pytest.approx(seen.score, abs=1e-5)

    forests = [RandomForestClassifier(50, random_state=seed).fit(seen_rows, seen.positive) for seed in (1, 2)]
    theirs, theirs_again = (forest.predict_proba(new_rows)[:, 1] for forest in forests)
    ours = predict(model, new_rows)
    assert np.std(ours - theirs) < 1.5 * np.std(theirs_again - theirs)
    assert roc_auc_score(new.positive, ours) > roc_auc_score(new.positive, theirs) - 0.01
    assert np.corrcoef(model["importance"], forests[0].feature_importances_)[0, 1] > 0.75


def test_twenty_picks_adapt_the_built_in_model_to_a_stricter_lab(palpate, batch, other, tmp_path):
    for each, count in (batch, 20), (other, 60):
        picks = pd.read_csv(each / "labels.csv").head(count)
        picks["yield_strain"] *= 0.9
        picks.to_csv(tmp_path / f"{count}.csv", index=False)
    training = batch / "results", "--labels", tmp_path / "20.csv"
    test = "--test", other / "results", "--test-labels", tmp_path / "60.csv"
    palpate("train", *training, *test, "--learners", "adapted", *QUICK, "--out", tmp_path / "out")
    scores = pd.read_csv(tmp_path / "out/scores.csv").query("set == 'test' and by == 'all'").set_index("method")
    assert scores.median_strain_error["adapted"] < 0.5 * scores.median_strain_error["unchanged"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda labels: labels.assign(yield_strain=100 * labels.yield_strain), "as a fraction"),
        (lambda labels: labels.assign(yield_strain=-labels.yield_strain), "line 2"),
        (lambda labels: labels.assign(specimen=labels.specimen + "x"), "among the tests"),
        (lambda labels: labels.assign(donor="one"), "one donor"),
        (lambda labels: labels.drop(columns="yield_strain"), "yield_strain"),
        (lambda labels: pd.concat([labels, labels.head(1)]), "both label"),
        (lambda labels: labels.head(3), "only 3 curves"),
    ],
)
def test_unusable_labels_are_refused(palpate, batch, tmp_path, change, message):
    change(pd.read_csv(batch / "labels.csv")).to_csv(tmp_path / "labels.csv", index=False)
    process = palpate("train", *inputs(batch, tmp_path / "labels.csv"), "--out", tmp_path / "out", status=2)
    assert message in process.stderr
    assert not (tmp_path / "out").exists()


def test_a_training_curve_in_the_test_set_is_refused(palpate, batch, tmp_path):
    shutil.copytree(batch / "tests", tmp_path / "copy")
    test = "--test", tmp_path / "copy", "--test-labels", batch / "labels.csv"
    assert (
        "also in the training set"
        in palpate("train", *inputs(batch), *test, "--out", tmp_path / "out", status=2).stderr
    )


def test_a_model_is_not_adapted_to_curves_that_it_has_seen(palpate, batch, trained, tmp_path):
    process = palpate("train", *inputs(batch), "--adapt-from", trained / "model.json", "--out", tmp_path, status=2)
    assert "already learned" in process.stderr


def test_the_built_in_model_on_real_curves(palpate, reference, tmp_path):
    palpate("tensile", reference / "tensile/curves", "--out", tmp_path)
    score = json.loads(
        subprocess.check_output([sys.executable, reference / "score_yield.py", tmp_path / "results.csv"])
    )
    assert score["hit_rate"] >= 0.93
    assert score["median_stress_error"] <= 0.025
    assert score["mean_strain_error"] <= 0.05
    results = pd.read_csv(tmp_path / "results.csv", index_col="specimen")
    labels = pd.read_csv(reference / "tensile/labels.csv", index_col="specimen").yield_strain
    labelled = results.loc[labels.index]
    assert 0.8 <= labels.between(labelled.yield_strain_low, labelled.yield_strain_high).mean() <= 0.97
    assert results.needs_review.mean() <= 0.25


def test_lists_take_commas_and_a_wildcards_files(palpate, batch, tmp_path):
    files = sorted((batch / "tests").iterdir())
    sheet_and_labels = inputs(batch)[1:]
    options = "--learners", "bagged-trees,xgboost", *QUICK, "--out", tmp_path
    palpate("train", *files[:10], "--test", *files[10:14], *sheet_and_labels, *options)
    assert pd.read_csv(tmp_path / "predictions.csv")["set"].value_counts().to_dict() == {"training": 10, "test": 4}
    assert len(pd.read_csv(tmp_path / "candidates.csv")) == 2
