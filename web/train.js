"use strict";
// The report of `palpate train`.

const percent = (share) => (share === null ? null : 100 * share);
const percentText = (share) => `${formatNumber(percent(share))}%`;
const titleOf = (name) => data.methods.find((method) => method.name === name)?.title ?? "Labels";

const sets = data.sets.map((set) => {
  const predictions = records(data.predictions).filter((row) => row.set === set.name);
  const scores = records(data.scores).filter((row) => row.set === set.name);
  const score = (method) => scores.find((row) => row.by === "all" && row.method === method);
  return { ...set, predictions, scores, score, column: (name) => predictions.map((row) => row[name]) };
});
const kept = data.methods[0];

const accuracyHeadings = ["Hit rate", "Row accuracy", "Strain error: mean", "SD", "median", "Stress error: mean", "median"];
const accuracyCells = (row) =>
  [row.hit_rate, row.row_accuracy, row.mean_strain_error, row.sd_strain_error, row.median_strain_error, row.mean_stress_error, row.median_stress_error].map(percent);

/** A table for each set, with a row for each method. */
function methodTables(parent, headings, cellsOf) {
  for (const set of sets) {
    element(parent, "h3", {}, `${setTitles[set.name]}: ${set.predictions.length} curves`);
    table(parent, ["Method", ...headings], data.methods.map((method) => [method.title, ...cellsOf(set.score(method.name))]));
  }
}

function showSummary() {
  element(main, "h1", {}, "Yield model");
  notices("warning", data.warnings);
  const scaling = data.scaled ? "of strain on a curve that rises over 50%, and scaled to each curve" : "of strain";
  element(main, "p", {}, `Trained on ${data.description}. Kept: `, element(null, "strong", {}, kept.title),
    `, with a label window of ${percentText(data.window)} ${scaling}. Use it with `, element(null, "code", {}, "palpate tensile --model model.json"), ".");
  table(main, ["Set", "Curves", "Hit rate (%)", "Mean strain error (%)", "Median stress error (%)", "Labels in the 90% interval (%)", "Flagged (%)"], sets.map((set) => {
    const score = set.score(kept.name);
    const flagged = set.predictions.filter((row) => row.review_reason).length / score.curves;
    return [setTitles[set.name], score.curves, ...[score.hit_rate, score.mean_strain_error, score.median_stress_error, set.coverage, flagged].map(percent)];
  }));
  element(main, "p", { className: "muted" },
    `Each training curve was picked by a model that had not seen its fold, of ${data.folds}. The same picks chose the learner and set the ` +
    "intervals, so they flatter both a little. Only a separate test set is free of that.");
}

function showAccuracy() {
  const parent = section("Accuracy of every learner and rule (%)");
  element(parent, "p", { className: "muted" },
    "A hit lies in the label's range or, without one, within 3% of the strain at the maximum. Errors are relative to the label. A rule that " +
    "finds nothing counts as picking the maximum. Row accuracy is high for any method, since few of a curve's points lie in the window.");
  methodTables(parent, accuracyHeadings, accuracyCells);
}

function showAgreement() {
  const parent = section("Agreement with the labels");
  const headings = ["Bias (strain)", "Lower limit", "Upper limit", "Paired t", "p", "Pearson r", "p", "Slope through the origin"];
  methodTables(parent, headings, (row) =>
    [row.bias, row.lower_limit, row.upper_limit, row.t, formatP(row.t_p), row.pearson_r, formatP(row.pearson_p), row.slope_through_origin]);
  element(parent, "p", { className: "muted" }, "The tests take specimens as independent. With several from one donor, p is too small.");
  const controls = element(parent, "div", { className: "controls" });
  const grid = element(parent, "div", { className: "grid" });
  const scatter = figure(grid, "picks-against-labels", "Picks against labels, with the fit through the origin.");
  const blandAltman = figure(grid, "bland-altman", "Bland-Altman plot: the bias, and 1.96 standard deviations to either side.");
  const histograms = [figure(grid, "label-histogram", "The labels.", 300), figure(grid, "pick-histogram", "The picks.", 300)];
  const show = (index) => {
    drawScatter(scatter, sets, data.methods[index]);
    drawBlandAltman(blandAltman, sets, data.methods[index]);
    drawHistograms(histograms, sets, data.methods[index]);
  };
  menu(controls, "Method", data.methods.map((method) => method.title), show);
  show(0);
}

function showDistributions() {
  const parent = section("Distributions of yield strain");
  const grid = element(parent, "div", { className: "grid" });
  for (const set of sets) {
    const column = element(grid, "div", {}, element(null, "h3", {}, setTitles[set.name]));
    const rows = set.scores.filter((row) => row.by === "all");
    table(column, ["Method", "Mean", "Median", "SD", "Skewness", "Kurtosis"], rows.map((row) => [titleOf(row.method), row.mean, row.median, row.sd, row.skewness, row.kurtosis]));
  }
  element(parent, "p", { className: "muted" }, "A normal distribution has a kurtosis of 3.");
}

function showSubsets() {
  const rows = sets.flatMap((set) => set.scores.filter((row) => row.by !== "all"));
  if (rows.length === 0) return;
  const parent = section("Errors by group and direction (%)");
  const controls = element(parent, "div", { className: "controls" });
  const holder = element(parent, "div");
  const show = (index) => {
    holder.replaceChildren();
    const own = rows.filter((row) => row.method === data.methods[index].name);
    table(holder, ["Set", "By", "Level", "Curves", ...accuracyHeadings], own.map((row) => [row.set, row.by, row.level, row.curves, ...accuracyCells(row)]));
  };
  menu(controls, "Method", data.methods.map((method) => method.title), show);
  show(0);
}

function showLearners() {
  const parent = section("Learners, windows and features");
  const grid = element(parent, "div", { className: "grid" });
  const candidates = records(data.candidates);
  const which = kept.name === "adapted" ? "the trees added to the base model" : "the model";
  drawCandidates(figure(grid, "candidates", "Cross-validated error of each candidate. The star was kept."), candidates, titleOf);
  drawImportance(figure(grid, "feature-importance", `The features that matter most in ${which}.`), data.features, data.importance);
  element(parent, "h3", {}, "Every candidate (%)");
  table(parent, ["Learner", "Window", ...accuracyHeadings], candidates.map((row) =>
    [titleOf(row.learner) + (row.kept === "true" ? " (kept)" : ""), percent(row.window), ...accuracyCells(row)]));
}

function showCurves() {
  const parent = section("Where model and label differ most");
  const curves = sets.flatMap((set) => set.curves.map((curve) => ({ curve, row: set.predictions[curve.index] })));
  const controls = element(parent, "div", { className: "controls" });
  const draw = figure(parent, "curve", "A large error may be the model's, or a slip in the label.");
  const reason = element(parent, "p");
  const show = (index) => {
    const { curve, row } = curves[index];
    drawCurve(draw, curve, row);
    reason.textContent = row.review_reason ? `Flagged: ${row.review_reason}.` : "Not flagged.";
  };
  menu(controls, "Specimen", curves.map(({ row }) => `${row.specimen} (${row.set}, ${percentText(row.strain_error)})`), show);
  show(0);
}

showSummary();
showAccuracy();
showAgreement();
showDistributions();
showSubsets();
showLearners();
showCurves();
