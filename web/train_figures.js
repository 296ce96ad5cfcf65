"use strict";
// The figures of the training report. A `set` has its name, its curves' predictions and its scores.

const setTitles = { training: "Training (held out)", test: "Test" };
const percentAxis = (title) => axis(title, { tickformat: ".1~%", rangemode: "tozero" });
const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);

function specimenPoints(set, index, x, y) {
  const text = set.predictions.map((row) => plain(row.specimen));
  const marker = { color: palette[index], size: x.length > 500 ? 3 : 7, opacity: 0.7 };
  return { x, y, text, marker, mode: "markers", name: setTitles[set.name], hovertemplate: "%{text}<br>%{x:.4g}, %{y:.4g}<extra></extra>" };
}

function guide(x, y, color, dash, name) {
  return { x, y, name, mode: "lines", line: { color, dash, width: 1.5 }, showlegend: Boolean(name), hoverinfo: "skip" };
}

function drawScatter(draw, sets, method) {
  const top = 1.05 * extent(sets.flatMap((set) => set.predictions.flatMap((row) => [row.label, row[method.name]])))[1];
  const traces = sets.flatMap((set, index) => {
    const slope = set.score(method.name).slope_through_origin;
    return [
      specimenPoints(set, index, set.column("label"), set.column(method.name)),
      guide([0, top], [0, slope * top], palette[index], "solid", `slope ${formatNumber(slope)}`),
    ];
  });
  const range = [0, top];
  draw([guide(range, range, "#888", "dot"), ...traces], { xaxis: axis("Labelled yield strain", { range }), yaxis: axis(`${method.title}: yield strain`, { range }) });
}

function drawBlandAltman(draw, sets, method) {
  const traces = sets.flatMap((set, index) => {
    const means = set.predictions.map((row) => (row[method.name] + row.label) / 2);
    const differences = set.predictions.map((row) => row[method.name] - row.label);
    const score = set.score(method.name);
    const level = (value, dash) => guide(extent(means), [value, value], palette[index], dash);
    return [specimenPoints(set, index, means, differences), level(score.bias, "solid"), level(score.lower_limit, "dash"), level(score.upper_limit, "dash")];
  });
  draw(traces, { xaxis: axis("Mean of pick and label (strain)"), yaxis: axis("Pick − label (strain)") });
}

/** Histograms of the labels and of a method's picks, on the same bins. */
function drawHistograms(draws, sets, method) {
  const columns = ["label", method.name];
  const [start, end] = extent(sets.flatMap((set) => columns.flatMap(set.column)));
  const size = (1.001 * (end - start) || 0.01) / Math.min(40, Math.ceil(2 * Math.sqrt(sets[0].predictions.length)));
  const xbins = { start, end: end + size, size };
  columns.forEach((column, index) => {
    const traces = sets.map((set) => ({ type: "histogram", x: set.column(column), name: setTitles[set.name], histnorm: "probability", xbins }));
    const title = index === 0 ? "Labelled yield strain" : `${method.title}: yield strain`;
    draws[index](traces, { xaxis: axis(title, { range: [start, end + size] }), yaxis: percentAxis("Share of curves"), showlegend: true, bargap: 0.1 });
  });
}

function drawCandidates(draw, candidates, titleOf) {
  const traces = [...new Set(candidates.map((row) => row.learner))].map((learner) => {
    const rows = candidates.filter((row) => row.learner === learner).sort((a, b) => a.window - b.window);
    const marker = { size: rows.map((row) => (row.kept === "true" ? 16 : 7)), symbol: rows.map((row) => (row.kept === "true" ? "star" : "circle")) };
    return { x: rows.map((row) => row.window), y: rows.map((row) => row.mean_strain_error), name: titleOf(learner), marker, mode: "lines+markers" };
  });
  draw(traces, { xaxis: percentAxis("Label window"), yaxis: percentAxis("Mean strain error"), showlegend: true });
}

function drawImportance(draw, features, shares) {
  const largest = features.map((name, index) => [name, shares[index]]).sort((a, b) => b[1] - a[1]).slice(0, 15).reverse();
  const bars = { type: "bar", orientation: "h", y: largest.map(([name]) => name), x: largest.map(([, share]) => share) };
  draw([bars], { xaxis: percentAxis("Share of the loss removed"), yaxis: axis("Feature", { dtick: 1 }) });
}

function drawCurve(draw, curve, row) {
  const upright = (strain, color, dash, name) => guide([strain, strain], [0, 1.05], color, dash, name);
  const [low, high] = [row.yield_strain_low, row.yield_strain_high];
  const traces = [
    { x: [low, high, high, low], y: [0, 0, 1.05, 1.05], fill: "toself", fillcolor: "#0072b222", mode: "none", name: "90% interval", hoverinfo: "skip" },
    { x: unpack(curve.strain), y: unpack(curve.stress), mode: "lines", line: { color: "#1c2430" }, showlegend: false },
    upright(row.label, palette[1], "solid", "Label"),
    upright(row.yield_strain, palette[0], "solid", "Model"),
  ];
  if (row.yield_strain_second !== null) traces.push(upright(row.yield_strain_second, palette[0], "dot", "Second candidate"));
  draw(traces, { xaxis: axis("Strain"), yaxis: axis("Stress over its maximum") });
}
