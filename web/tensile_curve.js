// One test in full: its curve, its picks and how each was constructed.

const ruleStyles = {
  "slope-drop": { color: "#7a4fb5", symbol: "diamond-open" },
  "max-secant": { color: palette[2], symbol: "square-open" },
  elastic: { color: palette[4], symbol: "triangle-up-open" },
  christensen: { color: palette[3], symbol: "triangle-down-open" },
  offset: { color: palette[5], symbol: "x-thin-open" },
  inflection: { color: "#5a6472", symbol: "circle-open" },
};
const yieldColor = palette[1];

function markerTrace(view, name, x, y, marker) {
  return trace(view, x, y, { name, legendgroup: name, mode: "markers", cliponaxis: false, marker: { size: 11, line: { width: 2 }, ...marker } });
}

/** A line of the curve's own units, which may be slightly bent in the reported ones. */
function lineTrace(view, [from, to], height, style) {
  const x = Array.from({ length: 17 }, (_, i) => from + ((to - from) * i) / 16);
  return trace(view, x, x.map(height), { hoverinfo: "skip", ...style });
}

/** The line that a rule draws to find its pick, as its ends and its height. */
function construction(test, rule, pick) {
  const [intercept, slope] = test.lists.steepest;
  const [xIsStrain, , , , , preload] = test.lists.axes;
  const foot = (preload - intercept) / slope;
  const toNominal = (x, y) => (data.picksOnCauchy && xIsStrain ? y / stretch(x) : y);
  if (rule === "christensen") return [[foot, pick], (x) => toNominal(x, intercept + slope * x)];
  if (rule === "offset") return [[foot + data.offset, pick], (x) => toNominal(x, intercept + slope * (x - data.offset))];
  if (rule !== "max-secant" && rule !== "elastic") return null;
  const top = test.heightAt(pick) / toNominal(pick, 1);
  return [[0, pick], (x) => toNominal(x, preload + ((top - preload) * x) / pick)];
}

function ruleTraces(test, view) {
  return data.rules.flatMap((rule, i) => {
    const pick = test.lists.picks[i];
    if (!Number.isFinite(pick)) return [];
    const style = ruleStyles[rule.name] ?? { color: "black", symbol: "star-open" };
    const marker = markerTrace(view, rule.title, [pick], [test.heightAt(pick)], style);
    const line = construction(test, rule.name, pick);
    if (!line) return [marker];
    return [marker, lineTrace(view, ...line, { legendgroup: rule.title, showlegend: false, line: { color: style.color, width: 1, dash: "dash" } })];
  });
}

function yieldTraces(test, view) {
  const { yield: [x, y], interval: [, , second] } = test.lists;
  return [
    markerTrace(view, "Yield", [x], [y], { color: yieldColor, size: 13, line: { width: 1, color: "white" } }),
    markerTrace(view, "Second candidate", [second], [test.heightAt(second)], { color: yieldColor, symbol: "circle-open", size: 13 }),
  ];
}

function landmarkTraces(test, view) {
  const { toe, linear, tears } = test.lists;
  const region = (name, [from, to, intercept, slope], color) =>
    lineTrace(view, [from, to], (x) => intercept + slope * x, { name, opacity: 0.45, line: { color, width: 8 } });
  const point = (name, [x, y], symbol) => markerTrace(view, name, [x], [y], { color: "black", symbol, size: 9, line: { width: 1.5 } });
  return [
    region("Toe region", toe, palette[4]),
    region("Linear region", linear, palette[2]),
    point("Transition", test.lists.transition, "diamond-open"),
    markerTrace(view, "Tear", tears, tears.map((x) => test.heightAt(x)), { color: "black", symbol: "triangle-down-open", size: 8, line: { width: 1 } }),
    point("Ultimate", test.lists.ultimate, "triangle-up"),
    point("Rupture", test.lists.rupture, "x-thin-open"),
  ];
}

const visible = (traces) => traces.filter(({ x }) => Number.isFinite(x[0]));
const legendBelow = { legend: { orientation: "h", x: 0, y: -0.2, yanchor: "top" }, showlegend: true, margin: { l: 60, r: 20, t: 10, b: 50 } };

function intervalShapes(test, view) {
  const [low, high] = test.lists.interval.map(view.x);
  const band = { type: "rect", yref: "paper", x0: low, x1: high, y0: 0, y1: 1, fillcolor: yieldColor, opacity: 0.12, line: { width: 0 }, layer: "below" };
  return Number.isFinite(low) ? [band] : [];
}

/** The slope and the secant, on which the rules work. */
function drawSlopes(parent, test, view, range) {
  const { smoothX, smoothY, slope, picks, axes } = test.lists;
  const steepest = test.lists.steepest[1];
  const share = { x: view.x, y: (x, y) => y / steepest };
  const secant = smoothY.map((y, i) => (smoothX[i] > smoothX.at(-1) / 50 ? (y - axes[5]) / smoothX[i] : NaN));
  const marks = data.rules.flatMap((rule, i) => {
    const values = { "slope-drop": slope, inflection: slope, "max-secant": secant, elastic: secant }[rule.name];
    const nearest = smoothX.findIndex((x) => x >= picks[i]);
    return values && nearest >= 0 ? [markerTrace(share, rule.title, [picks[i]], [values.at(nearest)], ruleStyles[rule.name])] : [];
  });
  const traces = [
    trace(share, smoothX, slope, { name: "Slope", line: { color: palette[0] } }),
    trace(share, smoothX, secant, { name: "Secant from zero", line: { color: palette[2], width: 1.5 } }),
    { x: range, y: [0.8, 0.8], mode: "lines", name: "Four fifths", line: { color: ruleStyles["slope-drop"].color, width: 1, dash: "dash" } },
    ...marks,
  ];
  figure(parent, `${test.name}-slope`, "The slope and the secant of the force, on which the rules work.", 460)(traces, {
    xaxis: axis(view.xTitle, { range }),
    yaxis: axis("Share of the steepest slope", { range: [-0.3, 1.3] }),
    shapes: intervalShapes(test, view),
    ...legendBelow,
  });
}

