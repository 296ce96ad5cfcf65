// The modulus with its interval and regions, and the fitted strain and stress.

/** Called again whenever the plane on show changes. */
const planeListeners = [];

function onPlane(draw) {
  planeListeners.push(draw);
  draw();
}

function setPlane(plane) {
  mapPlace.plane = plane;
  for (const draw of planeListeners) draw();
}

/** Where along an axis a view opens: at the first lesion, or else in the middle. */
function focusIndex(along) {
  const lesion = data.regions.find(({ lesion }) => lesion);
  return lesion ? nearestIndex(data.axes[along], lesion.center[along]) : Math.floor(data.axes[along].length / 2);
}

/** The place in a map of the point with these indices along the axes. */
function gridIndex(indices) {
  return indices.reduceRight((point, index, along) => point * data.axes[along].length + index, 0);
}

function choosePlane(controls) {
  if (letters.length < 3) return;
  mapPlace.plane = focusIndex(1);
  const select = chooser(controls, "Plane", data.axes[1].map((y) => `y = ${formatNumber(y)} mm`), mapPlace.plane, setPlane);
  planeListeners.push(() => (select.selectedIndex = mapPlace.plane));
}

/** At least a fifth to each side of the median, so that a uniform body looks uniform. */
function modulusStyle(values = modulus) {
  const [low, median, high] = quantiles(values, 0.001, 0.5, 0.999);
  const range = [Math.min(low, 0.8 * median), Math.max(high, 1.2 * median)];
  return { quantity: "Modulus", unit: modulusUnit, range, logarithmic: range[1] > 8 * range[0] };
}

function drawProfile(draw, [low, high], row) {
  const along = (values) => ({ x: data.axes[0], y: Array.from(planeRows(mapPlace, values)[row]), mode: "lines" });
  const band = { line: { width: 0 }, hoverinfo: "skip" };
  const interval = [
    { ...along(low), ...band, showlegend: false },
    { ...along(high), ...band, fill: "tonexty", fillcolor: "#0072b233", name: "90% interval" },
  ];
  const line = { ...along(modulus), line: { color: palette[0] }, name: `At ${letters.at(-1)} = ${formatNumber(data.axes.at(-1)[row])} mm` };
  draw([...interval, line], { xaxis: axis("x (mm)"), yaxis: axis(`Modulus (${modulusUnit})`, { rangemode: "tozero" }), showlegend: true });
}

/** The interval as a map and along a line. Returns a function that moves the line to a depth. */
function showInterval(grid, parent) {
  const bounds = ["low", "high"].map((side) => data.maps[`${modulusName}_${side}`]);
  if (!bounds[0]) return () => {};
  const [low, high] = bounds.map(unpack);
  const width = modulus.map((value, index) => (50 * (high[index] - low[index])) / value);
  const drawWidth = mapFigure(grid, "interval", "Half the width of the 90% interval, given the force calibration and the geometry.", 500);
  const depth = data.regions.find(({ lesion }) => lesion)?.center[depthAxis] ?? quantiles(data.axes.at(-1), 0.5)[0];
  const draw = () => drawProfile(drawLine, [low, high], row.valueAsNumber);
  const controls = element(parent, "div", { className: "controls" });
  const row = indexSlider(controls, `Profile at ${letters.at(-1)}`, data.axes.at(-1).length, nearestIndex(data.axes.at(-1), depth), draw);
  const drawLine = figure(parent, "profile", "The modulus along a line. Clicking the map moves it too.", 260);
  onPlane(() => {
    drawWidth(mapPlace, width, { quantity: "Interval", unit: "± %", colorscale: "Cividis", range: [0, quantiles(width, 0.98)[0]] });
    draw();
  });
  return (chosen) => {
    row.value = nearestIndex(data.axes.at(-1), chosen);
    draw();
  };
}

function showModulus() {
  const parent = section(data.relative ? "Relative modulus" : "Young's modulus");
  const [controls, grid, regionTable] = ["controls", "grid", "regions"].map((className) => element(parent, "div", { className }));
  const caption = data.relative ? "Modulus relative to its median: nothing in the study sets the scale." : "Young's modulus at small strain.";
  const drawMap = mapFigure(grid, "modulus", `${caption} Lesions are outlined in white, regions in orange; grey is where the data say nothing.`, 500);
  const style = modulusStyle();
  let shapes = [];
  const draw = () => {
    const { traces, annotations } = outlines.selectedIndex === 0 ? regionOverlays() : { traces: [], annotations: [] };
    const layout = { annotations, shapes, dragmode: ["zoom", "drawrect", "drawcircle"][drag.selectedIndex], newshape: { line: { color: "#ff9d5c", width: 2 } } };
    showRegionTable(regionTable, shapes);
    return drawMap(mapPlace, modulus, { ...style, logarithmic: scale.selectedIndex === 1 }, traces, layout);
  };
  choosePlane(controls);
  const scale = chooser(controls, "Colours", ["linear", "logarithmic"], Number(style.logarithmic), draw);
  const outlines = chooser(controls, "Outlines", ["shown", "hidden"], 0, draw);
  const drag = chooser(controls, "Dragging", ["zooms", "draws a box", "draws an ellipse"], 0, draw);
  element(controls, "button", { onclick: () => draw((shapes = [])) }, "Clear drawn regions");
  const moveProfile = showInterval(grid, parent);
  planeListeners.push(draw);
  const plot = draw();
  plot.on("plotly_click", ({ points }) => moveProfile(points[0].y));
  plot.on("plotly_relayout", () => showRegionTable(regionTable, (shapes = plot.layout.shapes ?? [])));
}

/** One of several maps that are stored one after another. */
function layerOf(values, index) {
  return values.subarray(index * modulus.length, (index + 1) * modulus.length);
}

function showStrainAndStress() {
  if (!data.maps.strain) return;
  const parent = section(data.maps.stress ? "Strain and stress" : "Strain");
  const [controls, grid] = ["controls", "grid"].map((className) => element(parent, "div", { className }));
  const drawStrain = mapFigure(grid, "strain", `Strain of the fitted model in ${acquisitions[0].name}. Compression is negative.`);
  const drawStress = data.maps.stress && mapFigure(grid, "stress", "Stress of the fitted model.");
  const draw = () => {
    const field = (name) => layerOf(unpack(data.maps[name][step.selectedIndex].values), component.selectedIndex);
    const signed = component.selectedIndex >= letters.length;
    const name = data.components[component.selectedIndex];
    drawStrain(mapPlace, field("strain").map((value) => 100 * value), { quantity: `Strain ${name}`, unit: "%", signed });
    drawStress?.(mapPlace, field("stress"), { quantity: `Stress ${name}`, unit: modulusUnit, signed });
  };
  const step = chooser(controls, "Step", data.maps.strain.map(({ step }) => `${step + 1}`), data.maps.strain.length - 1, draw);
  const component = chooser(controls, "Component", data.components, depthAxis, draw);
  onPlane(draw);
}