function drawPull(parent, test) {
  const view = test.view();
  const { x, y, smoothX, smoothY } = test.lists;
  const range = [0, view.x(smoothX.at(-1)) * 1.02];
  const titles = (settings) => ({ xaxis: axis(view.xTitle, settings), yaxis: axis(view.yTitle, { rangemode: "tozero" }), ...legendBelow });
  const measured = (color) => trace(view, x, y, { name: "Measured", line: { color, width: 1.5 } });
  const smooth = trace(view, smoothX, smoothY, { name: "Smoothed", line: { color: palette[0], width: 1.5 } });
  const band = intervalShapes(test, view);
  const caption = `The yield point${band.length ? " with its 90% interval" : ""}, and each rule's pick with the line that it draws.`;
  figure(parent, `${test.name}-yield`, caption, 460)(
    visible([measured("#aab2bd"), smooth, ...yieldTraces(test, view), ...ruleTraces(test, view)]),
    { ...titles({ range }), shapes: band },
  );
  drawSlopes(parent, test, view, range);
  figure(parent, `${test.name}-landmarks`, "The whole pull, with its regions and landmarks.", 460)(
    visible([measured(palette[0]), ...yieldTraces(test, view).slice(0, 1), ...landmarkTraces(test, view)]),
    titles({}),
  );
}

function drawHistory(parent, test) {
  const { historyClock, historyX, historyY, axes } = test.lists;
  if (historyY.length === 0) return;
  const view = test.view(test.hasStress && historyX.length > 0);
  const load = historyY.map((y, i) => view.y(historyX[i], y));
  const line = { mode: "lines", line: { width: 1.2 } };
  figure(parent, `${test.name}-history`, "The whole recording.", 340)([{ x: historyClock, y: load, ...line }], {
    xaxis: axis(axes[2] ? "Time (s)" : "Row"),
    yaxis: axis(view.yTitle),
  });
  if (historyX.length === 0) return;
  figure(parent, `${test.name}-cycles`, "The whole recording, against extension.", 340)([trace(view, historyX, historyY, line)], {
    xaxis: axis(view.xTitle),
    yaxis: axis(view.yTitle),
  });
}

function listEvents(parent, test) {
  const place = { Strain: (row) => row.strain, "Peak stress (kPa)": (row) => row.stress_kpa, "Displacement (mm)": (row) => row.displacement_mm, "Peak force (N)": (row) => row.force_n };
  const list = (name, title, columns) => {
    const rows = records(data.tables[name]).filter((row) => row.specimen === test.name);
    if (rows.length === 0) return;
    element(parent, "h3", {}, title);
    recordTable(parent, rows, { Number: (row) => row.number, ...place, ...columns });
  };
  list("cycles", "Cycles", { Hysteresis: (row) => row.hysteresis, Softening: (row) => row.softening, "Set (strain)": (row) => row.set_strain, "Set (mm)": (row) => row.set_mm });
  list("relaxation", "Holds", {
    "Duration (s)": (row) => row.duration_s,
    "Share relaxed": (row) => row.relaxed_fraction,
    "Half-time (s)": (row) => row.half_time_s,
    "Power-law exponent": (row) => row.power_law_exponent,
  });
}

function describeInput(test) {
  const parts = [`${test.rows} rows read (${test.channels}).`];
  if (test.area !== null) parts.push(`Area ${formatNumber(test.area, 4)} mm².`);
  if (test.gaugeLength !== null) parts.push(`Gauge length ${formatNumber(test.gaugeLength, 4)} mm.`);
  if (test.geometrySource) parts.push(`Dimensions from: ${test.geometrySource}.`);
  if (test.strainSource) parts.push(`Strain from: ${test.strainSource}.`);
  if (test.yieldSource) parts.push(`Yield by: ${test.yieldSource}.`);
  return parts.join(" ");
}

function showTest(parent, test) {
  parent.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
  parent.replaceChildren();
  element(parent, "h3", {}, `${test.name}: ${test.status}`);
  if (test.excluded) element(parent, "p", { className: "warning" }, `Excluded. ${test.exclusionReason}`);
  if (test.message) notices(test.status === "error" ? "danger" : test.needsReview ? "warning" : "", [test.message], parent);
  if (test.rows > 0) element(parent, "p", { className: "muted" }, describeInput(test));
  const grid = element(parent, "div", { className: "grid pairs" });
  if (test.hasCurve) {
    drawPull(grid, test);
    const values = data.properties.map(({ title }, i) => [title, test.lists.values[i]]).filter(([, value]) => Number.isFinite(value));
    const rows = Math.ceil(values.length / Math.ceil(values.length / 16));
    for (let first = 0; first < values.length; first += rows) table(element(grid, "div"), ["Property", "Value"], values.slice(first, first + rows));
  }
  drawHistory(grid, test);
  listEvents(parent, test);
}
